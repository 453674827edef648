"""On a payment's card: the stay that it is for, and the sum to record."""

from textual import on
from textual.app import ComposeResult
from textual.containers import VerticalGroup

from guesthouse.desk.views import Card, Payable
from guesthouse.domain.house import House
from guesthouse.tui.text import WORDS, as_typed
from guesthouse.tui.widgets.controls import Choice, Entry, field


class PaymentFields(VerticalGroup):
    def __init__(self) -> None:
        super().__init__(classes="for-payment")
        self._ticket = ""
        self._stays: tuple[Payable, ...] = ()

    def compose(self) -> ComposeResult:
        yield field(WORDS["payment"]["booking"], Choice([("", "0")], id="paid-for"), "paid-for")
        yield field(WORDS["payment"]["amount"], Entry(id="received"))

    @property
    def stay(self) -> Payable | None:
        return self._stays[int(self.query_one(Choice).chosen)] if self._stays else None

    @property
    def typed(self) -> str:
        return self.query_one(Entry).value.strip()

    def show(self, card: Card, house: House) -> None:
        """What was typed stays until the ticket, or what is owed, changes."""
        if (card.item.id, card.payable) == (self._ticket, self._stays):
            return
        self._ticket, self._stays = card.item.id, card.payable
        labels = [
            WORDS["payment"]["stay"].format(bookings=", ".join(each.bookings), due=house.money(each.due))
            for each in self._stays
        ]
        self.query_one(Choice).offer((label, str(at)) for at, label in enumerate(labels or [""]))
        self.query_one(".paid-for").display = len(labels) > 1
        self._suggest()

    @on(Choice.Changed)
    def _suggest(self) -> None:
        amount = self.stay.amount if self.stay else None
        self.query_one(Entry).value = "" if amount is None else as_typed(amount)
