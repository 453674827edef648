"""A calendar's "not available" nights. They take only what is free, and give way to a guest."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from itertools import groupby

from guesthouse.desk.importing.matching import is_bare_block, iso_dates
from guesthouse.domain.imports import ImportedStay
from guesthouse.domain.ledger import Booking
from guesthouse.domain.stay import Stay
from guesthouse.store.ledger import Ledger


@dataclass
class FittedBlocks:
    rows: list[ImportedStay] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    echoes: set[date] = field(default_factory=set)
    """Blocked nights that the desk has from elsewhere."""
    doubtful: list[Stay] = field(default_factory=list)
    """Closed nights that cover only part of a guest's stay, so they are no copy of it."""


def fit_blocks(
    rows: Sequence[ImportedStay],
    bookings: Iterable[Booking],
    last_said: Mapping[str, ImportedStay],
    today: date,
    lately_ours: Collection[date],
    placed: Iterable[Stay] | None = None,
) -> FittedBlocks:
    """One room's events, with each block cut down to the nights that nothing else has.

    `placed` is where the room's guests end up, if that is not where the calendar has them.
    """
    live = [each for each in bookings if each.status != "cancelled" and (each.room,) == rows[0].rooms]
    others = [each for each in live if each.reference not in last_said or each.status == "held"]
    listed = [row for row in rows if not row.cancelled]
    ours = _nights(each.stay for each in others)
    stays = (row.stay for row in listed if not row.block) if placed is None else placed
    taken = ours | set(lately_ours) | _nights(stays)
    # A guest who has arrived stays in the ledger, even once their own calendar has dropped them.
    own = (b for b in live if b.reference in last_said and not last_said[b.reference].block)
    arrived = (b.stay for b in own if b.stay.check_in < today)
    taken |= _nights(s for s in arrived if not any(s.overlaps(row.stay) for row in listed if not row.block))
    blocked = _nights(row.stay for row in listed if row.block)
    guests = (each.stay for each in others if each.name)
    cut_through = _nights(stay for stay in guests if any(n >= today for n in _nights([stay]) - blocked))
    fitted = FittedBlocks(echoes=ours & blocked)
    for row in rows:
        if row.cancelled or not row.block:
            fitted.rows.append(row)
            continue
        nights = _nights([row.stay])
        pieces = [] if row.block == "echo" else list(_runs(nights - taken))
        taken |= _nights(pieces)
        keys = (f"{row.key} from {piece.check_in}" if at else row.key for at, piece in enumerate(pieces))
        fitted.rows += [replace(row, key=key, stay=piece) for key, piece in zip(keys, pieces, strict=True)]
        if row.block == "closed" and any(night >= today for night in nights & cut_through):
            fitted.doubtful.append(row.stay)
            fitted.skipped.append(
                f"{row.place}: {iso_dates(row.stay)} covers part of a stay. It may be a guest."
            )
        elif pieces != [row.stay]:
            fitted.skipped += [
                f"{row.place}: {iso_dates(run)} is known already" for run in _runs(nights - _nights(pieces))
            ]
    return fitted


class BareBlocks:
    """Every calendar's blocks that have nobody in them."""

    def __init__(self, ledger: Ledger, bookings: Iterable[Booking]) -> None:
        self._ledger = ledger
        live = {each.reference: each for each in bookings if each.status != "cancelled"}
        self.by_reference = {
            reference: (source, said)
            for source in ledger.imports.sources()
            for reference, said in ledger.imports.last_said(source).items()
            if reference in live and is_bare_block(said, live[reference])
        }

    def make_way(self, guest: Booking, by: str) -> None:
        """Takes these nights out of them. Each is remembered as cut, so its own calendar can regrow it."""
        ledger = self._ledger
        for block in ledger.bookings.clashes(guest.room, guest.stay, [guest.reference]):
            if block.status == "held":  # A waiting change to a stay that this import cancels or moves.
                continue
            source, said = self.by_reference[block.reference]
            rest = block.stay.without(guest.stay)
            kept = replace(block, stay=rest[0]) if rest else replace(block, status="cancelled")
            self._remember(kept, source, replace(said, stay=kept.stay, cancelled=not rest))
            ledger.bookings.save(kept)
            for stay in rest[1:]:
                after = ledger.bookings.add(replace(block, reference="", stay=stay))
                self._remember(
                    after, source, replace(said, key=f"{said.key} from {stay.check_in}", stay=stay)
                )
            summary = f"Import took {iso_dates(guest.stay)} out of block {block.reference}"
            ledger.entries.add("import", block.reference, summary, by=by)

    def _remember(self, block: Booking, source: str, said: ImportedStay) -> None:
        self.by_reference[block.reference] = source, said
        self._ledger.imports.remember(source, block.reference, said)


def _nights(stays: Iterable[Stay]) -> set[date]:
    return {night for stay in stays for night in stay.each_night()}


def _runs(nights: Iterable[date]) -> Iterator[Stay]:
    for _, run in groupby(enumerate(sorted(nights)), lambda each: each[1].toordinal() - each[0]):
        days = [night for _, night in run]
        yield Stay(days[0], days[-1] + timedelta(1))
