"""A process's one connection to the server, and the locks that it holds.

Rows, checkpoints and locks all go through it, so a process that has lost its locks can write nothing more.
It connects again only once all the work that relied on them has failed.
"""

import hashlib
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.types.numeric import IntLoader

from guesthouse.domain.errors import BusyError, StorageError
from guesthouse.store.database import BUSY_SECONDS
from guesthouse.store.failures import BUSY

# Each end gives the other up after 25 silent seconds. That is when a dead machine's locks are released.
_CLIENT = {
    "application_name": "guesthouse",
    "connect_timeout": 5,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 25_000,
}
_SESSION = """
    SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3;
    SET tcp_user_timeout = 25000; SET lock_timeout = {patience}; SET search_path = {schema}; SET jit = off;
    SET default_transaction_isolation = 'read committed'; SET synchronous_commit = off"""
_POLL_SECONDS = 0.01


def _options(address: str) -> dict[str, Any]:
    """The parser's own errors quote the address, and it would take half of an odd password for the host."""
    scheme, _, rest = address.partition("://")
    login = rest.rpartition("@")[0]
    if scheme in ("postgresql", "postgres") and not set(login) & set("@/?"):
        with suppress(psycopg.Error, ValueError):
            options = conninfo_to_dict(address)
            if not str(options.get("port", "")).strip("0123456789,"):
                return _CLIENT | options | {"client_encoding": "UTF8"}
    raise StorageError(
        "GUESTHOUSE_DATABASE is not an address like postgresql://USER:PASSWORD@HOST:5432/NAME. "
        "In a password, write @ as %40, / as %2F, ? as %3F and % as %25."
    )


class NamedRow(tuple[Any, ...]):
    """Read by a column's name or place, as SQLite's are."""

    places: dict[str, int]

    def __getitem__(self, column: Any) -> Any:
        return super().__getitem__(self.places[column] if isinstance(column, str) else column)


def _rows(cursor: psycopg.Cursor[Any]) -> Callable[[Sequence[Any]], NamedRow]:
    result = cursor.pgresult
    places = {(result.fname(n) or b"").decode(): n for n in reversed(range(result.nfields))} if result else {}

    def row(values: Sequence[Any]) -> NamedRow:
        made = NamedRow(values)
        made.places = places
        return made

    return row


class Connection:
    def __init__(self, address: str, schema: str, on_connect: Callable[[], None] = lambda: None) -> None:
        """`on_connect` runs on each new connection, and may refuse it. The first is made on first use."""
        self._options, self.schema, self._on_connect = _options(address), schema, on_connect
        place = ":".join(filter(None, (self._options.get("host"), self._options.get("port"))))
        self.name = f"postgresql://{place}/{self._options.get('dbname', '')}"
        """Its address, with no user or password."""
        self.mutex = threading.RLock()
        """Held by the thread that is using it."""
        self.depth = 0
        """How many transactions are open, one inside another."""
        self._raw: psycopg.Connection[Any] | None = None
        self._held: set[str] = set()
        self._lasting: set[str] = set()
        self._closed = False
        self._not_before = 0.0

    def key(self, lock: str) -> int:
        digest = hashlib.blake2b(f"{self.schema} {lock}".encode(), digest_size=7)
        return int.from_bytes(digest.digest())

    @property
    def is_open(self) -> bool:
        return self._raw is not None and not self._raw.closed

    @property
    def _is_relied_on(self) -> bool:
        return bool(self.depth or self._held - self._lasting)

    @contextmanager
    def using(self) -> Iterator[psycopg.Connection[Any]]:
        """Turns the failures that are the server's or the network's into a StorageError."""
        with self.mutex:
            if not self.is_open:
                self._connect()
            assert self._raw
            try:
                yield self._raw
            except (psycopg.IntegrityError, psycopg.DataError):
                raise
            except psycopg.Error as error:
                if not self.is_open:
                    raise self._lost() from None
                if isinstance(error, psycopg.errors.LockNotAvailable):
                    raise self._refusal("is locked by another program. Close that program") from None
                if isinstance(error, psycopg.errors.FeatureNotSupported):
                    self._raw.close()  # Another machine has changed the tables under a prepared statement.
                raise self._refusal(f"refused ({_reason(error)}). Check the server") from error

    def run(self, sql: str, values: Sequence[object] | None = None) -> psycopg.Cursor[NamedRow]:
        """Outside a transaction it must be safe to repeat: a connection may have died while it was idle."""
        with self.mutex:
            may_repeat = self.is_open and not self._is_relied_on
            try:
                with self.using() as raw:
                    return psycopg.RawCursor(raw, row_factory=_rows).execute(sql, values)
            except StorageError:
                if self.is_open or not may_repeat:
                    raise
            self._connect()
            with self.using() as raw:
                return psycopg.RawCursor(raw, row_factory=_rows).execute(sql, values)

    def value(self, sql: str, *values: object) -> Any:
        return self.run(sql, values).fetchall()[0][0]

    def _connect(self) -> None:
        if self._closed:
            raise self._refusal("has been closed. Start the desk again")
        if self._is_relied_on or (began := time.monotonic()) < self._not_before:
            raise self._lost()
        try:
            self._raw = psycopg.connect(**self._options, autocommit=True)
        except (psycopg.Error, UnicodeError) as error:
            # Threads that queued behind a slow failure must not each wait as long again.
            self._not_before = 2 * time.monotonic() - began if time.monotonic() - began > 1 else 0
            raise self._refusal(
                f"cannot be reached ({_reason(error)}). Check the server, the network and GUESTHOUSE_DATABASE"
            ) from None
        self._raw.adapters.register_loader("numeric", IntLoader)  # Sums of whole numbers.
        self.depth += 1  # So that a failure here does not connect again.
        try:
            self.run(_SESSION.format(patience=int(BUSY_SECONDS * 1000), schema=self.schema))
            self._on_connect()
            if not all(map(self._take, self._lasting)):
                raise self._refusal("is being served from another machine. Stop one of the two servers")
        except BaseException:
            self._raw.close()
            raise
        finally:
            self.depth -= 1

    def _take(self, lock: str) -> bool:
        return bool(self.value("SELECT pg_try_advisory_lock($1)", self.key(lock)))

    @contextmanager
    def locked(self, lock: str, *, wait: bool, lasting: bool) -> Iterator[None]:
        # Waiting at the server would keep this process's other threads from the connection.
        while True:
            with self.mutex:
                if lock not in self._held and self._take(lock):
                    self._held.add(lock)
                    self._lasting |= {lock} if lasting else set()
                    break
            if not wait:
                raise BusyError(BUSY)
            time.sleep(_POLL_SECONDS)
        try:
            yield
        finally:
            with self.mutex:
                self._lasting.discard(lock)
                self.release(f"SELECT pg_advisory_unlock({self.key(lock)})")
                self._held.remove(lock)

    def release(self, sql: str) -> None:
        """Gives up a lock or a transaction. If that fails, ending the connection does it."""
        if self._raw:
            try:
                self._raw.execute(sql, prepare=False)
            except psycopg.Error:
                self._raw.close()

    def close(self) -> None:
        with self.mutex:
            self._closed = True
            if self._raw:
                # The server would release them too, but only a moment after this process has gone on.
                self.release("SELECT pg_advisory_unlock_all()")
                self._raw.close()

    def _lost(self) -> StorageError:
        return StorageError(
            f"The connection to the database {self.name} was lost. What it had accepted is kept, and the "
            "desk connects again by itself. Before repeating a change, look whether it was made."
        )

    def _refusal(self, cause: str) -> StorageError:
        return StorageError(f"The database {self.name} {cause}.")


def _reason(error: Exception) -> str:
    """Later lines may quote a row."""
    return " ".join(str(error).partition("\n")[0].rpartition("failed: ")[2].removeprefix("FATAL:").split())
