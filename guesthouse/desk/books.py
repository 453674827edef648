"""The ledger as staff keep it. The desk moves no money: it records what is owed and what was paid."""

from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any

from guesthouse.desk.conversations import staff_name, staff_note
from guesthouse.desk.home import Home, not_found
from guesthouse.desk.inbox import Inbox
from guesthouse.desk.notices import Tell, telling
from guesthouse.desk.queue import JobQueue
from guesthouse.desk.views import DaySheet
from guesthouse.domain.conversation import Notice, accepted_name
from guesthouse.domain.details import DETAILS, matches, with_details
from guesthouse.domain.errors import DeskError
from guesthouse.domain.house import House, Room
from guesthouse.domain.imports import ImportReport
from guesthouse.domain.ledger import Booking, Entry, Refund
from guesthouse.domain.money import ZERO
from guesthouse.domain.refunds import cancellation_refund, cancellation_terms
from guesthouse.domain.requests import short_dates
from guesthouse.domain.stay import Stay
from guesthouse.domain.text import one_line
from guesthouse.files.exports import ledger_csv
from guesthouse.text.masking import mask_cards

_LONGEST_STAY = 3660


class Books:
    def __init__(self, home: Home, queue: JobQueue, inbox: Inbox) -> None:
        self._home, self._ledger, self._queue, self._inbox = home, home.ledger, queue, inbox

    def bookings(self, search: str = "") -> list[Booking]:
        bookings = self._ledger.bookings.all()
        return [booking for booking in bookings if matches(booking, search)] if search else bookings

    def booking(self, reference: str) -> Booking:
        if booking := self._ledger.bookings.find(one_line(reference)):
            return booking
        raise not_found("booking", reference, listed_by="ledger")

    def of_guest(self, name: str) -> list[Booking]:
        return self._ledger.bookings.of_guest(self._home.guest(name).id)

    def during(self, first: date, days: int) -> list[Booking]:
        """Those that keep a room on any of these nights."""
        return self._ledger.bookings.during(Stay(first, first + timedelta(days)))

    def changing(self, first: date, days: int) -> list[Booking]:
        """What waiting changes hold of these nights, each as a hold. They are no bookings of their own."""
        return self._ledger.bookings.changing(Stay(first, first + timedelta(days)))

    def linked(self, reference: str) -> list[str]:
        """The guests who may see it, and who can be told about it."""
        guests = map(self._home.threads.guests.get, self._ledger.bookings.linked(reference))
        return [guest.name for guest in guests if guest]

    def refunds(self) -> list[Refund]:
        return self._ledger.refunds.all()

    def entries(self, limit: int) -> list[Entry]:
        """The end of the trail, oldest first."""
        return self._ledger.entries.latest(limit)

    def export(self) -> bytes:
        """As CSV."""
        return ledger_csv(self.bookings(), self.refunds())

    def today(self) -> DaySheet:
        day = self._home.now().date()
        around = self.during(day - timedelta(1), 2)
        arrivals = tuple(booking for booking in around if booking.stay.check_in == day)
        departures = tuple(booking for booking in around if booking.stay.check_out == day)
        return DaySheet(day, arrivals, departures, tuple(self._ledger.refunds.owed()))

    def record_payment(self, reference: str, amount: Decimal, *, by: str, note: str = "") -> Booking:
        """A negative amount takes back a payment that was recorded by mistake."""
        money = self._home.house.money
        with self._ledger.transaction():
            booking = self.booking(reference)
            due = booking.total - booking.paid
            if amount == 0:
                raise DeskError("A payment of nothing changes nothing. Give the amount that was paid.")
            if amount < -booking.refundable:
                raise DeskError(
                    f"At most {money(booking.refundable)} can be taken back from {booking.reference}."
                )
            # A calendar's stays come with no price, so any payment fits them.
            if booking.total and amount > max(due, ZERO):
                raise DeskError(
                    f"{booking.reference} has {money(due)} left to pay. Record at most that."
                    if due > 0
                    else f"{booking.reference} has been paid in full, so there is nothing to record."
                )
            self._ledger.bookings.save(replace(booking, paid=booking.paid + amount))
            summary = f"Payment of {money(amount)} on {booking.reference}"
            self._log("payment", booking.reference, summary, by, note)
            return self.booking(booking.reference)

    def cancellation_terms(self, booking: Booking) -> tuple[int, Decimal]:
        """The percent of the price that cancelling today lets off, and the refund that comes to."""
        percent, deposit = cancellation_terms(self._home.house, booking, self._home.now().date())
        let_off = round(100 - 100 * deposit / booking.total) if deposit else percent
        return let_off, cancellation_refund(booking, percent, deposit)

    def add_refund(
        self, reference: str, amount: Decimal, *, by: str, note: str = "", tell: Tell = None
    ) -> Refund:
        """Records it as owed. The tiers and the refund window do not bind staff, but what was paid does."""
        with telling(self._home, self._queue, tell) as notices:
            booking = self.booking(reference)
            if amount <= 0:
                raise DeskError("A refund must be more than nothing. Give the amount that goes back.")
            self._check_refund(booking, amount)
            added = self._ledger.refunds.add(booking.reference, amount)
            summary = f"Refund {self._home.house.money(amount)} on {booking.reference} ({added})"
            self._log("refund", booking.reference, summary, by, note)
            notices.append(Notice(about="refund", bookings=[booking.reference], amount=str(amount)))
            return self._ledger.refunds.of_booking(booking.reference)[-1]

    def mark_refund_paid(self, refund_id: str, *, by: str, note: str = "") -> Refund:
        with self._ledger.transaction():
            refund = self._ledger.refunds.find(refund_id)
            if refund is None:
                raise not_found("refund", refund_id, listed_by="ledger")
            if refund.status != "owed":
                raise DeskError(f"{refund.id} is not owed: it is already {refund.status}.")
            self._ledger.refunds.mark(refund.id, "paid")
            summary = f"Paid out {refund.id}, {self._home.house.money(refund.amount)} on {refund.booking}"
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
        **details: str | None,
    ) -> Booking:
        """Confirmed at once, at the house's rates unless a total is given."""
        house, name = self._home.house, mask_cards(accepted_name(name, "guest"))
        chosen = known_room(house, room)
        check_nights(stay)
        if guests is not None and guests < 1:
            raise DeskError("A booking is for at least one guest. Give the number, or leave it out.")
        if guests is not None and guests > chosen.capacity:
            raise DeskError(f"Room {chosen.number} sleeps only {chosen.sleeps}. Add a booking for each room.")
        price = house.price(chosen, stay, guests) if total is None else total
        with self._ledger.transaction():
            self._check_free(chosen, stay)
            wanted = Booking("", name, chosen.number, stay, guests, "confirmed", price)
            booking = self._ledger.bookings.add(_detailed(wanted, details))
            self._ledger.bookings.save_details(booking)
            self._log("added", booking.reference, f"Added {booking.reference}: {_terms(house, booking)}", by)
            return self.record_payment(booking.reference, paid, by=by) if paid else booking

    def edit(self, reference: str, *, by: str, **details: str | None) -> Booking:
        """Its phone, arrival, source or notes. What is None stays, and what is empty is cleared."""
        with self._ledger.transaction():
            old = self.booking(reference)
            new = _detailed(old, details)
            if changed := [name for name in DETAILS if getattr(new, name) != getattr(old, name)]:
                self._ledger.bookings.save_details(new)
                self._log("edited", new.reference, f"Edited {new.reference}: {', '.join(changed)}", by)
            return new

    def move_booking(
        self,
        reference: str,
        *,
        by: str,
        room: str | None = None,
        check_in: date | None = None,
        check_out: date | None = None,
        total: Decimal | None = None,
        note: str = "",
        tell: Tell = None,
    ) -> Booking:
        """What is not given stays. With no total, the price moves by the difference at the house's rates."""
        house = self._home.house
        with telling(self._home, self._queue, tell) as notices:
            old = self.booking(reference)
            if old.status != "confirmed":
                way = "Decide its request first" if old.status == "held" else "Add a new booking"
                raise DeskError(f"{old.reference} is {old.status}, so it cannot be moved. {way}.")
            chosen = known_room(house, old.room if room is None else room)
            stay = Stay(check_in or old.stay.check_in, check_out or old.stay.check_out)
            check_nights(stay)
            if chosen.number != old.room and (old.guests or 0) > chosen.capacity:
                raise DeskError(
                    f"Room {chosen.number} sleeps {chosen.sleeps}, and {old.reference} is for {old.guests}. "
                    "Choose a larger room."
                )
            self._check_free(chosen, stay, old.reference)
            price = _moved_price(house, old, chosen, stay) if total is None else total
            new = replace(old, room=chosen.number, stay=stay, total=price, extras=min(old.extras, price))
            if new == old:
                raise DeskError(f"That leaves {old.reference} as it is. Give another room, date or total.")
            self._ledger.bookings.save(new)
            was, now = _terms(house, old), _terms(house, new)
            self._log("moved", old.reference, f"Moved {old.reference} to {now} (was {was})", by, note)
            notices.append(Notice(about="moved", bookings=[old.reference]))
            return new

    def cancel_booking(
        self, reference: str, *, by: str, refund: Decimal = ZERO, note: str = "", tell: Tell = None
    ) -> Booking:
        """Cancelling a hold declines its request, so the guest is told."""
        money, booking = self._home.house.money, self.booking(reference)
        for request in self._ledger.requests.undecided() if booking.status == "held" and not refund else []:
            if request.kind == "booking" and booking.reference in request.bookings:
                turn = self._inbox.decide(request.id, approved=False, by=by, note=note)
                if tell:
                    tell(turn)
                return self.booking(reference)
        with telling(self._home, self._queue, tell) as notices:
            booking = self.booking(reference)
            if booking.status == "cancelled":
                raise DeskError(f"{booking.reference} is already cancelled.")
            if booking.status == "held":
                raise DeskError(f"{booking.reference} is only held. Decline its request in the inbox.")
            self._check_refund(booking, refund)
            self._ledger.bookings.save(replace(booking, status="cancelled"))
            added = self._ledger.refunds.add(booking.reference, refund) if refund else None
            owed = f", refunding {money(refund)} ({added})" if added else ""
            self._log("cancelled", booking.reference, f"Cancelled {booking.reference}{owed}", by, note)
            notices.append(Notice(about="cancelled", bookings=[booking.reference], amount=str(refund)))
            return self.booking(reference)

    def link(self, reference: str, name: str, *, by: str) -> Booking:
        """Lets that guest see and change the booking by chat. A new name starts a guest."""
        with self._ledger.transaction():
            booking, guest = self.booking(reference), self._home.new_or_known_guest(name)
            self._ledger.bookings.link(guest.id, booking.reference)
            self._log("linked", booking.reference, f"Linked {booking.reference} to guest {guest.id}", by)
            return booking

    def unlink(self, reference: str, name: str, *, by: str) -> Booking:
        with self._ledger.transaction():
            booking, guest = self.booking(reference), self._home.guest(name)
            if guest.id not in self._ledger.bookings.linked(booking.reference):
                raise DeskError(f"{booking.reference} is not linked to {guest.name}.")
            for request in self._ledger.requests.open_of(guest.id):
                if booking.reference in request.bookings:
                    raise DeskError(f"{guest.name} has {request.id} waiting on it. Decide that first.")
            self._ledger.bookings.unlink(guest.id, booking.reference)
            summary = f"Unlinked {booking.reference} from guest {guest.id}"
            self._log("unlinked", booking.reference, summary, by)
            return booking

    def import_file(self, path: Path, *, by: str, **options: Any) -> ImportReport:
        """The options are those of `import_bookings`."""
        from guesthouse.desk.importing.apply import import_bookings

        return import_bookings(self._ledger, self._home.house, path, by=staff_name(by), **options)

    def _check_free(self, room: Room, stay: Stay, *ignoring: str) -> None:
        if clashes := self._ledger.bookings.clashes(room.number, stay, ignoring):
            taken = one_line(", ".join(f"{b.reference} ({short_dates(b.stay)})" for b in clashes), 200)
            raise DeskError(f"Room {room.number} is taken by {taken}. Choose another room or other dates.")

    def _check_refund(self, booking: Booking, amount: Decimal) -> None:
        money = self._home.house.money
        if not 0 <= amount <= booking.refundable:
            raise DeskError(
                f"At most {money(booking.refundable)} can be refunded on {booking.reference}: "
                f"it has {money(booking.paid)} paid and {money(booking.refunded)} refunded."
            )

    def _log(self, kind: str, subject: str, summary: str, by: str, note: str = "") -> None:
        self._ledger.entries.add(kind, subject, summary, by=staff_name(by), note=staff_note(note))


def _detailed(booking: Booking, details: dict[str, str | None]) -> Booking:
    typed = {name: staff_note(words) for name, words in details.items() if words is not None}
    return with_details(booking, typed)


def known_room(house: House, number: str) -> Room:
    if room := house.room(number.strip()):
        return room
    numbers = one_line(", ".join(each.number for each in house.rooms), 200)
    raise DeskError(f"There is no room {one_line(number, 40)!r}. The rooms are {numbers}.")


def _terms(house: House, booking: Booking) -> str:
    return f"room {booking.room}, {short_dates(booking.stay)}, {house.money(booking.total)}"


def check_nights(stay: Stay) -> None:
    if not 0 < stay.nights <= _LONGEST_STAY:
        raise DeskError("Check-out must come after check-in, and within ten years. Check the dates.")


def _moved_price(house: House, old: Booking, room: Room, stay: Stay) -> Decimal:
    """A discount and the extras carry over. A stay with no price, such as a calendar's, gains none."""
    if not old.total:
        return ZERO
    if old_room := house.room(old.room):
        price = old.total + house.price(room, stay, old.guests) - house.price(old_room, old.stay, old.guests)
        if price > old.extras:
            return price
    raise DeskError(f"The house's rates give no new price for {old.reference}. Give its total.")
