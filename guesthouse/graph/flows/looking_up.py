"""The guest's own bookings."""

from guesthouse.domain.ledger import Booking, Request
from guesthouse.graph.claims import which_booking
from guesthouse.graph.clerk import Clerk
from guesthouse.graph.state import Part


def is_ahead(clerk: Clerk, booking: Booking) -> bool:
    """Under way, or still to come."""
    return booking.status != "cancelled" and booking.stay.check_out >= clerk.today


def stays_ahead(clerk: Clerk) -> list[Booking]:
    return sorted(
        (b for b in clerk.bookings() if is_ahead(clerk, b)), key=lambda booking: booking.stay.check_in
    )


def has_stay_ahead(clerk: Clerk) -> bool:
    return bool(stays_ahead(clerk))


def hold_request(clerk: Clerk, booking: Booking) -> Request | None:
    """The request by which the booking waits to be confirmed."""
    for request in map(clerk.ledger.requests.get, clerk.state.get("open_requests", [])):
        if request.kind == "booking" and request.effect is None and booking.reference in request.bookings:
            return request
    return None


def look_up(clerk: Clerk, part: Part) -> None:
    bookings = stays_ahead(clerk) if clerk.state.get("named_bookings") is None else []
    for booking in bookings or filter(None, [which_booking(clerk, part, lambda b: is_ahead(clerk, b))]):
        clerk.note(booking=booking.reference)
