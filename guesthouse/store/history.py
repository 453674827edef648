"""Our index of each guest's checkpoints.

The saver's own history mixes every branch and loads it whole. This one follows a single branch, a page at
a time, and needs no LangGraph.
"""

import json
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from guesthouse.domain.conversation import Job, PastTurn, Step
from guesthouse.domain.errors import DeskError
from guesthouse.store.database import NO_LIMIT, Database, Table

# The last checkpoint of each turn on the way from one checkpoint back to the first.
_TURNS_BACK = """
    WITH RECURSIVE ends (step, depth) AS (
        SELECT CAST(? AS TEXT), 1
        UNION ALL SELECT turns.start, depth + 1 FROM ends
        JOIN steps ON steps.id = ends.step JOIN turns ON turns.id = steps.turn WHERE depth < ?)"""
_PRUNED = "(SELECT pruned FROM turns WHERE turns.id = steps.turn)"
# A tip's turn always stays. Whatever waits for staff is parked at a tip, and a queued job starts from one.
_OLD_TURNS = """
    SELECT id FROM turns WHERE guest = ?1 AND pruned = 0 AND at <= ?2 AND id NOT IN (
        SELECT turn FROM branches JOIN steps ON steps.id = tip WHERE branches.guest = ?1)"""
# Checkpoints of pruned turns, and those of no turn: a failed run left them, unless a job is still on its way.
_UNWANTED = """
    thread_id = ?2 AND coalesce(
        (SELECT pruned = 1 FROM steps JOIN turns ON turns.id = turn WHERE steps.id = checkpoint_id),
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
        in_part = "guest = ?1 AND ?2 IN (substr(id, 1, length(?2)), substr(id, length(id) - length(?2) + 1))"
        return self._where("guest = ? AND id = ?", guest, short) or self._where(in_part, guest, short)

    def steps_back(
        self, checkpoint: str | None, limit: int | None = None, turn: int | None = None
    ) -> list[Step]:
        """Newest first, as far as the first that was pruned. With `turn`, only as far as that turn goes."""
        sql = f"""
            WITH RECURSIVE chain AS (
                SELECT *, 1 AS depth FROM steps WHERE id = ?1 AND {_PRUNED} = 0
                UNION ALL SELECT steps.*, depth + 1 FROM steps JOIN chain ON steps.id = chain.parent
                WHERE steps.turn = coalesce(?2, steps.turn) AND {_PRUNED} = 0 AND depth < ?3)
            SELECT * FROM chain WHERE depth <= ?3 ORDER BY depth"""
        return self._db.records(Step, sql, checkpoint, turn, NO_LIMIT if limit is None else limit)

    def turns_back(self, checkpoint: str | None, limit: int | None = None) -> list[PastTurn]:
        """Newest first."""
        sql = f"""{_TURNS_BACK}
            SELECT turns.id, step AS checkpoint, start, branches.name AS branch, turns.summary,
                instr(next, 'approval') AS waiting, instr(next, '__start__') AS unread, pruned, at
            FROM ends CROSS JOIN steps ON steps.id = step JOIN turns ON turns.id = steps.turn
            JOIN branches ON branches.id = turns.branch ORDER BY depth"""
        return self._db.records(PastTurn, sql, checkpoint, NO_LIMIT if limit is None else limit)[:limit]

    def of_turn(self, turn: int) -> list[Step]:
        return self._where("guest = (SELECT guest FROM turns WHERE id = ?1) AND turn = ?1 ORDER BY id", turn)

    def last_in_common(self, one: str | None, other: str | None) -> Step | None:
        """The newest checkpoint that both descend from, which may be one of the two."""
        sql = """
            WITH RECURSIVE
                one (id) AS (SELECT CAST(? AS TEXT) UNION ALL SELECT parent FROM steps JOIN one USING (id)),
                other (id, depth) AS (
                    SELECT CAST(? AS TEXT), 0
                    UNION ALL SELECT parent, depth + 1 FROM steps JOIN other USING (id))
            SELECT id FROM other WHERE id IN (SELECT id FROM one) ORDER BY depth LIMIT 1"""
        return self.step(self._db.value(sql, one, other))

    def caused_up_to(self, checkpoint: str | None) -> set[int]:
        """Every ledger entry that the conversation had caused by this checkpoint."""
        sql = f"{_TURNS_BACK} SELECT caused FROM ends CROSS JOIN steps ON id = step WHERE caused != '[]'"
        return {number for row in self._db.rows(sql, checkpoint, NO_LIMIT) for number in json.loads(row[0])}

    def old_turns(self, guest: int, before: datetime) -> int:
        return len(self._db.rows(_OLD_TURNS, guest, before))

    def prune(self, guest: int, before: datetime) -> tuple[int, int]:
        """Drops old turns' checkpoints, and returns how many turns and checkpoints went.

        Their `steps` rows stay: branches descend by them. It is one transaction, so it needs no guest's lock.
        """
        writes, checkpoints = self._db.checkpoint_tables
        if not self._db.has_table(writes):
            return 0, 0
        with self._db.transaction():
            turns = self.old_turns(guest, before)
            sql = f"UPDATE turns SET pruned = 1, trace = NULL WHERE id IN ({_OLD_TURNS})"
            self._db.write(sql, guest, before)
            count = self._db.value(f"SELECT count(*) FROM {checkpoints} WHERE {_UNWANTED}", guest, str(guest))
            for table in (writes, checkpoints):
                self._db.write(f"DELETE FROM {table} WHERE {_UNWANTED}", guest, str(guest))
            self._db.drop_unused_values(str(guest))
            return turns, count
