"""The log of unexpected errors. It holds no guest's words, and none of it reaches the terminal."""

import logging
import os
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

import click

from guesthouse.domain.errors import DeskError

_LARGEST = 500_000
_EXPECTED = (DeskError, BrokenPipeError, click.ClickException, click.Abort, click.exceptions.Exit)


class _LogFile(logging.Handler):
    """Opened for each record, since other processes share it and most runs log nothing."""

    def __init__(self, path: Path) -> None:
        super().__init__(logging.WARNING)
        self.path = path

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if self.path.exists() and self.path.stat().st_size > _LARGEST:
                self.path.replace(self.path.with_suffix(".log.1"))
            with open(self.path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                file.write(_worded(record).encode(errors="replace"))


def _worded(record: logging.LogRecord) -> str:
    # A library's message, or any exception's, may quote a guest. Where it came from cannot.
    ours = record.name.partition(".")[0] == "guesthouse"
    what = record.getMessage() if ours else f"at {record.pathname}:{record.lineno}"
    lines = [f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ} {record.levelname} {record.name}: {what}\n"]
    error, seen = record.exc_info[1] if record.exc_info else None, set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        lines += [f"{type(error).__name__}\n", *traceback.format_tb(error.__traceback__)]
        error = error.__cause__ or error.__context__
    return "".join(lines)


@contextmanager
def logged(home: Path) -> Iterator[None]:
    """Inside it all logging goes to the home's log, and an unexpected error becomes one line."""
    handler = _LogFile(home / "guesthouse.log")
    logging.getLogger().addHandler(handler)
    logging.captureWarnings(True)
    try:
        yield
    except _EXPECTED:
        raise
    except Exception as error:
        logging.getLogger(__name__).exception("A command failed")
        raise DeskError(
            f"The desk failed unexpectedly ({type(error).__name__}). Try again, "
            f"and if it fails again, report it with {handler.path}."
        ) from None
    finally:
        logging.captureWarnings(False)
        logging.getLogger().removeHandler(handler)
