"""Everything about conversations that is not in a checkpoint: guests, branches, messages and jobs."""

import json
from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import Any

from guesthouse.domain.conversation import FIRST_BRANCH, Branch, Guest, Job, Message, Role
from guesthouse.store.database import Database
from guesthouse.store.drafts import DraftRecords
from guesthouse.store.folder import locked
from guesthouse.store.history import History, refuse_if_pruned
from guesthouse.store.requests import UNDECIDED

_SELECT = f"""
    SELECT guests.*, branches.name AS branch_name,
        (SELECT count(*) FROM requests WHERE guest = guests.id AND {UNDECIDED})
        + (SELECT count(*) FROM tickets WHERE guest = guests.id AND open = 1) AS waiting
    FROM guests JOIN branches ON branches.id = guests.branch"""


class Guests:
    def __init__(self, db: Database) -> None:
        self._db = db

    def find(self, name: str) -> Guest | None:
        return next(iter(self._where("folded_name = ?", name.casefold())), None)

    def get(self, guest: int) -> Guest | None:
        return next(iter(self._where("guests.id = ?", guest)), None)

    def all(self) -> list[Guest]:
        """Those who wait first, then the most recent."""
        return self._where("true ORDER BY waiting > 0 DESC, last_turn DESC, guests.id")

    def names(self) -> dict[int, str]:
        return {row["id"]: row["name"] for row in self._db.rows("SELECT id, name FROM guests")}

    def add(self, name: str, *, sample: bool = False) -> Guest:
        with self._db.transaction():
            guest = self._db.write(
                "INSERT INTO guests (name, folded_name, sample) VALUES (?, ?, ?)",
                name,
                name.casefold(),
                sample,
            )
            self._db.write("INSERT INTO branches (guest, name) VALUES (?, ?)", guest, FIRST_BRANCH)
            self.switch(guest, FIRST_BRANCH)
            return self._where("guests.id = ?", guest)[0]

    def taken_by(self, guest: int) -> str | None:
        name: str | None = self._db.value("SELECT taken_by FROM guests WHERE id = ?", guest)
        return name

    def set_taken_by(self, guest: int, by: str | None) -> None:
        self._db.write("UPDATE guests SET taken_by = ? WHERE id = ?", by, guest)

    def mark_read(self, guest: int) -> None:
        self._db.write("UPDATE guests SET unread = 0 WHERE id = ? AND unread", guest)

    def branches(self, guest: int) -> list[Branch]:
        rows = self._db.rows(
            "SELECT b.name, b.tip, b.id = guests.branch, parent.name, b.forked_at FROM branches AS b"
            " JOIN guests ON guests.id = b.guest LEFT JOIN branches AS parent ON parent.id = b.parent"
            " WHERE b.guest = ? ORDER BY b.id",
            guest,
        )
        return [Branch(name, tip, bool(current), parent, at) for name, tip, current, parent, at in rows]

    def current_branch(self, guest: int) -> Branch:
        return next(branch for branch in self.branches(guest) if branch.current)

    def add_branch(self, guest: int, name: str, parent: str, checkpoint: str) -> None:
        refuse_if_pruned(self._db, checkpoint)  # Another process may have pruned since it was chosen.
        self._db.write(
            "INSERT INTO branches (guest, name, tip, forked_at, parent)"
            " SELECT ?1, ?2, ?3, ?3, id FROM branches WHERE guest = ?1 AND name = ?4",
            *(guest, name, checkpoint, parent),
        )

    def rename_branch(self, guest: int, name: str, new_name: str) -> None:
        self._db.write("UPDATE branches SET name = ? WHERE guest = ? AND name = ?", new_name, guest, name)

    def switch(self, guest: int, name: str) -> None:
        self._db.write(
            "UPDATE guests SET branch = (SELECT id FROM branches WHERE guest = ?1 AND name = ?2)"
            " WHERE id = ?1",
            *(guest, name),
        )

    def advance(self, guest: int, tip: str, turn: int) -> None:
        """Moves the current branch to where a turn came to rest."""
        self._db.write(
            "UPDATE branches SET tip = ? WHERE id = (SELECT branch FROM guests WHERE id = ?)", tip, guest
        )
        self._db.write("UPDATE guests SET unread = 1, last_turn = ? WHERE id = ?", turn, guest)

    def _where(self, condition: str, *values: object) -> list[Guest]:
        return [
            Guest(
                id=row["id"],
                name=row["name"],
                sample=bool(row["sample"]),
                branch=row["branch_name"],
                taken_by=row["taken_by"],
                unread=bool(row["unread"]),
                waiting=row["waiting"],
            )
            for row in self._db.rows(f"{_SELECT} WHERE {condition}", *values)
        ]


class Messages:
    """The transcript. Each message names the one before it, so branches share what they have in common."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def add(
        self,
        guest: int,
        parent: int | None,
        role: Role,
        text: str,
        by: str | None = None,
        english: str | None = None,
    ) -> int:
        """A row is on no branch until a checkpoint names it, so a replayed step tells the guest once."""
        return self._db.write_unsynced(
            "INSERT INTO messages (guest, parent, role, text, author, at, english)"
            " VALUES (?, ?, ?, ?, ?, ?, ?)",
            *(guest, parent, role, text, by, self._db.stamp(), english),
        )

    def ending_at(self, last: int | None, limit: int | None = None) -> list[Message]:
        """Oldest first."""
        rows = self._db.rows(
            """WITH RECURSIVE chain AS (
                   SELECT * FROM messages WHERE id = ?
                   UNION ALL SELECT messages.* FROM messages JOIN chain ON messages.id = chain.parent LIMIT ?)
               SELECT * FROM chain ORDER BY id""",
            *(last, -1 if limit is None else limit),
        )
        return [
            Message(r["id"], r["role"], r["text"], r["author"], self._db.moment(r["at"]), r["english"])
            for r in rows
        ]


class Jobs:
    """Accepted work. A job is written before its turn starts and removed as the turn is recorded."""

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
