"""Locks that hold across threads and processes, and that a killed process gives up."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from guesthouse.domain.errors import BusyError, StorageError


@contextmanager
def locked(database: Path, name: str, *, wait: bool = True) -> Iterator[None]:
    from filelock import FileLock, Timeout  # Slow to import, and commands that only read need no lock.

    folder = database.parent / "locks"
    lock = FileLock(folder / f"{database.stem}-{name}", mode=0o600)
    try:
        folder.mkdir(mode=0o700, exist_ok=True)
        lock.acquire(blocking=wait, poll_interval=0.01)
    except Timeout:
        raise BusyError("The desk is busy with that conversation. Try again in a moment.") from None
    except OSError as error:
        raise StorageError(
            f"A lock cannot be taken in {folder}: {error.strerror}. Check its permissions and the free space."
        ) from error
    try:
        yield
    finally:
        lock.release()
