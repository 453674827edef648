"""Which bookings a message may reach, and which one it is about."""

from collections.abc import Callable
from datetime import timedelta

from guesthouse.domain.ledger import Booking
from guesthouse.graph.clerk import Clerk
from guesthouse.graph.context import Context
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


def which_booking(clerk: Clerk, part: Part, likely: Callable[[Booking], bool]) -> Booking | None:
    """The booking that the guest means. Where that is not plain, asks them and returns None."""
    named = clerk.state.get("named_bookings")
    own = [booking for booking in clerk.bookings() if named is None or booking.reference in named]
    choices = list(filter(likely, own)) or own[-1:]
    in_hand = [booking for booking in choices if booking.reference == clerk.state.get("booking")]
    if len(choices) == 1 or in_hand:
        booking = (in_hand or choices)[0]
        clerk.set(booking=booking.reference)
        return booking
    if choices:
        each = [clerk.voice("booking.choice", reference=b.reference, day=b.stay.check_in) for b in choices]
        clerk.ask({"about": "reference", "part": part}, "booking.which", choices=clerk.voice.listed(each))
    else:
        # The same words whether or not the reference exists, so that nothing is revealed.
        clerk.ask({"about": "reference", "part": part}, "booking.claim")
    return None
