"""Everything that waits for staff, with the chosen item's card."""

from collections.abc import Callable, Sequence

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import Label, OptionList

from guesthouse.desk.views import Card, InboxItem
from guesthouse.domain.errors import DeskError
from guesthouse.domain.house import House
from guesthouse.domain.money import parse_amount
from guesthouse.tui.screens.base import Dialog, Session, error_message
from guesthouse.tui.text import BAD, GOOD, MUTED, as_typed, text
from guesthouse.tui.widgets.card import card_rows
from guesthouse.tui.widgets.composer import Prose
from guesthouse.tui.widgets.controls import Choice, Entry, Push, buttons, field, problem_line
from guesthouse.tui.widgets.sheet import Row, Sheet, aside, labelled

_NO_GUIDE = ("No, only this guest gets it", "")
_SAVED_AS_IT_IS = "If saved, the next guest gets these exact words."
_EMPTY = "Nothing waits. Requests for approval and guests' tickets arrive here."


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
                    yield field(
                        "Note", Entry(placeholder="optional; the guest reads it", id="note"), "for-request"
                    )
                    answer = Prose(id="answer-text", compact=True, placeholder="the guest reads this")
                    yield field("Answer", answer, "for-ticket")
                    yield field("Save it", Choice([_NO_GUIDE], id="guide"), "for-question")
                    yield Sheet([aside(_SAVED_AS_IT_IS)], classes="for-question")
                    # Clear of the next card's buttons, which a double click would otherwise reach.
                    yield Push("Next item", "next", classes="main")
            yield problem_line()
            yield buttons(
                Push("Approve", "decide(True)", id="approve", classes="good for-request"),
                Push("Decline", "decide(False)", id="decline", classes="bad for-request"),
                Push("Send answer", "answer", classes="good for-ticket"),
                Push("Close ticket", "close_ticket", classes="for-ticket"),
                Push("Open chat", "chat"),
                Push("Close", "close"),
            )

    def on_mount(self) -> None:
        if self._known:
            self._list(self._known)
        self.query_one("#next").display = False
        self._offer(request=False, ticket=False, question=False)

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
        before, self.card, self._guest = self.card, card, card.item.guest
        self.query_one("#facts", Sheet).show(card_rows(card, house))
        self.query_one("#most", Label).update(text(f"at most {house.money(card.most)}" if card.most else ""))
        if before and (before.item.id, before.attempt) == (card.item.id, card.attempt):
            return
        amount = card.item.amount
        self.query_one("#amount", Entry).value = "" if amount is None else as_typed(amount)
        goes_back = card.item.kind in ("refund", "cancellation")
        self.query(".for-request > Label").first(Label).update("Refund" if goes_back else "Price")
        self.query_one("#note", Entry).value = ""
        self.query_one(Prose).clear()
        self.query_one(Choice).offer([_NO_GUIDE, *((f"To the {g.name} guide", g.name) for g in house.guides)])
        self._offer(
            request=card.item.kind != "ticket", ticket=card.item.kind == "ticket", question=card.teachable
        )

    def _clear(self, rows: list[Row]) -> None:
        self.card, self._wanted = None, None
        self.query_one("#facts", Sheet).show(rows)
        self._offer(request=False, ticket=False, question=False)

    def _offer(self, **kinds: bool) -> None:
        self.query_one("#items" if self._items != [] else "#close").focus()
        self.query_one("#chat").display = self._guest is not None
        for kind, offered in kinds.items():
            self.query(f".for-{kind}").set(display=offered)

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        self._open(event.option_index)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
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

        def decide(card: Card) -> str:
            amount = parse_amount(typed) if approved else None
            # An untouched amount is left to the desk, which knows what a kept effect already granted.
            changed = amount if amount != card.item.amount else None
            return self.desk.inbox.decide(
                card.item.id,
                approved=approved,
                by=self.session.staff,
                amount=changed,
                note=note,
                attempt=card.attempt,
            ).reply

        self._settle("Approved" if approved else "Declined", decide)

    def action_answer(self) -> None:
        words, guide = self.query_one(Prose).text, self.query_one(Choice).chosen or None
        self._settle(
            f"Saved to the {guide} guide, and answered" if guide else "Answered",
            lambda card: (
                self.desk.inbox.answer(card.item.id, words, by=self.session.staff, guide=guide).reply
            ),
        )

    def action_close_ticket(self) -> None:
        def close(card: Card) -> str:
            self.desk.inbox.close(card.item.id, by=self.session.staff)
            return ""

        self._settle("Closed", close)

    def _settle(self, verb: str, act: Callable[[Card], str]) -> None:
        card = self.card
        if card is None or card.item.id != self._wanted:
            return

        def settled(reply: str) -> None:
            if self._wanted in (None, card.item.id):
                told = labelled("Told", reply) if reply else aside("The guest was sent nothing.")
                self._clear(
                    [
                        Row(text((f"{verb} {card.item.id}", GOOD))),
                        Row(),
                        labelled("Guest", card.item.guest),
                        told,
                    ]
                )

        self.submit(lambda: act(card), settled)


def _line(item: InboxItem) -> Content:
    kind = ("URGENT", BAD) if item.urgent else (item.kind, "bold")
    return text(kind, f" {item.id} ", (f"{item.guest}\n", MUTED), f" {item.summary}")
