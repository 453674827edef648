"""The one real record: what was booked, owed, asked and decided."""

from guesthouse.store.bookings import Bookings
from guesthouse.store.database import Database
from guesthouse.store.entries import Entries
from guesthouse.store.imports import Imports
from guesthouse.store.refunds import Refunds
from guesthouse.store.requests import Requests
from guesthouse.store.tickets import Tickets


class Ledger:
    def __init__(self, db: Database) -> None:
        self.now = db.now
        self.transaction = db.transaction
        self.bookings = Bookings(db)
        self.refunds = Refunds(db)
        self.requests = Requests(db)
        self.tickets = Tickets(db)
        self.entries = Entries(db)
        self.imports = Imports(db)
