"""The home and what the desk keeps in it are for their owner's eyes only."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from guesthouse.domain.errors import StorageError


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
