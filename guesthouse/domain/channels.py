"""What passes between the desk and a channel: contacts, their messages, and the replies to them."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

Kind = Literal["text", "edit", "photo", "voice", "video", "file", "location", "sticker", "other"]
ReplyState = Literal["review", "waiting", "sent", "failed", "dropped", "shelved"]

MAX_ATTACHMENT = 20_000_000
_TITLES = {"line": "LINE", "whatsapp": "WhatsApp", "telegram": "Telegram"}


def channel_title(channel: str) -> str:
    return _TITLES.get(channel, channel)


@dataclass(frozen=True)
class Contact:
    """Who wrote. A display name is never an identity, and an address is never normalised."""

    id: int
    guest: int
    channel: str
    address: str


@dataclass(frozen=True)
class InboundMessage:
    """One message, as a channel delivered it."""

    channel: str
    address: str
    key: str
    """The channel's id for it, which a redelivery repeats."""
    text: str = ""
    """Its words, a caption, an edit's new words, or a location's coordinates and address."""
    kind: Kind = "text"
    name: str = ""
    """The sender's display name. It only labels a new guest."""
    source: str = ""
    """What the channel needs in order to fetch the file later."""
    content: bytes | None = None
    """The file itself, where it came with the message."""
    media_type: str = ""
    language: str | None = None
    """To answer in, until the guest's own words show one."""
    reply_token: str | None = None
    """Handed back with the next reply to this contact. It is never stored."""


@dataclass(frozen=True)
class Reply:
    """One row of the outbox."""

    id: str
    guest: int
    name: str
    contact: int
    channel: str
    address: str
    message: int | None
    """Its message in the transcript."""
    key: str
    """A UUID, the same at every try, for a service that can tell a retry."""
    text: str
    language: str
    by: str | None
    """The member of staff whose words these are."""
    urgent: bool
    state: ReplyState
    """Shelved: unsent, and on a branch that is not current."""
    attempts: int
    problem: str | None
    at: datetime


@dataclass(frozen=True)
class Attachment:
    id: str
    guest: int
    channel: str
    kind: Kind
    source: str
    media_type: str
    size: int | None
    """None until it has been fetched."""
    problem: str | None
    at: datetime


@dataclass(frozen=True)
class Exchange:
    """A message that a contact sent or was sent, as they saw it."""

    position: int
    role: Literal["guest", "assistant", "staff"]
    text: str
