"""The ledger's records. The ledger is one real record, outside the checkpoints."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any, Literal

from guesthouse.domain.money import ZERO
from guesthouse.domain.stay import Stay

BookingStatus = Literal["held", "confirmed", "cancelled"]
RefundStatus = Literal["owed", "paid", "reversed"]
RequestKind = Literal["booking", "change", "cancellation", "refund", "service"]
RequestState = Literal["open", "shelved", "approved", "declined", "withdrawn", "failed", "reversed"]
UrgentKind = Literal["emergency", "lockout"]
ChannelKind = Literal["attachment", "delivery", "flood"]
TicketKind = Literal[
    UrgentKind,
    ChannelKind,
    "complaint",
    "question",
    "person",
    "payment",
    "task",
    "arrival",
    "price",
    "booking",
    "claim",
    "limit",
    "unclear",
]

RULE = "rule"
"""Who decided, when the house's rules needed nobody."""


@dataclass(frozen=True)
class Booking:
    reference: str
    name: str
    """The name that it was made in. Empty for a range that a calendar blocks."""
    room: str
    stay: Stay
    guests: int | None
    status: BookingStatus
    total: Decimal
    """The room and its extras."""
    extras: Decimal = ZERO
    paid: Decimal = ZERO
    refunded: Decimal = ZERO
    """Refunds owed or paid out."""
    held_until: datetime | None = None
    lapsed: bool = False
    """It was held, and nobody decided in time."""
    source: str = "desk"
    external_id: str | None = None
    """What the imported file called it."""
    phone: str = ""
    arrival: str = ""
    """The time that the guest is expected, as HH:MM."""
    notes: str = ""
    """For staff. No guest is told them."""

    @property
    def refundable(self) -> Decimal:
        return self.paid - self.refunded

    @property
    def due(self) -> Decimal:
        return max(ZERO, self.total - self.paid)


@dataclass(frozen=True)
class ChangeHold:
    """The nights that a booking would move to, kept from other guests while staff decide."""

    request: str
    booking: str
    room: str
    stay: Stay
    held_until: datetime


@dataclass(frozen=True)
class Refund:
    id: str
    booking: str
    amount: Decimal
    status: RefundStatus
    at: datetime


@dataclass(frozen=True)
class Decision:
    approved: bool
    amount: Decimal | None
    by: str
    note: str
    at: datetime


@dataclass(frozen=True)
class NewRequest:
    """A request before it has a number."""

    kind: RequestKind
    signature: str
    """Equal for two requests that want the same thing, on whichever branch."""
    terms: Mapping[str, Any]
    amount: Decimal
    words: str
    booking: str | None = None


@dataclass(frozen=True)
class Request:
    """Something that a guest asked for and that staff, or a rule, must decide."""

    id: str
    guest: int
    kind: RequestKind
    terms: Mapping[str, Any]
    """What exactly was asked for, as plain JSON."""
    bookings: tuple[str, ...]
    amount: Decimal
    """The refund asked for, or the price quoted."""
    words: str
    attempt: int
    state: RequestState
    """Shelved: it belongs to a branch that is not current."""
    effect: int | None
    """The entry that carried it out, while that stands. A fork can reopen a request that has one."""
    granted: Decimal | None
    """The amount of that effect."""
    at: datetime

    @property
    def offered_by(self) -> str | None:
        """Who made it, if it is staff's counter-offer."""
        return self.terms.get("offered_by")

    @property
    def subject(self) -> str:
        """What a guest would call it off by."""
        return str(self.terms.get("service", self.kind))


@dataclass(frozen=True)
class Ticket:
    id: str
    guest: int
    kind: TicketKind
    words: tuple[str, ...]
    """The guest's first message about it, then each repeat."""
    open: bool
    at: datetime


@dataclass(frozen=True)
class Entry:
    """One line of the ledger's trail. Entries are numbered, and never changed or removed."""

    number: int
    at: datetime
    kind: str
    subject: str
    """The request, ticket, booking or refund that it is about."""
    summary: str
    by: str
    note: str
    guest: int | None
    undo: Mapping[str, Any] | None
    """What reversing it takes. None where a fork never reverses it."""
    reversed_by: int | None

    @property
    def label(self) -> str:
        """Goes before the summary, which is the same for asking, granting and declining a request."""
        kind = self.kind.replace("_", " ")
        return "" if kind in self.summary.casefold() else f"{kind.capitalize()}: "
