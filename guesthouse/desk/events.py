"""What the desk tells its listeners while it works. They are called on the working thread."""

from collections.abc import Callable
from dataclasses import dataclass

from guesthouse.desk.views import Moment, Turn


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
    moment: Moment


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


Event = Loading | TurnBegan | NodeBegan | Checkpointed | Drafting | TurnEnded
Listener = Callable[[Event], None]
