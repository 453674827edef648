"""The model picker."""

from textual.app import ComposeResult
from textual.widgets import OptionList

from guesthouse.desk.views import Status
from guesthouse.tui.screens.base import Dialog, Session
from guesthouse.tui.text import GOOD, MUTED, text
from guesthouse.tui.widgets.controls import Push, buttons, problem_line
from guesthouse.tui.widgets.sheet import Row, Sheet, aside

_NONE = "none"
_ABOUT = (
    "A model phrases the guides' answers and settles unclear messages. "
    "With none, the desk quotes the guides. Bookings and refunds work the same."
)
_HOW = "To get one: install Ollama, run `ollama pull qwen2.5:14b`, and look again."


class ModelsScreen(Dialog[None]):
    AUTO_FOCUS = "OptionList"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._names: list[str] = []

    def compose(self) -> ComposeResult:
        with self.frame("Model"):
            yield Sheet([aside(_ABOUT), Row(), aside(_HOW)], classes="about")
            yield OptionList(compact=True)
            yield problem_line()
            yield buttons(Push("Look again", "look"), Push("Close", "close"))

    def on_mount(self) -> None:
        self._list([])
        self.action_look()

    def action_look(self) -> None:
        self.say_problem("")
        self.perform(self.desk.installed_models, self._list)

    def _list(self, installed: list[str]) -> None:
        status, options = self.desk.status(), self.query_one(OptionList)
        current, self._names = (status and status.model) or _NONE, [*installed, _NONE]
        options.set_options(
            text(
                "No model" if name == _NONE else name,
                (" · quote the guides" if name == _NONE else "", MUTED),
                ("  in use" if name == current else "", GOOD),
            )
            for name in self._names
        )
        options.highlighted = self._names.index(current) if current in self._names else 0

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        name = self._names[event.option_index]
        self.submit(lambda: self.desk.use_model(name), self._chosen)

    def _chosen(self, status: Status) -> None:
        if status.model_notice and not status.model:
            self.say_problem(status.model_notice)
        else:
            self.finish(None)
