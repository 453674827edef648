"""What the desk and its staff did since a moment, for the report."""

import json
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from guesthouse.domain.ledger import RULE, Ticket
from guesthouse.store.database import Database


@dataclass(frozen=True)
class _Wait:
    began: datetime
    ended: datetime


class Activity:
    def __init__(self, db: Database) -> None:
        self._db = db

    def results(self, since: datetime) -> list[dict[str, Any]]:
        rows = self._db.rows("SELECT result FROM turns WHERE at >= ? AND result IS NOT NULL", since)
        return [json.loads(row[0]) for row in rows]

    def questions(self, since: datetime) -> list[Ticket]:
        """Those that no guide answered, newest first."""
        sql = "SELECT 'T-' || number AS id, * FROM tickets WHERE kind = ? AND at >= ? ORDER BY number DESC"
        return self._db.records(Ticket, sql, "question", since)

    def times_to_decide(self, since: datetime) -> list[timedelta]:
        """A later attempt comes of a fork, and nobody waited for it."""
        sql = """
            SELECT requests.at AS began, decisions.at AS ended
            FROM decisions JOIN requests ON number = request
            WHERE decisions.attempt = 1 AND author != ? AND decisions.at >= ?"""
        return [wait.ended - wait.began for wait in self._db.records(_Wait, sql, RULE, since)]

    def times_to_close(self, since: datetime) -> list[timedelta]:
        sql = """
            SELECT tickets.at AS began, min(entries.at) AS ended
            FROM tickets JOIN entries ON subject = 'T-' || tickets.number
            WHERE entries.kind = 'closed' AND author != ? AND entries.at >= ?
            GROUP BY tickets.number, tickets.at"""
        return [wait.ended - wait.began for wait in self._db.records(_Wait, sql, RULE, since)]
