"""The database file: opening it, transactions, and SQLite's failures in plain words."""

import os
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from guesthouse.domain.errors import StorageError
from guesthouse.store import migrations
from guesthouse.store.locks import locked

Clock = Callable[[], datetime]

BUSY_SECONDS = 10.0


@contextmanager
def in_plain_words(path: Path) -> Iterator[None]:
    """Turns the failures that are the machine's, not the program's, into a StorageError."""
    try:
        yield
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            cause = "is locked by another program. Close that program and try again"
        elif code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            cause = f"cannot be written: the disk is full or failing ({error}). Free some space and try again"
        elif code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            cause = "is damaged. Put a backup in its place with `guesthouse restore FILE`"
        elif code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM):
            cause = f"cannot be opened for writing ({error}). Check its permissions and the free disk space"
        else:
            raise
        raise StorageError(f"The database {path} {cause}.") from error


def connect(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False)
    # Deleted rows are overwritten, so that an erased guest leaves nothing in the file.
    connection.execute("PRAGMA secure_delete = ON")
    return connection


def stored_format(connection: sqlite3.Connection, path: Path) -> int:
    """The file's format number. Only reads, so a file that is refused stays as it was."""
    version, application, tables = connection.execute(
        "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_master)"
        " FROM pragma_user_version, pragma_application_id"
    ).fetchone()
    if tables and application != migrations.APPLICATION_ID:
        raise StorageError(f"{path} is not a guesthouse database. Move it away, or choose another home.")
    if version > migrations.FORMAT:
        raise StorageError(
            f"The database {path} is from a newer version of guesthouse (format {version}; this one reads "
            f"up to {migrations.FORMAT}). Upgrade guesthouse."
        )
    return int(version)


class Database:
    """One connection, shared by a process's threads."""

    def __init__(self, path: Path, clock: Clock) -> None:
        self.path = path
        self.now = clock
        self._turnstile = threading.RLock()
        _create_privately(path)
        with in_plain_words(path):
            self._connection = connect(path)
            try:
                self._prepare()
            except BaseException:
                self._connection.close()
                raise

    def _prepare(self) -> None:
        if stored_format(self._connection, self.path) < migrations.FORMAT:
            with locked(self.path, "setup"):
                self._migrate()
        self._connection.row_factory = sqlite3.Row
        self._connection.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL")

    def _migrate(self) -> None:
        had = stored_format(self._connection, self.path)
        self._connection.execute("PRAGMA journal_mode = WAL")
        for number, script in enumerate(migrations.MIGRATIONS[had:], start=had + 1):
            self._connection.executescript(
                f"BEGIN IMMEDIATE; {script}; PRAGMA application_id = {migrations.APPLICATION_ID};"
                f" PRAGMA user_version = {number}; COMMIT"
            )

    def rows(self, sql: str, *values: object) -> list[sqlite3.Row]:
        with self._turnstile, in_plain_words(self.path):
            return self._connection.execute(sql, values).fetchall()

    def value(self, sql: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(sql, *values)
        return rows[0][0] if rows else None

    def write(self, sql: str, *values: object) -> int:
        """Returns the id of the row that it inserted."""
        with self._turnstile, in_plain_words(self.path):
            return self._connection.execute(sql, values).lastrowid or 0

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, with every other writer kept out. One inside another can fail alone."""
        with self._turnstile:
            nested = self._connection.in_transaction
            self.write("SAVEPOINT part" if nested else "BEGIN IMMEDIATE")
            try:
                yield
                self.write("RELEASE part" if nested else "COMMIT")
            except BaseException:
                # SQLite has already rolled back after some failures, a full disk among them.
                if self._connection.in_transaction:
                    for statement in ("ROLLBACK TO part", "RELEASE part") if nested else ("ROLLBACK",):
                        self.write(statement)
                raise

    def version(self) -> tuple[int, int]:
        """Differs after any change, by this process or another."""
        with self._turnstile:
            return self.value("PRAGMA data_version"), self._connection.total_changes

    def stamp(self, moment: datetime | None = None) -> str:
        return (moment or self.now()).astimezone(UTC).isoformat(timespec="seconds")

    def moment(self, stamp: str) -> datetime:
        return datetime.fromisoformat(stamp).astimezone(self.now().tzinfo)

    def close(self) -> None:
        with self._turnstile:
            self._connection.close()


def _create_privately(path: Path) -> None:
    """SQLite gives its side files the database's own permissions."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        if path.parent.stat().st_mode & 0o077:
            path.parent.chmod(0o700)
        # Closing a file drops this process's SQLite locks on it, so one that exists is never opened here.
        if not path.exists():
            os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
    except OSError as error:
        raise StorageError(
            f"The home {path.parent} cannot be used: {error.strerror}. "
            "Set GUESTHOUSE_HOME to a folder of your own with free space."
        ) from error
