"""What the desk hands to a front end: plain, frozen data, as results and as events."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from guesthouse.domain.conversation import Message, PastTurn, Step
from guesthouse.domain.ledger import Booking, Entry, Refund
from guesthouse.domain.stay import Stay


@dataclass(frozen=True)
class Usage:
    model_calls: int
    tokens_in: int
    tokens_out: int
    seconds: float


@dataclass(frozen=True)
class Turn:
    guest: str
    branch: str
    checkpoint: str
    language: str
    routes: list[str]
    reply: str
    stay: dict[str, Any]
    waiting: list[str]
    usage: Usage
    notices: list[str]
    """What went wrong on the way, such as a model that stalled. The turn finished all the same."""


@dataclass(frozen=True)
class Status:
    model: str | None
    model_notice: str | None
    """Why there is no model, or that it is loading, has failed or runs on another machine."""
    word_matching: bool
    encoder_notice: str | None


@dataclass(frozen=True)
class Queued:
    """A message that was accepted, and whose turn is not complete."""

    role: str
    text: str
    by: str | None


@dataclass(frozen=True)
class Profile:
    """What is remembered about a guest."""

    language: str | None
    diets: tuple[str, ...]
    allergies: tuple[str, ...]


@dataclass(frozen=True)
class InboxItem:
    id: str
    guest: str
    kind: str
    summary: str
    amount: Decimal | None
    urgent: bool
    at: datetime
    topic: str | None = None
    """What a ticket is about."""
    stay: Stay | None = None
    """The one asked for or concerned. For a ticket, the guest's nearest."""
    day: date | None = None
    """The day by which it must be decided."""
    lapses: datetime | None = None
    """When its hold runs out, or did."""

    @property
    def about(self) -> str:
        """What the inbox is filtered by."""
        return self.topic or self.kind


@dataclass(frozen=True)
class UnpaidStay:
    """One stay that a guest's payment could be for. A party's rooms or beds count as one."""

    bookings: tuple[str, ...]
    paid: Decimal
    due: Decimal
    amount: Decimal | None
    """What one action records. None where it may have been recorded already, or no sum is known."""


@dataclass(frozen=True)
class Card:
    """All that staff need in order to decide or answer."""

    item: InboxItem
    words: tuple[str, ...]
    bookings: tuple[Booking, ...]
    rule: str
    attempt: int = 0
    """Pass it to `decide`, so that a card left open across a fork decides nothing."""
    most: Decimal | None = None
    """The highest amount that can be approved."""
    warning: str | None = None
    teachable: bool = False
    offered: bool = False
    """It is staff's own counter-offer, which waits for the guest."""
    conversation: tuple[Message, ...] = ()
    """For a ticket, the last few messages."""
    payable: tuple[UnpaidStay, ...] = ()
    """For a payment's ticket, the likeliest first."""
    ready: Mapping[str, str] = field(default_factory=dict)
    """For a ticket, ready-made replies by name, in the guest's language."""


@dataclass(frozen=True)
class Slice:
    text: str
    route: str
    confidence: float
    by: str
    """classifier, model, rule or staff."""
    outcome: str
    """For a guide's slice: drafting, drafted, phrased, quoted, repeated, unknown, withheld or unsure."""
    facts: tuple[str, ...]
    rejected: tuple[tuple[str, str], ...]
    """Each draft that failed its check, with the reason."""
    tools: tuple[tuple[str, str], ...]
    """Each tool that the agent picked, with what it returned."""
    act: str = ""
    """Its name, and those of its fields that are set. Empty for a part that has none."""
    ending: str = ""
    """answered, done, asked or staff. Empty until the reply is sent."""


@dataclass(frozen=True)
class NodeCost:
    node: str
    seconds: float
    calls: int
    tokens_in: int
    tokens_out: int


@dataclass(frozen=True)
class Snapshot:
    """The graph's state and routing at one checkpoint."""

    step: Step
    values: Mapping[str, Any]
    changed: tuple[str, ...]
    """The keys that differ from the checkpoint before."""
    slices: tuple[Slice, ...]
    path: tuple[str, ...]
    """The nodes that its turn had run by then, in order."""
    costs: tuple[NodeCost, ...]


@dataclass(frozen=True)
class OpenItem:
    """What stops waiting for staff when a branch is left, unless it is kept."""

    id: str
    kind: str
    """hold, request or ticket. A ticket goes only when the ledger is reversed."""
    summary: str
    redone: bool
    """It came of the very turn that the fork runs afresh."""


@dataclass(frozen=True)
class ForkPlan:
    """What a fork at one checkpoint would mean."""

    step: Step
    branch: str
    """The branch that it forks from."""
    name: str
    """The name that the new branch gets unless given another."""
    effects: tuple[Entry, ...]
    obstacle: str | None
    """Why the effects cannot be reversed."""
    message: str | None
    """The guest's last message by then, which can be edited or run again."""
    slices: tuple[Slice, ...]
    waiting: tuple[str, ...]
    at_stake: tuple[OpenItem, ...] = ()


@dataclass(frozen=True)
class ComparedBranch:
    branch: str
    messages: tuple[Message, ...]
    turns: tuple[tuple[PastTurn, tuple[str, ...]], ...]
    """Each with its routes."""
    entries: tuple[Entry, ...]


@dataclass(frozen=True)
class Comparison:
    parted_at: Step | None
    left: ComparedBranch
    right: ComparedBranch


@dataclass(frozen=True)
class Diagram:
    nodes: tuple[str, ...]
    edges: tuple[tuple[str, str], ...]
    mermaid: str


@dataclass(frozen=True)
class DaySheet:
    day: date
    arrivals: tuple[Booking, ...]
    departures: tuple[Booking, ...]
    refunds_owed: tuple[Refund, ...]


# What the desk tells its listeners while it works. They are called on the working thread.


@dataclass(frozen=True)
class Loading:
    text: str
    redraws: bool = False
    """It takes the place of the line before it, as a progress bar does."""


@dataclass(frozen=True)
class TurnBegan:
    guest: str


@dataclass(frozen=True)
class NodeBegan:
    guest: str
    node: str


@dataclass(frozen=True)
class Checkpointed:
    guest: str
    snapshot: Snapshot


@dataclass(frozen=True)
class Drafting:
    """The whole of one slice's draft so far. It has not been checked, and is not for the guest."""

    guest: str
    part: int
    text: str


@dataclass(frozen=True)
class TurnEnded:
    guest: str
    turn: Turn


@dataclass(frozen=True)
class HoldLapsed:
    guest: str
    request: str


Event = HoldLapsed | Loading | TurnBegan | NodeBegan | Checkpointed | Drafting | TurnEnded
Listener = Callable[[Event], None]
