"""The home folder: keeping it private, and the locks in it, which hold across threads and processes."""

import os
import sqlite3
import stat
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from guesthouse.domain.errors import BusyError, StorageError
from guesthouse.store.failures import BUSY, storage_errors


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
            raise BusyError(BUSY) from None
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
