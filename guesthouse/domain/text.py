"""Text from guests, models and files, made safe to store and to print."""

import re
import unicodedata
from collections.abc import Mapping

LANGUAGES = ("en", "th", "zh")

Wording = Mapping[str, str]
"""One sentence in up to three languages, by language code."""

_ESCAPE_SEQUENCE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)")
# Control characters but for newline, direction overrides, the byte order mark, and lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufeff\ud800-\udfff]")
_LINE_BREAK = re.compile("\r\n?|[\u2028\u2029]")


def clean(text: str) -> str:
    """The text with nothing in it that a terminal would act on. Line breaks stay."""
    text = _LINE_BREAK.sub("\n", _ESCAPE_SEQUENCE.sub("", text)).replace("\t", " ")
    return unicodedata.normalize("NFC", _UNPRINTABLE.sub("", text)).strip()


def one_line(text: str, limit: int | None = None) -> str:
    """Clean text on one line, cut with an ellipsis past `limit` characters."""
    line = " ".join(clean(text).split())
    return line if limit is None or len(line) <= limit else line[: limit - 1].rstrip() + "…"


def in_language(wording: Wording, language: str) -> str:
    """The sentence in that language, else in English, else in whichever was written."""
    return wording.get(language) or wording.get("en") or next(iter(wording.values()))
