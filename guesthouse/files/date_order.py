"""Whether a table's 3/4 is the third of April. Only the table settles it: a guess could sell a room twice."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from guesthouse.domain.errors import DeskError
from guesthouse.domain.house import House
from guesthouse.files.dates import WrittenDate, written_date
from guesthouse.files.numbers import read_count
from guesthouse.files.reading import refusal
from guesthouse.files.rows import Row

T = TypeVar("T")


@dataclass(frozen=True)
class _Evidence:
    place: str
    check_in: WrittenDate | None
    check_out: WrittenDate | None
    nights: int | None

    def span(self, day_first: bool) -> int | None:
        first, last = (end and end.read(day_first) for end in (self.check_in, self.check_out))
        return (last - first).days if first and last else None

    def allows(self, day_first: bool) -> bool:
        span = self.span(day_first)
        return span is None or (span > 0 and self.nights in (None, span))


def find_day_first(rows: Sequence[Row], name: str, house: House, notes: list[str]) -> bool:
    evidence = [_evidence(row, house) for row in rows]
    dates = [(row.place, day) for row in evidence for day in (row.check_in, row.check_out) if day]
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
        notes.append(
            f"Dates were read {'day' if allowed[0] else 'month'} first, as only then do the nights fit."
        )
        return allowed[0]
    place, day = differing[0]
    raise refusal(
        f"{name}, {place}: a date could be {day.day_first:%d %B %Y} or {day.month_first:%d %B %Y}, "
        "and nothing in the file settles it. Pass --day-first or --month-first."
    )


def _evidence(row: Row, house: House) -> _Evidence:
    def read(field: str, reader: Callable[[str], T]) -> T | None:
        try:
            return row.read(field, reader)
        except DeskError:  # Reading the row itself reports it.
            return None

    def as_date(cell: str) -> WrittenDate:
        return written_date(cell, house.timezone)

    return _Evidence(
        row.place, read("check_in", as_date), read("check_out", as_date), read("nights", read_count)
    )
