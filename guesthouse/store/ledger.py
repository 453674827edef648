"""The ledger: requests, tickets, refunds and the audit trail, beside the bookings."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from decimal import Decimal
from typing import Any

from guesthouse.domain.ledger import (
    Decision,
    Entry,
    NewRequest,
    Refund,
    RefundStatus,
    Request,
    RequestState,
    Ticket,
    TicketKind,
)
from guesthouse.store.bookings import Bookings, Imports
from guesthouse.store.calendars import Clashes, Feeds
from guesthouse.store.database import Database, Table, number_in

UNDECIDED = (
    "state = 'open' AND NOT EXISTS"
    " (SELECT 1 FROM decisions WHERE request = number AND decisions.attempt = requests.attempt)"
)


class Requests(Table[Request]):
    """The requests table, and the one decision that each attempt at a request gets."""

    record = Request
    select = "SELECT 'R-' || number AS id, * FROM requests WHERE {} ORDER BY +number"

    def find(self, request: str) -> Request | None:
        return self._first("number = ?", number_in(request, "R"))

    def get(self, request: str) -> Request:
        return self._where("number = ?", number_in(request, "R"))[0]

    def undecided(self) -> list[Request]:
        return self._where(UNDECIDED)

    def of_guest(self, guest: int) -> list[Request]:
        return self._where("guest = ?", guest)

    def open_of(self, guest: int) -> list[Request]:
        return self._where("guest = ? AND state = 'open'", guest)

    def booked_with(self, reference: str) -> tuple[str, ...]:
        """The booking, and the other rooms or beds that its guest asked for with it."""
        requests = self._where("kind = 'booking' AND bookings LIKE ?", f'%"{reference}"%')
        return next((each.bookings for each in requests if reference in each.bookings), (reference,))

    def like(self, guest: int, signature: str) -> list[Request]:
        return self._where("guest = ? AND signature = ?", guest, signature)

    def add(self, guest: int, new: NewRequest, bookings: Sequence[str]) -> Request:
        number = self._db.write(
            "INSERT INTO requests (guest, kind, signature, terms, bookings, amount, words, at)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            *(guest, new.kind, new.signature, new.terms, bookings, new.amount, new.words, self._db.now()),
        )
        return self.get(f"R-{number}")

    def add_words(self, request: Request, words: str) -> None:
        """The same words are kept once, so a replayed step adds nothing."""
        if words not in request.words:
            self._set(request, "words = ?", f"{request.words}\n{words}")

    def reopen(self, request: Request) -> None:
        self._set(request, "state = 'open', attempt = attempt + 1")

    def close(self, request: Request, state: RequestState) -> None:
        self._set(request, "state = ?", state)

    def set_effect(self, request: Request, entry: int | None, granted: Decimal | None) -> None:
        self._set(request, "effect = ?, granted = ?", entry, granted)

    def decide(self, request: Request, decision: Decision) -> None:
        """The table's key lets each attempt have one decision."""
        self._db.write(
            "INSERT INTO decisions VALUES (?, ?, ?, ?, ?, ?, ?)",
            *(number_in(request.id, "R"), request.attempt, decision.approved, decision.amount),
            *(decision.by, decision.note, decision.at),
        )

    def decision(self, request: Request) -> Decision | None:
        """The one on its present attempt."""
        sql = 'SELECT *, author AS "by" FROM decisions WHERE request = ? AND attempt = ?'
        return next(iter(self._db.records(Decision, sql, number_in(request.id, "R"), request.attempt)), None)

    def _set(self, request: Request, changes: str, *values: object) -> None:
        self._db.write(f"UPDATE requests SET {changes} WHERE number = ?", *values, number_in(request.id, "R"))


class Tickets(Table[Ticket]):
    """Matters that need an answer from staff, not an approval."""

    record = Ticket
    select = "SELECT 'T-' || number AS id, * FROM tickets WHERE {} ORDER BY number"

    def find(self, ticket: str) -> Ticket | None:
        return self._first("number = ?", number_in(ticket, "T"))

    def open(self) -> list[Ticket]:
        return self._where("open = 1")

    def newest_open(self, guest: int, kind: TicketKind, count: int) -> list[Ticket]:
        numbers = "SELECT number FROM tickets WHERE guest = ? AND open = 1 AND kind = ? ORDER BY number DESC"
        return self._where(f"number IN ({numbers} LIMIT ?)", guest, kind, count)

    def add(self, guest: int, kind: TicketKind, words: str) -> str:
        sql = "INSERT INTO tickets (guest, kind, words, at) VALUES (?, ?, ?, ?)"
        return f"T-{self._db.write(sql, guest, kind, [words], self._db.now())}"

    def join(self, ticket: Ticket, words: str) -> None:
        """The same words are kept once, so a replayed step adds nothing."""
        if words not in ticket.words:
            sql = "UPDATE tickets SET words = ? WHERE number = ?"
            self._db.write(sql, [*ticket.words, words], number_in(ticket.id, "T"))

    def close(self, ticket: str) -> None:
        self._db.write("UPDATE tickets SET open = 0 WHERE number = ?", number_in(ticket, "T"))


class Refunds(Table[Refund]):
    """What the house owes back. A trigger keeps a booking's refunds within what was paid."""

    record = Refund
    select = "SELECT 'F-' || number AS id, * FROM refunds WHERE {} ORDER BY number"

    def find(self, refund: str) -> Refund | None:
        return self._first("number = ?", number_in(refund, "F"))

    def all(self) -> list[Refund]:
        return self._where("true")

    def owed(self) -> list[Refund]:
        return self._where("status = 'owed'")

    def of_booking(self, reference: str) -> list[Refund]:
        return self._where("booking = ?", reference)

    def add(self, reference: str, amount: Decimal) -> str:
        sql = "INSERT INTO refunds (booking, amount, status, at) VALUES (?, ?, 'owed', ?)"
        return f"F-{self._db.write(sql, reference, amount, self._db.now())}"

    def mark(self, refund: str, status: RefundStatus) -> None:
        self._db.write("UPDATE refunds SET status = ? WHERE number = ?", status, number_in(refund, "F"))


class Entries(Table[Entry]):
    """The audit trail: who did what, when and why."""

    record = Entry
    select = """
        SELECT *, author AS "by",
            (SELECT number FROM entries AS later WHERE later.reverses = entries.number) AS reversed_by
        FROM entries WHERE {} ORDER BY number"""

    def add(
        self,
        kind: str,
        subject: str,
        summary: str,
        *,
        by: str,
        note: str = "",
        guest: int | None = None,
        undo: Mapping[str, Any] | None = None,
        reverses: int | None = None,
    ) -> int:
        """A summary holds no name and none of a guest's words, so that it can outlive an erased guest."""
        return self._db.write(
            "INSERT INTO entries (at, kind, subject, summary, author, note, guest, undo, reverses)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(self._db.now(), kind, subject, summary, by, note, guest, undo, reverses),
        )

    def numbered(self, numbers: Collection[int]) -> list[Entry]:
        return self._where(f"number IN ({', '.join(f'{number:d}' for number in numbers) or 'NULL'})")

    def about(self, subject: str) -> list[Entry]:
        return self._where("subject = ?", subject)

    def latest(self, limit: int) -> list[Entry]:
        return self._where("number IN (SELECT number FROM entries ORDER BY number DESC LIMIT ?)", limit)

    def count(self, guest: int, kind: str, since: datetime) -> int:
        sql = "SELECT count(*) FROM entries WHERE guest = ? AND kind = ? AND at >= ?"
        return int(self._db.value(sql, guest, kind, since))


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
        self.feeds = Feeds(db)
        self.clashes = Clashes(db)
