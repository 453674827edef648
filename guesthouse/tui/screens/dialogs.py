"""The small dialogs that stand alone: the guest and model pickers, the help, and a deposit's QR code."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import OptionList, Static

from guesthouse.desk.payments import qr_text
from guesthouse.desk.views import Status
from guesthouse.domain.conversation import Guest
from guesthouse.tui import keys
from guesthouse.tui.language import tr
from guesthouse.tui.screens import forms
from guesthouse.tui.screens.base import Dialog, Session
from guesthouse.tui.text import (
    ACCENT,
    GOOD,
    MUTED,
    WARNING,
    WORDS,
    Row,
    Sheet,
    aside,
    counted,
    fitted,
    muted,
    padded,
    text,
    worded,
)
from guesthouse.tui.widgets.controls import ActionButton, TextInput, field, foot

_MOST_LISTED = 100
_NO_MODEL = "none"


class GuestsScreen(Dialog[str]):
    AUTO_FOCUS = "TextInput"
    BINDINGS: ClassVar[list[BindingType]] = [keys.PREVIOUS, keys.NEXT]

    def __init__(self, session: Session, current: str | None) -> None:
        super().__init__(session)
        self._current = current
        self._guests: list[Guest] | None = None
        self._listed: list[Guest] = []

    def compose(self) -> ComposeResult:
        with self.frame("Guests", "tall"):
            yield field("Search", TextInput(placeholder="part of a name, or a new one", id="search"))
            yield OptionList(compact=True)
            yield Sheet(id="count")
            yield from foot(ActionButton("New guest", "new", classes="main"))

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

        if typed := self.query_one(TextInput).value.strip():
            self.submit(lambda: self.desk.conversations.start(typed).name, self.finish)
        else:
            self.app.push_screen(forms.new_guest(self.session), started)

    def _highlighted(self) -> str | None:
        at = self.query_one(OptionList).highlighted
        return None if at is None else self._listed[at].name

    def _list(self, keep: str | None) -> None:
        wanted, options = self.query_one(TextInput).value.strip().casefold(), self.query_one(OptionList)
        found = [guest for guest in self._guests or () if wanted in guest.name.casefold()]
        self._listed = sorted(found, key=lambda guest: guest.name.casefold() != wanted)[:_MOST_LISTED]
        options.set_options(map(self._line, self._listed))
        if found:
            options.highlighted = next((at for at, guest in enumerate(self._listed) if guest.name == keep), 0)
        advice = ". " + tr("Type to narrow them down.") if len(found) > _MOST_LISTED else ""
        count = counted(len(found), "guest") + advice
        self.query_one("#count", Sheet).show(
            [muted(count) if found else aside("Nobody found. Enter adds a guest.")]
        )

    def _line(self, guest: Guest) -> Content:
        return fitted(text((guest.name, "bold" if guest.unread else "")), 32) + worded(
            (f"  {guest.waiting} waiting" if guest.waiting else "", WARNING),
            ("  unread" if guest.unread else "", ACCENT),
            ("  taken over" if guest.taken_by else "", MUTED),
            ("  open now" if guest.name == self._current else "", MUTED),
        )


class ModelsScreen(Dialog[None]):
    AUTO_FOCUS = "OptionList"
    _names: Sequence[str] = ()

    def compose(self) -> ComposeResult:
        with self.frame("Model"):
            words = WORDS["models"]
            yield Sheet([aside(words["about"]), Row(), aside(words["how"])], classes="about")
            yield OptionList(compact=True)
            yield from foot(ActionButton("Look again", "look"))

    def on_mount(self) -> None:
        self._list([])
        self.action_look()

    def action_look(self) -> None:
        self.say_problem("")
        self.perform(self.desk.installed_models, self._list)

    def _list(self, installed: list[str]) -> None:
        status, options = self.desk.status(), self.query_one(OptionList)
        current, self._names = (status and status.model) or _NO_MODEL, [*installed, _NO_MODEL]
        options.set_options(
            text(
                tr("No model") if name == _NO_MODEL else name,
                (tr(" · quote the guides") if name == _NO_MODEL else "", MUTED),
                (tr("  in use") if name == current else "", GOOD),
            )
            for name in self._names
        )
        options.highlighted = self._names.index(current) if current in self._names else 0

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        name = self._names[event.option_index]
        self.submit(lambda: self.desk.use_model(name), lambda status: self._chosen(name, status))

    def _chosen(self, name: str, status: Status) -> None:
        if status.model_notice and not status.model:
            self.say_problem(status.model_notice)
        else:
            self.session.model = name
            self.session.remember(self, model=name)
            self.finish(None)


class HelpScreen(Dialog[None]):
    AUTO_FOCUS = "VerticalScroll"

    def compose(self) -> ComposeResult:
        with self.frame("Help", "large"):
            with VerticalScroll():
                yield Sheet(_help_rows())
            yield from foot()


def _help_row(name: str, words: str) -> Row:
    return Row(text(words), fitted(text((name, "bold")), 18))


def _help_rows() -> Iterator[Row]:
    yield Row(worded(("The screen", ACCENT)))
    yield from (_help_row(tr(name), words) for name, words in WORDS["help"].items())
    yield from (Row(), Row(worded(("Keys", ACCENT))))
    for action in keys.ACTIONS:
        if action.keys:
            does = padded(tr(action.title), 17) + tr(action.does)
            yield _help_row("  ".join(map(keys.key_name, action.keys)), does)
    yield from (Row(), Row(worded(("In the message box", ACCENT))))
    yield from (
        _help_row(keys.key_name(binding.key), tr(binding.description)) for binding in keys.IN_MESSAGE_BOX
    )
    yield from (Row(), aside("Tab moves between controls. Every action has a button, and is in the Menu."))


class DepositScreen(Dialog[None]):
    # A scanner needs these colours in every theme, and the whole code on a screen of 24 lines.
    CSS = """
    DepositScreen .frame { width: 80; padding: 0 1; }
    DepositScreen #both, DepositScreen #beside { height: auto; }
    DepositScreen #code { width: auto; margin-right: 2; color: #ffffff; background: #000000; }
    DepositScreen #beside { width: 1fr; padding-top: 1; }
    """

    def __init__(self, session: Session, guest: str) -> None:
        super().__init__(session)
        self._guest = guest

    def compose(self) -> ComposeResult:
        with self.frame(WORDS["deposit"]["title"]), Horizontal(id="both"):
            yield Static(id="code", markup=False)
            with Vertical(id="beside"):
                yield Static(id="terms")
                yield from foot()

    async def load(self) -> None:
        words, house = WORDS["deposit"], await self.read(lambda: self.desk.house)
        due = next(iter(await self.read(lambda: self.desk.deposits.of_guest(self._guest))), None)
        code, terms = self.query_one("#code", Static), self.query_one("#terms", Static)
        code.display = bool(due and due.payload)
        if due is None:
            terms.update(text(words["none"].format(guest=self._guest)))
            return
        code.update(qr_text(due.payload) if due.payload else "")
        owed = words["due"].format(amount=house.money(due.amount), bookings=", ".join(due.bookings))
        scan = words["scan"].format(id=due.promptpay) if due.payload else ""
        terms.update(text(self._guest, "\n", (owed, "bold"), "\n\n", due.pay_to, "\n\n", (scan, MUTED)))
