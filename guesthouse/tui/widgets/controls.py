"""Textual's controls, one line high and with markup switched off."""

import unicodedata
from collections.abc import Iterable, Mapping

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.geometry import Size
from textual.widget import Widget
from textual.widgets import Button, Checkbox, Input, Label, RadioButton, RadioSet, Select, Static, TextArea

from guesthouse.domain.text import one_line
from guesthouse.tui.language import tr
from guesthouse.tui.text import ACCENT, MUTED, inert, text


class ActionButton(Button):
    """A button that Tab reaches. It runs an action of its screen's, or one named `app.`."""

    def __init__(self, label: str, action: str, *, id: str | None = None, classes: str = "") -> None:
        target = action if action.startswith("app.") else f"screen.{action}"
        super().__init__(text(tr(label)), action=target, id=id or action, classes=classes, compact=True)
        self.active_effect_duration = 0

    def relabel(self, label: str) -> None:
        """It is not translated here, because it may hold a name."""
        if str(self.label) != label:
            self.label = text(label)
            self.refresh(layout=True)


class Chip(ActionButton, can_focus=False):
    """A button on the front screen. A click leaves the focus in the message box."""


def _clear_of_cursor(example: str) -> str:
    """The cursor covers an example's first letter, and would part a Thai one from its marks."""
    return f" {example}" if example[1:] and unicodedata.category(example[1]) == "Mn" else example


async def _edit_in_order(field: Widget, event: events.Key) -> None:
    """Textual types a letter at once but runs a binding later, so quick letters would overtake Backspace."""
    active = None if event.is_printable else field.screen.active_bindings.get(event.key)
    if active and active.node is field and await field.app.run_action(active.binding.action, field):
        event.stop()
        event.prevent_default()


class TextInput(Input):
    def __init__(self, value: str = "", placeholder: str = "", *, id: str) -> None:
        super().__init__(one_line(value), tr(placeholder), id=id, compact=True)

    def validate_placeholder(self, example: str) -> str:
        return _clear_of_cursor(example)

    async def on_key(self, event: events.Key) -> None:
        await _edit_in_order(self, event)

    def on_paste(self, event: events.Paste) -> None:
        # Input's own handler comes next, and would keep escape sequences and drop all lines but the first.
        event.text = one_line(event.text)


class TextBox(TextArea):
    """Takes several lines of typed or pasted text."""

    def validate_placeholder(self, example: str) -> str:
        return _clear_of_cursor(example)

    async def on_key(self, event: events.Key) -> None:
        await _edit_in_order(self, event)

    def on_paste(self, event: events.Paste) -> None:
        # TextArea's own handler comes next, and would pass escape sequences to the terminal.
        event.text = inert(event.text)


class Radio(RadioButton):
    """Changes its mark when it is on. Textual's own changes only its colour."""

    @property
    def _button(self) -> Content:
        return text(("(•)", ACCENT) if self.value else ("( )", MUTED))


class RadioGroup(RadioSet):
    """One choice among `labels`, each known by its key."""

    def __init__(self, labels: Mapping[str, str], first: str, *, id: str) -> None:
        buttons = (Radio(label, key == first, id=f"{id}-{key}") for key, label in labels.items())
        super().__init__(*buttons, id=id, compact=True)

    @property
    def chosen(self) -> str:
        pressed = self.pressed_button or self.query(Radio).first()
        return str(pressed.id).removeprefix(f"{self.id}-")


class TickBox(Checkbox):
    """Changes its mark when it is on. Textual's own changes only its colour."""

    def __init__(self, value: bool, *, id: str) -> None:
        super().__init__(value=value, id=id, compact=True)

    def get_content_width(self, container: Size, viewport: Size) -> int:
        return self.render().cell_length

    def render(self) -> Content:
        return text("[x]" if self.value else "[ ]")


class Dropdown(Select[str]):
    def __init__(self, options: Iterable[tuple[str, str]], value: str | None = None, *, id: str) -> None:
        listed = _prompts(options)
        super().__init__(listed, value=listed[0][1] if value is None else value, allow_blank=False, id=id)
        self.compact = True

    @property
    def chosen(self) -> str:
        return str(self.value)

    def offer(self, options: Iterable[tuple[str, str]], value: str | None = None) -> None:
        self.set_options(_prompts(options))
        if value is not None:
            self.value = value
            self._watch_value(value)  # Select would keep the old label of a value that has not changed.


def _prompts(options: Iterable[tuple[str, str]]) -> list[tuple[Text, str]]:
    return [(Text(inert(label), no_wrap=True, overflow="ellipsis"), value) for label, value in options]


def field(label: str, control: Widget, classes: str = "") -> Horizontal:
    return Horizontal(Label(text(tr(label))), control, classes=f"field {classes}")


def foot(*buttons: ActionButton) -> ComposeResult:
    """How every dialog ends: the line for its problem, then its buttons and Close."""
    yield Static(id="problem", markup=False)
    yield Horizontal(*buttons, ActionButton("Close", "close"), classes="buttons")
