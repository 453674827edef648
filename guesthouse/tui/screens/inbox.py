"""Everything that waits for staff, with the chosen item's card."""

from collections.abc import Callable, Iterator, Sequence

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import Label, OptionList

from guesthouse.desk.views import Card, InboxItem, Turn
from guesthouse.domain.errors import DeskError
from guesthouse.domain.house import House
from guesthouse.domain.money import ZERO, parse_amount
from guesthouse.domain.requests import short_dates
from guesthouse.tui.screens.base import Dialog, Session, error_message
from guesthouse.tui.text import (
    ACCENT,
    BAD,
    GOOD,
    MUTED,
    WARNING,
    WORDS,
    Row,
    Sheet,
    as_typed,
    aside,
    labelled,
    text,
)
from guesthouse.tui.widgets.controls import Choice, Entry, Prose, Push, field, foot
from guesthouse.tui.widgets.ledger import details_of
from guesthouse.tui.widgets.payment import PaymentFields

_NO_GUIDE = ("No, only this guest gets it", "")
_SAVED_AS_IT_IS = "If saved, the next guest gets these exact words."
_EMPTY = "Nothing waits. Requests for approval and guests' tickets arrive here."
_SPEAKERS = {"guest": "Guest", "assistant": "Desk", "staff": "Staff"}


class InboxScreen(Dialog[str]):
    """No card takes another's place unasked, so a second click or Enter cannot decide a stranger's money."""

    AUTO_FOCUS = "OptionList"

    def __init__(self, session: Session, first: str | None, known: Sequence[InboxItem]) -> None:
        """What is `known` to wait is listed at once: reading is slow while the desk starts."""
        super().__init__(session)
        self._wanted, self._known = first, list(known)
        self._items: list[InboxItem] | None = None
        self.card: Card | None = None
        self._guest: str | None = None

    def compose(self) -> ComposeResult:
        with self.frame("Inbox", "medium"):
            with Horizontal(id="desk"):
                yield OptionList(id="items", compact=True)
                with Vertical(id="card"):
                    with VerticalScroll(can_focus=False):
                        yield Sheet([aside("Loading…")], id="facts")
                    amount = field("", Entry(id="amount"), "for-request")
                    amount.compose_add_child(Label(id="most"))
                    yield amount
                    note = Entry(placeholder="optional; the guest reads it", id="note")
                    yield field("Note", note, "for-request")
                    yield PaymentFields()
                    answer = Prose(id="answer-text", compact=True, placeholder="the guest reads this")
                    yield field("Answer", answer, "for-ticket")
                    yield field("Save it", Choice([_NO_GUIDE], id="guide"), "for-question")
                    yield Sheet([aside(_SAVED_AS_IT_IS)], classes="for-question")
                    # Clear of the next card's buttons, which a double click would otherwise reach.
                    yield Push("Next item", "next", classes="main")
            yield from foot(
                Push("Approve", "decide(True)", id="approve", classes="good for-request"),
                Push("Decline", "decide(False)", id="decline", classes="bad for-request"),
                Push(WORDS["payment"]["button"], "record_payment", classes="good for-payment"),
                Push("Send answer", "answer", classes="good for-ticket"),
                Push("Close ticket", "close_ticket", id="close-ticket", classes="for-ticket"),
                Push("Open chat", "chat"),
            )

    def on_mount(self) -> None:
        if self._known:
            self._list(self._known)
        self.query_one("#next").display = False
        self._offer()

    async def load(self) -> None:
        items, wanted = await self.read(self.desk.inbox.items), self._wanted
        card, house = await self.read(lambda: (self._card_or_reason(wanted), self.desk.house))
        if wanted != self._wanted:
            return
        if items != self._items:
            self._list(items)
        if isinstance(card, Card):
            self._show(card, house)
        elif card and not self.busy:
            self._clear([Row(text(card))])
        elif self._guest is None:
            self._clear([aside("Choose an item." if items else _EMPTY)])
        self.query_one("#next").display = bool(items) and self._wanted is None

    def _card_or_reason(self, item: str | None) -> Card | str | None:
        try:
            return self.desk.inbox.card(item) if item else None
        except DeskError as gone:
            return error_message(gone)

    def _list(self, items: list[InboxItem]) -> None:
        self._items, options = items, self.query_one(OptionList)
        self.query_one(".frame").border_title = f"Inbox · {len(items)} waiting" if items else "Inbox"
        with options.prevent(OptionList.OptionHighlighted):
            options.set_options(map(_line, items))
            options.highlighted = next((at for at, item in enumerate(items) if item.id == self._wanted), None)
        options.display = bool(items)

    def _show(self, card: Card, house: House) -> None:
        before, self.card, self._guest = self.card, card, card.item.guest or None
        self.query_one("#facts", Sheet).show(_card_rows(card, house))
        self.query_one("#most", Label).update(text(f"at most {house.money(card.most)}" if card.most else ""))
        self.query_one(PaymentFields).show(card, house)
        self.query(".for-payment").set(display=bool(card.payable))
        if before and (before.item.id, before.attempt) == (card.item.id, card.attempt):
            return
        amount = card.item.amount
        self.query_one("#amount", Entry).value = "" if amount is None else as_typed(amount)
        goes_back = card.item.kind in ("refund", "cancellation")
        self.query(".for-request > Label").first(Label).update("Refund" if goes_back else "Price")
        self.query_one("#note", Entry).value = ""
        self.query_one(Prose).clear()
        self.query_one("#guide", Choice).offer(
            [_NO_GUIDE, *((f"To the {g.name} guide", g.name) for g in house.guides)]
        )
        self._offer("ticket" if card.item.kind == "ticket" else "request", teachable=card.teachable)

    def _clear(self, rows: list[Row]) -> None:
        self.card, self._wanted = None, None
        self.query_one("#facts", Sheet).show(rows)
        self._offer()

    def _offer(self, kind: str | None = None, *, teachable: bool = False) -> None:
        self.query_one("#items" if self._items != [] else "#close").focus()
        self.query_one("#chat").display = self._guest is not None
        self.query(".for-request").set(display=kind == "request")
        self.query(".for-ticket").set(display=kind == "ticket")
        self.query(".for-payment").set(display=bool(self.card and self.card.payable))
        self.query(".for-question").set(display=teachable)
        if self.card and not self.card.item.guest:  # A calendar's clash has nobody to answer.
            self.query(".for-ticket").exclude("#close-ticket").set(display=False)

    @on(OptionList.OptionHighlighted)
    @on(OptionList.OptionSelected)
    def _picked(self, event: OptionList.OptionMessage) -> None:
        self._open(event.option_index)

    def action_next(self) -> None:
        self.query_one(OptionList).highlighted = 0
        self._open(0)

    def _open(self, at: int) -> None:
        if self._items and at < len(self._items):
            self._wanted = self._items[at].id
            self.say_problem("")
            self.reload()

    def action_chat(self) -> None:
        self.finish(self._guest)

    def action_decide(self, approved: bool) -> None:
        typed, note = self.query_one("#amount", Entry).value, self.query_one("#note", Entry).value
        inbox, staff = self.desk.inbox, self.session.staff

        def decide(card: Card) -> Turn:
            amount = parse_amount(typed) if approved else None
            # An untouched amount is left to the desk, which knows what a kept effect already granted.
            changed = amount if amount != card.item.amount else None
            return inbox.decide(
                card.item.id, approved=approved, by=staff, amount=changed, note=note, attempt=card.attempt
            )

        self._settle("Approved" if approved else "Declined", decide)

    def action_answer(self) -> None:
        words, guide = self.query_one(Prose).text, self.query_one("#guide", Choice).chosen or None
        self._settle(
            f"Saved to the {guide} guide, and answered" if guide else "Answered",
            lambda card: self.desk.inbox.answer(card.item.id, words, by=self.session.staff, guide=guide),
        )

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
                outcome = Row(text((f"{verb} {card.item.id}", GOOD)))
                details = [Row(), labelled("Guest", card.item.guest), told] if card.item.guest else []
                self._clear([outcome, *details])

        self.submit(lambda: act(card), settled)


def _line(item: InboxItem) -> Content:
    kind = ("URGENT", BAD) if item.urgent else (item.kind, "bold")
    return text(kind, f" {item.id} ", (f"{item.guest}\n", MUTED), f" {item.summary}")


def _card_rows(card: Card, house: House) -> Iterator[Row]:
    """All that staff need in order to decide or answer."""
    item, money = card.item, house.money
    yield Row(text((item.summary, BAD if item.urgent else ACCENT)))
    yield Row()
    at = f"{item.at.day} {item.at:%b %H:%M}"
    yield labelled("Guest", text(item.guest, (f" · {at}", MUTED))) if item.guest else labelled("Found", at)
    for number, words in enumerate(card.words):
        yield labelled("Then" if number else "Wrote", f"“{words}”")
    for booking in card.bookings:
        stay = f"room {booking.room}, {short_dates(booking.stay)}"
        yield labelled("Booking", f"{booking.reference} ({booking.status}), {stay}")
        paid = f"{money(booking.paid)} of {money(booking.total)}"
        yield labelled("Paid", f"{paid}, {money(booking.refunded)} refunded")
        if details := details_of(booking):
            yield labelled(WORDS["bookings"]["details"], details)
    yield labelled("Note" if item.kind == "ticket" else "Rule", card.rule)
    if card.warning:
        yield labelled("Mind", text((card.warning, WARNING)))
    if len(card.conversation) > 2:
        yield Row()
        for message in card.conversation:
            style = "" if message.role == "guest" else MUTED
            yield labelled(_SPEAKERS[message.role], text((message.english or message.text, style)))
