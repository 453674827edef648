"""The database file: making it, opening it, and transactions."""

import re
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from guesthouse.domain.errors import StorageError
from guesthouse.store import migrations
from guesthouse.store.failures import damaged, storage_errors
from guesthouse.store.folder import create_privately, keep_private, locked, make_home, using

Clock = Callable[[], datetime]

BUSY_SECONDS = 10.0


def with_side_files(path: Path) -> list[Path]:
    return [path.with_name(path.name + ending) for ending in ("", "-wal", "-shm", "-journal")]


def connect(path: Path) -> sqlite3.Connection:
    """To a file that exists. One that SQLite made itself could be read by anybody."""
    connection = sqlite3.connect(
        f"{path.absolute().as_uri()}?mode=rw",
        uri=True,
        timeout=BUSY_SECONDS,
        isolation_level=None,
        check_same_thread=False,
    )
    # Deleted rows are overwritten, so that an erased guest leaves nothing in the file.
    connection.execute("PRAGMA secure_delete = ON")
    return connection


def stored_format(connection: sqlite3.Connection, path: Path) -> int:
    """The file's format number. Only reads, so a file that is refused stays as it was."""
    version, application, tables = connection.execute(
        "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_master)"
        " FROM pragma_user_version, pragma_application_id"
    ).fetchone()
    if not tables:
        raise damaged(path)
    if application != migrations.APPLICATION_ID:
        raise StorageError(f"{path} is not a guesthouse database. Move it away, or choose another home.")
    if version > migrations.FORMAT:
        raise StorageError(
            f"The database {path} is from a newer version of guesthouse (format {version}; this one reads "
            f"up to {migrations.FORMAT}). Upgrade guesthouse."
        )
    return int(version)


def _migrate(connection: sqlite3.Connection, had: int) -> None:
    for number, script in enumerate(migrations.MIGRATIONS[had:], start=had + 1):
        connection.executescript(
            f"BEGIN IMMEDIATE; {script}; PRAGMA application_id = {migrations.APPLICATION_ID};"
            f" PRAGMA user_version = {number}; COMMIT"
        )
    connection.execute("PRAGMA journal_mode = WAL")


def _create(path: Path) -> None:
    """It appears whole, so an empty file is one that was cut short, and never passes for a new house."""
    draft = path.with_name(f".{path.name}.draft")
    with locked(path, "setup"):
        if path.exists():
            return
        for stale in (*with_side_files(draft), *with_side_files(path)):
            stale.unlink(missing_ok=True)
        create_privately(draft)  # SQLite gives its side files the database's own permissions.
        with closing(connect(draft)) as connection:
            # A checkpoint is just over half of the usual 4 KB page, and would have one to itself.
            connection.execute("PRAGMA page_size = 8192")
            _migrate(connection, had=0)
        draft.replace(path)


class Database:
    """One connection, shared by a process's threads."""

    def __init__(self, path: Path, clock: Clock) -> None:
        self.path = path
        self.now = clock
        self._lock = threading.RLock()
        self._sound = False
        make_home(path.parent)
        with using(path.parent), storage_errors(path):
            if not path.exists():
                _create(path)
            keep_private(path)
            self._connection = connect(path)
            try:
                self._prepare()
            except BaseException:
                self._connection.close()
                raise

    def _prepare(self) -> None:
        had = stored_format(self._connection, self.path)
        if had < migrations.FORMAT or self.value("PRAGMA journal_mode") != "wal":
            self.check()
            with locked(self.path, "setup"):
                _migrate(self._connection, stored_format(self._connection, self.path))
        self._connection.row_factory = sqlite3.Row
        self._connection.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL")

    def check(self) -> None:
        """Reads every page, once, before this process first writes: writing to damage would spread it."""
        if not self._sound:
            with storage_errors(self.path), closing(connect(self.path)) as connection:
                if connection.execute("PRAGMA quick_check(1)").fetchall() != [("ok",)]:
                    raise damaged(self.path)
            self._sound = True

    def has_table(self, name: str) -> bool:
        """LangGraph makes its own when the graph first loads."""
        return bool(self.value("SELECT 1 FROM sqlite_master WHERE name = ?", name))

    def rows(self, sql: str, *values: object) -> list[sqlite3.Row]:
        with self._lock, storage_errors(self.path):
            return self._connection.execute(sql, values).fetchall()

    def value(self, sql: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(sql, *values)
        return rows[0][0] if rows else None

    def write(self, sql: str, *values: object) -> int:
        """Returns the id of the row that it inserted."""
        self.check()
        with self._lock, storage_errors(self.path):
            return self._connection.execute(sql, values).lastrowid or 0

    def write_unsynced(self, sql: str, *values: object) -> int:
        """Does not wait for the disk. For a row that counts only once a later, synced write names it."""
        with self._lock:
            self.write("PRAGMA synchronous = NORMAL")
            try:
                return self.write(sql, *values)
            finally:
                self.write("PRAGMA synchronous = FULL")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, with every other writer kept out. One inside another can fail alone."""
        self.check()
        with self._lock:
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
        with self._lock:
            return self.value("PRAGMA data_version"), self._connection.total_changes

    def stamp(self, moment: datetime | None = None) -> str:
        return (moment or self.now()).astimezone(UTC).isoformat(timespec="seconds")

    def moment(self, stamp: str) -> datetime:
        return datetime.fromisoformat(stamp).astimezone(self.now().tzinfo)

    def close(self) -> None:
        with self._lock:
            self._connection.close()


def number_in(identifier: str, letter: str) -> int | None:
    """The row number in an id that staff can say aloud: R-7 is request 7."""
    match = re.fullmatch(rf"{letter}-?([0-9]{{1,15}})", identifier.strip(), re.IGNORECASE)
    return int(match[1]) if match else None
