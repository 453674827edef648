"""Money from guests: the deposit that is due, its PromptPay QR code, and recording a reported payment."""

from dataclasses import dataclass
from decimal import Decimal
from io import BytesIO, StringIO

from guesthouse.desk.books import Books
from guesthouse.desk.home import Home
from guesthouse.desk.inbox import Inbox
from guesthouse.desk.notices import queue_notice
from guesthouse.desk.queue import JobQueue
from guesthouse.desk.views import Card, Turn, UnpaidStay
from guesthouse.domain.conversation import Notice
from guesthouse.domain.deposits import deposit_due
from guesthouse.domain.errors import DeskError
from guesthouse.domain.text import in_language
from guesthouse.ledger.effects import shares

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


class Payments:
    """Only staff record a payment, and a ticket records one once."""

    def __init__(self, home: Home, queue: JobQueue, inbox: Inbox, books: Books) -> None:
        self._home, self._queue, self._inbox, self._books = home, queue, inbox, books

    def record(
        self,
        ticket: str,
        *,
        by: str,
        amount: Decimal | None = None,
        booking: str | None = None,
        seen: UnpaidStay | None = None,
    ) -> Turn:
        """Records it, closes the ticket and tells the guest. With `seen`, a stale card records nothing."""
        return self._queue.finish(*self.commit(ticket, by, amount, booking, seen))

    def commit(
        self,
        ticket: str,
        by: str,
        amount: Decimal | None = None,
        booking: str | None = None,
        seen: UnpaidStay | None = None,
    ) -> tuple[int, int]:
        """As `record`, with no wait for the guest's lock. Returns the guest, and the job that tells them."""
        ledger, money = self._home.ledger, self._home.house.money
        with ledger.transaction():
            card = self._inbox.card(ticket)
            if seen and seen not in card.payable:
                raise DeskError(f"{card.item.id} has changed since you opened it. Read it again.")
            stay = seen or self._chosen(card, booking)
            named, amount = ", ".join(stay.bookings), stay.amount if amount is None else amount
            if amount is None and stay.paid:
                raise DeskError(
                    f"{named} already has {money(stay.paid)} recorded. "
                    "If this is another payment, give its amount."
                )
            if amount is None or amount <= 0:
                raise DeskError("Give the amount that was paid.")
            if 0 < stay.due < amount:
                raise DeskError(f"{named} has {money(stay.due)} left to pay. Record at most that.")
            owing = [ledger.bookings.get(reference).due for reference in stay.bookings]
            for reference, share in zip(stay.bookings, shares(owing, amount), strict=True):
                if share:
                    self._books.record_payment(reference, share, by=by, note=card.item.id)
            self._inbox.close(card.item.id, by=by)
            guest = self._home.guest(card.item.guest).id
            notice = Notice(about="paid", bookings=list(stay.bookings), amount=str(amount))
            return guest, queue_notice(self._home, guest, notice)

    def _chosen(self, card: Card, booking: str | None) -> UnpaidStay:
        if card.item.topic != "payment":
            raise DeskError(f"{card.item.id} is not about a payment.")
        wanted = self._books.booking(booking).reference if booking else None
        for stay in card.payable:
            if wanted in (None, *stay.bookings):
                return stay
        if wanted:
            raise DeskError(f"{wanted} is not a booking of {card.item.guest}'s with something left to pay.")
        raise DeskError(f"{card.item.guest} has no booking with something left to pay. Link one, or answer.")
