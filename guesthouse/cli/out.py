"""Results on stdout and diagnostics on stderr, with nothing in either that a terminal would act on.

A command gives its result both ways. `--json` decides which is printed: `json`, or `text` and `table`.
"""

import io
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from json import dumps

import click

from guesthouse.desk import serialize
from guesthouse.desk.views import Turn
from guesthouse.domain.conversation import Message
from guesthouse.domain.details import DETAILS
from guesthouse.domain.errors import DeskError
from guesthouse.domain.house import House
from guesthouse.domain.ledger import Booking, Entry, Refund
from guesthouse.domain.text import clean, one_line

# JSON escapes only the control characters below the space by itself.
_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufeff\ud800-\udfff]")


def tolerate_any_encoding() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")


def wants_json() -> bool:
    return bool(click.get_current_context().meta.get("guesthouse.json"))


def text(words: str = "", indent: int = 0) -> None:
    if not wants_json():
        _write("\n".join((" " * indent + line).rstrip() for line in clean(words).split("\n")))


def json(value: object) -> None:
    if wants_json():
        write_json(value)


def write_json(value: object, indent: int | None = None) -> None:
    # Escaped, JSON loses nothing in an encoding that lacks Thai or Chinese.
    escaped = (getattr(sys.stdout, "encoding", None) or "").lower() not in ("utf-8", "utf8")
    text = dumps(serialize.plain(value), ensure_ascii=escaped, indent=indent)
    _write(_UNSAFE_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", text))


def raw(data: bytes) -> None:
    with _writing():
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()


def note(text: str) -> None:
    """One line on stderr."""
    note_lines(one_line(text))


def note_lines(text: str) -> None:
    if sys.stderr:
        with suppress(OSError):
            print(clean(text), file=sys.stderr, flush=True)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]], empty: str = "") -> None:
    if wants_json():
        return
    from rich.cells import cell_len  # Chinese takes two columns, and Thai vowel marks none.

    cells = [[one_line("" if cell is None else str(cell)) for cell in row] for row in rows]
    if not cells:
        text(empty)
        return
    cells = [list(headings), *cells] if headings else cells
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    padded = (
        [cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        for row in cells
    )
    _write("\n".join("  ".join(row).rstrip() for row in padded))


def turn(turn: Turn) -> None:
    for notice in turn.notices:
        note(notice)
    json(turn)
    if turn.reply:
        text(turn.reply)
    if turn.waiting and not wants_json():
        note(f"Waiting for staff: {', '.join(turn.waiting)}. See `guesthouse inbox`.")


def messages(messages: Iterable[Message], indent: int = 0) -> None:
    for message in messages:
        text(f"{message.role}{f' ({message.by})' if message.by else ''}, {message.at:%Y-%m-%d %H:%M}", indent)
        # Indented, a guest's words cannot pass for a line from staff.
        text(message.text, indent + 2)
        if message.english:
            text(f"{message.english_label}: {message.english}", indent + 2)


def bookings(house: House, bookings: Sequence[Booking], empty: str = "") -> None:
    """A detail has a column only where some booking has it."""
    details = [name for name in DETAILS if any(getattr(each, name) not in ("", "desk") for each in bookings)]
    rows = (
        (
            *(each.reference, each.name, each.room, each.stay.check_in, each.stay.check_out),
            "lapsed" if each.lapsed else each.status,
            *map(house.money, (each.total, each.paid, each.refunded)),
            *(getattr(each, name) for name in details),
        )
        for each in bookings
    )
    headings = "Booking", "Guest", "Room", "In", "Out", "Status", "Total", "Paid", "Refunded"
    table((*headings, *map(str.capitalize, details)), rows, empty)


def entries(entries: Iterable[Entry]) -> None:
    rows = []
    for each in entries:
        what = each.label + each.summary + (f" (reversed by {each.reversed_by})" if each.reversed_by else "")
        rows.append((each.number, f"{each.at:%Y-%m-%d %H:%M}", each.by, what, each.note))
    table(("Entry", "When", "Who", "What", "Why"), rows, "No entries yet.")


def refunds(house: House, refunds: Iterable[Refund], empty: str = "") -> None:
    rows = ((each.id, each.booking, house.money(each.amount), each.status) for each in refunds)
    table(("Refund", "Booking", "Amount", "Status"), rows, empty)


def _write(text: str) -> None:
    with _writing():
        print(text, flush=True)


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:  # Click ends the command quietly.
        raise
    except OSError as error:
        # Python would flush what is left as it exits, and complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise DeskError(
            f"The result cannot be printed: {error.strerror}. The command itself was carried out."
        ) from None
