"""Acts as the state keeps them: each in a `Part`, with the route and intent that commands show."""

from typing import get_args

from pydantic import TypeAdapter

from guesthouse.domain import acts
from guesthouse.domain.acts import Act
from guesthouse.graph.state import Part
from guesthouse.reading.situation import Reading, Situation
from guesthouse.text.clauses import is_about_own_stay

_ADAPTERS: dict[str, TypeAdapter[Act]] = {kind.__name__: TypeAdapter(kind) for kind in get_args(Act)}
_FOR_STAFF = ("Paid", "Arrival", "Haggle", "Person", "Task")
_LOOKUPS = {
    "booking": "booking.lookup",
    "claim": "booking.lookup",
    "refund": "refund.status",
    "policy": "refund.policy",
}
# The label that each route and intent stands for, where that is not just the intent.
_LABELS = {
    **{"booking.": "book", "booking.new": "book", "booking.continue": "details", "booking.drop": "withdraw"},
    **{"booking.pickup": "service.pickup", "booking.late_checkout": "service.late_checkout"},
    **{"booking.add": "context", "refund.add": "context", "refund.": "refund.ask", "other.": "chat.offtopic"},
    **{f"refund.{intent}": f"refund.{intent}" for intent in ("ask", "policy", "status")},
    **{f"other.{intent}": f"chat.{intent}" for intent in ("greeting", "thanks", "bye", "offtopic")},
    **{"complaint.": "complaint", "staff.": "person", "staff.failed": "person", "emergency.": "emergency"},
}


def new_part(reading: Reading, act: Act, situation: Situation) -> Part:
    route, _, intent = _route(reading, act, situation).partition(".")
    part = Part(text=reading.text, route=route, intent=intent, confidence=reading.confidence, by=reading.by)
    if isinstance(act, acts.Ask) and reading.label == "ask.follow_up" and situation.last_question:
        part["after"] = situation.last_question
    elif (isinstance(act, acts.Ask) or act == acts.Lookup("booking")) and is_about_own_stay(reading.text):
        part["about_stay"] = True
    return with_act(part, act)


def by_rule(text: str, route: str, act: Act) -> Part:
    return with_act(Part(text=text, route=route, intent="", confidence=1.0, by="rule"), act)


def with_act(part: Part, act: Act) -> Part:
    name = type(act).__name__
    return {**part, "act": {"name": name, **_ADAPTERS[name].dump_python(act, mode="json")}}


def stored_act(part: Part) -> Act | None:
    return _ADAPTERS[part["act"]["name"]].validate_python(part["act"]) if "act" in part else None


def reading_of(part: Part) -> Reading:
    """What the part's route and intent say of it, so that it can be read again."""
    label = _LABELS.get(f"{part['route']}.{part['intent']}", part["intent"] or "ask.house")
    plain = part.get("act", {}).get("doubt") != "wording"
    return Reading(part["text"], label, 1.0, plain, part["by"])


def node_for(part: Part) -> str:
    act = part.get("act", {})
    if part.get("about_stay"):
        return "agent"
    if act.get("name") in _FOR_STAFF and not act.get("service"):
        return "staff"
    if part.get("unsure") or part["route"] == "other":
        return "chat"
    return (
        part["route"]
        if part["route"] in ("booking", "refund", "complaint", "emergency", "staff")
        else "supervisor"
    )


def _route(reading: Reading, act: Act, situation: Situation) -> str:
    """The route, and after a dot the intent."""
    matter = situation.with_staff
    match act:
        case acts.Book(continues=True) | acts.Change(continues=True):
            return "booking.continue"
        case acts.Book() | acts.Change() | acts.Cancel():
            return f"booking.{'new' if isinstance(act, acts.Book) else type(act).__name__.lower()}"
        case acts.Yes() | acts.No():
            return f"{'refund' if situation.pending else 'booking'}.{type(act).__name__.lower()}"
        case acts.Lookup(what):
            return _LOOKUPS[what]
        case acts.Refund():
            return "refund.ask"
        case acts.Withdraw(what):
            return f"{'refund' if (what or matter) == 'refund' else 'booking'}.withdraw"
        case acts.Addition():
            return (
                "refund.add"
                if matter == "refund"
                else "booking.add"
                if matter in situation.waiting
                else "staff"
            )
        case acts.Task(service) if service:
            return f"booking.{service}"
        case acts.Ask() | acts.Task():
            return _guide(reading, act, situation)
        case acts.Complain():
            return "complaint"
        case acts.Emergency():
            return "emergency"
        case acts.Chat(kind):
            return f"other.{kind}"
        case acts.Paid() | acts.Arrival() | acts.Haggle():
            return f"booking.{type(act).__name__.lower()}"
        case acts.Person("unread") if reading.family in ("book", "change"):
            return "booking.change" if reading.label == "change" else "booking.new"
        case acts.Person(why) if why not in ("unread", "unknown"):
            return "staff"
    return "other"


def _guide(reading: Reading, act: Act, situation: Situation) -> str:
    """The classifier knows three guides. One of the owner's own gets the questions that it answers."""
    house, topic = situation.house, reading.label.partition(".")[2]
    if topic == "follow_up" and situation.last_question and house.guide(situation.last_route or ""):
        return situation.last_route or ""
    shipped = {"house", "transport", "food"}
    if (isinstance(act, acts.Ask) or reading.family != "task") and (
        topic not in shipped or {each.name for each in house.guides} - shipped
    ):
        answering = situation.answering_guide(reading.text)
        topic = answering if answering and (topic not in shipped or answering not in shipped) else topic
    wanted = ("transport" if topic == "pickup" else topic, "house")
    return next((name for name in wanted if house.guide(name)), "staff")
