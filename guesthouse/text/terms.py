"""The words of a text that carry its subject, in English, Thai or Chinese."""

import re
from collections.abc import Container
from functools import cache, lru_cache

from guesthouse.text.calendar import WEEKDAYS
from guesthouse.text.words import fold, table

_CONTRACTION = re.compile(r"n't\b|'(?:s|m|re|ve|ll|d)\b")
# "wi-fi" and "a/c" are one word, where "air-conditioned" is two.
_JOINER = re.compile(r"(?<=\b[a-z])[-/](?=[a-z]\b)|(?<=\b[a-z]{2})-(?=[a-z]{2}\b)")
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


def is_unspaced(word: str) -> bool:
    return bool(_UNSPACED.match(word))


def is_han(word: str) -> bool:
    return bool(_HAN.match(word))


def weekdays(text: str) -> set[int]:
    return {WEEKDAYS[name] for name in _WEEKDAY.findall(fold(text))}


@lru_cache(maxsize=8192)
def stem(word: str) -> str:
    from snowballstemmer.english_stemmer import EnglishStemmer

    # A stemmer holds its word as state, so threads cannot share one.
    return str(EnglishStemmer().stemWord(word)) if word.isascii() else word


def stems(listed: str) -> frozenset[str]:
    """A table's list of words, in the form that `terms` gives."""
    return frozenset(stem(word) for word in listed.split())


def terms(text: str, known: Container[str] | None = None) -> dict[str, str]:
    """Each informative word as written, by its stem. Numbers and weekdays are read elsewhere.

    The breaker cuts a Thai or Chinese name that it does not know into scraps, so neighbours that are
    both outside `known` are joined again.
    """
    from icu4py.breakers import WordBreaker

    text = fold(text).encode(errors="replace").decode()
    for spelled, word in table("terms")["respelled"].items():
        text = re.sub(spelled, f" {word} ", text)
    text = _WEEKDAY.sub(" ", _JOINER.sub("", _CONTRACTION.sub("", text)))
    found: list[str] = []
    after_scrap = False
    for word in WordBreaker(text, "en"):
        if not _LETTER.match(word) or _is_plain(word):
            after_scrap = False
            continue
        single = len(word) == 1 and is_han(word)
        scrap = single or (known is not None and is_unspaced(word) and not is_han(word) and word not in known)
        if scrap and after_scrap:
            found[-1] += word
        else:
            found.append(word)
        after_scrap = scrap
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


def script(text: str) -> str:
    """The language of the text's letters. Any Thai or Chinese outweighs names in Latin letters."""
    letter = _UNSPACED.search(text)
    return "en" if not letter else "zh" if is_han(letter[0]) else "th"
