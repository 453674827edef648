"""Taking in what a channel delivers: each message once, as a job, and guests' files."""

import mimetypes
from pathlib import Path
from typing import Any

from guesthouse.desk.contacts import labelled
from guesthouse.desk.home import OPENED, Home, not_found
from guesthouse.desk.outbox import phrasebook, tell_staff
from guesthouse.desk.queue import JobQueue
from guesthouse.domain.channels import (
    MAX_ATTACHMENT,
    Attachment,
    Contact,
    Exchange,
    InboundMessage,
    channel_title,
)
from guesthouse.domain.conversation import MAX_MESSAGE
from guesthouse.domain.errors import DeskError
from guesthouse.domain.text import LANGUAGES, clean, one_line
from guesthouse.files.disk import write_privately
from guesthouse.text.masking import mask_cards
from guesthouse.text.words import data_file

_LONGEST = 10_000
# A ticket needs a guest. No contact can take this name, since theirs have a channel in them.
_UNKNOWN = "Unknown sender"
_CAPTIONED = ("photo", "voice", "video", "file")
MOST_STORED = 1_000_000_000
"""Bytes, in all."""
# A stranger chose the type, and the ending chooses the program that opens it. SVG can hold scripts.
_ENDINGS = {"audio/ogg": ".ogg", "audio/mp4": ".m4a", "audio/x-m4a": ".m4a", "image/webp": ".webp"}
_SAFE = ("image/jpeg", "image/png", "image/gif", "image/heic", "audio/mpeg", "video/mp4", "application/pdf")


class Inbound:
    def __init__(self, home: Home, queue: JobQueue) -> None:
        self._home, self._queue = home, queue
        self._contacts, self._attachments = home.channels.contacts, home.channels.attachments

    def is_new(self, message: InboundMessage) -> bool:
        contact = self._contacts.find(message.channel, message.address)
        return contact is None or not self._contacts.has_received(contact.id, message.key)

    def receive(self, message: InboundMessage) -> Contact | None:
        """Commits the message as a job, and loads nothing slow. Pass the contact's guest to `answer`.

        None for a redelivery, an empty message, or an edit that changes no word.
        """
        words = _words(message)
        if not words and message.kind in ("text", "edit"):
            return None
        with self._home.db.transaction():
            if not self.is_new(message):
                return None
            contact = self._contact(message)
            if message.kind == "edit" and self._contacts.has_written(contact.id, words):
                return None
            incoming: dict[str, Any] = {"role": "guest", "text": words}
            if message.kind != "text" or len(words) > MAX_MESSAGE:
                incoming["text"] = f"[{self._label(contact, message)}] {words}".strip()
                incoming["read"] = words if message.kind in _CAPTIONED and len(words) <= MAX_MESSAGE else ""
            if message.language in LANGUAGES:
                incoming["language"] = message.language
            self._contacts.receive(
                contact.id, message.key, words if message.kind == "text" else incoming["text"]
            )
            summary = f'"{one_line(incoming["text"], 70)}"'
            job = {"incoming": incoming, "summary": summary, "contact": contact.id}
            self._home.threads.jobs.add(contact.guest, "message", job)
            return contact

    def answer(self, guest: int) -> None:
        """Runs all that waits for the guest. Their replies go to the outbox."""
        self._queue.drain(guest)

    def unanswered(self) -> list[int]:
        return self._home.threads.jobs.guests()

    def is_emergency(self, message: InboundMessage) -> bool:
        """It may have to load the encoder."""
        return bool(words := _words(message)) and self._queue.engine.is_emergency(words)

    def turn_away(self, message: InboundMessage, *, crowded: bool, tell: bool) -> str:
        """For a message past a limit: the contact's own, or, if `crowded`, that on everybody together.

        It goes on staff's one ticket, and has no turn. Returns the line for the guest. `tell` sends it too.
        """
        from guesthouse.text.languages import detect_language

        words = _words(message)
        language = next(
            each for each in (message.language, detect_language(words), "en") if each in LANGUAGES
        )
        line = phrasebook(self._home, language or "en")("channel.too_many")
        with self._home.db.transaction():
            reported = crowded and self._is_flood_reported()
            if self.is_new(message) and (tell or not reported):
                contact = self._contact(message)
                self._contacts.receive(contact.id, message.key, "")
                if not reported:
                    tell_staff(
                        self._home, contact.guest, "flood", one_line(words, 300) or f"[{message.kind}]"
                    )
                if tell:
                    self._home.channels.replies.add(contact.id, line, language or "en", "waiting")
        return line

    def report_oversized(self, channel: str) -> None:
        """For a webhook's body that was refused unread. Anybody can send one, so all share one ticket."""
        guests, words = self._home.threads.guests, data_file("staff")["received"]["oversized"]
        with self._home.db.transaction():
            guest = guests.find(_UNKNOWN) or guests.add(_UNKNOWN)
            tell_staff(self._home, guest.id, "flood", words.format(channel=channel_title(channel)))

    def exchanges(self, channel: str, address: str, after: int = 0) -> list[Exchange]:
        """Only what this contact wrote and was sent, whatever has been forked or merged."""
        contact = self._contacts.find(channel, address)
        return self._contacts.exchanges(contact.id, after) if contact else []

    def _is_flood_reported(self) -> bool:
        """A stranger's oversized body must not hide that guests are being turned away."""
        floods = {each.guest for each in self._home.ledger.tickets.open() if each.kind == "flood"}
        unknown = self._home.threads.guests.find(_UNKNOWN)
        return any(unknown is None or guest != unknown.id for guest in floods)

    def _contact(self, message: InboundMessage) -> Contact:
        if contact := self._contacts.find(message.channel, message.address):
            return contact
        guest = self._home.threads.guests.add(labelled(self._home, message.name, message.channel))
        return self._contacts.add(guest.id, message.channel, message.address)

    def _label(self, contact: Contact, message: InboundMessage) -> str:
        """What stands for it in the transcript. A file is stored, or noted to be fetched."""
        label: str = data_file("staff")["received"][message.kind]
        if not message.source and message.content is None:
            return label
        attachment = self._attachments.add(contact.id, message.kind, message.source)
        if message.content is not None:
            Attachments(self._home).fetched(attachment, message.content, message.media_type)
        return f"{label} {attachment}"


def _words(message: InboundMessage) -> str:
    text, half = message.text, _LONGEST // 2
    text = clean(text if len(text) <= _LONGEST else f"{text[:half]} […] {text[-half:]}")
    if not text.strip(" \n\u200b\u200c\u200d\u2060"):
        return ""
    # One coordinate in ten would pass for a card number.
    return text if message.kind == "location" else mask_cards(text)


class Attachments:
    """Photos, voice notes and files. They are kept in the database, so backup and erase cover them."""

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
