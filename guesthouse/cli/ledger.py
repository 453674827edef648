"""The commands that read the ledger and change it."""

from collections.abc import Callable
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any

import click

from guesthouse.cli import out
from guesthouse.cli.common import (
    AMOUNT,
    COUNT,
    DATE,
    amount_argument,
    by_option,
    command,
    force_option,
    note_option,
)
from guesthouse.desk import serialize
from guesthouse.desk.desk import Desk
from guesthouse.desk.views import Turn
from guesthouse.domain.ledger import Booking
from guesthouse.domain.money import ZERO
from guesthouse.domain.stay import Stay

_tell_option = click.option("--tell", is_flag=True, help="Tell the guest, in their language.")


def _detail_options(function: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--notes", metavar="TEXT", help="For staff only."),
        click.option("--source", metavar="NAME", help="Where it was booked, such as Airbnb or walk-in."),
        click.option("--arrival", metavar="TIME", help="When the guest is expected, like 21:30."),
        click.option("--phone", metavar="NUMBER", help="The guest's."),
    ):
        function = option(function)
    return function


def _out_told(result: object, tell: bool, told: list[Turn]) -> None:
    """The result as JSON, and what `--tell` sent."""
    out.json(serialize.record(result) | {"told": told} if tell else result)
    for turn in told:
        out.text(f"Told {turn.guest}: {turn.reply}")
    if tell and not told:
        out.note("Nobody was told: no guest is linked to this booking.")


def _out_booking(desk: Desk, booking: Booking) -> None:
    out.json(booking)
    out.bookings(desk.house, [booking])


@command("ledger")
@click.option("--search", default="", metavar="TEXT", help="By name, reference, status, phone or any detail.")
def ledger(desk: Desk, search: str) -> None:
    """List bookings and refunds."""
    house, bookings, refunds = desk.house, desk.books.bookings(search), desk.books.refunds()
    found = {booking.reference for booking in bookings}
    refunds = [each for each in refunds if each.booking in found]
    none = "No bookings yet. Bring yours in with `guesthouse import FILE`."
    calendars = desk.calendars.statuses()
    out.json(serialize.ledger(bookings, refunds) | ({"calendars": calendars} if calendars else {}))
    out.bookings(house, bookings, "No bookings found." if search else none)
    if refunds:
        out.text()
        out.refunds(house, refunds)
    if calendars:
        out.text()
        out.table(("Calendar", "Age", "Problem"), ((c.name, c.age, c.problem or "") for c in calendars), "")


@command("today")
def today(desk: Desk) -> None:
    """List today's arrivals and departures, and refunds owed."""
    house, day = desk.house, desk.books.today()
    out.json(day)
    out.text(f"{day.day:%A %Y-%m-%d}")
    for heading, bookings in (("Arrivals", day.arrivals), ("Departures", day.departures)):
        out.text()
        out.text(f"== {heading} ==")
        out.bookings(house, bookings, "None.")
    out.text()
    out.text("== Refunds owed ==")
    out.refunds(house, day.refunds_owed, "None.")


@command("trail")
@click.option("--limit", type=COUNT, default=50, metavar="N", help="The newest N entries. Default: 50.")
def trail(desk: Desk, limit: int) -> None:
    """List who changed the ledger, when and why."""
    entries = desk.books.entries(limit)
    out.json(entries)
    out.entries(entries)


@command("pay BOOKING AMOUNT")
@note_option
@by_option
def pay(desk: Desk, booking: str, amount: Decimal, note: str, by: str) -> None:
    """Record a payment.

    A negative AMOUNT takes back one that was recorded by mistake.
    """
    _out_booking(desk, desk.books.record_payment(booking, amount, by=by, note=note))


@command("received TICKET")
@click.option("--amount", type=AMOUNT, metavar="N", help="Default: the sum that `show` gives.")
@click.option("--booking", metavar="BOOKING", help="Default: the first that `show` gives.")
@by_option
def received(desk: Desk, ticket: str, **details: Any) -> None:
    """Record the payment that a guest reported, and tell them."""
    out.turn(desk.payments.record(ticket, **details))


@command("deposit BOOKING [FILE]")
@force_option
def deposit(desk: Desk, booking: str, file: Path | None, force: bool) -> None:
    """Show the deposit that is due, and write its PromptPay QR code to FILE as PNG."""
    due = desk.deposits.due(booking)
    if file:
        desk.upkeep.save_export(file, desk.deposits.qr_png(booking), overwrite=force)
    out.json(due)
    out.text(f"{desk.house.money(due.amount)} is due on {', '.join(due.bookings)}.")
    if where := due.pay_to or due.promptpay:
        out.text(f"Where to pay: {where}")
    if file:
        out.text(f"Wrote {file}.")


@command("refund BOOKING AMOUNT")
@_tell_option
@note_option
@by_option
def refund(desk: Desk, booking: str, amount: Decimal, tell: bool, note: str, by: str) -> None:
    """Record a refund as owed to the guest."""
    told: list[Turn] = []
    added = desk.books.add_refund(booking, amount, by=by, note=note, tell=told.append if tell else None)
    out.refunds(desk.house, [added])
    _out_told(added, tell, told)
    if not out.wants_json():
        out.note(f"Once the money has gone back, run `guesthouse refunded {added.id}`.")


@command("refunded REFUND")
@note_option
@by_option
def refunded(desk: Desk, refund: str, note: str, by: str) -> None:
    """Mark a refund as paid out."""
    paid = desk.books.mark_refund_paid(refund, by=by, note=note)
    out.json(paid)
    out.refunds(desk.house, [paid])


@command("book NAME")
@click.option("--room", required=True, metavar="ROOM", help="Its number.")
@click.option("--check-in", required=True, type=DATE, metavar="DATE", help="Like 2027-03-14.")
@click.option("--check-out", required=True, type=DATE, metavar="DATE", help="Like 2027-03-16.")
@click.option("--guests", type=int, metavar="N", help="How many will sleep there.")
@click.option("--total", type=AMOUNT, metavar="N", help="The price. Default: the house's rates.")
@click.option("--paid", type=AMOUNT, default="0", metavar="N", help="What has been paid already.")
@_detail_options
@by_option
def book(desk: Desk, name: str, room: str, check_in: date, check_out: date, **details: Any) -> None:
    """Add a confirmed booking."""
    _out_booking(desk, desk.books.add_booking(name, room, Stay(check_in, check_out), **details))


@command("edit BOOKING")
@_detail_options
@by_option
def edit(desk: Desk, booking: str, **details: Any) -> None:
    """Set a booking's phone, arrival time, source or notes.

    What is left out stays as it is, and "" clears one.
    """
    _out_booking(desk, desk.books.edit(booking, **details))


@command("move BOOKING")
@click.option("--room", metavar="ROOM", help="Its number.")
@click.option("--check-in", type=DATE, metavar="DATE", help="Like 2027-03-14.")
@click.option("--check-out", type=DATE, metavar="DATE", help="Like 2027-03-16.")
@click.option(
    "--total", type=AMOUNT, metavar="N", help="Default: the old price, plus or minus the difference in rates."
)
@_tell_option
@note_option
@by_option
def move(desk: Desk, booking: str, tell: bool, **changes: Any) -> None:
    """Move a booking to another room or other dates.

    What is left out stays as it is.
    """
    told: list[Turn] = []
    house, moved = desk.house, desk.books.move_booking(booking, tell=told.append if tell else None, **changes)
    out.bookings(house, [moved])
    _out_told(moved, tell, told)
    if moved.total and (over := moved.refundable - moved.total) > 0:
        out.note(f"The guest has paid {house.money(over)} more than the new price. {_to_refund(moved, over)}")


@command("cancel BOOKING")
@click.option(
    "--refund", type=AMOUNT, metavar="N", help="Record this much as owed to the guest. Default: nothing."
)
@_tell_option
@note_option
@by_option
def cancel(desk: Desk, booking: str, refund: Decimal | None, tell: bool, note: str, by: str) -> None:
    """Cancel a booking."""
    told: list[Turn] = []
    cancelled = desk.books.cancel_booking(
        booking, by=by, refund=refund or ZERO, note=note, tell=told.append if tell else None
    )
    percent, due = desk.books.cancellation_terms(cancelled)
    out.bookings(desk.house, [cancelled])
    _out_told(cancelled, tell, told)
    if refund is None and cancelled.refundable > 0:
        out.note(
            f"Nothing was refunded. Today the tiers let off {percent}% of the price, "
            f"which gives back {desk.house.money(due)}. {_to_refund(cancelled, due)}"
        )


def _to_refund(booking: Booking, amount: Decimal) -> str:
    typed = amount_argument(amount or None)
    return f"To record a refund, run `guesthouse refund {booking.reference} {typed}`."


@command("link BOOKING GUEST")
@by_option
def link(desk: Desk, booking: str, guest: str, by: str) -> None:
    """Let a guest see and change a booking by chat.

    A new name starts a guest.
    """
    linked, name = desk.books.link(booking, guest, by=by), desk.conversations.start(guest).name
    out.json(linked)
    out.text(f"{name} can now see and change {linked.reference}.")


@command("unlink BOOKING GUEST")
@by_option
def unlink(desk: Desk, booking: str, guest: str, by: str) -> None:
    """Stop a guest from seeing and changing a booking by chat."""
    unlinked = desk.books.unlink(booking, guest, by=by)
    out.json(unlinked)
    out.text(f"{desk.conversations.guest(guest).name} can no longer see or change {unlinked.reference}.")
