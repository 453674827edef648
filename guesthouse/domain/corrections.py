"""What staff say that a reply should have been, and what the desk keeps of that."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple, TypedDict


class Meaning(NamedTuple):
    label: str
    """In data/acts."""
    act: str


# The readings that staff can choose, by name. None is a yes, and none is a nod that could pass for one.
READINGS = {
    "question": Meaning("ask.house", "Ask"),
    "book": Meaning("book", "Book"),
    "change": Meaning("change", "Change"),
    "cancel": Meaning("cancel", "Cancel"),
    "lookup": Meaning("lookup", "Lookup"),
    "refund": Meaning("refund.ask", "Refund"),
    "paid": Meaning("paid", "Paid"),
    "arrival": Meaning("arrival", "Arrival"),
    "haggle": Meaning("haggle", "Haggle"),
    "task": Meaning("task", "Task"),
    "lockout": Meaning("task.lockout", "Task"),
    "complaint": Meaning("complaint", "Complain"),
    "emergency": Meaning("emergency", "Emergency"),
    "thanks": Meaning("chat.thanks", "Chat"),
    "person": Meaning("person", "Person"),
}


class Corrected(TypedDict):
    """How one run must read its message. It is stored in checkpoints."""

    text: str | None
    """The slice. None is the whole message."""
    reading: str
    fact: str | None


@dataclass(frozen=True, kw_only=True)
class Correction:
    """A correction that was learnt. Its texts have their names and numbers masked."""

    id: str
    text: str
    """The words that were misread."""
    reading: str
    fact: str | None
    """The fact that answers them."""
    own_answer: bool
    """Staff wrote that fact for this correction, so it goes when this does."""
    mistaken_for: str
    """The family of labels that the classifier gives the words."""
    message: str
    wrong_reply: str
    right_reply: str
    by: str
    at: datetime

    @property
    def case(self) -> dict[str, Any]:
        """As a line of a file for `eval`."""
        facts = {"facts": [self.fact]} if self.fact else {}
        return {"kind": self.id, "text": self.message, "acts": [READINGS[self.reading].act], **facts}
