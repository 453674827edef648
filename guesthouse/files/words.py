"""The headings and keywords that booking files use, from data/imports/words.toml."""

import re
import tomllib
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache

from guesthouse.settings import DATA


@dataclass(frozen=True)
class Words:
    """Each table maps a folded spelling to its meaning, in the order of the file."""

    columns: Mapping[str, str]
    statuses: Mapping[str, str]
    payments: Mapping[str, str]
    currencies: Mapping[str, str]
    totals: frozenset[str]
    blank: frozenset[str]
    room: frozenset[str]
    units: frozenset[str]


@lru_cache(maxsize=4096)
def fold(text: str) -> str:
    """The letters, digits and currency signs alone, so that Check-In and check_in are one word."""
    letters = unicodedata.normalize("NFKC", text).casefold()
    return "".join(c for c in letters if (kind := unicodedata.category(c))[0] in "LMN" or kind == "Sc")


@cache
def words() -> Words:
    data = tomllib.loads((DATA / "imports" / "words.toml").read_text(encoding="utf-8"))

    def meanings(table: str) -> dict[str, str]:
        return {fold(word): meaning for meaning, spellings in data[table].items() for word in spellings}

    tables = (meanings(table) for table in ("columns", "statuses", "payments", "currencies"))
    columns, statuses, payments, currencies = tables
    totals, blank, room, units = (frozenset(map(fold, data[k])) for k in ("totals", "blank", "room", "units"))
    return Words(columns, statuses, payments, currencies, totals, blank, room, units)


def status_of(written: str) -> str | None:
    """Confirmed, unsure, blocked or cancelled. "Paid" and "unpaid" both describe a confirmed stay."""
    word, statuses = fold(written), words().statuses
    if word in statuses or word in words().payments:
        return statuses.get(word, "confirmed")
    # "Cancelled by guest" is cancelled; "Cancellation requested" is not.
    return "cancelled" if statuses.get(word.partition("by")[0]) == "cancelled" else None


def cancellation_in(remark: str) -> str | None:
    """The word by which free text speaks of a cancelled stay."""
    return match[0] if (match := _cancellations().search(remark)) else None


@cache
def _cancellations() -> re.Pattern[str]:
    # Folding took the space out of "no show". Only Latin letters bound a word: Thai and Chinese run on.
    spellings = (word for word, status in words().statuses.items() if status == "cancelled")
    either = "|".join("[ -]?".join(map(re.escape, word)) for word in spellings)
    return re.compile(rf"(?<![a-z])(?:{either})(?![a-z])", re.IGNORECASE)
