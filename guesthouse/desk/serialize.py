"""The desk's results as plain JSON values. The commands and the Python API promise these keys."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from guesthouse.desk.views import Card, ComparedBranch, Comparison, DaySheet, InboxItem, Profile, Snapshot
from guesthouse.domain.channels import Attachment, Reply
from guesthouse.domain.conversation import Branch, Guest, Message, PastTurn, Step
from guesthouse.domain.imports import ImportReport
from guesthouse.domain.ledger import Booking, Entry, Refund

Json = dict[str, Any]

# Named one by one, so that a new field is not promised by accident. A record that is not here is given whole.
_PROMISED: dict[type, tuple[str, ...]] = {
    Attachment: ("id", "kind", "media_type", "size", "problem", "at"),
    Branch: ("name", "tip", "current"),
    DaySheet: ("day", "arrivals", "departures", "refunds_owed"),
    Entry: ("number", "at", "by", "kind", "subject", "summary", "note", "reversed_by"),
    Guest: ("name", "sample", "branch", "taken_by", "unread", "waiting"),
    ImportReport: ("source", "dry_run", "added", "changed", "cancelled", "unchanged", "skipped", "notes"),
    InboxItem: ("id", "guest", "kind", "summary", "amount", "urgent", "topic", "at", "stay", "lapses"),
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
            state = _keys(value, "status", "total", "paid", "refunded", "guests", "lapsed")
            return named | dates | state | _keys(value, "phone", "arrival", "source", "notes")
        case Card():
            details = _keys(value, "words", "rule", "most", "warning", "bookings", "conversation")
            return record(value.item) | details | _keys(value, "ready", "payable")
        case Reply():
            return {"guest": value.name} | _keys(
                value, "id", "channel", "state", "text", "by", "problem", "at"
            )
        case Snapshot():
            return dict(plain(value.values))
        case Comparison(parted_at, left, right):
            return {"parted_at": parted_at and parted_at.id, "branches": plain([left, right])}
        case ComparedBranch(branch, messages, turns, entries):
            routed = [record(past) | {"routes": list(routes)} for past, routes in turns]
            return {"name": branch, "messages": plain(messages), "turns": routed, "entries": plain(entries)}
    return _keys(value, *_PROMISED.get(type(value)) or (field.name for field in fields(value)))


def trace(past: PastTurn, trace: Mapping[str, Any]) -> Json:
    return record(past) | {"nodes": plain(trace["nodes"]), "calls": plain(trace["calls"])}


def ledger(bookings: Sequence[Booking], refunds: Sequence[Refund]) -> Json:
    return {"bookings": plain(bookings), "refunds": plain(refunds)}


def _keys(value: Any, *names: str) -> Json:
    return {name: plain(getattr(value, name)) for name in names}
