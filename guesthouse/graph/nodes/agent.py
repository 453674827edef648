"""A bounded loop for a question about the guest's own stay: pick a read-only tool, read, go on, answer."""

from langgraph.runtime import Runtime

from guesthouse.graph import answers, prompts
from guesthouse.graph.clerk import Clerk
from guesthouse.graph.context import Context
from guesthouse.graph.edges import slices_for, to_reply
from guesthouse.graph.flows.looking_up import look_up
from guesthouse.graph.memory import recall
from guesthouse.graph.nodes.tools import TOOLS
from guesthouse.graph.state import AgentStep, Rejection, State, Update
from guesthouse.text.diet import Diet

_MOST_TOOL_STEPS = 3
_ANSWER = "answer"


def agent(state: State, runtime: Runtime[Context]) -> Update:
    clerk = Clerk(state, runtime.context)
    slices = slices_for(state, "agent")
    clerk.part = slices[0]
    question = " ".join(state["parts"][number]["text"] for number in slices)
    steps = state["agent_steps"]
    step = _next_step(clerk, question, steps)
    if step["tool"] == _ANSWER:
        step = _answer(clerk, question, steps, recall(runtime.store, runtime.context.guest.id).diet)
    return clerk.update | {"agent_steps": [*steps, step]}


def after_agent(state: State) -> list[str]:
    return to_reply(state) if state["agent_steps"][-1]["tool"] == _ANSWER else ["tools"]


def _next_step(clerk: Clerk, question: str, steps: list[AgentStep]) -> AgentStep:
    """The choice is JSON under a schema, so the model needs no tool calling of its own."""
    used = {step["tool"] for step in steps}
    choice: dict[str, str] = {}
    if len(steps) < _MOST_TOOL_STEPS and clerk.context.model.within_budget:
        choices = [tool for tool in TOOLS if tool not in used] + ([_ANSWER] if steps else [])
        fields: dict[str, object] = {"tool": {"type": "string", "enum": choices}}
        if "search_guides" in choices:  # No other tool takes a query, and writing one takes a second.
            fields["query"] = {"type": "string", "maxLength": 60}
        seen = prompts.next_tool(question, [(step["tool"], step.get("result", [])) for step in steps])
        choice = clerk.context.model.choose(prompts.AGENT, seen, fields, 60)
    if choice and choice["tool"] != _ANSWER:
        return AgentStep(part=clerk.part, tool=choice["tool"], query=choice.get("query", ""), by="model")
    # Whatever the model does or fails to do, the guides are searched before the guest is answered.
    tool = _ANSWER if "search_guides" in used else "search_guides"
    return AgentStep(part=clerk.part, tool=tool, query=question, by="rule")


def _answer(clerk: Clerk, question: str, steps: list[AgentStep], diet: Diet) -> AgentStep:
    context, language = clerk.context, clerk.state["language"]
    search = next(step for step in steps if step["tool"] == "search_guides")
    facts = answers.facts_named(clerk.house, search.get("facts", []))
    step = AgentStep(part=clerk.part, tool=_ANSWER, query=question, by="rule")
    if not facts:
        part = clerk.state["parts"][clerk.part]
        if part["route"] == "booking":
            look_up(clerk, part)
        else:
            answers.admit_not_knowing(clerk, question)
        return step
    texts = answers.texts_of(facts, language)
    rejected: list[Rejection] = []
    answer = clerk.voice.listed(texts, by="sentences")
    drafting = context.model.within_budget and answers.worth_drafting(
        context, facts, question, language, diet
    )
    while drafting:
        draft = answers.write_draft(context, clerk.part, texts, prompts.ABOUT_THE_FACTS, language, rejected)
        if draft is None:
            break
        if (objection := answers.objection(context, draft, texts, question, language, rejected)) is None:
            answer, step["by"] = draft, "model"
            break
        rejected.append({"draft": draft, "reason": objection.reason})
        drafting = objection.send_back
    # What was worked out about the guest's dates and about free rooms is said in code's words, not a model's.
    worked_out = [line for each in steps for line in each.get("findings", [])]
    answers.tell(clerk, clerk.voice.listed([answer, *worked_out], by="sentences"), facts, question, diet)
    return step | {"rejected": rejected}
