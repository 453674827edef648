"""The home folder: its privacy, its locks across threads and processes, and its failures in plain words."""

import os
import sqlite3
import stat
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from guesthouse.domain.errors import BusyError, StorageError

RESTORE = "Put a backup in its place with `guesthouse restore FILE`"


class DamagedError(StorageError):
    """Trying again will not help."""


def damaged(path: Path) -> DamagedError:
    return DamagedError(f"The database {path} is damaged. {RESTORE}.")


@contextmanager
def storage_errors(path: Path) -> Iterator[None]:
    """Turns the failures that are the machine's, not the program's, into a StorageError."""
    try:
        yield
    except sqlite3.Error as error:
        # LangGraph commits after a failed write too, and that second error hides the first.
        for each in (error, error.__context__):
            if isinstance(each, sqlite3.Error) and (plain := _storage_error(each, path)):
                raise plain from error
        raise


def _storage_error(error: sqlite3.Error, path: Path) -> StorageError | None:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    # The last two cases come from Python's own module, which gives no code.
    if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
        cause = "is locked by another program. Close that program"
    elif code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
        cause = f"cannot be written: the disk is full or failing ({error}). Free some space"
    elif code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM):
        cause = f"cannot be opened for writing ({error}). Check its permissions and the free disk space"
    elif code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) or "Could not decode" in str(error):
        return damaged(path)
    elif "closed database" in str(error):
        cause = "has been closed. Start the desk again"
    else:
        return None
    return StorageError(f"The database {path} {cause}.")


@contextmanager
def using(home: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError(
            f"The home {home} cannot be used: {error.strerror}. Check its permissions and the free "
            "disk space, or set GUESTHOUSE_HOME to another folder."
        ) from error


def make_home(home: Path) -> None:
    with using(home):
        home.mkdir(parents=True, exist_ok=True, mode=0o700)
        # Making a folder like /tmp private would lock everybody else out of it.
        if home.stat().st_mode & stat.S_ISVTX:
            raise StorageError(f"{home} is a shared folder. Set GUESTHOUSE_HOME to a folder of your own.")
        keep_private(home)


def keep_private(path: Path) -> None:
    if (mode := path.stat().st_mode) & 0o077:
        path.chmod(mode & 0o700)


def create_privately(path: Path) -> None:
    # Closing a file drops this process's SQLite locks on it, so one that exists is never opened here.
    try:
        os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
    except FileExistsError:
        keep_private(path)


LOCKS = "locks"
_RESTORE_SECONDS = 30


@contextmanager
def locked(database: Path, name: str, *, wait: bool = True) -> Iterator[None]:
    from filelock import FileLock, Timeout  # Slow to import, and commands that only read need no lock.

    with using(database.parent):
        lock = FileLock(_folder(database.parent) / f"{database.stem}-{name}", mode=0o600)
        try:
            held = lock.acquire(blocking=wait, poll_interval=0.01)
        except Timeout:
            raise BusyError("The desk is busy with that conversation. Try again in a moment.") from None
    with held:
        yield


@contextmanager
def home_in_use(home: Path, *, alone: bool = False) -> Iterator[None]:
    """Every open desk shares this lock, and a restore must have it alone.

    It is a transaction on an empty database: the one shared lock that Python has on every platform.
    """
    make_home(home)
    with using(home):
        create_privately(path := _folder(home) / "home")
    with storage_errors(path):
        seconds = 0 if alone else _RESTORE_SECONDS
        lock = sqlite3.connect(path, timeout=seconds, isolation_level=None, check_same_thread=False)
    with closing(lock):
        with storage_errors(path):
            _take(lock, home, alone)
        yield


def _take(lock: sqlite3.Connection, home: Path, alone: bool) -> None:
    try:
        lock.execute("PRAGMA journal_mode = OFF")
        lock.execute("BEGIN EXCLUSIVE" if alone else "BEGIN")
        lock.execute("SELECT * FROM sqlite_master").fetchall()
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        raise BusyError(
            f"The desk is open on {home}. Close it in every terminal, then try again."
            if alone
            else f"A backup is being restored to {home}. Try again when that is done."
        ) from None


def _folder(home: Path) -> Path:
    (home / LOCKS).mkdir(mode=0o700, exist_ok=True)
    return home / LOCKS
