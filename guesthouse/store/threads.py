"""Everything about conversations that is not in a checkpoint: guests, branches, messages and jobs."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import Any, Literal

from guesthouse.domain.conversation import FIRST_BRANCH, Branch, Guest, Job, Message, Role
from guesthouse.store.corrections import LearntCorrections
from guesthouse.store.database import NO_LIMIT, Database, Table
from guesthouse.store.history import History, refuse_if_pruned
from guesthouse.store.ledger import UNDECIDED


class Guests(Table[Guest]):
    record = Guest
    select = f"""
        SELECT guests.id, guests.name, sample, branches.name AS branch, taken_by, unread,
            (SELECT count(*) FROM requests WHERE guest = guests.id AND {UNDECIDED})
            + (SELECT count(*) FROM tickets WHERE guest = guests.id AND open = 1) AS waiting
        FROM guests JOIN branches ON branches.id = guests.branch WHERE {{}}"""

    def find(self, name: str) -> Guest | None:
        return self._first("folded_name = ?", name.casefold())

    def get(self, guest: int) -> Guest | None:
        return self._first("guests.id = ?", guest)

    def all(self) -> list[Guest]:
        """Those who wait first, then the most recent."""
        return sorted(self._where("true ORDER BY last_turn DESC, guests.id"), key=lambda g: not g.waiting)

    def names(self) -> dict[int, str]:
        return {row["id"]: row["name"] for row in self._db.rows("SELECT id, name FROM guests ORDER BY id")}

    def add(self, name: str, *, sample: bool = False) -> Guest:
        with self._db.transaction():
            sql = "INSERT INTO guests (name, folded_name, sample) VALUES (?, ?, ?)"
            guest = self._db.write(sql, name, name.casefold(), sample)
            self._db.write("INSERT INTO branches (guest, name) VALUES (?, ?)", guest, FIRST_BRANCH)
            self.switch(guest, FIRST_BRANCH)
            return self._where("guests.id = ?", guest)[0]

    def rename(self, guest: int, name: str) -> None:
        self._db.write(
            "UPDATE guests SET name = ?, folded_name = ? WHERE id = ?", name, name.casefold(), guest
        )

    def taken_by(self, guest: int) -> str | None:
        name: str | None = self._db.value("SELECT taken_by FROM guests WHERE id = ?", guest)
        return name

    def set_taken_by(self, guest: int, by: str | None) -> None:
        self._db.write("UPDATE guests SET taken_by = ? WHERE id = ?", by, guest)

    def mark_read(self, guest: int) -> None:
        self._db.write("UPDATE guests SET unread = 0 WHERE id = ? AND unread = 1", guest)

    def branches(self, guest: int) -> list[Branch]:
        sql = """
            SELECT b.name, b.tip, b.id = guests.branch AS "current", parent.name AS parent, b.forked_at
            FROM branches AS b JOIN guests ON guests.id = b.guest
            LEFT JOIN branches AS parent ON parent.id = b.parent WHERE b.guest = ? ORDER BY b.id"""
        return self._db.records(Branch, sql, guest)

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


class Messages(Table[Message]):
    """The transcript. Each message names the one before it, so branches share what they have in common."""

    record = Message
    select = """
        WITH RECURSIVE chain AS (
            SELECT *, 1 AS depth FROM messages WHERE {}
            UNION ALL SELECT messages.*, depth + 1 FROM messages JOIN chain ON messages.id = chain.parent
            WHERE depth < ?2)
        SELECT *, author AS "by" FROM chain WHERE depth <= ?2 ORDER BY id"""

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
            *(guest, parent, role, text, by, self._db.now(), english),
        )

    def set_thai(self, message: int, thai: str) -> None:
        self._db.write("UPDATE messages SET thai = ? WHERE id = ?", thai, message)

    def ending_at(self, last: int | None, limit: int | None = None) -> list[Message]:
        """Oldest first."""
        return self._where("id = ?1", last, NO_LIMIT if limit is None else limit)

    def at(self, checkpoint: str | None, limit: int | None = None) -> list[Message]:
        """The conversation as it stood at a checkpoint."""
        return self.ending_at(self._db.value("SELECT message FROM steps WHERE id = ?", checkpoint), limit)


class Jobs(Table[Job]):
    """Accepted work. A job is written before its turn starts and removed as the turn is recorded."""

    record = Job
    select = "SELECT * FROM jobs WHERE {} ORDER BY id"

    def add(self, guest: int, kind: str, details: Mapping[str, Any]) -> int:
        sql = "INSERT INTO jobs (guest, kind, details) VALUES (?, ?, ?)"
        return self._db.write(sql, guest, kind, details)

    def of_guest(self, guest: int) -> list[Job]:
        return self._where("guest = ?", guest)

    def guests(self) -> list[int]:
        return [row[0] for row in self._db.rows("SELECT DISTINCT guest FROM jobs")]

    def update(self, job: Job, details: Mapping[str, Any]) -> None:
        self._db.write("UPDATE jobs SET details = ? WHERE id = ?", details, job.id)

    def remove(self, job: Job) -> None:
        self._db.write("DELETE FROM jobs WHERE id = ?", job.id)


Outcome = Literal["passed", "failed", "garbled"]

_PASSED, _FAILED, _SKIPPED = "+", "x", "."
_REMEMBERED = 30
_FAILURES_TO_STOP = 3
# One garbled draft is enough to stop a model that has not yet passed in that language.
_MARKS = {"passed": _PASSED, "failed": _FAILED, "garbled": _FAILED * _FAILURES_TO_STOP}


class DraftRecords:
    """How each model's drafts have lately fared in each language."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def record(self, model: str, language: str, outcome: Outcome) -> None:
        self._mark(model, language, _MARKS[outcome])

    def worth_trying(self, model: str, language: str) -> bool:
        """False where drafts keep failing. Each skip ages the record, so the model is tried again in time."""
        marks = self._marks(model, language)
        if marks.count(_FAILED) < _FAILURES_TO_STOP * (1 + marks.count(_PASSED)):
            return True
        self._mark(model, language, _SKIPPED)
        return False

    def has_passed(self, model: str, language: str) -> bool:
        return _PASSED in self._marks(model, language)

    def _marks(self, model: str, language: str) -> str:
        sql = "SELECT marks FROM draft_records WHERE model = ? AND language = ?"
        return str(self._db.value(sql, model, language) or "")

    def _mark(self, model: str, language: str, mark: str) -> None:
        with self._db.transaction():
            self._db.write(
                "INSERT INTO draft_records VALUES (?, ?, ?)"
                " ON CONFLICT (model, language) DO UPDATE SET marks = excluded.marks",
                *(model, language, (self._marks(model, language) + mark)[-_REMEMBERED:]),
            )


class Threads:
    def __init__(self, db: Database) -> None:
        self._db = db
        self.guests = Guests(db)
        self.messages = Messages(db)
        self.jobs = Jobs(db)
        self.history = History(db)
        self.drafts = DraftRecords(db)
        self.corrections = LearntCorrections(db)

    def lock(self, guest: int, *, wait: bool = True) -> AbstractContextManager[None]:
        """Two runs on one thread would lose a message, so every run holds this."""
        return self._db.locked(f"guest-{guest}", wait=wait)
