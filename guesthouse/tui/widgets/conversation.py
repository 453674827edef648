"""The conversation (what was said, what waits its turn, what the model drafts) and its message box."""

from collections.abc import Sequence
from datetime import date
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.widgets import OptionList, TextArea

from guesthouse.domain.channels import Reply, channel_title
from guesthouse.domain.conversation import Message
from guesthouse.tui import keys
from guesthouse.tui.language import current_language, tr
from guesthouse.tui.text import (
    ACCENT,
    BAD,
    MUTED,
    WARNING,
    WORDS,
    Row,
    Sheet,
    clock,
    fitted,
    inert,
    muted,
    text,
    worded,
)
from guesthouse.tui.view_model import SUGGESTIONS, RunningTurn, ViewModel
from guesthouse.tui.widgets.controls import Chip, TextBox

_COLOURS = {"guest": "bold $text-secondary", "assistant": ACCENT, "staff": "bold $text-accent"}
_REPLY_COLOURS = {"review": WARNING, "waiting": WARNING, "failed": BAD}
# Messages that scroll out of the page stay mounted up to this many more, so a reader keeps their place.
_SLACK = 40


def said(role: str, by: str | None, words: str, when: str) -> list[Row]:
    name = f" {by}" if by else ""
    return [Row(text((tr(role.title()), _COLOURS[role]), (f"{name} · {when}", MUTED))), Row(text(words))]


def _rows(message: Message, reply: Reply | None, today: date) -> list[Row]:
    rows = said(message.role, message.by, message.text, clock(message.at, today))
    if beside := message.for_staff(current_language()):
        rows.append(Row(text((f"{tr(message.english_label)}: ", WARNING), beside)))
    if reply:
        if reply.text != message.text:
            rows.append(Row(text((WORDS["review"]["edited"].format(by=reply.by), WARNING), " ", reply.text)))
        state = WORDS["replies"][reply.state].format(channel=channel_title(reply.channel))
        rows.append(Row(text((f"{state} {tr(reply.problem or '')}", _REPLY_COLOURS.get(reply.state, MUTED)))))
    return rows


class Draft(Sheet):
    """The model's draft as it streams. It is unchecked, so it cannot be selected and copied."""

    ALLOW_SELECT = False


class Conversation(VerticalScroll):
    def __init__(self) -> None:
        super().__init__(classes="panel")
        self._bubbles: dict[int, Sheet] = {}
        self._replies: dict[int | None, Reply] = {}
        self._messages: dict[int, Message] = {}
        self._showing: object = None
        self._queued: list[Sheet] = []

    def compose(self) -> ComposeResult:
        # An anchored scroller would push a short page to the bottom, so the page is never short.
        with Vertical(id="page"):
            with Vertical(id="welcome"):
                yield Sheet(id="greeting")
                lines = (
                    fitted(worded((each["shows"], ACCENT)), 12) + text(each["text"]) for each in SUGGESTIONS
                )
                yield OptionList(*lines, id="suggestions", compact=True)
                yield Chip("New guest", "open('new_guest')", id="new_guest", classes="main")
            yield Chip("Show earlier messages", "earlier")
            yield Vertical(id="said")
            yield Vertical(id="queued")
            yield Draft(id="draft", classes="bubble")

    def show(self, view: ViewModel, running: RunningTurn | None) -> None:
        guest = view.guest
        taken = f" · taken over by {guest.taken_by}, assistant silent" if guest and guest.taken_by else ""
        self.border_title = worded("Conversation", (" · as it was" if view.past else taken, WARNING))
        self._welcome(view)
        self.query_one("#earlier").display = view.earlier
        showing = (guest and (guest.id, guest.branch), view.past)
        if showing != self._showing:
            self._showing = showing
            self._drop(list(self._bubbles))
            self.anchor()  # It stays at the end as it grows, until the reader scrolls away.
        self._show_replies(view)
        self._show_messages(view.messages, view.today)
        self._show_queue(view, running)
        self._show_draft(running)

    def reply_in_view(self, messages: Sequence[Message]) -> str | None:
        """The last that begins above the foot of the panel, as it was edited if it was."""
        scrolled = self.region.area and not self.is_vertical_scroll_end
        foot = (
            self.scroll_y + self.scrollable_content_region.height - self.query_one("#said").virtual_region.y
        )
        for each in reversed(messages):
            bubble = self._bubbles.get(each.id)
            if each.role != "guest" and not (
                scrolled and (bubble is None or bubble.virtual_region.y >= foot)
            ):
                return self._replies.get(each.id, each).text
        return None

    def _welcome(self, view: ViewModel) -> None:
        empty = self.query_one("#welcome").display = not (view.messages or view.queued or view.past)
        if not empty:
            return
        # The suggestions are about the sample, and an owner's guest is real: no click may speak for them.
        self.query_one(OptionList).display = view.guest is not None and view.is_sample
        self.query_one("#new_guest").display = view.guest is None
        words = WORDS["welcome"]
        to_write = words["guest" if view.is_sample else "own_guest"]
        invitation = to_write.format(guest=view.guest.name) if view.guest else words["nobody"]
        title = Row(worded((f"The front desk of {view.house.name}", "bold")))
        self.query_one("#greeting", Sheet).show([title, Row(), muted(invitation)])

    def _show_replies(self, view: ViewModel) -> None:
        """A message's words never change, but its Thai comes later, as does its fate on its channel."""
        before, self._replies = self._replies, {reply.message: reply for reply in view.replies}
        shown, self._messages = self._messages, {each.id: each for each in view.messages}
        for each in view.messages:
            reply = self._replies.get(each.id)
            if each.id in self._bubbles and (each, reply) != (shown.get(each.id), before.get(each.id)):
                self._bubbles[each.id].show(_rows(each, reply, view.today))

    def _show_messages(self, messages: Sequence[Message], today: date) -> None:
        holder, first = self.query_one("#said"), messages[0].id if messages else 0
        older = [number for number in self._bubbles if number < first]
        if first not in self._bubbles or len(older) > _SLACK or self.is_vertical_scroll_end:
            self._drop(older)
        top = min(self._bubbles, default=0)
        new = {
            each.id: Sheet(_rows(each, self._replies.get(each.id), today), classes=f"bubble {each.role}")
            for each in messages
            if each.id not in self._bubbles
        }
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
            state = tr("being answered" if running and number == 0 else "queued")
            self._queued[number].show(said(each.role, each.by, each.text, state))
            self._queued[number].set_classes(f"bubble {each.role}")

    def _show_draft(self, running: RunningTurn | None) -> None:
        draft = self.query_one(Draft)
        draft.display = bool(running and running.drafts)
        rows = [muted(words) for _, words in sorted(running.drafts.items())] if running else []
        draft.show([Row(worded(("Draft", WARNING), (" · not checked, not sent · Esc stops", MUTED))), *rows])


class Composer(TextBox, inherit_bindings=False):
    # TextArea's own F-keys would put the footer out of order.
    BINDINGS: ClassVar[list[BindingType]] = [
        *(each for each in Binding.make_bindings(TextArea.BINDINGS) if each.key not in keys.TAKEN),
        *keys.IN_MESSAGE_BOX,
    ]

    def __init__(self) -> None:
        super().__init__(highlight_cursor_line=False, placeholder=WORDS["speaker"]["guest_example"])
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
        role, words = "staff" if staff else "guest", WORDS["speaker"]
        self.placeholder = inert(
            words["past_example" if view.past else f"{role}_example"].format(guest=guest)
        )
        self._in_transcript = next((each.text for each in reversed(view.messages) if each.role == role), "")
        self.set_class(staff is not None, "staff")
        self.border_title = text(f"{words[role]} · {staff or guest}" if guest else words[role])

    @property
    def unsent(self) -> dict[str | None, str]:
        """By guest."""
        return self._unsent | {self._guest: self.text}

    def restore(self, unsent: dict[str | None, str], guest: str | None) -> None:
        self._unsent, self._guest = unsent, guest
        self._fill(unsent.pop(guest, ""))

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

    def action_new_line(self) -> None:
        self.insert("\n")

    def action_recall(self) -> None:
        if self.text:
            self.action_cursor_up()
        else:
            self._fill(self._sent.get(self._guest, self._in_transcript))

    def _fill(self, words: str) -> None:
        self.text = words
        self.move_cursor(self.document.end)
