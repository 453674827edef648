"""What a row does to a booking, and the room it gets. Only the file's changes are taken, so staff's stand."""

from bisect import bisect_right, insort
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import NamedTuple

from guesthouse.desk.importing.matching import Match
from guesthouse.domain.house import House, Room
from guesthouse.domain.imports import ImportedFile, ImportedStay
from guesthouse.domain.ledger import Booking
from guesthouse.domain.money import ZERO
from guesthouse.domain.stay import Stay


@dataclass
class Change:
    row: ImportedStay
    old: Booking | None
    new: Booking
    """While it needs a room, its room is the one that it would rather keep, if any."""
    needs_room: bool = False
    needs_price: bool = False
    remember: ImportedStay | None = None
    """What to compare the next file with, where that has changed."""
    notes: list[str] = field(default_factory=list)


def new_booking(row: ImportedStay, file: ImportedFile) -> Change:
    booking = Booking(
        reference="",
        name=row.name,
        room="",
        stay=row.stay,
        guests=row.guests,
        status="confirmed",
        total=row.total or ZERO,
        paid=row.paid or ZERO,
        refunded=row.refunded or ZERO,
        source=file.source,
        external_id=row.reference,
    )
    needs_price = row.total is None and bool(row.name) and not file.calendar
    return Change(row, None, booking, needs_room=True, needs_price=needs_price, remember=row.remembered())


def is_another_booking(match: Match) -> bool:
    """A new name with new nights or a new room is somebody else, in a list that reuses references."""
    row, before = match.row.remembered(), match.before
    if not before or not before.name or row.name in ("", before.name):
        return False
    return (row.stay, row.rooms) != (before.stay, before.rooms)


def merge(match: Match, old: Booking, file: ImportedFile, house: House, today: date) -> Change:
    row, before = match.row, match.before
    change, feed_day = Change(row, old, old), today if file.calendar else None
    if before:
        # Only a cancellation that this source made is one that it may take back.
        ours = row.cancelled and (before.cancelled or old.status != "cancelled")
        said = replace(row.remembered(), cancelled=ours)
        said = replace(said, name=said.name or before.name)
        change.remember = said if said != before else None
        if old.status != "cancelled" or before.cancelled:
            _take_status(change, before)
            _take_place(change, before, feed_day)
            _take_details(change, before, house)
    new = change.new
    if row.cancelled != (new.status == "cancelled"):
        change.notes.append(f"{old.reference} is {new.status} at the desk, and stays so.")
    elif not row.cancelled and not change.needs_room and _untrimmed(row.stay, new.stay, feed_day) != new.stay:
        change.notes.append(f"{old.reference} is {span(new.stay)} at the desk, and stays so.")
    return change


def span(stay: Stay) -> str:
    return f"{stay.check_in} to {stay.check_out}"


def _take_status(change: Change, before: ImportedStay) -> None:
    if change.row.cancelled != before.cancelled:
        change.new = replace(change.new, status="cancelled" if change.row.cancelled else "confirmed")
        change.needs_room = before.cancelled


def _untrimmed(listed: Stay, known: Stay, today: date | None) -> Stay:
    """Some feeds cut a stay that has begun down to the nights that are left."""
    trimmed = today and known.check_in < listed.check_in <= today and listed.overlaps(known)
    return Stay(known.check_in, listed.check_out) if trimmed else listed


def _take_place(change: Change, before: ImportedStay, today: date | None) -> None:
    row, old = change.row, change.new
    if row.cancelled:
        return
    stay = _untrimmed(row.stay, old.stay, today)
    if _untrimmed(row.stay, before.stay, today) != before.stay and stay != old.stay:
        change.new, change.needs_room = replace(old, stay=stay), True
        if _untrimmed(before.stay, old.stay, today) != old.stay:
            change.notes.append(f"{old.reference} had been moved to {span(old.stay)} at the desk.")
    if row.rooms != before.rooms and row.rooms and old.room not in row.rooms:
        change.new, change.needs_room = replace(change.new, room=""), True


def _take_details(change: Change, before: ImportedStay, house: House) -> None:
    row, new = change.row, change.new
    if row.name and row.remembered().name != before.name:
        new = replace(new, name=row.name)
    if row.guests and row.guests != before.guests:
        new = replace(new, guests=row.guests)
    if row.total is not None and row.total not in (before.total, new.total):
        new = replace(new, total=row.total + new.extras)
    if row.paid is not None and row.paid != before.paid:
        # The file and staff may each have recorded the same payment, so the two are not added up.
        new = replace(new, paid=max(row.paid, new.paid))
        if row.paid < new.paid:
            change.notes.append(
                f"{new.reference} has {house.money(new.paid)} paid at the desk, which stands."
            )
    if (old := change.old) and change.needs_room and row.total is None and (room := house.room(old.room)):
        change.needs_price = bool(old.total) and old.total == house.price(room, old.stay) + old.extras
    change.new = new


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
