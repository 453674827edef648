"""The desk's results as plain JSON values. The commands and the Python API promise these keys."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from guesthouse.desk.views import Card, Comparison, Day, InboxItem, Moment, Profile, Side, Turn
from guesthouse.domain.conversation import Branch, Guest, Message, PastTurn, Step
from guesthouse.domain.ledger import Booking, Entry, Refund

if TYPE_CHECKING:
    from guesthouse.domain.imports import ImportReport

Json = dict[str, Any]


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
    return _keys(value, *(field.name for field in fields(value))) if is_dataclass(value) else value


def _keys(record: Any, *names: str) -> Json:
    """Named one by one, so that a new field is not promised by accident."""
    return {name: plain(getattr(record, name)) for name in names}


def turn(turn: Turn) -> Json:
    return dict(plain(turn))


def guest(guest: Guest) -> Json:
    return _keys(guest, "name", "sample", "branch", "taken_by", "unread", "waiting")


def message(message: Message) -> Json:
    return _keys(message, "role", "text") | ({"english": message.english} if message.english else {})


def memory(profile: Profile) -> Json:
    return _keys(profile, "language", "diets", "allergies")


def inbox_item(item: InboxItem) -> Json:
    return _keys(item, "id", "guest", "kind", "summary", "amount", "urgent", "topic")


def card(card: Card) -> Json:
    bookings = [booking(each) for each in card.bookings]
    return (
        inbox_item(card.item)
        | _keys(card, "words", "rule", "most", "warning")
        | {"bookings": bookings, "conversation": [message(each) for each in card.conversation]}
    )


def checkpoint(step: Step) -> Json:
    return _keys(step, "id", "parent", "next", "summary")


def state(moment: Moment) -> Json:
    return dict(plain(moment.values))


def branch(branch: Branch) -> Json:
    return _keys(branch, "name", "tip", "current")


def comparison(comparison: Comparison) -> Json:
    parted_at = comparison.parted_at.id if comparison.parted_at else None
    return {"parted_at": parted_at, "branches": [_side(comparison.left), _side(comparison.right)]}


def _side(side: Side) -> Json:
    return {
        "name": side.branch,
        "messages": [message(each) for each in side.messages],
        "turns": [_past(past) | {"routes": list(routes)} for past, routes in side.turns],
        "entries": [entry(each) for each in side.entries],
    }


def trace(past: PastTurn, trace: Mapping[str, Any]) -> Json:
    return _past(past) | {"nodes": plain(trace["nodes"]), "calls": plain(trace["calls"])}


def _past(past: PastTurn) -> Json:
    return _keys(past, "checkpoint", "at", "summary")


def booking(booking: Booking) -> Json:
    return {
        "reference": booking.reference,
        "guest": booking.name,
        "room": booking.room,
        **_keys(booking.stay, "check_in", "check_out"),
        **_keys(booking, "status", "total", "paid", "refunded", "guests", "lapsed"),
    }


def refund(refund: Refund) -> Json:
    return _keys(refund, "id", "booking", "amount", "status")


def ledger(bookings: Sequence[Booking], refunds: Sequence[Refund]) -> Json:
    return {"bookings": [booking(each) for each in bookings], "refunds": [refund(each) for each in refunds]}


def day(day: Day) -> Json:
    return {
        "day": plain(day.day),
        "arrivals": [booking(each) for each in day.arrivals],
        "departures": [booking(each) for each in day.departures],
        "refunds_owed": [refund(each) for each in day.refunds_owed],
    }


def entry(entry: Entry) -> Json:
    return _keys(entry, "number", "at", "by", "kind", "subject", "summary", "note", "reversed_by")


def import_report(report: "ImportReport") -> Json:
    outcomes = ("added", "changed", "cancelled", "unchanged")
    bookings = {outcome: [booking(each) for each in getattr(report, outcome)] for outcome in outcomes}
    return _keys(report, "source", "dry_run") | bookings | _keys(report, "skipped", "notes")
