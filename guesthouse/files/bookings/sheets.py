"""The formats that bookings come in: the cells of a CSV file or a workbook, and a channel's iCal file."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from itertools import islice
from typing import Any

from guesthouse.domain.errors import DeskError, FileError
from guesthouse.domain.house import House
from guesthouse.domain.imports import ImportedFile, ImportedStay
from guesthouse.domain.stay import Stay
from guesthouse.domain.text import one_line
from guesthouse.files.bookings.cells import find_columns, local_date, meanings
from guesthouse.files.disk import NOTHING_IMPORTED, refuse_if_any
from guesthouse.text.calendar import common_era
from guesthouse.text.words import key_of

MOST_MEGABYTES = 20
MOST_ROWS = 50_000
HEADING_ROWS = 50
"""Titles and export details may take this many rows above the headings."""
_MOST_COLUMNS = 200
_LONGEST_CELL = 500
_EXCEL_ROWS = 1_048_576
_SEPARATORS = ",;\t|"
_UNWORKED = re.compile(rb'<c (r="\w+")(?: s="\d+")?(?: t="n")?><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')
# The apostrophe that keeps a spreadsheet from running a cell as a formula, and Excel's ="0123".
_GUARDED = re.compile(r"""'(?=['=+\-@＝＋－＠])(.*)|="(.*)\"""")
# Airbnb gives a reservation's code in a link, and gave it in brackets after the name.
_CODE_IN_LINK = re.compile(r"reservations?/details/([A-Z0-9]{6,})")
_CODE_IN_SUMMARY = re.compile(r"\s*\(((?=[A-Z]*\d|HM)[A-Z0-9]{6,})\)$")
_LONGEST_NAME = 200


@dataclass(frozen=True)
class Sheet:
    name: str
    """Empty where the file has only one."""
    rows: list[tuple[int, list[str]]]
    """The rows that are not empty, each with the number that a spreadsheet shows beside it."""
    separated: bool = False
    """Its cells were split at a separator, so a stray one shifts the rest of a row."""


def too_many_rows(name: str) -> FileError:
    return FileError(f"{name} has more than {MOST_ROWS:,} rows. Split it into smaller files.")


def csv_sheet(text: str, name: str) -> Sheet:
    if not text.strip():
        raise FileError(f"{name} is empty, so nothing was changed. Download or export it again.")
    if text.lstrip().startswith("<"):
        raise FileError(
            f"{name} is a web page, so nothing was changed. Download it again, or save it as CSV."
        )
    if sum(1 for _ in islice(re.finditer(r"(?m)^[^\w\n]*\w", text), 2 * MOST_ROWS)) > MOST_ROWS + 1:
        raise too_many_rows(name)
    reader = csv.reader(io.StringIO(text), delimiter=_separator(text), skipinitialspace=True, strict=True)
    rows, line = [], 1
    try:
        for number, row in enumerate(reader, 1):
            line = reader.line_num + 1
            if any(row) and any(cells := [_text(cell) for cell in row[:_MOST_COLUMNS]]):
                rows.append((number, cells))
    except csv.Error:
        problem = 'a quotation mark (") is not closed. Close or remove it.'
        raise FileError(f"{name}, line {line}: {problem}") from None
    return Sheet("", rows, separated=True)


def _separator(text: str) -> str:
    """The one that splits a line into the most known headings. Amounts and titles mislead a count."""
    lines = [line[:5000] for line in islice(io.StringIO(text), 2 * HEADING_ROWS)]

    def headings(separator: str) -> int:
        rows = (next(csv.reader([line], delimiter=separator, skipinitialspace=True), []) for line in lines)
        return max((len(find_columns(row)) for row in rows), default=0)

    return max(_SEPARATORS, key=headings)


def workbook_sheets(data: bytes, name: str) -> list[Sheet]:
    """The sheets that are not hidden. A formula gives the value that Excel last worked out."""
    try:
        with warnings.catch_warnings(action="ignore"):
            sheets = list(_visible_sheets(_prepared(data, name)))
    except FileError:
        raise
    except Exception:  # openpyxl passes on whatever its zip and XML readers raise.
        fix = "Save it again as .xlsx or CSV."
        raise FileError(f"{name} is not an Excel workbook, or is damaged. {fix}") from None
    if sum(len(sheet.rows) - 1 for sheet in sheets) > MOST_ROWS:
        raise too_many_rows(name)
    return sheets if len(sheets) != 1 else [Sheet("", sheets[0].rows)]


def _prepared(data: bytes, name: str) -> io.BytesIO:
    """The workbook, once its size is known to be safe, with each formula that has no value made an error."""
    prepared = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as archive, zipfile.ZipFile(prepared, "w") as copy:
        if sum(part.file_size for part in archive.infolist()) > MOST_MEGABYTES * 1024 * 1024:
            raise FileError(f"{name} unpacks to more than {MOST_MEGABYTES} MB. Split it, or save it as CSV.")
        for part in archive.infolist():
            with archive.open(part) as file:
                content = file.read(part.file_size)
            if sum(b"</c>" in row for row in content.split(b"</row>")) > MOST_ROWS + 1:
                raise too_many_rows(name)
            # openpyxl reads it as an empty cell, which would pass for "nothing paid".
            copy.writestr(part.filename, _UNWORKED.sub(rb'<c \1 t="e"><v>#FORMULA!</v></c>', content))
    return prepared


def _visible_sheets(file: io.BytesIO) -> Iterator[Sheet]:
    from openpyxl import load_workbook

    workbook = load_workbook(file, read_only=True, data_only=True, keep_links=False)
    for sheet in workbook.worksheets:
        if sheet.sheet_state == "visible":
            # The bounds are given because many exporters declare a size that leaves rows out.
            rows = sheet.iter_rows(min_row=1, max_row=_EXCEL_ROWS, max_col=_MOST_COLUMNS, values_only=True)
            numbered = ((number, row) for number, row in enumerate(rows, 1) if row.count(None) < len(row))
            if filled := [(number, cells) for number, row in numbered if (cells := _trimmed(row))]:
                yield Sheet(one_line(sheet.title), filled)


def _trimmed(row: tuple[object, ...]) -> list[str]:
    cells = ["" if value is None else _spelt(value) for value in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _spelt(value: object) -> str:
    if isinstance(value, datetime):
        return value.date().isoformat()
    if isinstance(value, float):
        return f"{value:.2f}".removesuffix(".00")
    return _text(str(value))


def _text(cell: str) -> str:
    text = cell if cell.isascii() and cell.isalnum() else one_line(cell[:_LONGEST_CELL])
    guarded = _GUARDED.fullmatch(text)
    return (guarded[1] or guarded[2] or "") if guarded else text[:_LONGEST_CELL]


def is_calendar(text: str) -> bool:
    return text.lstrip()[:15].upper() == "BEGIN:VCALENDAR"


def read_calendar(text: str, name: str, house: House, room: str | None, source: str | None) -> ImportedFile:
    if not room:
        raise FileError(f"{name} is a calendar, which does not say which room it is for. Pass --room.")
    calendar = _parse(text, name)
    stays: dict[str, ImportedStay] = {}
    problems, skipped = [], []
    for number, event in enumerate(calendar.walk("VEVENT"), 1):
        try:
            stay = _event(event, f"event {number}", house, room)
        except DeskError as error:
            problems.append(f"{name}, event {number}: {error}")
            continue
        if stay.key in stays and stays[stay.key].stay != stay.stay:  # Some feeds give every event one UID.
            stay = replace(stay, key=f"{stay.key} {stay.stay.check_in} {stay.stay.check_out}")
        if not stay.stay.nights:
            skipped.append(f"{stay.place}: starts and ends on {stay.stay.check_in}, so it takes no night")
        elif stay.key in stays and not stay.cancelled:
            skipped.append(f"{stay.place}: the same as {stays[stay.key].place}")
        else:
            stays[stay.key] = stay
    refuse_if_any(problems, NOTHING_IMPORTED)
    # The room is part of the source, or two listings on one channel would cancel each other's stays.
    source = f"{source or _channel(calendar)}, room {room}"
    return ImportedFile(source=source, stays=tuple(stays.values()), calendar=True, skipped=tuple(skipped))


def _parse(text: str, name: str) -> Any:
    capitals = text.upper()
    if capitals.count("\nBEGIN:VEVENT") > MOST_ROWS:
        raise too_many_rows(name)
    # Half a download would cancel the stays in its other half.
    if not capitals.rstrip().endswith("END:VCALENDAR"):
        raise FileError(f"{name} is cut short: it does not end with END:VCALENDAR. Download it again.")
    from icalendar import Calendar

    lines = re.sub(r"\n[ \t]", "", text.strip()).split("\n")
    try:
        calendar = Calendar.from_ical("\r\n".join(line.rstrip() for line in lines).encode())
    except Exception:  # icalendar raises many kinds of error for a broken file.
        calendar = None
    if calendar is None or len(calendar.walk("VEVENT")) != capitals.count("\nBEGIN:VEVENT"):
        raise FileError(f"{name} is damaged, or holds more than one calendar. Download it again.")
    return calendar


def _channel(calendar: Any) -> str:
    """Who made the calendar and what they call it, without the version numbers that change."""
    product = str(calendar.get("PRODID", "")).replace("\\", "")
    maker = next((part for part in product.split("//") if part.strip("-+ ")), "calendar")
    maker = re.sub(r"[\sv]*\d+(\.\d+)+", "", maker.split(",")[0])
    return one_line(f"{maker} {calendar.get('X-WR-CALNAME', '')}", 80)


def _event(event: Any, place: str, house: House, room: str) -> ImportedStay:
    if "RRULE" in event or "RDATE" in event:
        raise DeskError("repeats, and the desk does not follow repeats. Give each stay its own event.")
    stay = _stay(event, house)
    summary = one_line(str(event.get("SUMMARY", "")), _LONGEST_NAME)
    code = _CODE_IN_LINK.search(f"{event.get('DESCRIPTION', '')} {event.get('URL', '')}")
    code = code or _CODE_IN_SUMMARY.search(summary)
    parts = re.split(r"\s+[-–—]\s+|:\s+", _CODE_IN_SUMMARY.sub("", summary))
    statuses = [meanings("statuses").get(key_of(part)) for part in parts]
    names = [part for part, status in zip(parts, statuses, strict=True) if not status]
    return ImportedStay(
        key=one_line(str(event.get("UID", "")), 300) or f"{stay.check_in} {stay.check_out}",
        place=place,
        reference=code[1] if code else None,
        name="" if "blocked" in statuses else " - ".join(names),
        rooms=(room,),
        stay=stay,
        cancelled="cancelled" in statuses or str(event.get("STATUS", "")).upper() == "CANCELLED",
    )


def _stay(event: Any, house: House) -> Stay:
    try:
        start = event["DTSTART"].dt
        if "DTEND" in event:
            end = event["DTEND"].dt
        elif event.errors and "DURATION" not in event:
            raise ValueError("a line that could not be parsed may have been its end")
        else:
            end = start + (event["DURATION"].dt if "DURATION" in event else timedelta(1))
        stay = Stay(_day(start, house), _day(end, house))
    except (KeyError, AttributeError, TypeError, ValueError, OverflowError):
        raise DeskError("has no start and end that can be read. Download the calendar again.") from None
    if stay.nights < 0:
        raise DeskError(f"ends on {stay.check_out}, before it starts on {stay.check_in}. Correct its dates.")
    # A whole-day event that ends on its own day is that one night.
    return Stay(stay.check_in, stay.check_in + timedelta(1)) if start == end else stay


def _day(moment: date, house: House) -> date:
    day = local_date(moment, house.timezone) if isinstance(moment, datetime) else moment
    return day.replace(year=common_era(day.year))
