"""Dropping old checkpoints, a whole turn at a time. Their `steps` rows stay: branches descend by them."""

from datetime import datetime

from guesthouse.store.database import Database

# A tip's turn always stays. Whatever waits for staff is parked at a tip, and a queued job starts from one.
_OLD_TURNS = """
    SELECT id FROM turns WHERE guest = ?1 AND NOT pruned AND at <= ?2 AND id NOT IN (
        SELECT turn FROM branches JOIN steps ON steps.id = tip WHERE branches.guest = ?1)"""
# Checkpoints of pruned turns, and those of no turn: a failed run left them, unless a job is still on its way.
_UNWANTED = """
    thread_id = CAST(?1 AS TEXT) AND ifnull(
        (SELECT pruned FROM steps JOIN turns ON turns.id = turn WHERE steps.id = checkpoint_id),
        NOT EXISTS (SELECT 1 FROM jobs WHERE guest = ?1))"""


def old_turns(db: Database, guest: int, before: datetime) -> int:
    return len(db.rows(_OLD_TURNS, guest, db.stamp(before)))


def prune(db: Database, guest: int, before: datetime) -> tuple[int, int]:
    """Returns how many turns and checkpoints went. It is one transaction, so it needs no guest's lock."""
    if not db.has_table("writes"):
        return 0, 0
    with db.transaction():
        turns = old_turns(db, guest, before)
        db.write(
            f"UPDATE turns SET pruned = 1, trace = NULL WHERE id IN ({_OLD_TURNS})", guest, db.stamp(before)
        )
        db.write(f"DELETE FROM writes WHERE {_UNWANTED}", guest)
        db.write(f"DELETE FROM checkpoints WHERE {_UNWANTED}", guest)
        return turns, db.value("SELECT changes()")
