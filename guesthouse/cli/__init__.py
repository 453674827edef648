"""The commands: each parses, calls the desk and prints."""

import io
from collections.abc import Sequence

import click

from guesthouse.cli.printing import note, note_lines, tolerate_any_encoding
from guesthouse.cli.root import root
from guesthouse.domain.errors import DeskError, FileError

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
        usage = io.StringIO()
        error.show(usage)
        note_lines(usage.getvalue())
        return error.exit_code
    except click.Abort as stop:
        if not isinstance(stop.__context__, KeyboardInterrupt):
            note("Not confirmed, so nothing was changed.")
            return 1
        note("Stopped. Any message or decision that was accepted is kept, and finished on the next start.")
        return _INTERRUPTED
    return status or 0
