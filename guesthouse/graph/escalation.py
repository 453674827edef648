"""Requests for staff to decide, and tickets for them to answer: opening, adding to and calling off.

A replayed step adds nothing.
"""

from collections.abc import Callable, Sequence
from typing import Any

from guesthouse.domain.ledger import NewRequest, Request, Ticket, TicketKind
from guesthouse.domain.requests import summarise
from guesthouse.domain.stay import Stay
from guesthouse.graph.output import NodeOutput
from guesthouse.ledger import holds

# How alike in meaning two messages must be to be one matter. A guest has one ticket of each other kind.
_SAME_MATTER: dict[TicketKind, float] = {"complaint": 0.5, "question": 0.85, "task": 0.5}
_ERRANDS = {"new": "booking", "change": "change", "cancel": "cancellation"}


def report_request(out: NodeOutput, request: Request) -> None:
    """Tells the guest where the request stands, and makes it part of this branch."""
    out.update.setdefault("open_requests", {})[request.id] = request.state == "open"
    out.caused(out.ledger.entries.about(request.id)[0].number)
    out.caused(request.effect)
    out.note(request=request.id)


def already_asked(out: NodeOutput, signature: str) -> bool:
    """Reports a request for the same thing that still waits, or that another run has carried out.

    This is what lets a step be replayed, after a crash or a fork, without paying twice.
    """
    for request in out.ledger.requests.like(out.guest, signature):
        if request.state == "open" or (request.effect is not None and not _on_this_branch(out, request)):
            if request.state == "open":
                out.ledger.requests.add_words(request, out.words)
            report_request(out, request)
            return True
    return False


def submit(out: NodeOutput, new: NewRequest, hold: Callable[[], Sequence[str]] | None = None) -> Request:
    """Opens a request and reports it. One that another branch made for the same thing gets a new attempt."""
    with out.ledger.transaction():
        for request in out.ledger.requests.like(out.guest, new.signature):
            same = (request.terms, request.amount) == (new.terms, new.amount)
            if same and not _on_this_branch(out, request):
                holds.reopen(out.ledger, out.house, request)
                request = out.ledger.requests.get(request.id)
                break
        else:
            bookings = hold() if hold else [new.booking] if new.booking else []
            request = out.ledger.requests.add(out.guest, new, bookings)
            summary = summarise(out.house, request)
            out.ledger.entries.add("asked", request.id, summary, by="guest", guest=out.guest)
    report_request(out, request)
    return request


def withdraw(out: NodeOutput, request_id: str) -> bool:
    """False if staff have decided it first."""
    with out.ledger.transaction():
        request = out.ledger.requests.get(request_id)
        if out.ledger.requests.decision(request) or request.effect is not None:
            return False
        if request.state == "open":
            holds.close(out.ledger, out.house, request, "withdrawn", by="guest")
    out.update.setdefault("open_requests", {})[request_id] = False
    return True


def hand_over(
    out: NodeOutput, kind: TicketKind, words: str, phrase: str | None = None, **values: object
) -> None:
    """Opens a ticket or joins the one on the same matter, and tells the guest so."""
    ticket, is_news = open_ticket(out, kind, words)
    phrase = phrase or ("ticket.again" if kind == "complaint" and not is_news else f"ticket.{kind}")
    out.note(text=out.phrases(phrase, **values), ticket=ticket)


def open_ticket(out: NodeOutput, kind: TicketKind, words: str) -> tuple[str, bool]:
    """The ticket, and whether it is new to this branch."""
    guest, ledger, ticket = out.guest, out.ledger, _same_matter(out, kind, words)
    with ledger.transaction():
        ticket = ticket and ledger.tickets.find(ticket.id)
        if ticket and ticket.open:
            add_to_ticket(out, ticket, words)
            return ticket.id, not _on_this_branch(out, ticket)
        number = ledger.tickets.add(guest, kind, words)
        # No fork makes these untrue.
        undo: dict[str, Any] | None = None if kind in ("emergency", "lockout", "payment") else {}
        summary = f"{kind.capitalize()} ticket {number}"
        out.caused(ledger.entries.add("ticket", number, summary, by="guest", guest=guest, undo=undo))
        return number, True


def add_to_ticket(out: NodeOutput, ticket: Ticket, words: str) -> None:
    out.ledger.tickets.join(ticket, words)
    out.caused(out.ledger.entries.about(ticket.id)[0].number)


def _same_matter(out: NodeOutput, kind: TicketKind, words: str) -> Ticket | None:
    tickets = out.ledger.tickets.newest_open(out.guest, kind, 10)
    # "And a blanket too" goes with the towels that were just asked for.
    if kind == "task" and (last := out.with_staff()) in tickets and isinstance(last, Ticket):
        return last
    if not tickets or kind not in _SAME_MATTER:
        return tickets[-1] if tickets else None
    new, *earlier = out.context.readers().encoder.encode([words, *(ticket.words[0] for ticket in tickets)])
    similarity, position = max((float(new @ vector), position) for position, vector in enumerate(earlier))
    return tickets[position] if similarity >= _SAME_MATTER[kind] else None


def _on_this_branch(out: NodeOutput, record: Request | Ticket) -> bool:
    caused = {*out.context.caused_before(), *out.state.get("caused", [])}
    return out.ledger.entries.about(record.id)[0].number in caused


def booked_elsewhere(out: NodeOutput, stay: Stay) -> Request | None:
    """A hold or a booking on any of these nights that another branch made, and that was kept."""
    for request in out.ledger.requests.of_guest(out.guest):
        if request.kind == "booking" and not _on_this_branch(out, request):
            booking = out.ledger.bookings.get(request.bookings[0])
            if booking.status != "cancelled" and booking.stay.overlaps(stay) and booking in out.bookings():
                return request
    return None


def withdraw_named(out: NodeOutput, what: str | None) -> None:
    """Only what the guest named. If they named nothing, only what the conversation was last about."""
    errand, last, words = out.state.get("errand"), out.with_staff(), out.words
    requests = out.ledger.requests.of_guest(out.guest)
    named = [request for request in requests if request.subject == what]
    waiting = [request for request in named if request.id in out.state.get("open_requests", [])]
    request = waiting[-1] if waiting else last if what is None and isinstance(last, Request) else None
    topic = out.state.get("topic")
    calls_off_more = sum(part["intent"] == "withdraw" for part in out.state["parts"]) > 1
    if errand and what in (None, _ERRANDS[errand["intent"]]):
        drop_errand(out)
    elif request and withdraw(out, request.id):
        out.done(f"withdrawn.{request.kind}", reference=out.phrases.listed(request.bookings))
    elif isinstance(last, Ticket) and what in (None, "task"):
        add_to_last_item(out)
    elif what == "task":
        hand_over(out, "task", words)
    elif request or any(each.effect for each in named):
        # It has been granted, so only staff can undo it.
        hand_over(out, "payment" if what == "refund" else "booking", words, "ticket.granted")
    elif what is None and topic and topic.get("ending") == "done":
        hand_over(out, "unclear", words, "ticket.granted")
    elif any(each.state == "open" for each in requests) and not calls_off_more:
        hand_over(out, "unclear", words)  # What still waits may be what they meant.
    else:
        out.say("booking.dropped")


def drop_errand(out: NodeOutput) -> None:
    out.set(errand=None, asked=None, stay=None)
    out.done("booking.dropped")


def add_to_last_item(out: NodeOutput) -> None:
    """A flight, a room number or a corrected sum. Staff read it on the card."""
    last, words = out.with_staff(), out.words
    if isinstance(last, Ticket):
        add_to_ticket(out, last, words)
        phrase = "emergency.call" if last.kind == "emergency" else "request.added"
        out.note(text=out.phrases(phrase, numbers=out.phrases.emergency_numbers()), ticket=last.id)
    elif last and last.kind in ("refund", "service"):
        out.ledger.requests.add_words(last, words)
        out.note(text=out.phrases("request.added"), ticket=last.id)
    else:
        # A room is approved with one key, so words on its card could go unread.
        hand_over(out, "booking" if last else "unclear", words, "ticket.unclear")
