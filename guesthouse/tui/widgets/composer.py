"""The message box."""

from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.widgets import TextArea

from guesthouse.tui import keys
from guesthouse.tui.text import MUTED, inert, text
from guesthouse.tui.view_model import ViewModel


class Prose(TextArea):
    """Takes several lines of typed or pasted text."""

    def on_paste(self, event: events.Paste) -> None:
        # TextArea's own handler comes next, and would pass escape sequences to the terminal.
        event.text = inert(event.text)


class Composer(Prose, inherit_bindings=False):
    # TextArea's own F-keys would put the footer out of order.
    BINDINGS: ClassVar[list[BindingType]] = [
        *(each for each in Binding.make_bindings(TextArea.BINDINGS) if each.key not in keys.TAKEN),
        *keys.IN_MESSAGE_BOX,
    ]

    class Paged(Message):
        def __init__(self, direction: int) -> None:
            super().__init__()
            self.direction = direction

    def __init__(self) -> None:
        super().__init__(highlight_cursor_line=False, placeholder="Type or paste a message")
        self._guest: str | None = None
        self._unsent: dict[str | None, str] = {}
        self._sent: dict[str | None, str] = {}
        self._in_transcript = ""

    def turn_to(self, guest: str | None) -> None:
        """What was typed for one guest must not be sent as another, so it waits for their return."""
        if self._guest not in (None, guest):
            self._unsent[self._guest] = self.text
            self._fill(self._unsent.pop(guest, ""))
        self._guest = guest

    def show(self, view: ViewModel, staff: str | None) -> None:
        """With `staff`, it speaks for that member of staff, and else for the guest."""
        guest = view.guest.name if view.guest else None
        self.placeholder = "Fork to go on from here" if view.past else "Type or paste a message"
        role = "staff" if staff else "guest"
        self._in_transcript = next((each.text for each in reversed(view.messages) if each.role == role), "")
        self.set_class(staff is not None, "staff")
        self.border_title = text(f"Write as {role}", (f" · {staff or guest}" if guest else "", MUTED))

    def take(self) -> str:
        words = self._sent[self._guest] = self.text
        self.clear()
        return words

    def put_back(self, words: str, guest: str | None = None) -> None:
        """Ahead of anything that has been typed since."""
        if guest in (None, self._guest):
            self._fill("\n".join(filter(None, [words, self.text])))
        else:
            self._unsent[guest] = "\n".join(filter(None, [words, self._unsent.get(guest)]))

    async def _on_key(self, event: events.Key) -> None:
        # Handled in line with the letters: as a binding, Enter could overtake those typed just before it.
        if event.key == keys.SEND.key:
            event.stop()
            event.prevent_default()
            await self.run_action("screen.send")

    def action_new_line(self) -> None:
        self.insert("\n")

    def action_recall(self) -> None:
        if self.text:
            self.action_cursor_up()
        else:
            self._fill(self._sent.get(self._guest, self._in_transcript))

    def action_page(self, direction: int) -> None:
        self.post_message(self.Paged(direction))

    def _fill(self, words: str) -> None:
        self.text = words
        self.move_cursor(self.document.end)
