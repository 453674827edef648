"""Tickets: matters that need an answer from staff, not an approval."""

import json

from guesthouse.domain.ledger import Ticket, TicketKind
from guesthouse.store.database import Database, number_in


class Tickets:
    def __init__(self, db: Database) -> None:
        self._db = db

    def find(self, ticket: str) -> Ticket | None:
        return next(iter(self._where("number = ?", number_in(ticket, "T"))), None)

    def open(self) -> list[Ticket]:
        return self._where("open")

    def newest_open(self, guest: int, kind: TicketKind, count: int) -> list[Ticket]:
        numbers = "SELECT number FROM tickets WHERE guest = ? AND open = 1 AND kind = ? ORDER BY number DESC"
        return self._where(f"number IN ({numbers} LIMIT ?)", guest, kind, count)

    def add(self, guest: int, kind: TicketKind, words: str) -> str:
        number = self._db.write(
            "INSERT INTO tickets (guest, kind, words, at) VALUES (?, ?, ?, ?)",
            *(guest, kind, json.dumps([words], ensure_ascii=False), self._db.stamp()),
        )
        return f"T-{number}"

    def join(self, ticket: Ticket, words: str) -> None:
        """The same words are kept once, so a replayed step adds nothing."""
        if words not in ticket.words:
            self._db.write(
                "UPDATE tickets SET words = ? WHERE number = ?",
                *(json.dumps([*ticket.words, words], ensure_ascii=False), number_in(ticket.id, "T")),
            )

    def close(self, ticket: str) -> None:
        self._db.write("UPDATE tickets SET open = 0 WHERE number = ?", number_in(ticket, "T"))

    def _where(self, condition: str, *values: object) -> list[Ticket]:
        return [
            Ticket(
                id=f"T-{row['number']}",
                guest=row["guest"],
                kind=row["kind"],
                words=tuple(json.loads(row["words"])),
                open=bool(row["open"]),
                at=self._db.moment(row["at"]),
            )
            for row in self._db.rows(f"SELECT * FROM tickets WHERE {condition} ORDER BY number", *values)
        ]
