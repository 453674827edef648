"""A message, word by word, as symbols that are the same in every language."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from itertools import groupby

from guesthouse.domain.text import LANGUAGES
from guesthouse.text.calendar import MONTHS, WEEKDAYS
from guesthouse.text.numerals import from_digits, from_words
from guesthouse.text.words import fold, table

_LETTER = "a-zà-ÿ"
_THAI = "\u0e01-\u0e4e"
# Thai has no spaces, but a word cannot start after a leading vowel, or end before a following one.
_THAI_START, _THAI_END = "(?<![เ-ไั])", "(?![ะ-ฺ็-ํ])"

_PHONE_ABROAD = r"\+\d[\d ()-]{6,18}\d"
_SHORTHAND = {"d": "day", "n": "night", "a": "adult", "c": "children"}
_DATE_PART = re.compile(r"[\d/.-]+|th|nth|(?:month|weekday|today).*")


@dataclass(frozen=True)
class _Numeral:
    value: Decimal
    in_digits: bool
    clipped: bool


@cache
def lexicon() -> Mapping[str, tuple[str, ...]]:
    """The symbols that each folded spelling stands for."""
    symbols: dict[str, tuple[str, ...]] = {}
    for name, spellings in (("month", MONTHS), ("weekday", WEEKDAYS)):
        for spelling, number in spellings.items():
            if name == "month" or not re.fullmatch(f"[{_THAI}]{{1,2}}\\.?", spelling) or spelling == "พฤ.":
                symbols[fold(spelling)] = (f"{name}{number}",)
    for language in LANGUAGES:
        for meaning, listed in table("fields")[language].items():
            symbols |= {fold(spelling.strip()): tuple(meaning.split()) for spelling in listed.split("|")}
    symbols |= {f"{name}s": symbols[name] for name in WEEKDAYS if name.endswith("day")}
    # "Sept. 14" is one phrase, not two sentences.
    short = [name for name in (*MONTHS, *WEEKDAYS) if name.isascii() and len(name) <= 4 and name != "may"]
    return symbols | {f"{name}.": symbols[name] for name in short}


@cache
def _scanner() -> re.Pattern[str]:
    by_start = groupby(sorted(lexicon(), key=lambda word: (word[0], -len(word))), key=lambda word: word[0])
    known = "|".join(f"{_start(first)}(?:{'|'.join(map(_rest, words))})" for first, words in by_start)
    shapes = "|".join(f"(?P<{name}>{shape})" for name, shape in table("grammar")["shapes"].items())
    return re.compile(f"(?P<abroad>{_PHONE_ABROAD})|(?P<known>{known})|" + shapes.replace("\n", ""))


def _start(first: str) -> str:
    return _THAI_START + first if re.match(f"[{_THAI}]", first) else re.escape(first)


def _rest(word: str) -> str:
    rest = "[ -]".join(map(re.escape, word[1:].split(" ")))
    if re.match(f"[{_LETTER}]", word[-1]):
        # One or two letters before digits start a flight number, whatever else they spell.
        return rest + (rf"(?![{_LETTER}]|\d{{3}})" if len(word) <= 2 else f"(?![{_LETTER}])")
    return rest + _THAI_END if re.match(f"[{_THAI}]", word[-1]) else rest


def tokenize(text: str) -> list[str]:
    """The message's symbols. A number is its digits, and a run of unknown words is one "word"."""
    symbols: list[str] = []
    run: list[_Numeral] = []
    for piece in (*_pieces(fold(text)), ""):
        if run and not (isinstance(piece, _Numeral) and _continues(run[-1], piece)):
            # "Two grand" and "a grand" are sums, and "that's grand" is not.
            bare = not (run[1:] or run[0].in_digits or run[0].clipped or symbols[-1:] == ["a"])
            symbols += ["word"] if bare and run[0].value >= 1000 else _numbers(run)
            run = []
        if isinstance(piece, _Numeral):
            run.append(piece)
        elif piece == "minus" and symbols and _DATE_PART.fullmatch(symbols[-1]):
            symbols.append("dash")
        elif piece and not (piece in ("word", "stop") and symbols[-1:] == [piece]):
            symbols.append(piece)
    return symbols


def _pieces(text: str) -> Iterator[str | _Numeral]:
    # Inside a number in words, a hyphen or an "and" only joins.
    text = re.sub(r"(?<=ty)-(?=[a-z])|(?:(?<=hundred)|(?<=thousand)) and ", " ", text)
    for match in _scanner().finditer(text):
        written, (start, end) = match[0], match.span()
        match match.lastgroup:
            case "known" if written == "-":
                yield from _dash(text[max(start - 1, 0) : start], text[end : end + 1])
            case "known":
                for symbol in lexicon().get(written) or lexicon().get(written.replace("-", " "), ()):
                    if not symbol.startswith("="):
                        yield symbol
                        continue
                    if not written.isascii() and text[start - 1 : start] == " " and int(symbol[1:]) < 100:
                        yield ""  # In Thai and Chinese a space parts two numbers.
                    yield _Numeral(Decimal(symbol[1:]), in_digits=False, clipped=not written.isascii())
            case "numeric":
                yield re.sub("[-.]", "/", written)
            case "compact":
                yield f"{written[:4]}/{written[4:6]}/{written[6:]}"
            case "padded":
                yield from ("padded", str(int(written[:2])), "dash", str(int(written[3:])))
            case "shorthand":
                for number, unit in re.findall(r"(\d+)(\w)", written):
                    yield from (str(int(number)), _SHORTHAND[unit])
            case "currency":
                yield f"money:{written[1:].upper()}"
            case "ordinal":
                yield from (str(int(written[:-2])), "th")
            case "thousands":
                yield str(int(Decimal(written[:-1].strip()) * 1000))
            case "digits" if (value := from_digits(written)) is not None:
                yield _Numeral(value, in_digits=True, clipped=False)
            case "mark":
                yield "comma" if written == "," else "stop"
            case "word":
                yield "word"
            case _:
                yield "code"


def _dash(before: str, after: str) -> Iterator[str]:
    """A dash is a hyphen in "2-night", a bullet at the start of a line, a sign in "-500", or else a range."""
    if before == "\n" or (before.isdigit() and after.isascii() and after.isalpha()):
        return
    signs = after.isdigit() or (after != "" and unicodedata.category(after) == "Sc")
    yield "minus" if signs and not (before.isascii() and before.isalnum()) else "dash"


def _continues(last: _Numeral, following: _Numeral) -> bool:
    """Digits join words only around a power of ten: "2 thousand", "2千5"."""
    if following.in_digits:
        return last.clipped and last.value >= 100 and following.value < 10
    return following.value >= 100 if last.in_digits else True


def _numbers(run: list[_Numeral]) -> list[str]:
    clipped = any(part.clipped for part in run)
    numbers = list(from_words([part.value for part in run], clipped=clipped))
    if len(run) > 1:
        numbers = [number.normalize() for number in numbers]
    if clipped and len(numbers) == 2 and numbers[0] + 1 == numbers[1]:
        return [f"{numbers[0]:f}", "or", f"{numbers[1]:f}"]  # สองสาม and 两三 are "two or three".
    return [f"{number:f}" for number in numbers]
