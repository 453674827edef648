"""Reads a file of bookings: CSV, an Excel workbook or an iCal calendar. Its content says which."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from hashlib import sha256
from itertools import zip_longest
from pathlib import Path

from guesthouse.domain.errors import DeskError, FileError
from guesthouse.domain.house import House
from guesthouse.domain.imports import ImportedFile, ImportedStay
from guesthouse.domain.text import one_line
from guesthouse.files.bookings.calendars import is_calendar, read_calendar, unfolded
from guesthouse.files.bookings.cells import check_currency, decimal_mark, is_blank, is_currency, named_room
from guesthouse.files.bookings.headings import (
    cancellation_in,
    find_columns,
    has_stays,
    in_brackets,
    keywords,
    meanings,
    status_of,
)
from guesthouse.files.bookings.rows import AMOUNTS, NAMES, BookingRow, RowReader, find_day_first
from guesthouse.files.bookings.sheets import (
    HEADING_ROWS,
    MOST_MEGABYTES,
    Worksheet,
    csv_sheet,
    workbook_sheets,
)
from guesthouse.files.disk import NOTHING_IMPORTED, decode, read_bytes, refuse_if_any
from guesthouse.text.words import key_of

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
            raise FileError(f"{name} {problem}")
    if data.startswith(_ZIP):
        sheets = workbook_sheets(data, name)
    elif is_calendar(text := decode(unfolded(data), name, encoding)):
        return read_calendar(text, name, house, room, source)
    else:
        sheets = [csv_sheet(text, name)]
    return _Tables(name, house).read(sheets, source or "spreadsheet", room, day_first)


class _Tables:
    """Finds the bookings in a file's sheets, among their titles, totals and empty rows."""

    def __init__(self, name: str, house: House) -> None:
        self.name, self.house = name, house
        self.problems: list[str] = []
        self.skipped: list[str] = []
        self.notes: list[str] = []

    def read(
        self, sheets: list[Worksheet], source: str, room: str | None, day_first: bool | None
    ) -> ImportedFile:
        starts = {sheet.name: at for sheet in sheets if (at := _headings_at(sheet)) is not None}
        if not starts:
            raise FileError(f"{self.name} {_lack_of_headings(sheets)}")
        unread = (sheet.name for sheet in sheets if sheet.name not in starts)
        self.skipped += [f"sheet {name}: no check-in and check-out headings" for name in unread]
        rows = [row for s in sheets if s.name in starts for row in self._rows(s, starts[s.name])]
        rows = list(self._reservations(rows))
        if day_first is None:
            day_first = find_day_first(rows, self.name, self.house, self.notes)
        mark = decimal_mark(row.written[field] for row in rows for field in AMOUNTS if field in row.written)
        stays = _keyed(list(self._stays(rows, RowReader(self.house, day_first, mark, room))))
        refuse_if_any([f"{self.name}, {problem}" for problem in self.problems], NOTHING_IMPORTED)
        notes = tuple(dict.fromkeys(self.notes))
        return ImportedFile(source=source, stays=stays, skipped=tuple(self.skipped), notes=notes)

    def _rows(self, sheet: Worksheet, start: int) -> Iterator[BookingRow]:
        headings: list[str] = []
        columns: dict[str, int] = {}
        for number, cells in sheet.rows[start:]:
            place = f"sheet {sheet.name}, row {number}" if sheet.name else f"row {number}"
            row = {name: cells[position] for name, position in columns.items() if position < len(cells)}
            row |= {end: sheet.date_cell(row[end]) for end in ("check_in", "check_out") if end in row}
            dated = any(map(str.isdecimal, row.get("check_in", "") + row.get("check_out", "")))
            # A sheet may hold a table for each month, with the headings repeated.
            if not dated and has_stays(named := find_columns(cells)):
                headings, columns = cells, named
                labels = {name: headings[position] for name, position in columns.items()}
                self._check_headings(place, headings, columns)
            elif reason := _not_a_booking(cells, row, dated):
                self.skipped.append(f"{place}: {reason}")
            elif sheet.separated and any(cells[len(headings) :]):
                fix = "Put quotes around amounts like 1,500."
                self.problems.append(f"{place}: has more cells than headings. {fix}")
            else:
                yield BookingRow(place, row, labels, _doubt(cells, headings, columns))

    def _reservations(self, rows: list[BookingRow]) -> Iterator[BookingRow]:
        """A statement of earnings repeats a stay's dates on each payout, fee and refund."""
        types = [row.written.get("type", "") for row in rows]
        is_statement = any(
            key_of(word) in keywords("transactions") for cell in types for word in cell.split()
        )
        for row, kind in zip(rows, types, strict=True):
            if is_statement and kind and not status_of(kind):
                self.skipped.append(f'{row.place}: "{kind}" is not a reservation')
            else:
                yield row

    def _check_headings(self, place: str, headings: list[str], columns: dict[str, int]) -> None:
        if unread := [text for at, text in enumerate(headings) if text and at not in columns.values()]:
            self.notes.append(f"These columns were not read: {', '.join(unread)}.")
        for heading in (headings[columns[amount]] for amount in AMOUNTS if amount in columns):
            unit = in_brackets(heading) or heading.replace("_", " ").partition(" ")[2].upper()
            try:
                if is_currency(unit) and key_of(heading) not in meanings("columns"):
                    check_currency(unit, self.house)
            except DeskError as error:
                self.problems.append(f"{place}: {heading} {error}")

    def _stays(self, rows: Sequence[BookingRow], reader: RowReader) -> Iterator[ImportedStay]:
        seen: dict[tuple[ImportedStay, ...], str] = {}
        owners: dict[str, ImportedStay] = {}
        for row in rows:
            try:
                stays = reader.stays(row)
            except DeskError as error:
                self.problems.append(f"{row.place}: {error}")
                continue
            first = stays[0]
            earlier = seen.setdefault(tuple(replace(stay, place="") for stay in stays), row.place)
            owner = owners.setdefault(key_of(first.reference), first) if first.reference else first
            # Two like rows with neither reference nor room are one guest's two rooms.
            if earlier != row.place and (len(first.rooms) == 1 or first.reference):
                self.skipped.append(f"{row.place}: the same as {earlier}")
            elif owner.name != first.name and not owner.stay.overlaps(first.stay):
                shared = f"{first.reference} is also the reference of {owner.place}"
                self.problems.append(f"{row.place}: {shared}. Give each its own.")
            else:
                if not first.cancelled:
                    self.notes += [f"{row.place}: {remark}" for remark in _remarks(row, stays, self.house)]
                yield from stays


def _headings_at(sheet: Worksheet) -> int | None:
    """Export details such as "From, 1 March, To, 31 March" look like headings, but name fewer columns."""
    named = [find_columns(cells) for _, cells in sheet.rows[:HEADING_ROWS]]
    candidates = [index for index, columns in enumerate(named) if has_stays(columns)]
    if not candidates:
        return None
    first, most = candidates[0], max(candidates, key=lambda index: len(named[index]))
    return first if len(named[first]) > 2 else most


def _lack_of_headings(sheets: Sequence[Worksheet]) -> str:
    rows = [cells for sheet in sheets for _, cells in sheet.rows[:HEADING_ROWS]]
    likeliest = max(rows, key=lambda cells: (len(find_columns(cells)), sum(map(bool, cells))), default=[])
    named = find_columns(likeliest)
    if "check_in" in named:
        lack = "has a heading for check-in, but none for check-out. Name that column check_out."
    elif "check_out" in named or "nights" in named:
        lack = "has no heading for check-in. Name that column check_in."
    else:
        lack = "has no row of headings that names check-in or check-out. Name them check_in and check_out."
    # The row may be a guest's and no headings at all, so long figures are not repeated.
    seen = ", ".join(cell for cell in likeliest if cell and sum(map(str.isdecimal, cell)) < 4)
    return f"{lack} The headings seen: {one_line(seen, 200)}." if seen else lack


def _doubt(cells: list[str], headings: list[str], columns: dict[str, int]) -> str | None:
    for position, (heading, cell) in enumerate(zip_longest(headings, cells, fillvalue="")):
        if cell and position not in columns.values() and (word := cancellation_in(cell)):
            return f'says "{word}" under {heading or "no heading"}'
    return None


def _not_a_booking(cells: list[str], row: dict[str, str], dated: bool) -> str | None:
    filled = [cell for cell in cells if cell]
    if dated:
        return "a title or a remark" if len(filled) == 1 and len(filled[0]) > 20 else None
    if any(
        key_of(words) in keywords("totals") for cell in filled for words in (cell, cell.partition(" ")[0])
    ):
        return "totals"
    return "no dates" if len(filled) == 1 or not any(map(row.get, ("reference", *NAMES))) else None


def _remarks(row: BookingRow, stays: list[ImportedStay], house: House) -> Iterator[str]:
    first = stays[0]
    if row.doubt:
        fix = "If it is cancelled, say so in a column named status."
        yield f"{row.doubt}, which is not read, so it counts as confirmed. {fix}"
    if len(stays) > 1:
        yield f"books {len(stays)} rooms, which share its guests and its money equally."
    if not first.rooms and "room" in row.headings:
        yield "names no room, so any free room will do."
    if first.name and first.stay.nights > house.max_nights:
        yield f"lasts {first.stay.nights} nights. Check its dates."
    if status_of(status := row.written.get("status", "")) == "unsure":
        yield f'is "{status}", and keeps its room like a confirmed booking.'
    elif not is_blank(status) and not status_of(status):
        yield f'"{status}" is not a status that the desk knows, so it keeps its room. Check it.'
    if row.written.get("payment") and first.paid is None:
        yield "does not say how much was paid, so no payment was recorded."


def _keyed(stays: list[ImportedStay]) -> tuple[ImportedStay, ...]:
    """A stay is known by its reference, or else by who arrives where and when. Row order plays no part."""
    seen: Counter[str] = Counter()
    keys = {}
    for index, stay in sorted(enumerate(stays), key=lambda each: _rank(each[1])):
        room = stay.rooms[0] if len(stay.rooms) == 1 else ""
        arrival = f"{key_of(stay.name)}|{stay.stay.check_in}|{room}"
        key = stay.reference.upper() if stay.reference else "row " + sha256(arrival.encode()).hexdigest()[:16]
        seen[key] += 1
        keys[index] = key if seen[key] == 1 else f"{key} ({seen[key]})"
    return tuple(replace(stay, key=keys[index]) for index, stay in enumerate(stays))


def _rank(stay: ImportedStay) -> tuple[object, ...]:
    return stay.stay.check_in, stay.rooms, stay.name, stay.stay.check_out, stay.cancelled
