"""One home, opened: its house, its clock and its database. Nothing here is slow to load."""

import threading
from contextlib import ExitStack
from datetime import datetime, timedelta
from pathlib import Path

from guesthouse.desk.events import Event, Listener
from guesthouse.domain.conversation import Guest
from guesthouse.domain.errors import DeskError, StorageError
from guesthouse.domain.house import House
from guesthouse.domain.ledger import Booking
from guesthouse.domain.stay import Stay
from guesthouse.domain.text import one_line
from guesthouse.files.house.folder import has_house, house_stamp, load_house
from guesthouse.settings import SAMPLE_HOUSE, Settings
from guesthouse.store.database import Database
from guesthouse.store.folder import home_in_use
from guesthouse.store.ledger import Ledger
from guesthouse.store.threads import Threads
from guesthouse.text.masking import mask_cards
from guesthouse.text.words import data_file

OWN_DATABASE, SAMPLE_DATABASE = "desk.sqlite3", "sample.sqlite3"
TAUGHT = "taught"
RESTORING = "restoring"
"""This folder exists only while a restore swaps the files."""


def database_path(home: Path) -> Path:
    """The sample house has a database of its own, so that sample guests never meet real ones."""
    return home / (OWN_DATABASE if has_house(home) else SAMPLE_DATABASE)


class Home:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        with ExitStack() as opened:
            opened.enter_context(home_in_use(settings.home))
            self._open(settings, opened)
            self._opened = opened.pop_all()

    def _open(self, settings: Settings, opened: ExitStack) -> None:
        if (settings.home / RESTORING).exists():
            raise StorageError(f"A restore to {settings.home} was cut short. Run `guesthouse restore` again.")
        self.is_sample = not has_house(settings.home)
        self.taught = settings.home / TAUGHT if self.is_sample else settings.home
        """Where answers that staff save are written. The sample's own files are read-only."""
        self.listeners: list[Listener] = []
        self.waits_for_model = True
        self.house_notice: str | None = None
        self._reading = threading.Lock()
        self._stamp = house_stamp(self.taught)
        self._house = self._load_house()
        self.fixed_time = parse_time(settings.now)
        self.db = Database(database_path(settings.home), self.now)
        opened.callback(self.db.close)
        self.ledger = Ledger(self.db)
        self.threads = Threads(self.db)
        if self.is_sample:
            add_sample_guests(self.ledger, self.threads, self._house)

    @property
    def house(self) -> House:
        """Edits take effect at once. A broken edit leaves the last good house running, with a notice."""
        with self._reading:
            if (stamp := house_stamp(self.taught)) != self._stamp:
                self._stamp = stamp
                try:
                    self._house, self.house_notice = self._load_house(), None
                except DeskError as error:
                    self.house_notice = f"{error} The desk is still using the files as they were before."
            return self._house

    def now(self) -> datetime:
        zone, fixed = self._house.timezone, self.fixed_time
        if fixed is None:
            return datetime.now(zone)
        return fixed.astimezone(zone) if fixed.tzinfo else fixed.replace(tzinfo=zone)

    def guest(self, name: str) -> Guest:
        guest = self.threads.guests.find(mask_cards(one_line(name)))
        if guest is None:
            raise DeskError(
                f"There is no guest named {one_line(name, 80)!r}. `guesthouse guests` lists them."
            )
        return guest

    def tell(self, event: Event) -> None:
        for listener in list(self.listeners):
            listener(event)

    def close(self) -> None:
        self._opened.close()

    def _load_house(self) -> House:
        return (
            load_house(SAMPLE_HOUSE, extra=self.taught) if self.is_sample else load_house(self.settings.home)
        )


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
        rooms = {room.number: room for room in house.rooms}
        for sample in data_file("sample-guests")["guests"]:
            check_in = ledger.now().date() + timedelta(sample["arrives"])
            stay = Stay(check_in, check_in + timedelta(sample["nights"]))
            price = house.price(rooms[sample["room"]], stay)
            booking = ledger.bookings.add(
                Booking(
                    "", sample["name"], sample["room"], stay, sample["party"], "confirmed", price, paid=price
                )
            )
            ledger.bookings.link(threads.guests.add(sample["name"], sample=True).id, booking.reference)
            ledger.entries.add(
                "added", booking.reference, f"Sample booking, {house.money(price)} paid", by="sample"
            )
