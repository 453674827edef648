"""Guests' photos, voice notes and files. They are kept in the database, so backup and erase cover them."""

import mimetypes
from pathlib import Path

from guesthouse.desk.home import OPENED, Home, not_found
from guesthouse.domain.channels import MAX_ATTACHMENT, Attachment
from guesthouse.domain.errors import DeskError
from guesthouse.domain.text import one_line
from guesthouse.files.disk import write_privately

MOST_STORED = 1_000_000_000
"""Bytes, in all."""
# A stranger chose the type, and the ending chooses the program that opens it. SVG can hold scripts.
_ENDINGS = {"audio/ogg": ".ogg", "audio/mp4": ".m4a", "audio/x-m4a": ".m4a", "image/webp": ".webp"}
_SAFE = ("image/jpeg", "image/png", "image/gif", "image/heic", "audio/mpeg", "video/mp4", "application/pdf")


class Attachments:
    def __init__(self, home: Home) -> None:
        self._home, self._stored = home, home.channels.attachments

    def of_guest(self, name: str) -> list[Attachment]:
        return self._stored.of_guest(self._home.guest(name).id)

    def content(self, attachment_id: str) -> tuple[Attachment, bytes]:
        if (found := self._stored.find(attachment_id)) is None:
            raise not_found("attachment", attachment_id, listed_by="attachments")
        if found.problem:
            raise DeskError(f"{found.id} could not be kept: {found.problem} Ask the guest to send it again.")
        if found.size is None:
            raise DeskError(f"{found.id} has not been fetched yet. `guesthouse serve` does that.")
        return found, self._stored.content(found.id)

    def copy_to_view(self, attachment_id: str) -> Path:
        """In the home, where an erasure removes it."""
        found, content = self.content(attachment_id)
        kind = found.media_type
        ending = mimetypes.guess_extension(kind) if kind in _SAFE else _ENDINGS.get(kind)
        write_privately(path := self._home.settings.home / OPENED / f"{found.id}{ending or '.bin'}", content)
        return path

    def unfetched(self) -> list[Attachment]:
        return self._stored.unfetched()

    def fetched(self, attachment: str, content: bytes, media_type: str) -> None:
        if len(content) > MAX_ATTACHMENT:
            self.not_fetched(attachment, f"It is over {MAX_ATTACHMENT // 10**6} MB.")
        elif self._stored.total_size() + len(content) > MOST_STORED:
            self.not_fetched(attachment, f"Guests' files have reached {MOST_STORED // 10**9} GB.")
        else:
            self._stored.fill(attachment, content, one_line(media_type.partition(";")[0], 100).lower())

    def not_fetched(self, attachment: str, problem: str) -> None:
        self._stored.give_up(attachment, one_line(problem, 200))
