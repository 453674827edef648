"""Word tables from data/words, as patterns that work with and without spaces between words."""

import re
import tomllib
from functools import cache
from typing import Any

from guesthouse.settings import DATA

# A Latin word must end where the phrase does. Thai and Chinese write no such edge.
_EDGE = r"(?:(?<![a-z0-9'’])|(?![a-z0-9'’]))"
# Nor may a phrase be torn from the Thai vowels and tone marks that belong to its letters.
_AFTER_LEADING_VOWEL = r"(?<![\u0e40-\u0e44])"
_BEFORE_MARK = r"(?![\u0e30-\u0e3a\u0e47-\u0e4e])"


@cache
def table(name: str) -> dict[str, Any]:
    return tomllib.loads((DATA / "words" / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def phrases(name: str, key: str) -> re.Pattern[str]:
    """Matches any entry of one list, the longest first. An entry is a regular expression."""
    entries = sorted(table(name)[key], key=len, reverse=True)
    either = "|".join(entry.replace("'", "['’]?").replace(" ", r"\s+") for entry in entries)
    return re.compile(f"{_EDGE}{_AFTER_LEADING_VOWEL}(?:{either}){_BEFORE_MARK}{_EDGE}", re.IGNORECASE)
