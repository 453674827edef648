"""Collects a node's state changes, and the notes from which the reply is put together."""

from collections.abc import Iterator
from datetime import date, timedelta
from typing import Any, cast

from guesthouse.domain.ledger import Booking, Request, Ticket
from guesthouse.graph.context import Context
from guesthouse.graph.parts import node_for
from guesthouse.graph.phrasebook import Phrasebook
from guesthouse.graph.state import Note, Part, Question, State, Update

# Until this hour, a guest who says "tonight" means the night that is running.
_DAWN = timedelta(hours=5)


class NodeOutput:
    def __init__(self, state: State, context: Context) -> None:
        self.state = state
        self.context = context
        self.house = context.house
        self.ledger = context.ledger
        self.today: date = context.ledger.now().date()
        self.tonight: date = (context.ledger.now() - _DAWN).date()
        self.phrases = Phrasebook(context.house, state["language"], self.today)
        self.part = -1
        self.update: Update = {}

    @property
    def words(self) -> str:
        """The guest's message, as staff should see it."""
        text, english = self.state["incoming"]["text"], self.state.get("english")
        return f"{english} (machine translation of “{text}”)" if english else text

    def parts(self, node: str) -> Iterator[Part]:
        """The message's parts for this node. What is said meanwhile answers the part in hand."""
        for number, part in enumerate(self.state["parts"]):
            if node_for(part) == node:
                self.part = number
                yield part

    def set(self, **values: Any) -> None:
        self.update |= values
        self.state = cast(State, {**self.state, **values})

    def note(self, **fields: Any) -> None:
        self.update.setdefault("notes", []).append(cast(Note, {"part": self.part, **fields}))

    def say(self, phrase: str, **values: object) -> None:
        self.note(text=self.phrases(phrase, **values))

    def done(self, phrase: str, **values: object) -> None:
        self.note(text=self.phrases(phrase, **values), done=True)

    def ask(self, question: Question, phrase: str, **values: object) -> None:
        self.note(text=self.phrases(phrase, **values), asks=question)

    def bookings(self) -> list[Booking]:
        """The only ones that this guest may see or change."""
        return self.ledger.bookings.of_guest(self.context.guest.id)

    def with_staff(self) -> Request | Ticket | None:
        """What the conversation was last about, if that still waits for staff."""
        matter = self.state.get("with_staff") or ""
        if matter in self.state.get("open_requests", []):
            return self.ledger.requests.get(matter)
        ticket = self.ledger.tickets.find(matter) if matter else None
        return ticket if ticket and ticket.open else None

    def caused(self, entry: int | None) -> None:
        if entry is not None:
            self.update.setdefault("caused", []).append(entry)
