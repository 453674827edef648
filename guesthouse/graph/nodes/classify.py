"""Reads the message into acts, once. No later node parses it again."""

from dataclasses import replace

from langgraph.runtime import Runtime

from guesthouse.domain import acts
from guesthouse.graph.context import Context
from guesthouse.graph.memory import recall, remember
from guesthouse.graph.output import NodeOutput
from guesthouse.graph.parts import by_rule, new_part, node_for
from guesthouse.graph.situation import situation_of
from guesthouse.graph.state import State, Update
from guesthouse.reading.model import reread
from guesthouse.reading.unwrap import unwrap
from guesthouse.reading.validate import validate


def classify(state: State, runtime: Runtime[Context]) -> Update:
    context, incoming = runtime.context, state["incoming"]
    if incoming.get("failed"):
        return {"parts": [by_rule(incoming["text"], "staff", acts.Person("failed"))]}
    if state["emergency"]:
        context.model.do_without()  # No model call may hold the numbers up.
    english, situation = state.get("english"), situation_of(NodeOutput(state, context))
    readings = context.readers().embedded.read(
        english or unwrap(incoming["text"], context.guest.name), situation
    )
    readings = [reread(reading, situation, context.model.line) for reading in readings]
    if english:  # Whoever labelled it, these are the model's words.
        readings = [replace(reading, by="model") for reading in readings]
    read = validate(readings, situation)
    parts = [new_part(reading, act, situation) for reading, act in read]
    if state["emergency"]:
        return {"parts": parts[:1] if state["taken_over"] else parts}
    topic = state.get("topic")
    parts = [part | {"told": topic.get("told", [])} if topic and "after" in part else part for part in parts]
    for act in (act for _, act in read if isinstance(act, acts.Language)):
        memory = recall(runtime.store, context.guest.id)
        remember(runtime.store, context.guest.id, replace(memory, language=act.code, chosen=True))
        # The guest could not read the last answer, so it is given again.
        again = [topic | {"told": []}] if topic and situation.last_question and len(parts) == 1 else []
        return {"parts": [*parts, *again], "language": act.code, "foreign": None}
    return {"parts": parts}


def after_classify(state: State) -> list[str]:
    return sorted({node_for(part) for part in state["parts"]}) or ["chat"]
