"""Which facts suit a question: by the kind of answer that it wants, the time that it is about, and diet."""

import re
from dataclasses import dataclass, replace
from datetime import datetime, time

from guesthouse.answering.index import PROPER_NAME
from guesthouse.domain.house import Fact
from guesthouse.domain.text import in_language
from guesthouse.text.diet import foods_in, mentions_allergy
from guesthouse.text.grammar.amounts import names_a_currency
from guesthouse.text.grammar.dates import mentioned_days
from guesthouse.text.terms import terms, weekdays
from guesthouse.text.words import fold, table

_EVENING = 16


@dataclass(frozen=True)
class Occasion:
    days: frozenset[int]
    """The weekdays named, if any."""
    hours: tuple[float, float] | None
    """The part of the day named, if any."""
    now: datetime

    @classmethod
    def read(cls, question: str, now: datetime, after: str = "") -> "Occasion":
        """A follow-up keeps the day or the hours that it does not change."""
        words = table("terms")
        if re.search(words["patterns"]["now"], fold(question)):
            return cls(frozenset({now.weekday()}), (_hour(now), _hour(now) + 0.5), now)
        days: set[int] = set()
        hours = None
        for text in filter(None, (after, question)):
            days = {day.weekday() for day in mentioned_days(text, now.date())} | weekdays(text) or days
            named = (part for part in words["day_parts"] if re.search(part["asked"], fold(text)))
            hours = next((tuple(part["hours"]) for part in named), hours)
        # Late at night, "dinner" with no day named is wanted now.
        if hours and not days and hours[0] >= _EVENING and _hour(now) >= hours[1] - 1:
            hours = (_hour(now), _hour(now) + 0.5)
        return cls(frozenset(days), hours, now)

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

    def rules_out(self, fact: Fact) -> bool:
        """Whether it is shut at the time asked about, or for the rest of today if none was named."""
        today = not self.days and not self.hours
        return self.favours(fact) < (0 if today else -1)


def wants(question: str) -> set[str]:
    """The kinds of answer that a question asks for: a price, a time, a length."""
    kinds = table("terms")["wants"]
    return {name for name, kind in kinds.items() if re.search(kind["asked"], fold(question))}


def offers(fact: Fact) -> set[str]:
    """The kinds of answer that a fact holds."""
    words = table("terms")
    if re.search(words["patterns"]["lacking"], fold(in_language(fact.text, "en"))):
        return set(words["wants"])
    text = fold(" ".join(fact.text.values()))
    held = {name for name, want in words["wants"].items() if re.search(want["held"], text)}
    if "price" not in held and names_a_currency(text):
        held.add("price")
    return held.union(*(wants(ask) for ask in fact.asks))


def with_inferred_tags(fact: Fact) -> Fact:
    """Fills in the hours, foods and diets that the owner left out, from the fact's own words."""
    words, text = table("terms"), fold(in_language(fact.text, "en"))
    if not fact.contains and not fact.suits and not mentions_allergy(" ".join([text, *fact.asks])):
        served = re.sub(words["patterns"]["left_out"], " ", text)
        dishes = words["eating"]["dishes"].items()
        foods = {food for food, said in dishes if re.search(rf"(?<![a-z])(?:{said})(?![a-z])", served)}
        fact = replace(fact, contains=foods_in(served) | foods, suits=diets_in(text))
    if fact.hours or re.search(words["patterns"]["lacking"], text):
        return fact
    return replace(fact, hours=_hours_in(fold(PROPER_NAME.sub("", in_language(fact.text, "en")))))


def diets_in(text: str) -> frozenset[str]:
    """The diets that a text names, outside its denials."""
    kept = (c for c in re.split("[,.;]", text) if not re.search(table("terms")["patterns"]["denial"], c))
    affirmed = " ".join(terms(" ".join(kept)).values())  # Whole words, in Thai and Chinese too.
    diets = table("diet")["diets"].items()
    named = {name for name, diet in diets if re.search(rf"(?<!\S)(?:{diet['said']})(?!\S)", affirmed)}
    return frozenset(named | {"vegetarian"} if "vegan" in named else named)


def _hours_in(text: str) -> tuple[time, time] | None:
    """The one span of hours that a text gives, or else the one part of the day that it names."""
    spans = set(re.findall(table("terms")["patterns"]["hours"], text))
    if len(spans) == 1:
        opens, opens_minute, opens_half, closes, closes_minute, closes_half = spans.pop()
        if not opens_half and closes_half:  # As in "6-10pm", but not "11-2pm".
            opens_half = closes_half if int(opens) % 12 <= int(closes) % 12 else "am"
        return _clock(opens, opens_minute, opens_half), _clock(closes, closes_minute, closes_half)
    parts = [part["open"] for part in table("terms")["day_parts"] if re.search(part["asked"], text)]
    return (time(parts[0][0]), time(parts[0][1])) if len(parts) == 1 and not spans else None


def _clock(hour: str, minute: str, half: str) -> time:
    return time(int(hour) % 12 + 12 * (half == "pm") if half else int(hour) % 24, int(minute or 0) % 60)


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
