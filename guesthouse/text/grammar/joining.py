"""Entities that belong together: the halves of one day, or a correction such as "2 nights, no, 3"."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import pairwise

from guesthouse.text.grammar.items import (
    RANGE,
    Day,
    Item,
    Length,
    People,
    Rooms,
    Sum,
    Unresolved,
    beside,
    item_at,
)

_MARKERS = ("actually", "no")
_FILLERS = (*_MARKERS, "comma", "stop", "link", "is", "only", "for", "dash", "we")


def join_days(items: list[Item]) -> list[Item]:
    """Neighbours that name one day become one entity: "Friday, 14 March", "tomorrow night"."""
    joined: list[Item] = []
    for item in items:
        at = -2 if joined[-1:] == ["comma"] and len(joined) > 1 else -1
        last = joined[at] if joined else None
        if isinstance(last, Day) and item == "night" and at == -1:
            joined[-1] = replace(last, night=True)
        elif isinstance(last, Day) and isinstance(item, Day) and not _ways(last) & _ways(item):
            said = {name: value for name, value in vars(item).items() if value != getattr(Day, name)}
            joined[at:] = [replace(last, **said)]
        else:
            joined.append(item)
    return joined


def _ways(day: Day) -> set[str]:
    return {way for way in ("day", "weekday", "days_ahead") if getattr(day, way) is not None}


def within_periods(items: list[Item]) -> list[Item]:
    """Gives the first day the week, month or year that is named apart: "in May, from the 3rd to the 5th"."""
    days = [(at, item) for at, item in enumerate(items) if isinstance(item, Day)]
    if not days:
        return items
    at, day = days[0]
    # "The 3rd to August 7th" has a month of its own, whatever other is spoken of.
    ends_in_a_month = any(last.month and beside(items, n, -1) in RANGE for n, last in days[1:2])
    for period in (item.within for item in items if isinstance(item, Unresolved) and item.within):
        if day.day is None:
            if day.weekday is not None and day.weeks_ahead is None:
                day = replace(
                    period, weekday=day.weekday, weekend=day.weekend, night=day.night, plus=day.plus
                )
            continue
        if day.month is None and day.months_ahead is None and not ends_in_a_month:
            day = replace(day, month=period.month, months_ahead=period.months_ahead)
        if day.year is None and day.years_ahead is None and period.month in (None, day.month):
            day = replace(day, year=period.year, years_ahead=period.years_ahead)
    return [*items[:at], day, *items[at + 1 :]]


def mark_corrections(items: Sequence[Item]) -> list[Item]:
    """Puts "not" before a count or a sum that is corrected, and lends its unit to a bare number."""
    result: list[Item] = []
    for at, item in enumerate(items):
        if (old_at := _corrected(result)) is not None:
            old = result[old_at]
            if str(item).isdigit() and item_at(items, at + 1) in ("stop", "comma", "link"):
                item = _with_number(old, str(item))
            if isinstance(item, Length | People | Rooms | Sum) and _same_field(old, item):
                result.insert(old_at, "not")
        result.append(item)
    return result


def split_at_correction(items: list[Item]) -> tuple[list[Item], list[Item]]:
    """What was said first, and the last correction of its dates, which is empty if there is none."""
    days = [at for at, item in enumerate(items) if isinstance(item, Day)]
    for before, after in reversed(list(pairwise(days))):
        between = items[before + 1 : after]
        if "not" in between or (beside(items, after, -1) in ("to", "dash") and "change" not in between):
            continue
        if "actually" in between or _corrected(items[:after]) == before:
            cut = before + 1 + next(at for at, item in enumerate(between) if item in _MARKERS)
            return items[:cut], ["actually", *items[cut + 1 :]]
    return items, []


def _corrected(items: Sequence[Item]) -> int | None:
    """The place of the entity that the next item would correct."""
    at = len(items) - 1
    while at >= 0 and items[at] in _FILLERS:
        at -= 1
    marked = any(item in _MARKERS for item in items[at + 1 :])
    return at if at >= 0 and marked and not isinstance(items[at], str) else None


def _with_number(old: Item, number: str) -> Item:
    match old:
        case Day(day=int()):
            return Day(day=int(number))
        case Length():
            return replace(old, nights=int(number))
        case People() | Rooms():
            return replace(old, count=int(number))
        case Sum():
            return replace(old, value=Decimal(number))
    return number


def _same_field(old: Item, new: Item) -> bool:
    return type(old) is type(new) and getattr(old, "who", None) == getattr(new, "who", None)
