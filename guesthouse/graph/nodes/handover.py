"""The routes that no rule of the house decides: an emergency, a complaint, all else for staff, and chat."""

from guesthouse.domain import acts
from guesthouse.domain.ledger import Ticket, TicketKind
from guesthouse.graph import answers
from guesthouse.graph.escalation import add_to_last_item, add_to_ticket, hand_over, open_ticket
from guesthouse.graph.output import NodeOutput, node
from guesthouse.graph.parts import act_of

_TOPICS: dict[type, TicketKind] = {
    acts.Paid: "payment",
    acts.Arrival: "arrival",
    acts.Haggle: "price",
    acts.Task: "task",
    acts.Ask: "question",
}
_WHY: dict[str, TicketKind] = {"unread": "unclear", "unknown": "question", "attachment": "attachment"}


@node
def emergency(out: NodeOutput) -> None:
    next(out.parts("emergency"))
    ticket, _ = open_ticket(out, "emergency", out.words)
    numbers = out.phrases.emergency_numbers()
    out.note(text=out.phrases("emergency.call", numbers=numbers), urgent=True, ticket=ticket)


@node
def complaint(out: NodeOutput) -> None:
    hand_over(out, "complaint", " ".join(part["text"] for part in out.parts("complaint")))


@node
def staff(out: NodeOutput) -> None:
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
            case acts.Person("waiting" | "answer" as why):
                hand_over(out, "person", words, f"ticket.{why}")
            case acts.Person(why):
                hand_over(out, _WHY.get(why, "person"), words)
            case acts.Addition():
                add_to_last_item(out)
            case _:
                urgent = act == acts.Task(urgent=True)
                hand_over(out, "lockout" if urgent else _TOPICS.get(type(act), "person"), words)
                if isinstance(act, acts.Task | acts.Arrival):
                    answers.give_bearing_fact(out, part)


@node
def chat(out: NodeOutput) -> None:
    """Small talk gets a short line, and a part that nobody could place gets one question back."""
    for part in out.parts("chat"):
        match acts.Unclear() if part.get("unsure") else act_of(out, part):
            case acts.Chat(kind):
                out.say(f"chat.{kind}", house=out.house.name)
            case acts.Diet():
                out.done("answer.noted")
            case acts.Language():
                out.done("chat.language")
            case _:
                out.ask({"about": "route"}, "chat.unsure")
