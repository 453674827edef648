"""Guests who write in a language that the desk has no sentences for. The model translates, and code checks.

A translation that loses or changes a figure, a name or the sense is not used.
"""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from functools import cache
from typing import Any

from babel import Locale, localedata
from babel.dates import format_date

from guesthouse.domain.house import House
from guesthouse.domain.requests import stay_in
from guesthouse.domain.text import LANGUAGES, clean, one_line
from guesthouse.graph.context import Context
from guesthouse.reading.unwrap import is_everyday
from guesthouse.text.calendar import MONTHS, WEEKDAYS
from guesthouse.text.figures import figures_survive

# A small model translates these better than it names them.
_SCRIPTS = {"ja": "[\u3041-\u30fa]", "ko": "[\uac00-\ud7af]", "he": "[\u05d0-\u05ea]"}
_SAME_SENSE = 0.6
_LONGEST = 600
_SPARE_TOKENS = 24


def into_english(context: Context, text: str) -> tuple[str, str | None] | None:
    """The code of the text's language, and its sense if that passed the check. None for neither."""
    answer = _translated(context, "Name the language and translate into English:", one_line(text))
    name, _, english = (answer or "").partition(":")
    code, english = _codes().get(name.strip().casefold()), english.strip()
    code = next((each for each, script in _SCRIPTS.items() if re.search(script, text)), code)
    if not english or code is None or code in LANGUAGES:
        return None
    return code, english if _is_faithful(context, text, english, from_guest=True) else None


def out_of_english(context: Context, text: str, code: str) -> str:
    """Line by line, so that a line that fails its check is the only one sent as it was."""

    def line(original: str) -> str:
        said = _translated(context, f"Translate into {Locale('en').languages[code]}:", original)
        sound = said and _is_faithful(context, original, said) and _names_survive(original, said)
        return said if said and sound else original

    return "\n".join(each and line(each) for each in text.split("\n"))


def figures_line(
    house: House, code: str, held: Sequence[str], terms: Mapping[str, Any], price: Decimal
) -> str:
    """What a quote or a confirmation comes to, in a line that no model has touched."""
    stay = stay_in(terms)
    dates = " → ".join(format_date(day, "long", code) for day in (stay.check_in, stay.check_out))
    return " · ".join([*held, dates, f"👤 {terms['guests']}", house.money(price)])


def _is_faithful(context: Context, original: str, translation: str, *, from_guest: bool = False) -> bool:
    """The encoder reads both languages, so it can tell nonsense that has kept its figures."""
    encoder = context.readers().encoder
    one, other = encoder.encode([original, translation])
    same_sense = not encoder.semantic or one @ other >= _SAME_SENSE
    return same_sense and figures_survive(original, translation, worded_counts=from_guest)


def _names_survive(english: str, translation: str) -> bool:
    """A name is a word with a capital, inside a sentence, that is no everyday word, month or weekday."""
    words = set(re.findall(r"(?<=[^.!?:] )[A-Z][A-Za-z]{2,}\b", english))
    return all(
        word in translation or is_everyday(word) or word.lower() in (*MONTHS, *WEEKDAYS) for word in words
    )


def _translated(context: Context, task: str, text: str) -> str | None:
    if len(text) > _LONGEST:
        return None
    answer = context.model.line(f"{task}\n{text}", len(text.encode()) + _SPARE_TOKENS, slow=True)
    return clean(answer.text) if answer and answer.finished else None


@cache
def _codes() -> dict[str, str]:
    return {name.casefold(): code for code, name in Locale("en").languages.items() if localedata.exists(code)}
