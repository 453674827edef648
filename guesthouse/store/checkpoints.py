"""What the desk adds to LangGraph's savers, and its saver and store on the SQLite file."""

import sqlite3
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from pathlib import Path

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointTuple, copy_checkpoint, get_checkpoint_id
from langgraph.checkpoint.base.id import uuid6
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.store.sqlite import SqliteStore

from guesthouse.domain.errors import StorageError
from guesthouse.store.failures import RESTORE, CorruptDataError, storage_errors
from guesthouse.store.folder import locked
from guesthouse.store.sqlite import connect

_CHECKPOINT_KEYS = {"v", "id", "ts", "channel_values", "channel_versions", "versions_seen"}


def serializer() -> JsonPlusSerializer:
    """The default one would import any class that the database names."""
    return JsonPlusSerializer(allowed_msgpack_modules=None)


def next_number(version: str | None) -> str:
    return f"{int((version or '0').partition('.')[0]) + 1:08}"


class DeskSaver(BaseCheckpointSaver[str]):
    def get_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        """Stops at a checkpoint that is damaged or gone. LangGraph would start from an empty state."""
        checkpoint = get_checkpoint_id(config)
        try:
            stored = super().get_tuple(config)
            if stored.checkpoint.keys() >= _CHECKPOINT_KEYS if stored else checkpoint is None:
                return stored
        except (sqlite3.Error, StorageError):
            raise
        except Exception as error:  # The decoders share no base class.
            raise _unreadable(checkpoint) from error
        raise _unreadable(checkpoint)

    def copy(self, config: RunnableConfig) -> str:
        """A child of the checkpoint with the same state, and none of the answers that it was given."""
        stored = self.get_tuple(config)
        assert stored
        step = stored.metadata["step"] + 1
        copy = copy_checkpoint(stored.checkpoint)
        copy["id"], copy["ts"] = str(uuid6(clock_seq=step)), datetime.now(UTC).isoformat()
        self.put(config, copy, {"source": "fork", "step": step, "parents": {}}, {})
        return copy["id"]


class DeskSqliteSaver(DeskSaver, SqliteSaver):
    def get_next_version(self, current: str | None, channel: None) -> str:
        """LangGraph's own are 50 characters each, and were half of every checkpoint.

        Their random tail is for savers that file values by version. This one stores each checkpoint whole.
        """
        return next_number(current)

    def newest_of_job(self, thread: str, job: int) -> str | None:
        """Ids follow the clock. If that was set back this finds none, and the job safely starts over."""
        with self.cursor(transaction=False) as cursor:
            newest = cursor.execute(
                """SELECT checkpoint_id FROM (
                       SELECT checkpoint_id, CAST(metadata AS TEXT) AS about FROM checkpoints
                       WHERE thread_id = ? AND checkpoint_ns = '' ORDER BY checkpoint_id DESC LIMIT 1)
                   WHERE CASE WHEN json_valid(about) THEN json_extract(about, '$.job') END = ?""",
                (thread, job),
            ).fetchone()
        return str(newest[0]) if newest else None


def _unreadable(checkpoint: str | None) -> CorruptDataError:
    which = f"Checkpoint {checkpoint}" if checkpoint else "A guest's newest checkpoint"
    return CorruptDataError(f"{which} in the database is damaged. {RESTORE}.")


class SqlitePersistence:
    def __init__(self, path: Path) -> None:
        with storage_errors(path), locked(path, "setup"), ExitStack() as opened:
            checkpoints = opened.enter_context(closing(connect(path)))
            # The saver commits each of its writes itself.
            checkpoints.isolation_level = "IMMEDIATE"
            # Safe against a killed process. Against a power cut, recording the turn syncs the whole log.
            checkpoints.execute("PRAGMA synchronous = NORMAL")
            self.saver = DeskSqliteSaver(checkpoints, serde=serializer())
            self.saver.setup()
            self.store = SqliteStore(opened.enter_context(closing(connect(path))))
            # The store counts a migration after running it, and one that a kill left uncounted fails for
            # ever. Left open like this, each commits together with its count.
            self.store.MIGRATIONS = [f"BEGIN IMMEDIATE; {script};" for script in self.store.MIGRATIONS]
            self.store.setup()
            self.store.conn.commit()
            self._opened = opened.pop_all()

    def close(self) -> None:
        # Closing a connection that another thread is reading from crashes the interpreter.
        with self.saver.lock, self.store.lock:
            self._opened.close()
