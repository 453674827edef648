"""Months, weekdays and years as English, Thai and Chinese write them."""

from collections.abc import Mapping, Sequence
from datetime import date

from guesthouse.text.words import table

FIRST_SHORT_BUDDHIST_YEAR = 60
_BUDDHIST_OFFSET = 543
_FIRST_BUDDHIST_YEAR = 2400
_WORDS = table("calendar")


def _numbered(rows: Sequence[str], first: int) -> dict[str, int]:
    """Each row names every month or weekday in order, with "|" between the spellings of one."""
    return {
        spelling.casefold(): number
        for row in rows
        for number, spellings in enumerate(row.split(), first)
        for spelling in spellings.split("|")
    }


MONTHS: Mapping[str, int] = _numbered([*_WORDS["months"].values(), *_WORDS["other_months"]], 1)
"""Every casefolded spelling, with January as 1."""

WEEKDAYS: Mapping[str, int] = _numbered([*_WORDS["weekdays"].values(), *_WORDS["other_weekdays"]], 0)
"""Every casefolded spelling, with Monday as 0. The shortest are also parts of ordinary words."""


def common_era(year: int) -> int:
    """The year itself, or 2027 for the Buddhist era's 2570."""
    return year - _BUDDHIST_OFFSET if year >= _FIRST_BUDDHIST_YEAR else year


def full_year(written: int) -> int:
    """In the common era. Two digits from 60 are the Buddhist era's, where 2560 is 2017."""
    century = 0 if written >= 100 else 2500 if written >= FIRST_SHORT_BUDDHIST_YEAR else 2000
    return common_era(century + written)


def spell_date(day: date, language: str, today: date) -> str:
    """Weekday and date in words, with the year unless it is today's. Thai years are Buddhist."""
    language = language if language in _WORDS["dates"] else "en"
    form: str = _WORDS["dates"][language][day.year != today.year]
    return form.format(
        weekday=_WORDS["weekdays"][language].split()[day.weekday()],
        day=day.day,
        month=_WORDS["months"][language].split()[day.month - 1],
        year=day.year,
        buddhist_year=day.year + _BUDDHIST_OFFSET,
    )
