"""The ledger as staff keep it. The desk moves no money: it records what is owed and what was paid."""

from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Any

from guesthouse.desk.conversations import staff_name
from guesthouse.desk.inbox import Inbox, staff_note
from guesthouse.desk.office import Office
from guesthouse.desk.views import Day
from guesthouse.domain.conversation import accepted_name
from guesthouse.domain.errors import DeskError
from guesthouse.domain.ledger import Booking, Entry, Refund
from guesthouse.domain.money import ZERO
from guesthouse.domain.requests import short_dates
from guesthouse.domain.stay import Stay
from guesthouse.domain.text import one_line
from guesthouse.language.cards import mask_cards

if TYPE_CHECKING:
    from guesthouse.domain.imports import ImportReport

_LONGEST_STAY = 3660


class Books:
    def __init__(self, office: Office, inbox: Inbox) -> None:
        self._office, self._ledger, self._inbox = office, office.ledger, inbox

    def bookings(self) -> list[Booking]:
        return self._ledger.bookings.all()

    def booking(self, reference: str) -> Booking:
        if booking := self._ledger.bookings.find(one_line(reference)):
            return booking
        raise DeskError(f"There is no booking {one_line(reference, 40)!r}. `guesthouse ledger` lists them.")

    def of_guest(self, name: str) -> list[Booking]:
        return self._ledger.bookings.of_guest(self._office.guest(name).id)

    def during(self, first: date, days: int) -> list[Booking]:
        """Those that keep a room on any of these nights."""
        return self._ledger.bookings.during(Stay(first, first + timedelta(days)))

    def refunds(self) -> list[Refund]:
        return self._ledger.refunds.all()

    def entries(self, limit: int) -> list[Entry]:
        """The end of the trail, oldest first."""
        return self._ledger.entries.latest(limit)

    def today(self) -> Day:
        day = self._office.now().date()
        around = self.during(day - timedelta(1), 2)
        arrivals = tuple(booking for booking in around if booking.stay.check_in == day)
        departures = tuple(booking for booking in around if booking.stay.check_out == day)
        return Day(day, arrivals, departures, tuple(self._ledger.refunds.owed()))

    def record_payment(self, reference: str, amount: Decimal, *, by: str, note: str = "") -> Booking:
        """A negative amount takes back a payment that was recorded by mistake."""
        money = self._office.house.money
        with self._ledger.transaction():
            booking = self.booking(reference)
            due = booking.total - booking.refundable
            if amount == 0:
                raise DeskError("A payment of nothing changes nothing. Give the amount that was paid.")
            if amount < -booking.refundable:
                raise DeskError(
                    f"At most {money(booking.refundable)} can be taken back from {booking.reference}."
                )
            # A calendar's stays come with no price, so any payment fits them.
            if booking.total and amount > max(due, ZERO):
                raise DeskError(
                    f"{booking.reference} has {money(max(due, ZERO))} left to pay. Record at most that."
                )
            self._ledger.bookings.save(replace(booking, paid=booking.paid + amount))
            self._log(
                "payment", booking.reference, f"Payment of {money(amount)} on {booking.reference}", by, note
            )
            return self.booking(booking.reference)

    def mark_refund_paid(self, refund_id: str, *, by: str, note: str = "") -> Refund:
        with self._ledger.transaction():
            refund = self._ledger.refunds.find(refund_id)
            if refund is None:
                raise DeskError(
                    f"There is no refund {one_line(refund_id, 40)!r}. `guesthouse ledger` lists them."
                )
            if refund.status != "owed":
                raise DeskError(f"{refund.id} is not owed: it is already {refund.status}.")
            self._ledger.refunds.mark(refund.id, "paid")
            summary = f"Paid out {refund.id}, {self._office.house.money(refund.amount)} on {refund.booking}"
            self._log("paid_out", refund.id, summary, by, note)
            return replace(refund, status="paid")

    def add_booking(
        self,
        name: str,
        room: str,
        stay: Stay,
        *,
        by: str,
        guests: int | None = None,
        total: Decimal | None = None,
        paid: Decimal = ZERO,
    ) -> Booking:
        """Confirmed at once, at the house's rates unless a total is given."""
        house, name = self._office.house, mask_cards(accepted_name(name, "guest"))
        if (chosen := house.room(room.strip())) is None:
            numbers = one_line(", ".join(each.number for each in house.rooms), 200)
            raise DeskError(f"There is no room {one_line(room, 40)!r}. The rooms are {numbers}.")
        if not 0 < stay.nights <= _LONGEST_STAY:
            raise DeskError("Check-out must come after check-in, and within ten years. Check the dates.")
        if guests is not None and not 0 < guests <= chosen.sleeps:
            raise DeskError(f"Room {chosen.number} sleeps 1 to {chosen.sleeps}. Add a booking for each room.")
        price = house.price(chosen, stay) if total is None else total
        with self._ledger.transaction():
            if clashes := self._ledger.bookings.clashes(chosen.number, stay):
                taken = f"{clashes[0].reference} ({short_dates(clashes[0].stay)})"
                raise DeskError(
                    f"Room {chosen.number} is taken by {taken}. Choose another room or other dates."
                )
            booking = self._ledger.bookings.add(
                Booking("", name, chosen.number, stay, guests, "confirmed", price)
            )
            summary = (
                f"Added {booking.reference}: room {chosen.number}, {short_dates(stay)}, {house.money(price)}"
            )
            self._log("added", booking.reference, summary, by, "")
            return self.record_payment(booking.reference, paid, by=by) if paid else booking

    def cancel_booking(self, reference: str, *, by: str, refund: Decimal = ZERO, note: str = "") -> Booking:
        """Cancelling a hold declines its request, so the guest is told."""
        money, booking = self._office.house.money, self.booking(reference)
        for request in self._ledger.requests.undecided() if booking.status == "held" and not refund else []:
            if request.kind == "booking" and booking.reference in request.bookings:
                self._inbox.decide(request.id, approved=False, by=by, note=note)
                return self.booking(reference)
        with self._ledger.transaction():
            booking = self.booking(reference)
            if booking.status == "cancelled":
                raise DeskError(f"{booking.reference} is already cancelled.")
            if booking.status == "held":
                raise DeskError(f"{booking.reference} is only held. Decline its request in the inbox.")
            if not 0 <= refund <= booking.refundable:
                raise DeskError(
                    f"At most {money(booking.refundable)} can be refunded on {booking.reference}."
                )
            self._ledger.bookings.save(replace(booking, status="cancelled"))
            owed = (
                f", refunding {money(refund)} ({self._ledger.refunds.add(booking.reference, refund)})"
                if refund
                else ""
            )
            self._log("cancelled", booking.reference, f"Cancelled {booking.reference}{owed}", by, note)
            return self.booking(reference)

    def link(self, reference: str, name: str, *, by: str) -> Booking:
        """Lets that guest see and change the booking by chat. A new name starts a guest."""
        name, guests = mask_cards(accepted_name(name, "guest")), self._office.threads.guests
        with self._ledger.transaction():
            booking, guest = self.booking(reference), guests.find(name) or guests.add(name)
            self._ledger.bookings.link(guest.id, booking.reference)
            self._log("linked", booking.reference, f"Linked {booking.reference} to guest {guest.id}", by, "")
            return booking

    def import_file(self, path: Path, *, by: str, **options: Any) -> "ImportReport":
        """The options are those of `import_bookings`."""
        from guesthouse.desk.imports import import_bookings

        return import_bookings(self._ledger, self._office.house, path, by=staff_name(by), **options)

    def _log(self, kind: str, subject: str, summary: str, by: str, note: str) -> None:
        self._ledger.entries.add(kind, subject, summary, by=staff_name(by), note=staff_note(note))
