"""Staff's counter-offer on a booking or a change: other rooms, other dates or another price."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal

from guesthouse.desk.books import check_nights, known_room
from guesthouse.desk.conversations import staff_name, staff_note
from guesthouse.desk.home import Home
from guesthouse.desk.inbox import Inbox
from guesthouse.desk.queue import JobQueue
from guesthouse.desk.views import Turn
from guesthouse.domain.conversation import Notice
from guesthouse.domain.errors import DeskError
from guesthouse.domain.house import Room
from guesthouse.domain.ledger import Request
from guesthouse.domain.requests import stay_in, summarise
from guesthouse.domain.stay import Stay
from guesthouse.ledger import counter_offers
from guesthouse.text.words import data_file


class CounterOffers:
    def __init__(self, home: Home, queue: JobQueue, inbox: Inbox) -> None:
        self._home, self._queue, self._inbox, self._ledger = home, queue, inbox, home.ledger

    def asked(self, request: str) -> tuple[list[str], Stay]:
        """The rooms and dates that an offer starts from."""
        found = self._open(request)
        return counter_offers.rooms_asked(self._ledger, found), stay_in(found.terms)

    def free(self, request: str) -> list[Room]:
        """On the dates that were asked for."""
        found = self._open(request)
        return self._ledger.bookings.free(self._home.house.rooms, stay_in(found.terms), found.bookings)

    def offer(
        self,
        request: str,
        *,
        by: str,
        rooms: Sequence[str] = (),
        check_in: date | None = None,
        check_out: date | None = None,
        price: Decimal | None = None,
        note: str = "",
        attempt: int | None = None,
    ) -> Turn:
        """What is not given stays as asked. The offer is the approval, so the guest's yes confirms it."""
        house, by, note = self._home.house, staff_name(by), staff_note(note)
        # Messages already accepted are answered first, so that an earlier yes is never taken for this one's.
        with self._queue.idle_transaction(guest := self._open(request).guest):
            asked = self._open(request)
            if attempt not in (None, asked.attempt):
                raise DeskError(f"{asked.id} has been asked afresh since you opened it. Open it again.")
            if self._home.threads.guests.taken_by(guest):
                raise DeskError("The assistant cannot take a yes during a takeover. Hand back, then offer.")
            numbers, was = self.asked(request)
            named = (known_room(house, number) for number in rooms or numbers)
            check_nights(stay := Stay(check_in or was.check_in, check_out or was.check_out))
            wanted = list({room.number: room for room in named}.values())
            offer = counter_offers.make(self._ledger, house, asked, wanted, stay, price, by=by, note=note)
            notice = Notice(
                about="offered", bookings=list(offer.bookings), request=offer.id, replaces=asked.id
            )
            summary = data_file("staff")["counters"]["turn"].format(by=by, summary=summarise(house, offer))
            job = self._home.threads.jobs.add(guest, "notice", {"notice": notice, "summary": summary})
        return self._queue.result(job)

    def _open(self, request: str) -> Request:
        found = self._inbox.undecided(request)
        if found.kind not in ("booking", "change"):
            raise DeskError(
                f"Only a booking or a change takes a counter-offer. Approve or decline {found.id}."
            )
        if found.effect is not None:
            raise DeskError(f"{found.id} was kept from another branch. Approve it, then move the booking.")
        return found
