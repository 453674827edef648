"""Reading a file of labelled messages: one JSON object a line."""

import json
import tomllib
from dataclasses import dataclass
from datetime import date, datetime
from functools import cache
from pathlib import Path
from typing import Any

from guesthouse.domain.conversation import accepted_text
from guesthouse.domain.errors import DeskError
from guesthouse.domain.text import in_language, one_line
from guesthouse.files.reading import decode, read_bytes, refusal, refuse_if_any
from guesthouse.settings import DATA
from guesthouse.text.languages import detect_language

_MEGABYTES = 20
_STAY_DATES, _STAY_COUNTS = ("check_in", "check_out"), ("nights", "guests")


@dataclass(frozen=True, kw_only=True)
class Case:
    """A label that is None is not checked."""

    line: int
    text: str
    language: str
    kind: str | None
    after: tuple[str, ...]
    """What the guest said first."""
    now: datetime | None
    routes: list[str] | None
    stay: dict[str, Any] | None
    facts: list[str] | None
    """Any one of them is right. With none, the desk must admit that it does not know."""


def read_cases(path: Path) -> list[Case]:
    """Every line, or a FileError that names each bad one."""
    cases, problems = [], []
    for number, line in enumerate(decode(read_bytes(path, _MEGABYTES), path.name).split("\n"), start=1):
        # Files joined end to end keep their byte order marks.
        if line := line.strip().lstrip("\ufeff"):
            try:
                cases.append(_case(number, line))
            except DeskError as error:
                problems.append(f"{path.name}, line {number}: {error}")
    refuse_if_any(problems, "Nothing was scored.")
    if not cases:
        raise refusal(f"{path.name} holds no messages. Write one JSON object on each line.")
    return cases


def _case(number: int, line: str) -> Case:
    try:
        given = json.loads(line)
    except (ValueError, RecursionError):
        given = None
    if not isinstance(given, dict):
        raise DeskError('It is not a JSON object. Write it like {"text": "Hello", "routes": ["other"]}.')
    if (text := _string(given, "text")) is None:
        raise DeskError('It has no "text". Give the message under that key.')
    routes, facts, stay = _strings(given, "routes"), _strings(given, "facts"), _stay(given)
    if not routes and facts is None and not stay:
        raise DeskError('It has no label. Give "routes", "stay" or "facts".')
    language = one_line(_string(given, "language") or detect_language(text) or "en").lower()
    after, now = tuple(map(accepted_text, _strings(given, "after") or ())), _now(given)
    return Case(
        line=number,
        text=accepted_text(text),
        language=language,
        kind=one_line(_string(given, "kind") or "") or None,
        after=after or ((in_language(_openings(), language),) if stay else ()),
        now=now,
        routes=routes or None,
        stay=stay or None,
        facts=facts,
    )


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
