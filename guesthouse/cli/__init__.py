"""The `guesthouse` command: the TUI, and the commands, which parse, call the desk and print."""

import io
import sys
from collections import UserDict
from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from typing import Any

import click

from guesthouse.cli import out
from guesthouse.cli.common import MODEL, current_settings, logged
from guesthouse.desk.desk import Desk
from guesthouse.desk.preferences import read_preferences
from guesthouse.domain.errors import DeskError, FileError

# Under each heading of the help: a module of this package, and the commands that it defines.
_SECTIONS = {
    "Conversations": {"conversations": "say transcript guests reply takeover handback memory"},
    "Staff": {"conversations": "inbox show approve decline offer answer close teach", "report": "report"},
    "Channels": {
        "serving": "serve mcp addresses outbox release drop contacts name merge attachments attachment"
    },
    "History": {"timeline": "history state trace graph compare replay"},
    "Forks": {"timeline": "fork branches switch rename contradictions"},
    "Corrections": {"corrections": "correct corrections unlearn"},
    "The ledger": {
        "ledger": "ledger today trail pay deposit received refund refunded book edit move cancel link unlink",
        "import_export": "import sync export",
    },
    "Guides": {"guides": "learn facts fact"},
    "Setting up": {"setup": "setup", "home": "init doctor", "evaluation": "eval"},
    "Upkeep": {"home": "backup restore prune erase"},
}
_MOST_PROBLEMS = 20
_INTERRUPTED = 130


class _LazyCommands(UserDict[str, Any]):
    """Holds each command's module by name, and imports it when the command is looked up."""

    def __getitem__(self, name: str) -> click.Command:
        defined = vars(import_module(f"{__name__}.{self.data[name]}")).values()
        return next(each for each in defined if isinstance(each, click.Command) and each.name == name)


def _modules(section: dict[str, str]) -> dict[str, str]:
    return {name: module for module, names in section.items() for name in names.split()}


class _Root(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))
        for heading, section in _SECTIONS.items():
            with formatter.section(heading):
                summaries = {name: self.commands[name].get_short_help_str(80) for name in _modules(section)}
                formatter.write_dl([(f"{name:{width}}", summary) for name, summary in summaries.items()])


@click.group(
    cls=_Root,
    commands=_LazyCommands(pair for section in _SECTIONS.values() for pair in _modules(section).items()),
    params=[MODEL],
    invoke_without_command=True,
)
@click.version_option(package_name="guesthouse", message="%(prog)s %(version)s")
@click.help_option("-h", "--help")
@click.pass_context
def root(context: click.Context) -> None:
    """A front desk for small guesthouses. With no command, it opens in this terminal."""
    if context.invoked_subcommand:
        return
    if not all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout)):
        raise DeskError("The desk's screen needs a terminal. Run it in one, or see `guesthouse --help`.")
    settings = current_settings()
    settings = replace(settings, model=settings.model or read_preferences(settings.home).model or None)
    with logged(settings.home), Desk(settings) as desk:
        from guesthouse.tui.app import run

        run(desk)


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns the exit status: 0 is done, 1 is refused, and 2 is wrong usage."""
    out.tolerate_any_encoding()
    try:
        # Click would expand ~, * and $ in a guest's words on Windows.
        status = root.main(arguments, "guesthouse", standalone_mode=False, windows_expand_args=False)
    except DeskError as error:
        out.note(str(error))
        problems = error.problems if isinstance(error, FileError) else ()
        others = [each for each in problems if each not in str(error)]
        for problem in others[:_MOST_PROBLEMS]:
            out.note(problem)
        if len(others) > _MOST_PROBLEMS:
            out.note(f"And {len(others) - _MOST_PROBLEMS:,} more.")
        return 1
    except click.ClickException as error:
        usage = io.StringIO()
        error.show(usage)
        out.note_lines(usage.getvalue())
        return error.exit_code
    except click.Abort as stop:
        if not isinstance(stop.__context__, KeyboardInterrupt):
            out.note("Not confirmed, so nothing was changed.")
            return 1
        out.note(
            "Stopped. Any message or decision that was accepted is kept, and finished on the next start."
        )
        return _INTERRUPTED
    return status or 0
