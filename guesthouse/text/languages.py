"""Which language a message is in, when it shows one."""

import re
import unicodedata
from functools import cache
from typing import Any

from guesthouse.domain.text import LANGUAGES
from guesthouse.text.clauses import clauses
from guesthouse.text.words import any_of, table

_SURE = 0.9
_THAI = re.compile("[\u0e01-\u0e2e]")
_HAN = re.compile("[\u3400-\u9fff]")
_KANA = re.compile("[\u3041-\u3096\u30a1-\u30fa]")
_LATIN_WORD = re.compile("[a-z\u00df-\u024f\u1e00-\u1eff]+(?:'[a-z]+)?")
# Addresses and booking references are in no language.
_CODE = re.compile(r"(?:https?://|www\.)[!-~]+|[\w.+-]{1,64}@[a-z0-9.-]+|\b[a-z]{1,4}-?\d+", re.ASCII)


def detect_language(text: str) -> str | None:
    """One of "en", "th", "zh" and "other", or None for the likes of "ok", "2" and a name."""
    text = _CODE.sub(" ", unicodedata.normalize("NFC", text).lower().replace("’", "'"))
    words = _LATIN_WORD.findall(text)
    grammar = sum(word in _words("english_grammar") for word in words)
    thai, han, kana = (len(script.findall(text)) for script in (_THAI, _HAN, _KANA))
    other = sum(map(_is_of_another_script, text))

    # A sentence is in the language of its grammar, whatever names and loanwords it holds.
    if (kana > 1 or other > max(thai, han, 1)) and grammar < 2:
        return "other"
    if thai or han:
        language = "th" if thai / 2 > han else "zh"
        native = len(any_of("languages", f"{language}_grammar").findall(text))
        if native >= grammar and (native or len(words) < 4):
            return None if not native and any_of("languages", "names").fullmatch(text.strip()) else language

    english = grammar + sum(word in _words("english") for word in words)
    foreign = sum(word in _words("foreign") or (not word.isascii() and len(words) > 3) for word in words)
    if foreign > english or (len(words) > 2 and english < len(words) / 3 and _is_foreign(text)):
        return "other"
    return "en" if english else None


def language_asked_for(text: str) -> str | None:
    """Of the desk's languages, the one that the text names: the last, leaving out any that it turns down."""
    wanted = [
        (clause.start + found.start(), code)
        for clause in clauses(text)
        for words in [text[clause.start : clause.end]]
        for code in LANGUAGES
        if (found := any_of("languages", f"called_{code}").search(words))
        and not any_of("languages", "refusals").search(words)
    ]
    return max(wanted)[1] if wanted else None


def is_only_grammar(text: str) -> bool:
    """Whether the text is English with no subject of its own, such as "can you tell"."""
    text = text.lower().replace("’", "'")
    return text.isascii() and _words("english_grammar").issuperset(_LATIN_WORD.findall(text))


def _is_foreign(text: str) -> bool:
    language, probability = _identifier().classify(text)
    return bool(language != "en" and probability >= _SURE)


@cache
def _identifier() -> Any:
    """It takes a second to load, so it is asked only about text that has few English words."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages(table("languages")["identified"])
    return identifier


@cache
def _words(key: str) -> frozenset[str]:
    return frozenset(table("languages")[key].split())


def _is_of_another_script(letter: str) -> bool:
    return letter.isalpha() and (
        "\u0370" <= letter < "\u0e00" or "\u0e80" <= letter < "\u1e00" or "\uac00" <= letter < "\ud7b0"
    )
