"""What every command shares: its common options, how its arguments are read, and opening the desk."""

import os
import re
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any

import click

from guesthouse.cli.log import logged
from guesthouse.cli.printing import note
from guesthouse.desk.api import chosen_settings, login_name
from guesthouse.desk.desk import Desk
from guesthouse.desk.views import Event, Loading, TurnBegan
from guesthouse.domain.errors import DeskError
from guesthouse.domain.money import parse_amount
from guesthouse.settings import Settings
from guesthouse.text.calendar import common_era

_MODEL = "guesthouse.model"
_OPTION = re.compile(r"--|-[A-Za-z]|--[A-Za-z][\w-]*(=.*)?", re.DOTALL)

# Whether it can be read is for the desk to say, as a refusal and not as wrong usage.
FILE = click.Path(path_type=Path, readable=False)
COUNT = click.IntRange(1, 10**9)

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")
by_option = click.option(
    "--by", default=login_name, metavar="NAME", help="Who is doing this. Default: your login name."
)
note_option = click.option("--note", default="", metavar="TEXT", help="Why. It is kept in the trail.")
branch_option = click.option("--branch", metavar="BRANCH", help="Default: the current one.")


def model_option() -> click.Option:
    def remember(context: click.Context, _: click.Parameter, model: str | None) -> None:
        if model:
            context.meta[_MODEL] = model

    return click.Option(
        ["--model"], metavar="NAME", expose_value=False, callback=remember, help="An Ollama model, or none."
    )


def current_settings() -> Settings:
    """The environment's, with the `--model` of this command line."""
    return chosen_settings(model=click.get_current_context().meta.get(_MODEL))


class _Command(click.Command):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.params.append(model_option())

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # "-500 baht" is a message, but a mistyped "--jsno" must not be sent as one.
        ctx.ignore_unknown_options = any(arg.startswith("-") and not _OPTION.fullmatch(arg) for arg in args)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        ctx.params = {name: _decoded(value) for name, value in ctx.params.items()}
        with logged(current_settings().home):
            return super().invoke(ctx)


def command(name: str | None = None) -> Callable[[Callable[..., None]], click.Command]:
    """Use it in place of `click.command`: it adds `--model`, the log, and text that begins with a dash."""
    return click.command(name, cls=_Command)


def _decoded(value: object) -> object:
    """Bytes that the locale could not decode are read as UTF-8. Dropping them would change the words."""
    if isinstance(value, tuple):
        return tuple(map(_decoded, value))
    if not isinstance(value, str) or not re.search("[\ud800-\udfff]", value):
        return value
    try:
        return os.fsencode(value).decode()
    except UnicodeError:
        raise DeskError("An argument is not valid text. Set the terminal to UTF-8 and try again.") from None


def at_most_one(**given: object) -> None:
    """The keywords are options' names, and None or False is one that was left out."""
    used = [f"--{name}" for name, value in given.items() if value is not None and value is not False]
    if len(used) > 1:
        raise click.UsageError(f"{' and '.join(used).replace('_', '-')} do not go together. Give one.")


def amount_in(typed: str) -> Decimal:
    """Below zero too: the desk knows where that is allowed, and says why not elsewhere."""
    return -parse_amount(typed[1:]) if re.match(r"-\W?\d", typed) else parse_amount(typed)


def date_in(typed: str) -> date:
    try:
        year, month, day = map(int, typed.split("-"))
        if year >= 1000:
            return date(common_era(year), month, day)
    except (ValueError, OverflowError):
        pass
    raise DeskError(f"{typed!r} is not a date. Write it like 2027-03-14.")


@contextmanager
def open_desk() -> Iterator[Desk]:
    """With whatever a dead process left undone finished first."""
    with Desk(current_settings()) as desk, interruptible(desk):
        desk.listen(show_loading)
        for obstacle in desk.recover():
            note(obstacle)
        yield desk


def show_loading(event: Event) -> None:
    if isinstance(event, Loading):
        if event.redraws:
            if not (sys.stderr and sys.stderr.isatty()):
                return
            sys.stderr.write("\x1b[F\x1b[K")  # Up a line, and clear it.
        note(event.text)


@contextmanager
def interruptible(desk: Desk) -> Iterator[None]:
    """Ctrl-C stops the model first. Specialists run on other threads, and the graph would wait for them."""
    on_main_thread = threading.current_thread() is threading.main_thread()
    if not on_main_thread or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    guest = ""

    def follow(event: Event) -> None:
        nonlocal guest
        if isinstance(event, TurnBegan):
            guest = event.guest

    def interrupt(*_: object) -> None:
        with suppress(DeskError):
            desk.conversations.stop(guest)
        raise KeyboardInterrupt

    desk.listen(follow)
    signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
