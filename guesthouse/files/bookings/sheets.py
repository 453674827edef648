"""The cells of a CSV file or an Excel workbook, with no meaning given to them yet."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import islice

from guesthouse.domain.errors import FileError
from guesthouse.domain.text import one_line
from guesthouse.files.bookings.headings import find_columns

MOST_MEGABYTES = 20
MOST_ROWS = 50_000
HEADING_ROWS = 50
"""Titles and export details may take this many rows above the headings."""
_MOST_COLUMNS = 200
_LONGEST_CELL = 500
_EXCEL_ROWS = 1_048_576
_SEPARATORS = ",;\t|"
_FORMULA = re.compile(
    rb"<((?:\w+:)?)c\b([^<>]*)>\s*<\1f\b[^<>]*>(?:[^<]*</\1f>)?\s*(<\1v ?/>|<\1v></\1v>)?\s*</\1c>"
)
_DAYS_TO_1904 = 1462
# The apostrophe that keeps a spreadsheet from running a cell as a formula, and Excel's ="0123".
_GUARDED = re.compile(r"""'(?=['=+\-@＝＋－＠])(.*)|="(.*)\"""")


@dataclass(frozen=True)
class Worksheet:
    name: str
    """Empty where the file has only one."""
    rows: list[tuple[int, list[str]]]
    """The rows that are not empty, each with the number that a spreadsheet shows beside it."""
    separated: bool = False
    """Its cells were split at a separator, so a stray one shifts the rest of a row."""
    from_1904: bool = False
    """Its workbook counts days from 1904, as Excel for the Mac did."""

    def date_cell(self, cell: str) -> str:
        """A date that is a bare count of days is given from 1900, like any other workbook's."""
        serial = re.fullmatch(r"(\d{5,6})(\.\d+)?", cell) if self.from_1904 else None
        return str(int(serial[1]) + _DAYS_TO_1904) if serial else cell


def too_many_rows(name: str) -> FileError:
    return FileError(f"{name} has more than {MOST_ROWS:,} rows. Split it into smaller files.")


def csv_sheet(text: str, name: str) -> Worksheet:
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
    return Worksheet("", rows, separated=True)


def _separator(text: str) -> str:
    """The one that splits a line into the most known headings. Amounts and titles mislead a count."""
    lines = [line[:5000] for line in islice(io.StringIO(text), 2 * HEADING_ROWS)]

    def headings(separator: str) -> int:
        rows = (next(csv.reader([line], delimiter=separator, skipinitialspace=True), []) for line in lines)
        return max((len(find_columns(row)) for row in rows), default=0)

    return max(_SEPARATORS, key=headings)


def workbook_sheets(data: bytes, name: str) -> list[Worksheet]:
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
    return sheets if len(sheets) != 1 else [replace(sheets[0], name="")]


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
            copy.writestr(part.filename, _FORMULA.sub(_as_error, content))
    return prepared


def _as_error(cell: re.Match[bytes]) -> bytes:
    """openpyxl reads a formula with no value as an empty cell, which would pass for "nothing paid"."""
    prefix, attributes, empty_value = cell.groups()
    if empty_value and b't="str"' in attributes:  # It was worked out, and came to "".
        return cell[0]
    address = re.search(rb' r="(\w+)"', attributes)
    place, named = (address[0], b" in cell " + address[1]) if address else (b"", b"")
    return b'<%bc%b t="e"><%bv>#FORMULA!%b</%bv></%bc>' % (prefix, place, prefix, named, prefix, prefix)


def _visible_sheets(file: io.BytesIO) -> Iterator[Worksheet]:
    from openpyxl import load_workbook

    workbook = load_workbook(file, read_only=True, data_only=True, keep_links=False)
    for sheet in workbook.worksheets:
        if sheet.sheet_state == "visible":
            # The bounds are given because many exporters declare a size that leaves rows out.
            rows = sheet.iter_rows(min_row=1, max_row=_EXCEL_ROWS, max_col=_MOST_COLUMNS, values_only=True)
            numbered = ((number, row) for number, row in enumerate(rows, 1) if row.count(None) < len(row))
            if filled := [(number, cells) for number, row in numbered if (cells := _trimmed(row))]:
                yield Worksheet(one_line(sheet.title), filled, from_1904=workbook.epoch.year == 1904)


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
