"""A node's pen: it gathers what the node has to say and to change, and files requests and tickets."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date
from typing import Any, cast

from guesthouse.domain.ledger import Ask, Booking, Request, Ticket, TicketKind
from guesthouse.domain.requests import summarise
from guesthouse.graph.context import Context
from guesthouse.graph.phrasebook import Phrasebook
from guesthouse.graph.state import Note, Part, Question, State, Update
from guesthouse.ledger import holds

# How alike in meaning two messages must be to be one matter.
_SAME_MATTER: dict[TicketKind, float] = {"emergency": -1, "person": -1, "complaint": 0.5, "question": 0.85}


class Clerk:
    def __init__(self, state: State, context: Context) -> None:
        self.state = state
        self.context = context
        self.house = context.house
        self.ledger = context.ledger
        self.today: date = context.ledger.now().date()
        self.voice = Phrasebook(context.house, state["language"], self.today)
        self.part = -1
        self.update: Update = {}

    def parts(self, route: str) -> Iterator[Part]:
        """The message's parts on this route. What is said meanwhile answers the part in hand."""
        for number, part in enumerate(self.state["parts"]):
            if part["route"] == route and not part.get("unsure") and not part.get("about_stay"):
                self.part = number
                yield part

    def set(self, **values: Any) -> None:
        self.update |= values
        self.state = cast(State, {**self.state, **values})

    def note(self, **fields: Any) -> None:
        self.update.setdefault("notes", []).append(cast(Note, {"part": self.part, **fields}))

    def say(self, phrase: str, **values: object) -> None:
        self.note(text=self.voice(phrase, **values))

    def ask(self, question: Question, phrase: str, **values: object) -> None:
        self.note(text=self.voice(phrase, **values), asks=question)

    def bookings(self) -> list[Booking]:
        """The only ones that this guest may see or change."""
        return self.ledger.bookings.of_guest(self.context.guest.id)

    def caused(self, entry: int | None) -> None:
        if entry is not None:
            self.update.setdefault("caused", []).append(entry)

    def report(self, request: Request) -> None:
        """Tells the guest where the request stands, and makes it part of this branch."""
        self.update.setdefault("open_requests", {})[request.id] = request.state == "open"
        self.caused(self.ledger.entries.about(request.id)[0].number)
        self.caused(request.effect)
        self.note(request=request.id)

    def already_asked(self, signature: str) -> bool:
        """Reports a request for the same thing that still waits, or that another run has carried out.

        This is what lets a step be replayed, after a crash or a fork, without paying twice.
        """
        for request in self.ledger.requests.like(self.context.guest.id, signature):
            if request.state == "open" or (request.effect is not None and not self._on_this_branch(request)):
                if request.state == "open":
                    self.ledger.requests.add_words(request, self.state["incoming"]["text"])
                self.report(request)
                return True
        return False

    def file(self, ask: Ask, hold: Callable[[], Sequence[str]] | None = None) -> Request:
        """Opens a request. One that another branch made for the same thing gets a new attempt instead."""
        guest = self.context.guest.id
        with self.ledger.transaction():
            for request in self.ledger.requests.like(guest, ask.signature):
                same = (request.terms, request.amount) == (ask.terms, ask.amount)
                if same and not self._on_this_branch(request):
                    holds.reopen(self.ledger, self.house, request)
                    return self.ledger.requests.get(request.id)
            bookings = hold() if hold else [ask.booking] if ask.booking else []
            request = self.ledger.requests.add(guest, ask, bookings)
            self.ledger.entries.add(
                "asked", request.id, summarise(self.house, request), by="guest", guest=guest
            )
            return request

    def withdraw(self, request_id: str) -> bool:
        """False if staff have decided it first."""
        with self.ledger.transaction():
            request = self.ledger.requests.get(request_id)
            if self.ledger.requests.decision(request) or request.effect is not None:
                return False
            if request.state == "open":
                holds.close(self.ledger, self.house, request, "withdrawn", by="guest")
        self.update.setdefault("open_requests", {})[request_id] = False
        return True

    def open_ticket(self, kind: TicketKind, words: str) -> bool:
        """False if the words joined an open ticket that the guest has been told of."""
        guest = self.context.guest.id
        ticket = self._same_matter(kind, words)
        with self.ledger.transaction():
            ticket = ticket and self.ledger.tickets.find(ticket.id)
            if ticket and ticket.open:
                self.ledger.tickets.join(ticket, words)
                self.caused(self.ledger.entries.about(ticket.id)[0].number)
                return not self._on_this_branch(ticket)
            number = self.ledger.tickets.add(guest, kind, words)
            undo: dict[str, Any] | None = None if kind == "emergency" else {}
            summary = f"{kind.capitalize()} ticket {number}"
            self.caused(
                self.ledger.entries.add("ticket", number, summary, by="guest", guest=guest, undo=undo)
            )
            return True

    def _same_matter(self, kind: TicketKind, words: str) -> Ticket | None:
        tickets = self.ledger.tickets.newest_open(self.context.guest.id, kind, 10)
        if not tickets:
            return None
        new, *earlier = self.context.readers().encoder.encode(
            [words, *(ticket.words[0] for ticket in tickets)]
        )
        likeness, position = max((float(new @ vector), position) for position, vector in enumerate(earlier))
        return tickets[position] if likeness >= _SAME_MATTER[kind] else None

    def _on_this_branch(self, record: Request | Ticket) -> bool:
        caused = {*self.context.caused_before(), *self.state.get("caused", [])}
        return self.ledger.entries.about(record.id)[0].number in caused
