"""One row of a table of bookings, read into the stays that it books."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from typing import TypeVar

from guesthouse.domain.errors import DeskError
from guesthouse.domain.house import House
from guesthouse.domain.imports import ImportedStay
from guesthouse.domain.money import LARGEST, ZERO, from_hundredths, to_hundredths
from guesthouse.domain.stay import Stay
from guesthouse.files.dates import written_date
from guesthouse.files.numbers import check_currency, is_blank, read_amount, read_count
from guesthouse.files.rooms import Choice, room_choices
from guesthouse.files.words import fold, status_of, words

AMOUNTS = ("total", "rate", "paid", "balance", "refunded")
_LONGEST_STAY = 1100
_FAILED_FORMULA = re.compile(r"#(N/A|[A-Z/0]+[!?])")

T = TypeVar("T")


@dataclass(frozen=True)
class Row:
    place: str
    cells: Mapping[str, str]
    """By field. Columns that are not known never get this far."""
    headings: Mapping[str, str]
    doubt: str | None = None
    """What a column that is not read says against this being a booking."""

    def read(self, field: str, reader: Callable[[str], T]) -> T | None:
        """The cell's value, or None if it is blank. An error names the column."""
        cell = self.cells.get(field, "")
        if _FAILED_FORMULA.fullmatch(cell):
            raise DeskError(f"{self.headings[field]} is a formula with no value ({cell}). Type the value in.")
        try:
            return None if is_blank(cell) else reader(cell)
        except DeskError as error:
            raise DeskError(f"{self.headings[field]} {error}") from None


@dataclass(frozen=True)
class RowReader:
    house: House
    day_first: bool
    decimal_mark: str | None
    room: str | None
    """For rows that name no room by its number."""

    def stays(self, row: Row) -> list[ImportedStay]:
        """One for each room that the row books, with its guests and money shared among them."""
        stay, choices = self._stay(row), self._rooms(row)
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
                name=_name(row),
                rooms=rooms,
                stay=stay,
                guests=_share(self._guests(row), part, count) or None,
                total=_money_share(total, part, count),
                paid=_money_share(paid, part, count),
                refunded=_money_share(refunded, part, count),
                cancelled=row.read("status", _status) == "cancelled",
            )
            for part, rooms in enumerate(choices)
        ]

    def _date(self, cell: str) -> date:
        if day := written_date(cell, self.house.timezone).read(self.day_first):
            return day
        order = "day" if self.day_first else "month"
        raise DeskError(f'"{cell}" is not a date when the {order} comes first. Write it like 2027-03-14.')

    def _stay(self, row: Row) -> Stay:
        check_in, check_out = row.read("check_in", self._date), row.read("check_out", self._date)
        nights = row.read("nights", read_count)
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
        if nights is not None and nights != stay.nights:
            raise DeskError(
                f"{dates} is {stay.nights} nights, but the row says {nights}. Correct one of them."
            )
        return stay

    def _rooms(self, row: Row) -> list[Choice]:
        choices = row.read("room", lambda cell: room_choices(cell, self.house))
        if self.room and not (choices and all(len(choice) == 1 for choice in choices)):
            choices = [(self.room,)]
        choices = (
            choices or row.read("kind", lambda cell: room_choices(cell, self.house, by_kind=True)) or [()]
        )
        count = row.read("room_count", read_count) or len(choices)
        if count > len(self.house.rooms) or len(choices) not in (1, count):
            raise DeskError(
                f"books {count} rooms, which does not fit the rooms named. Give each its own row."
            )
        return choices if len(choices) == count else choices * count

    def _guests(self, row: Row) -> int:
        adults, children = row.read("adults", read_count), row.read("children", read_count)
        return row.read("guests", read_count) or (adults or 0) + (children or 0)

    def _amount(self, cell: str) -> Decimal:
        return read_amount(cell, self.house, self.decimal_mark)

    def _money(self, row: Row, room_nights: int) -> tuple[Decimal | None, Decimal | None]:
        """The total, and what was paid of it."""
        row.read("currency", lambda cell: check_currency(cell, self.house))
        total = row.read("total", self._amount)
        if total is None and (rate := row.read("rate", self._amount)) is not None:
            total = min(rate * room_nights, LARGEST)
        said = [
            words().payments.get(fold(row.cells.get(field, ""))) for field in ("paid", "payment", "status")
        ]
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


def _name(row: Row) -> str:
    name, first, last = (
        row.cells.get(field, "").rstrip("-–— ") for field in ("name", "first_name", "last_name")
    )
    given = name or first
    return (given if last in given.split() else f"{given} {last}").strip()


def _reference(cell: str) -> str:
    if re.fullmatch(r"\d([.,]\d+)?E\+\d+", cell):
        raise DeskError(f'"{cell}" was shortened by a spreadsheet. Import the file as it was downloaded.')
    return re.sub(r"^(\d+)\.0$", r"\1", cell)


def _status(cell: str) -> str:
    if status := status_of(cell):
        return status
    raise DeskError(f'"{cell}" is not a status that the desk knows. Write confirmed or cancelled.')
