"""The agent's tools. They only read, and only what this guest may see."""

from collections.abc import Callable
from datetime import date, timedelta

from langgraph.runtime import Runtime

from guesthouse.domain.guides import Fact
from guesthouse.domain.offers import choose_rooms, price_of
from guesthouse.domain.stay import Stay
from guesthouse.graph import answers
from guesthouse.graph.clerk import Clerk
from guesthouse.graph.context import Context
from guesthouse.graph.flows.details import known_details
from guesthouse.graph.flows.looking_up import stays_ahead
from guesthouse.graph.memory import recall
from guesthouse.graph.reports import booking_report
from guesthouse.graph.state import AgentStep, State, Update
from guesthouse.text.diet import Diet
from guesthouse.text.grammar.stays import read_stay

_MOST_DAYS_NAMED = 4


def tools(state: State, runtime: Runtime[Context]) -> Update:
    *earlier, step = state["agent_steps"]
    diet = recall(runtime.store, runtime.context.guest.id).diet
    return {"agent_steps": [*earlier, TOOLS[step["tool"]](Clerk(state, runtime.context), step, diet)]}


def search_guides(clerk: Clerk, step: AgentStep, diet: Diet) -> AgentStep:
    part = clerk.state["parts"][step["part"]]

    def search(query: str) -> list[Fact]:
        found = clerk.context.readers().finder.find(
            query, guide=part["route"], now=clerk.ledger.now(), diet=diet
        )
        return [match.fact for match in found if answers.may_be_told(clerk, match.fact)]

    facts = search(part["text"])
    # The model may narrow the guest's words, but not swap the subject.
    if not facts and step["query"] and step["query"].casefold() in part["text"].casefold():
        facts = search(step["query"])
    findings = [_during_stay(clerk, facts[0])] if facts and facts[0].days else []
    result = [*answers.texts_of(facts, clerk.state["language"]), *findings]
    return step | {"facts": [fact.id for fact in facts], "result": result, "findings": findings}


def read_bookings(clerk: Clerk, step: AgentStep, _: Diet) -> AgentStep:
    return step | {"result": [booking_report(clerk.voice, booking) for booking in stays_ahead(clerk)]}


def check_availability(clerk: Clerk, step: AgentStep, _: Diet) -> AgentStep:
    """Of nights that the guest has not booked. Code picks them, since a model's would be a guess."""
    booked = stays_ahead(clerk)
    stay = _staying_on(clerk, booked[0].stay) if booked else _stay_meant(clerk)
    if stay is None or stay.nights > clerk.house.max_nights:
        return step | {"result": []}
    guests = (booked[0].guests if booked else known_details(clerk.state).guests) or 1
    rooms = choose_rooms(clerk.house, clerk.ledger.bookings.free(clerk.house.rooms, stay), stay, guests)
    kinds, price = clerk.voice.rooms([room.kind for room in rooms]), price_of(clerk.house, rooms, stay)
    findings = [clerk.voice("agent.free" if rooms else "agent.full", stay=stay, rooms=kinds, price=price)]
    return step | {"result": findings, "findings": findings}


TOOLS: dict[str, Callable[[Clerk, AgentStep, Diet], AgentStep]] = {
    tool.__name__: tool for tool in (search_guides, check_availability, read_bookings)
}


def _stay_meant(clerk: Clerk) -> Stay | None:
    """The dates in the message, else the guest's booking, else those that they have been asking about."""
    text = clerk.state["incoming"]["text"]
    named = read_stay(text, today=clerk.today, day_first=clerk.house.day_first).details
    spoken_of = [
        Stay(details.check_in, details.check_out) if details.check_in and details.check_out else None
        for details in (named, known_details(clerk.state))
    ]
    return spoken_of[0] or next((booking.stay for booking in stays_ahead(clerk)), spoken_of[1])


def _days_on(clerk: Clerk, fact: Fact, stay: Stay) -> list[date]:
    return [
        day
        for day in (*stay.each_night(), stay.check_out)
        if day.weekday() in fact.days and day >= clerk.today
    ]


def _during_stay(clerk: Clerk, fact: Fact) -> str:
    stay = _stay_meant(clerk)
    if stay is None:
        return clerk.voice("agent.no_dates")
    days = _days_on(clerk, fact, stay)
    if days == [stay.check_out]:
        return clerk.voice("agent.last_day", day=stay.check_out)
    named = clerk.voice.listed(days[:_MOST_DAYS_NAMED])
    return clerk.voice("agent.during" if days else "agent.outside", days=named, stay=stay)


def _staying_on(clerk: Clerk, stay: Stay) -> Stay | None:
    """The extra nights that would let the guest catch what the guides turned up, if they would miss it."""
    found = [fact for step in clerk.state["agent_steps"] for fact in step.get("facts", [])]
    fact = next(iter(answers.facts_named(clerk.house, found)), None)
    if fact is None or not fact.days or set(_days_on(clerk, fact, stay)) - {stay.check_out}:
        return None
    wait = min((weekday - stay.check_out.weekday()) % 7 for weekday in fact.days)
    return Stay(stay.check_out, stay.check_out + timedelta(wait + 1))
