"""The inbox as cards on staff's phones: what each phone should show, and what a press or a reply does."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from hashlib import sha256
from itertools import islice
from typing import get_args

from guesthouse.desk.cards import unpaid_stays
from guesthouse.desk.home import Home
from guesthouse.desk.inbox import Inbox
from guesthouse.desk.outbox import Outbox
from guesthouse.desk.payments import Payments
from guesthouse.desk.views import UnpaidStay
from guesthouse.domain.channels import Reply, channel_title
from guesthouse.domain.errors import DeskError
from guesthouse.domain.imports import Clash
from guesthouse.domain.ledger import Decision, Request, Ticket, UrgentKind
from guesthouse.domain.requests import repriced, short_dates, summarise
from guesthouse.domain.text import one_line
from guesthouse.store.phone_cards import PhoneCard, PhoneCards
from guesthouse.text.words import data_file

Matter = Request | Ticket | Reply | Clash
# Telegram takes 4,096 UTF-16 units, and the status needs room.
_CARD_BYTES, _QUOTED, _QUOTES = 2 * 3600, 400, 3


@dataclass(frozen=True)
class CardUpdate:
    """A card to send, or with `message` one to edit. With no buttons it is finished."""

    item: str
    edition: str
    text: str
    status: str
    buttons: tuple[tuple[str, str], ...] = ()
    """Each label, with the data that `press` takes."""
    message: str | None = None


@dataclass(frozen=True)
class PhoneResult:
    words: str
    refused: bool = False
    guest: int | None = None
    """Who now has a job waiting to be run."""
    attachment: str | None = None
    """A guest's file that was asked for."""


def sentence(key: str, **values: object) -> str:
    return str(data_file("staff")["phones"][key]).format(**values)


class Phones:
    def __init__(self, home: Home, inbox: Inbox, outbox: Outbox, payments: Payments) -> None:
        self._home, self._inbox, self._outbox, self._payments = home, inbox, outbox, payments
        self._ledger, self._cards = home.ledger, PhoneCards(home.db)

    def changes(self, staff: str, rung: Collection[str], limit: int) -> list[CardUpdate]:
        """The most pressing. An unacknowledged urgent ticket is sent again, unless it was lately `rung`."""
        return list(islice(self._changes(staff, rung), limit))

    def shown(self, staff: str, change: CardUpdate, message: str) -> None:
        with self._home.db.transaction():
            if change.message is not None and change.buttons:
                self._cards.set_status(staff, message, change.status)
            elif change.message is not None:
                self._cards.retire(staff, message)
            elif matter := self._find(change.item):
                guest = None if isinstance(matter, Clash) else matter.guest
                self._cards.add(staff, message, guest, matter.id, change.edition, change.text, change.status)

    def press(self, data: str, by: str) -> PhoneResult:
        """Commits what the button says, if its card still shows the matter as it stands."""
        action, item, edition = [*data.split(":", 2), "", ""][:3]
        with self._home.db.transaction():
            if action == "open":
                return PhoneResult(sentence("opening"), attachment=item)
            match action, self._waiting(item, edition):
                case (("approve" | "decline"), Request() as request):
                    decision = Decision(action == "approve", None, by, "", self._home.now())
                    guest, _ = self._inbox.record_decision(item, decision, request.attempt)
                    return PhoneResult(self._ending(item), guest=guest)
                case "acknowledge", Ticket() as ticket:
                    if first := self._acknowledged(self._cards.live()).get((item, edition)):
                        return PhoneResult(sentence("acknowledged", by=first))
                    self._cards.acknowledge(item, edition, by)
                    summary = f"Acknowledged ticket {ticket.id}"
                    self._ledger.entries.add("acknowledged", ticket.id, summary, by=by, guest=ticket.guest)
                    return PhoneResult(sentence("acknowledged", by=by))
                case "record", Ticket() as ticket if stay := self._payable(ticket):
                    guest, _ = self._payments.commit(item, by, seen=stay)
                    return PhoneResult(sentence("recorded"), guest=guest)
                case "close", Ticket() | Clash():
                    self._inbox.close(item, by=by)
                case "send", Reply():
                    self._outbox.release(item, by=by)
                case "drop", Reply():
                    self._outbox.drop(item)
                case _:
                    raise DeskError(sentence("gone"))
            return PhoneResult(self._ending(item))

    def reply(self, staff: str, message: str, text: str, by: str) -> PhoneResult:
        """Answers the ticket on that card, or replaces the words of a reply that waits for review."""
        with self._home.db.transaction():
            if (card := self._cards.find(staff, message)) is None:
                raise DeskError(sentence("no_card"))
            matter = self._waiting(card.item)
            if isinstance(matter, Request | Clash):
                raise DeskError(sentence("use_buttons"))
            if isinstance(matter, Ticket):
                self._inbox.record_answer(matter.id, text, by=by)
            else:
                self._outbox.release(matter.id, by=by, text=text)
            guest = self._home.threads.guests.get(matter.guest)
            outcome = "answered" if self._home.channels.contacts.last_heard(matter.guest) else "no_channel"
            return PhoneResult(sentence(outcome, guest=guest.name if guest else ""), guest=matter.guest)

    def _changes(self, staff: str, rung: Collection[str]) -> Iterator[CardUpdate]:
        live = self._cards.live()
        requests, tickets = self._ledger.requests.undecided(), self._ledger.tickets.open()
        waiting: list[Matter] = [*requests, *tickets, *self._ledger.clashes.open()]
        waiting += self._home.channels.replies.in_states("review")
        matters = {(each.id, self._edition(each)): each for each in waiting}
        own = [card for card in live if card.staff == staff]
        newest, acknowledged = {(card.item, card.edition): card for card in own}, self._acknowledged(live)
        statuses = {key: sentence("acknowledged", by=by) for key, by in acknowledged.items()}

        def fresh(urgent: bool) -> Iterator[CardUpdate]:
            for key, matter in matters.items():
                again = urgent and key not in acknowledged and matter.id not in rung
                if _is_urgent(matter) == urgent and (key not in newest or again):
                    try:
                        text = self._text(matter)
                    except DeskError:  # It was settled just now.
                        continue
                    yield CardUpdate(
                        *key, text, statuses.get(key, ""), self._buttons(matter, key in acknowledged)
                    )

        yield from fresh(urgent=True)
        for card in own:
            key = card.item, card.edition
            edit = CardUpdate(*key, card.text, statuses.get(key, ""), message=card.message)
            if key not in matters or card is not newest[key]:
                yield replace(edit, status=self._ending(card.item))
            elif edit.status != card.status:
                yield replace(edit, buttons=self._buttons(matters[key], key in acknowledged))
        yield from fresh(urgent=False)

    @staticmethod
    def _acknowledged(cards: list[PhoneCard]) -> dict[tuple[str, str], str]:
        return {(card.item, card.edition): card.acknowledged_by for card in cards if card.acknowledged_by}

    def _find(self, item: str) -> Matter | None:
        ledger, replies = self._ledger, self._home.channels.replies
        return (
            ledger.requests.find(item)
            or ledger.tickets.find(item)
            or ledger.clashes.find(item)
            or replies.find(item)
        )

    def _payable(self, ticket: Ticket) -> UnpaidStay | None:
        """Where there is one stay and one sum, so that a button can record it."""
        stays = unpaid_stays(self._ledger, self._home.house, ticket)
        return stays[0] if len(stays) == 1 and stays[0].amount else None

    def _waiting(self, item: str, edition: str | None = None) -> Matter:
        matter, ending = self._find(item), self._ending(item)
        if matter is None or ending != sentence("replaced") or edition not in (None, self._edition(matter)):
            raise DeskError(ending)
        return matter

    def _edition(self, matter: Matter) -> str:
        """Changes with what staff must see before they act. That takes a new card: an edit is silent."""
        seen: object
        match matter:
            case Request():
                references = matter.bookings if matter.kind == "cancellation" else ()
                amount = repriced(matter, [self._ledger.bookings.get(each) for each in references]).amount
                seen = matter.attempt, amount, matter.words
            case Ticket():
                seen = matter.words, self._payable(matter)
            case Clash():
                seen = matter.stay
            case Reply():
                seen = matter.key
        # The time tells it from another with its number, after a backup has been restored.
        return sha256(repr((matter.at.timestamp(), seen)).encode()).hexdigest()[:12]

    def _ending(self, item: str) -> str:
        """What a card says once its buttons have gone. If its matter still waits, a newer card has them."""
        match self._find(item):
            case Request() as request if decision := self._ledger.requests.decision(request):
                summary = summarise(self._home.house, request, decision.amount)
                verdict = "approved" if decision.approved else "declined"
                verdict = request.state if request.state in ("failed", "reversed") else verdict
                return sentence(verdict, by=decision.by, time=f"{decision.at:%H:%M}", summary=summary)
            case (
                Request(state="withdrawn" | "shelved" as state) | Reply(state="dropped" | "shelved" as state)
            ):
                return sentence(state)
            case Ticket(open=False):
                closing = self._ledger.entries.about(item)[-1]
                return sentence("closed", by=closing.by, time=f"{closing.at:%H:%M}")
            case Reply(state="waiting" | "sent" | "failed") as reply:
                return sentence("rewritten", by=reply.by) if reply.by else sentence("released")
            case Request(state="open") | Ticket() | Reply() | Clash(open=True):
                return sentence("replaced")
        return sentence("gone")

    def _buttons(self, matter: Matter, acknowledged: bool) -> tuple[tuple[str, str], ...]:
        files: list[str] = []
        amount = ""
        if isinstance(matter, Ticket):
            actions = ["acknowledge" if _is_urgent(matter) and not acknowledged else "close"]
            theirs, words = self._home.channels.attachments.of_guest(matter.guest), "\n".join(matter.words)
            files = [each.id for each in theirs if f" {each.id}]" in words][-5:]
            if (stay := self._payable(matter)) and stay.amount:
                actions, amount = ["record", *actions], self._home.house.money(stay.amount)
        elif isinstance(matter, Clash):
            actions = ["close"]
        elif isinstance(matter, Request) and matter.offered_by and matter.effect is None:
            actions = ["decline"]  # Only the guest can take staff's counter-offer.
        else:
            actions = ["approve", "decline"] if isinstance(matter, Request) else ["send", "drop"]
        labels, edition = data_file("staff")["buttons"], self._edition(matter)
        return (
            *(
                (labels[action].format(amount=amount), f"{action}:{matter.id}:{edition}")
                for action in actions
            ),
            *((labels["open"].format(file=file), f"open:{file}") for file in files),
        )

    def _text(self, matter: Matter) -> str:
        if isinstance(matter, Reply):
            said = self._home.threads.messages.ending_at(matter.message, 2)
            heading = sentence("review", channel=channel_title(matter.channel))
            asked = [_quoted(each.english or each.text) for each in said if each.role == "guest"]
            lines = [
                f"{matter.id} · {matter.name}",
                *asked,
                "",
                heading,
                matter.text,
                "",
                sentence("rewrite"),
            ]
        else:
            card, money = self._inbox.card(matter.id), self._home.house.money
            lines = [
                f"{'🚨 ' if card.item.urgent else ''}{matter.id} · {card.item.guest}".rstrip(" ·"),
                data_file("staff")["tickets"][matter.kind]["title"]
                if isinstance(matter, Ticket)
                else card.item.summary,
                *map(_quoted, card.words[-_QUOTES:]),
                *(
                    sentence(
                        "booking",
                        booking=b,
                        dates=short_dates(b.stay),
                        paid=money(b.paid),
                        total=money(b.total),
                    )
                    for b in card.bookings[-8:]
                ),
                *([f"⚠️ {card.warning}"] if card.warning else []),
                "",
                *([card.rule] if not isinstance(matter, Ticket) or card.payable or card.item.urgent else []),
                *([sentence("answer")] if isinstance(matter, Ticket) else []),
            ]
        text = "\n".join(lines)
        shown = text.encode("utf-16-le")[:_CARD_BYTES].decode("utf-16-le", errors="ignore")
        return text if shown == text else sentence("cut", text=shown)


def _is_urgent(matter: Matter) -> bool:
    return isinstance(matter, Ticket) and matter.kind in get_args(UrgentKind)


def _quoted(words: str) -> str:
    """On one line, so that a guest cannot write what looks like a line of the card."""
    return f"“{one_line(words, _QUOTED)}”"
