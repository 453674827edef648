"""Keeping the ledger's open requests, and the rooms that they hold, in step with the current branch."""

from collections.abc import Collection
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from guesthouse.domain.house import House
from guesthouse.domain.ledger import RULE, Booking, ChangeHold, Request, RequestState
from guesthouse.domain.requests import stay_in, summarise
from guesthouse.domain.stay import Stay
from guesthouse.store.ledger import Ledger


def hold_end(ledger: Ledger, house: House) -> datetime:
    return ledger.now().astimezone(UTC) + timedelta(hours=house.hold_hours)


def room_like(ledger: Ledger, house: House, number: str, stay: Stay, booking: Booking) -> str | None:
    """That room if the booking can have it for the stay, else a free one of its kind."""
    wanted = house.room(number)
    alike = [room for room in house.rooms if wanted and room.kind == wanted.kind]
    free = [room.number for room in ledger.bookings.free(alike, stay, ignoring=[booking.reference])]
    return number if number in free else next(iter(free), None)


def hold_change(ledger: Ledger, house: House, request: Request) -> None:
    """Keeps the new nights, if there are any and they are free, in place of an earlier change's."""
    booking, stay = ledger.bookings.get(request.bookings[0]), stay_in(request.terms)
    ledger.bookings.change_holds.release(booking.reference)
    room = room_like(ledger, house, request.terms["room"], stay, booking)
    if room and (room != booking.room or not set(stay.each_night()) <= set(booking.stay.each_night())):
        hold = ChangeHold(request.id, booking.reference, room, stay, hold_end(ledger, house))
        ledger.bookings.change_holds.add(hold)


def has_lapsed(ledger: Ledger, request: Request) -> bool:
    """Whether what an open request held has run out. Staff can still approve it while the room is free."""
    if request.kind == "change":
        hold = ledger.bookings.change_holds.of(request.id)
        return hold is not None and hold.held_until <= ledger.now()
    holding = request.kind == "booking" and request.state == "open" and request.effect is None
    return holding and any(ledger.bookings.get(reference).lapsed for reference in request.bookings)


def unrecorded_lapses(ledger: Ledger) -> list[Request]:
    """Each attempt's hold lapses once."""

    def is_recorded(request: Request) -> bool:
        kinds = [each.kind for each in ledger.entries.about(request.id)]
        return [kind for kind in kinds if kind in ("reopened", "lapsed")][-1:] == ["lapsed"]

    waiting = ledger.requests.undecided()
    return [request for request in waiting if has_lapsed(ledger, request) and not is_recorded(request)]


def reopen(ledger: Ledger, house: House, request: Request) -> int:
    """A new attempt, which staff decide afresh. Its rooms are held again if they are still free."""
    ledger.requests.reopen(request)
    if request.kind == "booking" and request.effect is None:
        for booking in map(ledger.bookings.get, request.bookings):
            if room := room_like(ledger, house, booking.room, booking.stay, booking):
                until = hold_end(ledger, house)
                ledger.bookings.save(replace(booking, room=room, status="held", held_until=until))
    if request.kind == "change" and request.effect is None:
        hold_change(ledger, house, request)
    return ledger.entries.add("reopened", request.id, summarise(house, request), by=RULE, guest=request.guest)


def close(
    ledger: Ledger, house: House, request: Request, state: RequestState, by: str = RULE, note: str = ""
) -> int:
    """Ends an attempt with no effect, and frees what it held."""
    ledger.requests.close(request, state)
    if request.kind == "booking":
        for booking in map(ledger.bookings.get, request.bookings):
            if booking.status == "held":
                ledger.bookings.save(replace(booking, status="cancelled", held_until=None))
    return ledger.entries.add(
        state, request.id, summarise(house, request), by=by, note=note, guest=request.guest
    )


def reconcile(
    ledger: Ledger, house: House, guest: int, waiting: Collection[str], sparing: Collection[str] = ()
) -> None:
    """Makes the guest's open requests exactly those that wait on their current branch."""
    with ledger.transaction():
        for request in ledger.requests.open_of(guest):
            if request.id not in waiting and request.id not in sparing:
                close(ledger, house, request, "shelved", note="It is not on the current branch.")
        for request in map(ledger.requests.get, waiting):
            if request.state != "open":
                reopen(ledger, house, request)
