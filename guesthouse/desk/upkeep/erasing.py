"""Erasing one person: which records are theirs, and where their name is left that the desk may not touch."""

import mmap
import re
from collections.abc import Collection, Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from guesthouse.desk.home import Home
from guesthouse.domain.conversation import Guest
from guesthouse.domain.errors import DeskError
from guesthouse.domain.ledger import Booking, Refund
from guesthouse.domain.text import one_line
from guesthouse.ledger import holds
from guesthouse.store import erasure
from guesthouse.store.database import with_side_files
from guesthouse.store.folder import LOCKS
from guesthouse.text.masking import mask_cards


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


def plan(home: Home, name: str, spare: Collection[str]) -> Erasure:
    ledger, name = home.ledger, mask_cards(one_line(name))
    guest = home.threads.guests.find(name)
    linked = ledger.bookings.of_guest(guest.id) if guest else []
    theirs = [
        booking
        for booking in ledger.bookings.all()
        if _words(name)
        and (_words(booking.name) == _words(name) or (booking in linked and _passes_for(home, booking, name)))
    ]
    if guest is None and not theirs:
        raise DeskError(
            f"No guest or booking has the name {one_line(name, 80)!r}. `guesthouse guests` lists the guests."
        )
    spared = {reference.strip().upper() for reference in spare}
    if unknown := sorted(spared - {booking.reference.upper() for booking in (*theirs, *linked)}):
        raise DeskError(f"{one_line(unknown[0], 40)} is not one of {name}'s bookings. Check the reference.")
    unnamed = [booking for booking in theirs if booking.reference.upper() not in spared]
    references = {booking.reference for booking in unnamed}
    return Erasure(
        name=guest.name if guest else name,
        guest=guest,
        bookings=tuple(unnamed),
        others=tuple(booking for booking in dict.fromkeys((*linked, *theirs)) if booking not in unnamed),
        owed=tuple(refund for refund in ledger.refunds.owed() if refund.booking in references),
    )


def erase(home: Home, name: str, spare: Collection[str], by: str) -> Erasure:
    ledger, db, house, guest = home.ledger, home.db, home.house, plan(home, name, spare).guest
    # A turn that is running would write checkpoints after they had been deleted.
    with home.threads.lock(guest.id) if guest else nullcontext(), ledger.transaction():
        erased = plan(home, name, spare)
        if (erased.guest and erased.guest.id) != (guest and guest.id):
            raise DeskError(f"{erased.name} has just changed in another terminal. Try again.")
        left = list(_taught(home, guest)) if guest else []
        if guest:
            for request in ledger.requests.open_of(guest.id):
                holds.close(ledger, house, request, "withdrawn", by)
            erasure.drop_guest(db, guest.id)
        references = [_anonymise(home, booking, left) for booking in erased.bookings]
        ledger.entries.add("erased", "guest", "Erased a guest", by=by)
        erasure.schedule_sweep(db)
        erased = replace(
            erased,
            bookings=tuple(map(ledger.bookings.get, references)),
            owed=tuple(refund for refund in ledger.refunds.owed() if refund.booking in references),
        )
    erasure.sweep(db)
    return replace(erased, left=(*left, *_mentions(home, erased.name)))


def _words(name: str) -> frozenset[str]:
    """In any order, so that "KELLER, Anna" is Anna Keller."""
    return frozenset(name.casefold().replace(",", " ").split())


def _passes_for(home: Home, booking: Booking, name: str) -> bool:
    """Anna's booking may be in the name of Anna Keller, or in none, if no other guest has a part in it."""
    on_it, own = _words(booking.name), _words(name)
    return (on_it <= own or own <= on_it) and len(erasure.linked_to(home.db, booking.reference)) == 1


def _anonymise(home: Home, booking: Booking, left: list[str]) -> str:
    """Returns its reference. One that a channel gave would lead back to the guest, so it gets a new one."""
    reference = booking.reference
    if reference.upper() == (booking.external_id or "").upper():
        if erasure.linked_to(home.db, reference):
            left.append(f"{reference} keeps its channel's reference, because another guest knows it by that.")
        else:
            reference = home.ledger.bookings.next_reference()
    erasure.anonymise(home.db, booking, reference)
    return reference


def _taught(home: Home, guest: Guest) -> Iterator[str]:
    written = [one_line(text) for text in erasure.words_of(home.db, guest.id)]
    for fact in (fact for guide in home.house.guides for fact in guide.facts if "/taught-" in fact.id):
        if any(question.rstrip("…") in text for question in fact.asks for text in written):
            yield f"A question of theirs was saved to a guide, as {fact.id}. Reword or delete it there."


def _mentions(home: Home, name: str) -> Iterator[str]:
    # Thai and Chinese put no spaces around a name, so only Latin letters beside it rule a match out.
    whole = rf"(?<![A-Za-z]){re.escape(name)}(?![A-Za-z])"
    guests, records = erasure.mentions(home.db, re.compile(whole, re.IGNORECASE))
    if guests:
        yield f"The name is still in the conversation with {', '.join(guests)}."
    if records:
        yield f"The name is still in the ledger, on {', '.join(records)}."
    # Opening a file that SQLite has locked would drop this process's lock on it.
    folder, in_use = home.settings.home, with_side_files(home.db.path)
    for path in sorted(folder.rglob("*")):
        if path in in_use or path.parent == folder / LOCKS or not path.is_file():
            continue
        if _holds(path, whole.encode()):
            yield f"The name is still in {path}."


def _holds(path: Path, pattern: bytes) -> bool:
    with (
        suppress(OSError, ValueError),  # An empty file cannot be mapped.
        path.open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content,
    ):
        return re.search(pattern, content) is not None
    return False
