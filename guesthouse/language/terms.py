"""The words of a text that carry its subject, in English, Thai or Chinese."""

import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from typing import Any

from icu4py.breakers import WordBreaker
from snowballstemmer.english_stemmer import EnglishStemmer

from guesthouse.domain.calendar import WEEKDAYS
from guesthouse.settings import DATA

_CONTRACTION = re.compile(r"n't\b|'(?:s|m|re|ve|ll|d)\b")
_HAN = re.compile("[\u3400-\u9fff]+")
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3400-\u9fff]")
_LETTER = re.compile(r"[^\W\d_]")
# The short spellings are left out, being ordinary words too: "sun", "sat".
_WEEKDAY = re.compile(
    "|".join(
        rf"\b{name}(?=s?\b)" if name.isascii() else name
        for name in sorted(WEEKDAYS, key=len, reverse=True)
        if name.endswith("day") or _HAN.match(name) or (_UNSPACED.match(name) and len(name.strip(".")) > 2)
    )
)


@cache
def table(name: str) -> dict[str, Any]:
    return tomllib.loads((DATA / "words" / f"{name}.toml").read_text(encoding="utf-8"))


def fold(text: str) -> str:
    """Lower case, with plain apostrophes and no full-width forms."""
    # NFKC splits the Thai vowel "am" in two, which the word breaker's dictionary does not expect.
    return unicodedata.normalize("NFKC", text).replace("\u0e4d\u0e32", "\u0e33").replace("’", "'").casefold()


def is_unspaced(word: str) -> bool:
    return bool(_UNSPACED.match(word))


def weekdays(text: str) -> set[int]:
    return {WEEKDAYS[name] for name in _WEEKDAY.findall(fold(text))}


@lru_cache(maxsize=8192)
def stem(word: str) -> str:
    # A stemmer holds its word as state, so threads cannot share one.
    return str(EnglishStemmer().stemWord(word)) if word.isascii() else word


def stems(listed: str) -> frozenset[str]:
    """A table's list of words, in the form that `terms` gives."""
    return frozenset(stem(word) for word in listed.split())


def terms(text: str) -> dict[str, str]:
    """Each informative word as written, by its stem. Numbers and weekdays are read elsewhere."""
    text = fold(text).encode(errors="replace").decode().replace("can't", "can").replace("won't", "will")
    text = _WEEKDAY.sub(" ", _CONTRACTION.sub("", text))
    found: list[str] = []
    joinable = False
    for word in WordBreaker(text, "en"):
        if not _LETTER.match(word) or _is_plain(word):
            joinable = False
            continue
        # The breaker spells out a Chinese name that it does not know, one character at a time.
        single = len(word) == 1 and bool(_HAN.match(word))
        if single and joinable:
            found[-1] += word
        else:
            found.append(word)
        joinable = single
    return {stem(word): word for word in found}


def _is_plain(word: str) -> bool:
    plain = _plain()
    if stem(word) in plain or (len(word) == 1 and not _HAN.match(word)):
        return True
    # The breaker keeps some runs of plain words together: 我想, ได้ที่.
    return is_unspaced(word) and any(word[:at] in plain and word[at:] in plain for at in range(1, len(word)))


@cache
def _plain() -> frozenset[str]:
    return stems(" ".join(table("terms")["plain"].values()))
