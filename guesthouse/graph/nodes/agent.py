"""A bounded loop for a question about the guest's own stay: pick a read-only tool, read, go on, answer."""

from datetime import date, timedelta

from guesthouse.domain import acts
from guesthouse.domain.house import Fact, choose_rooms, price_of
from guesthouse.domain.stay import Stay
from guesthouse.domain.text import in_language
from guesthouse.graph import answers
from guesthouse.graph.context import PROMPTS
from guesthouse.graph.escalation import hand_over
from guesthouse.graph.flows.stays import known_details, look_up
from guesthouse.graph.output import NodeOutput, node
from guesthouse.graph.parts import stored_act
from guesthouse.graph.phrasebook import booking_report
from guesthouse.graph.state import AgentStep, State, slices_for, to_reply

_MOST_TOOL_STEPS = 3
_MOST_DAYS_NAMED = 4
_ANSWER = "answer"
# Given the guest's "will it be on while we're there?", a model says that it will. Code answers that part.
_ABOUT_THE_FACTS = "Tell me about it."


@node
def agent(out: NodeOutput) -> None:
    question, steps = " ".join(part["text"] for part in out.parts("agent")), out.state["agent_steps"]
    out.part = slices_for(out.state, "agent")[0]
    step = _next_step(out, question, steps)
    if step["tool"] == _ANSWER:
        step = _answer(out, question, steps)
    out.set(agent_steps=[*steps, step])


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
        seen = [f"{step['tool']}: {' '.join(step.get('result', [])) or 'nothing found'}" for step in steps]
        prompt = "\n".join([PROMPTS["agent"]["task"], f"Guest: {question}", *seen])
        choice = out.context.model.choose(prompt, fields, 60)
    if choice and choice["tool"] != _ANSWER:
        return AgentStep(part=out.part, tool=choice["tool"], query=choice.get("query", ""), by="model")
    # Whatever the model does or fails to do, the guides are searched before the guest is answered.
    tool = _ANSWER if "search_guides" in used else "search_guides"
    return AgentStep(part=out.part, tool=tool, query=question, by="rule")


def _answer(out: NodeOutput, question: str, steps: list[AgentStep]) -> AgentStep:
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
    drafts = answers.Drafts(out, facts, question, [])
    answer = drafts.texts
    drafting = out.context.model.within_budget and not out.state.get("foreign") and drafts.are_worthwhile()
    while drafting and (draft := drafts.write(_ABOUT_THE_FACTS)) is not None:
        if (status := drafts.judge(draft)) == "phrased":
            answer, step["by"] = [draft], "model"
        drafting = status == "drafting"
    # What was worked out about the guest's dates and about free rooms is said in code's words, not a model's.
    worked_out = [line for each in steps for line in each.get("findings", [])]
    answers.tell(out, out.phrases.sentences(*answer, *worked_out), facts, question)
    return step | {"rejected": drafts.rejected}


@node
def tools(out: NodeOutput) -> None:
    """They only read, and only what this guest may see."""
    *earlier, step = out.state["agent_steps"]
    out.set(agent_steps=[*earlier, TOOLS[step["tool"]](out, step)])


def search_guides(out: NodeOutput, step: AgentStep) -> AgentStep:
    part = out.state["parts"][step["part"]]

    def search(query: str) -> list[Fact]:
        return [each.fact for each in answers.search(out, part, query) if answers.may_be_told(out, each.fact)]

    facts = search(part["text"])
    # The model may narrow the guest's words, but not swap the subject.
    if not facts and step["query"] and step["query"].casefold() in part["text"].casefold():
        facts = search(step["query"])
    findings = [_during_stay(out, facts[0])] if facts and facts[0].days else []
    result = [*(in_language(fact.text, out.state["language"]) for fact in facts), *findings]
    return step | {"facts": [fact.id for fact in facts], "result": result, "findings": findings}


def read_bookings(out: NodeOutput, step: AgentStep) -> AgentStep:
    return step | {"result": [booking_report(out.phrases, booking) for booking in out.stays_ahead()]}


def check_availability(out: NodeOutput, step: AgentStep) -> AgentStep:
    """Of nights that the guest has not booked. Code picks them, since a model's would be a guess."""
    booked = out.stays_ahead()
    stay = _staying_on(out, booked[0].stay) if booked else _stay_meant(out)
    if stay is None or stay.nights > out.house.max_nights:
        return step | {"result": []}
    guests = (booked[0].guests if booked else known_details(out.state).guests) or 1
    in_dorm = any(room.shared and room.number == each.room for room in out.house.rooms for each in booked)
    suitable = [
        room for room in out.house.rooms if not room.shared or in_dorm or (guests == 1 and not booked)
    ]
    rooms = choose_rooms(out.house, out.ledger.bookings.free(suitable, stay), stay, guests)
    kinds, price = out.phrases.rooms([room.kind for room in rooms]), price_of(out.house, rooms, stay, guests)
    findings = [out.phrases("agent.free" if rooms else "agent.full", stay=stay, rooms=kinds, price=price)]
    return step | {"result": findings, "findings": findings}


TOOLS = {tool.__name__: tool for tool in (search_guides, check_availability, read_bookings)}


def _stay_meant(out: NodeOutput) -> Stay | None:
    """The dates in the message, else the guest's booking, else those that they have been asking about."""
    asks = (stored_act(part) for part in out.state["parts"] if part.get("about_stay"))
    named = next((act.dates.stay for act in asks if isinstance(act, acts.Ask) and act.dates), None)
    return named or next((booking.stay for booking in out.stays_ahead()), known_details(out.state).stay)


def _days_on(out: NodeOutput, fact: Fact, stay: Stay) -> list[date]:
    days = (*stay.each_night(), stay.check_out)
    return [day for day in days if day.weekday() in fact.days and day >= out.today]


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
