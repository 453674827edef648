"""The store's tables on the server: making and migrating them, and their transactions."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from guesthouse.domain.errors import BusyError, StorageError
from guesthouse.store.database import MIGRATIONS, Database, stored
from guesthouse.store.failures import too_new
from guesthouse.store.postgres import dialect
from guesthouse.store.postgres.connection import Connection


def schema_for(path: Path) -> str:
    """The sample's guests are kept apart from real ones, as in the two SQLite files."""
    return f"guesthouse_{path.stem}"


def stored_format(connection: Connection) -> int:
    """0 where there are no tables yet. Only reads."""
    if connection.value("SELECT current_setting('server_encoding')") != "UTF8":
        raise StorageError(
            f"The database {connection.name} is not in UTF8. Make one with `createdb -E UTF8`."
        )
    if not has_table(connection, connection.schema, "desk"):
        return 0
    found = int(connection.value(f"SELECT format FROM {connection.schema}.desk"))
    if found > len(MIGRATIONS):
        raise too_new(connection.name, found, len(MIGRATIONS))
    return found


def has_table(connection: Connection, schema: str, name: str) -> bool:
    sql = "SELECT count(*) FROM pg_tables WHERE schemaname = $1 AND tablename = $2"
    return bool(connection.value(sql, schema, name))


class PostgresDatabase(Database):
    checkpoint_tables = ("checkpoint_writes", "checkpoints")

    def __init__(
        self, address: str, path: Path, clock: Callable[[], datetime], *, alone: bool = False
    ) -> None:
        """Every open desk shares one lock, and a restore must have it `alone`."""
        self.address, self.path, self.now, self._alone = address, path, clock, alone
        self.connection = Connection(address, schema_for(path), self._on_connect)
        self._changed = False
        self.version()

    def _on_connect(self) -> None:
        connection = self.connection
        take = "pg_try_advisory_lock" if self._alone else "pg_try_advisory_lock_shared"
        if not connection.value(f"SELECT {take}($1)", connection.key("open")):
            if self._alone:
                raise BusyError(
                    f"A desk is open on {connection.name}. Close it on every machine, then try again."
                )
            raise StorageError(
                f"A backup is being restored to {connection.name}. Try again when that is done."
            )
        if stored_format(connection) == len(MIGRATIONS):
            return
        connection.run(self._begin(synced=True))
        had = stored_format(connection)  # Another machine may have been first.
        if not had:
            if not connection.value(
                "SELECT count(*) FROM pg_namespace WHERE nspname = $1", connection.schema
            ):
                connection.run(f"CREATE SCHEMA {connection.schema}")
            connection.run(dialect.FOUNDATION)
        for script in MIGRATIONS[had:]:
            connection.run(dialect.migration(script))
        connection.run(f"UPDATE desk SET format = {len(MIGRATIONS)}; COMMIT")

    def rows(self, sql: str, *values: object) -> Sequence[Any]:
        return self._run(sql, values).fetchall()  # type: ignore[no-any-return]

    def _run(self, sql: str, values: Sequence[object]) -> Any:
        return self.connection.run(dialect.statement(sql), [dialect.parameter(stored(v)) for v in values])

    def write(self, sql: str, *values: object) -> int:
        return self._write(sql, values, synced=True)

    def write_unsynced(self, sql: str, *values: object) -> int:
        return self._write(sql, values, synced=False)

    def _write(self, sql: str, values: Sequence[object], *, synced: bool) -> int:
        with self.connection.mutex:
            if not self.connection.depth:
                with self._transaction(self._begin(synced=synced)):
                    return self._write(sql, values, synced=synced)
            cursor = self._run(sql, values)
            self._changed |= cursor.rowcount > 0
            return int(cursor.fetchone()[0]) if cursor.rowcount > 0 and cursor.pgresult.nfields else 0

    def transaction(self, *, dry_run: bool = False) -> AbstractContextManager[None]:
        return self._transaction(self._begin(synced=True), dry_run=dry_run)

    def snapshot(self) -> AbstractContextManager[None]:
        """Reads see one moment, while other processes go on writing."""
        return self._transaction("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")

    def _begin(self, *, synced: bool) -> str:
        """One writer at a time, as in SQLite: the rules read and then write, and count on that."""
        wait_for_disk = "SET LOCAL synchronous_commit = on;" if synced else ""
        return f"BEGIN; {wait_for_disk} SELECT pg_advisory_xact_lock({self.connection.key('write')})"

    @contextmanager
    def _transaction(self, begin: str, *, dry_run: bool = False) -> Iterator[None]:
        connection = self.connection
        with connection.mutex:
            if nested := connection.depth:
                connection.run("SAVEPOINT part")
            had_changed = self._changed
            undo = "ROLLBACK TO part; RELEASE part" if nested else "ROLLBACK"
            try:
                if not nested:
                    self._changed = False
                    connection.run(begin)
                connection.depth += 1
                yield
                if dry_run:
                    connection.run(undo)
                    self._changed = had_changed
                elif nested:
                    connection.run("RELEASE part")
                else:
                    # After a failed statement, a bare COMMIT would roll back in silence.
                    last = "UPDATE desk SET changes = changes + 1" if self._changed else "SELECT"
                    connection.run(f"{last}; COMMIT")
            except BaseException:
                connection.release(undo)
                raise
            finally:
                connection.depth = nested

    def mark_changed(self) -> None:
        """For a transaction whose writes are LangGraph's."""
        self._changed = True

    def locked(self, name: str, *, wait: bool = True, lasting: bool = False) -> AbstractContextManager[None]:
        return self.connection.locked(name, wait=wait, lasting=lasting)

    def version(self) -> tuple[int]:
        return (self.value("SELECT changes FROM desk"),)

    def check(self) -> None:
        """The server checks each page as it reads it."""

    def has_table(self, name: str) -> bool:
        return has_table(self.connection, self.connection.schema, name)

    def drop_unused_values(self, thread: str) -> None:
        if self.has_table("checkpoint_blobs"):
            self.write(
                """DELETE FROM checkpoint_blobs WHERE thread_id = ?1 AND (channel, version) IN (
                       SELECT channel, version FROM checkpoint_blobs WHERE thread_id = ?1
                       EXCEPT SELECT key, value
                       FROM checkpoints, jsonb_each_text(checkpoint -> 'channel_versions')
                       WHERE thread_id = ?1)""",
                thread,
            )

    def copy(self, target: Path) -> None:
        from guesthouse.store.postgres.transfer import to_file  # It loads LangGraph.

        with TemporaryDirectory(dir=target.parent) as scratch:
            to_file(self, draft := Path(scratch, target.name))
            draft.rename(target)

    def compact(self) -> None:
        tables = self.rows("SELECT quote_ident(tablename) FROM pg_tables WHERE schemaname = current_schema")
        self.connection.run(f"VACUUM (FULL, ANALYZE) {', '.join(row[0] for row in tables)}")

    def size(self) -> int:
        sql = """
            SELECT sum(pg_total_relation_size(oid)) FROM pg_class
            WHERE relkind = 'r' AND relnamespace = to_regnamespace(current_schema)"""
        return int(self.value(sql))

    def close(self) -> None:
        self.connection.close()
