"""Small talk gets a short, friendly line. A part that nobody could place gets a question back."""

from langgraph.runtime import Runtime

from guesthouse.graph.clerk import Clerk
from guesthouse.graph.context import Context
from guesthouse.graph.state import Part, State, Update, by_rule
from guesthouse.reading.answers import read_answer
from guesthouse.text.diet import speaks_of_own_diet


def chat(state: State, runtime: Runtime[Context]) -> Update:
    clerk = Clerk(state, runtime.context)
    doubts = [part for part in state["parts"] if part.get("unsure")]
    text = state["incoming"]["text"]
    if len(state["parts"]) <= 1 and speaks_of_own_diet(text):
        clerk.say("answer.noted")
    elif len(state["parts"]) <= 1 and state.get("named_bookings") is not None:
        _answer_claim(clerk, state["named_bookings"] or [])
    elif doubts:
        _ask_what_was_meant(clerk, doubts[0])
    else:
        intent = next((part["intent"] for part in clerk.parts("other")), "")
        clerk.say(f"chat.{'fine' if read_answer(text) else intent or 'offtopic'}", house=clerk.house.name)
    return clerk.update


def _answer_claim(clerk: Clerk, references: list[str]) -> None:
    """A message that only names a booking is a wish to see it."""
    for reference in references:
        clerk.set(booking=reference)
        clerk.note(booking=reference)
    if not references:
        lookup = by_rule("", "booking", "lookup")
        clerk.ask({"about": "reference", "part": lookup}, "booking.claim")


def _ask_what_was_meant(clerk: Clerk, part: Part) -> None:
    route = part["route"] if part["route"] != "other" else part.get("runner_up")
    if route in (None, "other"):
        clerk.say("chat.offtopic")
        return
    guide = clerk.house.guide(route or "")
    guess = part if route == part["route"] else part | {"route": route or "", "intent": ""}
    topic = guide.title if guide else clerk.voice(f"topic.{route}")
    clerk.ask({"about": "route", "part": guess}, "chat.unsure", topic=topic)
