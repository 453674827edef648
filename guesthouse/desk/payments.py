"""Recording the payment that a guest has reported. Only staff do it, and a ticket does it once."""

from decimal import Decimal

from guesthouse.desk.books import Books
from guesthouse.desk.home import Home
from guesthouse.desk.inbox import Inbox
from guesthouse.desk.notices import queue_notice
from guesthouse.desk.queue import JobQueue
from guesthouse.desk.views import Card, Payable, Turn
from guesthouse.domain.conversation import Notice
from guesthouse.domain.errors import DeskError
from guesthouse.ledger.effects import shares


class Payments:
    def __init__(self, home: Home, queue: JobQueue, inbox: Inbox, books: Books) -> None:
        self._home, self._queue, self._inbox, self._books = home, queue, inbox, books

    def record(
        self,
        ticket: str,
        *,
        by: str,
        amount: Decimal | None = None,
        booking: str | None = None,
        seen: Payable | None = None,
    ) -> Turn:
        """Records it, closes the ticket and tells the guest. With `seen`, a stale card records nothing."""
        return self._queue.finish(*self.commit(ticket, by, amount, booking, seen))

    def commit(
        self,
        ticket: str,
        by: str,
        amount: Decimal | None = None,
        booking: str | None = None,
        seen: Payable | None = None,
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

    def _chosen(self, card: Card, booking: str | None) -> Payable:
        if card.item.topic != "payment":
            raise DeskError(f"{card.item.id} is not about a payment.")
        wanted = self._books.booking(booking).reference if booking else None
        for stay in card.payable:
            if wanted in (None, *stay.bookings):
                return stay
        if wanted:
            raise DeskError(f"{wanted} is not a booking of {card.item.guest}'s with something left to pay.")
        raise DeskError(f"{card.item.guest} has no booking with something left to pay. Link one, or answer.")
