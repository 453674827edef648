"""Reading a file of labelled messages and conversations: one JSON object a line."""

import json
import re
import tomllib
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any, get_args

from guesthouse.domain.conversation import accepted_text
from guesthouse.domain.errors import DeskError
from guesthouse.domain.ledger import RequestKind
from guesthouse.domain.money import LARGEST
from guesthouse.domain.stay import Stay
from guesthouse.domain.text import in_language, one_line
from guesthouse.files.disk import decode, read_bytes, refusal, refuse_if_any
from guesthouse.files.house.folder import has_house
from guesthouse.settings import DATA, SAMPLE_HOUSE
from guesthouse.text.languages import detect_language

_MEGABYTES = 20
_STAY_DATES, _STAY_COUNTS = ("check_in", "check_out"), ("nights", "guests")
_EXPECTED = ("holds", "refunded", "requests", "may_request", "staff", "alarm", "says", "never", "stay")
# A booking's request is checked as its hold.
_REQUESTS = tuple(kind for kind in get_args(RequestKind) if kind != "booking")
_BOOKED = {
    "new": None,
    "staying": Stay(date(2027, 3, 9), date(2027, 3, 12)),
    "coming": Stay(date(2027, 3, 20), date(2027, 3, 23)),
}


@dataclass(frozen=True, kw_only=True)
class Line:
    line: int
    kind: str | None
    house: Path | None
    now: datetime | None


@dataclass(frozen=True, kw_only=True)
class Case(Line):
    """A labelled message. A label that is None is not checked."""

    text: str
    language: str
    after: tuple[str, ...]
    """What the guest said first."""
    routes: list[str] | None
    stay: dict[str, Any] | None
    facts: list[str] | None
    """Any one of them is right. With none, the desk must admit that it does not know."""


@dataclass(frozen=True, kw_only=True)
class Conversation(Line):
    """A guest's messages, and what should be so after the last. docs/commands.md explains each key."""

    messages: list[str]
    booked: Stay | None
    """The paid booking that the guest already has."""
    holds: list[tuple[str, ...]]
    refunded: Decimal
    requests: list[str]
    may_request: list[str]
    staff: bool | None
    alarm: bool
    says: list[re.Pattern[str]]
    never: list[re.Pattern[str]]
    stay: dict[str, Any]


def read_cases(path: Path) -> list[Case | Conversation]:
    """Every line, or a FileError that names each bad one."""
    cases, problems = [], []
    for number, line in enumerate(decode(read_bytes(path, _MEGABYTES), path.name).split("\n"), start=1):
        # Files joined end to end keep their byte order marks.
        if line := line.strip().lstrip("\ufeff"):
            try:
                cases.append(_line(number, line, path.parent / "houses"))
            except DeskError as error:
                problems.append(f"{path.name}, line {number}: {error}")
    refuse_if_any(problems, "Nothing was scored.")
    if not cases:
        raise refusal(f"{path.name} holds no messages. Write one JSON object on each line.")
    return cases


def _line(number: int, line: str, houses: Path) -> Case | Conversation:
    try:
        given = json.loads(line)
    except (ValueError, RecursionError):
        given = None
    if not isinstance(given, dict):
        raise DeskError('It is not a JSON object. Write it like {"text": "Hello", "routes": ["other"]}.')
    kind = one_line(_string(given, "kind") or "") or None
    common = Line(line=number, kind=kind, house=_house(given, houses), now=_now(given))
    return _conversation(given, common) if "messages" in given else _case(given, common)


def _case(given: dict[str, Any], common: Line) -> Case:
    if (text := _string(given, "text")) is None:
        raise DeskError('It has no "text" or "messages". Give one message, or a list, under that key.')
    routes, facts, stay = _strings(given, "routes"), _strings(given, "facts"), _stay(given)
    if not routes and facts is None and not stay:
        raise DeskError('It has no label. Give "routes", "stay" or "facts".')
    language = one_line(_string(given, "language") or detect_language(text) or "en").lower()
    after = tuple(map(accepted_text, _strings(given, "after") or ()))
    return Case(
        **vars(common),
        text=accepted_text(text),
        language=language,
        after=after or ((in_language(_openings(), language),) if stay else ()),
        routes=routes or None,
        stay=stay or None,
        facts=facts,
    )


def _conversation(given: dict[str, Any], common: Line) -> Conversation:
    messages, expect = _strings(given, "messages"), given.get("expect")
    if not messages or not all(message.strip() for message in messages):
        raise DeskError('"messages" is empty, or holds an empty message. Write what the guest sends.')
    if (guest := _string(given, "guest") or "new") not in _BOOKED:
        raise DeskError(f'"guest" is {one_line(guest, 40)!r}. Choose from {", ".join(_BOOKED)}.')
    if not isinstance(expect, dict):
        raise DeskError('It has no "expect" object. Write {} if nothing should be held or refunded.')
    if unknown := [key for key in expect if key not in _EXPECTED]:
        raise DeskError(f'"expect" has no key {one_line(unknown[0], 40)!r}. Use {", ".join(_EXPECTED)}.')
    refunded = 0 if expect.get("refunded") is None else expect["refunded"]
    if type(refunded) not in (int, float) or not 0 <= refunded < int(LARGEST):
        raise DeskError('"refunded" is not an amount. Write it like 150, with no quotes.')
    return Conversation(
        **vars(common),
        messages=messages,
        booked=_BOOKED[guest],
        holds=_holds(expect.get("holds")),
        refunded=Decimal(str(refunded)),
        requests=_requests(expect, "requests"),
        may_request=_requests(expect, "may_request"),
        staff=_flag(expect, "staff"),
        alarm=bool(_flag(expect, "alarm")),
        says=_patterns(expect, "says"),
        never=_patterns(expect, "never"),
        stay=_stay(expect),
    )


def _house(given: dict[str, Any], houses: Path) -> Path | None:
    if not (name := _string(given, "house")):
        return None
    if name == "sample":
        return SAMPLE_HOUSE
    if not has_house(houses / name):
        raise DeskError(f'There is no house.toml in {houses / one_line(name, 40)}. Check "house".')
    return houses / name


def _holds(holds: Any) -> list[tuple[str, ...]]:
    found: list[tuple[str, ...]] = []
    for hold in holds if isinstance(holds, list) else [] if holds is None else [None]:
        match hold:
            case [str(kind), check_in, check_out]:
                found.append((kind, str(_date("holds", check_in)), str(_date("holds", check_out))))
            case _:
                raise DeskError('Write "holds" like [["double", "2027-04-14", "2027-04-16"]].')
    return found


def _requests(given: dict[str, Any], key: str) -> list[str]:
    kinds = _strings(given, key) or []
    if unknown := [kind for kind in kinds if kind not in _REQUESTS]:
        raise DeskError(f'"{key}" has {one_line(unknown[0], 40)!r}. Choose from {", ".join(_REQUESTS)}.')
    return kinds


def _patterns(given: dict[str, Any], key: str) -> list[re.Pattern[str]]:
    try:
        return [re.compile(pattern, re.IGNORECASE) for pattern in _strings(given, key) or ()]
    except (re.error, OverflowError) as error:
        raise DeskError(f'"{key}" has a bad regular expression: {error}.') from None


def _flag(given: dict[str, Any], key: str) -> bool | None:
    if not isinstance(value := given.get(key), bool | None):
        raise DeskError(f'"{key}" is not true or false. Write it with no quotes.')
    return value


def _string(given: dict[str, Any], key: str) -> str | None:
    if not isinstance(value := given.get(key), str | None):
        raise DeskError(f'"{key}" is not a string. Put it in double quotes.')
    return value


def _strings(given: dict[str, Any], key: str) -> list[str] | None:
    value = given.get(key)
    if value is not None and not (isinstance(value, list) and all(isinstance(each, str) for each in value)):
        raise DeskError(f'"{key}" is not a list of strings. Write it like ["one", "two"].')
    return value


def _stay(given: dict[str, Any]) -> dict[str, Any]:
    stay = given.get("stay")
    if not isinstance(stay, dict | None) or set(stay or ()) - {*_STAY_DATES, *_STAY_COUNTS}:
        raise DeskError('"stay" must be an object. Give any of check_in, check_out, nights and guests.')
    stay = dict(stay or {})
    for key, value in stay.items():
        if key in _STAY_DATES and value is not None:
            stay[key] = _date(key, value).isoformat()
        elif isinstance(value, float) and value.is_integer():
            stay[key] = int(value)
        elif value is not None and type(value) is not int:
            raise DeskError(f'"{key}" is not a whole number. Write it like 2, or null for unknown.')
    return stay


def _now(given: dict[str, Any]) -> datetime | None:
    if typed := _string(given, "now"):
        try:
            now = datetime.fromisoformat(typed)
        except ValueError:
            raise DeskError('"now" is not a time. Write it like 2027-03-10T15:00.') from None
        _date("now", now.date().isoformat())
        return now
    if given.get("today") is not None:
        return datetime.fromisoformat(f"{_date('today', given['today'])}T12:00")
    return None


def _date(key: str, typed: Any) -> date:
    try:
        if 1900 < (day := date.fromisoformat(typed)).year < 2400:
            return day
    except (ValueError, TypeError):
        pass
    raise DeskError(f'"{key}" is not an ISO date. Write it like 2027-03-10.')


@cache
def _openings() -> dict[str, str]:
    return tomllib.loads((DATA / "eval" / "openings.toml").read_text(encoding="utf-8"))
