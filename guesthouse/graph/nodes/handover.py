"""The three routes that end with a person: an emergency, a complaint, and all else that staff must see."""

from langgraph.runtime import Runtime

from guesthouse.domain import acts
from guesthouse.domain.ledger import Ticket, TicketKind
from guesthouse.graph import answers
from guesthouse.graph.context import Context
from guesthouse.graph.filing import add_to_ticket, hand_over, open_ticket
from guesthouse.graph.flows import amend
from guesthouse.graph.memory import recall
from guesthouse.graph.output import NodeOutput
from guesthouse.graph.situation import act_of
from guesthouse.graph.state import State, Update

_TOPICS: dict[type, TicketKind] = {
    acts.Paid: "payment",
    acts.Arrival: "arrival",
    acts.Haggle: "price",
    acts.Task: "task",
    acts.Ask: "question",
}
# The ticket's kind, and what the guest is told.
_WHY: dict[str, tuple[TicketKind, str]] = {
    "asked": ("person", "person"),
    "waiting": ("person", "waiting"),
    "answer": ("person", "answer"),
    "unread": ("unclear", "unclear"),
    "unknown": ("question", "question"),
}


def emergency(state: State, runtime: Runtime[Context]) -> Update:
    out = NodeOutput(state, runtime.context)
    next(out.parts("emergency"))
    ticket, _ = open_ticket(out, "emergency", out.words)
    out.note(
        text=out.phrases("emergency.call", numbers=out.phrases.emergency_numbers()),
        urgent=True,
        ticket=ticket,
    )
    return out.update


def complaint(state: State, runtime: Runtime[Context]) -> Update:
    out = NodeOutput(state, runtime.context)
    words = " ".join(part["text"] for part in out.parts("complaint"))
    hand_over(out, "complaint", words)
    return out.update


def staff(state: State, runtime: Runtime[Context]) -> Update:
    out = NodeOutput(state, runtime.context)
    words = out.words
    for part in out.parts("staff"):
        last = out.with_staff()
        match act := act_of(out, part):
            case acts.Person("failed"):
                # Nobody has read a message that the desk failed on, and it may have been an emergency.
                words = words or "The desk could not finish a step; see its log."
                hand_over(out, "person", words, "ticket.failed", numbers=out.phrases.emergency_numbers())
            case acts.Person("waiting") if isinstance(last, Ticket):
                add_to_ticket(out, last, words)
                out.note(text=out.phrases("ticket.waiting"), ticket=last.id)
            case acts.Person(why):
                hand_over(out, _WHY[why][0], words, f"ticket.{_WHY[why][1]}")
            case acts.Addition():
                amend.add(out)
            case _:
                urgent = act == acts.Task(urgent=True)
                hand_over(out, "lockout" if urgent else _TOPICS.get(type(act), "person"), words)
                if isinstance(act, acts.Task | acts.Arrival):
                    answers.give_bearing_fact(out, part, recall(runtime.store, runtime.context.guest.id).diet)
    return out.update
