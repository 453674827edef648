"""What staff are shown about a request or a ticket."""

from collections.abc import Sequence

from guesthouse.desk.views import Card, InboxItem
from guesthouse.domain.conversation import Message
from guesthouse.domain.house import House
from guesthouse.domain.ledger import Booking, Request, Ticket
from guesthouse.domain.requests import most_allowed, stay_in, summarise
from guesthouse.domain.text import one_line
from guesthouse.ledger import holds
from guesthouse.store.ledger import Ledger

_ANSWER_HERE = "Answer here, or take the conversation over."
_TICKETS = {
    "emergency": (
        "EMERGENCY",
        "The guest has been given the emergency numbers. Go to them, or call them, now.",
    ),
    "complaint": ("Complaint", "The guest has been told that staff will reply here."),
    "question": (
        "Question",
        "No guide answers this. Save your answer to one, and the next guest gets it at once.",
    ),
    "person": ("Wants a person", _ANSWER_HERE),
    "lockout": ("LOCKED OUT", "The guest cannot get in. Go to them, or call them."),
    "payment": (
        "Payment",
        "Nothing is marked paid on a guest's word. Check it, then record it on the booking.",
    ),
    "task": ("Task", "The guest has been told that staff will reply here."),
    "arrival": ("Arrival", "The guest has been told that staff know. Close this, or answer it."),
    "price": ("Price", "Only you can change a price. You can lower one when you approve the booking."),
    "booking": ("Booking", "The desk could not find or quote this booking. " + _ANSWER_HERE),
    "unclear": ("Not understood", _ANSWER_HERE),
}


def request_item(house: House, request: Request, guest: str) -> InboxItem:
    return InboxItem(
        request.id, guest, request.kind, summarise(house, request), request.amount, False, request.at
    )


def ticket_item(ticket: Ticket, guest: str) -> InboxItem:
    repeats = f" (+{len(ticket.words) - 1} more)" if len(ticket.words) > 1 else ""
    summary = f"{_TICKETS[ticket.kind][0]}: {one_line(ticket.words[0], 100)}{repeats}"
    urgent, topic = ticket.kind in ("emergency", "lockout"), ticket.kind.replace("lockout", "task")
    return InboxItem(ticket.id, guest, "ticket", summary, None, urgent, ticket.at, topic)


def ticket_card(ledger: Ledger, ticket: Ticket, guest: str, conversation: Sequence[Message]) -> Card:
    bookings = tuple(b for b in ledger.bookings.of_guest(ticket.guest) if b.status != "cancelled")
    rule = _TICKETS[ticket.kind][1]
    return Card(
        ticket_item(ticket, guest),
        ticket.words,
        bookings,
        rule,
        teachable=ticket.kind == "question",
        conversation=tuple(conversation),
    )


def request_card(ledger: Ledger, house: House, request: Request, guest: str) -> Card:
    bookings = tuple(map(ledger.bookings.get, request.bookings))
    return Card(
        item=request_item(house, request, guest),
        words=tuple(request.words.splitlines()),
        bookings=bookings,
        rule=_rule(house, request),
        attempt=request.attempt,
        most=most_allowed(request, next(iter(bookings), None)),
        warning=_warning(ledger, house, request, bookings),
    )


def _rule(house: House, request: Request) -> str:
    match request.kind:
        case "refund":
            limit = house.money(house.refunds.automatic_limit)
            return f"Refunds need you above {limit} in total for a booking, or when the guest names no sum."
        case "cancellation":
            return f"With the notice given, the guest gets back {request.terms['percent']}% of the price."
        case "booking":
            return f"A hold lasts {house.hold_hours} hours. The room is checked again when you approve."
        case "change":
            return "The new nights are not held. They are checked again when you approve."
        case "service":
            return "The price is added to the booking's total."


def _warning(ledger: Ledger, house: House, request: Request, bookings: tuple[Booking, ...]) -> str | None:
    if request.effect is not None:
        stands = summarise(house, request, request.granted)
        return f"Kept from another branch: {stands}. Approving adds nothing. To undo it, fork and reverse."
    if request.kind == "service" and not bookings:
        return "This guest has no booking here, so the price will be recorded on none."
    if request.kind in ("booking", "change"):
        stay = stay_in(request.terms)
        if not all(
            holds.room_like(ledger, house, request.terms.get("room", b.room), stay, b) for b in bookings
        ):
            return "The room has gone. If you approve, the guest is told that it is no longer available."
        others = (b for b in ledger.bookings.of_guest(request.guest) if b.reference not in request.bookings)
        if twice := [b.reference for b in others if b.status != "cancelled" and b.stay.overlaps(stay)]:
            return f"This guest also has {', '.join(twice)} on some of these nights."
        if any(booking.lapsed for booking in bookings):
            return "The hold has lapsed, but the room is still free."
    if (
        request.kind == "change"
        and (over := bookings[0].refundable - bookings[0].extras - request.amount) > 0
    ):
        return (
            f"The guest will have paid {house.money(over)} more than the new price. This refunds none of it."
        )
    return None
