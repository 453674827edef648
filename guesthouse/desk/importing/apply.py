"""Brings a file's bookings into the ledger: all of them, or none."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from guesthouse.desk.importing.matching import match_rows
from guesthouse.desk.importing.merging import Change, give_rooms, is_another_booking, merge, new_booking, span
from guesthouse.domain.house import House
from guesthouse.domain.imports import ImportedFile, ImportReport
from guesthouse.domain.ledger import Booking
from guesthouse.domain.text import one_line
from guesthouse.files.bookings.reader import read_bookings
from guesthouse.files.disk import NOTHING_IMPORTED, refuse_if_any
from guesthouse.store.ledger import Ledger
from guesthouse.text.masking import mask_cards

# A code that a guest can quote and staff can type becomes the booking's own reference.
_FIT_REFERENCE = re.compile(r"[A-Za-z0-9][A-Za-z0-9-]{4,29}")


class _DryRun(Exception):
    """Rolls a dry run back. It has made every write, so it fails wherever the real one would."""


def import_bookings(
    ledger: Ledger, house: House, path: Path, *, by: str, dry_run: bool = False, **options: Any
) -> ImportReport:
    """What changed, or a FileError that names each bad row or clash. The options are `read_bookings`'s."""
    file = read_bookings(path, house, **options)
    file = replace(file, stays=tuple(replace(stay, name=mask_cards(stay.name)) for stay in file.stays))
    with suppress(_DryRun), ledger.transaction():
        changes, skipped = _plan(ledger, house, file, one_line(path.name))
        _write(ledger, house, file, changes, by)
        if dry_run:
            raise _DryRun
    return _report(file, changes, skipped, house, dry_run)


def _plan(ledger: Ledger, house: House, file: ImportedFile, name: str) -> tuple[list[Change], list[str]]:
    today, bookings = ledger.now().astimezone(house.timezone).date(), ledger.bookings.all()
    changes, skipped, problems = [], [], []
    for match in match_rows(file, bookings, ledger.imports.last_said(file.source), today):
        row, booking = match.row, match.booking
        if not booking and row.cancelled:
            skipped.append(f"{row.place}: cancelled")
        elif not booking:
            changes.append(new_booking(row, file))
        elif not file.calendar and is_another_booking(match):
            problems.append(
                f"{name}, {row.place}: {row.reference} was imported before, for another guest and stay. "
                "If this is a separate list, name it with --source."
            )
        else:
            changes.append(merge(match, booking, file, house, today))
    leaving = {c.old.reference for c in changes if c.old and (c.needs_room or c.new.status == "cancelled")}
    staying = [b for b in bookings if b.status != "cancelled" and b.reference not in leaving]
    moving = [change for change in changes if change.needs_room]
    clashes = give_rooms(moving, staying, house)
    problems += [f"{name}, {moving[index].row.place}: {clashes[index]}" for index in sorted(clashes)]
    refuse_if_any(problems, NOTHING_IMPORTED)
    return changes, skipped


def _write(ledger: Ledger, house: House, file: ImportedFile, changes: Sequence[Change], by: str) -> None:
    # Two stays may swap their nights, so every one that moves leaves before any arrives.
    for change in changes:
        if change.old and change.new != change.old:
            ledger.bookings.save(replace(change.old, status="cancelled"))
    # Rows that bring a reference go first, or the desk could give the same one to another row.
    for change in sorted(changes, key=lambda change: not change.row.reference):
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


def _summary(change: Change, house: House) -> str:
    def terms(booking: Booking) -> str:
        money = f", {house.money(booking.paid)} of {house.money(booking.total)} paid" if booking.total else ""
        return f"room {booking.room}, {span(booking.stay)}{money}"

    new, old = change.new, change.old
    if not old:
        return f"Imported {new.reference}: {terms(new)}"
    if new.status != old.status:
        verb = "cancelled" if new.status == "cancelled" else "restored"
        return f"Import {verb} {new.reference}: {terms(new)}"
    return f"Import changed {new.reference}: {terms(new)} (was {terms(old)})"


def _report(
    file: ImportedFile, changes: Sequence[Change], skipped: Sequence[str], house: House, dry_run: bool
) -> ImportReport:
    outcomes: dict[str, list[Booking]] = {"added": [], "changed": [], "cancelled": [], "unchanged": []}
    for change in changes:
        outcomes[_outcome(change)].append(change.new)
    notes = [*file.notes, *(f"{change.row.place}: {note}" for change in changes for note in change.notes)]
    notes += [
        f"{booking.reference} was cancelled, {house.money(booking.refundable)} paid. No refund was recorded."
        for booking in outcomes["cancelled"]
        if booking.refundable
    ]
    if not file.stays:
        notes.append("The file lists no stays, so nothing was added or cancelled.")
    return ImportReport(
        source=file.source,
        dry_run=dry_run,
        added=tuple(outcomes["added"]),
        changed=tuple(outcomes["changed"]),
        cancelled=tuple(outcomes["cancelled"]),
        unchanged=tuple(outcomes["unchanged"]),
        skipped=(*file.skipped, *skipped),
        notes=tuple(notes),
    )


def _outcome(change: Change) -> str:
    if not change.old:
        return "added"
    if change.new.status == "cancelled" != change.old.status:
        return "cancelled"
    return "unchanged" if change.new == change.old else "changed"
