"""Which booking, if any, each row of a file is about, and what the row does to it.

Only the file's changes are taken, so staff's stand.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from guesthouse.domain.house import House
from guesthouse.domain.imports import ERASED_KEY, ImportedFile, ImportedStay
from guesthouse.domain.ledger import Booking
from guesthouse.domain.money import ZERO
from guesthouse.domain.stay import Stay

# Shorter ones are running numbers, which every list starts afresh.
_DISTINCT_REFERENCE = 6
_POSITION = re.compile(r"\d{1,3}(@.*)?")
_Own = tuple[ImportedStay, Booking]
"""A booking from this source, after what the source last said of it."""


@dataclass(frozen=True)
class RowMatch:
    row: ImportedStay
    booking: Booking | None = None
    before: ImportedStay | None = None
    """What the row is compared with. None where the booking is not this source's to change."""


def match_rows(
    file: ImportedFile, bookings: Sequence[Booking], last_said: Mapping[str, ImportedStay], today: date
) -> list[RowMatch]:
    """One match for each row, then one that cancels each coming stay that a calendar has dropped."""
    own = [(last_said[booking.reference], booking) for booking in bookings if booking.reference in last_said]
    rows = list(_without_erased_names(file.stays, own))
    by_key = {said.key: (said, booking) for said, booking in own}
    known = (
        _known_events(rows, own, today)
        if file.calendar
        else {r: by_key[r.key] for r in rows if r.key in by_key}
    )
    listed = {booking.reference for _, booking in known.values()}
    dropped = _Dropped(
        [(said, b) for said, b in own if b.reference not in listed and b.status != "cancelled"]
    )
    others = _Others([booking for booking in bookings if booking.reference not in last_said])
    matches = []
    for row in rows:
        if row in known:
            matches.append(RowMatch(row, known[row][1], known[row][0]))
        else:
            earlier = dropped.take(row, today if file.calendar else date.min)
            matches.append(earlier or others.take(row, file.calendar))
    if file.calendar:
        # Channels list only what is still to come, so a stay that has begun may just have passed out.
        matches += [
            RowMatch(replace(said, place=booking.reference, name="", cancelled=True), booking, said)
            for said, booking in dropped.left.values()
            if min(said.stay.check_in, booking.stay.check_in) >= today
        ]
    return matches


def _known_events(rows: Sequence[ImportedStay], own: Sequence[_Own], today: date) -> dict[ImportedStay, _Own]:
    """Who and when come before the UID, which in some feeds is only an event's position."""
    by_key, by_content = defaultdict(list), defaultdict(list)
    for said, booking in sorted(own, key=lambda each: each[1].status == "cancelled"):
        by_key[said.key].append((said, booking))
        by_content[_content(said)].append((said, booking))
    known: dict[ImportedStay, _Own] = {}
    taken: set[str] = set()

    def pair(row: ImportedStay, candidates: Iterable[_Own]) -> None:
        found = next((each for each in candidates if each[1].reference not in taken), None)
        if found and row not in known:
            known[row] = found
            taken.add(found[1].reference)

    alike = {row: by_content[_content(row.remembered())] for row in rows}
    for row in rows:
        pair(row, (each for each in alike[row] if each[0].key == row.key and not each[0].cancelled))
    for row in (row for row in rows if not row.cancelled):
        # Under a new UID, a cancelled stay's nights may have been sold again.
        same_guest = row.name and _POSITION.fullmatch(row.key)
        pair(row, (each for each in alike[row] if same_guest or each[1].status != "cancelled"))
    renumbered = any(said.key != row.key and by_key[row.key] for row, (said, _) in known.items())
    for row in rows:
        trusted = not renumbered and not _POSITION.fullmatch(row.key)
        pair(row, (each for each in by_key[row.key] if _is_same_event(row, *each, trusted, today)))
    return known


def _content(said: ImportedStay) -> object:
    return said.reference or (said.name, said.stay, bool(said.block))


def _is_same_event(
    row: ImportedStay, said: ImportedStay, booking: Booking, trusted: bool, today: date
) -> bool:
    """Whether an event is the stay that had its UID. If in doubt it is not: a payment goes with it."""
    if row.reference and said.reference:
        return row.reference == said.reference
    overlaps = row.stay.overlaps(said.stay)
    if row.block and (said.name or said.reference):
        return False
    if said.block and not row.block:
        return overlaps
    if row.name and said.name:
        listed, booked = (set(name.casefold().split()) for name in (row.name, booking.name))
        corrected = overlaps and bool(booked) and (listed <= booked or booked <= listed)
        return corrected or (row.remembered().name == said.name and (overlaps or said.stay.check_in >= today))
    if trusted:
        return overlaps or said.stay.check_in >= today
    return not row.name and not said.name and (row.stay == said.stay or (overlaps and not booking.paid))


def _without_erased_names(rows: Sequence[ImportedStay], own: Sequence[_Own]) -> Iterator[ImportedStay]:
    """An erased guest's row is known only by its last day, rooms and price, and its name stays out."""
    known = {said.key for said, _ in own}
    erased = defaultdict(list)
    for said, booking in own:
        if said.key.startswith(ERASED_KEY) and booking.status != "cancelled":
            erased[said.stay.check_out, said.rooms, said.total].append(said.key)
    for row in rows:
        keys = erased.get((row.stay.check_out, row.rooms, row.total)) if row.key not in known else None
        yield replace(row, key=keys.pop(), name="", reference=None) if keys else row


def is_bare_block(said: ImportedStay, booking: Booking) -> bool:
    """Nights with nobody in them, by the channel's word and by the desk's."""
    return said.block == "blocked" and not booking.name and not booking.paid


class _Dropped:
    """This source's stays whose keys are not in the file. Some are there under a new key: there are
    feeds that make new UIDs each day, and a row with no reference has its date in its key."""

    def __init__(self, stays: Sequence[_Own]) -> None:
        self.left = {booking.reference: (said, booking) for said, booking in stays}
        self._by_night: dict[tuple[str, date], list[_Own]] = defaultdict(list)
        for said, booking in stays:
            for night in said.stay.each_night():
                self._by_night[said.name, night].append((said, booking))

    def take(self, row: ImportedStay, today: date) -> RowMatch | None:
        name, nights = row.remembered().name, row.stay.each_night()
        for said, booking in (each for night in nights for each in self._by_night.get((name, night), ())):
            alike = said.rooms == row.rooms and said.reference in (None, row.reference)
            alike = alike and not (said.block and not row.block)
            # Nameless nights that only overlap may be another guest's, unless the stay has begun.
            known = row.name or row.reference or said.stay == row.stay or said.stay.check_in < today
            rolled_on = row.block and is_bare_block(said, booking)
            if alike and (known or rolled_on) and self.left.pop(booking.reference, None):
                return RowMatch(row, booking, said)
        return None


class _Others:
    """Bookings that came another way, such as from the same channel's spreadsheet. Each matches once."""

    def __init__(self, bookings: Sequence[Booking]) -> None:
        self._taken: set[str] = set()
        self._by_code: dict[str, list[Booking]] = defaultdict(list)
        self._by_arrival: dict[tuple[str, date], list[Booking]] = defaultdict(list)
        for booking in bookings:
            for code in {booking.reference.upper(), (booking.external_id or booking.reference).upper()}:
                self._by_code[code].append(booking)
            if booking.name and booking.status == "confirmed":
                self._by_arrival[booking.name.casefold(), booking.stay.check_in].append(booking)

    def take(self, row: ImportedStay, calendar: bool) -> RowMatch:
        code = (row.reference or "").upper()
        found = [booking for booking in self._by_code.get(code, ()) if _bears_out(booking, row)]
        namesakes = self._by_arrival.get((row.name.casefold(), row.stay.check_in), ())
        found += [booking for booking in namesakes if _is_twin(booking, row)]
        booking = next((booking for booking in found if booking.reference not in self._taken), None)
        if not booking:
            return RowMatch(row)
        self._taken.add(booking.reference)
        if code == booking.reference.upper() != (booking.external_id or "").upper():
            return RowMatch(row, booking)  # The desk's own export, which may be out of date.
        return RowMatch(row, booking, _as_if_seen(row, booking, calendar))


def _bears_out(booking: Booking, row: ImportedStay) -> bool:
    """Whether the same reference means the same booking."""
    distinct = len(row.reference or "") >= _DISTINCT_REFERENCE
    if booking.name and row.name and booking.name.casefold() != row.name.casefold():
        return distinct and booking.stay == row.stay
    return distinct or booking.stay.overlaps(row.stay)


def _is_twin(booking: Booking, row: ImportedStay) -> bool:
    in_room = not row.rooms or booking.room in row.rooms
    return booking.stay == row.stay and in_room and not (row.reference and booking.external_id)


def _as_if_seen(row: ImportedStay, booking: Booking, calendar: bool) -> ImportedStay:
    """A second source only fills in blanks, except that a calendar knows the nights and the room best."""
    seen = row.remembered()
    return replace(
        seen,
        key="",  # So that it differs from the row, and the row is remembered.
        name=seen.name if booking.name else "",
        guests=row.guests if booking.guests else None,
        total=row.total if booking.total else None,
        paid=row.paid if booking.paid else None,
        stay=booking.stay if calendar else row.stay,
        rooms=(booking.room,) if calendar else row.rooms,
        cancelled=False,
    )


@dataclass
class RowChange:
    row: ImportedStay
    old: Booking | None
    new: Booking
    """While it needs a room, its room is the one that it would rather keep, if any."""
    needs_room: bool = False
    needs_price: bool = False
    remember: ImportedStay | None = None
    """What to compare the next file with, where that has changed."""
    notes: list[str] = field(default_factory=list)


def new_booking(row: ImportedStay, file: ImportedFile) -> RowChange:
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
    return RowChange(row, None, booking, needs_room=True, needs_price=needs_price, remember=row.remembered())


def is_another_booking(match: RowMatch) -> bool:
    """A new name with new nights or a new room is somebody else, in a list that reuses references."""
    row, before = match.row.remembered(), match.before
    if not before or not before.name or row.name in ("", before.name):
        return False
    return (row.stay, row.rooms) != (before.stay, before.rooms)


def merge(match: RowMatch, old: Booking, file: ImportedFile, house: House, today: date) -> RowChange:
    row, before = match.row, match.before
    change, feed_day = RowChange(row, old, old), today if file.calendar else None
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
        change.notes.append(f"{old.reference} is {iso_dates(new.stay)} at the desk, and stays so.")
    return change


def iso_dates(stay: Stay) -> str:
    return f"{stay.check_in} to {stay.check_out}"


def _take_status(change: RowChange, before: ImportedStay) -> None:
    if change.row.cancelled != before.cancelled:
        change.new = replace(change.new, status="cancelled" if change.row.cancelled else "confirmed")
        change.needs_room = before.cancelled


def _untrimmed(listed: Stay, known: Stay, today: date | None) -> Stay:
    """Some feeds cut a stay that has begun down to the nights that are left."""
    trimmed = today and known.check_in < listed.check_in <= today and listed.overlaps(known)
    return Stay(known.check_in, listed.check_out) if trimmed else listed


def _take_place(change: RowChange, before: ImportedStay, today: date | None) -> None:
    row, old = change.row, change.new
    if row.cancelled:
        return
    stay = _untrimmed(row.stay, old.stay, today)
    if _untrimmed(row.stay, before.stay, today) != before.stay and stay != old.stay:
        change.new, change.needs_room = replace(old, stay=stay), True
        if _untrimmed(before.stay, old.stay, today) != old.stay:
            change.notes.append(f"{old.reference} had been moved to {iso_dates(old.stay)} at the desk.")
    if row.rooms != before.rooms and row.rooms and old.room not in row.rooms:
        change.new, change.needs_room = replace(change.new, room=""), True


def _take_details(change: RowChange, before: ImportedStay, house: House) -> None:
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
        at_our_rates = house.price(room, old.stay, old.guests) + old.extras
        change.needs_price = bool(old.total) and old.total == at_our_rates
    change.new = new
