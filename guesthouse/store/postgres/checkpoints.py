"""LangGraph's Postgres saver and store, on the connection that holds the guests' locks."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from typing import Any

from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.store.postgres import PostgresStore
from psycopg import Cursor
from psycopg.rows import DictRow, dict_row

from guesthouse.store.checkpoints import DeskSaver, next_number, serializer
from guesthouse.store.postgres.connection import Connection
from guesthouse.store.postgres.database import PostgresDatabase


class _OnOurConnection:
    """Writes on the connection that holds the locks. LangGraph's own writes would outlive them."""

    MIGRATIONS: Sequence[str]

    def __init__(self, connection: Connection, **options: Any) -> None:
        super().__init__(None, **options)  # type: ignore[call-arg]
        self._connection = connection
        # They run in one transaction here, so that a kill leaves no half-built index.
        self.MIGRATIONS = [script.replace(" CONCURRENTLY", "") for script in self.MIGRATIONS]

    @contextmanager
    def _cursor(self, *, pipeline: bool = False) -> Iterator[Cursor[DictRow]]:
        # A pipeline is one round trip, and one transaction.
        with (
            self._connection.using() as raw,
            raw.pipeline() if pipeline else nullcontext(),
            raw.cursor(binary=True, row_factory=dict_row) as cursor,
        ):
            yield cursor


class DeskPostgresSaver(DeskSaver, _OnOurConnection, PostgresSaver):  # type: ignore[misc]
    def get_next_version(self, current: str | None, channel: None) -> str:
        """Values are filed by version, so without the random tail two branches would read each other's."""
        return f"{next_number(current)}.{secrets.token_hex(6)}"

    def newest_of_job(self, thread: str, job: int) -> str | None:
        sql = """
            SELECT checkpoint_id, metadata -> 'job' FROM checkpoints
            WHERE thread_id = $1 AND checkpoint_ns = '' ORDER BY checkpoint_id DESC LIMIT 1"""
        newest = self._connection.run(sql, [thread]).fetchone()
        return str(newest[0]) if newest and newest[1] == job else None


class DeskPostgresStore(_OnOurConnection, PostgresStore):
    def __init__(self, db: PostgresDatabase, connection: Connection) -> None:
        super().__init__(connection)
        self._db = db

    def put(self, *arguments: Any, **options: Any) -> None:
        """A profile waits for the disk, and other machines see that it has changed."""
        with self._db.transaction():
            super().put(*arguments, **options)
            self._db.mark_changed()


class PostgresPersistence:
    def __init__(self, db: PostgresDatabase) -> None:
        # Not on the desk's connection: a thread in a transaction there may be waiting for the graph to load.
        with closing(Connection(db.address, db.connection.schema)) as apart:
            apart.run(f"BEGIN; SELECT pg_advisory_xact_lock({apart.key('setup')})")
            DeskPostgresSaver(apart).setup()
            DeskPostgresStore(db, apart).setup()
            apart.depth = 1  # The commit must not be repeated on a new connection.
            apart.run("COMMIT")
        self.saver = DeskPostgresSaver(db.connection, serde=serializer())
        self.store = DeskPostgresStore(db, db.connection)

    def close(self) -> None:
        """The connection is the database's."""
