"""The conversation: what was said, what waits its turn, and what the model is drafting."""

from collections.abc import Sequence
from datetime import date

from textual.app import ComposeResult
from textual.containers import Vertical, VerticalScroll
from textual.message import Message as Posted
from textual.widgets import OptionList

from guesthouse.domain.conversation import Message
from guesthouse.tui.text import ACCENT, MUTED, WARNING, clock, fitted, text
from guesthouse.tui.view_model import RunningTurn, Suggestion, ViewModel
from guesthouse.tui.widgets.controls import Chip
from guesthouse.tui.widgets.sheet import Row, Sheet, aside

_COLOURS = {"guest": "bold $text-secondary", "assistant": ACCENT, "staff": "bold $text-accent"}
# Messages that scroll out of the page stay mounted up to this many more, so a reader keeps their place.
_SLACK = 40


def said(role: str, by: str | None, words: str, when: str) -> list[Row]:
    name = f" {by}" if by else ""
    return [Row(text((role.title(), _COLOURS[role]), (f"{name} · {when}", MUTED))), Row(text(words))]


def _bubble(message: Message, today: date) -> Sheet:
    rows = said(message.role, message.by, message.text, clock(message.at, today))
    if message.english:
        rows.append(Row(text((f"{message.english_label}: ", WARNING), message.english)))
    return Sheet(rows, classes=f"bubble {message.role}")


class Draft(Sheet):
    """It has not been checked, so it cannot be selected and copied."""

    ALLOW_SELECT = False


class Conversation(VerticalScroll):
    class Suggested(Posted):
        def __init__(self, text: str) -> None:
            super().__init__()
            self.text = text

    def __init__(self) -> None:
        super().__init__(classes="panel")
        self._bubbles: dict[int, Sheet] = {}
        self._showing: object = None
        self._suggestions: Sequence[Suggestion] = ()
        self._queued: list[Sheet] = []

    def compose(self) -> ComposeResult:
        # An anchored scroller would push a short page to the bottom, so the page is never short.
        with Vertical(id="page"):
            with Vertical(id="welcome"):
                yield Sheet(id="greeting")
                yield OptionList(id="suggestions", compact=True)
                yield Chip("New guest", "new_guest", classes="main")
            yield Chip("Show earlier messages", "earlier")
            yield Vertical(id="said")
            yield Vertical(id="queued")
            yield Draft(id="draft", classes="bubble")

    def show(self, view: ViewModel, running: RunningTurn | None, suggestions: Sequence[Suggestion]) -> None:
        guest = view.guest
        taken = f" · taken over by {guest.taken_by}, assistant silent" if guest and guest.taken_by else ""
        self.border_title = text("Conversation", (" · as it was" if view.past else taken, WARNING))
        self._welcome(view, suggestions)
        self.query_one("#earlier").display = view.earlier
        showing = (guest and (guest.id, guest.branch), view.past)
        if showing != self._showing:
            self._showing = showing
            self._drop(list(self._bubbles))
            self.follow()
        self._show_messages(view.messages, view.today)
        self._show_queue(view, running)
        self._show_draft(running)

    def follow(self) -> None:
        """Stays at the end as the conversation grows, until the reader scrolls away."""
        self.anchor()

    def page(self, direction: int) -> None:
        self.scroll_page_up(animate=False) if direction < 0 else self.scroll_page_down(animate=False)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.post_message(self.Suggested(self._suggestions[event.option_index].text))

    def _welcome(self, view: ViewModel, suggestions: Sequence[Suggestion]) -> None:
        empty = self.query_one("#welcome").display = not (view.messages or view.queued or view.past)
        if not empty:
            return
        options = self.query_one(OptionList)
        if suggestions != self._suggestions:
            self._suggestions = suggestions
            options.set_options(
                fitted(text((each.shows, ACCENT)), 12) + text(each.text) for each in suggestions
            )
            options.highlighted = 0
        options.display = view.guest is not None
        self.query_one("#new_guest").display = view.guest is None
        invitation = (
            f"You write as the guest, {view.guest.name}, and you approve as staff. "
            "Type below, or pick a message to try (click, or Shift+Tab and Enter):"
            if view.guest
            else "No guest has written yet. Add one, then type or paste what they sent."
        )
        title = Row(text((f"The front desk of {view.house.name}", "bold")))
        self.query_one("#greeting", Sheet).show([title, Row(), aside(invitation)])

    def _show_messages(self, messages: Sequence[Message], today: date) -> None:
        holder, first = self.query_one("#said"), messages[0].id if messages else 0
        older = [number for number in self._bubbles if number < first]
        if first not in self._bubbles or len(older) > _SLACK or self.is_vertical_scroll_end:
            self._drop(older)
        top = min(self._bubbles, default=0)
        new = {each.id: _bubble(each, today) for each in messages if each.id not in self._bubbles}
        if above := [bubble for number, bubble in new.items() if number < top]:
            holder.mount_all(above, before=0)
            self.release_anchor()
            self.call_after_refresh(self.scroll_to_widget, self._bubbles[top], animate=False)
        if below := [bubble for number, bubble in new.items() if number > top]:
            holder.mount_all(below)
        self._bubbles |= new

    def _drop(self, numbers: list[int]) -> None:
        if numbers:
            self.query_one("#said").remove_children([self._bubbles.pop(number) for number in numbers])

    def _show_queue(self, view: ViewModel, running: RunningTurn | None) -> None:
        while len(self._queued) > len(view.queued):
            self._queued.pop().remove()
        for number, each in enumerate(view.queued):
            if number == len(self._queued):
                self._queued.append(Sheet())
                self.query_one("#queued").mount(self._queued[-1])
            state = "being answered" if running and number == 0 else "queued"
            self._queued[number].show(said(each.role, each.by, each.text, state))
            self._queued[number].set_classes(f"bubble {each.role}")

    def _show_draft(self, running: RunningTurn | None) -> None:
        draft = self.query_one(Draft)
        draft.display = bool(running and running.drafts)
        rows = [aside(words) for _, words in sorted(running.drafts.items())] if running else []
        draft.show([Row(text(("Draft", WARNING), (" · not checked, not sent · Esc stops", MUTED))), *rows])
