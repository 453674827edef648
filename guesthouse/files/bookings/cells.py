"""Dates, amounts, counts and rooms as spreadsheets and their owners write them."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import lru_cache
from zoneinfo import ZoneInfo

from guesthouse.domain.errors import DeskError
from guesthouse.domain.house import House
from guesthouse.domain.money import LARGEST, from_hundredths, to_hundredths
from guesthouse.files.bookings.headings import keywords, meanings
from guesthouse.text.calendar import MONTHS, WEEKDAYS, full_year
from guesthouse.text.words import key_of

_YEARS = range(2000, 2100)
_EXCEL_EPOCH = date(1899, 12, 30)
_FIRST_SHORT_YEAR = 20  # A smaller number is more likely a misplaced day or month.
_ZONED = re.compile(r"\d{4}-\d\d-\d\d[t ][\d:.]+(z|[+-]\d\d:?\d\d)")
_TIME = re.compile(r"(?:t|\s|,)+\d\d?:\d\d.*|\s+\d\d?(?:\.\d\d)?\s*(?:[ap]m|น\.?)$")
_PARTS = re.compile(r"\d+|[^\d\s,/-]+")
_MONTHS = {key_of(name): number for name, number in MONTHS.items()}
_WEEKDAYS = {key_of(day + suffix) for day in WEEKDAYS for suffix in ("", "ที่")}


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
        day = local_date(datetime.fromisoformat(text.upper()), timezone)
        return WrittenDate(day, day)
    if serial := re.fullmatch(r"(\d{5}|2\d{5})(?:[.,]\d+)?", text):
        day = _EXCEL_EPOCH + timedelta(int(serial[1]))
        return _certain(day.year, day.month, day.day)
    if packed := re.fullmatch(r"(\d{4})(\d\d)(\d\d)", text):
        return _certain(*map(int, packed.groups()))
    parts = _PARTS.findall(_TIME.sub("", text))
    digits = [part for part in parts if part.isdecimal()]
    names = [key_of(part) for part in parts if not part.isdecimal()]
    names = [name for name in names if name and name not in _WEEKDAYS and name not in keywords("in_dates")]
    numbers = [int(part) for part in digits]
    if len(digits) == 2 and len(names) == 1 and names[0] in _MONTHS:
        day_number, year = reversed(numbers) if len(digits[0]) == 4 else numbers
        return _certain(year, _MONTHS[names[0]], day_number)
    if len(digits) != 3 or names:
        return None
    if len(digits[0]) == 4 or "年" in text:
        return _certain(*numbers)
    first, second, year = numbers
    buddhist = year >= _FIRST_SHORT_YEAR and full_year(year) not in (year, 2000 + year)
    return WrittenDate(_date(year, second, first), _date(year, first, second), buddhist or "." in parts)


def local_date(moment: datetime, timezone: ZoneInfo) -> date:
    """The date at the house. A program that writes midnight, in whatever zone, means that date."""
    midnight = moment.time() == datetime.min.time()
    return (moment if midnight or not moment.tzinfo else moment.astimezone(timezone)).date()


def _certain(year: int, month: int, day: int) -> WrittenDate:
    return WrittenDate(_date(year, month, day), _date(year, month, day))


def _date(year: int, month: int, day: int) -> date | None:
    try:
        return date(full_year(year) if year >= _FIRST_SHORT_YEAR else year, month, day)
    except ValueError:
        return None


_FIGURE = re.compile(r"(\D*?)(\d(?:[\d.,' ’]*\d)?(?:[eE][+-]?\d\d?)?)(?:[.,][-–]+)?(\D*)")
_BY_MARK = {
    mark: re.compile(rf"(\d+|[1-9]\d{{0,2}}(?:[{other} '’]\d{{2,3}})*[{other} '’]\d{{3}})(?:\{mark}(\d+))?")
    for mark, other in (".,", ",.")
}


def is_blank(cell: str) -> bool:
    return not cell.strip("-–— ") or key_of(cell) in keywords("blank")


def check_currency(written: str, house: House) -> None:
    sign = key_of(written)
    if sign and not _is_own(sign, house) and meanings("currencies").get(sign) != house.currency:
        raise DeskError(f'is in "{written.strip()}", not {house.currency}. Give it in {house.currency}.')


def _is_own(sign: str, house: House) -> bool:
    return sign in (key_of(house.currency), key_of(house.symbol))


def is_currency(written: str) -> bool:
    return key_of(written) in meanings("currencies") or bool(re.fullmatch("[A-Z]{3}", written.strip()))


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
        if not is_currency(sign) and not _is_own(key_of(sign), house):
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
    fitting = {mark: match for mark, pattern in _BY_MARK.items() if (match := pattern.fullmatch(figure))}
    digits = {mark: re.sub(r"\D", "", match[1]) + "." + (match[2] or "") for mark, match in fitting.items()}
    return {mark: Decimal(written) for mark, written in digits.items()}


def read_count(cell: str) -> int:
    """A number of guests, nights or rooms: 2, 2.0, "2 คน" or "2 adults + 1 child"."""
    text = unicodedata.normalize("NFKC", cell)
    if re.fullmatch(r"\d{1,4}([.,]\d+)?([eE]\+?0?[0-3])?", text):
        if (number := Decimal(text.replace(",", "."))) == int(number):
            return int(number)
    elif (figures := re.findall(r"\d+", text)) and max(map(len, figures)) <= 4:
        others = [word for word in re.split(r"[\d\s+,&]+", text) if word]
        if all(key_of(word) in keywords("units") and word[0] != "-" for word in others):
            return sum(map(int, figures))
    raise DeskError(f'"{cell}" is not a whole number. Write it like 2.')


Choice = tuple[str, ...]
"""The numbers of the rooms that would do. Empty is any room."""


def room_number(written: str, house: House) -> str | None:
    """The room that "3", "03", "3.0" or "Room 3" means."""
    if house.room(written):
        return written
    label = "|".join(sorted(keywords("room"), key=len, reverse=True))
    bare = re.sub(rf"(?i)^(?:(?:{label})[\s.:#]*)+|^#|\s*(?:{label})$", "", written.strip())
    for spelling in (written, bare):
        found = [room.number for room in house.rooms if _plain(room.number) == _plain(spelling)]
        if len(found) == 1:
            return found[0]
    return None


def _plain(number: str) -> str:
    whole = re.fullmatch(r"(\d{1,9})(?:[.,]0+)?", number.strip())
    # Between digits a mark matters: "1-2" is not room 12.
    return str(int(whole[1])) if whole else number if re.search(r"\d\W+\d", number) else key_of(number)


def named_room(written: str, house: House) -> str:
    if number := room_number(written, house):
        return number
    raise DeskError(f'This house has no room "{written}". Its rooms are {_numbers(house)}.')


def room_choices(cell: str, house: House, *, by_kind: bool = False) -> list[Choice]:
    """One choice for each room that the cell books."""
    if number := room_number(cell, house):
        return [(number,)]
    choices = [_choice(part, house) for part in re.split(r"[,;+&、，]", cell) if part.strip()]
    if choices and all(choices):
        return choices
    # The commas belong to a listing's title, then, and do not divide a list.
    if by_kind and (choice := _of_kind(cell, house)):
        return [choice]
    kinds = ", ".join(dict.fromkeys(room.kind for room in house.rooms))
    fix = f"Name a room ({_numbers(house)}) or a kind ({kinds})" + (", or pass --room" if by_kind else "")
    raise DeskError(f'"{cell}" is not in this house. {fix}.')


def _choice(written: str, house: House) -> Choice:
    if number := room_number(written, house):
        return (number,)
    of_kind = _of_kind(written, house)
    named = re.findall(r"\d+", written)
    if of_kind and named:
        # "Double 3" is room 3. "2 x double" and "Double 9" are not safe to read.
        number = room_number(named[0], house)
        is_door = len(named) == 1 and number in of_kind and written.rstrip(") ").endswith(named[0])
        return (number,) if number and is_door else ()
    return of_kind


def _of_kind(written: str, house: House) -> Choice:
    """Rooms whose kind or name is in the text. "Deluxe double" means that kind, not every double."""
    names = {room.number: {key_of(name) for name in (room.kind, *room.name.values())} for room in house.rooms}
    found = {name for spellings in names.values() for name in spellings if name and name in key_of(written)}
    kinds = {room.kind: max(names[room.number] & found, key=len, default="") for room in house.rooms}
    stems = {kind: key_of(kind) if key_of(kind) in found else name for kind, name in kinds.items() if name}
    best = {kind for kind, stem in stems.items() if not any(stem in o and stem != o for o in stems.values())}
    return tuple(room.number for room in house.rooms if room.kind in best)


def _numbers(house: House) -> str:
    numbers = [room.number for room in house.rooms]
    return ", ".join(numbers if len(numbers) <= 12 else [*numbers[:11], "…"])
