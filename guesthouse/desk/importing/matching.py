"""Which booking, if any, each row of a file is about."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date

from guesthouse.domain.imports import ERASED_KEY, ImportedFile, ImportedStay
from guesthouse.domain.ledger import Booking

# Shorter ones are running numbers, which every list starts afresh.
_DISTINCT_REFERENCE = 6


@dataclass(frozen=True)
class Match:
    row: ImportedStay
    booking: Booking | None = None
    before: ImportedStay | None = None
    """What the row is compared with. None where the booking is not this source's to change."""


def match_rows(
    file: ImportedFile, bookings: Sequence[Booking], last_said: Mapping[str, ImportedStay], today: date
) -> list[Match]:
    """One match for each row, then one that cancels each coming stay that a calendar has dropped."""
    own = [(last_said[booking.reference], booking) for booking in bookings if booking.reference in last_said]
    file = replace(file, stays=tuple(_without_erased_names(file.stays, own)))
    listed = {row.key for row in file.stays}
    by_key = {said.key: Match(said, booking, said) for said, booking in own}
    dropped = _Dropped([(said, b) for said, b in own if said.key not in listed and b.status != "cancelled"])
    others = _Others([booking for booking in bookings if booking.reference not in last_said])
    matches = []
    for row in file.stays:
        earlier = by_key.get(row.key) or dropped.take(row, today if file.calendar else date.min)
        matches.append(replace(earlier, row=row) if earlier else others.take(row, file.calendar))
    if file.calendar and file.stays:
        # Channels list only what is still to come, so a stay that has begun may just have passed out.
        matches += [
            Match(replace(said, place=booking.reference, name="", cancelled=True), booking, said)
            for said, booking in dropped.left.values()
            if min(said.stay.check_in, booking.stay.check_in) >= today
        ]
    return matches


def _without_erased_names(
    rows: Sequence[ImportedStay], own: Sequence[tuple[ImportedStay, Booking]]
) -> Iterator[ImportedStay]:
    """An erased guest's row is known only by its last day, rooms and price, and its name stays out."""
    known = {said.key for said, _ in own}
    erased = defaultdict(list)
    for said, booking in own:
        if said.key.startswith(ERASED_KEY) and booking.status != "cancelled":
            erased[said.stay.check_out, said.rooms, said.total].append(said.key)
    for row in rows:
        keys = erased.get((row.stay.check_out, row.rooms, row.total)) if row.key not in known else None
        yield replace(row, key=keys.pop(), name="", reference=None) if keys else row


class _Dropped:
    """This source's stays whose keys are not in the file. Some are there under a new key: there are
    feeds that make new UIDs each day, and a row with no reference has its date in its key."""

    def __init__(self, stays: Sequence[tuple[ImportedStay, Booking]]) -> None:
        self.left = {said.key: (said, booking) for said, booking in stays}
        self._by_night: dict[tuple[str, date], list[ImportedStay]] = defaultdict(list)
        for said, _ in stays:
            for night in said.stay.each_night():
                self._by_night[said.name, night].append(said)

    def take(self, row: ImportedStay, today: date) -> Match | None:
        name = row.remembered().name
        for said in (
            said for night in row.stay.each_night() for said in self._by_night.get((name, night), ())
        ):
            alike = said.rooms == row.rooms and said.reference in (None, row.reference)
            # Nameless nights that only overlap may be another guest's, unless the stay has begun.
            known = row.name or row.reference or said.stay == row.stay or said.stay.check_in < today
            if alike and known and said.key in self.left:
                return Match(row, self.left.pop(said.key)[1], said)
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

    def take(self, row: ImportedStay, calendar: bool) -> Match:
        code = (row.reference or "").upper()
        found = [booking for booking in self._by_code.get(code, ()) if _bears_out(booking, row)]
        found += [
            b for b in self._by_arrival.get((row.name.casefold(), row.stay.check_in), ()) if _is_twin(b, row)
        ]
        booking = next((booking for booking in found if booking.reference not in self._taken), None)
        if not booking:
            return Match(row)
        self._taken.add(booking.reference)
        if code == booking.reference.upper() != (booking.external_id or "").upper():
            return Match(row, booking)  # The desk's own export, which may be out of date.
        return Match(row, booking, _as_if_seen(row, booking, calendar))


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
