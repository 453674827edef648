"""Gives a file's bookings their rooms and writes them to the ledger."""

import re
from bisect import bisect_right, insort
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from guesthouse.desk.importing.blocks import BareBlocks, fit_blocks
from guesthouse.desk.importing.matching import (
    RowChange,
    is_another_booking,
    iso_dates,
    match_rows,
    merge,
    new_booking,
)
from guesthouse.domain.house import House, Room
from guesthouse.domain.imports import ImportedFile, ImportReport
from guesthouse.domain.ledger import Booking
from guesthouse.domain.stay import Stay
from guesthouse.domain.text import one_line
from guesthouse.files.bookings.reader import read_bookings
from guesthouse.files.disk import NOTHING_IMPORTED, refuse_if_any
from guesthouse.store.ledger import Ledger
from guesthouse.text.masking import mask_cards

# A code that a guest can quote and staff can type becomes the booking's own reference.
_FIT_REFERENCE = re.compile(r"[A-Za-z0-9][A-Za-z0-9-]{4,29}")


def import_bookings(
    ledger: Ledger, house: House, path: Path, *, by: str, dry_run: bool = False, **options: Any
) -> ImportReport:
    """All or none: a FileError names each bad row or clash. The options are `read_bookings`'s."""
    file = read_bookings(path, house, **options)
    with ledger.transaction(dry_run=dry_run):
        plan = _plan(ledger, house, file, one_line(path.name))
        refuse_if_any(plan.problems, NOTHING_IMPORTED)
        _write(ledger, house, file, plan, by)
    return _report(file, plan.changes, plan.skipped, house, dry_run)


def import_around_clashes(
    ledger: Ledger, house: House, file: ImportedFile, *, by: str, lately_ours: Collection[date]
) -> tuple[ImportReport, list[Stay], set[date]]:
    """Imports what fits of a calendar. Returns the report, the stays that clash and the nights it echoed."""
    with ledger.transaction():
        plan = _plan(ledger, house, file, file.source, lately_ours)
        _write(ledger, house, file, plan, by)
    return _report(file, plan.changes, plan.skipped, house, False), plan.clashes, plan.echoes


@dataclass
class _Plan:
    blocks: BareBlocks | None
    """Those that give way. They do only to a calendar, whose stays can have no other room."""
    changes: list[RowChange] = field(default_factory=list)
    """Those that fit."""
    skipped: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    clashes: list[Stay] = field(default_factory=list)
    echoes: set[date] = field(default_factory=set)


def _plan(
    ledger: Ledger,
    house: House,
    file: ImportedFile,
    name: str,
    lately_ours: Collection[date] = (),
    placed: Sequence[Stay] | None = None,
) -> _Plan:
    today, bookings = ledger.now().astimezone(house.timezone).date(), ledger.bookings.all()
    last_said = ledger.imports.last_said(file.source)
    plan = _Plan(BareBlocks(ledger, bookings) if file.calendar else None)
    if not file.stays:
        return plan
    rows = [replace(stay, name=mask_cards(stay.name)) for stay in file.stays]
    keeping = [*bookings, *ledger.bookings.held_for_changes(today)]
    if file.calendar:
        fitted = fit_blocks(rows, keeping, last_said, today, lately_ours, placed)
        rows, plan.skipped = fitted.rows, fitted.skipped
        plan.clashes, plan.echoes = fitted.doubtful, fitted.echoes
    for match in match_rows(replace(file, stays=tuple(rows)), bookings, last_said, today):
        row, booking = match.row, match.booking
        if not booking and row.cancelled:
            plan.skipped.append(f"{row.place}: cancelled")
        elif not booking:
            plan.changes.append(new_booking(row, file))
        elif not file.calendar and is_another_booking(match):
            plan.problems.append(
                f"{name}, {row.place}: {row.reference} was imported before, for another guest and stay. "
                "If this is a separate list, name it with --source."
            )
        else:
            plan.changes.append(merge(match, booking, file, house, today))
    # A stay that cannot move keeps its old nights, which another may have been about to take.
    planned = len(plan.changes)
    while clashing := _place(plan, keeping, house):
        # A block is not given up for a stay that may yet be left out.
        clashing = [each for each in clashing if not each[0].row.block] or clashing
        for change, clash in clashing:
            if change.row.block:
                plan.skipped.append(f"{change.row.place}: {clash}")
            else:
                plan.problems.append(f"{name}, {change.row.place}: {clash}")
                plan.clashes.append(change.new.stay)
        if not file.calendar:
            break
        left_out = {id(change) for change, _ in clashing}
        plan.changes = [change for change in plan.changes if id(change) not in left_out]
    if placed is None and len(plan.changes) < planned:
        # The blocks were cut around stays that are not where the calendar has them.
        blocks = {reference for reference, said in last_said.items() if said.block}
        gone = blocks | {change.old.reference for change in plan.changes if change.old}
        guests = [each for each in bookings if each.reference not in gone]
        guests += [change.new for change in plan.changes if not change.row.block]
        stays = [b.stay for b in guests if b.status != "cancelled" and (b.room,) == file.stays[0].rooms]
        return _plan(ledger, house, file, name, lately_ours, stays)
    return plan


def _place(plan: _Plan, bookings: Sequence[Booking], house: House) -> list[tuple[RowChange, str]]:
    """Gives rooms to the changes that need one, and returns those that get none, with the reason."""
    changes = plan.changes
    leaving = {c.old.reference for c in changes if c.old and (c.needs_room or c.new.status == "cancelled")}
    leaving |= set(plan.blocks.by_reference if plan.blocks else ())
    staying = [b for b in bookings if b.status != "cancelled" and b.reference not in leaving]
    moving = [change for change in changes if change.needs_room]
    clashes = _give_rooms(moving, staying, house)
    return [(moving[index], clashes[index]) for index in sorted(clashes)]


def _write(ledger: Ledger, house: House, file: ImportedFile, plan: _Plan, by: str) -> None:
    changes = plan.changes
    # Two stays may swap their nights, so every one that moves leaves before any arrives.
    for change in changes:
        if change.old and change.new != change.old:
            ledger.bookings.save(replace(change.old, status="cancelled"))
    # Rows that bring a reference go first, or the desk could give the same one to another row.
    for change in sorted(changes, key=lambda change: not change.row.reference):
        if plan.blocks and change.needs_room:
            plan.blocks.make_way(change.new, by)
        if not change.old:
            change.new = _add(ledger, change.new)
        elif change.new != change.old:
            ledger.bookings.save(change.new)
        if change.new != change.old:
            summary = _summary(change, house)
            ledger.entries.add("import", change.new.reference, summary, by=by, note=file.source)
        if change.remember:
            ledger.imports.remember(file.source, change.new.reference, change.remember)


def _add(ledger: Ledger, booking: Booking) -> Booking:
    code = booking.external_id or ""
    if _FIT_REFERENCE.fullmatch(code) and not ledger.bookings.find(code):
        booking = replace(booking, reference=code.upper())
    booking = ledger.bookings.add(booking)
    if booking.refunded:
        ledger.refunds.mark(ledger.refunds.add(booking.reference, booking.refunded), "paid")
    return booking


def _summary(change: RowChange, house: House) -> str:
    def terms(booking: Booking) -> str:
        money = f", {house.money(booking.paid)} of {house.money(booking.total)} paid" if booking.total else ""
        return f"room {booking.room}, {iso_dates(booking.stay)}{money}"

    new, old = change.new, change.old
    if not old:
        return f"Imported {new.reference}: {terms(new)}"
    if new.status != old.status:
        verb = "cancelled" if new.status == "cancelled" else "restored"
        return f"Import {verb} {new.reference}: {terms(new)}"
    return f"Import changed {new.reference}: {terms(new)} (was {terms(old)})"


def _report(
    file: ImportedFile, changes: Sequence[RowChange], skipped: Sequence[str], house: House, dry_run: bool
) -> ImportReport:
    outcomes = {
        outcome: tuple(change.new for change in changes if _outcome(change) == outcome)
        for outcome in ("added", "changed", "cancelled", "unchanged")
    }
    notes = [*file.notes, *(f"{change.row.place}: {note}" for change in changes for note in change.notes)]
    notes += [
        f"{booking.reference} was cancelled, {house.money(booking.refundable)} paid. No refund was recorded."
        for booking in outcomes["cancelled"]
        if booking.refundable
    ]
    if not file.stays:
        notes.append("The file lists no stays, so nothing was added or cancelled.")
    skipped = (*file.skipped, *skipped)
    return ImportReport(source=file.source, dry_run=dry_run, skipped=skipped, notes=tuple(notes), **outcomes)


def _outcome(change: RowChange) -> str:
    if not change.old:
        return "added"
    if change.new.status == "cancelled" != change.old.status:
        return "cancelled"
    return "unchanged" if change.new == change.old else "changed"


class _Taken(NamedTuple):
    check_out: date
    check_in: date
    by: str


class _Occupancy:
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


def _give_rooms(changes: Sequence[RowChange], staying: Iterable[Booking], house: House) -> dict[int, str]:
    """Sets each change's room. Returns the clashes, by position in `changes`."""
    chart, clashes = _Occupancy(), {}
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


def _choices(change: RowChange, house: House) -> list[Room]:
    named, party = change.row.rooms, change.new.guests or 1
    rooms = [room for room in house.rooms if not named or room.number in (*named, change.new.room)]
    large_enough = [room for room in rooms if room.capacity >= party or room.number == change.new.room]
    # An owner who names a room that is too small has an extra bed.
    return large_enough or (rooms if named else [])


def _waste(room: Room, booking: Booking, chart: _Occupancy) -> tuple[object, ...]:
    """Its own room first, then the smallest private one, then that whose free nights are of least use."""
    size = room.shared, room.sleeps < (booking.guests or 1), room.sleeps
    return room.number != booking.room, size, chart.next(room.number, booking.stay).check_in


def _settle(change: RowChange, room: Room, house: House) -> None:
    new = change.new
    total = house.price(room, new.stay, new.guests) + new.extras if change.needs_price else new.total
    change.new = replace(new, room=room.number, total=total)
    if change.needs_price:
        change.notes.append(f"has no total, so it was priced at the house's rates: {house.money(total)}.")
    if (new.guests or 0) > room.capacity:
        change.notes.append(f"has {new.guests} guests in room {room.number}, which sleeps {room.sleeps}.")


def _clash(change: RowChange, choices: Sequence[Room], chart: _Occupancy) -> str:
    stay = change.new.stay
    if not choices:
        return f"no room sleeps {change.new.guests}. Name a room, or give each room its own row."
    if len(choices) > 1:
        numbers = ", ".join(room.number for room in choices)
        return (
            f"none of rooms {numbers} is free for all of {iso_dates(stay)}. Name another room, or free one."
        )
    taken = chart.next(choices[0].number, stay)
    return (
        f"{iso_dates(stay)} in room {choices[0].number} clashes with {taken.by}, "
        f"{iso_dates(Stay(taken.check_in, taken.check_out))}. Move or cancel one of them."
    )
