"""SQLite's failures, in words that name the cause and the way out."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from guesthouse.domain.errors import StorageError

BUSY = "The desk is busy with that conversation. Try again in a moment."
RESTORE = "Put a backup in its place with `guesthouse restore FILE`"


class CorruptDataError(StorageError):
    """Stored data cannot be read, and trying again will not help."""


def damaged(path: Path) -> CorruptDataError:
    return CorruptDataError(f"The database {path} is damaged. {RESTORE}.")


def too_new(database: Path | str, found: int, known: int) -> StorageError:
    return StorageError(
        f"The database {database} is from a newer version of guesthouse (format {found}; this one reads "
        f"up to {known}). Upgrade guesthouse."
    )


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
