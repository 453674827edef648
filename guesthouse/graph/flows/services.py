"""Airport pickups and late check-outs. Staff confirm each, and its price goes on the booking."""

from guesthouse.domain.ledger import Ask
from guesthouse.graph.claims import which_booking
from guesthouse.graph.clerk import Clerk
from guesthouse.graph.flows.looking_up import has_stay_ahead, is_ahead
from guesthouse.graph.state import Part


def arrange(clerk: Clerk, part: Part) -> None:
    service = part["intent"]
    if service not in clerk.house.services:
        clerk.say("service.not_offered", service=clerk.voice(f"service.{service}"))
        return
    reference = None
    # A pickup can be asked for before any room is; staff see that it has no booking.
    if service != "pickup" or has_stay_ahead(clerk) or clerk.state.get("named_bookings") is not None:
        booking = which_booking(clerk, part, lambda booking: is_ahead(clerk, booking))
        if booking is None:
            return
        if not is_ahead(clerk, booking):
            clerk.say("change.too_late", reference=booking.reference)
            return
        reference = booking.reference
    signature = f"service {service} {reference}"
    arranged = [each for each in clerk.ledger.requests.like(clerk.context.guest.id, signature) if each.effect]
    if arranged and reference:
        clerk.report(arranged[-1])
    elif not clerk.already_asked(signature):
        words, price = clerk.state["incoming"]["text"], clerk.house.services[service]
        clerk.report(clerk.file(Ask("service", signature, {"service": service}, price, words, reference)))
