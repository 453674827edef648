"""One home, opened: its house, its clock and its database. Nothing here is slow to load."""

import threading
from contextlib import ExitStack
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from guesthouse.desk.views import Event, Listener
from guesthouse.domain.conversation import Branch, Guest, accepted_name
from guesthouse.domain.errors import DeskError, StorageError
from guesthouse.domain.house import House
from guesthouse.domain.ledger import Booking
from guesthouse.domain.stay import Stay
from guesthouse.domain.text import one_line
from guesthouse.files.house.folder import HOUSE_FILE, has_house, house_stamp, load_house
from guesthouse.files.house.guides import GUIDES, guide_files
from guesthouse.settings import SAMPLE_HOUSE, Settings
from guesthouse.store.channels import Channels
from guesthouse.store.database import Database
from guesthouse.store.folder import home_in_use
from guesthouse.store.ledger import Ledger
from guesthouse.store.sqlite import SqliteDatabase
from guesthouse.store.threads import Threads
from guesthouse.text.masking import mask_cards, mask_name
from guesthouse.text.words import data_file

if TYPE_CHECKING:
    from guesthouse.desk.shared_home import SharedHome

OWN_DATABASE, SAMPLE_DATABASE = "desk.sqlite3", "sample.sqlite3"
TAUGHT = "taught"
OPENED = "opened"
"""Copies of guests' files, for other programs to show."""
RESTORING = "restoring"
"""This folder exists only while a restore swaps the files."""


def database_path(home: Path) -> Path:
    """The sample house has a database of its own, so that sample guests never meet real ones."""
    return home / (OWN_DATABASE if has_house(home) else SAMPLE_DATABASE)


def house_files(home: Path) -> list[Path]:
    """The owner's, or else the answers that staff have saved beside the sample's."""
    if has_house(home):
        return [home / HOUSE_FILE, *guide_files(home / GUIDES)]
    # An owner may have learnt their manual while the sample still runs.
    return [*guide_files(home / GUIDES), *guide_files(home / TAUGHT / GUIDES)]


def refuse_if_half_restored(home: Path) -> None:
    if (home / RESTORING).exists():
        raise StorageError(f"A restore to {home} was cut short. Run `guesthouse restore` again.")


def house_of(home: Path, is_sample: bool) -> House:
    return load_house(SAMPLE_HOUSE, extra=home / TAUGHT) if is_sample else load_house(home)


class Home:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.listeners: list[Listener] = []
        self.waits_for_model = True
        self.house_notice: str | None = None
        self._reading = threading.Lock()
        with ExitStack() as opened:
            opened.enter_context(home_in_use(settings.home))
            refuse_if_half_restored(settings.home)
            self.is_sample = not has_house(settings.home)
            self.taught = settings.home / TAUGHT if self.is_sample else settings.home
            """Where answers that staff save are written. The sample's own files are read-only."""
            self._stamp = house_stamp(self.taught)
            self._house = house_of(settings.home, self.is_sample)
            self.fixed_time = parse_time(settings.now)
            self.shared = self._shared() if settings.database else None
            self.db: Database = (
                self.shared.db if self.shared else SqliteDatabase(database_path(settings.home), self.now)
            )
            opened.callback(self.db.close)
            self.ledger = Ledger(self.db)
            self.threads = Threads(self.db)
            self.channels = Channels(self.db)
            if self.is_sample:
                add_sample_guests(self.ledger, self.threads, self._house)
            self.compare_with_others()
            self._opened = opened.pop_all()

    def _shared(self) -> "SharedHome":
        from guesthouse.desk.shared_home import SharedHome

        return SharedHome(self.settings, self.now)

    def compare_with_others(self) -> str | None:
        """Says where this machine's house files differ from another's on the same server."""
        return self.shared.compare(house_stamp(self.taught)) if self.shared else None

    @property
    def house(self) -> House:
        """Edits take effect at once. A broken edit leaves the last good house running, with a notice."""
        with self._reading:
            if (stamp := house_stamp(self.taught)) != self._stamp:
                self._stamp = stamp
                try:
                    self._house, self.house_notice = house_of(self.settings.home, self.is_sample), None
                except DeskError as error:
                    self.house_notice = f"{error} The desk is still using the files as they were before."
            return self._house

    def now(self) -> datetime:
        zone, fixed = self._house.timezone, self.fixed_time
        if fixed is None:
            return datetime.now(zone)
        return fixed.astimezone(zone) if fixed.tzinfo else fixed.replace(tzinfo=zone)

    def find_guest(self, name: str) -> Guest | None:
        find, name = self.threads.guests.find, one_line(name)
        # The first release stored some phone numbers masked.
        return find(mask_name(name)) or find(mask_cards(name))

    def guest(self, name: str) -> Guest:
        if guest := self.find_guest(name):
            return guest
        raise DeskError(f"There is no guest named {one_line(name, 80)!r}. `guesthouse guests` lists them.")

    def new_or_known_guest(self, name: str) -> Guest:
        name = mask_name(accepted_name(name, "guest"))
        with self.db.transaction():
            return self.threads.guests.find(name) or self.threads.guests.add(name)

    def branch(self, guest: Guest, name: str | None = None) -> Branch:
        """The current one, unless named."""
        branches = self.threads.guests.branches(guest.id)
        for branch in branches:
            if branch.current if name is None else branch.name == one_line(name):
                return branch
        known = one_line(", ".join(branch.name for branch in branches), 200)
        raise DeskError(f"{guest.name} has no branch named {one_line(name or '', 80)!r}. There is: {known}.")

    def emit(self, event: Event) -> None:
        for listener in list(self.listeners):
            listener(event)

    def close(self) -> None:
        self._opened.close()


def not_found(kind: str, typed: str, *, listed_by: str) -> DeskError:
    return DeskError(f"There is no {kind} {one_line(typed, 40)!r}. `guesthouse {listed_by}` lists them.")


def parse_time(typed: str | None) -> datetime | None:
    try:
        return datetime.fromisoformat(typed) if typed else None
    except ValueError:
        raise DeskError(
            f"GUESTHOUSE_NOW is {typed!r}, which is not a time. Write it like 2027-03-10T15:00."
        ) from None


def add_sample_guests(ledger: Ledger, threads: Threads, house: House) -> None:
    """The sample house's made-up guests, added on its first run."""
    # The trail outlives an erased guest, so samples that were erased do not come back.
    if ledger.entries.latest(1):
        return
    with ledger.transaction():
        if ledger.entries.latest(1):
            return
        rooms, today = {room.number: room for room in house.rooms}, ledger.now().date()
        for sample in data_file("sample-guests")["guests"]:
            name, room = sample["name"], rooms[sample["room"]]
            stay = Stay(today, today + timedelta(sample["nights"])).shifted(sample["arrives"])
            price = house.price(room, stay)
            reference, party = sample["reference"], sample["party"]
            ledger.bookings.add(
                Booking(reference, name, room.number, stay, party, "confirmed", price, paid=price)
            )
            ledger.bookings.link(threads.guests.add(name, sample=True).id, reference)
            ledger.entries.add("added", reference, f"Sample booking, {house.money(price)} paid", by="sample")
