"""The graph's state: plain JSON, and bounded however long the conversation gets.

These keys are stored in every checkpoint, so they are part of the database's format. Add, never rename.
"""

from typing import Annotated, Any, Literal, NotRequired, TypeVar

# Studio's schemas come from Pydantic, which refuses typing's own before Python 3.12.
from typing_extensions import TypedDict

from guesthouse.domain.conversation import Notice, Role
from guesthouse.domain.corrections import Corrected

T = TypeVar("T")


class Incoming(TypedDict):
    role: Role
    text: str
    by: NotRequired[str]
    read: NotRequired[str]
    """Where the text also stands for a file, a place or an edit, which go to staff: the words to act on."""
    language: NotRequired[str]
    """The channel's guess."""
    unseen: NotRequired[bool]
    """The last reply has not reached the guest, so a yes is no answer to it."""
    corrected: NotRequired[Corrected]
    """Staff have said how it must be read."""
    failed: NotRequired[bool]
    """An earlier run on this message broke, so this one only passes it to staff."""
    notice: NotRequired[Notice]
    """Nobody wrote: the desk has news for the guest."""


class RecentMessage(TypedDict):
    role: Role
    text: str


Ending = Literal["answered", "done", "asked", "staff"]


class Part(TypedDict):
    """One request in a message."""

    text: str
    route: str
    intent: str
    confidence: float
    by: Literal["classifier", "model", "rule", "staff", "correction"]
    fact: NotRequired[str]
    """The one that staff say answers it."""
    act: NotRequired[dict[str, Any]]
    """Its name and fields. A part from format 1, or one that staff have rerouted, has none."""
    ending: NotRequired[Ending]
    unsure: NotRequired[bool]
    about_stay: NotRequired[bool]
    after: NotRequired[str]
    """The question that this one follows on from."""
    told: NotRequired[list[str]]
    """The facts that have been given on it, and on the question that it follows."""


class Question(TypedDict):
    """What the guest was last asked. "route" is what they meant, and "staff" whatever staff wrote."""

    about: Literal[
        "check_in", "nights", "guests", "confirm", "reference", "amount", "units", "route", "staff"
    ]
    part: NotRequired[Part]
    """The request to take up again once the guest has answered."""
    text: NotRequired[str]
    digressions: NotRequired[int]


class Errand(TypedDict):
    """The booking flow under way: a new booking, a change or a cancellation."""

    intent: Literal["new", "change", "cancel"]
    booking: NotRequired[str]
    kind: NotRequired[str | None]
    """Format 1's form of `kinds`."""
    kinds: NotRequired[list[str]]
    beside: NotRequired[str]
    """The booking that this room would be on top of."""
    room: NotRequired[str | None]
    rooms: NotRequired[int | None]
    children: NotRequired[list[int | None]]
    leaning: NotRequired[str]
    month: NotRequired[str]
    """The first of the month that the guest has named, until they give a day."""
    replaces: NotRequired[str]
    """The open request for a hold that this one would take the place of."""
    offer: NotRequired[dict[str, Any]]
    words: NotRequired[list[str]]
    """What the guest has said about it, for staff's card."""


class Rejection(TypedDict):
    draft: str
    reason: str


class Assignment(TypedDict):
    """One slice of the message, in a specialist's hands."""

    part: int
    facts: list[str]
    status: Literal["drafting", "drafted", "phrased", "quoted", "repeated", "unknown", "withheld"]
    draft: NotRequired[str | None]
    rejected: list[Rejection]


class AgentStep(TypedDict):
    part: int
    tool: str
    query: str
    by: Literal["model", "rule"]
    result: NotRequired[list[str]]
    findings: NotRequired[list[str]]
    """The lines of the result that the guest is told as they are."""
    facts: NotRequired[list[str]]
    rejected: NotRequired[list[Rejection]]


class Note(TypedDict):
    """A piece of the reply. One that names a record is worded from the ledger as the reply is sent."""

    part: int
    text: NotRequired[str]
    request: NotRequired[str]
    booking: NotRequired[str]
    refunds: NotRequired[str]
    asks: NotRequired[Question]
    ticket: NotRequired[str]
    done: NotRequired[bool]
    facts: NotRequired[list[str]]
    verbatim: NotRequired[bool]
    """It touches a diet or safety, so the owner's own words go with any translation."""
    urgent: NotRequired[bool]


def last_value(_: T, new: T) -> T:
    """Lets nodes that run side by side both write the key."""
    return new


def add_unique(old: list[T], new: list[T] | None) -> list[T]:
    """Adds to the list what is not yet in it. None empties it."""
    both = [] if new is None else [*old, *new]
    return [item for position, item in enumerate(both) if item not in both[:position]]


def merge_by_part(old: list[Assignment], new: list[Assignment] | None) -> list[Assignment]:
    return [] if new is None else list({each["part"]: each for each in (*old, *new)}.values())


def merge_open(old: list[str], changes: dict[str, bool]) -> list[str]:
    return [request for request, is_open in (dict.fromkeys(old, True) | changes).items() if is_open]


class State(TypedDict, total=False):
    # The conversation.
    messages: list[RecentMessage]
    """The last few, shortened. The whole transcript is in the messages table."""
    last_message: int
    language: str
    foreign: str | None
    """The code of the guest's language, where it is none of the desk's and a model translates it."""
    booking: Annotated[str | None, last_value]
    stay: dict[str, Any] | None
    errand: Errand | None
    asked: Annotated[Question | None, last_value]
    topic: Part | None
    with_staff: str | None
    """The ticket or request that the conversation was last about."""
    open_requests: Annotated[list[str], merge_open]

    # This turn.
    incoming: Incoming
    english: str | None
    """The model's translation of the message."""
    emergency: bool
    taken_over: bool
    named_bookings: list[str] | None
    """Those that the message names and the guest may see. None where it names none at all."""
    claim_limit: Literal["wrong_claims", "one_claim"] | None
    """Why a booking that it names was not looked for."""
    parts: list[Part]
    assignments: Annotated[list[Assignment], merge_by_part]
    agent_steps: list[AgentStep]
    notes: Annotated[list[Note], add_unique]
    caused: Annotated[list[int], add_unique]
    """The ledger entries that this branch has caused since the guest last wrote."""
    decision: dict[str, Any] | None


Update = dict[str, Any]
"""What a node changes. Keys with a reducer take a change, not a value."""


def counter_offer_id(errand: Errand | None) -> str | None:
    """The request, where the offer in hand is staff's counter-offer."""
    return errand.get("offer", {}).get("request") if errand else None


def node_for(part: Part) -> str:
    act, route = part.get("act", {}), part["route"]
    if part.get("about_stay"):
        return "agent"
    if act.get("name") in ("Paid", "Arrival", "Haggle", "Person", "Task") and not act.get("service"):
        return "staff"
    if part.get("unsure") or route == "other":
        return "chat"
    return route if route in ("booking", "refund", "complaint", "emergency", "staff") else "supervisor"


def slices_for(state: State, node: str) -> list[int]:
    return [number for number, part in enumerate(state["parts"]) if node_for(part) == node]


def to_reply(state: State) -> list[str]:
    """While specialists are at work, the supervisor is left to call the reply.

    A deferred node waits for other nodes, but not for a `Send`: it would run beside the specialists, and
    then again after them.
    """
    unfinished = [each["status"] in ("drafting", "drafted") for each in state["assignments"]]
    at_work = any(unfinished) if unfinished else slices_for(state, "supervisor")
    return [] if at_work else ["reply"]
