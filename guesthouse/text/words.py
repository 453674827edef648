"""The one form in which text is compared, and the word tables in data/words."""

import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from typing import Any

from guesthouse.settings import DATA

_PUNCTUATION = str.maketrans("’‘`–—−‐〜。", "'''----~.", "\u200b\u200c\u200d\ufeff")
_HAN = re.compile("[\u3400-\u9fff]")
# A Latin word must end where the phrase does. Thai and Chinese write no such edge.
_EDGE = r"(?:(?<![a-z0-9'’])|(?![a-z0-9'’]))"
# Nor may a phrase be torn from the Thai vowels and tone marks that belong to its letters.
_AFTER_LEADING_VOWEL = r"(?<![\u0e40-\u0e44])"
_BEFORE_MARK = r"(?![\u0e30-\u0e3a\u0e47-\u0e4e])"


@lru_cache(maxsize=512)
def fold(text: str) -> str:
    """Lower case, with ASCII digits and punctuation, Simplified characters and single spaces."""
    # NFKC splits the Thai vowel "am" in two, which the word breaker's dictionary does not expect.
    text = unicodedata.normalize("NFKC", text).replace("\u0e4d\u0e32", "\u0e33")
    text = re.sub(r"[^\D0-9]", lambda digit: str(int(digit[0])), text.casefold().translate(_PUNCTUATION))
    text = re.sub(r"[^\S\n]+", " ", text)
    if not _HAN.search(text):
        return text
    from proces import traditional_to_simplified

    return str(traditional_to_simplified(text))


@lru_cache(maxsize=4096)
def key_of(text: str) -> str:
    """The letters, digits and currency signs alone, so that Check-In and check_in are one key.

    The ids of imported rows and taught answers are hashed from it, so it must not follow changes to `fold`.
    """
    letters = unicodedata.normalize("NFKC", text).casefold()
    return "".join(c for c in letters if (kind := unicodedata.category(c))[0] in "LMN" or kind == "Sc")


@cache
def data_file(path: str) -> dict[str, Any]:
    """A TOML file in data/, named without its ending."""
    return tomllib.loads((DATA / f"{path}.toml").read_text(encoding="utf-8"))


def table(name: str) -> dict[str, Any]:
    return data_file(f"words/{name}")


@cache
def any_of(name: str, key: str) -> re.Pattern[str]:
    """Matches any entry of one list, the longest first. An entry is a regular expression."""
    entries = sorted(table(name)[key], key=len, reverse=True)
    either = "|".join(entry.replace("'", "['’]?").replace(" ", r"\s+") for entry in entries)
    return re.compile(f"{_EDGE}{_AFTER_LEADING_VOWEL}(?:{either}){_BEFORE_MARK}{_EDGE}", re.IGNORECASE)
