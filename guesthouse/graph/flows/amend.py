"""Calling off, or adding to, something that the guest has asked for."""

from guesthouse.domain.ledger import Request, Ticket
from guesthouse.graph.filing import add_to_ticket, hand_over, withdraw
from guesthouse.graph.output import NodeOutput
from guesthouse.graph.situation import subject_of

_ERRANDS = {"new": "booking", "change": "change", "cancel": "cancellation"}


def call_off(out: NodeOutput, what: str | None) -> None:
    """Only what the guest named. If they named nothing, only what the conversation was last about."""
    errand, last, words = out.state.get("errand"), out.with_staff(), out.words
    requests = out.ledger.requests.of_guest(out.context.guest.id)
    named = [request for request in requests if subject_of(request) == what]
    waiting = [request for request in named if request.id in out.state.get("open_requests", [])]
    request = waiting[-1] if waiting else last if what is None and isinstance(last, Request) else None
    topic = out.state.get("topic")
    if errand and what in (None, _ERRANDS[errand["intent"]]):
        drop_errand(out)
    elif request and withdraw(out, request.id):
        out.done(f"withdrawn.{request.kind}", reference=out.phrases.listed(request.bookings))
    elif isinstance(last, Ticket) and what in (None, "task"):
        add(out)
    elif what == "task":
        hand_over(out, "task", words)
    elif request or any(each.effect for each in named):
        # It has been granted, so only staff can undo it.
        hand_over(out, "payment" if what == "refund" else "booking", words, "ticket.granted")
    elif what is None and topic and topic.get("ending") == "done":
        hand_over(out, "unclear", words, "ticket.granted")
    else:
        out.say("booking.dropped")


def drop_errand(out: NodeOutput) -> None:
    out.set(errand=None, asked=None, stay=None)
    out.done("booking.dropped")


def add(out: NodeOutput) -> None:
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
