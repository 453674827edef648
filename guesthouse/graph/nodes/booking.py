"""Everything about a room: quoting, holding, changing, cancelling, looking up, and the extras."""

from langgraph.runtime import Runtime

from guesthouse.domain.text import one_line
from guesthouse.graph import afterthoughts
from guesthouse.graph.clerk import Clerk
from guesthouse.graph.context import Context
from guesthouse.graph.flows import cancelling, changing, looking_up, reserving, services
from guesthouse.graph.state import Part, State, Update

_ERRANDS = {"new": reserving, "change": changing, "cancel": cancelling}
_MESSAGES_KEPT, _WORDS_SHOWN = 4, 200


def booking(state: State, runtime: Runtime[Context]) -> Update:
    clerk = Clerk(state, runtime.context)
    words: dict[str, str] = {}
    for part in clerk.parts("booking"):
        words[part["intent"]] = f"{words.get(part['intent'], '')} {part['text']}".strip()
    for part in clerk.parts("booking"):
        if part["intent"] in words:
            _attend(clerk, part | {"text": words.pop(part["intent"])})
    if errand := clerk.update.get("errand"):
        said = [*errand.get("words", []), one_line(state["incoming"]["text"], _WORDS_SHOWN)]
        clerk.set(errand=errand | {"words": said[-_MESSAGES_KEPT:]})
    return clerk.update


def _attend(clerk: Clerk, part: Part) -> None:
    errand, asked = clerk.state.get("errand"), clerk.state.get("asked")
    match part["intent"]:
        case "yes" if errand and "offer" in errand and asked and asked["about"] == "confirm":
            _ERRANDS[errand["intent"]].accept(
                clerk, errand, "\n".join([*errand.get("words", []), part["text"]])
            )
        case "yes" | "continue" if errand:
            _ERRANDS[errand["intent"]].offer(clerk, errand, part["text"])
        case "no" if errand and errand["intent"] == "new":
            clerk.set(asked=None)
            clerk.say("booking.not_that")
        case "cancel" if errand and errand["intent"] == "new" and not looking_up.has_stay_ahead(clerk):
            _drop(clerk)
        case "no" | "drop":
            _drop(clerk)
        case "withdraw" | "add":
            afterthoughts.attend(clerk, part)
        case "cancel":
            cancelling.begin(clerk, part)
        case "change":
            changing.begin(clerk, part)
        case "lookup":
            looking_up.look_up(clerk, part)
        case "pickup" | "late_checkout":
            services.arrange(clerk, part)
        case _ if changing.is_afterthought(clerk, part["text"]):
            changing.begin(clerk, part)
        case _:
            reserving.begin(clerk, part)


def _drop(clerk: Clerk) -> None:
    clerk.set(errand=None, asked=None, stay=None)
    clerk.say("booking.dropped")
