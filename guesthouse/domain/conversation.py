"""Guests, their branches, and what was said on each."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict

from guesthouse.domain.errors import DeskError
from guesthouse.domain.text import clean, one_line

Role = Literal["guest", "assistant", "staff"]

MAX_MESSAGE = 4000
MAX_NAME = 80
FIRST_BRANCH = "main"


@dataclass(frozen=True)
class Guest:
    id: int
    name: str
    sample: bool
    branch: str
    """The current one."""
    taken_by: str | None
    """The member of staff who has taken the conversation over."""
    unread: bool
    waiting: int
    """Open requests and tickets."""


@dataclass(frozen=True)
class Branch:
    name: str
    tip: str | None
    """Its newest checkpoint. None before the first message."""
    current: bool
    parent: str | None
    forked_at: str | None


@dataclass(frozen=True)
class Message:
    id: int
    role: Role
    text: str
    by: str | None
    """The member of staff who wrote it."""
    at: datetime
    english: str | None = None
    """Where the guest's language is none of the desk's: what a model made of it, or made it from."""
    thai: str | None = None
    """A guest's `english`, translated for a Thai screen. None until it is tried, and empty if that failed."""

    def for_staff(self, language: str) -> str | None:
        """What stands beside the text on a screen in that language. A second translation may stray."""
        return f"{self.thai}\n{self.english}" if language == "th" and self.thai else self.english

    def is_quoted_in(self, words: str) -> bool:
        """Whether a request or a ticket quotes this translated message, whole or cut short."""
        quoted = one_line(with_original(self.english, self.text)) if self.english else ""
        return quoted.startswith(one_line(words).removesuffix("…"))

    @property
    def english_label(self) -> str:
        return "Machine translation" if self.role == "guest" else "Machine-translated from"


@dataclass(frozen=True)
class Step:
    """One checkpoint, in words."""

    id: str
    parent: str | None
    next: tuple[str, ...]
    ran: tuple[str, ...]
    """The nodes that led to it."""
    summary: str
    message: int | None
    """The last message of the conversation as it then stood."""
    caused: tuple[int, ...]
    """Ledger entries that its turn had caused by then."""


@dataclass(frozen=True)
class PastTurn:
    """One run of the graph, as one branch sees it: a fork may have left it half way."""

    id: int
    checkpoint: str
    """Its last checkpoint on this branch."""
    start: str | None
    """The checkpoint that it began from."""
    branch: str
    """The branch that ran it."""
    summary: str
    waiting: bool
    unread: bool
    """The branch left it before its message was taken in, as an edit or a rerun does."""
    pruned: bool
    at: datetime


class Notice(TypedDict):
    """News that the desk gives a guest unasked. It is put into their language when its turn runs."""

    about: Literal["paid", "moved", "refund", "cancelled", "lapsed", "kept", "offered"]
    bookings: list[str]
    amount: NotRequired[str]
    request: NotRequired[str]
    replaces: NotRequired[str]
    """The request that a counter-offer answers."""
    kept: NotRequired[list[str]]
    """Requests that staff have brought from another branch. The guest is told nothing."""


@dataclass(frozen=True)
class Job:
    """Work that the desk has accepted. It is kept until its turn is complete."""

    id: int
    guest: int
    kind: Literal["message", "decision", "fork", "notice"]
    details: Mapping[str, Any]


def with_original(english: str, text: str) -> str:
    return f"{english} (machine translation of “{text}”)"


def accepted_text(text: str) -> str:
    if len(text) > MAX_MESSAGE:
        raise DeskError(
            f"The message is too long: {len(text):,} characters, and the limit is {MAX_MESSAGE:,}. "
            "Send it in parts."
        )
    text = clean(text)
    if not text.strip(" \n\u200b\u200c\u200d\u2060"):
        raise DeskError("The message is empty. Write something to send.")
    return text


def accepted_name(name: str, of: str) -> str:
    name = one_line(name)
    if not name:
        raise DeskError(f"The name of the {of} is empty. Give one.")
    if len(name) > MAX_NAME:
        raise DeskError(f"The name of the {of} is over {MAX_NAME} characters. Give a shorter one.")
    return name
