"""The graph's state: plain JSON, and bounded however long the conversation gets.

These keys are stored in every checkpoint, so they are part of the database's format. Add, never rename.
"""

from typing import Annotated, Any, Literal, NotRequired, TypedDict, TypeVar

from guesthouse.domain.conversation import Role

T = TypeVar("T")


class Incoming(TypedDict):
    role: Role
    text: str
    by: NotRequired[str]
    failed: NotRequired[bool]
    """An earlier run on this message broke, so this one only passes it to staff."""


class Line(TypedDict):
    role: Role
    text: str


class Part(TypedDict):
    """One request in a message."""

    text: str
    route: str
    intent: str
    confidence: float
    by: Literal["classifier", "model", "rule", "staff"]
    unsure: NotRequired[bool]
    runner_up: NotRequired[str | None]
    about_stay: NotRequired[bool]
    after: NotRequired[str]
    """The question that this one follows on from."""


def by_rule(text: str, route: str, intent: str) -> Part:
    return Part(text=text, route=route, intent=intent, confidence=1.0, by="rule")


class Question(TypedDict):
    """What the desk last asked the guest."""

    about: Literal["check_in", "nights", "guests", "confirm", "reference", "amount", "route"]
    part: NotRequired[Part]
    """The request to take up again once the guest has answered."""
    reminder: NotRequired[str]
    digressions: NotRequired[int]


class Errand(TypedDict):
    """The booking matter in hand."""

    intent: Literal["new", "change", "cancel"]
    booking: NotRequired[str]
    kind: NotRequired[str | None]
    room: NotRequired[str | None]
    rooms: NotRequired[int | None]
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
    urgent: NotRequired[bool]


def latest(_: T, new: T) -> T:
    """Lets nodes that run side by side both write the key."""
    return new


def collected(old: list[T], new: list[T] | None) -> list[T]:
    """Adds to the list what is not yet in it. None empties it."""
    both = [] if new is None else [*old, *new]
    return [item for position, item in enumerate(both) if item not in both[:position]]


def by_part(old: list[Assignment], new: list[Assignment] | None) -> list[Assignment]:
    return [] if new is None else list({each["part"]: each for each in (*old, *new)}.values())


def still_open(old: list[str], changes: dict[str, bool]) -> list[str]:
    return [request for request, is_open in (dict.fromkeys(old, True) | changes).items() if is_open]


class State(TypedDict, total=False):
    # The conversation.
    messages: list[Line]
    """The last few, shortened. The whole transcript is in the messages table."""
    last_message: int
    language: str
    booking: Annotated[str | None, latest]
    stay: dict[str, Any] | None
    errand: Errand | None
    asked: Annotated[Question | None, latest]
    topic: Part | None
    open_requests: Annotated[list[str], still_open]

    # This turn.
    incoming: Incoming
    emergency: bool
    taken_over: bool
    named_bookings: list[str] | None
    """Those that the message names and the guest may see. None where it names none at all."""
    parts: list[Part]
    assignments: Annotated[list[Assignment], by_part]
    agent_steps: list[AgentStep]
    notes: Annotated[list[Note], collected]
    caused: Annotated[list[int], collected]
    """The ledger entries that this branch has caused since the guest last wrote."""
    decision: dict[str, Any] | None


Update = dict[str, Any]
"""What a node changes. Keys with a reducer take a change, not a value."""
