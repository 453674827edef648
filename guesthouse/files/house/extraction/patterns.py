"""A manual as sentences, each with its heading, and the prices, counts and dates that they hold."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cache

from guesthouse.domain.text import clean
from guesthouse.text.calendar import MONTHS
from guesthouse.text.words import table

MOST_ROWS = 20
"""In any part of the form."""
PIECE = re.compile(r"[;()]|,(?!\d)| and ")
"""Parts a sentence that lists several prices."""
_LONGEST = 600
_HEADING_WORDS = 4
_SMALLEST_BARE_PRICE = 10
_LAST_DAYS = (31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)
_SENTENCE_END = re.compile(r"(?<!\bno)(?<!\bnos)(?<!\bmin)(?<!\bmax)(?<![ก-ฮ])[.!?] +|[。!?]|\.$", re.I)
_NUMBER = r"(?<![\d.,:])(\d{1,3}(?:[,.]\d{3}){1,3}(?!\d)|\d{1,9}(?:[.,]\d\d(?!\d))?)(k\b)?"


@dataclass(frozen=True)
class Sentence:
    text: str
    heading: str
    line: int
    is_row: bool = False


@dataclass(frozen=True)
class Price:
    amount: str
    start: int
    end: int
    has_currency: bool


@cache
def pattern(name: str) -> re.Pattern[str]:
    """One of those in data/words/house_rules.toml."""
    words = table("house_rules")
    number = rf"((?<![\d.,])\d{{1,3}}(?!\d)|\b(?:{'|'.join(words['numbers'])})\b)"
    return re.compile(words["patterns"][name].replace("{n}", number), re.IGNORECASE)


def says(name: str, text: str) -> bool:
    return bool(pattern(name).search(text))


def as_count(written: str) -> int:
    return int(written if written.isdecimal() else table("house_rules")["numbers"].get(written.casefold(), 0))


def count(name: str, text: str) -> int | None:
    """The number in the first match of that pattern."""
    found = pattern(name).search(text)
    return as_count(next(filter(None, found.groups()))) if found else None


def sentences_in(manual: str) -> Iterator[Sentence]:
    """A table's row counts as one, with each cell after its column's heading."""
    heading = ""
    columns: list[str] = []
    for number, written in enumerate(clean(manual.replace("\t", "|")).split("\n")):
        line = re.sub(r"^\s*(?:#+|[-*•]|\d+[.)]) +|\*\*|__", "", written).strip()
        cells = [cell.strip() for cell in line.strip("|").split("|")]
        if not line.strip("|-:= "):
            columns = columns if line else []
        elif len(cells) > 1 and not columns and (not re.search(r"\d", line) or says("season", line)):
            columns = cells
        elif len(cells) > 1:
            named = (f"{column} {cell}" for column, cell in zip(columns[1:], cells[1:], strict=False))
            row = "; ".join([cells[0], *(named if columns else cells[1:])])
            yield Sentence(row[:_LONGEST], heading, number, is_row=True)
        else:
            sentences = [each.strip()[:_LONGEST] for each in _SENTENCE_END.split(line) if each.strip()]
            label = "".join(sentences[:1]).partition(":")[0]
            opens_a_season = len(sentences) == 1 and date_range(label) and not (prices(line) or "%" in line)
            if written.startswith("#") or line.endswith(":") or opens_a_season:
                heading = "".join(sentences[:1])
            elif len(label.split()) <= _HEADING_WORDS and not re.search(r"\d", label):
                heading = label
            yield from (Sentence(sentence, heading, number) for sentence in sentences)


def prices(text: str) -> list[Price]:
    """Those with a currency, and numbers that can be nothing else."""
    found = []
    for number in re.finditer(_NUMBER, text):
        before, after = text[: number.start()], text[number.end() :]
        sign = re.search(f"(?:{pattern('money_before').pattern}) ?$", before, re.IGNORECASE)
        word = pattern("money_after").match(after.removeprefix(" "))
        plain = re.sub(r"[,.](?=\d{3})", "", number[1]).replace(",", ".")
        amount = Decimal(plain) * (1000 if number[2] else 1)
        bare = pattern("after_price").match(after) and not says("before_count", before)
        is_code = plain.startswith("0") or re.search("[A-Za-z-]$", before)
        if sign or word or (bare and amount >= _SMALLEST_BARE_PRICE and not is_code):
            start, marked = sign.start() if sign else number.start(), bool(sign or word or number[2])
            found.append(Price(str(amount), start, number.end(), marked))
    return found


@cache
def _date_range() -> re.Pattern[str]:
    spellings = sorted((each for each in MONTHS if len(each) > 2), key=len, reverse=True)
    month, day = "|".join(map(re.escape, spellings)), r"\d\d?(?!\d)"

    def end(n: int, needed: str) -> str:
        return (
            rf"(?:(?<!\d)(?P<d{n}>{day})(?:st|nd|rd|th)? ?(?:of )?)?"
            rf"(?:(?<![a-z])(?P<m{n}>{month})(?![a-z])\.?"
            rf"(?(d{n})|(?: (?P<e{n}>{day})(?:st|nd|rd|th)?)?)){needed}"
        )

    return re.compile(f"{end(1, '?')}(?:{pattern('to').pattern}){end(2, '?')}", re.IGNORECASE)


def date_range(text: str) -> tuple[tuple[int, int], tuple[int, int], re.Match[str]] | None:
    """The first and last month and day of "1 Nov - 28 Feb", "April 12-16" or "June to August"."""
    for found in _date_range().finditer(text):
        days = [found[f"d{n}"] or found[f"e{n}"] for n in (1, 2)]
        if (found["m1"] and found["m2"]) or ((found["m1"] or found["m2"]) and all(days)):
            first, last = (MONTHS[(found[f"m{n}"] or found[f"m{3 - n}"]).casefold()] for n in (1, 2))
            end = (last, int(days[1] or _LAST_DAYS[last - 1]))
            # A season that runs to the end of February does so in a leap year too.
            return (first, int(days[0] or 1)), (2, 29) if end == (2, 28) else end, found
    return None


def opening_hours(text: str) -> str:
    """Such as "08:00-20:00", from "8am-8pm". Empty if the text gives none."""
    clock = pattern("clock").pattern
    for found in re.finditer(rf"(?<![\d.]){clock}(?:{pattern('to').pattern}){clock}(?!\d)", text, re.I):
        hour, minute, half, last_hour, last_minute, last_half = found.groups("")
        if last_half or last_minute:
            ends = ((hour, minute, half), (last_hour, last_minute, last_half))
            return "-".join(
                f"{int(h) % 12 + 12 * (noon.lower() == 'pm') if noon else int(h):02}:{m or '00'}"
                for h, m, noon in ends
            )
    return ""
