"""What a few symbols say together, before any calendar or earlier message is consulted."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

Problem = Literal["past", "impossible", "contradictory", "vague"]


class UnclearError(Exception):
    """The message cannot be taken at its word, and the guest must be asked."""

    def __init__(self, problem: Problem) -> None:
        self.problem: Problem = problem


@dataclass(frozen=True)
class Day:
    """A day as it was written. What was left unsaid is None."""

    day: int | None = None
    month: int | None = None
    year: int | None = None
    months_ahead: int | None = None
    years_ahead: int | None = None
    days_ahead: int | None = None
    weekday: int | None = None
    weeks_ahead: int | None = None
    """In calendar weeks, which start on Monday."""
    plus: int = 0
    """Days to add: 7 in "a week on Friday"."""
    weekend: bool = False
    night: bool = False
    """It names a night to sleep, as "tonight" does."""


@dataclass(frozen=True)
class Length:
    nights: int
    in_days: bool = False
    """Guests who count days may be counting the day that they leave."""
    extra: bool = False
    """It is added to the known length."""
    from_today: bool = False
    """As in "the next three nights"."""


@dataclass(frozen=True)
class Offset:
    """ "Two days later" is 2, and "a day earlier" is -1."""

    days: int


@dataclass(frozen=True)
class People:
    count: int | None
    """None for "the kids"."""
    who: Literal["everyone", "people", "adults", "children", "companions", "extra", "aged", "ages"]
    """Children given by age are "aged" ("a 4 year old"), or "ages" if named elsewhere ("aged 4 and 7")."""


@dataclass(frozen=True)
class Rooms:
    count: int


@dataclass(frozen=True)
class Sum:
    value: Decimal
    currency: str | None


@dataclass(frozen=True)
class Unresolved:
    """Something was said about a field that gives it no value: "next month", "two or three nights"."""

    field: Literal["dates", "nights", "guests"]
    problem: Problem = "vague"
    within: Day | None = None
    """The week, month or year that was named, which a day elsewhere in the message may lack."""


Entity = Day | Length | Offset | People | Rooms | Sum | Unresolved
Item = Entity | str
"""An entity, or a symbol that no entity took."""

_SMALL_WORDS = frozenset({"the", "a", "on", "for", "is", "of", "my", "date", "following", "in", "at", "only"})


def beside(items: Sequence[Item], at: int, step: Literal[-1, 1]) -> Item:
    """What comes before or after an item, past any small words. The message's edge is a "stop"."""
    at += step
    while 0 <= at < len(items) and items[at] in _SMALL_WORDS:
        at += step
    return items[at] if 0 <= at < len(items) else "stop"
