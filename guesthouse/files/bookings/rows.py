"""The rows of a table of bookings: the stays that each books, and the order of day and month in them."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from functools import partial
from typing import TypeVar

from guesthouse.domain.errors import DeskError, FileError
from guesthouse.domain.house import House
from guesthouse.domain.imports import ImportedStay
from guesthouse.domain.money import LARGEST, ZERO, from_hundredths, to_hundredths
from guesthouse.domain.stay import Stay
from guesthouse.files.bookings import cells
from guesthouse.files.bookings.headings import meanings, status_of
from guesthouse.text.words import key_of

AMOUNTS = ("total", "rate", "paid", "balance", "refunded")
NAMES = ("name", "first_name", "last_name", "booker")
_PAYMENT = ("paid", "payment", "status")
_LONGEST_STAY = 1100
_FAILED_FORMULA = re.compile(r"#(N/A|[A-Z/0]+[!?])( in cell \w+)?")

T = TypeVar("T")


@dataclass(frozen=True)
class BookingRow:
    place: str
    written: Mapping[str, str]
    """By field. Columns that are not known never get this far."""
    headings: Mapping[str, str]
    doubt: str | None = None
    """What a column that is not read says against this being a booking."""

    def read(self, field: str, reader: Callable[[str], T]) -> T | None:
        """The cell's value, or None if it is blank. An error names the column."""
        cell = self.written.get(field, "")
        if _FAILED_FORMULA.fullmatch(cell):
            raise DeskError(f"{self.headings[field]} is a formula with no value ({cell}). Type the value in.")
        try:
            return None if cells.is_blank(cell) else reader(cell)
        except DeskError as error:
            raise DeskError(f"{self.headings[field]} {error}") from None


@dataclass(frozen=True)
class RowReader:
    house: House
    day_first: bool
    decimal_mark: str | None
    room: str | None
    """For rows that name no room by its number."""

    def stays(self, row: BookingRow) -> list[ImportedStay]:
        """One for each room that the row books, with its guests and money shared among them."""
        stay, status = self._stay(row), row.read("status", status_of)
        try:
            choices = self._rooms(row)
        except DeskError:
            if status != "cancelled":
                raise
            choices = [()]  # It takes no room, and may name one that the house no longer has.
        count = len(choices)
        total, paid = self._money(row, stay.nights * count)
        refunded = row.read("refunded", self._amount)
        if refunded and refunded > (paid or ZERO):
            raise DeskError("has more refunded than paid. Correct one of them.")
        return [
            ImportedStay(
                key="",
                place=row.place,
                reference=row.read("reference", _reference),
                name="" if status in ("blocked", "closed") else _name(row),
                rooms=rooms,
                stay=stay,
                guests=_share(self._guests(row), part, count) or None,
                total=_money_share(total, part, count),
                paid=_money_share(paid, part, count),
                refunded=_money_share(refunded, part, count),
                cancelled=status == "cancelled",
            )
            for part, rooms in enumerate(choices)
        ]

    def _date(self, cell: str) -> date:
        if day := cells.written_date(cell, self.house.timezone).read(self.day_first):
            return day
        order = "day" if self.day_first else "month"
        raise DeskError(f'"{cell}" is not a date when the {order} comes first. Write it like 2027-03-14.')

    def _stay(self, row: BookingRow) -> Stay:
        check_in, check_out = row.read("check_in", self._date), row.read("check_out", self._date)
        nights = row.read("nights", cells.read_count)
        if not check_in:
            raise DeskError("has no check-in date. Fill it in, or remove the row.")
        if not check_out and not nights:
            raise DeskError("has no check-out date. Fill it in, or remove the row.")
        stay = Stay(check_in, check_out or check_in + timedelta(nights or 0))
        dates = f"{stay.check_in} to {stay.check_out}"
        if stay.nights < 1:
            raise DeskError(f"{dates} has no night in it. Put check-out after check-in.")
        if stay.nights > _LONGEST_STAY:
            raise DeskError(f"{dates} is over three years. Check the years.")
        if nights not in (None, stay.nights):
            raise DeskError(
                f"{dates} is {stay.nights} nights, but the row says {nights}. Correct one of them."
            )
        return stay

    def _rooms(self, row: BookingRow) -> list[cells.Choice]:
        choices = row.read("room", partial(cells.room_choices, house=self.house))
        if self.room and not (choices and all(len(choice) == 1 for choice in choices)):
            choices = [(self.room,)]
        choices = choices or row.read("kind", partial(cells.room_choices, house=self.house, by_kind=True))
        choices = choices or [()]
        count = row.read("room_count", cells.read_count) or len(choices)
        beds = {room.number for room in self.house.rooms if room.shared}
        if len(choices) == 1 and len(choices[0]) > 1 and beds.issuperset(choices[0]):
            count = max(count, self._guests(row))  # A dorm is sold by the bed.
        if count > len(self.house.rooms) or len(choices) not in (1, count):
            raise DeskError(
                f"books {count} rooms, which does not fit the rooms named. Give each its own row."
            )
        return choices if len(choices) == count else choices * count

    def _guests(self, row: BookingRow) -> int:
        adults, children = row.read("adults", cells.read_count), row.read("children", cells.read_count)
        return row.read("guests", cells.read_count) or (adults or 0) + (children or 0)

    def _amount(self, cell: str) -> Decimal:
        return cells.read_amount(cell, self.house, self.decimal_mark)

    def _money(self, row: BookingRow, room_nights: int) -> tuple[Decimal | None, Decimal | None]:
        """The total, and what was paid of it."""
        row.read("currency", lambda cell: cells.check_currency(cell, self.house))
        total = row.read("total", self._amount)
        if total is None and (rate := row.read("rate", self._amount)) is not None:
            total = min(rate * room_nights, LARGEST)
        said = [meanings("payments").get(key_of(row.written.get(field, ""))) for field in _PAYMENT]
        paid = None if said[0] else row.read("paid", self._amount)
        if paid is None and total is not None and (balance := row.read("balance", self._amount)) is not None:
            paid = max(total - balance, ZERO)
        if paid is None and (payment := next(filter(None, said), None)):
            if payment == "paid" and total is None:
                raise DeskError("is marked as paid, but has no amount. Fill in its total.")
            paid = total if payment == "paid" else ZERO
        return total, paid


def _share(whole: int, part: int, parts: int) -> int:
    return whole // parts + (part < whole % parts)


def _money_share(amount: Decimal | None, part: int, parts: int) -> Decimal | None:
    return None if amount is None else from_hundredths(_share(to_hundredths(amount), part, parts))


def _name(row: BookingRow) -> str:
    name, first, last, booker = (row.written.get(field, "").rstrip("-–— ") for field in NAMES)
    given = name or first or booker
    return (given if last in given.split() else f"{given} {last}").strip()


def _reference(cell: str) -> str:
    if re.fullmatch(r"\d([.,]\d+)?E\+\d+", cell):
        raise DeskError(f'"{cell}" was shortened by a spreadsheet. Import the file as it was downloaded.')
    return re.sub(r"^(\d+)\.0$", r"\1", cell)


class _Evidence:
    """A row's dates and nights, as far as they can be read. Reading the row itself reports the rest."""

    def __init__(self, row: BookingRow, house: House) -> None:
        def read(field: str, reader: Callable[[str], T]) -> T | None:
            with suppress(DeskError):
                return row.read(field, reader)
            return None

        as_date = partial(cells.written_date, timezone=house.timezone)
        self.place, self.nights = row.place, read("nights", cells.read_count)
        self.ends = read("check_in", as_date), read("check_out", as_date)

    def span(self, day_first: bool) -> int | None:
        first, last = (end and end.read(day_first) for end in self.ends)
        return (last - first).days if first and last else None

    def allows(self, day_first: bool) -> bool:
        span = self.span(day_first)
        return span is None or (span > 0 and self.nights in (None, span))


def find_day_first(rows: Sequence[BookingRow], name: str, house: House, notes: list[str]) -> bool:
    """Whether 3/4 is the third of April. Only the table settles it: a guess could sell a room twice."""
    evidence = [_Evidence(row, house) for row in rows]
    dates = [(row.place, day) for row in evidence for day in row.ends if day]
    differing = [(place, day) for place, day in dates if day.day_first != day.month_first]
    # A 13th or later can stand in only one place. Rows that go against the majority are refused later.
    proofs = Counter(bool(day.day_first) for _, day in differing if not (day.day_first and day.month_first))
    if proofs:
        return proofs[True] >= proofs[False]
    if all(day.customary for _, day in differing):
        return True
    allowed = [order for order in (True, False) if all(row.allows(order) for row in evidence)]
    if not allowed:
        # Some row is wrong either way. The order that fits more of the others names it.
        return sum(row.allows(True) - row.allows(False) for row in evidence) >= 0
    # One mistyped row can rule the right order out. The wrong one then shows in stays that last months.
    likely = all(row.nights or (row.span(allowed[0]) or 0) <= house.max_nights for row in evidence)
    if len(allowed) == 1 and likely:
        first = "day" if allowed[0] else "month"
        notes.append(f"Dates were read {first} first, as only then do the nights fit.")
        return allowed[0]
    place, day = differing[0]
    raise FileError(
        f"{name}, {place}: a date could be {day.day_first:%d %B %Y} or {day.month_first:%d %B %Y}, "
        "and nothing in the file settles it. Pass --day-first or --month-first."
    )
