"""Everything that a guest can do with a message. Readers make acts from text, and nodes take only acts.

No act approves anything. A class's name is stored in checkpoints: add, never rename.
"""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Literal

from guesthouse.domain.stay import StayDetails


@dataclass(frozen=True)
class StayRequest:
    """The dates, party and rooms that a guest wants."""

    details: StayDetails
    """What was known already, with the message merged in."""
    mentioned: bool = False
    """Whether the message gave any date, length, party or room."""
    problem: str | None = None
    room: str | None = None
    """One particular room, by its number."""
    kinds: tuple[str, ...] = ()
    """Any of these will do: "bungalow" may name several."""
    rooms: int | None = None
    month: date | None = None
    """The first of the month that is being spoken of, while there is no day of arrival."""
    children: tuple[int | None, ...] = ()
    """The age of each child that the message speaks of, where it gives one."""
    leaning: Literal["family", "room", "friends"] | None = None
    """What the message suggests of dorm beds: never unasked, only if no room is free, or first."""
    unlisted: str | None = None
    """The guest's word for a kind of room that the house does not list."""


@dataclass(frozen=True)
class Ask:
    """A question for the guides."""

    dates: StayDetails | None = None
    """Those that it names, where the answer depends on when the guest is here."""


@dataclass(frozen=True)
class Book:
    wanted: StayRequest
    continues: bool = False
    """It fills in or corrects the quote in hand."""
    another: bool = False
    """It is on top of a room that the guest has."""
    price: bool = False
    """The guest asks what it costs."""


@dataclass(frozen=True)
class Change:
    wanted: StayRequest
    continues: bool = False


@dataclass(frozen=True)
class Cancel:
    """Of the stay. Calling anything else off is a `Withdraw`."""


@dataclass(frozen=True)
class Lookup:
    what: Literal["booking", "claim", "refund", "policy"]
    """With "claim", the guest says that they have a booking, which the ledger may lack."""


@dataclass(frozen=True)
class Refund:
    amount: Decimal | None
    """None asks for all that was paid."""
    doubt: Literal["wording", "amount"] | None = None
    """What must be asked back before anything moves: whether they meant it, or how much."""


@dataclass(frozen=True)
class Paid:
    """A guest's word, which marks nothing paid."""


@dataclass(frozen=True)
class Task:
    """Something for staff to do."""

    service: str | None = None
    """One that the house sells."""
    urgent: bool = False
    units: int | None = None
    """How many of the service's unit, such as days or people."""
    times: int = 1
    """The 2 in "2 scooters for 3 days"."""
    day: date | None = None
    out_of_hours: bool = False
    only_price: bool = False
    """The guest asks what the service costs, and orders nothing."""


@dataclass(frozen=True)
class Arrival:
    """When the guest will get here."""


@dataclass(frozen=True)
class Haggle:
    """Only staff can lower a price."""


@dataclass(frozen=True)
class Withdraw:
    what: str | None
    """ "refund", "cancellation", "change", a service or "task". None is whatever was last asked for."""


@dataclass(frozen=True)
class Addition:
    """More words on the request or ticket that the conversation was last about."""


@dataclass(frozen=True)
class Yes:
    """To the open question, which named what it is a yes to."""


@dataclass(frozen=True)
class No:
    later: bool = False
    """The guest will think about it."""


@dataclass(frozen=True)
class Complain:
    """Something is wrong with the stay."""


@dataclass(frozen=True)
class Person:
    why: Literal["asked", "waiting", "answer", "unread", "unknown", "failed", "attachment"] = "asked"
    """They ask for one, press for a reply or answer staff; or the desk cannot read it, place it or go on."""


@dataclass(frozen=True)
class Language:
    code: str


@dataclass(frozen=True)
class Diet:
    """A diet or an allergy, stated or taken back."""


@dataclass(frozen=True)
class Emergency:
    """Danger now."""


@dataclass(frozen=True)
class Chat:
    kind: Literal["greeting", "thanks", "bye", "fine", "offtopic"]


@dataclass(frozen=True)
class Unclear:
    """It gets one question back."""


Act = (
    Ask | Book | Change | Cancel | Lookup | Refund | Paid | Task | Arrival | Haggle | Withdraw | Addition
) | (Yes | No | Complain | Person | Language | Diet | Emergency | Chat | Unclear)
