"""Cancelling a booking. What comes back follows the house's tiers."""

from decimal import Decimal
from typing import Any

from guesthouse.domain.ledger import Ask, Booking
from guesthouse.domain.refunds import cancellation_percent, cancellation_refund
from guesthouse.graph.claims import which_booking
from guesthouse.graph.clerk import Clerk
from guesthouse.graph.flows.looking_up import hold_request, is_ahead
from guesthouse.graph.state import Errand, Part


def begin(clerk: Clerk, part: Part) -> None:
    if booking := which_booking(clerk, part, lambda booking: is_ahead(clerk, booking)):
        offer(clerk, {"intent": "cancel", "booking": booking.reference}, part["text"])


def offer(clerk: Clerk, errand: Errand, text: str) -> None:
    booking = clerk.ledger.bookings.get(errand["booking"])
    clerk.set(errand=None)
    if clerk.already_asked(_signature(booking)):
        return
    if booking.status == "cancelled" and not hold_request(clerk, booking):
        clerk.note(booking=booking.reference)
    elif booking.stay.check_out < clerk.today:
        clerk.say("cancel.over", reference=booking.reference)
    elif booking.stay.check_in < clerk.today:
        clerk.open_ticket("person", text)
        clerk.say("cancel.begun", reference=booking.reference)
    else:
        terms = _terms(clerk, booking)
        clerk.set(errand=errand | {"offer": terms})
        request = hold_request(clerk, booking)
        references = clerk.voice.listed(request.bookings if request else [booking.reference])
        values = {"reference": references, "stay": booking.stay, "percent": terms["percent"]}
        values |= {"paid": booking.refundable, "amount": Decimal(terms["refund"])}
        phrase = "cancel.hold" if request else "cancel.quote" if booking.refundable else "cancel.unpaid"
        clerk.ask(
            {"about": "confirm", "reminder": clerk.voice("cancel.reminder", **values)}, phrase, **values
        )


def accept(clerk: Clerk, errand: Errand, text: str) -> None:
    booking = clerk.ledger.bookings.get(errand["booking"])
    clerk.set(errand=None)
    request = hold_request(clerk, booking)
    if request and clerk.withdraw(request.id):
        clerk.set(stay=None)
        clerk.say("cancel.released", reference=clerk.voice.listed(request.bookings))
    elif request:
        clerk.say("request.decided_meanwhile")
    elif booking.status == "confirmed" and _terms(clerk, booking) == errand["offer"]:
        if not clerk.already_asked(_signature(booking)):
            terms = errand["offer"]
            ask = Ask(
                "cancellation", _signature(booking), terms, Decimal(terms["refund"]), text, booking.reference
            )
            clerk.report(clerk.file(ask))
    else:
        offer(clerk, errand, text)


def _terms(clerk: Clerk, booking: Booking) -> dict[str, Any]:
    percent = cancellation_percent(clerk.house, booking, clerk.today)
    return {"percent": percent, "refund": f"{cancellation_refund(booking, percent):.2f}"}


def _signature(booking: Booking) -> str:
    return f"cancel {booking.reference}"
