"""What is on the screen, and every key."""

from collections.abc import Iterator

from textual.app import ComposeResult
from textual.containers import VerticalScroll

from guesthouse.tui import keys
from guesthouse.tui.screens.base import Dialog
from guesthouse.tui.text import ACCENT, fitted, text
from guesthouse.tui.widgets.controls import Push, buttons, problem_line
from guesthouse.tui.widgets.sheet import Row, Sheet, aside

_PARTS = {
    "Conversation": "Type or paste what a guest wrote, and the assistant answers. A draft is the model at "
    "work: it is sent only if it passes a check against the guides.",
    "Needs staff": "Bookings and larger refunds wait for you in the inbox. The guest can chat on meanwhile.",
    "Graph": "The steps that a message goes through. Those taken are underlined, and the current one is lit.",
    "State": "What the graph knows. A + marks what just changed.",
    "Routing": "Each request in the message: its route, who chose it, the facts used, and the cost.",
    "History": "Each turn, which opens into its checkpoints. Choose one to see the desk as it was. "
    "“waits” marks a turn that ended waiting for staff.",
    "Fork": "Goes back to a checkpoint on a new branch, and leaves the old one as it is. "
    "You choose whether the ledger keeps or reverses what came after.",
}


class HelpScreen(Dialog[None]):
    AUTO_FOCUS = "VerticalScroll"

    def compose(self) -> ComposeResult:
        with self.frame("Help", "large"):
            with VerticalScroll():
                yield Sheet(_rows())
            yield problem_line()
            yield buttons(Push("Close", "close"))


def _row(name: str, words: str) -> Row:
    return Row(text(words), fitted(text((name, "bold")), 14))


def _rows() -> Iterator[Row]:
    yield Row(text(("The screen", ACCENT)))
    yield from (_row(name, words) for name, words in _PARTS.items())
    yield from (Row(), Row(text(("Keys", ACCENT))))
    for action in keys.ACTIONS:
        if action.keys:
            yield _row("  ".join(map(keys.key_name, action.keys)), f"{action.title:<17}{action.does}")
    yield from (Row(), Row(text(("In the message box", ACCENT))))
    yield from (_row(keys.key_name(binding.key), binding.description) for binding in keys.IN_MESSAGE_BOX)
    yield from (Row(), aside("Tab moves between controls. Every action has a button, and is in the Menu."))
