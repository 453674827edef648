"""Pickups and late check-outs. Staff confirm each, and its price goes on the booking."""

from guesthouse.domain.ledger import NewRequest
from guesthouse.graph.filing import already_asked, report, submit
from guesthouse.graph.flows.stays import which_booking
from guesthouse.graph.output import NodeOutput
from guesthouse.graph.state import Part


def arrange(out: NodeOutput, part: Part, service: str) -> None:
    reference = None
    # A pickup can be asked for before any room is; staff see that it has no booking.
    if service != "pickup" or out.stays_ahead() or out.state.get("named_bookings") is not None:
        if not (booking := which_booking(out, part)):
            return
        if not out.is_ahead(booking):
            out.say("change.too_late", reference=booking.reference)
            return
        reference = booking.reference
    signature = f"service {service} {reference}"
    arranged = [each for each in out.ledger.requests.like(out.guest, signature) if each.effect]
    if arranged and reference:
        report(out, arranged[-1])
    elif not already_asked(out, signature):
        price = out.house.services[service].price
        submit(out, NewRequest("service", signature, {"service": service}, price, out.words, reference))
