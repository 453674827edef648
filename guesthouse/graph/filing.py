"""Requests for staff to decide, and tickets for them to answer. A replayed step adds nothing."""

from collections.abc import Callable, Sequence
from typing import Any

from guesthouse.domain.ledger import NewRequest, Request, Ticket, TicketKind
from guesthouse.domain.requests import summarise
from guesthouse.graph.output import NodeOutput
from guesthouse.ledger import holds

# How alike in meaning two messages must be to be one matter. A guest has one ticket of each other kind.
_SAME_MATTER: dict[TicketKind, float] = {"complaint": 0.5, "question": 0.85, "task": 0.5}


def report(out: NodeOutput, request: Request) -> None:
    """Tells the guest where the request stands, and makes it part of this branch."""
    out.update.setdefault("open_requests", {})[request.id] = request.state == "open"
    out.caused(out.ledger.entries.about(request.id)[0].number)
    out.caused(request.effect)
    out.note(request=request.id)


def already_asked(out: NodeOutput, signature: str) -> bool:
    """Reports a request for the same thing that still waits, or that another run has carried out.

    This is what lets a step be replayed, after a crash or a fork, without paying twice.
    """
    for request in out.ledger.requests.like(out.context.guest.id, signature):
        if request.state == "open" or (request.effect is not None and not _on_this_branch(out, request)):
            if request.state == "open":
                out.ledger.requests.add_words(request, out.words)
            report(out, request)
            return True
    return False


def file_request(
    out: NodeOutput, new: NewRequest, hold: Callable[[], Sequence[str]] | None = None
) -> Request:
    """Opens a request. One that another branch made for the same thing gets a new attempt instead."""
    guest = out.context.guest.id
    with out.ledger.transaction():
        for request in out.ledger.requests.like(guest, new.signature):
            same = (request.terms, request.amount) == (new.terms, new.amount)
            if same and not _on_this_branch(out, request):
                holds.reopen(out.ledger, out.house, request)
                return out.ledger.requests.get(request.id)
        bookings = hold() if hold else [new.booking] if new.booking else []
        request = out.ledger.requests.add(guest, new, bookings)
        out.ledger.entries.add("asked", request.id, summarise(out.house, request), by="guest", guest=guest)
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
    guest, ledger, ticket = out.context.guest.id, out.ledger, _same_matter(out, kind, words)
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
    tickets = out.ledger.tickets.newest_open(out.context.guest.id, kind, 10)
    # "And a blanket too" goes with the towels that were just asked for.
    if kind == "task" and (last := out.with_staff()) in tickets and isinstance(last, Ticket):
        return last
    if not tickets or kind not in _SAME_MATTER:
        return tickets[-1] if tickets else None
    new, *earlier = out.context.readers().encoder.encode([words, *(ticket.words[0] for ticket in tickets)])
    likeness, position = max((float(new @ vector), position) for position, vector in enumerate(earlier))
    return tickets[position] if likeness >= _SAME_MATTER[kind] else None


def _on_this_branch(out: NodeOutput, record: Request | Ticket) -> bool:
    caused = {*out.context.caused_before(), *out.state.get("caused", [])}
    return out.ledger.entries.about(record.id)[0].number in caused
