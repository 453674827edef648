"""Looking after the database."""

import click

COMMANDS: tuple[click.Command, ...] = ()
