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
from guesthouse.text.clauses import sentences
from guesthouse.text.figures import codes, figures_survive

# A small model translates these better than it names them.
_SCRIPTS = {"ja": "[\u3041-\u30fa]", "ko": "[\uac00-\ud7af]", "he": "[\u05d0-\u05ea]"}
_RANGE_END = re.compile(r" (?:to|until) (?:the )?(?:[A-Z][a-z]+ )?\d\d?(?:st|nd|rd|th)?\b")
_SAME_SENSE = 0.6
_PLACEHOLDERS = [f"X{number}" for number in range(1, 10)]
_WIDTHS = ("wide", "abbreviated")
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
    # From a day and a number of nights, a model likes to work out the check-out. That is code's job.
    tries = dict.fromkeys([english, _RANGE_END.sub("", english, count=1)])
    return code, next((each for each in tries if _is_faithful(context, text, each, from_guest=True)), None)


def out_of_english(context: Context, text: str, code: str) -> str:
    """Line by line. One that fails its check is tried by sentence, and what fails again is sent as it was."""

    def line(original: str) -> str:
        if said := _checked(context, original, code):
            return said
        parts = sentences(original)
        return " ".join(_checked(context, each, code) or each for each in parts) if parts[1:] else original

    return "\n".join(each and line(each) for each in text.split("\n"))


def _checked(context: Context, original: str, code: str) -> str | None:
    # A model would spell a name or a wordy password in the guest's script, so it is shown a placeholder.
    names = _names(original) | {each for each in codes(original) if re.search("[a-z]{3}", each)}
    kept = dict(zip(_PLACEHOLDERS, sorted(names), strict=False))
    shown = _swapped(original, {name: placeholder for placeholder, name in kept.items()})
    said = _swapped(
        _translated(context, f"Translate into {Locale('en').languages[code]}:", shown) or "", kept
    )
    sound = said and all(name in said for name in names) and _weekdays_survive(original, said, code)
    return said if sound and _is_faithful(context, original, said) else None


def _weekdays_survive(english: str, translation: str, code: str) -> bool:
    own, theirs = Locale("en").days["format"]["wide"], Locale(code).days["format"]
    return all(
        any(
            each.rstrip(".").casefold() in translation.casefold()
            for each in (name, *(theirs[width][day] for width in _WIDTHS))
        )
        for day, name in own.items()
        if name in english
    )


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


def _names(english: str) -> set[str]:
    """Runs of words with capitals, inside a sentence, that are not all everyday words, months or weekdays."""
    runs = re.findall(r"(?<=[^.!?:] )[A-Z][A-Za-z]{2,}(?: [A-Z][a-z]+)*\b", english)
    plain = (*MONTHS, *WEEKDAYS)
    return {
        run for run in runs if not all(is_everyday(word) or word.lower() in plain for word in run.split())
    }


def _swapped(text: str, swaps: Mapping[str, str]) -> str:
    either = "|".join(map(re.escape, sorted(swaps, key=len, reverse=True)))
    whole = f"(?<![A-Za-z0-9])(?:{either})(?![A-Za-z0-9])"
    return re.sub(whole, lambda found: swaps[found[0]], text) if swaps else text


def _translated(context: Context, task: str, text: str) -> str | None:
    if len(text) > _LONGEST:
        return None
    answer = context.model.line(f"{task}\n{text}", len(text.encode()) + _SPARE_TOKENS, slow=True)
    return clean(answer.text) if answer and answer.finished else None


@cache
def _codes() -> dict[str, str]:
    return {name.casefold(): code for code, name in Locale("en").languages.items() if localedata.exists(code)}
