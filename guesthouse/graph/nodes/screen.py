"""Takes a message in: records it, translates it if need be, and notes what every later node needs."""

from typing import Literal

from langgraph.runtime import Runtime

from guesthouse.domain.text import LANGUAGES
from guesthouse.graph.context import Context
from guesthouse.graph.flows.lookup import claim_bookings
from guesthouse.graph.memory import Memory, recall, remember
from guesthouse.graph.state import State, Update
from guesthouse.graph.transcript import said
from guesthouse.graph.translation import into_english, out_of_english
from guesthouse.reading.unwrap import unquoted, unwrap
from guesthouse.text.diet import Diet, read_diet, read_retracted
from guesthouse.text.languages import detect_language

_NEW_TURN: Update = {
    **{"emergency": False, "named_bookings": None, "parts": [], "agent_steps": [], "decision": None},
    **{"assignments": None, "notes": None, "caused": None, "english": None},
}


def screen(state: State, runtime: Runtime[Context]) -> Update:
    context, incoming = runtime.context, state["incoming"]
    text, role, foreign = incoming["text"], incoming["role"], state.get("foreign")
    memory, english = recall(runtime.store, context.guest.id), None
    update = _NEW_TURN | {"taken_over": context.threads.guests.taken_by(context.guest.id) is not None}
    if role == "guest" and not incoming.get("failed"):
        words, is_alarming = unwrap(text, context.guest.name), context.readers().embedded.alarming_words
        shown, searched = detect_language(words), unquoted(text)
        foreign = None if shown in LANGUAGES or memory.chosen else foreign
        wordy = shown == "other" or (foreign and any(map(str.isalpha, words)))
        # No model call may hold the emergency numbers up.
        if wordy and not is_alarming(searched) and (translated := into_english(context, words)):
            foreign, english = translated
        learned = _learned(memory, english or words, shown)
        if learned != memory:
            remember(runtime.store, context.guest.id, memory := learned)
        update |= {"emergency": is_alarming(english or searched) is not None, "english": english}
        update["named_bookings"] = claim_bookings(context, _with_earlier_claim(state, text))
    elif role == "staff" and foreign and detect_language(text) != "other":
        sent = out_of_english(context, text, foreign)
        text, english = sent, text if sent != text else None
    if text:
        update |= said(state, context, role, text, incoming.get("by"), english)
    return update | {"language": memory.language or "en", "foreign": None if memory.chosen else foreign}


def after_screen(state: State) -> Literal["classify", "reply"]:
    silent = state["incoming"]["role"] == "staff" or state["taken_over"]
    return "reply" if silent and not state["emergency"] else "classify"


def _learned(memory: Memory, text: str, shown: str | None) -> Memory:
    language = memory.language if shown is None or memory.chosen else shown if shown in LANGUAGES else "en"
    stated, retracted = read_diet(text), read_retracted(text)
    diets = (memory.diet.diets | stated.diets) - retracted.diets
    allergies = (memory.diet.allergies | stated.allergies) - retracted.allergies
    return Memory(language, Diet(diets, allergies), memory.chosen)


def _with_earlier_claim(state: State, text: str) -> str:
    """The reference may have come in one message and the surname in the next."""
    asked = state.get("asked")
    if not asked or asked["about"] != "reference":
        return text
    earlier = [line["text"] for line in state["messages"] if line["role"] == "guest"]
    return "\n".join([*earlier[-1:], text])
