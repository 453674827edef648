"""What every command runs inside: its common options, how its arguments are read, the desk and the log."""

import logging
import os
import re
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

import click
from click.types import FuncParamType

from guesthouse.cli import out
from guesthouse.desk.api import chosen_settings, login_name
from guesthouse.desk.desk import Desk
from guesthouse.desk.views import Event, Loading, TurnBegan
from guesthouse.domain.errors import DeskError
from guesthouse.domain.money import parse_amount
from guesthouse.settings import Settings
from guesthouse.text.calendar import common_era

_OPTION = re.compile(r"--|-[A-Za-z]|--[A-Za-z][\w-]*(=.*)?", re.DOTALL)
_LARGEST_LOG = 500_000
_EXPECTED = (DeskError, BrokenPipeError, click.ClickException, click.Abort, click.exceptions.Exit)

# Whether it can be read is for the desk to say, as a refusal and not as wrong usage.
FILE = click.Path(path_type=Path, readable=False)
COUNT = click.IntRange(1, 10**9)

by_option = click.option(
    "--by", default=login_name, metavar="NAME", help="Who is doing this. Default: your login name."
)
note_option = click.option("--note", default="", metavar="TEXT", help="Why. It is kept in the trail.")
force_option = click.option("--force", is_flag=True, help="Replace FILE if it exists.")
branch_option = click.option("--branch", metavar="BRANCH", help="Default: the current one.")


def _remember(context: click.Context, option: click.Parameter, value: object) -> None:
    if value:
        context.meta[f"guesthouse.{option.name}"] = value


MODEL = click.Option(
    ["--model"], metavar="NAME", expose_value=False, callback=_remember, help="An Ollama model, or none."
)
_JSON = click.Option(
    ["--json"], is_flag=True, expose_value=False, callback=_remember, help="Print one JSON value."
)


def current_settings() -> Settings:
    """The environment's, with the `--model` of this command line."""
    return chosen_settings(model=click.get_current_context().meta.get("guesthouse.model"))


class _Command(click.Command):
    def __init__(self, *arguments: Any, json: bool, desk: bool, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.params += [_JSON, MODEL] if json else [MODEL]
        self._takes_desk = desk

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # "-500 baht" is a message, but a mistyped "--jsno" must not be sent as one.
        ctx.ignore_unknown_options = any(arg.startswith("-") and not _OPTION.fullmatch(arg) for arg in args)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        ctx.params = {name: _decoded(value) for name, value in ctx.params.items()}
        with logged(current_settings().home), ExitStack() as stack:
            if self._takes_desk:
                ctx.params["desk"] = stack.enter_context(open_desk())
            return super().invoke(ctx)


def command(usage: str, *, json: bool = True, desk: bool = True) -> Callable[..., click.Command]:
    """`click.command`, from a usage line such as "state GUEST [CHECKPOINT]".

    It adds `--json`, `--model` and the log, and gives the function the open `desk`.
    """
    name, *words = usage.split()
    types = {"file": FILE, "amount": SIGNED_AMOUNT}
    required = {word.strip("[]").lower(): not word.startswith("[") for word in words}
    params = [click.Argument([key], required[key], type=types.get(key)) for key in required]
    return click.command(name, cls=_Command, params=params, json=json, desk=desk)


def _decoded(value: Any) -> Any:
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


def amount_argument(amount: Decimal | None) -> str:
    """For a command that is suggested."""
    return "AMOUNT" if amount is None else f"{amount:.2f}".removesuffix(".00")


def _date_in(typed: str) -> date:
    try:
        year, month, day = map(int, typed.split("-"))
        if year >= 1000:
            return date(common_era(year), month, day)
    except (ValueError, OverflowError):
        pass
    raise DeskError(f"{typed!r} is not a date. Write it like 2027-03-14.")


# What these cannot read is a refusal too.
AMOUNT: click.ParamType[Decimal] = FuncParamType(lambda typed: parse_amount(_decoded(typed)))
SIGNED_AMOUNT: click.ParamType[Decimal] = FuncParamType(lambda typed: amount_in(_decoded(typed)))
DATE: click.ParamType[date] = FuncParamType(lambda typed: _date_in(_decoded(typed)))


@contextmanager
def open_desk() -> Iterator[Desk]:
    """With whatever a dead process left undone finished first."""
    with Desk(current_settings()) as desk, interruptible(desk):
        desk.listen(show_loading)
        for obstacle in desk.recover():
            out.note(obstacle)
        yield desk


def show_loading(event: Event) -> None:
    if isinstance(event, Loading):
        if event.redraws:
            if not (sys.stderr and sys.stderr.isatty()):
                return
            sys.stderr.write("\x1b[F\x1b[K")  # Up a line, and clear it.
        out.note(event.text)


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


class _LogFile(logging.Handler):
    """The log, without guests' words. Each record opens it, since processes share it and few log."""

    def __init__(self, path: Path) -> None:
        super().__init__(logging.WARNING)
        self.path = path

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if self.path.exists() and self.path.stat().st_size > _LARGEST_LOG:
                self.path.replace(self.path.with_suffix(".log.1"))
            with open(self.path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                file.write(_log_entry(record).encode(errors="replace"))


def _log_entry(record: logging.LogRecord) -> str:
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
