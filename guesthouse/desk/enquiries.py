"""What is free, what it costs and what the guides say, asked outside a conversation. Nothing is held."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from guesthouse.desk.home import Home
from guesthouse.desk.queue import JobQueue
from guesthouse.domain.conversation import accepted_text
from guesthouse.domain.errors import DeskError
from guesthouse.domain.house import Fact, Room, deposit_for, free_children, price_of, share_party
from guesthouse.domain.offers import RoomPreferences, best_offer, offerable
from guesthouse.domain.requests import short_dates
from guesthouse.domain.stay import Stay, tonight
from guesthouse.domain.text import one_line

_MOST_NIGHTS = 365


@dataclass(frozen=True)
class QuotedRoom:
    number: str
    kind: str
    paying_guests: int
    price: Decimal


@dataclass(frozen=True)
class Quote:
    rooms: tuple[QuotedRoom, ...]
    total: Decimal
    deposit: Decimal
    discount_percent: int
    """Already taken off the prices."""
    free_children: int


class Enquiries:
    def __init__(self, home: Home, queue: JobQueue) -> None:
        self._home, self._queue = home, queue

    def free_rooms(self, stay: Stay) -> list[Room]:
        """Those that no booking, hold or calendar takes on any of the nights."""
        self._check_dates(stay)
        return self._home.ledger.bookings.free(self._home.house.rooms, stay)

    def quote(self, stay: Stay, guests: int, kind: str | None = None, ages: Sequence[int] = ()) -> Quote:
        """What a guest would be offered. `ages` are of the children among the guests."""
        house, kinds = self._home.house, [kind.strip().lower()] if kind else []
        self._check_dates(stay)
        if not (least := house.minimum_stay(stay)) <= stay.nights <= house.max_nights:
            raise DeskError(f"On those dates the house takes stays of {least} to {house.max_nights} nights.")
        if guests <= len(ages):
            raise DeskError("Count the children among the guests, with at least one adult.")
        known = dict.fromkeys(room.kind for room in house.rooms)
        if kinds and kinds[0] not in known:
            raise DeskError(
                f"No room is of the kind {one_line(kinds[0], 40)!r}. There is: {', '.join(known)}."
            )
        wanted = RoomPreferences(kinds=kinds, children=ages)
        suitable = [room for room in offerable(house, guests, wanted) if room.kind in (kinds or known)]
        rooms = best_offer(house, self._home.ledger.bookings.free(suitable, stay), stay, guests, wanted)
        if not rooms:
            raise DeskError(f"Nothing that suits a party of {guests} is free from {short_dates(stay)}.")
        free, discount = free_children(house, guests, ages), house.discount(stay)
        shares = zip(rooms, share_party(rooms, guests - free), strict=True)
        total = price_of(house, rooms, stay, guests - free)
        return Quote(
            rooms=tuple(QuotedRoom(r.number, r.kind, n, house.price(r, stay, n)) for r, n in shares),
            total=total,
            deposit=deposit_for(house, rooms, stay, total),
            discount_percent=discount.percent if discount else 0,
            free_children=free,
        )

    def public_facts(self, question: str) -> list[Fact]:
        """The facts that answer it, less those that are for guests only. No chat model is asked."""
        question = accepted_text(question)
        found = self._queue.engine.finder().find(question, guide=None, now=self._home.now())
        return [each.fact for each in found if not each.fact.guests_only]

    def _check_dates(self, stay: Stay) -> None:
        if not 0 < stay.nights <= _MOST_NIGHTS:
            raise DeskError(f"Check-out must come after check-in, and within {_MOST_NIGHTS} nights.")
        if stay.check_in < tonight(self._home.now()):
            raise DeskError(f"{stay.check_in} has passed. Today is {self._home.now().date()}.")
