"""Amounts and counts as spreadsheets and their owners write them."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal

from guesthouse.domain.errors import DeskError
from guesthouse.domain.house import House
from guesthouse.domain.money import LARGEST, from_hundredths, to_hundredths
from guesthouse.files.words import fold, words

_FIGURE = re.compile(r"(\D*?)(\d(?:[\d.,' ’]*\d)?(?:[eE][+-]?\d\d?)?)(?:[.,][-–]+)?(\D*)")
_BY_MARK = {
    mark: re.compile(rf"(\d+|[1-9]\d{{0,2}}(?:[{other} '’]\d{{2,3}})*[{other} '’]\d{{3}})(?:\{mark}(\d+))?")
    for mark, other in (".,", ",.")
}


def is_blank(cell: str) -> bool:
    return not cell.strip("-–— ") or fold(cell) in words().blank


def check_currency(written: str, house: House) -> None:
    sign = fold(written)
    if sign not in ("", fold(house.currency), fold(house.symbol)) and (
        words().currencies.get(sign) != house.currency
    ):
        raise DeskError(f'is in "{written.strip()}", not {house.currency}. Give it in {house.currency}.')


def is_currency(written: str) -> bool:
    return fold(written) in words().currencies or bool(re.fullmatch("[A-Z]{3}", written.strip()))


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that these amounts put before their decimals, where those that show it agree."""
    figures = (_FIGURE.fullmatch(unicodedata.normalize("NFKC", cell)) for cell in set(cells))
    readings = (_readings(figure[2]) for figure in figures if figure)
    marks = {mark for reading in readings if len(reading) == 1 for mark in reading}
    return marks.pop() if len(marks) == 1 else None


def read_amount(cell: str, house: House, mark: str | None) -> Decimal:
    figure = _FIGURE.fullmatch(unicodedata.normalize("NFKC", cell))
    signs = [sign for sign in (figure[1], figure[3]) if sign.strip()] if figure else []
    readings = _readings(figure[2]) if figure and not re.search(r"[-−–(]", "".join(signs)) else {}
    if not readings or max(readings.values()) >= LARGEST:
        raise DeskError(f'"{cell}" is not an amount of 0 or more. Write it like 1500 or 1,500.50.')
    for sign in signs:
        if not is_currency(sign) and fold(sign) not in (fold(house.currency), fold(house.symbol)):
            raise DeskError(f'"{cell}" is not a plain amount. Write it like 1500 or 1,500.50.')
        check_currency(sign, house)
    if len(set(readings.values())) > 1:
        # No price has three decimals, so 1,500 needs no proof. But databases do print 900.000 for 900.
        thousands = max(readings.values())
        if readings[mark or "."] != thousands:
            fix = f"Write {thousands:f} or {min(readings.values()):.2f}, whichever is meant."
            raise DeskError(f'"{cell}" could have a thousands mark or a decimal mark. {fix}')
        return thousands
    return from_hundredths(to_hundredths(next(iter(readings.values()))))


def _readings(figure: str) -> dict[str, Decimal]:
    """What the figure is worth under each decimal mark that fits it."""
    if re.fullmatch(r"\d+([.,]\d+)?[eE].+", figure):
        return dict.fromkeys(_BY_MARK, Decimal(figure.replace(",", ".")))
    matches = {mark: pattern.fullmatch(figure) for mark, pattern in _BY_MARK.items()}
    return {
        mark: Decimal(re.sub(r"\D", "", match[1]) + (f".{match[2]}" if match[2] else ""))
        for mark, match in matches.items()
        if match
    }


def read_count(cell: str) -> int:
    """A number of guests, nights or rooms: 2, 2.0, "2 คน" or "2 adults + 1 child"."""
    text = unicodedata.normalize("NFKC", cell)
    if re.fullmatch(r"\d{1,4}([.,]\d+)?([eE]\+?0?[0-3])?", text):
        if (number := Decimal(text.replace(",", "."))) == int(number):
            return int(number)
    elif (figures := re.findall(r"\d+", text)) and max(map(len, figures)) <= 4:
        others = [word for word in re.split(r"[\d\s+,&]+", text) if word]
        if all(fold(word) in words().units and word[0] != "-" for word in others):
            return sum(map(int, figures))
    raise DeskError(f'"{cell}" is not a whole number. Write it like 2.')
