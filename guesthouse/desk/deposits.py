"""The deposit that is still due on a booking, and its PromptPay QR code."""

from dataclasses import dataclass
from decimal import Decimal
from io import BytesIO, StringIO

from guesthouse.desk.books import Books
from guesthouse.desk.home import Home
from guesthouse.domain.deposits import deposit_due
from guesthouse.domain.errors import DeskError
from guesthouse.domain.text import in_language

_PIXELS_A_MODULE = 10


@dataclass(frozen=True)
class DepositDue:
    bookings: tuple[str, ...]
    """The rooms or beds that were booked together. One payment covers them all."""
    amount: Decimal
    pay_to: str
    promptpay: str
    payload: str | None
    """What the QR code holds. None where the house has no PromptPay id."""


class Deposits:
    def __init__(self, home: Home, books: Books) -> None:
        self._home, self._books = home, books

    def due(self, reference: str) -> DepositDue:
        """Refuses where nothing is due."""
        booking = self._books.booking(reference)
        if self._home.house.deposit is None:
            raise DeskError("This house takes no deposit. Add [deposit] to house.toml to ask for one.")
        if due := self._due(booking.reference):
            return due
        raise DeskError(f"No deposit is due on {booking.reference}.")

    def of_guest(self, name: str) -> list[DepositDue]:
        """Those that the guest has yet to pay."""
        return list(dict.fromkeys(filter(None, (self._due(b.reference) for b in self._books.of_guest(name)))))

    def qr_png(self, reference: str) -> bytes:
        """The PromptPay code for the sum that is due, as an image."""
        import segno

        if (payload := self.due(reference).payload) is None:
            raise DeskError("This house has no PromptPay id. Add promptpay under [deposit] in house.toml.")
        segno.make_qr(payload).save(image := BytesIO(), kind="png", scale=_PIXELS_A_MODULE)
        return image.getvalue()

    def _due(self, reference: str) -> DepositDue | None:
        from promptpay_qr import generate_payload

        house, ledger = self._home.house, self._home.ledger
        party = ledger.requests.booked_with(reference)
        amount = deposit_due(house, map(ledger.bookings.get, party), self._home.now().date())
        if not amount or not (rules := house.deposit):
            return None
        pay_to = in_language(rules.pay_to, "en") if rules.pay_to else ""
        payload = generate_payload(rules.promptpay, amount) if rules.promptpay else None
        return DepositDue(party, amount, pay_to, rules.promptpay, payload)


def qr_text(payload: str) -> str:
    """In half blocks, to be shown white on black."""
    import segno

    segno.make_qr(payload).terminal(text := StringIO(), border=2, compact=True)
    return text.getvalue().rstrip("\n")
