"""A decision's effect on the ledger, and its reversal.

Each attempt has its effect once, however often it is replayed. A fork undoes one with a compensating entry,
and the trail keeps both.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

from guesthouse.domain.errors import DeskError, StorageError
from guesthouse.domain.house import House
from guesthouse.domain.ledger import Booking, Decision, Entry, Request
from guesthouse.domain.money import from_hundredths, to_hundredths
from guesthouse.domain.requests import check_amount, gives_money_back, stay_in, stay_terms, summarise
from guesthouse.ledger import holds
from guesthouse.store.ledger import Ledger


def carry_out(ledger: Ledger, house: House, request_id: str) -> Request:
    """Applies the decision on the request's present attempt, unless that has been done."""
    with ledger.transaction():
        request = ledger.requests.get(request_id)
        decision = ledger.requests.decision(request)
        if decision is None or request.state != "open":
            return request
        if not decision.approved:
            holds.close(ledger, house, request, "declined", decision.by, decision.note)
        elif request.effect is not None:
            ledger.requests.close(request, "approved")
            summary = f"{summarise(house, request, request.granted)}: it already stood"
            ledger.entries.add(
                "reused", request.id, summary, by=decision.by, note=decision.note, guest=request.guest
            )
        else:
            try:
                _approve(ledger, house, request, decision)
            except StorageError:
                raise
            except DeskError as obstacle:
                holds.close(ledger, house, request, "failed", decision.by, str(obstacle))
        return ledger.requests.get(request_id)


def _approve(ledger: Ledger, house: House, request: Request, decision: Decision) -> None:
    """The world may have moved since the guest asked, so the rooms and the amount are checked again."""
    amount = request.amount if decision.amount is None else decision.amount
    bookings = [ledger.bookings.get(reference) for reference in request.bookings]
    check_amount(house, request, next(iter(bookings), None), amount)
    with ledger.transaction():
        changes = {}
        prices = [booking.total - booking.extras for booking in bookings]
        for booking, share in zip(bookings, shares(prices, amount), strict=True):
            after = _changed(ledger, house, request, booking, share)
            if after != booking:
                ledger.bookings.save(after)
                # A hold that was confirmed is undone to nothing. Reopening its request holds it again.
                before = replace(booking, status="cancelled") if request.kind == "booking" else booking
                changes[booking.reference] = {"before": _snapshot(before), "after": _snapshot(after)}
        owed = amount > 0 and gives_money_back(request)
        refund = ledger.refunds.add(request.bookings[0], amount) if owed else None
        entry = ledger.entries.add(
            request.kind,
            request.id,
            summarise(house, request, amount) + (f" ({refund})" if refund else ""),
            by=decision.by,
            note=decision.note,
            guest=request.guest,
            undo={"bookings": changes, "refund": refund},
        )
        ledger.requests.set_effect(request, entry, amount)
        ledger.requests.close(request, "approved")


def _changed(ledger: Ledger, house: House, request: Request, booking: Booking, amount: Decimal) -> Booking:
    if request.kind == "refund":
        return booking
    if request.kind == "cancellation":
        # Staff, or another guest on the booking, may have got there first.
        if booking.status == "cancelled" and booking.refunded:
            raise DeskError(f"{booking.reference} has already been cancelled and refunded.")
        return replace(booking, status="cancelled")
    if request.kind != "booking" and booking.status == "cancelled":
        raise DeskError(f"{booking.reference} is cancelled.")
    if request.kind == "service":
        return replace(booking, total=booking.total + amount, extras=booking.extras + amount)
    stay = stay_in(request.terms)
    if stay.check_out < ledger.now().date():
        raise DeskError("The dates have passed.")
    room = holds.room_like(ledger, house, request.terms.get("room", booking.room), stay, booking)
    if room is None:
        raise DeskError("The room is no longer free.")
    booking = replace(booking, room=room, stay=stay, total=amount + booking.extras)
    if request.kind == "change":
        return replace(booking, guests=request.terms["guests"])
    return replace(booking, status="confirmed", held_until=None, lapsed=False)


def shares(sizes: Sequence[Decimal], amount: Decimal) -> list[Decimal]:
    """One sum spread over a party's rooms, in these proportions. No share is rounded past its size."""
    left, whole, spread = to_hundredths(amount), sum(map(to_hundredths, sizes)), []
    for size in map(to_hundredths, reversed(sizes[1:])):
        spread.append(share := left * size // (whole or 1))
        left, whole = left - share, whole - size
    return [from_hundredths(share) for share in (left, *reversed(spread))] if sizes else []


class IrreversibleError(DeskError):
    """The message names what cannot be undone."""


def _snapshot(booking: Booking) -> dict[str, Any]:
    return {
        **stay_terms(booking.stay),
        "room": booking.room,
        "guests": booking.guests,
        "status": booking.status,
        "total": f"{booking.total:.2f}",
        "extras": f"{booking.extras:.2f}",
    }


def standing(ledger: Ledger, numbers: Collection[int]) -> list[Entry]:
    """Of these entries, the effects that a fork could still reverse."""

    def stands(entry: Entry) -> bool:
        if entry.undo is None or entry.reversed_by is not None:
            return False
        ticket = ledger.tickets.find(entry.subject)
        return ticket is None or ticket.open

    return list(filter(stands, ledger.entries.numbered(numbers)))


def reverse(ledger: Ledger, effects: Sequence[Entry], by: str) -> list[int]:
    """All or none, the newest first. Returns the compensating entries."""
    compensating = []
    with ledger.transaction():
        for entry in reversed(effects):
            undo = entry.undo or {}
            if undo.get("refund"):
                _reverse_refund(ledger, undo["refund"])
            for reference, change in undo.get("bookings", {}).items():
                _restore(ledger, ledger.bookings.get(reference), change["before"], change["after"])
            if request := ledger.requests.find(entry.subject):
                ledger.requests.set_effect(request, None, None)
                ledger.requests.close(request, "reversed")
            else:
                ledger.tickets.close(entry.subject)
            number = ledger.entries.add(
                "reversed",
                entry.subject,
                entry.summary,
                by=by,
                note="The conversation was rewound.",
                guest=entry.guest,
                reverses=entry.number,
            )
            compensating.append(number)
    return compensating


def obstacle(ledger: Ledger, effects: Sequence[Entry]) -> str | None:
    """Why these cannot be reversed, found by trying and taking it back."""
    try:
        with ledger.transaction(dry_run=True):
            reverse(ledger, effects, by="")
    except IrreversibleError as error:
        return str(error)
    return None


def _reverse_refund(ledger: Ledger, refund_id: str) -> None:
    refund = ledger.refunds.find(refund_id)
    if refund and refund.status == "paid":
        raise IrreversibleError(f"Refund {refund_id} has been paid out.")
    ledger.refunds.mark(refund_id, "reversed")


def as_it_was(booking: Booking, before: Mapping[str, Any]) -> Booking:
    return replace(
        booking,
        room=before["room"],
        stay=stay_in(before),
        guests=before["guests"],
        status=before["status"],
        total=Decimal(before["total"]),
        extras=Decimal(before["extras"]),
    )


def _restore(ledger: Ledger, booking: Booking, before: Mapping[str, Any], after: Mapping[str, Any]) -> None:
    if _snapshot(booking) not in (after, before):
        raise IrreversibleError(f"{booking.reference} has been changed since.")
    restored = as_it_was(booking, before)
    if restored.status == "cancelled":
        if booking.refundable > 0:
            raise IrreversibleError(f"A payment has been recorded on {booking.reference}.")
    elif clashes := ledger.bookings.clashes(restored.room, restored.stay, ignoring=[booking.reference]):
        raise IrreversibleError(
            f"Room {restored.room}, given up by {booking.reference}, was resold to {clashes[0].reference}."
        )
    ledger.bookings.save(restored)
