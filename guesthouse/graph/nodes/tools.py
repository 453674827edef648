"""The agent's tools. They only read, and only what this guest may see."""

from collections.abc import Callable
from datetime import timedelta

from langgraph.runtime import Runtime

from guesthouse.domain.guides import Fact
from guesthouse.domain.offers import choose_rooms, price_of
from guesthouse.domain.stay import Stay
from guesthouse.graph import answers
from guesthouse.graph.clerk import Clerk
from guesthouse.graph.context import Context
from guesthouse.graph.errands.details import known_details
from guesthouse.graph.errands.looking_up import stays_ahead
from guesthouse.graph.memory import recall
from guesthouse.graph.reports import booking_report
from guesthouse.graph.state import AgentStep, State, Update
from guesthouse.language.diet import Diet
from guesthouse.language.stays import read_stay


def tools(state: State, runtime: Runtime[Context]) -> Update:
    *earlier, step = state["agent_steps"]
    diet = recall(runtime.store, runtime.context.guest.id).diet
    return {"agent_steps": [*earlier, TOOLS[step["tool"]](Clerk(state, runtime.context), step, diet)]}


def search_guides(clerk: Clerk, step: AgentStep, diet: Diet) -> AgentStep:
    part = clerk.state["parts"][step["part"]]
    facts: list[Fact] = []
    # The guest's own words come first, so that a wayward query cannot swap the subject.
    for query in dict.fromkeys([part["text"], step["query"]]):
        if not facts and query and (query == part["text"] or query.casefold() in part["text"].casefold()):
            matches = clerk.context.readers().finder.find(
                query, guide=part["route"], now=clerk.ledger.now(), diet=diet
            )
            facts = [match.fact for match in matches if answers.may_be_told(clerk, match.fact)]
    findings = [_during_stay(clerk, facts[0])] if facts and facts[0].days else []
    result = [*answers.texts_of(facts, clerk.state["language"]), *findings]
    return step | {"facts": [fact.id for fact in facts], "result": result, "findings": findings}


def read_bookings(clerk: Clerk, step: AgentStep, _: Diet) -> AgentStep:
    return step | {"result": [booking_report(clerk.voice, booking) for booking in stays_ahead(clerk)]}


def check_availability(clerk: Clerk, step: AgentStep, _: Diet) -> AgentStep:
    """The dates are the guest's own, read by code: a model's would be a guess."""
    text = clerk.state["parts"][step["part"]]["text"]
    details = read_stay(text, today=clerk.today, day_first=clerk.house.day_first).details
    if not details.check_in:
        return step | {"result": []}
    stay = Stay(details.check_in, details.check_out or details.check_in + timedelta(1))
    free = clerk.ledger.bookings.free(clerk.house.rooms, stay)
    rooms = (
        choose_rooms(clerk.house, free, stay, details.guests or 1)
        if stay.nights <= clerk.house.max_nights
        else ()
    )
    kinds = clerk.voice.rooms([room.kind for room in rooms])
    price = price_of(clerk.house, rooms, stay)
    return step | {
        "result": [
            clerk.voice("agent.free" if rooms else "booking.full", stay=stay, rooms=kinds, price=price)
        ]
    }


TOOLS: dict[str, Callable[[Clerk, AgentStep, Diet], AgentStep]] = {
    tool.__name__: tool for tool in (search_guides, check_availability, read_bookings)
}


def _during_stay(clerk: Clerk, fact: Fact) -> str:
    details = known_details(clerk.state)
    planned = [Stay(details.check_in, details.check_out)] if details.check_in and details.check_out else []
    stay = next(iter([booking.stay for booking in stays_ahead(clerk)] or planned), None)
    if stay is None:
        return clerk.voice("agent.no_dates")
    days = [
        day
        for day in (*stay.each_night(), stay.check_out)
        if day.weekday() in fact.days and day >= clerk.today
    ]
    if days == [stay.check_out]:
        return clerk.voice("agent.last_day", day=stay.check_out)
    return clerk.voice(
        "agent.during" if days else "agent.outside", days=clerk.voice.listed(days[:4]), stay=stay
    )
