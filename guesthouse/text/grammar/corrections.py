"""Corrections within one message: "2 nights, no, 3" and "12 April, sorry, the 14th"."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import pairwise

from guesthouse.text.grammar.items import Day, Item, Length, People, Rooms, Sum, beside

_MARKERS = ("actually", "no")
_FILLERS = (*_MARKERS, "comma", "stop", "link", "is", "only", "for", "dash", "we")


def mark_corrections(items: Sequence[Item]) -> list[Item]:
    """Puts "not" before a count or a sum that is corrected, and lends its unit to a bare number."""
    result: list[Item] = []
    for at, item in enumerate(items):
        old_at = _corrected(result)
        if old_at is not None:
            old = result[old_at]
            following = items[at + 1] if at + 1 < len(items) else "stop"
            if isinstance(item, str) and item.isdigit() and following in ("stop", "comma", "link"):
                item = _with_number(old, item)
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
    if isinstance(old, People) and isinstance(new, People):
        return old.who == new.who
    return type(old) is type(new)
