"""What a row does to a booking. Only what the file has changed is taken, so the work of staff stands."""

from dataclasses import dataclass, field, replace
from datetime import date

from guesthouse.desk.importing.matching import Match
from guesthouse.domain.house import House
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
