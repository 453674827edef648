"""Looking after the home: backing it up, saving exports beside it, pruning, and erasing a guest."""

import mmap
import os
import re
import shutil
from collections.abc import Collection, Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path

from guesthouse.desk import backups
from guesthouse.desk.conversations import staff_name
from guesthouse.desk.home import OPENED, OWN_DATABASE, RESTORING, SAMPLE_DATABASE, TAUGHT, Home
from guesthouse.domain.conversation import Guest
from guesthouse.domain.errors import DeskError
from guesthouse.domain.ledger import Booking, Refund
from guesthouse.domain.text import one_line
from guesthouse.files.disk import write_privately
from guesthouse.files.house.folder import HOUSE_FILE
from guesthouse.files.house.guides import GUIDES
from guesthouse.ledger import holds
from guesthouse.store import erasure
from guesthouse.store.folder import LOCKS
from guesthouse.store.sqlite import with_side_files
from guesthouse.text.masking import mask_name

_MOST_DAYS = 36500
# How names in the home begin: SQLite's side files and the older log add to the end.
_DESKS_OWN = (
    *(OWN_DATABASE, SAMPLE_DATABASE, HOUSE_FILE, GUIDES, TAUGHT),
    *(RESTORING, backups.REPLACED, LOCKS, "guesthouse.log"),
)


@dataclass(frozen=True)
class Pruned:
    turns: int
    checkpoints: int
    bytes_before: int
    bytes_after: int


@dataclass(frozen=True)
class Erasure:
    name: str
    guest: Guest | None
    """None for somebody who has bookings and never wrote."""
    bookings: tuple[Booking, ...]
    """Those that lose their name. They keep their rooms and amounts."""
    others: tuple[Booking, ...]
    """Linked to them but in another name, or spared. Only the link goes."""
    owed: tuple[Refund, ...]
    """Refunds that the house will still owe, with nobody named."""
    left: tuple[str, ...] = ()
    """Afterwards, a sentence on each place where something of theirs remains."""


class Upkeep:
    def __init__(self, home: Home) -> None:
        self._home, self._db, self._ledger, self._history = home, home.db, home.ledger, home.threads.history

    def backup(self, target: Path) -> None:
        backups.write(self._home, target)

    def save_export(self, path: Path, data: bytes, *, overwrite: bool) -> None:
        target, home = Path(os.path.realpath(path)), Path(os.path.realpath(self._home.settings.home))
        first = target.relative_to(home).parts[:1] if target.is_relative_to(home) else ()
        if any(name.lower().startswith(_DESKS_OWN) for name in first):
            raise DeskError(f"{path} is among the desk's own files. Export to another name or folder.")
        if os.path.lexists(target):
            if not target.is_file():
                raise DeskError(f"{path} is not a plain file. Name a file, or none for standard output.")
            if not overwrite:
                raise DeskError(f"{path} already exists. Choose another name, or add --force to replace it.")
        write_privately(target, data)

    def prunable(self, days: int, name: str | None = None) -> int:
        """How many turns `prune` would take the checkpoints of."""
        before = self._days_ago(days)
        return sum(self._history.old_turns(guest, before) for guest in self._guests(name))

    def prune(self, days: int, name: str | None = None) -> Pruned:
        before, size = self._days_ago(days), self._db.size()
        counts = [self._history.prune(guest, before) for guest in self._guests(name)]
        self._db.compact()
        return Pruned(sum(turns for turns, _ in counts), sum(n for _, n in counts), size, self._db.size())

    def erasable(self, name: str, spare: Collection[str] = ()) -> Erasure:
        """What `erase` would do. It changes nothing."""
        ledger, name = self._ledger, mask_name(one_line(name))
        guest = self._home.find_guest(name)
        if guest and self._home.channels.contacts.is_merged(guest.id):
            raise DeskError(f"{guest.name} was merged into another guest. Erase that one, which erases both.")
        linked = ledger.bookings.of_guest(guest.id) if guest else []
        theirs = [each for each in ledger.bookings.all() if self._is_theirs(each, name, each in linked)]
        if guest is None and not theirs:
            raise DeskError(
                f"No guest or booking has the name {one_line(name, 80)!r}. "
                "`guesthouse guests` lists the guests."
            )
        spared = {reference.strip().upper() for reference in spare}
        if unknown := sorted(spared - {booking.reference.upper() for booking in (*theirs, *linked)}):
            raise DeskError(
                f"{one_line(unknown[0], 40)} is not one of {name}'s bookings. Check the reference."
            )
        unnamed = [booking for booking in theirs if booking.reference.upper() not in spared]
        references = {booking.reference for booking in unnamed}
        return Erasure(
            name=guest.name if guest else name,
            guest=guest,
            bookings=tuple(unnamed),
            others=tuple(each for each in dict.fromkeys((*linked, *theirs)) if each not in unnamed),
            owed=tuple(refund for refund in ledger.refunds.owed() if refund.booking in references),
        )

    def erase(self, name: str, *, by: str, spare: Collection[str] = ()) -> Erasure:
        """`spare` lists bookings that keep their name, such as a namesake's."""
        ledger, db, house, by = self._ledger, self._db, self._home.house, staff_name(by)
        guest = self.erasable(name, spare).guest
        # A turn that is running would write checkpoints after they had been deleted.
        with self._home.threads.lock(guest.id) if guest else nullcontext(), ledger.transaction():
            erased = self.erasable(name, spare)
            if (erased.guest and erased.guest.id) != (guest and guest.id):
                raise DeskError(f"{erased.name} has just changed in another terminal. Try again.")
            left = list(self._taught(guest)) if guest else []
            if guest:
                for request in ledger.requests.open_of(guest.id):
                    holds.close(ledger, house, request, "withdrawn", by)
                erasure.drop_guest(db, guest.id)
            references = [self._anonymise(booking, left) for booking in erased.bookings]
            ledger.entries.add("erased", "guest", "Erased a guest", by=by)
            erasure.schedule_sweep(db)
            erased = replace(
                erased,
                bookings=tuple(map(ledger.bookings.get, references)),
                owed=tuple(refund for refund in ledger.refunds.owed() if refund.booking in references),
            )
        shutil.rmtree(self._home.settings.home / OPENED, ignore_errors=True)
        erasure.sweep(db)
        return replace(erased, left=(*left, *self._mentions(erased.name)))

    def _is_theirs(self, booking: Booking, name: str, linked: bool) -> bool:
        on_it, own = _words(booking.name), _words(name)
        if not own or on_it == own:
            return bool(own)
        # Anna's booking may be in the name of Anna Keller, or in none, if no other guest has a part in it.
        alike = on_it <= own or own <= on_it
        return linked and alike and len(self._ledger.bookings.linked(booking.reference)) == 1

    def _anonymise(self, booking: Booking, left: list[str]) -> str:
        """Returns its reference. One that a channel gave would lead back to the guest, so it is replaced."""
        reference = booking.reference
        if reference.upper() == (booking.external_id or "").upper():
            if self._ledger.bookings.linked(reference):
                left.append(
                    f"{reference} keeps its channel's reference, because another guest knows it by that."
                )
            else:
                reference = self._ledger.bookings.next_reference()
        erasure.anonymise(self._db, booking, reference)
        return reference

    def _taught(self, guest: Guest) -> Iterator[str]:
        for each in self._home.threads.corrections.of_guest(guest.id):
            if each.own_answer:
                yield f"An answer that staff wrote for them stays in a guide, as {each.fact}."
        written = [one_line(text) for text in erasure.words_of(self._db, guest.id)]
        for fact in (f for guide in self._home.house.guides for f in guide.facts if "/taught-" in f.id):
            if any(question.rstrip("…") in text for question in fact.asks for text in written):
                yield f"A question of theirs was saved to a guide, as {fact.id}. Reword or delete it there."

    def _mentions(self, name: str) -> Iterator[str]:
        # Thai and Chinese put no spaces around a name, so only Latin letters beside it rule a match out.
        whole = rf"(?<![A-Za-z]){re.escape(name)}(?![A-Za-z])"
        guests, records = erasure.mentions(self._db, re.compile(whole, re.IGNORECASE))
        if guests:
            yield f"The name is still in the conversation with {', '.join(guests)}."
        if records:
            yield f"The name is still in the ledger, on {', '.join(records)}."
        if self._home.shared:
            yield "The Postgres server's own logs and backups, and other machines' homes, were not searched."
        # Opening a file that SQLite has locked would drop this process's lock on it.
        folder, in_use = self._home.settings.home, [] if self._home.shared else with_side_files(self._db.path)
        for path in sorted(folder.rglob("*")):
            if path in in_use or path.parent == folder / LOCKS or not path.is_file():
                continue
            if _holds(path, whole.encode()):
                yield f"The name is still in {path}."

    def _guests(self, name: str | None) -> list[int]:
        return list(self._home.threads.guests.names()) if name is None else [self._home.guest(name).id]

    def _days_ago(self, days: int) -> datetime:
        if not 0 <= days <= _MOST_DAYS:
            raise DeskError(f"{days} is not an age in days. Give a number from 0 to {_MOST_DAYS}.")
        return self._home.now() - timedelta(days)


def _words(name: str) -> frozenset[str]:
    """In any order, so that "KELLER, Anna" is Anna Keller."""
    return frozenset(name.casefold().replace(",", " ").split())


def _holds(path: Path, pattern: bytes) -> bool:
    with (
        suppress(OSError, ValueError),  # An empty file cannot be mapped.
        path.open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content,
    ):
        return re.search(pattern, content) is not None
    return False
