"""What a translating model is not trusted with. It sees {date1}, and code writes the date in its place.

A model drops months, turns ฿ into ¥, and spells a name, a reference or a password in its own way.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from babel import Locale
from babel.numbers import format_currency

from guesthouse.domain.house import House
from guesthouse.reading.unwrap import is_everyday
from guesthouse.text.calendar import MONTHS, WEEKDAYS
from guesthouse.text.figures import any_currency, codes, icu_format

# The word tells the model what stands there. It may translate that too, so only the number counts.
_PLACEHOLDER = re.compile(r"\{[^{}\d]*(\d+) ?\}")
_DAY_NAMES, _MONTH_NAMES = (
    "|".join(names["format"]["wide"].values()) for names in (Locale("en").days, Locale("en").months)
)
_DATE = rf"(?:(?P<weekday>{_DAY_NAMES}) )?(?P<day>\d\d?) (?P<month>{_MONTH_NAMES})(?: (?P<year>20\d\d))?"
_AMOUNT = r"(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d\d)?(?![.,]?\d)"
_EVERY_CALENDAR = range(2000, 2028)


@dataclass(frozen=True)
class Masked:
    text: str
    values: dict[str, str]
    """By the number of their placeholder, as the guest's language writes them."""
    dates: list[str]
    """The numbers that stand for dates."""
    prices: list[str]

    def tidied(self, translation: str) -> str:
        """Without the currency that a model guesses for a price. Code writes the right one."""
        currency = f"(?<![a-z])(?:{any_currency()})(?:o?s|o)?(?![a-z])"
        for number in self.prices:
            guessed = rf"(?:{currency} ?)?(\{{[^{{}}\d]*{number} ?\}})(?: ?{currency})?"
            translation = re.sub(guessed, r"\1", translation, flags=re.IGNORECASE)
        return translation

    def filled(self, translation: str) -> str | None:
        """None unless each placeholder is there once, and the dates are in their order."""
        found = _PLACEHOLDER.findall(translation)
        dates = [each for each in found if each in self.dates]
        if sorted(found) != sorted(self.values) or dates != self.dates:
            return None
        return _PLACEHOLDER.sub(lambda each: self.values[each[1]], translation)

    @staticmethod
    def blanked(text: str) -> str:
        return _PLACEHOLDER.sub(" X ", text)


def masked(text: str, house: House, code: str) -> Masked:
    kinds = (
        rf"(?P<date>{_DATE})(?![A-Za-z0-9])",
        rf"{re.escape(house.symbol)} ?(?P<price>{_AMOUNT})(?![A-Za-z])",
        rf"(?P<name>{_any_of(_names(text))})(?![A-Za-z0-9]|[-_@.][A-Za-z0-9])",
        rf"(?P<code>{_any_of(codes(text))})(?![A-Za-z0-9])",
    )
    values: dict[str, str] = {}
    dates, prices = [], []

    def placeholder(found: re.Match[str]) -> str:
        number, value = str(len(values) + 1), found[0]
        if found["date"]:
            dates.append(number)
            value = next(_local_dates(found, code), value)
        elif found["price"]:
            prices.append(number)
            value = local_sum(house, Decimal(found["price"].replace(",", "")), code)
        values[number] = value
        return f"{{{found.lastgroup}{number}}}"

    shown = re.sub(f"(?<![A-Za-z0-9])(?:{'|'.join(kinds)})", placeholder, text)
    return Masked(shown, values, dates, prices)


def local_sum(house: House, amount: Decimal, code: str) -> str:
    """A German would take ฿1,400 for one baht and a bit."""
    places = "0" if amount == amount.to_integral_value() else "0.00"
    pattern = re.sub(r"0\.0+", places, Locale(code).currency_formats["standard"].pattern)
    symbol = house.symbol.replace("'", "''")
    return format_currency(
        amount, house.currency, pattern.replace("¤", f"'{symbol}'"), code, currency_digits=False
    )


def _local_dates(found: re.Match[str], code: str) -> Iterator[str]:
    """With no year given, any year will do in which the day falls on that weekday."""
    weekday, year = found["weekday"], found["year"]
    style = f"date,::{'y' if year else ''}MMMM{'EEEE' if weekday else ''}d"
    for each in [int(year)] if year else _EVERY_CALENDAR:
        with suppress(ValueError):
            day = date(each, MONTHS[found["month"].lower()], int(found["day"]))
            if not weekday or day.weekday() == WEEKDAYS[weekday.lower()]:
                yield icu_format(style, code, day)


def _any_of(words: set[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True))) or "(?!)"


def _names(english: str) -> set[str]:
    """Runs of words with capitals, inside a sentence, that are not all everyday words, months or weekdays."""
    runs = re.findall(r"(?<=[^.!?:] )[A-Z][A-Za-z]{2,}(?: [A-Z][a-z]+)*\b", english)
    plain = (*MONTHS, *WEEKDAYS)
    return {
        run for run in runs if not all(is_everyday(word) or word.lower() in plain for word in run.split())
    }
