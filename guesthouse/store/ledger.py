"""The ledger: bookings, requests and tickets, with the refunds, the audit trail and the import records."""

import json
from collections.abc import Collection, Mapping
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from guesthouse.domain.imports import ImportedStay
from guesthouse.domain.ledger import Entry, Refund, RefundStatus
from guesthouse.domain.money import from_hundredths, to_hundredths
from guesthouse.domain.stay import Stay
from guesthouse.store.bookings import Bookings
from guesthouse.store.database import Database, number_in
from guesthouse.store.requests import Requests
from guesthouse.store.tickets import Tickets


class Refunds:
    """What the house owes back. A trigger keeps a booking's refunds within what was paid."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def find(self, refund: str) -> Refund | None:
        return next(iter(self._where("number = ?", number_in(refund, "F"))), None)

    def all(self) -> list[Refund]:
        return self._where("true")

    def owed(self) -> list[Refund]:
        return self._where("status = 'owed'")

    def of_booking(self, reference: str) -> list[Refund]:
        return self._where("booking = ?", reference)

    def add(self, reference: str, amount: Decimal) -> str:
        number = self._db.write(
            "INSERT INTO refunds (booking, amount, status, at) VALUES (?, ?, 'owed', ?)",
            *(reference, to_hundredths(amount), self._db.stamp()),
        )
        return f"F-{number}"

    def mark(self, refund: str, status: RefundStatus) -> None:
        self._db.write("UPDATE refunds SET status = ? WHERE number = ?", status, number_in(refund, "F"))

    def _where(self, condition: str, *values: object) -> list[Refund]:
        return [
            Refund(
                id=f"F-{row['number']}",
                booking=row["booking"],
                amount=from_hundredths(row["amount"]),
                status=row["status"],
                at=self._db.moment(row["at"]),
            )
            for row in self._db.rows(f"SELECT * FROM refunds WHERE {condition} ORDER BY number", *values)
        ]


_SELECT = """
    SELECT *, (SELECT number FROM entries AS later WHERE later.reverses = entries.number) AS reversed_by
    FROM entries"""


class Entries:
    """The audit trail: who did what, when and why."""

    def __init__(self, db: Database) -> None:
        self._db = db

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
            *(self._db.stamp(), kind, subject, summary, by, note, guest),
            *(None if undo is None else json.dumps(undo), reverses),
        )

    def numbered(self, numbers: Collection[int]) -> list[Entry]:
        return self._where("number IN (SELECT value FROM json_each(?))", json.dumps(list(numbers)))

    def about(self, subject: str) -> list[Entry]:
        return self._where("subject = ?", subject)

    def latest(self, limit: int) -> list[Entry]:
        return self._where("number IN (SELECT number FROM entries ORDER BY number DESC LIMIT ?)", limit)

    def count(self, guest: int, kind: str, since: datetime) -> int:
        sql = "SELECT count(*) FROM entries WHERE guest = ? AND kind = ? AND at >= ?"
        return int(self._db.value(sql, guest, kind, self._db.stamp(since)))

    def _where(self, condition: str, *values: object) -> list[Entry]:
        return [
            Entry(
                number=row["number"],
                at=self._db.moment(row["at"]),
                kind=row["kind"],
                subject=row["subject"],
                summary=row["summary"],
                by=row["author"],
                note=row["note"],
                guest=row["guest"],
                undo=json.loads(row["undo"]) if row["undo"] else None,
                reversed_by=row["reversed_by"],
            )
            for row in self._db.rows(f"{_SELECT} WHERE {condition} ORDER BY number", *values)
        ]


_AMOUNTS = ("total", "paid")


class Imports:
    """What each source last said about its bookings. It tells a change in a file from a change by staff."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def last_said(self, source: str) -> dict[str, ImportedStay]:
        """By the reference of the booking."""
        rows = self._db.rows("SELECT booking, key, said FROM imported WHERE source = ?", source.casefold())
        return {row["booking"]: _stay(row["key"], row["said"]) for row in rows}

    def remember(self, source: str, booking: str, row: ImportedStay) -> None:
        amounts = {field: getattr(row, field) for field in _AMOUNTS}
        said = {
            "reference": row.reference,
            "name": row.name,
            "rooms": row.rooms,
            "stay": [str(row.stay.check_in), str(row.stay.check_out)],
            "guests": row.guests,
            "cancelled": row.cancelled,
            **{field: to_hundredths(amount) for field, amount in amounts.items() if amount is not None},
        }
        sql = "INSERT OR REPLACE INTO imported (source, key, booking, said) VALUES (?, ?, ?, ?)"
        self._db.write(sql, source.casefold(), row.key, booking, json.dumps(said))


def _stay(key: str, stored: str) -> ImportedStay:
    said = json.loads(stored)
    total, paid = (from_hundredths(said[field]) if field in said else None for field in _AMOUNTS)
    return ImportedStay(
        key=key,
        place="",
        reference=said["reference"],
        name=said["name"],
        rooms=tuple(said["rooms"]),
        stay=Stay(*map(date.fromisoformat, said["stay"])),
        guests=said["guests"],
        total=total,
        paid=paid,
        cancelled=said["cancelled"],
    )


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
