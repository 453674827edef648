"""The commands: each parses, calls the desk and prints."""

from collections.abc import Sequence

import click

from guesthouse.cli.printing import note, tolerate_any_encoding
from guesthouse.cli.root import root
from guesthouse.domain.errors import DeskError, FileError
from guesthouse.domain.text import clean

_MOST_PROBLEMS = 20
_INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns the exit status: 0 is done, 1 is refused, and 2 is wrong usage."""
    tolerate_any_encoding()
    try:
        # Click would expand ~, * and $ in a guest's words on Windows.
        status = root.main(arguments, "guesthouse", standalone_mode=False, windows_expand_args=False)
    except DeskError as error:
        note(str(error))
        others = (
            [each for each in error.problems if each not in str(error)]
            if isinstance(error, FileError)
            else []
        )
        for problem in others[:_MOST_PROBLEMS]:
            note(problem)
        if len(others) > _MOST_PROBLEMS:
            note(f"And {len(others) - _MOST_PROBLEMS:,} more.")
        return 1
    except click.ClickException as error:
        error.message = clean(error.message)
        error.show()
        return error.exit_code
    except click.Abort as stop:
        note("Stopped. A message or decision that was accepted is kept, and finished on the next start.")
        return _INTERRUPTED if isinstance(stop.__context__, KeyboardInterrupt) else 1
    return status or 0
