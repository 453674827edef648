"""The ledger and conversations as files for the owner."""

import os
from pathlib import Path

from guesthouse.desk.desk import Desk
from guesthouse.desk.home import OWN_DATABASE, RESTORING, SAMPLE_DATABASE, TAUGHT
from guesthouse.desk.upkeep.backups import REPLACED
from guesthouse.domain.errors import DeskError
from guesthouse.domain.text import one_line
from guesthouse.files import exports
from guesthouse.files.disk import write_privately
from guesthouse.files.house.folder import HOUSE_FILE
from guesthouse.files.house.guides import GUIDES
from guesthouse.store.folder import LOCKS

# How names in the home begin: SQLite's side files and the older log add to the end.
_DESKS_OWN = (
    *(OWN_DATABASE, SAMPLE_DATABASE, HOUSE_FILE, GUIDES, TAUGHT),
    *(RESTORING, REPLACED, LOCKS, "guesthouse.log"),
)


def ledger_export(desk: Desk) -> bytes:
    return exports.ledger_csv(desk.books.bookings(), desk.books.refunds())


def conversation_export(desk: Desk, name: str, branch: str | None) -> bytes:
    guest = desk.conversations.guest(name)
    said = [
        (
            each.role,
            f"{each.text}\n{each.english_label}: {each.english}" if each.english else each.text,
            each.at,
        )
        for each in desk.conversations.transcript(name, branch)
    ]
    return exports.conversation_markdown(guest.name, one_line(branch or guest.branch), said).encode()


def save_export(home: Path, path: Path, data: bytes, *, overwrite: bool) -> None:
    target, home = Path(os.path.realpath(path)), Path(os.path.realpath(home))
    first = target.relative_to(home).parts[:1] if target.is_relative_to(home) else ()
    if any(name.lower().startswith(_DESKS_OWN) for name in first):
        raise DeskError(f"{path} is among the desk's own files. Export to another name or folder.")
    if os.path.lexists(target):
        if not target.is_file():
            raise DeskError(f"{path} is not a plain file. Name a file, or none for standard output.")
        if not overwrite:
            raise DeskError(f"{path} already exists. Choose another name, or add --force to replace it.")
    write_privately(target, data)
