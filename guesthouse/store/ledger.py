"""The ledger: bookings and what their files said, requests, tickets, refunds and the audit trail."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any

from guesthouse.domain.house import Room
from guesthouse.domain.imports import ImportedStay
from guesthouse.domain.ledger import (
    Booking,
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
from guesthouse.domain.money import from_hundredths, to_hundredths
from guesthouse.domain.stay import Stay
from guesthouse.store.database import Database, Table, number_in

_FIRST_REFERENCE = 1041
# A hold's lapse is worked out when it is read. This takes the present moment, then the stay's two dates.
_TAKEN = "status != 'cancelled' AND (status != 'held' OR held_until > ?) AND check_out > ? AND check_in < ?"
_COLUMNS = "name, room, check_in, check_out, guests, status, total, extras, paid, held_until, lapsed"
UNDECIDED = (
    "state = 'open' AND NOT EXISTS"
    " (SELECT 1 FROM decisions WHERE request = number AND decisions.attempt = requests.attempt)"
)


class Bookings(Table[Booking]):
    """Triggers refuse a second sale of a night, so ask `clashes` first, in the same transaction."""

    record = Booking
    select = """
        SELECT *, (SELECT ifnull(sum(amount), 0) FROM refunds
                   WHERE booking = reference AND refunds.status != 'reversed') AS refunded
        FROM bookings WHERE {} ORDER BY +id"""

    def find(self, reference: str) -> Booking | None:
        """By the desk's own reference, else by the one that it was imported with."""
        return self._first("reference = ?", reference) or self._first("external_id = ?", reference)

    def get(self, reference: str) -> Booking:
        return self._where("reference = ?", reference)[0]

    def of_guest(self, guest: int) -> list[Booking]:
        return self._where("reference IN (SELECT booking FROM links WHERE guest = ?)", guest)

    def during(self, stay: Stay) -> list[Booking]:
        """Those that keep a room for any of these nights."""
        return self._where(_TAKEN, self._db.now(), stay.check_in, stay.check_out)

    def clashes(self, room: str, stay: Stay, ignoring: Collection[str] = ()) -> list[Booking]:
        found = self._where(f"room = ? AND {_TAKEN}", room, self._db.now(), stay.check_in, stay.check_out)
        return [booking for booking in found if booking.reference not in ignoring]

    def free(self, rooms: Sequence[Room], stay: Stay, ignoring: Collection[str] = ()) -> list[Room]:
        taken = {booking.room for booking in self.during(stay) if booking.reference not in ignoring}
        return [room for room in rooms if room.number not in taken]

    def add(self, booking: Booking) -> Booking:
        """A booking with an empty reference is given the next one."""
        with self._db.transaction():
            booking = replace(booking, reference=booking.reference or self.next_reference())
            self._release_lapsed(booking.room)
            self._db.write(
                f"INSERT INTO bookings ({_COLUMNS}, reference, source, external_id) VALUES (?{', ?' * 13})",
                *(*_values(booking), booking.reference, booking.source, booking.external_id),
            )
        return booking

    def save(self, booking: Booking) -> None:
        with self._db.transaction():
            self._release_lapsed(booking.room)
            self._db.write(
                f"UPDATE bookings SET ({_COLUMNS}) = (?{', ?' * 10}) WHERE reference = ?",
                *(*_values(booking), booking.reference),
            )

    def link(self, guest: int, reference: str) -> None:
        self._db.write("INSERT OR IGNORE INTO links VALUES (?, ?)", guest, reference)

    def next_reference(self) -> str:
        number = _FIRST_REFERENCE + self._db.value("SELECT ifnull(max(id), 0) FROM bookings")
        while self.find(f"GH-{number}"):
            number += 1
        return f"GH-{number}"

    def _release_lapsed(self, room: str) -> None:
        ran_out = "room = ? AND status = 'held' AND held_until <= ?"
        sql = f"UPDATE bookings SET status = 'cancelled', lapsed = 1 WHERE {ran_out}"
        self._db.write(sql, room, self._db.now())

    def _where(self, condition: str, *values: object) -> list[Booking]:
        now = self._db.now().astimezone(UTC)
        return [_as_of(now, booking) for booking in super()._where(condition, *values)]


def _as_of(now: datetime, booking: Booking) -> Booking:
    ran_out = booking.status == "held" and booking.held_until is not None and booking.held_until <= now
    return replace(booking, status="cancelled", lapsed=True) if ran_out else booking


def _values(booking: Booking) -> tuple[object, ...]:
    return (
        *(booking.name, booking.room, booking.stay.check_in, booking.stay.check_out, booking.guests),
        *(booking.status, booking.total, booking.extras, booking.paid, booking.held_until),
        booking.lapsed and booking.status == "cancelled",
    )


class Imports:
    """What each source last said about its bookings. It tells a change in a file from a change by staff."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def last_said(self, source: str) -> dict[str, ImportedStay]:
        """By the reference of the booking."""
        rows = self._db.rows("SELECT booking, key, said FROM imported WHERE source = ?", source.casefold())
        return {row["booking"]: _imported_stay(row["key"], json.loads(row["said"])) for row in rows}

    def remember(self, source: str, booking: str, row: ImportedStay) -> None:
        said = {field: getattr(row, field) for field in ("reference", "name", "rooms", "guests", "cancelled")}
        said["stay"] = [str(row.stay.check_in), str(row.stay.check_out)]
        amounts = {"total": row.total, "paid": row.paid}
        said |= {field: to_hundredths(amount) for field, amount in amounts.items() if amount is not None}
        sql = "INSERT OR REPLACE INTO imported (source, key, booking, said) VALUES (?, ?, ?, ?)"
        self._db.write(sql, source.casefold(), row.key, booking, json.dumps(said))


def _imported_stay(key: str, said: dict[str, Any]) -> ImportedStay:
    said |= {field: from_hundredths(said[field]) for field in ("total", "paid") if field in said}
    said |= {"rooms": tuple(said["rooms"]), "stay": Stay(*map(date.fromisoformat, said["stay"]))}
    return ImportedStay(key=key, place="", **said)


class Requests(Table[Request]):
    """With the one decision on each attempt at one."""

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
        return self._where("open")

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
        return self._where("number IN (SELECT value FROM json_each(?))", list(numbers))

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
