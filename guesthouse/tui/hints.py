"""What a newcomer is offered: messages to try, and then the next step."""

from dataclasses import dataclass
from functools import cache

from guesthouse.text.words import data_file
from guesthouse.tui.keys import key_for
from guesthouse.tui.scene import Scene

# A house with more guests or messages than this has found its way around.
_FEW_GUESTS = 5
_FIRST_MESSAGES = 20


@dataclass(frozen=True)
class Suggestion:
    shows: str
    text: str
    needs_staff: bool = False


@dataclass(frozen=True)
class Hint:
    words: str
    button: str = ""
    action: str = ""


@cache
def suggestions() -> tuple[Suggestion, ...]:
    return tuple(Suggestion(**each) for each in data_file("suggestions")["suggestions"])


def next_step(scene: Scene) -> Hint | None:
    """Ask, review, fork. After a fork there is nothing left to point at."""
    guest, moment = scene.guest, scene.moment
    if guest is None or moment is None or scene.past or scene.guests > _FEW_GUESTS or scene.forked:
        return None
    if len(scene.messages) > _FIRST_MESSAGES:
        return None
    if "settle" in moment.path:
        return Hint("Now rewind, and decide it the other way.", f"Fork {key_for('fork')}", "fork")
    if moment.values.get("open_requests"):
        return Hint("You are the staff too. Review it, or chat on.")
    if guest.sample and len(scene.messages) <= 4 and not moment.values.get("asked"):
        return Hint("Next, something that needs staff.", "Ask for a refund", "try_approval")
    return None
