"""Files written for the owner: a house to start from, and exports."""

import os
from pathlib import Path

from guesthouse.desk.desk import Desk
from guesthouse.domain.errors import DeskError
from guesthouse.domain.text import one_line
from guesthouse.files import exports
from guesthouse.files.home import copy_sample_house, write_privately

# In the home, by the first part of the path.
_DESKS_OWN = (
    "desk.sqlite3*",
    "sample.sqlite3*",
    "house.toml*",
    "guesthouse.log*",
    "guides",
    "taught",
    "locks",
)


def start_house(home: Path) -> list[Path]:
    """Copies in those of the sample's files that are missing. It reads none of the owner's."""
    return copy_sample_house(home)


def ledger_export(desk: Desk) -> bytes:
    return exports.ledger_csv(desk.books.bookings(), desk.books.refunds())


def conversation_export(desk: Desk, name: str, branch: str | None) -> bytes:
    guest = desk.conversations.guest(name)
    said = [(each.role, each.text, each.at) for each in desk.conversations.transcript(name, branch)]
    return exports.conversation_markdown(guest.name, one_line(branch or guest.branch), said).encode()


def save_export(home: Path, path: Path, data: bytes, *, overwrite: bool) -> None:
    target, home = Path(os.path.realpath(path)), Path(os.path.realpath(home))
    first = target.relative_to(home).parts[:1] if target.is_relative_to(home) else ()
    if any(Path(name.lower()).match(own) for name in first for own in _DESKS_OWN):
        raise DeskError(f"{path} is among the desk's own files. Export to another name or folder.")
    if os.path.lexists(target):
        if not target.is_file():
            raise DeskError(f"{path} is not a plain file. Name a file, or none for standard output.")
        if not overwrite:
            raise DeskError(f"{path} already exists. Choose another name, or add --force to replace it.")
    write_privately(target, data)
