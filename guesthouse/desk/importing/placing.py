"""Gives a room to each new or moved stay, or says what is in its way."""

from bisect import bisect_right, insort
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from guesthouse.desk.importing.merging import Change, span
from guesthouse.domain.house import House, Room
from guesthouse.domain.ledger import Booking
from guesthouse.domain.stay import Stay


class _Taken(NamedTuple):
    check_out: date
    check_in: date
    by: str


class _Chart:
    """Each room's stays in order, so that ten thousand rows are not each compared with all the rest."""

    def __init__(self) -> None:
        self._rooms: dict[str, list[_Taken]] = defaultdict(list)

    def take(self, room: str, stay: Stay, by: str) -> None:
        insort(self._rooms[room], _Taken(stay.check_out, stay.check_in, by))

    def next(self, room: str, stay: Stay) -> _Taken:
        """The first stay that ends after this one begins."""
        taken = self._rooms[room]
        index = bisect_right(taken, stay.check_in, key=lambda each: each.check_out)
        return taken[index] if index < len(taken) else _Taken(date.max, date.max, "")

    def is_free(self, room: str, stay: Stay) -> bool:
        return self.next(room, stay).check_in >= stay.check_out


def give_rooms(changes: Sequence[Change], staying: Iterable[Booking], house: House) -> dict[int, str]:
    """Sets each change's room. Returns the clashes, by position in `changes`."""
    chart, clashes = _Chart(), {}
    for booking in staying:
        chart.take(booking.room, booking.stay, booking.reference)
    waiting = [(index, change, _choices(change, house)) for index, change in enumerate(changes)]
    # Stays with the least choice go first, and those that have a room before those that have none.
    waiting.sort(key=lambda each: (len(each[2]), not each[1].new.room, each[1].new.stay.check_in))
    for index, change, choices in waiting:
        stay = change.new.stay
        if free := [room for room in choices if chart.is_free(room.number, stay)]:
            room = min(free, key=lambda room: _waste(room, change.new, chart))
            chart.take(room.number, stay, change.row.place)
            _settle(change, room, house)
        else:
            clashes[index] = _clash(change, choices, chart)
    return clashes


def _choices(change: Change, house: House) -> list[Room]:
    named, party = change.row.rooms, change.new.guests or 1
    rooms = [room for room in house.rooms if not named or room.number in (*named, change.new.room)]
    # An owner who names a room that is too small has an extra bed.
    return [room for room in rooms if room.sleeps >= party or room.number == change.new.room] or (
        rooms if named else []
    )


def _waste(room: Room, booking: Booking, chart: _Chart) -> tuple[bool, int, date]:
    """Its own room first, then the smallest, then the one whose free nights are of least use to others."""
    return room.number != booking.room, room.sleeps, chart.next(room.number, booking.stay).check_in


def _settle(change: Change, room: Room, house: House) -> None:
    new = change.new
    total = house.price(room, new.stay) + new.extras if change.needs_price else new.total
    change.new = replace(new, room=room.number, total=total)
    if change.needs_price:
        change.notes.append(f"has no total, so it was priced at the house's rates: {house.money(total)}.")
    if (new.guests or 0) > room.sleeps:
        change.notes.append(f"has {new.guests} guests in room {room.number}, which sleeps {room.sleeps}.")


def _clash(change: Change, choices: Sequence[Room], chart: _Chart) -> str:
    stay = change.new.stay
    if not choices:
        return f"no room sleeps {change.new.guests}. Name a room, or give each room its own row."
    if len(choices) > 1:
        numbers = ", ".join(room.number for room in choices)
        return f"none of rooms {numbers} is free for all of {span(stay)}. Name another room, or free one."
    taken = chart.next(choices[0].number, stay)
    return (
        f"{span(stay)} in room {choices[0].number} clashes with {taken.by}, "
        f"{span(Stay(taken.check_in, taken.check_out))}. Move or cancel one of them."
    )
