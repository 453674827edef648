"""Which column of a table holds what, from its headings."""

import re
from collections.abc import Sequence

from guesthouse.files.words import fold, words

_ASIDE = re.compile(r"[(\[（](.*?)[)\]）]")


def find_columns(headings: Sequence[str]) -> dict[str, int]:
    """The position of each field that the headings name."""
    known = words().columns
    found = [
        (spelling, position) for position, heading in enumerate(headings) if (spelling := _known(heading))
    ]
    columns: dict[str, int] = {}
    for spelling, position in sorted(found, key=lambda each: list(known).index(each[0])):
        columns.setdefault(known[spelling], position)
    if "rooms" in columns:
        columns.setdefault("room_count" if {"room", "kind"} & set(columns) else "room", columns.pop("rooms"))
    return columns


def has_stays(columns: dict[str, int]) -> bool:
    return "check_in" in columns and ("check_out" in columns or "nights" in columns)


def aside(heading: str) -> str:
    """What a heading adds in brackets: the THB of "Total (THB)"."""
    return match[1] if (match := _ASIDE.search(heading)) else ""


def _known(heading: str) -> str | None:
    known, bare = words().columns, _ASIDE.sub("", heading)
    if fold(heading) in known:
        return fold(heading)
    if field := known.get(fold(bare)):
        # Free text is not checked later, so "Guest (card number)" must not pass for a name.
        is_text = field in ("reference", "name", "first_name", "last_name")
        return fold(bare) if not is_text or known.get(fold(aside(heading))) == field else None
    *name, unit = re.split(r"[\s_]+", bare.strip())
    is_currency = fold(unit) in words().currencies or unit.upper() in words().currencies.values()
    if is_currency and fold("".join(name)) in known:
        return fold("".join(name))
    # A heading in two languages: "ห้อง / Room".
    halves = [fold(half) for half in bare.split("/")]
    if all(half in known for half in halves) and len({known[half] for half in halves}) == 1:
        return halves[0]
    return None
