"""Takes a message in: records it, and notes what every later node needs. No chat model."""

from typing import Literal

from langgraph.runtime import Runtime

from guesthouse.domain.text import LANGUAGES
from guesthouse.graph.claims import claim_bookings
from guesthouse.graph.context import Context
from guesthouse.graph.memory import Memory, recall, remember
from guesthouse.graph.state import State, Update
from guesthouse.graph.transcript import said
from guesthouse.text.diet import Diet, read_diet, read_retracted
from guesthouse.text.languages import detect_language

_NEW_TURN: Update = {
    **{"emergency": False, "named_bookings": None, "parts": [], "agent_steps": [], "decision": None},
    **{"assignments": None, "notes": None, "caused": None},
}


def screen(state: State, runtime: Runtime[Context]) -> Update:
    context, incoming = runtime.context, state["incoming"]
    text = incoming["text"]
    memory = recall(runtime.store, context.guest.id)
    update = _NEW_TURN | {"taken_over": context.threads.guests.taken_by(context.guest.id) is not None}
    if text:
        update |= said(state, context, incoming["role"], text, incoming.get("by"))
    if incoming["role"] == "guest" and not incoming.get("failed"):
        learned = _learned(memory, text)
        if learned != memory:
            remember(runtime.store, context.guest.id, memory := learned)
        update["emergency"] = context.readers().router.is_emergency(text)
        update["named_bookings"] = claim_bookings(context, _with_earlier_claim(state, text))
    return update | {"language": memory.language or "en"}


def after_screen(state: State) -> Literal["classify", "reply"]:
    silent = state["incoming"]["role"] == "staff" or state["taken_over"]
    return "reply" if silent and not state["emergency"] else "classify"


def _learned(memory: Memory, text: str) -> Memory:
    shown = detect_language(text)
    language = memory.language if shown is None else shown if shown in LANGUAGES else "en"
    stated, retracted = read_diet(text), read_retracted(text)
    diets = (memory.diet.diets | stated.diets) - retracted.diets
    allergies = (memory.diet.allergies | stated.allergies) - retracted.allergies
    return Memory(language, Diet(diets, allergies))


def _with_earlier_claim(state: State, text: str) -> str:
    """The reference may have come in one message and the surname in the next."""
    asked = state.get("asked")
    if not asked or asked["about"] != "reference":
        return text
    earlier = [line["text"] for line in state["messages"] if line["role"] == "guest"]
    return "\n".join([*earlier[-1:], text])
