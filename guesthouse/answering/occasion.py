"""When a question is about, and which facts hold then."""

import re
from dataclasses import dataclass
from datetime import datetime

from guesthouse.domain.guides import Fact
from guesthouse.text.grammar.days import mentioned_days
from guesthouse.text.terms import weekdays
from guesthouse.text.words import fold, table


@dataclass(frozen=True)
class Occasion:
    days: frozenset[int]
    """The weekdays named, if any."""
    hours: tuple[float, float] | None
    """The part of the day named, if any."""
    now: datetime

    def favours(self, fact: Fact) -> float:
        """From -2 for a fact that does not hold then, to 1 for one that is special to that day."""
        if self.days and fact.days and not self.days & fact.days:
            return -2
        if self.hours and not _overlaps(fact, *self.hours):
            return -2
        if self.days:
            return 1 if fact.days else 0
        # With no day named, the guest most likely means what is left of today.
        if fact.days and self.now.weekday() not in fact.days:
            return -0.4
        return 0 if self.hours or _overlaps(fact, _hour(self.now), 24) else -0.4


def read_occasion(question: str, now: datetime, after: str = "") -> Occasion:
    """A follow-up keeps the day or the hours that it does not change."""
    words = table("terms")
    if re.search(words["patterns"]["now"], fold(question)):
        return Occasion(frozenset({now.weekday()}), (_hour(now), _hour(now) + 0.5), now)
    days: set[int] = set()
    hours = None
    for text in filter(None, (after, question)):
        days = {day.weekday() for day in mentioned_days(text, now.date())} | weekdays(text) or days
        named = (tuple(part["hours"]) for part in words["day_parts"] if re.search(part["asked"], fold(text)))
        hours = next(named, hours)
    return Occasion(frozenset(days), hours, now)


def is_day_part(term: str) -> bool:
    return any(re.search(part["asked"], term) for part in table("terms")["day_parts"])


def _hour(moment: datetime) -> float:
    return moment.hour + moment.minute / 60


def _overlaps(fact: Fact, start: float, end: float) -> bool:
    if not fact.hours:
        return True
    opens, closes = (at.hour + at.minute / 60 for at in fact.hours)
    if closes <= opens:  # Past midnight.
        return start < closes or end > opens
    return start < closes and end > opens
