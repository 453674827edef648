"""The guest picker."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content
from textual.widgets import OptionList

from guesthouse.domain.conversation import Guest
from guesthouse.tui import keys
from guesthouse.tui.screens import forms
from guesthouse.tui.screens.base import Dialog, Session
from guesthouse.tui.text import ACCENT, MUTED, WARNING, counted, fitted, text
from guesthouse.tui.widgets.controls import Entry, Push, buttons, field, problem_line
from guesthouse.tui.widgets.sheet import Sheet, aside

_MOST_LISTED = 100


class GuestsScreen(Dialog[str]):
    AUTO_FOCUS = "Entry"
    BINDINGS: ClassVar[list[BindingType]] = [keys.PREVIOUS, keys.NEXT]

    def __init__(self, session: Session, current: str | None) -> None:
        super().__init__(session)
        self._current = current
        self._guests: list[Guest] | None = None
        self._listed: list[Guest] = []

    def compose(self) -> ComposeResult:
        with self.frame("Guests", "tall"):
            yield field("Search", Entry(placeholder="part of a name, or a new one", id="search"))
            yield OptionList(compact=True)
            yield Sheet(id="count")
            yield problem_line()
            yield buttons(Push("New guest", "new", classes="main"), Push("Close", "close"))

    async def load(self) -> None:
        guests = await self.read(self.desk.conversations.guests)
        if guests != self._guests:
            self._guests = guests
            self._list(keep=self._highlighted())

    def on_input_changed(self) -> None:
        self._list(keep=None)

    def on_input_submitted(self) -> None:
        if name := self._highlighted():
            self.finish(name)
        elif self._guests is not None:
            self.action_new()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.finish(self._listed[event.option_index].name)

    def action_move(self, step: int) -> None:
        options = self.query_one(OptionList)
        options.action_cursor_down() if step > 0 else options.action_cursor_up()

    def action_new(self) -> None:
        def started(name: str | None) -> None:
            if name:
                self.call_later(self.finish, name)

        if typed := self.query_one(Entry).value.strip():
            self.submit(lambda: self.desk.conversations.start(typed).name, self.finish)
        else:
            self.app.push_screen(forms.new_guest(self.session), started)

    def _highlighted(self) -> str | None:
        at = self.query_one(OptionList).highlighted
        return None if at is None else self._listed[at].name

    def _list(self, keep: str | None) -> None:
        wanted, options = self.query_one(Entry).value.strip().casefold(), self.query_one(OptionList)
        found = [guest for guest in self._guests or () if wanted in guest.name.casefold()]
        self._listed = sorted(found, key=lambda guest: guest.name.casefold() != wanted)[:_MOST_LISTED]
        options.set_options(map(self._line, self._listed))
        if found:
            options.highlighted = next((at for at, guest in enumerate(self._listed) if guest.name == keep), 0)
        count = counted(len(found), "guest") + (
            ". Type to narrow them down." if len(found) > _MOST_LISTED else ""
        )
        self.query_one("#count", Sheet).show([aside(count if found else "Nobody found. Enter adds a guest.")])

    def _line(self, guest: Guest) -> Content:
        return fitted(text((guest.name, "bold" if guest.unread else "")), 32) + text(
            (f"  {guest.waiting} waiting" if guest.waiting else "", WARNING),
            ("  unread" if guest.unread else "", ACCENT),
            ("  taken over" if guest.taken_by else "", MUTED),
            ("  open now" if guest.name == self._current else "", MUTED),
        )
