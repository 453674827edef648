"""A dialog of labelled fields and one action."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from textual.app import ComposeResult
from textual.containers import VerticalScroll

from guesthouse.tui.screens.base import Dialog, Shift
from guesthouse.tui.widgets.controls import Choice, Entry, Push, buttons, field, problem_line
from guesthouse.tui.widgets.sheet import Sheet, aside, labelled

_LABEL = 12


@dataclass(frozen=True)
class Field:
    key: str
    label: str
    value: str = ""
    example: str = ""
    choices: Sequence[tuple[str, str]] = ()
    """Each as its label and its value."""


@dataclass(frozen=True)
class Form:
    title: str
    about: str
    fields: Sequence[Field]
    button: str
    act: Callable[[Mapping[str, str]], str]
    """Runs off the UI loop. What it returns is the dialog's result."""
    facts: Sequence[tuple[str, str]] = ()
    """What to know before filling it in, each as its label and its words."""


class FormScreen(Dialog[str]):
    AUTO_FOCUS = "Entry, Choice"

    def __init__(self, shift: Shift, form: Form) -> None:
        super().__init__(shift)
        self._form = form

    def compose(self) -> ComposeResult:
        with self.frame(self._form.title):
            with VerticalScroll(classes="body", can_focus=False):
                facts = [labelled(label, words, _LABEL) for label, words in self._form.facts]
                yield Sheet([*facts, aside(self._form.about)], classes="about")
                for each in self._form.fields:
                    if each.choices:
                        yield field(each.label, Choice(each.choices, each.value, id=each.key))
                    else:
                        yield field(each.label, Entry(each.value, each.example, id=each.key))
            yield problem_line()
            yield buttons(Push(self._form.button, "save", classes="main"), Push("Close", "close"))

    def on_input_submitted(self) -> None:
        # Forms about money have several fields, so Enter in one of them never commits it.
        self.action_save() if len(self._form.fields) == 1 else self.focus_next()

    def action_save(self) -> None:
        typed = {str(entry.id): entry.value.strip() for entry in self.query(Entry)}
        typed |= {str(choice.id): choice.chosen for choice in self.query(Choice)}
        self.submit(lambda: self._form.act(typed), self.finish)
