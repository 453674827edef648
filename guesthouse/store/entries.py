"""The ledger's trail: who did what, when and why."""

import json
from collections.abc import Collection, Mapping
from datetime import datetime
from typing import Any

from guesthouse.domain.ledger import Entry
from guesthouse.store.database import Database

_SELECT = """
    SELECT *, (SELECT number FROM entries AS later WHERE later.reverses = entries.number) AS reversed_by
    FROM entries"""


class Entries:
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
