"""Looking after the home: backups, exports, pruning, and erasing a guest.

A backup is one zip file: the database as it stood at one moment, and the house files beside it.
"""

import mmap
import os
import re
import shutil
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from guesthouse.desk.conversations import staff_name
from guesthouse.desk.home import OWN_DATABASE, RESTORING, SAMPLE_DATABASE, TAUGHT, Home
from guesthouse.domain.conversation import Guest
from guesthouse.domain.errors import DeskError
from guesthouse.domain.ledger import Booking, Refund
from guesthouse.domain.text import one_line
from guesthouse.files.disk import make_private_folder, write_privately
from guesthouse.files.house.folder import HOUSE_FILE, has_house
from guesthouse.files.house.guides import GUIDES, guide_files
from guesthouse.ledger.effects import close_request
from guesthouse.settings import Settings
from guesthouse.store import erasure
from guesthouse.store.database import verify, with_side_files
from guesthouse.store.folder import LOCKS, DamagedError, create_privately, home_in_use, using
from guesthouse.text.masking import mask_cards

REPLACED = "replaced"
"""The folder in the home where each restore keeps what it replaced."""
_MOST_DAYS = 36500
# How names in the home begin: SQLite's side files and the older log add to the end.
_DESKS_OWN = (
    *(OWN_DATABASE, SAMPLE_DATABASE, HOUSE_FILE, GUIDES, TAUGHT),
    *(RESTORING, REPLACED, LOCKS, "guesthouse.log"),
)

_GUIDE = rf"{GUIDES}/[^./\\][^/\\]*"
# Nothing else is unpacked, so no file can be sent outside the home.
_MEMBERS = {
    OWN_DATABASE: re.compile(rf"{re.escape(HOUSE_FILE)}|{_GUIDE}"),
    SAMPLE_DATABASE: re.compile(rf"{TAUGHT}/{_GUIDE}"),
}
_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError)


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
        home, folder, name = self._home, self._home.settings.home, self._db.path.name
        files = [*([] if home.is_sample else [folder / HOUSE_FILE]), *guide_files(home.taught / GUIDES)]
        try:
            if os.path.lexists(target):
                raise FileExistsError
            with TemporaryDirectory(dir=target.absolute().parent, prefix=".backup-") as scratch:
                database, draft = Path(scratch, name), Path(scratch, "draft")
                home.db.copy(database)
                create_privately(draft)
                with draft.open("wb") as file:
                    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
                        archive.write(database, name)
                        for path in files:
                            archive.write(path, path.relative_to(folder))
                    file.flush()
                    os.fsync(file.fileno())
                target.touch(0o600, exist_ok=False)
                draft.replace(target)
        except FileExistsError:
            raise DeskError(
                f"{target} already exists, and a backup overwrites nothing. Give a new name."
            ) from None
        except OSError as error:
            raise DeskError(
                f"The backup {target} cannot be written: {error.strerror}. "
                "Check the folder and the free space."
            ) from None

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
        ledger, name = self._ledger, mask_cards(one_line(name))
        guest = self._home.threads.guests.find(name)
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
                    close_request(ledger, house, request, "withdrawn", by)
                erasure.drop_guest(db, guest.id)
            references = [self._anonymise(booking, left) for booking in erased.bookings]
            ledger.entries.add("erased", "guest", "Erased a guest", by=by)
            erasure.schedule_sweep(db)
            erased = replace(
                erased,
                bookings=tuple(map(ledger.bookings.get, references)),
                owed=tuple(refund for refund in ledger.refunds.owed() if refund.booking in references),
            )
        erasure.sweep(db)
        return replace(erased, left=(*left, *self._mentions(erased.name)))

    def _is_theirs(self, booking: Booking, name: str, linked: bool) -> bool:
        on_it, own = _words(booking.name), _words(name)
        if not own or on_it == own:
            return bool(own)
        # Anna's booking may be in the name of Anna Keller, or in none, if no other guest has a part in it.
        alike = on_it <= own or own <= on_it
        return linked and alike and len(erasure.linked_to(self._db, booking.reference)) == 1

    def _anonymise(self, booking: Booking, left: list[str]) -> str:
        """Returns its reference. One that a channel gave would lead back to the guest, so it is replaced."""
        reference = booking.reference
        if reference.upper() == (booking.external_id or "").upper():
            if erasure.linked_to(self._db, reference):
                left.append(
                    f"{reference} keeps its channel's reference, because another guest knows it by that."
                )
            else:
                reference = self._ledger.bookings.next_reference()
        erasure.anonymise(self._db, booking, reference)
        return reference

    def _taught(self, guest: Guest) -> Iterator[str]:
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
        # Opening a file that SQLite has locked would drop this process's lock on it.
        folder, in_use = self._home.settings.home, with_side_files(self._db.path)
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


def restore(settings: Settings, backup: Path, confirm: Callable[[], None] = lambda: None) -> Path | None:
    """Needs no desk, since a damaged home opens none. Returns the folder that keeps what was replaced.

    `confirm` is called once the backup has been found sound, and may raise to leave everything as it is.
    No desk is open meanwhile, and none can open.
    """
    home = settings.home
    unpacked = home / ".unpacked"
    with home_in_use(home, alone=True), using(home):
        shutil.rmtree(unpacked, ignore_errors=True)
        try:
            if _unpack(backup, unpacked) == SAMPLE_DATABASE and has_house(home):
                raise DeskError(
                    f"{backup} is a backup of the sample house, and {home} holds a house of your own. "
                    "Set GUESTHOUSE_HOME to another folder to restore it."
                )
            confirm()
            return _swap_in(home, unpacked)
        finally:
            shutil.rmtree(unpacked, ignore_errors=True)


def _swap_in(home: Path, unpacked: Path) -> Path | None:
    """Returns the folder that holds what was there before, if anything was."""
    if (unpacked / OWN_DATABASE).exists():
        present = with_side_files(home / OWN_DATABASE)
        present += [home / name for name in (HOUSE_FILE, f"{HOUSE_FILE}.txt", GUIDES)]
    else:
        present = [*with_side_files(home / SAMPLE_DATABASE), home / TAUGHT]
    present = list(filter(os.path.lexists, present))
    aside = next(path for number in count(1) if not (path := home / REPLACED / str(number)).exists())
    # Half a home would open as the sample house, or with an empty ledger. This keeps every desk out.
    (home / RESTORING).mkdir(mode=0o700, exist_ok=True)
    for path in present:
        make_private_folder(aside)
        path.rename(aside / path.name)
    for path in list(unpacked.iterdir()):
        path.rename(home / path.name)
    (home / RESTORING).rmdir()
    return aside if present else None


def _unpack(backup: Path, folder: Path) -> str:
    """Returns the name of its database."""
    damaged = DeskError(f"The backup {backup} is damaged. Nothing was changed. Try an earlier backup.")
    try:
        with backup.open("rb") as file:
            if file.read(2) != b"PK":
                raise _not_a_backup(backup)
    except OSError as error:
        raise DeskError(f"{backup} cannot be read: {error.strerror}. Check the path.") from None
    try:
        with zipfile.ZipFile(backup) as archive:
            database = _database_in(archive, backup)
            for name in archive.namelist():
                make_private_folder((folder / name).parent)
                create_privately(folder / name)
                with archive.open(name) as packed, (folder / name).open("wb") as file:
                    shutil.copyfileobj(packed, file)
                    file.flush()
                    os.fsync(file.fileno())
        verify(folder / database, shown_as=backup)
    except (*_UNREADABLE, DamagedError):
        raise damaged from None
    return database


def _database_in(archive: zipfile.ZipFile, backup: Path) -> str:
    names = set(archive.namelist())
    for database, others in _MEMBERS.items():
        whole = database in names and (database == SAMPLE_DATABASE or HOUSE_FILE in names)
        if whole and all(map(others.fullmatch, names - {database})):
            return database
    raise _not_a_backup(backup)


def _not_a_backup(path: Path) -> DeskError:
    return DeskError(f"{path} is not a guesthouse backup. Give a file that `guesthouse backup` wrote.")
