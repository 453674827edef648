"""Cuts the message into parts and gives each a route. The chat model is asked only about a real doubt."""

from langgraph.runtime import Runtime

from guesthouse.domain.text import in_language
from guesthouse.graph import prompts
from guesthouse.graph.clerk import Clerk
from guesthouse.graph.context import Context
from guesthouse.graph.edges import node_for
from guesthouse.graph.following import read_in_context
from guesthouse.graph.slicing import classified
from guesthouse.graph.state import Part, State, Update, by_rule


def classify(state: State, runtime: Runtime[Context]) -> Update:
    context, text = runtime.context, state["incoming"]["text"]
    if state["incoming"].get("failed"):
        return {"parts": [by_rule(text, "staff", "failed")]}
    if state["emergency"]:
        # No model call may hold the numbers up.
        context.model.do_without()
        return {"parts": _with_emergency(state, classified(Clerk(state, context), text))}
    parts = read_in_context(Clerk(state, context), text)
    parts = [_second_opinion(context, part) if part.get("unsure") else part for part in parts]
    parts = [part for part in parts if part["route"] != "other" or part.get("about_stay")] or parts[:1]
    topics = [part for part in parts if part["route"] != "other" and not part.get("unsure")]
    return {"parts": parts, "topic": topics[-1] if topics else state.get("topic")}


def after_classify(state: State) -> list[str]:
    return sorted({node_for(part) for part in state["parts"]}) or ["chat"]


def _with_emergency(state: State, parts: list[Part]) -> list[Part]:
    """The emergency first. Its ticket shows staff the whole message, so that needs no second one."""
    text = state["incoming"]["text"]
    alarm = [part for part in parts if part["route"] == "emergency"][:1]
    others = [part for part in parts if node_for(part) in ("booking", "refund", "supervisor")]
    alarm = alarm or [by_rule(text, "emergency", "")]
    return alarm if state["taken_over"] else [*alarm, *others]


def _second_opinion(context: Context, part: Part) -> Part:
    """The model picks between the classifier's best two. With no model, the guest is asked."""
    titles = {guide.name: in_language(guide.title, "en") for guide in context.house.guides}
    known = prompts.TOPICS | titles
    topics = {route: known[route] for route in (part["route"], part.get("runner_up")) if route in known}
    if len(topics) < 2:
        return part
    field = {"topic": {"type": "string", "enum": list(topics)}}
    route = context.model.choose(prompts.ROUTE, prompts.routing(part["text"], topics), field, 16).get("topic")
    if route is None:
        return part
    intent = part["intent"] if route == part["route"] else ""
    return Part(text=part["text"], route=route, intent=intent, confidence=part["confidence"], by="model")
