"""The two nodes that take a message in, before any route sees it."""

from dataclasses import replace
from typing import Literal

from guesthouse.domain import acts
from guesthouse.domain.text import LANGUAGES
from guesthouse.graph.claims import claim_booking, report_claim_limit
from guesthouse.graph.context import Memory, recall, remember
from guesthouse.graph.output import NodeOutput, node
from guesthouse.graph.parts import new_part, situation_of, with_act
from guesthouse.graph.state import Part, State, Update, node_for
from guesthouse.graph.translation import Translator
from guesthouse.reading.corrections import as_corrected, without_new_powers
from guesthouse.reading.model import reread
from guesthouse.reading.situation import Situation
from guesthouse.reading.unwrap import unquoted, unwrap
from guesthouse.reading.validate import Read, validate, with_worry
from guesthouse.text.diet import Diet, read_diet, read_retracted
from guesthouse.text.languages import detect_language

_NEW_TURN: Update = {
    **{"emergency": False, "named_bookings": None, "parts": [], "agent_steps": [], "decision": None},
    **{"assignments": None, "notes": None, "caused": None, "english": None, "claim_limit": None},
}


@node
def screen(out: NodeOutput) -> None:
    """Records the message, translates it if need be, and notes what every later node needs."""
    state, context, incoming = out.state, out.context, out.state["incoming"]
    text, role, foreign = incoming["text"], incoming["role"], state.get("foreign")
    memory, english = recall(out.store, out.guest), None
    out.set(**_NEW_TURN, taken_over=context.threads.guests.taken_by(out.guest) is not None)
    if role == "guest" and not incoming.get("failed"):
        said = incoming.get("read", text)
        words, is_alarming = unwrap(said, context.guest.name), context.readers().embedded.alarming_words
        shown, searched = detect_language(words), unquoted(text)
        foreign = None if shown in LANGUAGES or memory.chosen else foreign
        wordy = shown == "other" or (foreign and any(map(str.isalpha, words)))
        # No model call may hold the emergency numbers up.
        if wordy and not is_alarming(searched) and (translated := Translator.of(context).from_guest(words)):
            foreign, english = translated
        learned = _learned(
            memory, english or words, shown or (None if memory.language else incoming.get("language"))
        )
        if learned != memory:
            remember(out.store, out.guest, memory := learned)
        out.set(emergency=is_alarming(english or searched) is not None, english=english)
        claim_booking(out, said)
    elif role == "staff" and foreign and detect_language(text) != "other":
        sent = Translator.of(context).into(foreign, text)
        text, english = sent, text if sent != text else None
    if text:
        out.record(role, text, incoming.get("by"), english)
    out.set(language=memory.language or "en", foreign=None if memory.chosen else foreign)


def after_screen(state: State) -> Literal["classify", "reply"]:
    silent = state["incoming"]["role"] != "guest" or state["taken_over"]
    return "reply" if silent and not state["emergency"] else "classify"


@node
def classify(out: NodeOutput) -> None:
    """Reads the message into acts, once. No later node parses it again."""
    state, context, incoming = out.state, out.context, out.state["incoming"]
    if incoming.get("failed"):
        part = Part(text=incoming["text"], route="staff", intent="", confidence=1.0, by="rule")
        return out.set(parts=[with_act(part, acts.Person("failed"))])
    if state["emergency"]:
        context.model.use(None)  # No model call may hold the numbers up.
    report_claim_limit(out)
    english, situation = state.get("english"), situation_of(out)
    said = incoming["text"] if state["emergency"] else incoming.get("read", incoming["text"])
    part = Part(text=incoming["text"], route="staff", intent="", confidence=1.0, by="rule")
    attached = [with_act(part, acts.Person("attachment"))] if "read" in incoming else []
    if attached and not said:
        return out.set(parts=attached)
    words = english or unwrap(said, context.guest.name)
    worry = context.readers().embedded.worrying_words(english or unquoted(incoming["text"]))
    read = with_worry(_read(out, words, situation), worry)
    if incoming.get("unseen"):
        read = [(each, acts.Person("answer") if isinstance(act, acts.Yes) else act) for each, act in read]
    parts = [new_part(reading, act, situation) for reading, act in read]
    if state["emergency"]:
        return out.set(parts=parts[:1] + attached if state["taken_over"] or attached else parts)
    topic = state.get("topic")
    parts = [part | {"told": topic.get("told", [])} if topic and "after" in part else part for part in parts]
    if code := next((act.code for _, act in read if isinstance(act, acts.Language)), None):
        remember(out.store, out.guest, replace(recall(out.store, out.guest), language=code, chosen=True))
        out.set(language=code, foreign=None)
        # The guest could not read the last answer, so it is given again.
        parts += [topic | {"told": []}] if topic and situation.last_question and len(parts) == 1 else []
    # A transfer slip is shown on the payment's own ticket.
    return out.set(parts=parts if any(isinstance(act, acts.Paid) for _, act in read) else parts + attached)


def _read(out: NodeOutput, words: str, situation: Situation) -> list[Read]:
    """Corrections come before the chat model, which is not asked about what they settle."""
    context, corrected = out.context, out.state["incoming"].get("corrected")
    own, learnt = context.readers().embedded.read(words, situation), context.threads.corrections.all()
    if out.state.get("english") and situation.asked == "confirm" and not any(each.plain for each in own):
        # A yes or a no can be lost in translation, and the encoder reads it in any language.
        first, *rest = context.readers().embedded.read(out.state["incoming"]["text"], situation)
        if first.plain and first.family in ("yes", "no") and not rest:
            own = [replace(first, text=words)]
    readings = context.readers().corrected(words, own, situation, learnt, out.ledger.now())
    if corrected and not situation.emergency:
        readings = as_corrected(words, readings, corrected)
    changed = readings != own
    readings = [reread(reading, situation, context.model.line) for reading in readings]
    if out.state.get("english"):  # Whoever labelled it, these are the model's words.
        readings = [replace(each, by="model") if each.by == "classifier" else each for each in readings]
    read = validate(readings, situation)
    return without_new_powers(read, validate(own, situation)) if changed else read


def after_classify(state: State) -> list[str]:
    return sorted({node_for(part) for part in state["parts"]}) or ["chat"]


def _learned(memory: Memory, text: str, shown: str | None) -> Memory:
    language = memory.language if shown is None or memory.chosen else shown if shown in LANGUAGES else "en"
    stated, retracted = read_diet(text), read_retracted(text)
    diets = (memory.diet.diets | stated.diets) - retracted.diets
    allergies = (memory.diet.allergies | stated.allergies) - retracted.allergies
    return Memory(language, Diet(diets, allergies), memory.chosen)
