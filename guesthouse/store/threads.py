"""Everything about conversations that is not in a checkpoint: guests, branches, messages, jobs and turns.

The saver's own history mixes every branch and loads it whole. Our index of checkpoints follows a single
branch, a page at a time, and needs no LangGraph.
"""

import json
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from typing import Any, Literal

from guesthouse.domain.conversation import FIRST_BRANCH, Branch, Guest, Job, Message, PastTurn, Role, Step
from guesthouse.domain.errors import DeskError
from guesthouse.store.database import Database, Table
from guesthouse.store.folder import locked
from guesthouse.store.ledger import UNDECIDED

# The last checkpoint of each turn on the way from one checkpoint back to the first.
_TURNS_BACK = """
    WITH RECURSIVE ends (step, depth) AS (
        SELECT ?, 0
        UNION ALL SELECT turns.start, depth + 1 FROM ends
        JOIN steps ON steps.id = ends.step JOIN turns ON turns.id = steps.turn LIMIT ?)"""
_PRUNED = "(SELECT pruned FROM turns WHERE turns.id = steps.turn)"
# A tip's turn always stays. Whatever waits for staff is parked at a tip, and a queued job starts from one.
_OLD_TURNS = """
    SELECT id FROM turns WHERE guest = ?1 AND NOT pruned AND at <= ?2 AND id NOT IN (
        SELECT turn FROM branches JOIN steps ON steps.id = tip WHERE branches.guest = ?1)"""
# Checkpoints of pruned turns, and those of no turn: a failed run left them, unless a job is still on its way.
_UNWANTED = """
    thread_id = CAST(?1 AS TEXT) AND ifnull(
        (SELECT pruned FROM steps JOIN turns ON turns.id = turn WHERE steps.id = checkpoint_id),
        NOT EXISTS (SELECT 1 FROM jobs WHERE guest = ?1))"""


def refuse_if_pruned(db: Database, checkpoint: str) -> None:
    if db.value(f"SELECT {_PRUNED} FROM steps WHERE id = ?", checkpoint):
        raise DeskError(
            f"Checkpoint {checkpoint} was pruned. `guesthouse history` lists those that are kept."
        )


class History(Table[Step]):
    record = Step
    select = "SELECT * FROM steps WHERE {}"

    def add_turn(
        self, job: Job, steps: Sequence[Step], result: dict[str, Any], trace: dict[str, Any]
    ) -> None:
        """A turn takes its job's number, and belongs to the guest's current branch."""
        start = steps[0].parent if steps else None
        self._db.write(
            "INSERT INTO turns (id, guest, branch, start, summary, at, result, trace)"
            " SELECT ?, id, branch, ?, ?, ?, ?, ? FROM guests WHERE id = ?",
            *(job.id, start, job.details["summary"], self._db.now(), result, trace, job.guest),
        )
        for step in steps:
            self._db.write(
                "INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                *(step.id, job.guest, job.id, step.parent, step.next, step.ran),
                *(step.summary, step.message, step.caused),
            )

    def result(self, turn: int) -> dict[str, Any]:
        """Empty if the turn has not run."""
        return dict(json.loads(self._db.value("SELECT result FROM turns WHERE id = ?", turn) or "{}"))

    def trace(self, turn: int) -> dict[str, Any]:
        """Its nodes and model calls. A pruned turn has none."""
        stored = self._db.value("SELECT trace FROM turns WHERE id = ?", turn)
        return json.loads(stored) if stored else {"nodes": [], "calls": []}

    def step(self, checkpoint: str | None) -> Step | None:
        return self._first("id = ?", checkpoint)

    def matching(self, guest: int, short: str) -> list[Step]:
        """The guest's checkpoints whose id starts or ends like this."""
        in_part = "guest = ?1 AND ?2 IN (substr(id, 1, length(?2)), substr(id, -length(?2)))"
        return self._where("guest = ? AND id = ?", guest, short) or self._where(in_part, guest, short)

    def steps_back(
        self, checkpoint: str | None, limit: int | None = None, turn: int | None = None
    ) -> list[Step]:
        """Newest first, as far as the first that was pruned. With `turn`, only as far as that turn goes."""
        sql = f"""
            WITH RECURSIVE chain AS (
                SELECT * FROM steps WHERE id = ?1 AND NOT {_PRUNED}
                UNION ALL SELECT steps.* FROM steps JOIN chain ON steps.id = chain.parent
                WHERE (?2 IS NULL OR steps.turn = ?2) AND NOT {_PRUNED} LIMIT ?3)
            SELECT * FROM chain"""
        return self._db.records(Step, sql, checkpoint, turn, -1 if limit is None else limit)

    def turns_back(self, checkpoint: str | None, limit: int | None = None) -> list[PastTurn]:
        """Newest first."""
        sql = f"""{_TURNS_BACK}
            SELECT turns.id, step AS checkpoint, start, branches.name AS branch, turns.summary,
                instr(next, 'approval') AS waiting, pruned, at
            FROM ends CROSS JOIN steps ON steps.id = step JOIN turns ON turns.id = steps.turn
            JOIN branches ON branches.id = turns.branch ORDER BY depth"""
        return self._db.records(PastTurn, sql, checkpoint, -1 if limit is None else limit)

    def of_turn(self, turn: int) -> list[Step]:
        return self._where("guest = (SELECT guest FROM turns WHERE id = ?1) AND turn = ?1", turn)

    def last_in_common(self, one: str | None, other: str | None) -> Step | None:
        """The newest checkpoint that both descend from, which may be one of the two."""
        sql = """
            WITH RECURSIVE
                one (id) AS (SELECT ? UNION ALL SELECT parent FROM steps JOIN one USING (id)),
                other (id, depth) AS (
                    SELECT ?, 0 UNION ALL SELECT parent, depth + 1 FROM steps JOIN other USING (id))
            SELECT id FROM other WHERE id IN one ORDER BY depth LIMIT 1"""
        return self.step(self._db.value(sql, one, other))

    def caused_up_to(self, checkpoint: str | None) -> set[int]:
        """Every ledger entry that the conversation had caused by this checkpoint."""
        sql = f"{_TURNS_BACK} SELECT caused FROM ends CROSS JOIN steps ON id = step WHERE caused != '[]'"
        return {number for row in self._db.rows(sql, checkpoint, -1) for number in json.loads(row[0])}

    def old_turns(self, guest: int, before: datetime) -> int:
        return len(self._db.rows(_OLD_TURNS, guest, before))

    def prune(self, guest: int, before: datetime) -> tuple[int, int]:
        """Drops old turns' checkpoints, and returns how many turns and checkpoints went.

        Their `steps` rows stay: branches descend by them. It is one transaction, so it needs no guest's lock.
        """
        if not self._db.has_table("writes"):
            return 0, 0
        with self._db.transaction():
            turns = self.old_turns(guest, before)
            sql = f"UPDATE turns SET pruned = 1, trace = NULL WHERE id IN ({_OLD_TURNS})"
            self._db.write(sql, guest, before)
            self._db.write(f"DELETE FROM writes WHERE {_UNWANTED}", guest)
            self._db.write(f"DELETE FROM checkpoints WHERE {_UNWANTED}", guest)
            return turns, self._db.value("SELECT changes()")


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
        return self._where("true ORDER BY waiting > 0 DESC, last_turn DESC, guests.id")

    def names(self) -> dict[int, str]:
        return {row["id"]: row["name"] for row in self._db.rows("SELECT id, name FROM guests")}

    def add(self, name: str, *, sample: bool = False) -> Guest:
        with self._db.transaction():
            sql = "INSERT INTO guests (name, folded_name, sample) VALUES (?, ?, ?)"
            guest = self._db.write(sql, name, name.casefold(), sample)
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
            SELECT * FROM messages WHERE {}
            UNION ALL SELECT messages.* FROM messages JOIN chain ON messages.id = chain.parent LIMIT ?)
        SELECT *, author AS "by" FROM chain ORDER BY id"""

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

    def ending_at(self, last: int | None, limit: int | None = None) -> list[Message]:
        """Oldest first."""
        return self._where("id = ?", last, -1 if limit is None else limit)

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
        self._db.write(
            "INSERT INTO draft_records VALUES (?, ?, ?)"
            " ON CONFLICT (model, language) DO UPDATE SET marks = substr(marks || excluded.marks, ?)",
            *(model, language, mark, -_REMEMBERED),
        )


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
