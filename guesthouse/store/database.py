"""What the store asks of a database, SQLite or Postgres, and how values are stored in it."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import fields
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path
from types import UnionType
from typing import Any, Generic, TypeVar, get_args, get_origin

from guesthouse.domain.money import from_hundredths, to_hundredths
from guesthouse.domain.stay import Stay

Record = TypeVar("Record")

BUSY_SECONDS = 10.0
NO_LIMIT = 2**62
# Add a script, and never edit a released one. A database's format is the number of them that it has had.
MIGRATIONS = [path.read_text("utf-8") for path in sorted(Path(__file__).parent.glob("migrations/[0-9]*.sql"))]


class Database(ABC):
    """One connection, shared by a process's threads. Its SQL must suit both SQLite and Postgres."""

    path: Path
    """The SQLite file: the one in use, or the one that a backup holds."""
    now: Callable[[], datetime]
    checkpoint_tables: tuple[str, str]
    """LangGraph's names for its pending writes and its checkpoints."""

    @abstractmethod
    def rows(self, sql: str, *values: object) -> Sequence[Any]:
        """Each is read by a column's name or place."""

    @abstractmethod
    def write(self, sql: str, *values: object) -> int:
        """Returns the id of the row that it inserted."""

    @abstractmethod
    def write_unsynced(self, sql: str, *values: object) -> int:
        """Does not wait for the disk. For a row that counts only once a later, synced write names it."""

    @abstractmethod
    def transaction(self, *, dry_run: bool = False) -> AbstractContextManager[None]:
        """All or nothing, with every other writer kept out. One inside another can fail alone.

        A dry run makes every write and then takes it back, so it fails wherever the real one would.
        """

    @abstractmethod
    def locked(self, name: str, *, wait: bool = True, lasting: bool = False) -> AbstractContextManager[None]:
        """Holds across threads and processes, and ends with its process.

        Work under a lock fails if the connection is lost. A `lasting` lock is taken again instead.
        """

    @abstractmethod
    def version(self) -> tuple[int, ...]:
        """Differs after any change, by this process or another."""

    @abstractmethod
    def check(self) -> None:
        """Refuses a damaged database before this process first writes: writing would spread the damage."""

    @abstractmethod
    def has_table(self, name: str) -> bool:
        """LangGraph makes its own when the graph first loads."""

    @abstractmethod
    def drop_unused_values(self, thread: str) -> None:
        """Deletes whatever the saver still keeps of checkpoints that are gone."""

    @abstractmethod
    def copy(self, target: Path) -> None:
        """To a new SQLite file, as it stood at one moment. Other processes go on writing meanwhile."""

    @abstractmethod
    def compact(self) -> None:
        """Rewrites the tables from their rows, so that they no longer hold what was deleted."""

    @abstractmethod
    def size(self) -> int:
        """In bytes."""

    @abstractmethod
    def close(self) -> None: ...

    def records(self, record: type[Record], sql: str, *values: object) -> list[Record]:
        """Rows as dataclasses. Each field comes from the column of its name, and is decoded by its type."""
        types = _field_types(record).items()
        rows = self.rows(sql, *values)
        return [record(**{name: self._loaded(row, name, kind) for name, kind in types}) for row in rows]

    def value(self, sql: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(sql, *values)
        return rows[0][0] if rows else None

    def _loaded(self, row: Any, column: str, kind: type) -> Any:
        """The reverse of `stored`. A stay is kept as its two dates."""
        if kind is Stay:
            return Stay(date.fromisoformat(row["check_in"]), date.fromisoformat(row["check_out"]))
        if (value := row[column]) is not None and kind is datetime:
            return datetime.fromisoformat(value).astimezone(self.now().tzinfo)
        return _DECODERS[kind](value) if kind in _DECODERS and value is not None else value


def stored(value: object) -> object:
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
