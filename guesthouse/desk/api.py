"""What is promised for ever: the desk's results as plain JSON, and the Python API that gives them."""

import getpass
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import fields, is_dataclass, replace
from datetime import date, datetime
from decimal import Decimal
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from guesthouse.desk.desk import Desk
from guesthouse.desk.forks import Continue
from guesthouse.desk.views import Card, Comparison, Day, InboxItem, Moment, Profile, Side
from guesthouse.domain.conversation import Branch, Guest, Message, PastTurn, Step
from guesthouse.domain.errors import DeskError
from guesthouse.domain.imports import ImportReport
from guesthouse.domain.ledger import Booking, Entry, Refund
from guesthouse.domain.money import parse_amount
from guesthouse.settings import Settings

Json = dict[str, Any]

# Named one by one, so that a new field is not promised by accident. A record that is not here is given whole.
_PROMISED: dict[type, tuple[str, ...]] = {
    Branch: ("name", "tip", "current"),
    Day: ("day", "arrivals", "departures", "refunds_owed"),
    Entry: ("number", "at", "by", "kind", "subject", "summary", "note", "reversed_by"),
    Guest: ("name", "sample", "branch", "taken_by", "unread", "waiting"),
    ImportReport: ("source", "dry_run", "added", "changed", "cancelled", "unchanged", "skipped", "notes"),
    InboxItem: ("id", "guest", "kind", "summary", "amount", "urgent", "topic"),
    PastTurn: ("checkpoint", "at", "summary"),
    Profile: ("language", "diets", "allergies"),
    Refund: ("id", "booking", "amount", "status"),
    Step: ("id", "parent", "next", "summary"),
}


def plain(value: Any) -> Any:
    match value:
        case Decimal():
            # Amounts have at most 14 digits, and a float prints up to 15 exactly.
            return int(value) if value == value.to_integral_value() else float(value)
        case datetime():
            return value.isoformat(timespec="seconds")
        case date():
            return value.isoformat()
        case Mapping():
            return {key: plain(each) for key, each in value.items()}
        case list() | tuple():
            return [plain(each) for each in value]
    return record(value) if is_dataclass(value) else value


def record(value: Any) -> Json:
    match value:
        case Message():
            return _keys(value, "role", "text") | ({"english": value.english} if value.english else {})
        case Booking():
            named = {"reference": value.reference, "guest": value.name, "room": value.room}
            dates = _keys(value.stay, "check_in", "check_out")
            return named | dates | _keys(value, "status", "total", "paid", "refunded", "guests", "lapsed")
        case Card():
            details = _keys(value, "words", "rule", "most", "warning", "bookings", "conversation")
            return record(value.item) | details
        case Moment():
            return dict(plain(value.values))
        case Comparison(parted_at, left, right):
            return {"parted_at": parted_at and parted_at.id, "branches": plain([left, right])}
        case Side(branch, messages, turns, entries):
            routed = [record(past) | {"routes": list(routes)} for past, routes in turns]
            return {"name": branch, "messages": plain(messages), "turns": routed, "entries": plain(entries)}
    return _keys(value, *_PROMISED.get(type(value)) or (field.name for field in fields(value)))


def trace_record(past: PastTurn, trace: Mapping[str, Any]) -> Json:
    return record(past) | {"nodes": plain(trace["nodes"]), "calls": plain(trace["calls"])}


def ledger_record(bookings: Sequence[Booking], refunds: Sequence[Refund]) -> Json:
    return {"bookings": plain(bookings), "refunds": plain(refunds)}


def _keys(value: Any, *names: str) -> Json:
    return {name: plain(getattr(value, name)) for name in names}


def chosen_settings(home: str | PathLike[str] | None = None, model: str | None = None) -> Settings:
    """The environment's, but for what is given."""
    try:
        settings = Settings.from_environment()
        folder = Path(home).expanduser().absolute() if home else settings.home
    except ValueError as error:
        raise DeskError(str(error)) from None
    except RuntimeError:
        raise DeskError("The ~ in the home or the cache names no user. Give the full path.") from None
    return replace(settings, home=folder, model=model or settings.model)


def login_name() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):  # A container's user may have no name.
        return "staff"


class Guesthouse(AbstractContextManager["Guesthouse"]):
    """One home, opened. Each method returns what the command of its name prints with `--json`.

    What is not given comes from the environment, as for the commands. A refusal raises DeskError.
    """

    def __init__(self, home: str | PathLike[str] | None = None, model: str | None = None) -> None:
        self._open: Desk | None = Desk(chosen_settings(home, model))
        try:
            self._desk.recover()
        except BaseException:
            self.close()
            raise

    def say(self, guest: str, text: str) -> Json:
        """One turn. A new name starts a guest."""
        return record(self._desk.conversations.say(guest, text))

    def approve(
        self,
        request: str,
        *,
        amount: int | float | Decimal | str | None = None,
        note: str = "",
        by: str | None = None,
    ) -> Json:
        """Grants what was asked for, or this amount instead."""
        granted, by = None if amount is None else parse_amount(str(amount)), by or login_name()
        turn = self._desk.inbox.decide(request, approved=True, amount=granted, note=note, by=by)
        return record(turn)

    def decline(self, request: str, *, note: str = "", by: str | None = None) -> Json:
        """Refuses the request. The guest is told, with the note."""
        turn = self._desk.inbox.decide(request, approved=False, note=note, by=by or login_name())
        return record(turn)

    def inbox(self) -> list[Json]:
        """Everything that waits for staff, urgent first."""
        return [record(item) for item in self._desk.inbox.items()]

    def transcript(self, guest: str, *, branch: str | None = None) -> list[Json]:
        """The conversation, oldest first."""
        return [record(message) for message in self._desk.conversations.transcript(guest, branch)]

    def history(self, guest: str, *, branch: str | None = None, limit: int | None = None) -> list[Json]:
        """A branch's checkpoints, newest first."""
        if limit is not None and limit < 1:
            raise DeskError(f"The limit is {limit}. Give 1 or more, or None for every checkpoint.")
        return [record(step) for step in self._desk.timeline.checkpoints(guest, branch, limit)]

    def state(self, guest: str, checkpoint: str | None = None) -> Json:
        """The graph's state at a checkpoint, or now."""
        return record(self._desk.timeline.moment(guest, checkpoint))

    def fork(
        self,
        guest: str,
        checkpoint: str,
        *,
        effects: Literal["keep", "reverse"] | None = None,
        message: str | None = None,
        name: str | None = None,
        by: str | None = None,
    ) -> Json:
        """Starts a branch there. Where the ledger has changed since, `effects` must be given."""
        if effects not in (None, "keep", "reverse"):
            raise DeskError(f"The effects are {effects!r}. Give 'keep' or 'reverse'.")
        forks, by = self._desk.forks, by or login_name()
        turn = forks.fork(guest, checkpoint, Continue(message), by=by, effects=effects, branch=name)
        return record(turn)

    def branches(self, guest: str) -> list[Json]:
        """The first is `main`."""
        return [record(branch) for branch in self._desk.timeline.branches(guest)]

    def switch(self, guest: str, branch: str) -> None:
        """Makes a branch current."""
        self._desk.forks.switch(guest, branch)

    def ledger(self) -> Json:
        """Bookings and refunds."""
        return ledger_record(self._desk.books.bookings(), self._desk.books.refunds())

    def close(self) -> None:
        """Closing twice is harmless."""
        desk, self._open = self._open, None
        if desk:
            desk.close()

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def _desk(self) -> Desk:
        if self._open is None:
            raise DeskError("This Guesthouse is closed. Open another.")
        return self._open
