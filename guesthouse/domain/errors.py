"""The errors that a user is meant to read."""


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
