"""A bounded loop for a question about the guest's own stay: pick a read-only tool, read, go on, answer."""

from collections.abc import Callable
from datetime import date, timedelta

from langgraph.runtime import Runtime

from guesthouse.domain import acts
from guesthouse.domain.house import Fact, choose_rooms, price_of
from guesthouse.domain.stay import Stay, StayDetails
from guesthouse.graph import answers, prompts
from guesthouse.graph.context import Context
from guesthouse.graph.edges import slices_for, to_reply
from guesthouse.graph.filing import hand_over
from guesthouse.graph.flows.details import known_details
from guesthouse.graph.flows.lookup import look_up, stays_ahead
from guesthouse.graph.memory import recall
from guesthouse.graph.output import NodeOutput
from guesthouse.graph.parts import stored_act
from guesthouse.graph.reports import booking_report
from guesthouse.graph.state import AgentStep, Rejection, State, Update
from guesthouse.text.diet import Diet

_MOST_TOOL_STEPS = 3
_MOST_DAYS_NAMED = 4
_ANSWER = "answer"


def agent(state: State, runtime: Runtime[Context]) -> Update:
    out = NodeOutput(state, runtime.context)
    slices = slices_for(state, "agent")
    out.part = slices[0]
    question = " ".join(state["parts"][number]["text"] for number in slices)
    steps = state["agent_steps"]
    step = _next_step(out, question, steps)
    if step["tool"] == _ANSWER:
        step = _answer(out, question, steps, recall(runtime.store, runtime.context.guest.id).diet)
    return out.update | {"agent_steps": [*steps, step]}


def after_agent(state: State) -> list[str]:
    return to_reply(state) if state["agent_steps"][-1]["tool"] == _ANSWER else ["tools"]


def _next_step(out: NodeOutput, question: str, steps: list[AgentStep]) -> AgentStep:
    """The choice is JSON under a schema, so the model needs no tool calling of its own."""
    used = {step["tool"] for step in steps}
    choice: dict[str, str] = {}
    if len(steps) < _MOST_TOOL_STEPS and out.context.model.within_budget:
        choices = [tool for tool in TOOLS if tool not in used] + ([_ANSWER] if steps else [])
        fields: dict[str, object] = {"tool": {"type": "string", "enum": choices}}
        if "search_guides" in choices:  # No other tool takes a query, and writing one takes a second.
            fields["query"] = {"type": "string", "maxLength": 60}
        seen = prompts.next_tool(question, [(step["tool"], step.get("result", [])) for step in steps])
        choice = out.context.model.choose(seen, fields, 60)
    if choice and choice["tool"] != _ANSWER:
        return AgentStep(part=out.part, tool=choice["tool"], query=choice.get("query", ""), by="model")
    # Whatever the model does or fails to do, the guides are searched before the guest is answered.
    tool = _ANSWER if "search_guides" in used else "search_guides"
    return AgentStep(part=out.part, tool=tool, query=question, by="rule")


def _answer(out: NodeOutput, question: str, steps: list[AgentStep], diet: Diet) -> AgentStep:
    context, language = out.context, out.state["language"]
    search = next(step for step in steps if step["tool"] == "search_guides")
    facts = answers.facts_named(out.house, search.get("facts", []))
    step = AgentStep(part=out.part, tool=_ANSWER, query=question, by="rule")
    if not facts:
        part = out.state["parts"][out.part]
        if part["route"] == "booking":
            look_up(out, part)
        else:
            hand_over(out, "question", question)
        return step
    texts = answers.texts_of(facts, language)
    rejected: list[Rejection] = []
    answer = out.phrases.listed(texts, by="sentences")
    drafting = (
        context.model.within_budget
        and not out.state.get("foreign")
        and answers.worth_drafting(context, facts, question, language, diet)
    )
    while drafting:
        draft = answers.write_draft(context, out.part, texts, prompts.ABOUT_THE_FACTS, language, rejected)
        if draft is None:
            break
        if (objection := answers.objection(context, draft, texts, question, language, rejected)) is None:
            answer, step["by"] = draft, "model"
            break
        rejected.append({"draft": draft, "reason": objection.reason})
        drafting = objection.send_back
    # What was worked out about the guest's dates and about free rooms is said in code's words, not a model's.
    worked_out = [line for each in steps for line in each.get("findings", [])]
    answers.tell(out, out.phrases.listed([answer, *worked_out], by="sentences"), facts, question, diet)
    return step | {"rejected": rejected}


def tools(state: State, runtime: Runtime[Context]) -> Update:
    """They only read, and only what this guest may see."""
    *earlier, step = state["agent_steps"]
    diet = recall(runtime.store, runtime.context.guest.id).diet
    return {"agent_steps": [*earlier, TOOLS[step["tool"]](NodeOutput(state, runtime.context), step, diet)]}


def search_guides(out: NodeOutput, step: AgentStep, diet: Diet) -> AgentStep:
    part = out.state["parts"][step["part"]]

    def search(query: str) -> list[Fact]:
        found = out.context.readers().finder.find(query, guide=part["route"], now=out.ledger.now(), diet=diet)
        return [match.fact for match in found if answers.may_be_told(out, match.fact)]

    facts = search(part["text"])
    # The model may narrow the guest's words, but not swap the subject.
    if not facts and step["query"] and step["query"].casefold() in part["text"].casefold():
        facts = search(step["query"])
    findings = [_during_stay(out, facts[0])] if facts and facts[0].days else []
    result = [*answers.texts_of(facts, out.state["language"]), *findings]
    return step | {"facts": [fact.id for fact in facts], "result": result, "findings": findings}


def read_bookings(out: NodeOutput, step: AgentStep, _: Diet) -> AgentStep:
    return step | {"result": [booking_report(out.phrases, booking) for booking in stays_ahead(out)]}


def check_availability(out: NodeOutput, step: AgentStep, _: Diet) -> AgentStep:
    """Of nights that the guest has not booked. Code picks them, since a model's would be a guess."""
    booked = stays_ahead(out)
    stay = _staying_on(out, booked[0].stay) if booked else _stay_meant(out)
    if stay is None or stay.nights > out.house.max_nights:
        return step | {"result": []}
    guests = (booked[0].guests if booked else known_details(out.state).guests) or 1
    rooms = choose_rooms(out.house, out.ledger.bookings.free(out.house.rooms, stay), stay, guests)
    kinds, price = out.phrases.rooms([room.kind for room in rooms]), price_of(out.house, rooms, stay)
    findings = [out.phrases("agent.free" if rooms else "agent.full", stay=stay, rooms=kinds, price=price)]
    return step | {"result": findings, "findings": findings}


TOOLS: dict[str, Callable[[NodeOutput, AgentStep, Diet], AgentStep]] = {
    tool.__name__: tool for tool in (search_guides, check_availability, read_bookings)
}


def _stay_meant(out: NodeOutput) -> Stay | None:
    """The dates in the message, else the guest's booking, else those that they have been asking about."""
    parts = (part for part in out.state["parts"] if part.get("about_stay"))
    named = next(
        (act.dates for act in map(stored_act, parts) if isinstance(act, acts.Ask) and act.dates),
        StayDetails(),
    )
    spoken_of = [
        Stay(details.check_in, details.check_out) if details.check_in and details.check_out else None
        for details in (named, known_details(out.state))
    ]
    return spoken_of[0] or next((booking.stay for booking in stays_ahead(out)), spoken_of[1])


def _days_on(out: NodeOutput, fact: Fact, stay: Stay) -> list[date]:
    return [
        day for day in (*stay.each_night(), stay.check_out) if day.weekday() in fact.days and day >= out.today
    ]


def _during_stay(out: NodeOutput, fact: Fact) -> str:
    stay = _stay_meant(out)
    if stay is None:
        return out.phrases("agent.no_dates")
    days = _days_on(out, fact, stay)
    if days == [stay.check_out]:
        return out.phrases("agent.last_day", day=stay.check_out)
    named = out.phrases.listed(days[:_MOST_DAYS_NAMED])
    return out.phrases("agent.during" if days else "agent.outside", days=named, stay=stay)


def _staying_on(out: NodeOutput, stay: Stay) -> Stay | None:
    """The extra nights that would let the guest catch what the guides turned up, if they would miss it."""
    found = [fact for step in out.state["agent_steps"] for fact in step.get("facts", [])]
    fact = next(iter(answers.facts_named(out.house, found)), None)
    if fact is None or not fact.days or set(_days_on(out, fact, stay)) - {stay.check_out}:
        return None
    wait = min((weekday - stay.check_out.weekday()) % 7 for weekday in fact.days)
    return Stay(stay.check_out, stay.check_out + timedelta(wait + 1))
