"""Reading the ledger, and keeping it."""

from collections.abc import Iterable
from decimal import Decimal

import click

from guesthouse.cli.common import (
    COUNT,
    amount_in,
    by_option,
    command,
    date_in,
    json_option,
    note_option,
    open_desk,
)
from guesthouse.cli.printing import note as tell
from guesthouse.cli.printing import out, out_json, table
from guesthouse.desk import shapes
from guesthouse.domain.house import House
from guesthouse.domain.ledger import Booking, Entry, Refund
from guesthouse.domain.money import ZERO, parse_amount
from guesthouse.domain.stay import Stay


def out_bookings(house: House, bookings: Iterable[Booking], empty: str = "") -> None:
    rows = (
        (
            *(each.reference, each.name, each.room, each.stay.check_in, each.stay.check_out),
            "lapsed" if each.lapsed else each.status,
            *map(house.money, (each.total, each.paid, each.refunded)),
        )
        for each in bookings
    )
    table(("Booking", "Guest", "Room", "In", "Out", "Status", "Total", "Paid", "Refunded"), rows, empty)


def out_entries(entries: Iterable[Entry]) -> None:
    rows = (
        (
            each.number,
            f"{each.at:%Y-%m-%d %H:%M}",
            each.by,
            each.label + each.summary + (f" (reversed by {each.reversed_by})" if each.reversed_by else ""),
            each.note,
        )
        for each in entries
    )
    table(("Entry", "When", "Who", "What", "Why"), rows, "No entries yet.")


def _out_refunds(house: House, refunds: Iterable[Refund], empty: str = "") -> None:
    rows = ((each.id, each.booking, house.money(each.amount), each.status) for each in refunds)
    table(("Refund", "Booking", "Amount", "Status"), rows, empty)


def _out_booking(house: House, booking: Booking, as_json: bool) -> None:
    if as_json:
        out_json(shapes.plain(booking))
    else:
        out_bookings(house, [booking])


@command()
@json_option
def ledger(as_json: bool) -> None:
    """List bookings and refunds."""
    with open_desk() as desk:
        house, bookings, refunds = desk.house, desk.books.bookings(), desk.books.refunds()
    if as_json:
        out_json(shapes.ledger(bookings, refunds))
        return
    out_bookings(house, bookings, "No bookings yet. Bring yours in with `guesthouse import FILE`.")
    if refunds:
        out()
        _out_refunds(house, refunds)


@command()
@json_option
def today(as_json: bool) -> None:
    """List today's arrivals and departures, and refunds owed."""
    with open_desk() as desk:
        house, day = desk.house, desk.books.today()
    if as_json:
        out_json(shapes.plain(day))
        return
    out(f"{day.day:%A %Y-%m-%d}")
    for heading, bookings in (("Arrivals", day.arrivals), ("Departures", day.departures)):
        out()
        out(f"== {heading} ==")
        out_bookings(house, bookings, "None.")
    out()
    out("== Refunds owed ==")
    _out_refunds(house, day.refunds_owed, "None.")


@command()
@click.option("--limit", type=COUNT, default=50, metavar="N", help="The newest N entries. Default: 50.")
@json_option
def trail(limit: int, as_json: bool) -> None:
    """List who changed the ledger, when and why."""
    with open_desk() as desk:
        entries = desk.books.entries(limit)
    if as_json:
        out_json(shapes.plain(entries))
    else:
        out_entries(entries)


@command()
@click.argument("booking")
@click.argument("amount")
@note_option
@by_option
@json_option
def pay(booking: str, amount: str, note: str, by: str, as_json: bool) -> None:
    """Record a payment.

    A negative AMOUNT takes back one that was recorded by mistake.
    """
    paid = amount_in(amount)
    with open_desk() as desk:
        _out_booking(desk.house, desk.books.record_payment(booking, paid, by=by, note=note), as_json)


@command("refund")
@click.argument("booking")
@click.argument("amount")
@note_option
@by_option
@json_option
def add_refund(booking: str, amount: str, note: str, by: str, as_json: bool) -> None:
    """Record a refund as owed to the guest."""
    owed = amount_in(amount)
    with open_desk() as desk:
        house, added = desk.house, desk.books.add_refund(booking, owed, by=by, note=note)
    if as_json:
        out_json(shapes.plain(added))
    else:
        _out_refunds(house, [added])
        tell(f"Once the money has gone back, run `guesthouse refunded {added.id}`.")


@command()
@click.argument("refund")
@note_option
@by_option
@json_option
def refunded(refund: str, note: str, by: str, as_json: bool) -> None:
    """Mark a refund as paid out."""
    with open_desk() as desk:
        house, paid = desk.house, desk.books.mark_refund_paid(refund, by=by, note=note)
    if as_json:
        out_json(shapes.plain(paid))
    else:
        _out_refunds(house, [paid])


@command()
@click.argument("name")
@click.option("--room", required=True, metavar="ROOM", help="Its number.")
@click.option("--check-in", required=True, metavar="DATE", help="Like 2027-03-14.")
@click.option("--check-out", required=True, metavar="DATE", help="Like 2027-03-16.")
@click.option("--guests", type=int, metavar="N", help="How many will sleep there.")
@click.option("--total", metavar="N", help="The price. Default: the house's rates.")
@click.option("--paid", default="0", metavar="N", help="What has been paid already.")
@by_option
@json_option
def book(
    name: str,
    room: str,
    check_in: str,
    check_out: str,
    guests: int | None,
    total: str | None,
    paid: str,
    by: str,
    as_json: bool,
) -> None:
    """Add a confirmed booking."""
    stay, price = Stay(date_in(check_in), date_in(check_out)), None if total is None else parse_amount(total)
    with open_desk() as desk:
        added = desk.books.add_booking(
            name, room, stay, by=by, guests=guests, total=price, paid=parse_amount(paid)
        )
        _out_booking(desk.house, added, as_json)


@command()
@click.argument("booking")
@click.option("--room", metavar="ROOM", help="Its number.")
@click.option("--check-in", metavar="DATE", help="Like 2027-03-14.")
@click.option("--check-out", metavar="DATE", help="Like 2027-03-16.")
@click.option("--total", metavar="N", help="Default: the old price, plus or minus the difference in rates.")
@note_option
@by_option
@json_option
def move(
    booking: str,
    room: str | None,
    check_in: str | None,
    check_out: str | None,
    total: str | None,
    note: str,
    by: str,
    as_json: bool,
) -> None:
    """Move a booking to another room or other dates.

    What is left out stays as it is.
    """
    first, last = (None if day is None else date_in(day) for day in (check_in, check_out))
    price = None if total is None else parse_amount(total)
    with open_desk() as desk:
        house = desk.house
        moved = desk.books.move_booking(
            booking, by=by, room=room, check_in=first, check_out=last, total=price, note=note
        )
    _out_booking(house, moved, as_json)
    if moved.total and (over := moved.refundable - moved.total) > 0:
        tell(f"The guest has paid {house.money(over)} more than the new price. {_to_refund(moved, over)}")


@command()
@click.argument("booking")
@click.option("--refund", metavar="N", help="Record this much as owed to the guest. Default: nothing.")
@note_option
@by_option
@json_option
def cancel(booking: str, refund: str | None, note: str, by: str, as_json: bool) -> None:
    """Cancel a booking."""
    owed = ZERO if refund is None else parse_amount(refund)
    with open_desk() as desk:
        house, cancelled = desk.house, desk.books.cancel_booking(booking, by=by, refund=owed, note=note)
        percent, due = desk.books.cancellation_terms(cancelled)
    _out_booking(house, cancelled, as_json)
    if refund is None and cancelled.refundable > 0:
        tell(
            f"Nothing was refunded. Today the tiers let off {percent}% of the price, "
            f"which gives back {house.money(due)}. {_to_refund(cancelled, due)}"
        )


def _to_refund(booking: Booking, amount: Decimal) -> str:
    typed = f"{amount:.2f}".removesuffix(".00") if amount else "AMOUNT"
    return f"To record a refund, run `guesthouse refund {booking.reference} {typed}`."


@command()
@click.argument("booking")
@click.argument("guest")
@by_option
@json_option
def link(booking: str, guest: str, by: str, as_json: bool) -> None:
    """Let a guest see and change a booking by chat.

    A new name starts a guest.
    """
    with open_desk() as desk:
        linked, name = desk.books.link(booking, guest, by=by), desk.conversations.start(guest).name
    if as_json:
        out_json(shapes.plain(linked))
    else:
        out(f"{name} can now see and change {linked.reference}.")


COMMANDS = (ledger, today, trail, pay, add_refund, refunded, book, move, cancel, link)
