"""Finds the bookings in a sheet, among its titles, totals and empty rows."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256
from itertools import zip_longest

from guesthouse.domain.errors import DeskError
from guesthouse.domain.house import House
from guesthouse.domain.imports import ImportedFile, ImportedStay
from guesthouse.domain.text import one_line
from guesthouse.files.bookings.cells import check_currency, decimal_mark, is_currency
from guesthouse.files.bookings.headings import (
    aside,
    cancellation_in,
    find_columns,
    has_stays,
    status_of,
    words,
)
from guesthouse.files.bookings.rows import AMOUNTS, Row, RowReader, find_day_first
from guesthouse.files.bookings.sheets import HEADING_ROWS, Sheet
from guesthouse.files.disk import NOTHING_IMPORTED, refusal, refuse_if_any
from guesthouse.text.words import key_of

SOURCE = "spreadsheet"


@dataclass
class _Findings:
    problems: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def read_tables(
    sheets: Sequence[Sheet], name: str, house: House, room: str | None, day_first: bool | None
) -> ImportedFile:
    found = _Findings()
    tables = {sheet.name: start for sheet in sheets if (start := _headings_at(sheet)) is not None}
    if not tables:
        raise refusal(f"{name} {_lack_of_headings(sheets)}")
    found.skipped += [
        f"sheet {s.name}: no check-in and check-out headings" for s in sheets if s.name not in tables
    ]
    rows = [row for s in sheets if s.name in tables for row in _rows(s, tables[s.name], house, found)]
    if day_first is None:
        day_first = find_day_first(rows, name, house, found.notes)
    mark = decimal_mark(row.cells[amount] for row in rows for amount in AMOUNTS if amount in row.cells)
    reader = RowReader(house, day_first, mark, room)
    stays = _keyed(list(_stays(rows, reader, found)))
    refuse_if_any([f"{name}, {problem}" for problem in found.problems], NOTHING_IMPORTED)
    notes = tuple(dict.fromkeys(found.notes))
    return ImportedFile(source=SOURCE, stays=stays, skipped=tuple(found.skipped), notes=notes)


def _headings_at(sheet: Sheet) -> int | None:
    """Export details such as "From, 1 March, To, 31 March" look like headings, but name fewer columns."""
    named = [find_columns(cells) for _, cells in sheet.rows[:HEADING_ROWS]]
    candidates = [index for index, columns in enumerate(named) if has_stays(columns)]
    if not candidates:
        return None
    first, most = candidates[0], max(candidates, key=lambda index: len(named[index]))
    return first if len(named[first]) > 2 else most


def _lack_of_headings(sheets: Sequence[Sheet]) -> str:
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


def _rows(sheet: Sheet, start: int, house: House, found: _Findings) -> Iterator[Row]:
    headings: list[str] = []
    columns: dict[str, int] = {}
    labels: dict[str, str] = {}
    for number, cells in sheet.rows[start:]:
        place = f"sheet {sheet.name}, row {number}" if sheet.name else f"row {number}"
        row = {name: cells[position] for name, position in columns.items() if position < len(cells)}
        dated = any(map(str.isdecimal, row.get("check_in", "") + row.get("check_out", "")))
        # A sheet may hold a table for each month, with the headings repeated.
        if not dated and has_stays(named := find_columns(cells)):
            headings, columns = cells, named
            labels = {name: headings[position] for name, position in columns.items()}
            _check_headings(place, headings, columns, house, found)
        elif reason := _not_a_booking(cells, row, dated):
            found.skipped.append(f"{place}: {reason}")
        elif sheet.separated and len(cells) > len(headings) and any(cells[len(headings) :]):
            found.problems.append(
                f"{place}: has more cells than headings. Put quotes around amounts like 1,500."
            )
        else:
            yield Row(place, row, labels, _doubt(cells, headings, columns))


def _check_headings(
    place: str, headings: list[str], columns: dict[str, int], house: House, found: _Findings
) -> None:
    if unread := [
        text for position, text in enumerate(headings) if text and position not in columns.values()
    ]:
        found.notes.append(f"These columns were not read: {', '.join(unread)}.")
    for heading in (headings[columns[amount]] for amount in AMOUNTS if amount in columns):
        unit = aside(heading) or heading.replace("_", " ").partition(" ")[2].upper()
        try:
            if is_currency(unit) and key_of(heading) not in words().columns:
                check_currency(unit, house)
        except DeskError as error:
            found.problems.append(f"{place}: {heading} {error}")


def _not_a_booking(cells: list[str], row: dict[str, str], dated: bool) -> str | None:
    filled = [cell for cell in cells if cell]
    if dated:
        return "a title or a remark" if len(filled) == 1 and len(filled[0]) > 20 else None
    if any(
        key_of(cell.partition(" ")[0]) in words().totals or key_of(cell) in words().totals for cell in filled
    ):
        return "totals"
    if len(filled) == 1 or not any(
        row.get(name) for name in ("reference", "name", "first_name", "last_name")
    ):
        return "no dates"
    return None


def _stays(rows: Sequence[Row], reader: RowReader, found: _Findings) -> Iterator[ImportedStay]:
    seen: dict[tuple[ImportedStay, ...], str] = {}
    owners: dict[str, ImportedStay] = {}
    for row in rows:
        try:
            stays = reader.stays(row)
        except DeskError as error:
            found.problems.append(f"{row.place}: {error}")
            continue
        first = stays[0]
        earlier = seen.setdefault(tuple(replace(stay, place="") for stay in stays), row.place)
        owner = owners.setdefault(key_of(first.reference), first) if first.reference else first
        # Two like rows with neither reference nor room are one guest's two rooms.
        if earlier != row.place and (len(first.rooms) == 1 or first.reference):
            found.skipped.append(f"{row.place}: the same as {earlier}")
        elif owner.name != first.name and not owner.stay.overlaps(first.stay):
            found.problems.append(
                f"{row.place}: {first.reference} is also the reference of {owner.place}. Give each its own."
            )
        else:
            found.notes += _remarks(row, stays, reader.house)
            yield from stays


def _remarks(row: Row, stays: list[ImportedStay], house: House) -> Iterator[str]:
    first, payment = stays[0], row.cells.get("payment")
    if first.cancelled:
        return
    if row.doubt:
        yield (
            f"{row.place}: {row.doubt}, which is not read, so it counts as confirmed. "
            "If it is cancelled, say so in a column named status."
        )
    if len(stays) > 1:
        yield f"{row.place}: books {len(stays)} rooms, which share its guests and its money equally."
    if not first.rooms and "room" in row.headings:
        yield f"{row.place}: names no room, so any free room will do."
    if first.name and first.stay.nights > house.max_nights:
        yield f"{row.place}: lasts {first.stay.nights} nights. Check its dates."
    if status_of(row.cells.get("status", "")) == "unsure":
        yield f'{row.place}: is "{row.cells["status"]}", and keeps its room like a confirmed booking.'
    if payment and first.paid is None:
        yield f"{row.place}: does not say how much was paid, so no payment was recorded."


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
