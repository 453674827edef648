"""The errors that a user is meant to read."""


class DeskError(Exception):
    """Something was refused. The message is one line: the cause, then the way out."""


class FileError(DeskError):
    """A file has mistakes. `problems` names each, with its place and its fix."""

    def __init__(self, message: str, problems: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.problems = problems
