"""What a reader is given beside the message, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Literal

from guesthouse.domain.house import House
from guesthouse.domain.stay import StayDetails


@dataclass(frozen=True)
class Reading:
    """One request in a message, with its label from data/acts."""

    text: str
    label: str
    confidence: float
    plain: bool = True
    """Whether it is confident, and nothing else in the message speaks against it."""
    by: Literal["classifier", "model", "rule", "staff", "correction"] = "classifier"
    fact: str | None = None
    """The one that staff say answers it."""

    @property
    def family(self) -> str:
        return family(self.label)


def family(label: str) -> str:
    """Labels of one family lead to much the same place, so a doubt among them is no doubt."""
    return "book" if label == "details" else label.partition(".")[0]


@dataclass(frozen=True)
class Offer:
    details: StayDetails
    kinds: tuple[str, ...]
    """One for each room."""
    price: Decimal
    numbers: tuple[str, ...] = ()
    """The very rooms, where it is staff's counter-offer."""

    @property
    def sums(self) -> set[Decimal]:
        """What a guest who repeats the price may say: in all, or for a night."""
        return {self.price, self.price / (self.details.nights or 1)}


@dataclass(frozen=True, kw_only=True, eq=False)
class Situation:
    """Where the conversation stands. The defaults are those of a first message."""

    house: House
    today: date
    """The night that is running: after midnight, still yesterday's date."""
    emergency: bool = False
    asked: str | None = None
    """What the open question is about."""
    pending: Reading | None = None
    """The request that waits for its answer."""
    errand: Literal["new", "change", "cancel"] | None = None
    """The booking matter in hand."""
    draft: StayDetails = field(default_factory=StayDetails)
    """What the guest has said of that matter's dates and party."""
    month: date | None = None
    """The month that they named for it, if they have yet to give a day."""
    children: tuple[int | None, ...] = ()
    """The ages of the children in its party."""
    offer: Offer | None = None
    booked: StayDetails | None = None
    """Of the guest's booking, where it is plain which one they mean."""
    has_stay: bool = False
    holding: bool = False
    """Whether that booking is a hold that staff have yet to confirm."""
    names_booking: bool = False
    """Whether the message holds a booking's reference."""
    waiting: tuple[str, ...] = ()
    """The kind of each open request, or its service."""
    with_staff: str | None = None
    """The kind of the request or ticket that the conversation was last about."""
    last_route: str | None = None
    last_question: str | None = None
    """What the guest last asked the guides, if that was the last matter."""
    desk_said: str = ""
    answering_guide: Callable[[str], str | None] = lambda _: None
    """The guide with a fact that plainly answers a text."""
