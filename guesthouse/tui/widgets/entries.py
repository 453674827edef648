"""A line of the ledger's trail, in words."""

from textual.content import Content

from guesthouse.domain.ledger import Entry
from guesthouse.tui.text import MUTED, text


def entry_line(entry: Entry) -> Content:
    """Asking for a refund, granting it and declining it have one summary, so the kind comes first."""
    kind = entry.kind.replace("_", " ")
    said_already = kind in entry.summary.casefold()
    return text(
        ("" if said_already else f"{kind.capitalize()}: ", "bold"),
        entry.summary,
        (f" · {entry.by}" + (f" · “{entry.note}”" if entry.note else ""), MUTED),
        (f" · reversed by #{entry.reversed_by}" if entry.reversed_by else "", "$text-warning"),
    )
