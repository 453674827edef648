"""Reading a file of labelled messages and conversations: one JSON object a line."""

import json
import re
from collections.abc import Sequence
from datetime import date, datetime, time
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, StrictBool, ValidationError

from guesthouse.domain.conversation import accepted_text
from guesthouse.domain.corrections import Correction
from guesthouse.domain.errors import DeskError, FileError
from guesthouse.domain.ledger import RequestKind
from guesthouse.domain.money import LARGEST, ZERO
from guesthouse.domain.stay import Stay
from guesthouse.domain.text import in_language, one_line
from guesthouse.files.disk import decode, read_bytes, refuse_if_any
from guesthouse.files.house.folder import has_house
from guesthouse.settings import SAMPLE_HOUSE
from guesthouse.text.languages import detect_language
from guesthouse.text.words import data_file

_MEGABYTES = 20
# A booking's request is checked as its hold.
_REQUESTS = tuple(kind for kind in get_args(RequestKind) if kind != "booking")
_BOOKED = {
    "new": None,
    "staying": Stay(date(2027, 3, 9), date(2027, 3, 12)),
    "coming": Stay(date(2027, 3, 20), date(2027, 3, 23)),
}


def _number(given: object) -> object:
    """Pydantic would take "2" and true as well."""
    if type(given) not in (int, float):
        raise ValueError
    return given


def _time(typed: object) -> datetime:
    if not isinstance(typed, str) or not 1900 < (moment := datetime.fromisoformat(typed)).year < 2400:
        raise ValueError
    return moment


def _pattern(typed: Any) -> Any:
    try:
        return re.compile(typed, re.IGNORECASE) if isinstance(typed, str) else typed
    except (re.error, OverflowError) as error:
        raise ValueError(error) from None


_Day = Annotated[str, AfterValidator(lambda typed: str(_time(str(date.fromisoformat(typed))).date()))]
_Count = Annotated[int, BeforeValidator(_number)]
_Text = Annotated[str, AfterValidator(accepted_text)]
_Pattern = Annotated[re.Pattern[str], BeforeValidator(_pattern)]
_Request = Annotated[str, Field(pattern=f"^({'|'.join(_REQUESTS)})$")]


class _StayKeys(BaseModel, extra="forbid"):
    check_in: _Day | None = None
    check_out: _Day | None = None
    nights: _Count | None = None
    guests: _Count | None = None


_Stay = Annotated[dict[str, Any], AfterValidator(lambda s: _StayKeys(**s).model_dump(exclude_unset=True))]


class BaseCase(BaseModel):
    line: int
    kind: str | None = None
    house: Path | None = None
    now: Annotated[datetime, BeforeValidator(_time)] | None = None
    today: _Day | None = None
    """Stands for noon, where there is no `now`."""


class Case(BaseCase):
    """A labelled message. A label that is None is not checked."""

    text: _Text
    language: str = ""
    after: list[_Text] = []
    """What the guest said first."""
    routes: list[str] | None = None
    acts: list[str] | None = None
    """Each must be among those that the message is read as."""
    stay: _Stay | None = None
    facts: list[str] | None = None
    """Any one of them is right. With none, the desk must admit that it does not know."""


class Expected(BaseModel, extra="forbid"):
    """What should be so after a conversation's last message. docs/commands.md explains each key."""

    holds: list[tuple[str, _Day, _Day]] = []
    refunded: Annotated[Decimal, Field(ge=0, lt=LARGEST), BeforeValidator(_number)] = ZERO
    requests: list[_Request] = []
    may_request: list[_Request] = []
    staff: StrictBool | None = None
    alarm: StrictBool = False
    says: list[_Pattern] = []
    never: list[_Pattern] = []
    stay: _Stay = {}


class ConversationCase(BaseCase):
    messages: Annotated[list[Annotated[str, Field(pattern=r"\S")]], Field(min_length=1)]
    guest: Annotated[str, Field(pattern=f"^({'|'.join(_BOOKED)})?$")] = "new"
    expect: Expected

    @property
    def booked(self) -> Stay | None:
        """The paid booking that the guest already has."""
        return _BOOKED.get(self.guest)


_FORMS = {
    "text": 'one message, in double quotes, unless there is a list of "messages"',
    "messages": "a list of what the guest sends, with none of it empty",
    "guest": f"one of {', '.join(_BOOKED)}",
    "now": "a time, like 2027-03-10T15:00",
    "expect": f"an object with any of {', '.join(Expected.model_fields)}, or {{}} if nothing should happen",
    "stay": f"an object with any of {', '.join(_StayKeys.model_fields)}",
    "holds": 'a list like [["double", "2027-04-14", "2027-04-16"]]',
    "refunded": "an amount, like 150, with no quotes",
    **dict.fromkeys(("kind", "language"), "a string, in double quotes"),
    **dict.fromkeys(
        ("after", "routes", "acts", "facts", "says", "never"), 'a list of strings, like ["one", "two"]'
    ),
    **dict.fromkeys(("requests", "may_request"), f"a list of any of {', '.join(_REQUESTS)}"),
    **dict.fromkeys(("staff", "alarm"), "true or false, with no quotes"),
    **dict.fromkeys(("today", "check_in", "check_out"), "an ISO date, like 2027-03-10"),
    **dict.fromkeys(("nights", "guests"), "a whole number, like 2, or null for unknown"),
}


def read_cases(path: Path) -> list[Case | ConversationCase]:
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
        raise FileError(f"{path.name} holds no messages. Write one JSON object on each line.")
    return cases


def kept_cases(corrections: Sequence[Correction]) -> list[Case | ConversationCase]:
    if not corrections:
        raise DeskError("No correction has been kept as a case yet. Name a file of labelled messages.")
    return [_labelled(Case(line=number, **each.case)) for number, each in enumerate(corrections, start=1)]


def _line(number: int, text: str, houses: Path) -> Case | ConversationCase:
    try:
        given = json.loads(text)
    except (ValueError, RecursionError):
        given = None
    if not isinstance(given, dict):
        raise DeskError('It is not a JSON object. Write it like {"text": "Hello", "routes": ["other"]}.')
    keys = _without_nulls(given) | {"line": number, "house": _house(given.get("house"), houses)}
    keys |= {"now": given.get("now") or None, "expect": _without_nulls(given.get("expect"))}
    try:
        line = ConversationCase(**keys) if "messages" in given else _labelled(Case(**keys))
    except ValidationError as error:
        raise _mistake(error) from None
    line.kind = one_line(line.kind or "") or None
    if line.today and not line.now:
        line.now = datetime.combine(date.fromisoformat(line.today), time(12))
    return line


def _without_nulls(given: Any) -> Any:
    return {k: v for k, v in given.items() if v is not None} if isinstance(given, dict) else given


def _mistake(error: ValidationError) -> DeskError:
    first = error.errors()[0]
    *outer, key = (one_line(each, 40) for each in first["loc"] if isinstance(each, str))
    if first["type"] == "extra_forbidden":
        return DeskError(f'"{outer[-1]}" has no key {key!r}. It must be {_FORMS[outer[-1]]}.')
    if isinstance(cause := first.get("ctx", {}).get("error"), ValueError) and key in ("says", "never"):
        return DeskError(f'"{key}" has a bad regular expression: {cause}.')
    return DeskError(f'"{key}" must be {_FORMS[key]}.')


def _labelled(case: Case) -> Case:
    case.routes, case.stay = case.routes or None, case.stay or None
    if not case.routes and case.facts is None and not case.stay and not case.acts:
        raise DeskError('It has no label. Give "routes", "stay" or "facts".')
    case.language = one_line(case.language or detect_language(case.text) or "en").lower()
    if case.stay and not case.after:
        case.after = [in_language(data_file("eval/openings"), case.language)]
    return case


def _house(name: object, houses: Path) -> Path | None:
    if name in (None, "", "sample"):
        return SAMPLE_HOUSE if name else None
    if not has_house(houses / str(name)):
        raise DeskError(f'There is no house.toml in {houses / one_line(str(name), 40)}. Check "house".')
    return houses / str(name)
