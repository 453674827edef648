"""Carrying a decision out. Each attempt has its effect once, however often it is replayed."""

from dataclasses import replace
from decimal import Decimal

from guesthouse.domain.errors import DeskError, StorageError
from guesthouse.domain.house import House
from guesthouse.domain.ledger import Booking, Decision, Request
from guesthouse.domain.money import from_hundredths, to_hundredths
from guesthouse.domain.requests import check_amount, gives_money_back, stay_in, summarise
from guesthouse.ledger import holds
from guesthouse.ledger.reversals import snapshot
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
        for booking, share in zip(bookings, _shares(bookings, amount), strict=True):
            after = _changed(ledger, house, request, booking, share)
            if after != booking:
                ledger.bookings.save(after)
                # A hold that was confirmed is undone to nothing. Reopening its request holds it again.
                before = replace(booking, status="cancelled") if request.kind == "booking" else booking
                changes[booking.reference] = {"before": snapshot(before), "after": snapshot(after)}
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


def _shares(bookings: list[Booking], amount: Decimal) -> list[Decimal]:
    """One price spread over a party's rooms, in the proportions of their own."""
    prices = [to_hundredths(booking.total - booking.extras) for booking in bookings]
    others = [from_hundredths(to_hundredths(amount) * price // (sum(prices) or 1)) for price in prices[1:]]
    return [amount - sum(others), *others] if bookings else []
