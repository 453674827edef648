"""The errors that a user is meant to read."""

import traceback


class DeskError(Exception):
    """Something was refused. The message is one line: the cause, then the way out."""


class FileError(DeskError):
    """A file has mistakes. `problems` names each, with its place and its fix."""

    def __init__(self, message: str, problems: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.problems = problems or (message,)


class StorageError(DeskError):
    """The database or its folder cannot be used just now. What was accepted is kept."""


class BusyError(DeskError):
    """Another thread or process holds a lock, and the caller chose not to wait."""


def loggable(error: BaseException) -> str:
    """Its type and traceback. Its own text may quote a guest, and the log must not."""
    return "".join([type(error).__name__, "\n", *traceback.format_tb(error.__traceback__)])
