"""The guest's own bookings: which they may reach, which one a message is about, and reading them out."""

from collections.abc import Callable
from datetime import timedelta

from guesthouse.domain.ledger import Booking, Request
from guesthouse.graph.context import Context
from guesthouse.graph.filing import hand_over
from guesthouse.graph.output import NodeOutput
from guesthouse.graph.state import Part
from guesthouse.reading.claims import find_references, gives_surname

# References run in sequence, so without a limit a surname could be guessed.
_WRONG_CLAIMS_A_DAY = 8


def claim_bookings(context: Context, text: str) -> list[str] | None:
    """Of the bookings that the text names, those that are the guest's, or become so by their surname."""
    ledger, guest = context.ledger, context.guest.id
    found = {reference: ledger.bookings.find(reference) for reference in find_references(text)}
    named = [booking for reference, booking in found.items() if booking or reference.startswith("GH-")]
    if not named:
        return None
    own = {booking.reference for booking in ledger.bookings.of_guest(guest)}
    wrong = ledger.entries.count(guest, "wrong_claim", since=ledger.now() - timedelta(days=1))
    for booking in filter(None, named):
        if booking.reference in own or wrong >= _WRONG_CLAIMS_A_DAY:
            continue
        with ledger.transaction():
            if gives_surname(text, booking.name):
                own.add(booking.reference)
                ledger.bookings.link(guest, booking.reference)
                ledger.entries.add(
                    "claimed", booking.reference, "Claimed by surname", by="guest", guest=guest
                )
            else:
                wrong += 1
                summary = "Named without its surname"
                ledger.entries.add("wrong_claim", booking.reference, summary, by="guest", guest=guest)
    return [booking.reference for booking in named if booking and booking.reference in own]


def is_ahead(out: NodeOutput, booking: Booking) -> bool:
    """Under way, or still to come."""
    return booking.status != "cancelled" and booking.stay.check_out >= out.today


def stays_ahead(out: NodeOutput) -> list[Booking]:
    return sorted((b for b in out.bookings() if is_ahead(out, b)), key=lambda booking: booking.stay.check_in)


def hold_request(out: NodeOutput, booking: Booking) -> Request | None:
    """The request by which the booking waits to be confirmed."""
    for request in map(out.ledger.requests.get, out.state.get("open_requests", [])):
        if request.kind == "booking" and request.effect is None and booking.reference in request.bookings:
            return request
    return None


def bookings_meant(out: NodeOutput, likely: Callable[[Booking], bool]) -> list[Booking]:
    """Just one where the message names it, the conversation is about it, or no other is likely."""
    named = out.state.get("named_bookings")
    own = [booking for booking in out.bookings() if named is None or booking.reference in named]
    choices = list(filter(likely, own)) or own[-1:]
    return [booking for booking in choices if booking.reference == out.state.get("booking")] or choices


def which_booking(out: NodeOutput, part: Part, likely: Callable[[Booking], bool]) -> Booking | None:
    """The booking that the guest means. Where that is not plain, asks them and returns None."""
    choices = bookings_meant(out, likely)
    if len(choices) == 1:
        out.set(booking=choices[0].reference)
        return choices[0]
    if choices:
        each = [out.phrases("booking.choice", reference=b.reference, day=b.stay.check_in) for b in choices]
        out.ask({"about": "reference", "part": part}, "booking.which", choices=out.phrases.listed(each))
        return None
    # It may have been made through a channel, and not be in the ledger. The words are the same whether
    # or not a reference exists, so that nothing is revealed.
    hand_over(out, "booking", out.words, "ticket.not_found")
    out.ask({"about": "reference", "part": part}, "booking.claim")
    return None


def look_up(out: NodeOutput, part: Part) -> None:
    bookings = stays_ahead(out) if out.state.get("named_bookings") is None else []
    for booking in bookings or filter(None, [which_booking(out, part, lambda b: is_ahead(out, b))]):
        out.note(booking=booking.reference)
