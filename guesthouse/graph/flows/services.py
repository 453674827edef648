"""Pickups and late check-outs. Staff confirm each, and its price goes on the booking."""

from guesthouse.domain.ledger import NewRequest
from guesthouse.graph.filing import already_asked, file_request, report
from guesthouse.graph.flows.lookup import is_ahead, stays_ahead, which_booking
from guesthouse.graph.output import NodeOutput
from guesthouse.graph.state import Part


def arrange(out: NodeOutput, part: Part, service: str) -> None:
    reference = None
    # A pickup can be asked for before any room is; staff see that it has no booking.
    if service != "pickup" or stays_ahead(out) or out.state.get("named_bookings") is not None:
        booking = which_booking(out, part, lambda booking: is_ahead(out, booking))
        if booking is None:
            return
        if not is_ahead(out, booking):
            out.say("change.too_late", reference=booking.reference)
            return
        reference = booking.reference
    signature = f"service {service} {reference}"
    arranged = [each for each in out.ledger.requests.like(out.context.guest.id, signature) if each.effect]
    if arranged and reference:
        report(out, arranged[-1])
    elif not already_asked(out, signature):
        words, price = out.words, out.house.services[service]
        report(
            out,
            file_request(
                out, NewRequest("service", signature, {"service": service}, price, words, reference)
            ),
        )
