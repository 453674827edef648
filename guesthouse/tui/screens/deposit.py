"""A deposit that is due, with its PromptPay QR code for the guest to scan."""

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widgets import Static

from guesthouse.desk.payments import qr_text
from guesthouse.tui.screens.base import Dialog, Session
from guesthouse.tui.text import MUTED, WORDS, text
from guesthouse.tui.widgets.controls import foot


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
