"""The prices, times and other numbers in a text, however they are written."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache

from guesthouse.text.numerals import from_words
from guesthouse.text.words import fold, table

TIME = "time"
_NUMBER = r"\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:[:.]\d+)?"
_HOUR, _HALF_DAY = 60, 12 * 60


@dataclass(frozen=True)
class Figure:
    said: str
    values: frozenset[Decimal]
    """A time is in minutes after midnight, and "4 o'clock" has two."""
    unit: str | None
    """TIME, a unit from data/words/figures.toml, or None for a bare number."""

    def is_among(self, others: Sequence["Figure"]) -> bool:
        """Whether one of the others says the same. A bare number may leave out its unit, but not add one."""
        return any(self._repeats(other) for other in others)

    def _repeats(self, other: "Figure") -> bool:
        if self.unit is None and other.unit == TIME:  # "Open from 4."
            return any(
                value * _HOUR % _HALF_DAY == at % _HALF_DAY for value in self.values for at in other.values
            )
        return self.unit in (None, other.unit) and bool(self.values & other.values)


def figures(text: str) -> list[Figure]:
    return [figure for match in _span().finditer(in_digits(text)) for figure in _read(match)]


def _read(match: re.Match[str]) -> Iterator[Figure]:
    """One number, or the two ends of a range, which share what only one of them spells out."""
    ends = [end for end in "ab" if match[f"number_{end}"]]
    marks = {end: (match[f"before_{end}"] or "", match[f"after_{end}"] or "") for end in ends}
    for end in ends:
        number, (before, after) = match[f"number_{end}"].replace(",", ""), marks[end]
        said = match[f"end_{end}"].strip()
        if not before and not after and ":" not in number:
            before, after = marks[ends[0]][0], marks[ends[-1]][1]
        unit = _unit(before, after)
        if not unit and (times := _times(number, f"{before} {after}", shared=marks[end] != (before, after))):
            yield Figure(said, times, TIME)
        else:
            yield Figure(said, frozenset({Decimal(number.replace(":", "."))}), unit)


def _times(number: str, marks: str, *, shared: bool) -> frozenset[Decimal]:
    patterns = table("figures")["patterns"]
    early, late, clock, half = (
        bool(re.search(patterns[name], marks)) for name in ("morning", "afternoon", "clock", "half")
    )
    digits = re.fullmatch(r"(\d{1,2})(?:[:.](\d\d))?", number)
    if not digits or not (early or late or clock or ":" in number):
        return frozenset()
    hour, minute = int(digits[1]), int(digits[2] or 30 * half)
    if "ทุ่ม" in marks:  # Counted from 18:00.
        hours = {hour + 18}
    elif hour > 12 or digits[1].startswith("0"):
        hours = {hour}
    elif (early or late) and not shared:
        hours = {hour % 12 + 12 * late}
    else:
        hours = {hour} if digits[2] and hour > 9 and not (early or late) else {hour % 12, hour % 12 + 12}
    return frozenset(Decimal(hour % 24 * _HOUR + minute) for hour in hours)


def _unit(before: str, after: str) -> str | None:
    units: dict[str, dict[str, str]] = table("figures")["units"]
    for name, unit in units.items():
        if re.fullmatch(unit["after"], after) or re.fullmatch(unit.get("before", "(?!)"), before):
            return name
    return None


@cache
def _span() -> re.Pattern[str]:
    words = table("figures")
    patterns, units = words["patterns"], words["units"].values()
    day_part = f"{patterns['morning']}|{patterns['afternoon']}"
    before = "|".join([*(unit["before"] for unit in units if "before" in unit), f"(?![a-z])(?:{day_part})"])
    clock = f"(?:{patterns['clock']}|(?=[a-z])(?:{day_part}))(?:{patterns['half']})?"
    after = "|".join([*(unit["after"] for unit in units), clock])

    def end(name: str) -> str:
        return (
            f"(?P<end_{name}>(?:(?P<before_{name}>{before}) ?)?(?P<number_{name}>{_NUMBER})"
            f"(?:[ -]?(?P<after_{name}>{after}))?)"
        )

    return re.compile(f"{end('a')}(?: ?(?:{patterns['range']}) ?{end('b')})?")


def in_digits(text: str) -> str:
    """The text in lower case, with its numbers in Arabic numerals."""
    words = table("figures")
    text = re.sub(r"\d", lambda digit: str(unicodedata.digit(digit[0])), fold(text))
    for spelled, plain in words["spelled"].items():
        text = re.sub(spelled, f" {plain} ", text)

    english, thai, chinese = (words["numbers"][language] for language in ("en", "th", "zh"))
    one = f"(?:{'|'.join(english)})\\b"
    measure = "|".join([*(unit["after"] for unit in words["units"].values()), "[ap]\\.?m\\b|o'clock"])
    # "One" alone is seldom a figure: "wave one down".
    run = (
        rf"\b(?!one\b(?![ -](?:{measure}|{one}))){one}(?:(?:[ -]|(?<=hundred) and |(?<=thousand) and ){one})*"
    )
    text = re.sub(run, lambda said: _digits(said[0], english), text)

    counted, link = words["patterns"]["counted"], words["patterns"]["range"]
    run = f"(?:{'|'.join(thai)})+"
    text = re.sub(
        f"(?<=ตี){run}|{run}(?= ?(?:(?:{link}) ?{run} ?)?(?:{counted}))",
        lambda said: _digits(said[0], thai),
        text,
    )
    run = f"[{''.join(chinese)}]+"
    # 一点 is "a little" and 周六 a weekday.
    return re.sub(
        f"(?<![周期拜])(?!一[点天人]){run}(?=(?:(?:{link}){run})?(?:{counted}))",
        lambda said: _digits(said[0], chinese),
        text,
    )


def _digits(said: str, values: dict[str, int | str]) -> str:
    """Two numbers side by side, as in สองสาม or 两三 for "two or three", come out as a range."""
    words = re.findall("|".join(sorted(values, key=len, reverse=True)), said)
    parts = [Decimal(part) for word in words for part in str(values[word]).split()]
    return "-".join(f"{number:.0f}" for number in from_words(parts, clipped=not said.isascii()))
