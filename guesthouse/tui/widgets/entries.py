"""A line of the ledger's trail, in words."""

from textual.content import Content

from guesthouse.domain.ledger import Entry
from guesthouse.tui.text import MUTED, text


def entry_line(entry: Entry) -> Content:
    return text(
        (entry.label, "bold"),
        entry.summary,
        (f" · {entry.by}" + (f" · “{entry.note}”" if entry.note else ""), MUTED),
        (f" · reversed by #{entry.reversed_by}" if entry.reversed_by else "", "$text-warning"),
    )
