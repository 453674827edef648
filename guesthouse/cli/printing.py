"""Results on stdout and diagnostics on stderr, with nothing in either that a terminal would act on."""

import io
import json
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress

from guesthouse.desk import shapes
from guesthouse.desk.views import Turn
from guesthouse.domain.errors import DeskError
from guesthouse.domain.text import clean, one_line

# JSON escapes only the control characters below the space by itself.
_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufeff\ud800-\udfff]")


def tolerate_any_encoding() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")


def out(text: str = "", indent: int = 0) -> None:
    _write("\n".join((" " * indent + line).rstrip() for line in clean(text).split("\n")))


def out_json(value: object, indent: int | None = None) -> None:
    # Escaped, JSON loses nothing in an encoding that lacks Thai or Chinese.
    escaped = (getattr(sys.stdout, "encoding", None) or "").lower() not in ("utf-8", "utf8")
    text = json.dumps(value, ensure_ascii=escaped, indent=indent)
    _write(_UNSAFE_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", text))


def out_bytes(data: bytes) -> None:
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
    from rich.cells import cell_len  # Chinese takes two columns, and Thai vowel marks none.

    cells = [[one_line("" if cell is None else str(cell)) for cell in row] for row in rows]
    if not cells:
        out(empty)
        return
    cells = [list(headings), *cells] if headings else cells
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    padded = (
        [cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        for row in cells
    )
    _write("\n".join("  ".join(row).rstrip() for row in padded))


def out_turn(turn: Turn, as_json: bool) -> None:
    for notice in turn.notices:
        note(notice)
    if as_json:
        out_json(shapes.plain(turn))
        return
    if turn.reply:
        out(turn.reply)
    if turn.waiting:
        note(f"Waiting for staff: {', '.join(turn.waiting)}. See `guesthouse inbox`.")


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
