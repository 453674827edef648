"""The headings and keywords of booking files, and which column of a table holds what."""

import re
from collections.abc import Mapping, Sequence
from functools import cache

from guesthouse.text.words import data_file, key_of


@cache
def keywords(key: str) -> frozenset[str]:
    """One list in data/imports/words.toml, as `key_of` spells it."""
    return frozenset(map(key_of, data_file("imports/words")[key]))


@cache
def meanings(key: str) -> Mapping[str, str]:
    """One table there: the meaning of each spelling, in the order of the file."""
    table = data_file("imports/words")[key]
    return {key_of(word): meaning for meaning, spellings in table.items() for word in spellings}


def status_of(written: str) -> str | None:
    """Confirmed, unsure, blocked, closed or cancelled. "Paid" and "unpaid" both mean confirmed."""
    word, statuses = key_of(written), meanings("statuses")
    if word in statuses or word in meanings("payments"):
        return statuses.get(word, "confirmed")
    # "Cancelled by guest" is cancelled; "Cancellation requested" is not.
    return "cancelled" if statuses.get(word.partition("by")[0]) == "cancelled" else None


def cancellation_in(remark: str) -> str | None:
    """The word by which free text speaks of a cancelled stay."""
    return match[0] if (match := _cancellations().search(remark)) else None


@cache
def _cancellations() -> re.Pattern[str]:
    # Folding took the space out of "no show". Only Latin letters bound a word: Thai and Chinese run on.
    spellings = (word for word, status in meanings("statuses").items() if status == "cancelled")
    either = "|".join("[ -]?".join(map(re.escape, word)) for word in spellings)
    return re.compile(rf"(?<![a-z])(?:{either})(?![a-z])", re.IGNORECASE)


_ASIDE = re.compile(r"[(\[（](.*?)[)\]）]")


def find_columns(headings: Sequence[str]) -> dict[str, int]:
    """The position of each field that the headings name."""
    known = meanings("columns")
    found = [(spelling, position) for position, spelling in enumerate(map(_known, headings)) if spelling]
    columns: dict[str, int] = {}
    for spelling, position in sorted(found, key=lambda each: list(known).index(each[0])):
        columns.setdefault(known[spelling], position)
    if "rooms" in columns:
        columns.setdefault("room_count" if {"room", "kind"} & set(columns) else "room", columns.pop("rooms"))
    return columns


def has_stays(columns: dict[str, int]) -> bool:
    return "check_in" in columns and ("check_out" in columns or "nights" in columns)


def in_brackets(heading: str) -> str:
    """What a heading adds in brackets: the THB of "Total (THB)"."""
    return match[1] if (match := _ASIDE.search(heading)) else ""


def _known(heading: str) -> str | None:
    known, bare = meanings("columns"), _ASIDE.sub("", heading)
    if key_of(heading) in known:
        return key_of(heading)
    if field := known.get(key_of(bare)):
        # Free text is not checked later, so "Guest (card number)" must not pass for a name.
        is_text = field in ("reference", "name", "booker", "first_name", "last_name")
        return key_of(bare) if not is_text or known.get(key_of(in_brackets(heading))) == field else None
    *name, unit = re.split(r"[\s_]+", bare.strip())
    currencies = meanings("currencies")
    if (key_of(unit) in currencies or unit.upper() in currencies.values()) and key_of("".join(name)) in known:
        return key_of("".join(name))
    # A heading in two languages: "ห้อง / Room".
    halves = [key_of(half) for half in bare.split("/")]
    if all(half in known for half in halves) and len({known[half] for half in halves}) == 1:
        return halves[0]
    return None
