"""Guests who write in a language that the desk has no sentences for. The model translates, and code checks.

A translation that loses or changes a figure, a name or the sense is not used.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, partial
from typing import Any, Self

from babel import Locale, localedata
from babel.dates import format_date

from guesthouse.domain.house import House
from guesthouse.domain.requests import stay_in
from guesthouse.domain.text import LANGUAGES, clean, one_line
from guesthouse.embedding.encoder import Encoder
from guesthouse.graph.context import Context
from guesthouse.graph.placeholders import local_sum, masked
from guesthouse.llm.model import Completion
from guesthouse.text.clauses import sentences
from guesthouse.text.figures import figures_survive
from guesthouse.text.languages import detect_language
from guesthouse.text.words import data_file

# A small model translates these better than it names them.
_SCRIPTS = {"ja": "[\u3041-\u30fa]", "ko": "[\uac00-\ud7af]", "he": "[\u05d0-\u05ea]"}
_SAME_SENSE = 0.6
_MOST_SHARED = 0.7
_WIDTHS = ("wide", "abbreviated")
_LONGEST = 600
_SPARE_TOKENS = 24


@dataclass(frozen=True)
class Translator:
    ask: Callable[[str, int], Completion | None]
    """Gives the model's line for a prompt, in at most so many tokens."""
    encoder: Callable[[], Encoder]
    house: House

    @classmethod
    def of(cls, context: Context) -> Self:
        return cls(partial(context.model.line, slow=True), lambda: context.readers().encoder, context.house)

    def from_guest(self, text: str) -> tuple[str, str | None] | None:
        """The code of the text's language, and its English if that passed the check. None for neither."""
        code, english = self._into_english(text)
        if not english or code is None or code in LANGUAGES:
            return None
        numbers = ", ".join(dict.fromkeys(re.findall(r"\d+(?:[.,:]\d+)*", text)))
        if numbers and not figures_survive(text, english, code, worded_counts=True):
            # It has dropped a figure, or worked one out, such as the check-out. That is code's job.
            _, english = self._into_english(text, f", with no figures but {numbers}")
        return code, english if english and self._is_faithful(text, english, code, from_guest=True) else None

    def into(self, code: str, text: str) -> str:
        """From any of the desk's languages, line by line. What fails every try stays as it was."""
        return "\n".join(line and self._line(line, code) for line in text.split("\n"))

    def _into_english(self, text: str, hint: str = "") -> tuple[str | None, str]:
        answer = self._answer(f"Name the language and translate into English{hint}:", one_line(text))
        name, _, english = answer.partition(":")
        scripts = (code for code, script in _SCRIPTS.items() if re.search(script, text))
        return next(scripts, _codes().get(name.strip().casefold())), english.strip()

    def _line(self, line: str, code: str) -> str:
        source = written_in(line)
        if said := self._checked(line, source, code):
            return said
        if source != "en":  # A guest is likelier to read English than Thai or Chinese.
            return self._checked(line, source, "en") or line
        parts = _whole_sentences(line)
        return " ".join(self._checked(each, source, code) or each for each in parts) if parts[1:] else line

    def _checked(self, original: str, source: str, code: str) -> str | None:
        shown = masked(in_plainer_words(original), self.house, code)
        answer = shown.tidied(self._answer(f"Translate into {Locale('en').languages[code]}:", shown.text))
        if not answer or not (said := shown.filled(answer)):
            return None
        # Without the placeholders: what code fills in would make any nonsense look like the original.
        before, after = shown.blanked(shown.text), shown.blanked(answer)
        if source == "en" and len(_whole_sentences(after)) < len(_whole_sentences(before)):
            return None  # One was dropped, or run into another.
        sound = _is_translated(before, source, after, code) and _weekdays_survive(before, source, after, code)
        return said if sound and self._is_faithful(before, after, code) else None

    def _is_faithful(self, original: str, translation: str, code: str, *, from_guest: bool = False) -> bool:
        """The encoder reads both languages, so it can tell nonsense that has kept its figures."""
        encoder = self.encoder()
        one, other = encoder.encode([original, translation])
        same_sense = not encoder.semantic or one @ other >= _SAME_SENSE
        return same_sense and figures_survive(original, translation, code, worded_counts=from_guest)

    def _answer(self, task: str, text: str) -> str:
        answer = None
        if len(text) <= _LONGEST:
            answer = self.ask(f"{task}\n{text}", len(text.encode()) + _SPARE_TOKENS)
        return clean(answer.text) if answer and answer.finished else ""


def in_plainer_words(text: str) -> str:
    for idiom, plainer in data_file("prompts")["translation"]["plainer"].items():
        text = text.replace(idiom, plainer)
    return text


def written_in(text: str) -> str:
    """Which of the desk's languages."""
    shown = detect_language(text)
    return shown if shown in LANGUAGES else "en"


def _whole_sentences(line: str) -> list[str]:
    """What follows a semicolon makes too little sense to be translated alone."""
    return "\n".join(sentences(line)).replace(";\n", "; ").split("\n")


def _is_translated(original: str, source: str, translation: str, code: str) -> bool:
    """A model may hand the words back much as they were, which no check of sense or figures would notice."""
    shown = detect_language(translation)
    if code in LANGUAGES or source != "en":
        return shown in (None, code) if code in LANGUAGES else shown != source
    # A short line with "wifi" and "password" in it looks English in any language.
    had, words = (set(re.findall(r"\w+", each.casefold())) for each in (original, translation))
    return shown != "en" or len(words & had) <= _MOST_SHARED * len(words)


def _weekdays_survive(original: str, source: str, translation: str, code: str) -> bool:
    own, theirs = Locale(source).days["format"], Locale(code).days["format"]
    return all(
        any(
            each.rstrip(".").casefold() in translation.casefold()
            for each in (name, *(theirs[width][day] for width in _WIDTHS))
        )
        for day, name in own["wide"].items()
        if name in original
    )


def figures_line(
    house: House, code: str, held: Sequence[str], terms: Mapping[str, Any], price: Decimal
) -> str:
    """What a quote or a confirmation comes to, in a line that no model has touched."""
    stay = stay_in(terms)
    dates = " → ".join(format_date(day, "long", code) for day in (stay.check_in, stay.check_out))
    return " · ".join([*held, dates, f"👤 {terms['guests']}", local_sum(house, price, code)])


@cache
def _codes() -> dict[str, str]:
    return {name.casefold(): code for code, name in Locale("en").languages.items() if localedata.exists(code)}
