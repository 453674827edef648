"""Our index of each guest's checkpoints.

The saver's own history mixes every branch and loads it whole. This one follows a single branch, a page at
a time, and needs no LangGraph.
"""

import json
import sqlite3
from collections.abc import Mapping, Sequence
from typing import Any

from guesthouse.domain.conversation import Job, PastTurn, Step
from guesthouse.domain.errors import DeskError
from guesthouse.store.database import Database

# The last checkpoint of each turn on the way from one checkpoint back to the first.
_TURNS_BACK = """
    WITH RECURSIVE ends (step, depth) AS (
        SELECT ?, 0
        UNION ALL SELECT turns.start, depth + 1 FROM ends
        JOIN steps ON steps.id = ends.step JOIN turns ON turns.id = steps.turn LIMIT ?)"""
_PRUNED = "(SELECT pruned FROM turns WHERE turns.id = steps.turn)"


def refuse_if_pruned(db: Database, checkpoint: str) -> None:
    if db.value(f"SELECT {_PRUNED} FROM steps WHERE id = ?", checkpoint):
        raise DeskError(
            f"Checkpoint {checkpoint} was pruned. `guesthouse history` lists those that are kept."
        )


class History:
    def __init__(self, db: Database) -> None:
        self._db = db

    def record(
        self,
        job: Job,
        summary: str,
        steps: Sequence[Step],
        result: Mapping[str, Any],
        trace: Mapping[str, Any],
    ) -> None:
        """A turn takes its job's number, and belongs to the guest's current branch."""
        self._db.write(
            "INSERT INTO turns (id, guest, branch, start, summary, at, result, trace)"
            " SELECT ?, id, branch, ?, ?, ?, ?, ? FROM guests WHERE id = ?",
            *(job.id, steps[0].parent if steps else None, summary, self._db.stamp()),
            *(json.dumps(result, ensure_ascii=False), json.dumps(trace, ensure_ascii=False), job.guest),
        )
        for step in steps:
            self._db.write(
                "INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                *(step.id, job.guest, job.id, step.parent, json.dumps(step.next), json.dumps(step.ran)),
                *(step.summary, step.message, json.dumps(step.caused)),
            )

    def result(self, turn: int) -> dict[str, Any] | None:
        return _loaded(self._db.value("SELECT result FROM turns WHERE id = ?", turn))

    def trace(self, turn: int) -> dict[str, Any] | None:
        return _loaded(self._db.value("SELECT trace FROM turns WHERE id = ?", turn))

    def step(self, checkpoint: str | None) -> Step | None:
        return next(
            (_step(row) for row in self._db.rows("SELECT * FROM steps WHERE id = ?", checkpoint)), None
        )

    def matching(self, guest: int, short: str) -> list[Step]:
        """The guest's checkpoints whose id starts or ends like this."""
        rows = self._db.rows("SELECT * FROM steps WHERE id = ? AND guest = ?", short, guest) or self._db.rows(
            "SELECT * FROM steps WHERE guest = ?1"
            " AND ?2 IN (substr(id, 1, length(?2)), substr(id, -length(?2)))",
            *(guest, short),
        )
        return [_step(row) for row in rows]

    def steps_back(
        self, checkpoint: str | None, limit: int | None = None, turn: int | None = None
    ) -> list[Step]:
        """Newest first, as far as the first that was pruned. With `turn`, only as far as that turn goes."""
        rows = self._db.rows(
            f"""WITH RECURSIVE chain AS (
                   SELECT * FROM steps WHERE id = ?1 AND NOT {_PRUNED}
                   UNION ALL SELECT steps.* FROM steps JOIN chain ON steps.id = chain.parent
                   WHERE (?2 IS NULL OR steps.turn = ?2) AND NOT {_PRUNED} LIMIT ?3)
               SELECT * FROM chain""",
            *(checkpoint, turn, -1 if limit is None else limit),
        )
        return [_step(row) for row in rows]

    def turns_back(self, checkpoint: str | None, limit: int | None = None) -> list[PastTurn]:
        """Newest first."""
        rows = self._db.rows(
            f"""{_TURNS_BACK}
            SELECT turns.id, step, start, branches.name, turns.summary, next, pruned, at FROM ends
            CROSS JOIN steps ON steps.id = step JOIN turns ON turns.id = steps.turn
            JOIN branches ON branches.id = turns.branch ORDER BY depth""",
            *(checkpoint, -1 if limit is None else limit),
        )
        return [
            PastTurn(
                turn, step, start, branch, summary, "approval" in after, bool(pruned), self._db.moment(at)
            )
            for turn, step, start, branch, summary, after, pruned, at in rows
        ]

    def of_turn(self, turn: int) -> list[Step]:
        sql = "SELECT * FROM steps WHERE guest = (SELECT guest FROM turns WHERE id = ?1) AND turn = ?1"
        return [_step(row) for row in self._db.rows(sql, turn)]

    def last_in_common(self, one: str | None, other: str | None) -> Step | None:
        """The newest checkpoint that both descend from, which may be one of the two."""
        return self.step(
            self._db.value(
                """WITH RECURSIVE
                       one (id) AS (SELECT ? UNION ALL SELECT parent FROM steps JOIN one USING (id)),
                       other (id, depth) AS (
                           SELECT ?, 0 UNION ALL SELECT parent, depth + 1 FROM steps JOIN other USING (id))
                   SELECT id FROM other WHERE id IN one ORDER BY depth LIMIT 1""",
                *(one, other),
            )
        )

    def caused_up_to(self, checkpoint: str | None) -> set[int]:
        """Every ledger entry that the conversation had caused by this checkpoint."""
        rows = self._db.rows(
            f"{_TURNS_BACK} SELECT caused FROM ends CROSS JOIN steps ON steps.id = step WHERE caused != '[]'",
            *(checkpoint, -1),
        )
        return {number for row in rows for number in json.loads(row[0])}


def _loaded(text: str | None) -> dict[str, Any] | None:
    return None if text is None else dict(json.loads(text))


def _step(row: sqlite3.Row) -> Step:
    return Step(
        id=row["id"],
        parent=row["parent"],
        next=tuple(json.loads(row["next"])),
        ran=tuple(json.loads(row["ran"])),
        summary=row["summary"],
        message=row["message"],
        caused=tuple(json.loads(row["caused"])),
    )
