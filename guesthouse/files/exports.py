"""The ledger as CSV for a spreadsheet, and a conversation as Markdown."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from guesthouse.domain.ledger import Booking, Refund
from guesthouse.domain.money import ZERO
from guesthouse.domain.text import clean, one_line

_HEADINGS = (
    *("reference", "guest", "room", "check_in", "check_out", "nights", "guests", "status"),
    *("total", "paid", "refunded", "refunds_owed", "refunds", "source", "external_id"),
    *("phone", "arrival_time", "notes"),
)
_FORMULA_STARTS = tuple("=+-@＝＋－＠'")


def ledger_csv(bookings: Sequence[Booking], refunds: Sequence[Refund]) -> bytes:
    """One row for each booking, with its refunds beside it. `import` reads it back."""
    by_booking = defaultdict(list)
    for refund in refunds:
        by_booking[refund.booking].append(refund)
    text = io.StringIO()
    # Where Excel splits on semicolons, quoting every cell is what keeps "a;=1+1" in one piece.
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    text.write(",".join(_HEADINGS) + "\r\n")
    writer.writerows(map(_inert, _row(booking, by_booking[booking.reference])) for booking in bookings)
    # Without the byte order mark Excel takes UTF-8 for the local code page, and garbles Thai.
    return text.getvalue().encode("utf-8-sig")


def _row(booking: Booking, refunds: Sequence[Refund]) -> tuple[object, ...]:
    stay, owed = booking.stay, sum((refund.amount for refund in refunds if refund.status == "owed"), ZERO)
    return (
        *(booking.reference, booking.name, booking.room, stay.check_in, stay.check_out, stay.nights),
        *(booking.guests or "", booking.status),
        *(f"{amount:.2f}" for amount in (booking.total, booking.paid, booking.refunded, owed)),
        " | ".join(f"{r.id} {r.at:%Y-%m-%d} {r.amount:.2f} {r.status}" for r in refunds),
        *(booking.source, booking.external_id or "", booking.phone, booking.arrival, booking.notes),
    )


def _inert(value: object) -> str:
    cell = one_line(str(value))
    return f"'{cell}" if cell.startswith(_FORMULA_STARTS) else cell


def conversation_markdown(guest: str, branch: str, messages: Sequence[tuple[str, str, datetime]]) -> str:
    """Messages are (role, text, time). Each is fenced: viewers link a bare address even in escaped text."""
    blocks = [f"# Conversation with {_code(guest)}", f"Branch {_code(branch)}"]
    for role, text, at in messages:
        fence = _backticks(text := clean(text), 3)
        blocks += [f"**{role.capitalize()}**, {at:%Y-%m-%d %H:%M}", f"{fence}text\n{text}\n{fence}"]
    return "\n\n".join(blocks) + "\n"


def _code(text: str) -> str:
    ticks = _backticks(text := one_line(text), 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def _backticks(text: str, least: int) -> str:
    """A run longer than any in the text, so that the text cannot close it."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
