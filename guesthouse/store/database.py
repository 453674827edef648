"""The database file: making, opening and copying it, transactions, and how values are stored in it."""

import json
import re
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import fields
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path
from types import UnionType
from typing import Any, Generic, TypeVar, get_args, get_origin

from guesthouse.domain.errors import StorageError
from guesthouse.domain.money import from_hundredths, to_hundredths
from guesthouse.domain.stay import Stay
from guesthouse.store.failures import damaged, storage_errors
from guesthouse.store.folder import create_privately, keep_private, locked, make_home, using

Record = TypeVar("Record")

BUSY_SECONDS = 10.0
APPLICATION_ID = 0x47485345  # "GHSE"
# Add a script, and never edit a released one. A database's `user_version` is the number that it has had.
MIGRATIONS = [path.read_text("utf-8") for path in sorted(Path(__file__).parent.glob("migrations/[0-9]*.sql"))]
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
        raise StorageError(
            f"The database {path} is from a newer version of guesthouse (format {version}; this one reads "
            f"up to {FORMAT}). Upgrade guesthouse."
        )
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


class Database:
    """One connection, shared by a process's threads."""

    def __init__(self, path: Path, clock: Callable[[], datetime]) -> None:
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
        if had < FORMAT or self.value("PRAGMA journal_mode") != "wal":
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
            return self._connection.execute(sql, [*map(_stored, values)]).fetchall()

    def records(self, record: type[Record], sql: str, *values: object) -> list[Record]:
        """Rows as dataclasses. Each field comes from the column of its name, and is decoded by its type."""
        types = _field_types(record).items()
        rows = self.rows(sql, *values)
        return [record(**{name: self._loaded(row, name, kind) for name, kind in types}) for row in rows]

    def value(self, sql: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(sql, *values)
        return rows[0][0] if rows else None

    def write(self, sql: str, *values: object) -> int:
        """Returns the id of the row that it inserted."""
        self.check()
        with self._lock, storage_errors(self.path):
            return self._connection.execute(sql, [*map(_stored, values)]).lastrowid or 0

    def write_unsynced(self, sql: str, *values: object) -> int:
        """Does not wait for the disk. For a row that counts only once a later, synced write names it."""
        with self._lock:
            self.write("PRAGMA synchronous = NORMAL")
            try:
                return self.write(sql, *values)
            finally:
                self.write("PRAGMA synchronous = FULL")

    @contextmanager
    def transaction(self, *, dry_run: bool = False) -> Iterator[None]:
        """All or nothing, with every other writer kept out. One inside another can fail alone.

        A dry run makes every write and then takes it back, so it fails wherever the real one would.
        """
        self.check()
        with self._lock:
            nested = self._connection.in_transaction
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

    def _roll_back(self, nested: bool) -> None:
        # SQLite has already rolled back after some failures, a full disk among them.
        if self._connection.in_transaction:
            for statement in ("ROLLBACK TO part", "RELEASE part") if nested else ("ROLLBACK",):
                self.write(statement)

    def version(self) -> tuple[int, int]:
        """Differs after any change, by this process or another."""
        with self._lock:
            return self.value("PRAGMA data_version"), self._connection.total_changes

    def copy(self, target: Path) -> None:
        """As it stood at one moment, with no free pages. Other processes go on writing meanwhile."""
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

    def _loaded(self, row: sqlite3.Row, column: str, kind: type) -> Any:
        """The reverse of `_stored`. A stay is kept as its two dates."""
        if kind is Stay:
            return Stay(date.fromisoformat(row["check_in"]), date.fromisoformat(row["check_out"]))
        if (value := row[column]) is not None and kind is datetime:
            return datetime.fromisoformat(value).astimezone(self.now().tzinfo)
        return _DECODERS[kind](value) if kind in _DECODERS and value is not None else value

    def close(self) -> None:
        with self._lock:
            self._connection.close()


def _stored(value: object) -> object:
    """Amounts are whole hundredths, moments are UTC, and collections are JSON."""
    match value:
        case Decimal():
            return to_hundredths(value)
        case datetime():
            return value.astimezone(UTC).isoformat(timespec="seconds")
        case date():
            return value.isoformat()
        case dict() | list() | tuple():
            return json.dumps(value, ensure_ascii=False)
    return value


_DECODERS: dict[type, Callable[[Any], object]] = {
    bool: bool,
    Decimal: from_hundredths,
    Mapping: json.loads,
    tuple: lambda text: tuple(json.loads(text)),
}


def _field_types(record: Any) -> dict[str, Any]:
    """Each field's plain type: `tuple` for `tuple[str, ...] | None`."""
    types = {f.name: get_args(f.type)[0] if isinstance(f.type, UnionType) else f.type for f in fields(record)}
    return {name: get_origin(kind) or kind for name, kind in types.items()}


class Table(Generic[Record]):
    """A table whose rows are read as `record`s, by a `select` that has a {} for its condition."""

    record: type[Record]
    select: str

    def __init__(self, db: Database) -> None:
        self._db = db

    def _where(self, condition: str, *values: object) -> list[Record]:
        return self._db.records(self.record, self.select.format(condition), *values)

    def _first(self, condition: str, *values: object) -> Record | None:
        return next(iter(self._where(condition, *values)), None)


def number_in(identifier: str, letter: str) -> int | None:
    """The row number in an id that staff can say aloud: R-7 is request 7."""
    match = re.fullmatch(rf"{letter}-?([0-9]{{1,15}})", identifier.strip(), re.IGNORECASE)
    return int(match[1]) if match else None
