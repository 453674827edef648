"""What the front screen shows at one time, as plain data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date

from guesthouse.desk.events import Checkpointed, Drafting, Event, NodeBegan, TurnEnded
from guesthouse.desk.views import InboxItem, Moment, Queued, Status
from guesthouse.domain.conversation import Branch, Guest, Message, PastTurn, Step
from guesthouse.domain.house import House
from guesthouse.domain.ledger import Booking

MESSAGES_A_PAGE = 60
TURNS_A_PAGE = 30


@dataclass(frozen=True)
class Place:
    """A checkpoint, as History lists it."""

    branch: str
    checkpoint: str
    whole_turn: bool
    """It stands for its turn, and not only for the step that made it."""


@dataclass(frozen=True)
class Wish:
    """What the operator has asked to see."""

    guest: str | None = None
    place: Place | None = None
    """None is the present."""
    messages: int = MESSAGES_A_PAGE
    turns: Mapping[str, int] = field(default_factory=dict)
    """How many, by branch. The current branch has a page unless this says otherwise."""
    opened: frozenset[str] = frozenset()
    """The turns, by checkpoint, whose steps are listed."""


@dataclass(frozen=True)
class Limb:
    """One branch in History."""

    branch: Branch
    turns: tuple[tuple[PastTurn, tuple[Step, ...] | None], ...]
    """Newest first, each with its steps if it has been opened."""
    more: bool


@dataclass(frozen=True, kw_only=True)
class Scene:
    house: House
    today: date
    notices: tuple[str, ...]
    status: Status | None
    inbox: tuple[InboxItem, ...]
    guests: int
    unread: int
    forked: bool
    """Whether any guest is on a fork."""
    guest: Guest | None = None
    bookings: tuple[Booking, ...] = ()
    messages: tuple[Message, ...] = ()
    earlier: bool = False
    queued: tuple[Queued, ...] = ()
    limbs: tuple[Limb, ...] = ()
    past: Place | None = None
    moment: Moment | None = None
    changed: frozenset[str] = frozenset()
    fork_point: str | None = None
    """Where Fork starts: the checkpoint shown, or the wait that staff have just decided."""


@dataclass
class Running:
    """A turn under way in this process, as its events have told it."""

    node: str | None = None
    moment: Moment | None = None
    steps: list[Step] = field(default_factory=list)
    changed: set[str] = field(default_factory=set)
    drafts: dict[int, str] = field(default_factory=dict)
    ended: bool = False

    def hear(self, event: Event) -> None:
        match event:
            case NodeBegan():
                self.node = event.node
            case Checkpointed():
                self.moment = event.moment
                self.steps.append(event.moment.step)
                self.changed.update(event.moment.changed)
                for part, each in enumerate(event.moment.slices):
                    if each.outcome != "drafted":
                        self.drafts.pop(part, None)
            case Drafting():
                self.drafts[event.part] = event.text
            case TurnEnded():
                self.node, self.drafts, self.ended = None, {}, True
