"""Everything about conversations that is not in a checkpoint."""

from contextlib import AbstractContextManager

from guesthouse.store.database import Database
from guesthouse.store.drafts import DraftRecords
from guesthouse.store.guests import Guests
from guesthouse.store.history import History
from guesthouse.store.jobs import Jobs
from guesthouse.store.locks import locked
from guesthouse.store.messages import Messages


class Threads:
    def __init__(self, db: Database) -> None:
        self._path = db.path
        self.guests = Guests(db)
        self.messages = Messages(db)
        self.jobs = Jobs(db)
        self.history = History(db)
        self.drafts = DraftRecords(db)

    def lock(self, guest: int, *, wait: bool = True) -> AbstractContextManager[None]:
        """Two runs on one thread would lose a message, so every run holds this."""
        return locked(self._path, f"guest-{guest}", wait=wait)
