"""house.toml as the set-up form has it: rows of typed text, their checks, and the values they stand for."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from functools import cache
from typing import Any
from zoneinfo import available_timezones

from guesthouse.domain.errors import DeskError
from guesthouse.domain.house import EMERGENCY_NUMBERS, UNITS
from guesthouse.domain.money import parse_amount
from guesthouse.domain.text import in_language
from guesthouse.files.house.optional_tables import is_calendar_address, is_promptpay
from guesthouse.files.house.sections import LEAP_YEAR, read_hours
from guesthouse.text.calendar import MONTHS
from guesthouse.text.words import data_file

FormRow = dict[str, str]
"""Each field as typed. `key` names a room's kind or a service, and `at` is a row's place in the file."""
Filled = dict[str, list[FormRow]]
"""The rows of each of PARTS."""
RATE = "rate:"
"""With a room's key after it, the field for that room's rate in a season."""

_MOST_IN_A_RANGE = 200


def _complaint(name: str, **values: object) -> str:
    return str(data_file("screen/en")["setup"]["problems"][name]).format_map(values)


@dataclass(frozen=True)
class Field:
    read: Callable[[str], Any] = str
    """Gives the value for house.toml, or raises a DeskError that says how to type it."""
    needed: bool = False
    show: Callable[[Any], str] | None = None
    secret: bool = False
    """It is masked on the screen, and never printed."""

    def shown(self, value: Any) -> str:
        if value is None or value is False:
            return ""
        if isinstance(value, dict):
            value = in_language(value, "en") if value else ""
        if isinstance(value, list):
            return join_numbers([str(each) for each in value])
        return "yes" if value is True else (self.show or str)(value)


@dataclass(frozen=True)
class FormPart:
    fields: Mapping[str, Field]
    table: str = ""
    """Where in house.toml its keys are. Empty is the top."""
    repeats: bool = False


@dataclass(frozen=True)
class Problem:
    part: str
    row: int
    field: str
    message: str
    missing: bool = False
    """Nothing is wrong with what is typed, but more is needed."""


def _whole(least: int, most: int, *, needed: bool = False) -> Field:
    def read(typed: str) -> int:
        if re.fullmatch(r"\d{1,4}%?", typed) and least <= (number := int(typed.rstrip("%"))) <= most:
            return number
        raise DeskError(_complaint("whole", least=least, most=most))

    return Field(read, needed)


def _checked(problem: str, read: Callable[[str], Any], *, needed: bool = False) -> Field:
    """`read` gives nothing for what it cannot take."""

    def checked(typed: str) -> Any:
        if value := read(typed):
            return value
        raise DeskError(_complaint(problem, units=", ".join(UNITS)))

    return Field(checked, needed)


def _currency(typed: str) -> str | None:
    from babel.numbers import is_currency

    return typed.upper() if is_currency(typed.upper()) else None


def sign_of(currency: str) -> str:
    from babel.numbers import get_currency_symbol

    return get_currency_symbol(currency, _language_of(currency)) if _currency(currency) else ""


def _language_of(currency: str) -> str:
    """English has no sign for the baht. A currency's code starts with its country's."""
    from babel import Locale, UnknownLocaleError

    try:
        return str(Locale.parse(f"und_{currency[:2]}"))
    except (UnknownLocaleError, ValueError):
        return "en"


def zones_of(currency: str) -> list[str]:
    from babel.core import get_global

    return [zone for zone in get_global("territory_zones").get(currency[:2], ()) if zone in time_zones()]


@cache
def time_zones() -> list[str]:
    return sorted(available_timezones())


def _zone(typed: str) -> str | None:
    """The city alone will do."""
    wanted = "/" + typed.lower().replace(" ", "_")
    return next((zone for zone in time_zones() if f"/{zone.lower()}".endswith(wanted)), None)


def _unit(typed: str) -> str | None:
    """house.toml calls whatever is charged once a trip."""
    return {"once": "trip", **{unit: unit for unit in UNITS}}.get(typed.lower())


def _split_list(typed: str) -> list[str]:
    return [item for each in re.split("[,，、]", typed) if (item := each.strip())]


def _numbers(typed: str) -> list[str]:
    """B1-B3 is three rooms, and so is 1 2 3."""
    numbers: list[str] = []
    for item in _split_list(typed):
        span = re.fullmatch(r"(\D*)(\d{1,6}) ?[-–] ?(?:\1)?(\d{1,6})", item)
        if span and 0 < int(span[3]) - int(span[2]) < _MOST_IN_A_RANGE:
            numbers += [f"{span[1]}{n:0{len(span[2])}}" for n in range(int(span[2]), int(span[3]) + 1)]
        else:
            numbers += item.split() if re.fullmatch(r"(?:\w?\d+ +)+\w?\d+", item) else [item]
    return numbers


def join_numbers(items: list[str]) -> str:
    """With commas between, but a long run of numbers as D1-D6."""
    span = f"{items[0]}-{items[-1]}" if len(items) > 3 else ""
    return span if span and _numbers(span) == items else ", ".join(items)


def month_day(day: tuple[int, int]) -> str:
    return f"{day[1]} {date(LEAP_YEAR, day[0], 1):%b}"


def _day(typed: str) -> str | None:
    """The month must be in words: 3/4 is two different days."""
    day, month = re.findall(r"\d+", typed), re.sub(r"\d+(?:st|nd|rd|th)?", "", typed.casefold()).strip()
    try:
        return f"{date(LEAP_YEAR, MONTHS[month], *map(int, day)):%m-%d}"
    except (KeyError, TypeError, ValueError, OverflowError):
        return None


def _shown_day(written: str) -> str:
    month, day = map(int, written.split("-"))
    return month_day((month, day))


_NAME, _TICK, _AMOUNT = Field(needed=True), Field(bool), Field(parse_amount)
_PRICE, _DAY = Field(parse_amount, needed=True), Field(_checked("day", _day).read, True, _shown_day)
_ADDRESS = _checked("address", lambda typed: is_calendar_address(typed) and typed)
_PHONE = _checked("phone", lambda typed: re.search(r"\d\d", typed) and typed)

PARTS = {
    "house": FormPart(
        {
            "name": _NAME,
            "currency": _checked("currency", _currency, needed=True),
            "symbol": Field(),
            "timezone": _checked("timezone", _zone, needed=True),
            "day_first": _TICK,
            "min_nights": _whole(1, 365),
            "max_nights": _whole(1, 365),
            "hold_hours": _whole(1, 720),
        }
    ),
    "rooms": FormPart(
        {
            "name": _NAME,
            "numbers": _checked("numbers", _numbers, needed=True),
            "sleeps": _whole(1, 50),
            "rate": _PRICE,
            "extra_bed": _AMOUNT,
            "shared": _TICK,
            "min_age": _whole(0, 99),
        },
        "rooms",
        repeats=True,
    ),
    "children": FormPart({"children_free_under": _whole(0, 18)}),
    "seasons": FormPart(
        {"name": _NAME, "from": _DAY, "to": _DAY, "min_nights": _whole(1, 365)}, "seasons", True
    ),
    "deposit": FormPart(
        {
            "nights": _whole(1, 365),
            "percent": _whole(1, 100),
            "pay_to": Field(),
            "promptpay": _checked("promptpay", lambda typed: is_promptpay(typed) and typed),
        },
        "deposit",
    ),
    "discounts": FormPart(
        {"min_nights": _whole(1, 365, needed=True), "percent": _whole(1, 100, needed=True)}, "discounts", True
    ),
    "services": FormPart(
        {
            "name": _NAME,
            "price": _PRICE,
            "unit": _checked("unit", _unit),
            "hours": _checked("hours", lambda typed: read_hours(typed) and typed),
        },
        "services",
        repeats=True,
    ),
    "cancellation": FormPart(
        {"days_before": _whole(0, 730, needed=True), "percent": _whole(0, 100), "keep_deposit": _TICK},
        "cancellation",
        repeats=True,
    ),
    "refunds": FormPart({"automatic_limit": _AMOUNT, "window_days": _whole(0, 3650)}, "refunds"),
    "channels": FormPart({"refer_to_channels": Field(_split_list)}),
    "calendars": FormPart({"room": _NAME, "url": Field(_ADDRESS.read, True, secret=True)}, "calendars", True),
    "emergency": FormPart(dict.fromkeys(EMERGENCY_NUMBERS, _PHONE), "emergency"),
}


def field_of(part: str, name: str) -> Field:
    return _AMOUNT if name.startswith(RATE) else PARTS[part].fields[name]


def is_blank(part: str, row: FormRow) -> bool:
    """A row that was added and never filled in is passed over."""
    return not any(row.get(name) for name in PARTS[part].fields)


def check(filled: Filled) -> list[Problem]:
    """Everything that stands in the way of saving, in the order of the form."""
    problems, values = [], {part: list[tuple[int, dict[str, Any]]]() for part in PARTS}
    rates = [RATE + room["key"] for room in filled["rooms"] if not is_blank("rooms", room)]
    for part, rows in filled.items():
        for at, row in enumerate(rows):
            if PARTS[part].repeats and is_blank(part, row):
                continue
            values[part].append((at, read := {}))
            for name in [*PARTS[part].fields, *(rates if part == "seasons" else ())]:
                try:
                    if row.get(name):
                        read[name] = field_of(part, name).read(row[name])
                    elif field_of(part, name).needed:
                        problems.append(Problem(part, at, name, _complaint("needed"), missing=True))
                except DeskError as error:
                    problems.append(Problem(part, at, name, str(error)))
    problems += [*_room_problems(values["rooms"]), *_rule_problems(values), *_calendar_problems(values)]
    return sorted(problems, key=lambda problem: list(PARTS).index(problem.part))


def _room_problems(rooms: list[tuple[int, dict[str, Any]]]) -> Iterator[Problem]:
    if not rooms:
        yield Problem("rooms", 0, "name", _complaint("no_rooms"), missing=True)
    taken = set()
    for at, room in rooms:
        for number in room.get("numbers", ()):
            if number.casefold() in taken:
                yield Problem("rooms", at, "numbers", _complaint("number_twice", number=number))
            taken.add(number.casefold())
        if not room.get("shared") and "sleeps" not in room:
            yield Problem("rooms", at, "sleeps", _complaint("needed"), missing=True)
        elif room.get("shared") and (room.get("sleeps", 1) > 1 or "extra_bed" in room):
            yield Problem("rooms", at, "extra_bed" if "extra_bed" in room else "sleeps", _complaint("dorm"))


def _calendar_problems(values: Mapping[str, list[tuple[int, dict[str, Any]]]]) -> Iterator[Problem]:
    numbers = {number.casefold() for _, room in values["rooms"] for number in room.get("numbers", ())}
    seen = set()
    for at, calendar in values["calendars"]:
        room, url = calendar.get("room", "").casefold(), calendar.get("url")
        if room and room not in numbers:
            yield Problem("calendars", at, "room", _complaint("no_such_room"))
        if url and (room, url) in seen:
            yield Problem("calendars", at, "url", _complaint("calendar_twice"))
        seen.add((room, url))


def _rule_problems(values: Mapping[str, list[tuple[int, dict[str, Any]]]]) -> Iterator[Problem]:
    house, deposit, emergency = (values[part][0][1] for part in ("house", "deposit", "emergency"))
    if house.get("min_nights", 1) > house.get("max_nights", 30):
        yield Problem("house", 0, "min_nights", _complaint("shortest"))
    if deposit and ("nights" in deposit) == ("percent" in deposit):
        yield Problem("deposit", 0, "nights", _complaint("deposit"), missing="nights" not in deposit)
    if "promptpay" in deposit and house.get("currency", "THB") != "THB":
        yield Problem("deposit", 0, "promptpay", _complaint("baht"))
    notices = set()
    for at, tier in values["cancellation"]:
        if "days_before" in tier and tier["days_before"] in notices:
            yield Problem("cancellation", at, "days_before", _complaint("tier_twice"))
        notices.add(tier.get("days_before"))
        if "keep_deposit" in tier and not deposit:
            yield Problem("cancellation", at, "days_before", _complaint("no_deposit"))
        elif "keep_deposit" not in tier and "percent" not in tier:
            yield Problem("cancellation", at, "percent", _complaint("needed"), missing=True)
    if not emergency:
        yield Problem("emergency", 0, "ambulance", _complaint("no_numbers"), missing=True)
