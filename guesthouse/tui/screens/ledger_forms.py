"""The forms that change the ledger. Each returns what it did, in words."""

from collections.abc import Mapping
from datetime import date, timedelta

from guesthouse.domain.errors import DeskError
from guesthouse.domain.house import House
from guesthouse.domain.ledger import Booking
from guesthouse.domain.money import ZERO, parse_amount
from guesthouse.domain.requests import short_dates
from guesthouse.domain.stay import Stay
from guesthouse.tui.screens.base import Session
from guesthouse.tui.screens.forms import Field, Form
from guesthouse.tui.text import as_typed

Typed = Mapping[str, str]
_NOTE = Field("note", "Note", example="optional; kept in the trail")


def add_booking(session: Session, house: House, today: date) -> Form:
    def add(typed: Typed) -> str:
        if typed["guests"] and not typed["guests"].isdecimal():
            raise DeskError(f"{typed['guests']!r} is not a number of guests. Write it like 2.")
        booking = session.desk.books.add_booking(
            typed["name"],
            typed["room"],
            Stay(_day(typed["check_in"]), _day(typed["check_out"])),
            by=session.staff,
            guests=int(typed["guests"]) if typed["guests"] else None,
            total=parse_amount(typed["total"]) if typed["total"] else None,
        )
        return f"Added {booking.reference}, at {house.money(booking.total)}."

    fields = [
        Field("name", "Name"),
        Field("room", "Room", house.rooms[0].number, choices=_rooms(house)),
        Field("check_in", "Check-in", str(today)),
        Field("check_out", "Check-out", str(today + timedelta(1))),
        Field("guests", "Guests", example="optional"),
        Field("total", "Total", example="the house's rates, if left empty"),
    ]
    return Form("Add a booking", "It is confirmed at once, if the room is free.", fields, "Add booking", add)


def record_payment(session: Session, house: House, reference: str) -> Form:
    def record(typed: Typed) -> str:
        amount = parse_amount(typed["amount"].removeprefix("-")) * (
            -1 if typed["amount"].startswith("-") else 1
        )
        booking = session.desk.books.record_payment(
            typed["booking"], amount, by=session.staff, note=typed["note"]
        )
        return f"{booking.reference} now has {house.money(booking.paid)} paid."

    fields = [_booking(reference), Field("amount", "Amount", example="such as 1,500"), _NOTE]
    about = "The desk moves no money. A minus sign takes back a payment recorded by mistake."
    return Form("Record a payment", about, fields, "Record payment", record)


def cancel_booking(session: Session, house: House, booking: Booking) -> Form:
    def cancel(typed: Typed) -> str:
        refund = parse_amount(typed["refund"]) if typed["refund"] else ZERO
        session.desk.books.cancel_booking(
            booking.reference, by=session.staff, refund=refund, note=typed["note"]
        )
        owed = f"{house.money(refund)} is owed to the guest" if refund else "Nothing was refunded"
        return f"Cancelled {booking.reference}. {owed}."

    facts, suggested = _facts(house, booking), ""
    about = "This frees the room. The refund is recorded as owed."
    if booking.status == "held":
        about = "This declines the hold and frees the room. The guest sees your note."
    elif booking.status == "confirmed":
        percent, due = session.desk.books.cancellation_terms(booking)
        facts.append(("Tiers", f"{percent}% off today, which gives back {house.money(due)}"))
        suggested = as_typed(due) if due else ""
    fields = [Field("refund", "Refund", suggested, "none, if left empty"), _NOTE]
    return Form(f"Cancel {booking.reference}", about, fields, "Cancel booking", cancel, facts)


def add_refund(session: Session, house: House, booking: Booking) -> Form:
    def refund(typed: Typed) -> str:
        amount = parse_amount(typed["amount"])
        added = session.desk.books.add_refund(booking.reference, amount, by=session.staff, note=typed["note"])
        return f"{added.id}: {house.money(added.amount)} is owed on {added.booking}."

    fields = [Field("amount", "Refund", example=f"at most {house.money(booking.refundable)}"), _NOTE]
    about = "It is recorded as owed. Mark it paid once the money has gone back."
    return Form(f"Refund on {booking.reference}", about, fields, "Add refund", refund, _facts(house, booking))


def move_booking(session: Session, house: House, booking: Booking) -> Form:
    def move(typed: Typed) -> str:
        moved = session.desk.books.move_booking(
            booking.reference,
            by=session.staff,
            room=typed["room"],
            check_in=_day(typed["check_in"]),
            check_out=_day(typed["check_out"]),
            total=parse_amount(typed["total"]) if typed["total"] else None,
            note=typed["note"],
        )
        over = moved.refundable - moved.total if moved.total else ZERO
        overpaid = f" The guest has paid {house.money(over)} more than that." if over > 0 else ""
        return f"Moved {moved.reference}, at {house.money(moved.total)}.{overpaid}"

    fields = [
        Field("room", "Room", (house.room(booking.room) or house.rooms[0]).number, choices=_rooms(house)),
        Field("check_in", "Check-in", str(booking.stay.check_in)),
        Field("check_out", "Check-out", str(booking.stay.check_out)),
        Field("total", "Total", example="if left empty, it moves by the difference in rates"),
        _NOTE,
    ]
    about = "The guest is not told, and nothing is refunded."
    return Form(f"Move {booking.reference}", about, fields, "Move booking", move, _facts(house, booking))


def link_booking(session: Session, reference: str) -> Form:
    def link(typed: Typed) -> str:
        booking = session.desk.books.link(typed["booking"], typed["guest"], by=session.staff)
        return f"Linked {booking.reference} to {typed['guest']}."

    fields = [
        _booking(reference),
        Field("guest", "Guest", example="as in the guest list; a new name adds one"),
    ]
    return Form("Link a booking", "That guest can then see and change it by chat.", fields, "Link", link)


def mark_paid(session: Session, house: House, refund_id: str) -> Form:
    def mark(typed: Typed) -> str:
        refund = session.desk.books.mark_refund_paid(typed["refund"], by=session.staff, note=typed["note"])
        return f"Marked {refund.id} paid: {house.money(refund.amount)}."

    about = "Do this once the money has gone back. A fork cannot reverse it afterwards."
    fields = [Field("refund", "Refund", refund_id, "such as F-1"), _NOTE]
    return Form("Mark a refund paid", about, fields, "Mark paid", mark)


def _facts(house: House, booking: Booking) -> list[tuple[str, str]]:
    total, paid, refunded = map(house.money, (booking.total, booking.paid, booking.refunded))
    return [
        ("Guest", booking.name or "blocked"),
        ("Stay", f"room {booking.room}, {short_dates(booking.stay)} ({booking.status})"),
        ("Paid", f"{paid} of {total}, {refunded} refunded"),
    ]


def _rooms(house: House) -> list[tuple[str, str]]:
    return [(f"{room.number} · {room.kind}, sleeps {room.sleeps}", room.number) for room in house.rooms]


def _booking(reference: str) -> Field:
    return Field("booking", "Booking", reference, "such as GH-1041")


def _day(typed: str) -> date:
    try:
        return date.fromisoformat(typed)
    except ValueError:
        raise DeskError(f"{typed!r} is not a date. Write it like 2027-03-14.") from None
