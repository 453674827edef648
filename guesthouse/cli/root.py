"""The `guesthouse` command itself: the TUI, and every other command under its heading."""

import sys

import click

from guesthouse.cli import books, conversations, evaluation, forks, inbox, setup, timeline, transfers, upkeep
from guesthouse.cli.log import logged
from guesthouse.cli.parsing import current_settings, model_option
from guesthouse.desk.desk import Desk
from guesthouse.domain.errors import DeskError

_SECTIONS = {
    "Conversations": conversations.COMMANDS,
    "Staff": inbox.COMMANDS,
    "History": timeline.COMMANDS,
    "Forks": forks.COMMANDS,
    "The ledger": (*books.COMMANDS, *transfers.COMMANDS),
    "Setting up": (*setup.COMMANDS, *evaluation.COMMANDS),
    "Upkeep": upkeep.COMMANDS,
}


class _Root(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))
        for heading, commands in _SECTIONS.items():
            if rows := [(f"{each.name:{width}}", each.get_short_help_str(80)) for each in commands]:
                with formatter.section(heading):
                    formatter.write_dl(rows)


@click.group(
    cls=_Root,
    commands=[command for commands in _SECTIONS.values() for command in commands],
    params=[model_option()],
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
    with logged(settings.home), Desk(settings) as desk:
        from guesthouse.tui.app import run

        run(desk)
