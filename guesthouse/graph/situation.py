"""Works out, from the state and the ledger, the situation that a message is read in."""

from decimal import Decimal
from functools import cache

from guesthouse.domain.acts import Act
from guesthouse.domain.ledger import Request
from guesthouse.domain.requests import stay_in
from guesthouse.graph.flows.details import details_of, known_details
from guesthouse.graph.flows.lookup import bookings_meant, hold_request, is_ahead, stays_ahead
from guesthouse.graph.output import NodeOutput
from guesthouse.graph.parts import node_for, reading_of, stored_act
from guesthouse.graph.state import Part
from guesthouse.reading.interpret import act_for
from guesthouse.reading.situation import Offer, Situation

_PLAIN_ANSWER = 0.8


def situation_of(out: NodeOutput) -> Situation:
    state, ledger = out.state, out.ledger
    asked, errand, topic = state.get("asked"), state.get("errand"), state.get("topic")
    meant = bookings_meant(out, lambda booking: is_ahead(out, booking))
    booking = meant[0] if len(meant) == 1 else None
    terms = errand.get("offer") if errand and errand["intent"] != "cancel" else None
    matter = out.with_staff()
    earlier = [line["text"] for line in state["messages"][:-1] if line["role"] != "guest"]

    @cache
    def answering_guide(text: str) -> str | None:
        if state["emergency"]:
            return None
        found = out.context.readers().finder.find(text, guide=None, now=ledger.now())
        return found[0].guide if found and found[0].score >= _PLAIN_ANSWER else None

    return Situation(
        house=out.house,
        today=out.tonight,
        emergency=state["emergency"],
        asked=asked["about"] if asked else None,
        pending=reading_of(asked["part"]) if asked and "part" in asked else None,
        errand=errand["intent"] if errand else None,
        draft=known_details(state),
        offer=Offer(
            details_of(stay_in(terms), terms["guests"]),
            tuple(terms.get("kinds", ())),
            Decimal(terms["price"]),
        )
        if terms
        else None,
        booked=details_of(booking.stay, booking.guests or 1) if booking else None,
        has_stay=bool(stays_ahead(out)),
        holding=booking is not None and hold_request(out, booking) is not None,
        names_booking=state.get("named_bookings") is not None,
        waiting=tuple(subject_of(ledger.requests.get(each)) for each in state.get("open_requests", [])),
        with_staff=subject_of(matter) if isinstance(matter, Request) else matter.kind if matter else None,
        last_route=topic["route"] if topic else None,
        last_question=topic.get("after", topic["text"])
        if topic and node_for(topic) == "supervisor"
        else None,
        desk_said=(asked and asked.get("text")) or (earlier[-1] if earlier else ""),
        answering_guide=answering_guide,
    )


def act_of(out: NodeOutput, part: Part) -> Act:
    """A part that has no act is read now, as what its route says it is."""
    return stored_act(part) or act_for(reading_of(part), situation_of(out))


def subject_of(request: Request) -> str:
    """What a guest would call it off by."""
    return str(request.terms.get("service", request.kind))
