"""On a payment's card: the stay that it is for, and the sum to record."""

from textual import on
from textual.app import ComposeResult
from textual.containers import VerticalGroup

from guesthouse.desk.views import Card, UnpaidStay
from guesthouse.domain.house import House
from guesthouse.tui.text import WORDS, as_typed
from guesthouse.tui.widgets.controls import Dropdown, TextInput, field

_WORDS = WORDS["payment"]


class PaymentFields(VerticalGroup):
    def __init__(self) -> None:
        super().__init__(classes="for-payment")
        self._ticket = ""
        self._stays: dict[str, UnpaidStay] = {}
        """By their labels."""

    def compose(self) -> ComposeResult:
        yield field(_WORDS["booking"], Dropdown([("", "")], id="paid-for"))
        yield field(_WORDS["amount"], TextInput(id="received"))

    @property
    def stay(self) -> UnpaidStay | None:
        return self._stays.get(self.query_one(Dropdown).chosen)

    @property
    def typed(self) -> str:
        return self.query_one(TextInput).value.strip()

    def show(self, card: Card, house: House) -> None:
        """What was typed stays until the ticket, or what is owed, changes."""
        if (card.item.id, card.payable) == (self._ticket, tuple(self._stays.values())):
            return
        self._ticket, self._stays = card.item.id, {_label(stay, house): stay for stay in card.payable}
        self.query_one(Dropdown).offer((label, label) for label in self._stays or [""])
        self._suggest()

    @on(Dropdown.Changed)
    def _suggest(self) -> None:
        stay, entry = self.stay, self.query_one(TextInput)
        entry.value = as_typed(stay.amount) if stay and stay.amount else ""
        entry.placeholder = _WORDS["another" if stay and stay.paid else "unknown"]


def _label(stay: UnpaidStay, house: House) -> str:
    paid, due = house.money(stay.paid), house.money(stay.due)
    return str(_WORDS["stay"].format(bookings=", ".join(stay.bookings), paid=paid, due=due))
