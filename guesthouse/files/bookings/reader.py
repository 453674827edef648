"""Reads a file of bookings: CSV, an Excel workbook or an iCal calendar. Its content says which."""

from dataclasses import replace
from pathlib import Path

from guesthouse.domain.house import House
from guesthouse.domain.imports import ImportedFile
from guesthouse.domain.text import one_line
from guesthouse.files.bookings.calendars import is_calendar, read_calendar
from guesthouse.files.bookings.cells import named_room
from guesthouse.files.bookings.sheets import MOST_MEGABYTES, csv_sheet, workbook_sheets
from guesthouse.files.bookings.tables import read_tables
from guesthouse.files.disk import decode, read_bytes, refusal

_ZIP = b"PK\x03\x04"
_NOT_READ = {
    b"\xd0\xcf\x11\xe0": "is an old .xls workbook, or has a password. Save it as .xlsx or CSV, with none.",
    b"%PDF": "is a PDF. Export the bookings as CSV, .xlsx or iCal.",
}


def read_bookings(
    path: Path,
    house: House,
    *,
    room: str | None = None,
    day_first: bool | None = None,
    source: str | None = None,
    encoding: str | None = None,
) -> ImportedFile:
    """The file's stays, or a FileError that names every bad row.

    `room` is a calendar's room, or the room for rows that name none. `day_first` settles dates like 3/4/2027.
    `source` names the list that this file is a version of, where the file does not tell it from another.
    """
    name, source = one_line(path.name), one_line(source or "", 80)
    room = named_room(one_line(room), house) if room is not None else None
    data = read_bytes(path, MOST_MEGABYTES)
    for signature, problem in _NOT_READ.items():
        if data.startswith(signature):
            raise refusal(f"{name} {problem}")
    if data.startswith(_ZIP):
        sheets = workbook_sheets(data, name)
    else:
        text = decode(data, name, encoding)
        if is_calendar(text):
            return read_calendar(text, name, house, room, source)
        if not text.strip():
            raise refusal(f"{name} is empty, so nothing was changed. Download or export it again.")
        if text.lstrip().startswith("<"):
            raise refusal(
                f"{name} is a web page, so nothing was changed. Download it again, or save it as CSV."
            )
        sheets = [csv_sheet(text, name)]
    table = read_tables(sheets, name, house, room, day_first)
    return replace(table, source=source) if source else table
