"""Accepted work. A job is written before its turn starts and removed as the turn is recorded."""

import json
from collections.abc import Mapping
from typing import Any

from guesthouse.domain.conversation import Job
from guesthouse.store.database import Database


class Jobs:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, guest: int, kind: str, details: Mapping[str, Any]) -> int:
        return self._db.write(
            "INSERT INTO jobs (guest, kind, details) VALUES (?, ?, ?)",
            *(guest, kind, json.dumps(details, ensure_ascii=False)),
        )

    def of_guest(self, guest: int) -> list[Job]:
        rows = self._db.rows("SELECT * FROM jobs WHERE guest = ? ORDER BY id", guest)
        return [Job(r["id"], guest, r["kind"], json.loads(r["details"])) for r in rows]

    def guests(self) -> list[int]:
        return [row[0] for row in self._db.rows("SELECT DISTINCT guest FROM jobs")]

    def remove(self, job: Job) -> None:
        self._db.write("DELETE FROM jobs WHERE id = ?", job.id)
