"""Everything that waits for staff, with the chosen item's card."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import Label, OptionList

from guesthouse.desk.views import Card, InboxItem, Turn
from guesthouse.domain.conversation import Message
from guesthouse.domain.errors import DeskError
from guesthouse.domain.house import House
from guesthouse.domain.money import ZERO, parse_amount
from guesthouse.tui import keys
from guesthouse.tui.language import current_language, tr
from guesthouse.tui.screens.base import Dialog, Session, error_message
from guesthouse.tui.screens.forms import FormScreen, counter_form
from guesthouse.tui.text import (
    GOOD,
    WORDS,
    Row,
    Sheet,
    as_typed,
    aside,
    labelled,
    text,
    worded,
)
from guesthouse.tui.widgets.controls import ActionButton, Dropdown, TextBox, TextInput, field, foot
from guesthouse.tui.widgets.inbox import card_rows, item_line, topic_name
from guesthouse.tui.widgets.payment import PaymentFields

_WORDS = WORDS["inbox"]
_NO_GUIDE = "No, only this guest gets it"
_SAVED_AS_IT_IS = "If saved, the next guest gets these exact words."
_EMPTY = "Nothing waits. Requests for approval and guests' tickets arrive here."
_MESSAGES_SEARCHED = 20


class InboxScreen(Dialog[str]):
    """The card changes only when staff ask, so a second click or Enter cannot decide another request."""

    AUTO_FOCUS = "#items"
    LISTS_INBOX = True
    BINDINGS: ClassVar[list[BindingType]] = [keys.COPY]

    def __init__(self, session: Session, first: str | None, known: Sequence[InboxItem]) -> None:
        """What is `known` to wait is listed at once: reading is slow while the desk starts."""
        super().__init__(session)
        self._wanted, self._known = first, list(known)
        self._items: list[InboxItem] | None = None
        """Those of the chosen topic."""
        self._lines: list[Content] = []
        self._topics: list[tuple[str, str]] = []
        self._told = ""
        self.card: Card | None = None
        self._guest: str | None = None

    def compose(self) -> ComposeResult:
        with self.frame("Inbox", "medium"):
            with Horizontal(id="desk"):
                with Vertical(id="queue"):
                    yield Dropdown([("", "")], id="topic")
                    yield OptionList(id="items", compact=True)
                with Vertical(id="card"):
                    with VerticalScroll(can_focus=False):
                        yield Sheet([aside("Loading…")], id="facts")
                    amount = field("", TextInput(id="amount"), "for-request")
                    amount.compose_add_child(Label(id="most"))
                    yield amount
                    note = TextInput(placeholder="optional; the guest reads it", id="note")
                    yield field("Note", note, "for-request")
                    yield PaymentFields()
                    ready = [(_WORDS["own_words"], ""), *((v, k) for k, v in _WORDS["replies"].items())]
                    yield field(_WORDS["ready"], Dropdown(ready, id="ready"), "for-ticket")
                    answer = TextBox(id="answer-text", compact=True, placeholder=tr("the guest reads this"))
                    yield field("Answer", answer, "for-ticket")
                    yield field("Save it", Dropdown([(tr(_NO_GUIDE), "")], id="guide"), "for-question")
                    yield Sheet([aside(_SAVED_AS_IT_IS)], classes="for-question")
                    # Clear of the next card's buttons, which a double click would otherwise reach.
                    yield ActionButton("Next item", "next", classes="main")
            yield from foot(
                ActionButton("Approve", "decide(True)", id="approve", classes="good for-request"),
                ActionButton("Decline", "decide(False)", id="decline", classes="bad for-request"),
                ActionButton(WORDS["counter"]["button"], "counter"),
                ActionButton(WORDS["payment"]["button"], "record_payment", classes="good for-payment"),
                ActionButton("Send answer", "answer", classes="good for-ticket"),
                ActionButton("Close ticket", "close_ticket", classes="for-ticket"),
                ActionButton(f"{WORDS['copy']['button']} {keys.key_for('copy_reply')}", "copy"),
                ActionButton("Open chat", "chat"),
            )

    def on_mount(self) -> None:
        if self._known:
            self._list(self._known)
        self.query_one("#next").display = False
        self._offer()

    async def load(self) -> None:
        items, wanted = await self.read(self.desk.inbox.items), self._wanted
        card, house = await self.read(lambda: (self._card_or_reason(wanted), self.desk.house))
        said = await self.read(lambda: self._said(card.item.guest)) if isinstance(card, Card) else []
        if wanted != self._wanted:
            return
        self._list(items)
        if isinstance(card, Card):
            self._show(card, house, said)
        elif card and not self.busy:
            self._clear([Row(worded(card))])
        elif self._guest is None:
            self._clear([aside("Choose an item." if self._items else _EMPTY)])
        self.query_one("#next").display = bool(self._items) and self._wanted is None

    def _card_or_reason(self, item: str | None) -> Card | str | None:
        try:
            return self.desk.inbox.card(item) if item else None
        except DeskError as gone:
            return error_message(gone)

    def _said(self, guest: str) -> list[Message]:
        """A card quotes the guest in English, and their Thai is kept with the messages."""
        if not guest or current_language() != "th":
            return []
        return self.desk.conversations.with_queue(guest, _MESSAGES_SEARCHED)[0]

    def _list(self, waiting: list[InboxItem]) -> None:
        """An urgent item is listed whatever the topic."""
        self._known, options, topic = waiting, self.query_one("#items", OptionList), self._topic(waiting)
        items, now = [item for item in waiting if item.urgent or topic in ("", item.about)], self.desk.now()
        lines = [item_line(item, now) for item in items]
        self.query_one(".frame").border_title = tr(f"Inbox · {len(waiting)} waiting" if waiting else "Inbox")
        if (items, lines) == (self._items, self._lines):
            return
        self._items, self._lines = items, lines
        with options.prevent(OptionList.OptionHighlighted):
            options.set_options(lines)
            options.highlighted = next((at for at, item in enumerate(items) if item.id == self._wanted), None)
        options.display = bool(items)

    def _topic(self, waiting: list[InboxItem]) -> str:
        """Offers the topics that wait, and returns the chosen one. It is dropped with its last item."""
        choice, counts = self.query_one("#topic", Dropdown), Counter(item.about for item in waiting)
        chosen = choice.chosen if choice.chosen in counts else ""
        topics = [(_WORDS["all_topics"].format(count=len(waiting)), "")]
        topics += [
            (_WORDS["topic"].format(topic=topic_name(t), count=n), t) for t, n in sorted(counts.items())
        ]
        if topics != self._topics:
            self._topics = topics
            with choice.prevent(Dropdown.Changed):
                choice.offer(topics, chosen)
        choice.display = bool(waiting)
        return chosen

    @on(Dropdown.Changed, "#topic")
    def _filtered(self) -> None:
        if self._items is not None:
            self._list(self._known)
            if self._wanted not in (None, *(item.id for item in self._items)):
                self.action_next()

    @on(Dropdown.Changed, "#ready")
    def _ready_chosen(self, event: Dropdown.Changed) -> None:
        """It is added to the answer, where staff can see it and change it before it goes."""
        if self.card and (words := self.card.ready.get(str(event.value))):
            answer = self.query_one("#answer-text", TextBox)
            answer.text = f"{answer.text} {words}".strip()
            answer.move_cursor(answer.document.end)
            answer.focus()
            self.query_one("#ready", Dropdown).value = ""

    def _show(self, card: Card, house: House, said: Sequence[Message]) -> None:
        self._told = ""
        before, self.card, self._guest = self.card, card, card.item.guest or None
        self.query_one("#facts", Sheet).show(card_rows(card, house, said))
        self.query_one("#most", Label).update(
            text(tr(f"at most {house.money(card.most)}") if card.most else "")
        )
        self.query_one(PaymentFields).show(card, house)
        self.query(".for-payment").set(display=bool(card.payable))
        if before and (before.item.id, before.attempt) == (card.item.id, card.attempt):
            return
        amount = card.item.amount
        self.query_one("#amount", TextInput).value = "" if amount is None else as_typed(amount)
        goes_back = card.item.kind in ("refund", "cancellation")
        self.query(".for-request > Label").first(Label).update(tr("Refund" if goes_back else "Price"))
        self.query_one("#note", TextInput).value = ""
        self.query_one(TextBox).clear()
        self.query_one("#guide", Dropdown).offer(
            [(tr(_NO_GUIDE), ""), *((tr(f"To the {g.name} guide"), g.name) for g in house.guides)]
        )
        self._offer("ticket" if card.item.kind == "ticket" else "request", teachable=card.teachable)

    def _clear(self, rows: list[Row], told: str = "") -> None:
        self.card, self._wanted, self._told = None, None, told
        self.query_one("#facts", Sheet).show(rows)
        self._offer()

    def _offer(self, kind: str | None = None, *, teachable: bool = False) -> None:
        self.query_one("#items" if self._items != [] else "#close").focus()
        self.query_one("#copy").display = bool(self._told)
        self.query_one("#chat").display = self._guest is not None
        self.query(".for-request").set(display=kind == "request")
        self.query_one("#counter").display = bool(self.card and self.card.item.kind in ("booking", "change"))
        if self.card and self.card.offered:  # Only the guest can accept it.
            self.query_one("#approve").display = False
            self.query(".field.for-request").first().display = False
        self.query(".for-ticket").set(display=kind == "ticket")
        self.query(".for-payment").set(display=bool(self.card and self.card.payable))
        self.query(".for-question").set(display=teachable)
        if self.card and not self.card.item.guest:  # A calendar's clash has nobody to answer.
            self.query(".for-ticket").exclude("#close_ticket").set(display=False)

    @on(OptionList.OptionHighlighted, "#items")
    @on(OptionList.OptionSelected, "#items")
    def _picked(self, event: OptionList.OptionMessage) -> None:
        self._open(event.option_index)

    def action_next(self) -> None:
        self.query_one("#items", OptionList).highlighted = 0
        self._open(0)

    def _open(self, at: int) -> None:
        if self._items and at < len(self._items):
            self._wanted = self._items[at].id
            self.say_problem("")
            self.reload()

    def action_copy(self) -> None:
        self.copy_reply(self._guest, self._told)

    def action_chat(self) -> None:
        self.finish(self._guest)

    def action_decide(self, approved: bool) -> None:
        typed, note = self.query_one("#amount", TextInput).value, self.query_one("#note", TextInput).value
        inbox, staff = self.desk.inbox, self.session.staff

        def decide(card: Card) -> Turn:
            amount = parse_amount(typed) if approved else None
            self.mind_language(card.item.guest, note)
            # An untouched amount is left to the desk, which knows what a kept effect already granted.
            changed = amount if amount != card.item.amount else None
            return inbox.decide(
                card.item.id, approved=approved, by=staff, amount=changed, note=note, attempt=card.attempt
            )

        self._settle("Approved" if approved else "Declined", decide)

    def action_counter(self) -> None:
        if (card := self.card) is None:
            return

        def offered(reply: str | None) -> None:
            if reply:
                outcome = Row(text((WORDS["counter"]["made"].format(request=card.item.id), GOOD)))
                self._clear(
                    [outcome, Row(), labelled("Guest", card.item.guest), labelled("Told", reply)], reply
                )
                self.reload()

        self.perform(
            lambda: counter_form(self.session, card),
            lambda form: self.app.push_screen(FormScreen(self.session, form), offered),
        )

    def action_answer(self) -> None:
        words, guide = self.query_one(TextBox).text, self.query_one("#guide", Dropdown).chosen or None

        def answer(card: Card) -> Turn:
            self.mind_language(card.item.guest, words)
            return self.desk.inbox.answer(card.item.id, words, by=self.session.staff, guide=guide)

        self._settle(f"Saved to the {guide} guide, and answered" if guide else "Answered", answer)

    def action_record_payment(self) -> None:
        fields, staff = self.query_one(PaymentFields), self.session.staff
        stay, typed = fields.stay, fields.typed

        def record(card: Card) -> Turn:
            amount = parse_amount(typed) if typed else ZERO
            return self.desk.payments.record(card.item.id, by=staff, amount=amount, seen=stay)

        self._settle(WORDS["payment"]["recorded"], record)

    def action_close_ticket(self) -> None:
        self._settle("Closed", lambda card: self.desk.inbox.close(card.item.id, by=self.session.staff))

    def _settle(self, verb: str, act: Callable[[Card], Turn | None]) -> None:
        card = self.card
        if card is None or card.item.id != self._wanted:
            return

        def settled(turn: Turn | None) -> None:
            if self._wanted in (None, card.item.id):
                reply = turn.reply if turn else ""
                told = labelled("Told", reply) if reply else aside("The guest was sent nothing.")
                outcome = Row(text((f"{tr(verb)} {card.item.id}", GOOD)))
                details = [Row(), labelled("Guest", card.item.guest), told] if card.item.guest else []
                self._clear([outcome, *details], reply)

        self.submit(lambda: act(card), settled)
