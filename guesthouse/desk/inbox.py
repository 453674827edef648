"""What waits for staff, and their decisions and answers."""

from decimal import Decimal
from typing import get_args

from guesthouse.desk import cards
from guesthouse.desk.conversations import message_job, ready_replies, staff_name, staff_note
from guesthouse.desk.home import Home, not_found
from guesthouse.desk.queue import JobQueue
from guesthouse.desk.views import Card, InboxItem, Turn
from guesthouse.domain.conversation import accepted_text
from guesthouse.domain.errors import DeskError
from guesthouse.domain.imports import Clash
from guesthouse.domain.ledger import Decision, Request, RequestKind, Ticket, TicketKind
from guesthouse.domain.requests import check_amount, most_allowed, repriced, summarise
from guesthouse.domain.text import LANGUAGES
from guesthouse.text.masking import mask_cards
from guesthouse.text.words import data_file

TOPICS = sorted({*get_args(RequestKind), *get_args(TicketKind), "calendar"} - {"lockout"})
_MESSAGES_SHOWN = 8
_NO_LONGER_OPEN = {
    "shelved": "belongs to a branch that is not current. Switch to that branch to decide it",
    "withdrawn": "was withdrawn by the guest",
    "reversed": "was reversed by a fork",
}


class Inbox:
    def __init__(self, home: Home, queue: JobQueue) -> None:
        self._home, self._queue, self._ledger = home, queue, home.ledger

    def items(self) -> list[InboxItem]:
        """Emergencies first, then what else is urgent, then what is due soonest."""
        requests, tickets = self._ledger.requests.undecided(), self._ledger.tickets.open()
        house, names = self._home.house, self._home.threads.guests.names()
        items = [
            cards.request_item(self._ledger, house, self._repriced(each), names.get(each.guest, ""))
            for each in requests
        ]
        items += [cards.ticket_item(self._ledger, each, names.get(each.guest, "")) for each in tickets]
        items += map(cards.clash_item, self._ledger.clashes.open())
        now = self._home.now()
        return sorted(items, key=lambda i: (i.topic != "emergency", not i.urgent, cards.due(i, now), i.at))

    def card(self, item: str) -> Card:
        if clash := self._open_clash(item):
            return cards.clash_card(self._ledger, clash)
        if self._ledger.tickets.find(item):
            return self._ticket_card(self._open_ticket(item))
        return self._request_card(self.undecided(item))

    def ticket(self, ticket_id: str) -> Card:
        """The card of one that can be answered."""
        return self._ticket_card(self._open_ticket(ticket_id))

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
        decision = Decision(approved, amount, by, note, self._home.now())
        return self._queue.finish(*self.record_decision(request, decision, attempt))

    def record_decision(self, request_id: str, said: Decision, attempt: int | None = None) -> tuple[int, int]:
        """The ledger picks the winner, with no wait for the guest's lock. Returns the guest and the job."""
        house, by, note = self._home.house, staff_name(said.by), staff_note(said.note)
        approved, amount = said.approved, said.amount
        with self._ledger.transaction():
            request = self.undecided(request_id)
            if attempt not in (None, request.attempt):
                raise DeskError(f"{request.id} has been asked afresh since you opened it. Open it again.")
            if request.effect is not None:
                self._check_against_what_stands(request, approved, amount)
                amount = request.granted
            elif approved and request.offered_by:
                raise DeskError(
                    f"{request.id} is staff's offer, and only the guest's yes confirms it. "
                    "Decline it to take it back, or offer again."
                )
            elif approved:
                amount = request.amount if amount is None else amount
                booking = self._ledger.bookings.get(request.bookings[0]) if request.bookings else None
                check_amount(house, request, booking, amount)
            decision = Decision(approved, amount if approved else None, by, note, said.at)
            self._ledger.requests.decide(request, decision)
            verdict = "approved" if approved else "declined"
            summary = f"{by} {verdict} {request.id}: {summarise(house, request, decision.amount)}"
            details = {"request": request.id, "attempt": request.attempt, "summary": summary}
            return request.guest, self._home.threads.jobs.add(request.guest, "decision", details)

    def answer(self, ticket_id: str, text: str, *, by: str, guide: str | None = None) -> Turn:
        """Sends the answer and closes the ticket. With a guide, the next guest who asks gets it too."""
        return self._queue.finish(*self.record_answer(ticket_id, text, by=by, guide=guide))

    def record_answer(
        self, ticket_id: str, text: str, *, by: str, guide: str | None = None
    ) -> tuple[int, int]:
        """Commits it, with no wait for the guest's lock. Returns the guest and the job."""
        job = message_job("staff", text, staff_name(by))
        with self._ledger.transaction():
            ticket = self._open_ticket(ticket_id)
            if guide is not None:
                self.teach(guide, ticket.words[0], text)
            self._close(ticket, "Answered", by, "")
            return ticket.guest, self._home.threads.jobs.add(ticket.guest, "message", job)

    def close(self, ticket_id: str, *, by: str, note: str = "") -> None:
        """Closes the ticket, and tells the guest nothing."""
        with self._ledger.transaction():
            if clash := self._open_clash(ticket_id):
                by, note = staff_name(by), staff_note(note)
                self._ledger.clashes.close(clash)
                self._ledger.entries.add("closed", clash.id, f"Closed clash {clash.id}", by=by, note=note)
            else:
                self._close(self._open_ticket(ticket_id), "Closed", by, staff_note(note))

    def teach(self, guide: str, question: str, answer: str) -> str:
        """Saves a fact to a guide, and returns its id."""
        from guesthouse.files.house.guides import teach
        from guesthouse.text.languages import detect_language

        question, answer = mask_cards(accepted_text(question)), mask_cards(accepted_text(answer))
        language = detect_language(answer)
        return teach(self._home.taught, guide, question, answer, language if language in LANGUAGES else "en")

    def _ticket_card(self, ticket: Ticket) -> Card:
        guest = self._home.guest(self._name(ticket.guest))
        stays = cards.unpaid_stays(self._ledger, self._home.house, ticket)
        return Card(
            payable=stays,
            warning=data_file("staff")["payments"]["recorded"] if any(each.paid for each in stays) else None,
            item=cards.ticket_item(self._ledger, ticket, guest.name),
            words=ticket.words,
            bookings=tuple(b for b in self._ledger.bookings.of_guest(guest.id) if b.status != "cancelled"),
            rule=data_file("staff")["tickets"][ticket.kind]["advice"],
            ready=ready_replies(self._home, guest),
            teachable=ticket.kind == "question",
            conversation=tuple(self._home.threads.messages.at(self._home.branch(guest).tip, _MESSAGES_SHOWN)),
        )

    def _request_card(self, request: Request) -> Card:
        house, bookings = self._home.house, tuple(map(self._ledger.bookings.get, request.bookings))
        limit, rule = house.money(house.refunds.automatic_limit), data_file("staff")["requests"][request.kind]
        if "deposit" in request.terms:
            rule = data_file("staff")["requests"]["keeps_deposit"]
        if request.offered_by:
            rule = data_file("staff")["counters"]["rule"]
        return Card(
            offered=bool(request.offered_by) and request.effect is None,
            item=cards.request_item(self._ledger, house, request, self._name(request.guest)),
            words=tuple(request.words.splitlines()),
            bookings=bookings,
            rule=rule.format(limit=limit, hours=house.hold_hours, percent=request.terms.get("percent")),
            attempt=request.attempt,
            most=most_allowed(request, next(iter(bookings), None)),
            warning=cards.request_warning(self._ledger, house, request, bookings),
        )

    def _check_against_what_stands(self, request: Request, approved: bool, amount: Decimal | None) -> None:
        if not approved or amount not in (None, request.granted):
            raise DeskError(
                f"{request.id} already stands ({summarise(self._home.house, request, request.granted)}). "
                "Approve it as it is, or fork again at this checkpoint with --reverse to undo it."
            )

    def undecided(self, request_id: str) -> Request:
        request = self._ledger.requests.find(request_id)
        if request is None and (ticket := self._ledger.tickets.find(request_id)):
            raise DeskError(
                f"{ticket.id} is a ticket, which needs an answer: `guesthouse answer {ticket.id} TEXT`."
            )
        if clash := self._ledger.clashes.find(request_id):
            raise DeskError(f"{clash.id} is a calendar's clash. Move or cancel a stay, or close it.")
        if request is None:
            raise not_found("request", request_id, listed_by="inbox")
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

    def _open_clash(self, typed: str) -> Clash | None:
        """None where it is no clash's id."""
        clash = self._ledger.clashes.find(typed)
        if clash and not clash.open:
            raise DeskError(f"{clash.id} was already closed.")
        return clash

    def _open_ticket(self, ticket_id: str) -> Ticket:
        ticket = self._ledger.tickets.find(ticket_id)
        if clash := self._ledger.clashes.find(ticket_id):
            raise DeskError(f"{clash.id} is a calendar's clash, with no guest to answer. Close it instead.")
        if ticket is None:
            raise not_found("ticket", ticket_id, listed_by="inbox")
        if not ticket.open:
            closing = self._ledger.entries.about(ticket.id)[-1]
            raise DeskError(f"{ticket.id} was already closed by {closing.by}.")
        return ticket

    def _close(self, ticket: Ticket, how: str, by: str, note: str) -> None:
        self._ledger.tickets.close(ticket.id)
        summary, by = f"{how} ticket {ticket.id}", staff_name(by)
        self._ledger.entries.add("closed", ticket.id, summary, by=by, note=note, guest=ticket.guest)

    def _name(self, guest_id: int) -> str:
        guest = self._home.threads.guests.get(guest_id)
        return guest.name if guest else ""
