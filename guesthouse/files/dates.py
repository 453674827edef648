"""Dates as spreadsheets and their owners write them."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

from guesthouse.domain.calendar import MONTHS, WEEKDAYS, common_era
from guesthouse.domain.errors import DeskError
from guesthouse.files.words import fold

_YEARS = range(2000, 2100)
_EXCEL_EPOCH = date(1899, 12, 30)
# Two digits from 20 to 59 are 2020 to 2059. From 60 they are the Buddhist era's, where 2560 is 2017.
_FIRST_SHORT_YEAR, _FIRST_SHORT_BUDDHIST_YEAR = 20, 60
_ZONED = re.compile(r"\d{4}-\d\d-\d\d[t ][\d:.]+(z|[+-]\d\d:?\d\d)")
_TIME = re.compile(r"(?:t|\s|,)+\d\d?:\d\d.*|\s+\d\d?(?:\.\d\d)?\s*(?:[ap]m|น\.?)$")
_PARTS = re.compile(r"\d+|[^\d\s,/-]+")
_FILLERS = frozenset(
    map(fold, ("st", "nd", "rd", "th", "of", "พ.ศ.", "ค.ศ.", "ที่", "วันที่", "年", "月", "日", "号"))
)
_MONTHS = {fold(name): number for name, number in MONTHS.items()}
_IGNORED = _FILLERS | {fold(day + suffix) for day in WEEKDAYS for suffix in ("", "ที่")} | {""}


@dataclass(frozen=True)
class WrittenDate:
    """What a cell means under each order of day and month. None where there is no such date."""

    day_first: date | None
    month_first: date | None
    customary: bool = False
    """It has dots or a Buddhist year, which nobody writes month first."""

    def read(self, day_first: bool) -> date | None:
        return self.day_first if day_first else self.month_first


@lru_cache(maxsize=8192)
def written_date(cell: str, timezone: ZoneInfo) -> WrittenDate:
    text = unicodedata.normalize("NFKC", cell).casefold()
    try:
        written = _written(text, timezone)
    except (ValueError, OverflowError):
        written = None
    if not written or not (day := written.day_first or written.month_first):
        raise DeskError(f'"{cell}" is not a date. Write day, month and year, like 2027-03-14.')
    if day.year not in _YEARS:
        raise DeskError(f'"{cell}" is in the year {day.year}. Write the year in full, like 2027-03-14.')
    return written


def _written(text: str, timezone: ZoneInfo) -> WrittenDate | None:
    if _ZONED.fullmatch(text):
        return _certain(local_date(datetime.fromisoformat(text.upper()), timezone))
    if serial := re.fullmatch(r"(\d{5}|2\d{5})(?:[.,]\d+)?", text):
        day = _EXCEL_EPOCH + timedelta(int(serial[1]))
        return _certain(_date(day.year, day.month, day.day))
    if packed := re.fullmatch(r"(\d{4})(\d\d)(\d\d)", text):
        return _certain(_date(*map(int, packed.groups())))
    parts = _PARTS.findall(_TIME.sub("", text))
    digits = [part for part in parts if part.isdecimal()]
    names = [fold(part) for part in parts if not part.isdecimal() and fold(part) not in _IGNORED]
    numbers = [int(part) for part in digits]
    if len(digits) == 2 and len(names) == 1 and names[0] in _MONTHS:
        day_number, year = reversed(numbers) if len(digits[0]) == 4 else numbers
        return _certain(_date(year, _MONTHS[names[0]], day_number))
    if len(digits) != 3 or names:
        return None
    if len(digits[0]) == 4 or "年" in text:
        return _certain(_date(*numbers))
    first, second, year = numbers
    buddhist = common_era(_full_year(year)) != _full_year(year)
    return WrittenDate(_date(year, second, first), _date(year, first, second), buddhist or "." in parts)


def local_date(moment: datetime, timezone: ZoneInfo) -> date:
    """The date at the house. A program that writes midnight, in whatever zone, means that date."""
    midnight = moment.time() == datetime.min.time()
    return (moment if midnight or not moment.tzinfo else moment.astimezone(timezone)).date()


def _certain(day: date | None) -> WrittenDate:
    return WrittenDate(day, day)


def _full_year(year: int) -> int:
    if _FIRST_SHORT_YEAR <= year < 100:
        return year + (2500 if year >= _FIRST_SHORT_BUDDHIST_YEAR else 2000)
    return year


def _date(year: int, month: int, day: int) -> date | None:
    try:
        return date(common_era(_full_year(year)), month, day)
    except ValueError:
        return None
