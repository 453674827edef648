"""Bookings as a file gives them, and what importing that file did."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from decimal import Decimal
from hashlib import sha256
from typing import Literal

from guesthouse.domain.ledger import Booking
from guesthouse.domain.stay import Stay

ERASED_KEY = "erased "
"""How the key of a stay starts once its guest has been erased."""
OWN_UID = "@guesthouse"
"""How the UIDs in the desk's own calendars end."""

Block = Literal["blocked", "closed", "echo"]
"""A calendar's nights with no guest. Closed ones may hide a guest, and an echo is an event of our own."""


@dataclass(frozen=True, kw_only=True)
class ImportedStay:
    """One room for one stay. What the file leaves unsaid is None."""

    key: str
    """Recognises this stay in a later file from the same source."""
    place: str
    """Where in the file it is: "row 4"."""
    reference: str | None
    """The code that the guest knows it by."""
    name: str
    rooms: tuple[str, ...]
    """The room that the file names, or all of the kind that it names. Empty is any room."""
    stay: Stay
    guests: int | None = None
    total: Decimal | None = None
    paid: Decimal | None = None
    refunded: Decimal | None = None
    cancelled: bool = False
    block: Block | None = None

    def remembered(self) -> "ImportedStay":
        """As it is kept for the next import. A digest of the name shows a change, and names nobody."""
        digest = self.name and sha256(self.name.encode()).hexdigest()[:16]
        return replace(self, place="", name=digest, refunded=None)


@dataclass(frozen=True, kw_only=True)
class ImportedFile:
    source: str
    """Files with the same source are versions of one list."""
    stays: tuple[ImportedStay, ...]
    calendar: bool = False
    """A calendar lists all of its coming stays, so one that it no longer lists was cancelled."""
    skipped: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class ImportReport:
    """What an import did. The bookings are as it left them, or as it would in a dry run."""

    source: str
    dry_run: bool
    added: tuple[Booking, ...]
    changed: tuple[Booking, ...]
    cancelled: tuple[Booking, ...]
    unchanged: tuple[Booking, ...]
    skipped: tuple[str, ...]
    """Each row that was left out, with the reason."""
    notes: tuple[str, ...]
    """What was assumed, and what staff should look at."""


@dataclass(frozen=True)
class Feed:
    """The fetch status of one channel's calendar."""

    digest: str
    source: str | None = None
    """None until it has been read once."""
    tried_at: datetime | None = None
    synced_at: datetime | None = None
    problem: str | None = None
    """Why the last try failed."""
    echoes: Mapping[str, str] = field(default_factory=dict)
    """The nights of ours that it repeats, each with the last day on which it was still ours."""


@dataclass(frozen=True)
class Clash:
    """Nights that a channel lists as sold, and that the desk had given to somebody else."""

    id: str
    source: str
    room: str
    stay: Stay
    open: bool
    at: datetime
