"""Cancelling a booking. What comes back follows the house's tiers."""

from decimal import Decimal
from typing import Any

from guesthouse.domain.ledger import Booking, NewRequest
from guesthouse.domain.refunds import cancellation_percent, cancellation_refund
from guesthouse.graph.filing import already_asked, file_request, hand_over, report, withdraw
from guesthouse.graph.flows.lookup import hold_request, is_ahead, which_booking
from guesthouse.graph.output import NodeOutput
from guesthouse.graph.state import Errand, Part


def begin(out: NodeOutput, part: Part) -> None:
    if booking := which_booking(out, part, lambda booking: is_ahead(out, booking)):
        offer(out, {"intent": "cancel", "booking": booking.reference}, part["text"])


def offer(out: NodeOutput, errand: Errand, text: str) -> None:
    booking = out.ledger.bookings.get(errand["booking"])
    out.set(errand=None)
    if already_asked(out, _signature(booking)):
        return
    if booking.status == "cancelled" and not hold_request(out, booking):
        out.note(booking=booking.reference)
    elif booking.stay.check_out < out.today:
        out.say("cancel.over", reference=booking.reference)
    elif booking.stay.check_in < out.today:
        hand_over(out, "booking", text, "cancel.begun", reference=booking.reference)
    else:
        terms = _terms(out, booking)
        out.set(errand=errand | {"offer": terms})
        request = hold_request(out, booking)
        references = out.phrases.listed(request.bookings if request else [booking.reference])
        values = {"reference": references, "stay": booking.stay, "percent": terms["percent"]}
        values |= {"paid": booking.refundable, "amount": Decimal(terms["refund"])}
        phrase = "cancel.hold" if request else "cancel.quote" if booking.refundable else "cancel.unpaid"
        out.ask({"about": "confirm"}, phrase, **values)


def accept(out: NodeOutput, errand: Errand, text: str) -> None:
    booking = out.ledger.bookings.get(errand["booking"])
    out.set(errand=None)
    request = hold_request(out, booking)
    if request and withdraw(out, request.id):
        out.set(stay=None)
        out.done("withdrawn.booking", reference=out.phrases.listed(request.bookings))
    elif request:
        out.say("request.decided_meanwhile")
    elif booking.status == "confirmed" and _terms(out, booking) == errand["offer"]:
        if not already_asked(out, _signature(booking)):
            terms = errand["offer"]
            new = NewRequest(
                "cancellation", _signature(booking), terms, Decimal(terms["refund"]), text, booking.reference
            )
            report(out, file_request(out, new))
    else:
        offer(out, errand, text)


def _terms(out: NodeOutput, booking: Booking) -> dict[str, Any]:
    percent = cancellation_percent(out.house, booking, out.today)
    return {"percent": percent, "refund": f"{cancellation_refund(booking, percent):.2f}"}


def _signature(booking: Booking) -> str:
    return f"cancel {booking.reference}"
