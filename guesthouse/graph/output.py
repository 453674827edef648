"""Collects a node's state changes, and the notes from which the reply is put together."""

from collections.abc import Callable, Iterator
from datetime import date
from typing import Any, cast

from langgraph.runtime import Runtime

from guesthouse.domain.conversation import Role, with_original
from guesthouse.domain.ledger import Booking, Request, Ticket
from guesthouse.domain.stay import tonight
from guesthouse.domain.text import one_line
from guesthouse.graph.context import Context, recall
from guesthouse.graph.phrasebook import Phrasebook
from guesthouse.graph.state import Note, Part, Question, State, Update, slices_for
from guesthouse.text.diet import Diet

# The state's window on the transcript: so many messages, of so many characters.
_WINDOW, SHOWN = 4, 160


class NodeOutput:
    def __init__(self, state: State, runtime: Runtime[Context]) -> None:
        self.state = state
        self.store = runtime.store
        self.context = context = runtime.context
        self.guest = context.guest.id
        self.house = context.house
        self.ledger = context.ledger
        self.today: date = context.ledger.now().date()
        self.tonight: date = tonight(context.ledger.now())
        self.phrases = Phrasebook(context.house, state.get("language", "en"), self.today)
        self.part = -1
        self.update: Update = {}

    @property
    def words(self) -> str:
        """The guest's message, as staff should see it."""
        text, english = self.state["incoming"]["text"], self.state.get("english")
        return with_original(english, text) if english else text

    @property
    def diet(self) -> Diet:
        return recall(self.store, self.guest).diet

    def parts(self, node: str) -> Iterator[Part]:
        """The message's parts for this node. What is said meanwhile answers the part in hand."""
        for number in slices_for(self.state, node):
            self.part = number
            yield self.state["parts"][number]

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
        return self.ledger.bookings.of_guest(self.guest)

    def is_ahead(self, booking: Booking) -> bool:
        """Under way, or still to come."""
        return booking.status != "cancelled" and booking.stay.check_out >= self.today

    def stays_ahead(self) -> list[Booking]:
        return sorted(filter(self.is_ahead, self.bookings()), key=lambda booking: booking.stay.check_in)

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

    def record(self, role: Role, text: str, by: str | None, english: str | None) -> None:
        """Adds a message to the transcript, and to the state's window on it."""
        parent, window = self.state.get("last_message"), self.state.get("messages", [])
        message = self.context.threads.messages.add(self.guest, parent, role, text, by, english)
        line = {"role": role, "text": one_line(english or text, SHOWN)}
        self.set(last_message=message, messages=[*window, line][-_WINDOW:])


def node(work: Callable[[NodeOutput], None]) -> Callable[..., Update]:
    """Makes a LangGraph node, of the same name, out of a function that fills in a `NodeOutput`."""

    def run(state: State, runtime: Runtime[Context]) -> Update:
        work(out := NodeOutput(state, runtime))
        return out.update

    run.__name__ = work.__name__
    return run
