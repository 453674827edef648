"""Copying the database while it is in use, checking a copy, and giving free space back."""

import time
from contextlib import closing
from pathlib import Path

from guesthouse.domain.errors import StorageError
from guesthouse.store import database
from guesthouse.store.database import Database, connect, stored_format, with_side_files
from guesthouse.store.failures import damaged, storage_errors
from guesthouse.store.folder import create_privately


def copy(db: Database, target: Path) -> None:
    """As it stood at one moment, with no free pages. Other processes go on writing meanwhile."""
    db.check()
    create_privately(target)
    with storage_errors(target), closing(connect(db.path)) as connection:
        connection.execute("VACUUM INTO ?", (str(target),))


def overwrite(target: Path, source: Path) -> None:
    """Gives one database the contents of another. Connections to either may stay open."""
    with storage_errors(target), closing(connect(source)) as original, closing(connect(target)) as written:
        original.backup(written)


def verify(path: Path, shown_as: Path) -> None:
    """Refuses a file that is damaged, foreign or from a newer version."""
    with storage_errors(shown_as), closing(connect(path)) as connection:
        stored_format(connection, shown_as)
        if connection.execute("PRAGMA integrity_check(1)").fetchall() != [("ok",)]:
            raise damaged(shown_as)


def compact(db: Database) -> None:
    """Rewrites the file from its rows and empties its log, so that neither holds what was deleted."""
    with storage_errors(db.path), closing(connect(db.path)) as connection:
        connection.execute("VACUUM")
        deadline = time.monotonic() + database.BUSY_SECONDS
        # SQLite waits for readers, but gives up at once if another process is emptying the log too.
        while connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            if time.monotonic() > deadline:
                raise StorageError(f"Another program is reading the database {db.path}. Close that program.")
            time.sleep(0.05)


def size(db: Database) -> int:
    """In bytes, with its log."""
    return sum(path.stat().st_size for path in with_side_files(db.path)[:2] if path.exists())
