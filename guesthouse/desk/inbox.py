"""What waits for staff, and their answers to it."""

from decimal import Decimal

from guesthouse.desk import cards
from guesthouse.desk.conversations import branch_of, message_job, staff_name
from guesthouse.desk.home import Home
from guesthouse.desk.queue import JobQueue
from guesthouse.desk.views import Card, InboxItem, Turn
from guesthouse.domain.conversation import accepted_text
from guesthouse.domain.errors import DeskError
from guesthouse.domain.ledger import Decision, Request, Ticket
from guesthouse.domain.requests import check_amount, repriced, summarise
from guesthouse.domain.text import LANGUAGES, one_line
from guesthouse.text.masking import mask_cards

_MESSAGES_SHOWN = 8
_NO_LONGER_OPEN = {
    "shelved": "belongs to a branch that is not current. Switch to that branch to decide it",
    "withdrawn": "was withdrawn by the guest",
    "reversed": "was reversed by a fork",
}


def staff_note(note: str) -> str:
    return mask_cards(accepted_text(note)) if note.strip() else ""


class Inbox:
    def __init__(self, home: Home, queue: JobQueue) -> None:
        self._home, self._queue, self._ledger = home, queue, home.ledger

    def items(self) -> list[InboxItem]:
        """Urgent first, then the oldest."""
        house, requests, tickets = (
            self._home.house,
            map(self._repriced, self._ledger.requests.undecided()),
            self._ledger.tickets.open(),
        )
        names = self._home.threads.guests.names()
        items = [cards.request_item(house, request, names.get(request.guest, "")) for request in requests]
        items += [cards.ticket_item(ticket, names.get(ticket.guest, "")) for ticket in tickets]
        return sorted(items, key=lambda item: (not item.urgent, item.at))

    def card(self, item: str) -> Card:
        if self._ledger.tickets.find(item):
            ticket = self._open_ticket(item)
            name, threads = self._name(ticket.guest), self._home.threads
            tip = threads.history.step(branch_of(self._home, self._home.guest(name), None).tip)
            said = threads.messages.ending_at(tip.message if tip else None, _MESSAGES_SHOWN)
            return cards.ticket_card(self._ledger, ticket, name, said)
        request = self._undecided(item)
        return cards.request_card(self._ledger, self._home.house, request, self._name(request.guest))

    def decide(
        self,
        request: str,
        *,
        approved: bool,
        by: str,
        amount: Decimal | None = None,
        note: str = "",
        attempt: int | None = None,
    ) -> Turn:
        """Resumes the interrupt. The guest is told the outcome, and the note."""
        return self._queue.finish(*self.record_decision(request, approved, by, amount, note, attempt))

    def record_decision(
        self,
        request_id: str,
        approved: bool,
        by: str,
        amount: Decimal | None,
        note: str,
        attempt: int | None = None,
    ) -> tuple[int, int]:
        """The ledger picks the winner, with no wait for the guest's lock. Returns the guest and the job."""
        house, by, note = self._home.house, staff_name(by), staff_note(note)
        with self._ledger.transaction():
            request = self._undecided(request_id)
            if attempt not in (None, request.attempt):
                raise DeskError(f"{request.id} has been asked afresh since you opened it. Open it again.")
            if request.effect is not None:
                self._check_against_what_stands(request, approved, amount)
                amount = request.granted
            elif approved:
                amount = request.amount if amount is None else amount
                booking = self._ledger.bookings.get(request.bookings[0]) if request.bookings else None
                check_amount(house, request, booking, amount)
            decision = Decision(approved, amount if approved else None, by, note, self._ledger.now())
            self._ledger.requests.decide(request, decision)
            verdict = "approved" if approved else "declined"
            summary = f"{by} {verdict} {request.id}: {summarise(house, request, decision.amount)}"
            details = {"request": request.id, "attempt": request.attempt, "summary": summary}
            return request.guest, self._home.threads.jobs.add(request.guest, "decision", details)

    def answer(self, ticket_id: str, text: str, *, by: str, guide: str | None = None) -> Turn:
        """Sends the answer and closes the ticket. With a guide, the next guest who asks gets it too."""
        job = message_job("staff", text, staff_name(by))
        with self._ledger.transaction():
            ticket = self._open_ticket(ticket_id)
            if guide is not None:
                self.teach(guide, ticket.words[0], text)
            self._close(ticket, "Answered", by, "")
            number = self._home.threads.jobs.add(ticket.guest, "message", job)
        return self._queue.finish(ticket.guest, number)

    def close(self, ticket_id: str, *, by: str, note: str = "") -> None:
        """Closes the ticket, and tells the guest nothing."""
        with self._ledger.transaction():
            self._close(self._open_ticket(ticket_id), "Closed", by, staff_note(note))

    def teach(self, guide: str, question: str, answer: str) -> str:
        """Saves a fact to a guide, and returns its id."""
        from guesthouse.files.house.guides import teach
        from guesthouse.text.languages import detect_language

        question, answer = mask_cards(accepted_text(question)), mask_cards(accepted_text(answer))
        language = detect_language(answer)
        return teach(self._home.taught, guide, question, answer, language if language in LANGUAGES else "en")

    def _check_against_what_stands(self, request: Request, approved: bool, amount: Decimal | None) -> None:
        if not approved or amount not in (None, request.granted):
            raise DeskError(
                f"{request.id} already stands ({summarise(self._home.house, request, request.granted)}). "
                "Approve it as it is, or fork again at this checkpoint with --reverse to undo it."
            )

    def _undecided(self, request_id: str) -> Request:
        request = self._ledger.requests.find(request_id)
        if request is None and (ticket := self._ledger.tickets.find(request_id)):
            raise DeskError(
                f"{ticket.id} is a ticket, which needs an answer: `guesthouse answer {ticket.id} TEXT`."
            )
        if request is None:
            raise DeskError(
                f"There is no request {one_line(request_id, 40)!r}. `guesthouse inbox` lists them."
            )
        if request.state in _NO_LONGER_OPEN:
            raise DeskError(f"{request.id} {_NO_LONGER_OPEN[request.state]}.")
        if decision := self._ledger.requests.decision(request):
            verdict = "approved" if decision.approved else "declined"
            raise DeskError(
                f"{request.id} was already {verdict} by {decision.by} at {decision.at:%H:%M on %Y-%m-%d}."
            )
        return self._repriced(request)

    def _repriced(self, request: Request) -> Request:
        references = request.bookings if request.kind == "cancellation" else ()
        return repriced(request, [self._ledger.bookings.get(reference) for reference in references])

    def _open_ticket(self, ticket_id: str) -> Ticket:
        ticket = self._ledger.tickets.find(ticket_id)
        if ticket is None:
            raise DeskError(f"There is no ticket {one_line(ticket_id, 40)!r}. `guesthouse inbox` lists them.")
        if not ticket.open:
            raise DeskError(
                f"{ticket.id} was already closed by {self._ledger.entries.about(ticket.id)[-1].by}."
            )
        return ticket

    def _close(self, ticket: Ticket, how: str, by: str, note: str) -> None:
        self._ledger.tickets.close(ticket.id)
        summary = f"{how} ticket {ticket.id}"
        self._ledger.entries.add(
            "closed", ticket.id, summary, by=staff_name(by), note=note, guest=ticket.guest
        )

    def _name(self, guest_id: int) -> str:
        guest = self._home.threads.guests.get(guest_id)
        return guest.name if guest else ""
