"""The screen in the staff's language, from a catalogue keyed on the English sentence.

The desk raises and stores finished English sentences, so they are translated as they are shown: a key's
`{}` matches whatever was filled in. Never pass a guest's words or a name by itself.
"""

import re
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from typing import Any

from guesthouse.text.words import data_file

PLACEHOLDER = re.compile(r"\{(\d)(?:!([td]))?\}")
"""In a translation: {0} is the first value as it is, {0!t} translates it too, and {0!d} is a date."""
EDGES = " \n·•▾"
"""These space a sentence from its neighbours, and are no part of its key."""
FIELD = re.compile(r"\{[^{}]*\}")
NOT_WORDS = ("action", "classes", "id", "shows", "width")
"""In a table of words, these name things in the code."""
_SENTENCE_END = re.compile(r"(?<=\.) (?![a-z])")
# A guest's words follow a colon or a quotation mark, and no key may reach into them for its first words.
_BEFORE_QUOTED = re.compile(': | ["“]')
_LONGEST = 2000

_language = "en"


def use_language(language: str) -> None:
    global _language
    _language = language


def current_language() -> str:
    return _language


def tr(english: str) -> str:
    """What the catalogue lacks stays in English."""
    return english if _language == "en" else _translated(english, _language)


def tr_date(english: str) -> str:
    """Translates the names of months and days, and the words that join them."""
    names = {} if _language == "en" else data_file(f"screen/{_language}")["dates"]
    return re.sub("[A-Za-z]+", lambda word: names.get(word[0], word[0]), english)


class Words(Mapping[str, Any]):
    """A table of English words, each translated as it is read, with its braces still to be filled in."""

    def __init__(self, table: Mapping[str, Any]) -> None:
        self._table = table

    def __getitem__(self, key: str) -> Any:
        value = self._table[key]
        return value if key in NOT_WORDS else _worded(value)

    def __iter__(self) -> Iterator[str]:
        return iter(self._table)

    def __len__(self) -> int:
        return len(self._table)


def _worded(value: Any) -> Any:
    match value:
        case dict():
            return Words(value)
        case list():
            return [*map(_worded, value)]
        case str() if _language != "en":
            translation = data_file(f"screen/{_language}")["sentences"].get(FIELD.sub("{}", value))
            fields = FIELD.findall(value)
            return PLACEHOLDER.sub(lambda each: fields[int(each[1])], translation) if translation else value
    return value


@lru_cache(maxsize=4096)
def _translated(english: str, language: str) -> str:
    if "\n" in english:
        return "\n".join(map(tr, english.split("\n")))
    sentence = english.strip(EDGES)
    if not sentence or len(sentence) > _LONGEST or sentence[0] + sentence[-1] in ('""', "“”"):
        return english
    # A summary gets its capital after it is written.
    spellings = dict.fromkeys([sentence, sentence[0].lower() + sentence[1:]])
    found = next((each for spelling in spellings for each in _translations(spelling, language)), None)
    if found is None and len(several := _SENTENCE_END.split(sentence)) > 1:
        found = " ".join(map(tr, several))
    return english if found is None else english.replace(sentence, found, 1)


def _translations(sentence: str, language: str) -> Iterator[str]:
    sentences = data_file(f"screen/{language}")["sentences"]
    if sentence in sentences and "{}" not in sentence:
        yield sentences[sentence]
    several = _SENTENCE_END.search(sentence)
    for key in _patterns(language):
        # A mere phrase, such as "room {}", must not swallow the sentences that follow.
        if (values := _values(sentence, key.split("{}"))) and (not several or re.search('[.:"]', key)):
            yield _filled(sentences[key], values)


@cache
def _patterns(language: str) -> list[str]:
    """The keys that have values. The one with the most words is tried first."""
    keys = data_file(f"screen/{language}")["sentences"]
    return sorted((key for key in keys if "{}" in key), key=lambda key: -len(key.replace("{}", "")))


def _values(sentence: str, pieces: list[str]) -> list[str] | None:
    first, *between, last = pieces
    if not (sentence.startswith(first) and sentence[len(first) :].endswith(last)):
        return None
    values, rest = [], sentence.removeprefix(first).removesuffix(last)
    for words in between:
        if words not in rest:
            return None
        value, rest = rest.split(words, 1) if words else ("", rest)
        values.append(value)
    values.append(rest)
    return values if first or not _BEFORE_QUOTED.search(values[0]) else None


def _filled(translation: str, values: list[str]) -> str:
    def value(placeholder: re.Match[str]) -> str:
        words = values[int(placeholder[1])]
        return tr(words) if placeholder[2] == "t" else tr_date(words) if placeholder[2] else words

    return PLACEHOLDER.sub(value, translation)
