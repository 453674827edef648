"""The SQLite file: making, opening and copying it, and its transactions."""

import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from datetime import datetime
from pathlib import Path

from guesthouse.domain.errors import StorageError
from guesthouse.store.database import BUSY_SECONDS, MIGRATIONS, Database, stored
from guesthouse.store.failures import damaged, storage_errors, too_new
from guesthouse.store.folder import create_privately, keep_private, locked, make_home, using

APPLICATION_ID = 0x47485345  # "GHSE"
FORMAT = len(MIGRATIONS)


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
    if application != APPLICATION_ID:
        raise StorageError(f"{path} is not a guesthouse database. Move it away, or choose another home.")
    if version > FORMAT:
        raise too_new(path, version, FORMAT)
    return int(version)


def verify(path: Path, shown_as: Path) -> int:
    """Refuses a file that is damaged, foreign or from a newer version. Returns its format."""
    with storage_errors(shown_as), closing(connect(path)) as connection:
        number = stored_format(connection, shown_as)
        if connection.execute("PRAGMA integrity_check(1)").fetchall() != [("ok",)]:
            raise damaged(shown_as)
        return number


def overwrite(target: Path, source: Path) -> None:
    """Gives one database the contents of another. Connections to either may stay open."""
    with storage_errors(target), closing(connect(source)) as original, closing(connect(target)) as written:
        original.backup(written)


def _migrate(connection: sqlite3.Connection, had: int) -> None:
    for number, script in enumerate(MIGRATIONS[had:], start=had + 1):
        connection.executescript(
            f"BEGIN IMMEDIATE; {script}; PRAGMA application_id = {APPLICATION_ID};"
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


class SqliteDatabase(Database):
    checkpoint_tables = ("writes", "checkpoints")

    def __init__(self, path: Path, clock: Callable[[], datetime]) -> None:
        self.path = path
        self.now = clock
        self._lock = threading.RLock()
        self._sound = False
        self._tried = 0
        """Changes that dry runs made and took back. SQLite counts them all the same."""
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
        if had < FORMAT or self.value("PRAGMA journal_mode") != "wal":
            self.check()
            with locked(self.path, "setup"):
                _migrate(self._connection, stored_format(self._connection, self.path))
        self._connection.row_factory = sqlite3.Row
        self._connection.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL")

    def check(self) -> None:
        """Reads every page, once in each process."""
        if not self._sound:
            with storage_errors(self.path), closing(connect(self.path)) as connection:
                if connection.execute("PRAGMA quick_check(1)").fetchall() != [("ok",)]:
                    raise damaged(self.path)
            self._sound = True

    def has_table(self, name: str) -> bool:
        return bool(self.value("SELECT 1 FROM sqlite_master WHERE name = ?", name))

    def rows(self, sql: str, *values: object) -> list[sqlite3.Row]:
        with self._lock, storage_errors(self.path):
            return self._connection.execute(sql, [*map(stored, values)]).fetchall()

    def write(self, sql: str, *values: object) -> int:
        self.check()
        with self._lock, storage_errors(self.path):
            return self._connection.execute(sql, [*map(stored, values)]).lastrowid or 0

    def write_unsynced(self, sql: str, *values: object) -> int:
        with self._lock:
            self.write("PRAGMA synchronous = NORMAL")
            try:
                return self.write(sql, *values)
            finally:
                self.write("PRAGMA synchronous = FULL")

    @contextmanager
    def transaction(self, *, dry_run: bool = False) -> Iterator[None]:
        self.check()
        with self._lock:
            nested, kept = self._connection.in_transaction, self._changes()
            self.write("SAVEPOINT part" if nested else "BEGIN IMMEDIATE")
            try:
                yield
                if dry_run:
                    self._roll_back(nested)
                else:
                    self.write("RELEASE part" if nested else "COMMIT")
            except BaseException:
                self._roll_back(nested)
                raise
            finally:
                if dry_run:
                    self._tried = self._connection.total_changes - kept

    def _changes(self) -> int:
        return self._connection.total_changes - self._tried

    def _roll_back(self, nested: bool) -> None:
        # SQLite has already rolled back after some failures, a full disk among them.
        if self._connection.in_transaction:
            for statement in ("ROLLBACK TO part", "RELEASE part") if nested else ("ROLLBACK",):
                self.write(statement)

    def locked(self, name: str, *, wait: bool = True, lasting: bool = False) -> AbstractContextManager[None]:
        return locked(self.path, name, wait=wait)

    def drop_unused_values(self, thread: str) -> None:
        """Its saver stores each checkpoint whole, so there are none."""

    def version(self) -> tuple[int, int]:
        with self._lock:
            return self.value("PRAGMA data_version"), self._changes()

    def copy(self, target: Path) -> None:
        """With no free pages."""
        self.check()
        create_privately(target)
        with storage_errors(target), closing(connect(self.path)) as connection:
            connection.execute("VACUUM INTO ?", (str(target),))

    def compact(self) -> None:
        """Rewrites the file from its rows and empties its log, so that neither holds what was deleted."""
        with storage_errors(self.path), closing(connect(self.path)) as connection:
            connection.execute("VACUUM")
            deadline = time.monotonic() + BUSY_SECONDS
            # SQLite waits for readers, but gives up at once if another process is emptying the log too.
            while connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                if time.monotonic() > deadline:
                    raise StorageError(
                        f"Another program is reading the database {self.path}. Close that program."
                    )
                time.sleep(0.05)

    def size(self) -> int:
        """In bytes, with its log."""
        return sum(path.stat().st_size for path in with_side_files(self.path)[:2] if path.exists())

    def close(self) -> None:
        with self._lock:
            self._connection.close()
