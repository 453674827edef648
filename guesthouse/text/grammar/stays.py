"""The dates, length and party that a guest's message gives."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

from guesthouse.domain.stay import StayDetails
from guesthouse.text.grammar.dates import month_of
from guesthouse.text.grammar.items import (
    RANGE,
    Day,
    Item,
    Length,
    Offset,
    People,
    Problem,
    UnclearError,
    Unresolved,
    beside,
    item_at,
)
from guesthouse.text.grammar.joining import split_at_correction, within_periods
from guesthouse.text.grammar.party import count_party
from guesthouse.text.grammar.rules import parse
from guesthouse.text.grammar.schedule import completed, corrects, gather, merge, stated_length
from guesthouse.text.words import fold

Question = Literal["check_in", "nights", "guests"]

_NOTHING_KNOWN = StayDetails()
_LARGEST_BARE_NUMBER = 99


@dataclass(frozen=True)
class StayReading:
    details: StayDetails
    """What was known, with the message merged in. A field that is in doubt is None."""
    mentioned: bool
    """Whether the message held any date, length or party."""
    problem: Problem | None
    month: date | None = None
    """The first of the month that is being spoken of, while there is no day of arrival."""


def read_stay(
    text: str,
    *,
    today: date,
    known: StayDetails = _NOTHING_KNOWN,
    asked: Question | None = None,
    day_first: bool = True,
    month: date | None = None,
) -> StayReading:
    """Reads one message. A bare number answers what was `asked`, and a bare day is in an earlier `month`."""
    known = completed(known)
    items = parse(text, day_first=day_first)
    if not re.search(r"(?<!\d)0?1(?!\d)", fold(text)):
        items = ["word" if _is_pronoun(items, at, asked) else item for at, item in enumerate(items)]
    items = _with_bare_numbers(items, asked, dated=bool(known.check_in))
    items = [i for at, i in enumerate(items) if not (isinstance(i, Length | People) and _denied(items, at))]
    items = _with_month_corrected(items, known)
    named = _month_named(items, today)
    if month and not (named or known.check_in) and all(i.day for i in items if isinstance(i, Day)):
        items = within_periods([*items, Unresolved("dates", within=Day(None, month.month, month.year))])[:-1]
    details, problem = _read_dates(items, known, today, asked)
    try:
        details = replace(details, guests=(guests := count_party(items, known.guests)) or known.guests)
    except UnclearError as error:
        details, guests, problem = replace(details, guests=None), None, problem or error.problem
    mentioned = guests is not None or any(_about_stay(item) for item in items)
    month = named or (known.check_in.replace(day=1) if known.check_in else month)
    lasting = None if details.check_in or problem == "past" else month
    return StayReading(details, mentioned or problem is not None, problem, lasting)


def _with_month_corrected(items: list[Item], known: StayDetails) -> list[Item]:
    """ "Sorry, I meant June" keeps the days and changes their month."""
    if not known.check_in or "same_days" not in items or any(isinstance(item, Day) for item in items):
        return items
    period = items[items.index("same_days") + 1]
    if not isinstance(period, Unresolved) or period.within is None:
        return items
    day = replace(period.within, day=known.check_in.day)
    rest = [item for item in items if not (isinstance(item, Unresolved) and item.within)]
    return [*rest, "stop", "arrive", day]


def _month_named(items: list[Item], today: date) -> date | None:
    for day in (item.within if isinstance(item, Unresolved) else item for item in items):
        with suppress(UnclearError):
            if isinstance(day, Day) and (month := month_of(day, today)):
                return month
    return None


def _read_dates(
    items: list[Item], known: StayDetails, today: date, asked: Question | None
) -> tuple[StayDetails, Problem | None]:
    """A correction is read as if it were the next message."""
    earlier, correction = split_at_correction(items)
    if correction:
        details, problem = _read_dates(earlier, known, today, asked)
        if problem is None or any(isinstance(item, Day) and item.month for item in correction):
            return _read_dates(correction, details, today, asked)
        return details, problem
    try:
        return merge(gather(items, known, expects_last=asked == "nights"), items, known, today), None
    except UnclearError as error:
        return _still_valid(items, known, today, asked), error.problem


def _about_stay(item: Item) -> bool:
    added_guests = isinstance(item, People) and item.who == "extra"
    return added_guests or isinstance(item, Day | Length | Offset | Unresolved)


def _denied(items: list[Item], at: int) -> bool:
    return beside(items, at, -1) == "not"


def _is_pronoun(items: list[Item], at: int, asked: Question | None) -> bool:
    """Whether "one", in words, stands for a thing: "if you have one", "a quiet one". It never names a day."""
    if items[at] != "1" or item_at(items, at - 1) == "for":
        return False
    if at >= 2 and items[at - 1] in ("word", "want", "is") and items[at - 2] in ("link", "word", "a", "the"):
        return True
    return asked == "check_in" and "not" not in items and item_at(items, at + 1) not in ("to", "until")


def _with_bare_numbers(items: list[Item], asked: Question | None, *, dated: bool) -> list[Item]:
    """Gives a meaning to each number that has no unit, where its place or the last question does."""
    items = list(items)
    bare = [at for at in range(len(items)) if _is_bare(items, at)]
    if len(bare) == 2 and items[bare[0] + 1 : bare[1]] in (["to"], ["dash"], ["until"]):
        # "Make it 26-29" gives new days for the stay being discussed.
        renews = corrects(items) or (len(items) == 3 and asked is None)
        if renews and (dated or any(isinstance(item, Day) for item in items)):
            return [Day(day=int(str(item))) if at in bare else item for at, item in enumerate(items)]
    denied = next((i for at, i in enumerate(items) if not isinstance(i, str) and _denied(items, at)), None)
    for at in bare:
        number, before = int(str(items[at])), items[max(at - 2, 0) : at]
        answering = asked if len(bare) == 1 or (asked == "check_in" and len(bare) == 2) else None
        if before[-1:] == ["minus"]:
            if asked in ("nights", "guests"):
                items[at] = Unresolved("nights" if asked == "nights" else "guests", "impossible")
        elif before[-1:] == ["for"] and (before[:1] == ["room"] or not _is_wanted(items, asked, "nights")):
            if not any(isinstance(i, People) and i.who in ("adults", "people", "everyone") for i in items):
                items[at] = People(number, "people")
        elif (
            beside(items, at, -1) in ("until", "arrive", "leave")
            or isinstance(denied, Day)
            or _opens_range(items, at)
            or _is_wanted(items, answering, "check_in")
        ):
            items[at] = Day(day=number)
        elif isinstance(denied, Length) or _is_wanted(items, answering, "nights"):
            items[at] = Length(number)
        elif isinstance(denied, People) or _is_wanted(items, answering, "guests"):
            items[at] = People(number, "people")
    return items


def _opens_range(items: list[Item], at: int) -> bool:
    """As the 13 does in "a room 13 to April 17"."""
    joined = item_at(items, at + 1) in ("to", "until") or items[at - 1 : at + 2 : 2] == ["from", "and"]
    last = item_at(items, at + 2) if joined else None
    moves = "change" in items or item_at(items, at - 1) == "for"
    return isinstance(last, Day) and int(str(items[at])) < (last.day or 0) and not moves


def _is_bare(items: list[Item], at: int) -> bool:
    """A small number that counts nothing else, as it would in "2 towels"."""
    item = items[at]
    if not (isinstance(item, str) and item.isdigit() and int(item) <= _LARGEST_BARE_NUMBER):
        return False
    counts_something = item_at(items, at + 1) == "word" and items[at - 2 : at] != ["room", "for"]
    return not (counts_something or _denied(items, at))


def _is_wanted(items: list[Item], asked: Question | None, field: Question) -> bool:
    """Whether the desk asked for this field, and nothing else in the message answers."""
    kind = {"check_in": Day, "nights": Length, "guests": People}[field]
    has_range = field == "check_in" and any(word in items for word in RANGE)
    return asked == field and (has_range or not any(isinstance(item, kind) for item in items))


def _still_valid(items: list[Item], known: StayDetails, today: date, asked: Question | None) -> StayDetails:
    """What still stands when the dates or the length are in doubt."""
    length = stated_length(items)
    bad_length = any(isinstance(item, Unresolved) and item.field == "nights" for item in items) or (
        length is not None and length.nights + (known.nights or 0) * length.extra < 1
    )
    nights = length.nights if length and not length.extra and not bad_length else known.nights
    try:
        said = gather(items, known, expects_last=asked == "nights")
    except UnclearError:
        return StayDetails(nights=nights)
    if said.first and said.last:
        return StayDetails()
    if not (bad_length or said.last or "out" in said.offsets):
        return StayDetails(nights=nights)
    try:
        start = merge(replace(said, last=None, length=None, offsets={}), [], known, today)
    except UnclearError:
        return StayDetails()
    return StayDetails(check_in=start.check_in)
