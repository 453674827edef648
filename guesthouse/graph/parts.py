"""Between the readers and the state: the situation that a message is read in, and its acts as `Part`s."""

from datetime import date
from decimal import Decimal
from functools import cache
from typing import get_args

from pydantic import TypeAdapter

from guesthouse.domain import acts
from guesthouse.domain.acts import Act
from guesthouse.domain.house import SERVICES, USUAL_GUIDE
from guesthouse.domain.ledger import Request
from guesthouse.domain.requests import stay_in
from guesthouse.graph.flows import stays
from guesthouse.graph.output import NodeOutput
from guesthouse.graph.state import Errand, Part, node_for
from guesthouse.reading.interpret import act_for
from guesthouse.reading.situation import Offer, Reading, Situation
from guesthouse.text.clauses import is_about_own_stay

_ADAPTERS: dict[str, TypeAdapter[Act]] = {kind.__name__: TypeAdapter(kind) for kind in get_args(Act)}
_ROUTES = {"book": "booking.new", "refund": "refund.ask", "complain": "complaint", "emergency": "emergency"}
_LOOKUPS = {"refund": "refund.status", "policy": "refund.policy"}
# The label that each route and intent stands for, where that is not just the intent.
_LABELS = {
    **{"booking.": "book", "booking.new": "book", "booking.continue": "details", "booking.drop": "withdraw"},
    **{"booking.pickup": "service.pickup", "booking.late_checkout": "service.late_checkout"},
    "booking.service": "task",
    **{"booking.add": "context", "refund.add": "context", "refund.": "refund.ask", "other.": "chat.offtopic"},
    **{f"refund.{intent}": f"refund.{intent}" for intent in ("ask", "policy", "status")},
    **{f"other.{intent}": f"chat.{intent}" for intent in ("greeting", "thanks", "bye", "offtopic")},
    **{"complaint.": "complaint", "staff.": "person", "staff.failed": "person", "emergency.": "emergency"},
}
_PLAIN_ANSWER = 0.8


def new_part(reading: Reading, act: Act, situation: Situation) -> Part:
    route, _, intent = _route(reading, act, situation).partition(".")
    part = Part(text=reading.text, route=route, intent=intent, confidence=reading.confidence, by=reading.by)
    if isinstance(act, acts.Ask) and reading.fact:
        part["route"], part["fact"] = reading.fact.partition("/")[0], reading.fact
    elif isinstance(act, acts.Ask) and reading.label == "ask.follow_up" and situation.last_question:
        part["after"] = situation.last_question
    elif (isinstance(act, acts.Ask) or act == acts.Lookup("booking")) and is_about_own_stay(reading.text):
        part["about_stay"] = True
    return with_act(part, act)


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


def _route(reading: Reading, act: Act, situation: Situation) -> str:
    """The route, and after a dot the intent."""
    matter, name = situation.with_staff, type(act).__name__.lower()
    match act:
        case acts.Book(continues=True) | acts.Change(continues=True):
            return "booking.continue"
        case acts.Change() | acts.Cancel() | acts.Paid() | acts.Arrival() | acts.Haggle():
            return f"booking.{name}"
        case acts.Yes() | acts.No():
            return f"{'refund' if situation.pending else 'booking'}.{name}"
        case acts.Lookup(what):
            return _LOOKUPS.get(what, "booking.lookup")
        case acts.Withdraw(what):
            return f"{'refund' if (what or matter) == 'refund' else 'booking'}.withdraw"
        case acts.Addition() if matter == "refund":
            return "refund.add"
        case acts.Addition():
            return "booking.add" if matter in situation.waiting else "staff"
        case acts.Task(service) if service:
            return f"booking.{service if service in SERVICES else 'service'}"
        case acts.Ask() | acts.Task():
            return _guide(reading, act, situation)
        case acts.Chat(kind):
            return f"other.{kind}"
        case acts.Person("unread") if reading.family in ("book", "change"):
            return "booking.change" if reading.label == "change" else "booking.new"
        case acts.Person(why) if why not in ("unread", "unknown"):
            return "staff"
    return _ROUTES.get(name, "other")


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
    wanted = ["transport" if topic == "pickup" else topic, "house"]
    if isinstance(act, acts.Ask):  # A house that learnt its manual has none of the three.
        wanted += [USUAL_GUIDE]
    return next((name for name in wanted if house.guide(name)), "staff")


def situation_of(out: NodeOutput) -> Situation:
    """Where the conversation stands, by the state and the ledger."""
    state, ledger = out.state, out.ledger
    asked, errand, topic = state.get("asked"), state.get("errand"), state.get("topic")
    meant = stays.bookings_meant(out)
    booking = meant[0] if len(meant) == 1 else None
    hold = stays.hold_request(out, booking) if booking else None
    # A hold is changed whole, with its other beds and any child who stays free.
    party = hold.terms["guests"] if hold else (booking and booking.guests) or 1
    question = topic if topic and node_for(topic) == "supervisor" else None
    matter = out.with_staff()
    earlier = [line["text"] for line in state["messages"][:-1] if line["role"] != "guest"]

    @cache
    def answering_guide(text: str) -> str | None:
        if state["emergency"]:
            return None
        found = out.context.readers().finder().find(text, guide=None, now=ledger.now())
        return found[0].fact.guide if found and found[0].score >= _PLAIN_ANSWER else None

    return Situation(
        house=out.house,
        today=out.tonight,
        emergency=state["emergency"],
        asked=asked["about"] if asked else None,
        pending=reading_of(asked["part"]) if asked and "part" in asked else None,
        errand=errand["intent"] if errand else None,
        draft=stays.known_details(state),
        month=date.fromisoformat(errand["month"]) if errand and "month" in errand else None,
        children=tuple(errand.get("children", ())) if errand else (),
        offer=_offer(errand),
        booked=booking.stay.details(party) if booking else None,
        has_stay=bool(out.stays_ahead()),
        holding=hold is not None,
        names_booking=state.get("named_bookings") is not None,
        waiting=tuple(ledger.requests.get(each).subject for each in state.get("open_requests", [])),
        with_staff=matter.subject if isinstance(matter, Request) else matter.kind if matter else None,
        last_route=topic["route"] if topic else None,
        last_question=question.get("after", question["text"]) if question else None,
        desk_said=(asked and asked.get("text")) or (earlier[-1] if earlier else ""),
        answering_guide=answering_guide,
    )


def _offer(errand: Errand | None) -> Offer | None:
    if not errand or errand["intent"] == "cancel" or not (terms := errand.get("offer")):
        return None
    details = stay_in(terms).details(terms["guests"])
    return Offer(
        details, tuple(terms.get("kinds", ())), Decimal(terms["price"]), tuple(terms.get("numbers", ()))
    )


def act_of(out: NodeOutput, part: Part) -> Act:
    """A part that has no act is read now, as what its route says it is."""
    return stored_act(part) or act_for(reading_of(part), situation_of(out))
