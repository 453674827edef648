"""Replies on their way to a channel: writing them, staff's review, and what the sender reports back."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from guesthouse.desk.home import Home, not_found
from guesthouse.desk.views import Turn
from guesthouse.domain.channels import Reply, ReplyState, channel_title
from guesthouse.domain.conversation import Job, accepted_name, accepted_text
from guesthouse.domain.errors import BusyError, DeskError
from guesthouse.domain.ledger import RULE, TicketKind
from guesthouse.domain.text import one_line
from guesthouse.graph.phrasebook import Phrasebook
from guesthouse.text.masking import mask_cards

# About 20 hours at the longest back-off, so that every try is inside the day for which LINE knows its key.
MOST_ATTEMPTS = 1200
_MOST_WORDS, _LOCK_TRIES = 20, 5
_OVERTAKEN = "A later reply has gone, so this one may be out of date."
_SETTLED = {
    "waiting": "{id} is already on its way.",
    "sent": "{id} has already been sent.",
    "dropped": "{id} has been dropped.",
    "shelved": "{id} belongs to a branch that is not current. Switch to that branch first.",
}


def phrasebook(home: Home, language: str) -> Phrasebook:
    return Phrasebook(home.house, language, home.now().date())


def tell_staff(home: Home, guest: int, kind: TicketKind, words: str) -> None:
    """A guest has one open ticket of the kind, and it stops growing."""
    ledger = home.ledger
    if not (tickets := ledger.tickets.newest_open(guest, kind, 1)):
        number = ledger.tickets.add(guest, kind, words)
        ledger.entries.add("ticket", number, f"{kind.capitalize()} ticket {number}", by=RULE, guest=guest)
    elif len(tickets[0].words) < _MOST_WORDS:
        ledger.tickets.join(tickets[0], words)


class Outbox:
    def __init__(self, home: Home) -> None:
        self._home, self._channels, self._replies = home, home.channels, home.channels.replies

    # For the queue and forks, inside their transactions.

    def write(self, job: Job, turn: Turn, message: int | None) -> None:
        """To the contact who wrote, or else the one last heard from. A guest with none has no outbox."""
        if (contact := self._channels.contacts.last_heard(job.guest)) is None:
            return
        if job.kind == "fork":
            for later in self._home.threads.jobs.of_guest(job.guest):
                if "contact" not in later.details:
                    self._home.threads.jobs.update(later, {**later.details, "forked": True})
        if not turn.reply:
            return
        incoming = job.details.get("incoming", {})
        by = incoming.get("by") if incoming.get("role") == "staff" else None
        numbers = phrasebook(self._home, turn.language).emergency_numbers()
        urgent = "emergency" in turn.routes or (bool(numbers) and numbers in turn.reply)
        # The guest did not ask for a fork's reply, nor for one to words that staff typed in their name.
        unasked = job.kind == "fork" or "forked" in job.details
        typed = incoming.get("role") == "guest" and "contact" not in job.details
        offered = job.details.get("notice", {}).get("about") == "offered"
        at_once = urgent or offered or by is not None or (self.mode() == "auto" and not typed)
        state: ReplyState = "waiting" if at_once and not unasked else "review"
        to = job.details.get("contact", contact.id)
        self._replies.add(to, turn.reply, turn.language, state, message=message, by=by, urgent=urgent)

    def withheld_last(self, guest: int) -> bool:
        """Whether the conversation ends in a reply that was kept from the guest, or that staff reworded."""
        tip = next(branch.tip for branch in self._home.threads.guests.branches(guest) if branch.current)
        return any(
            reply.message == last.id
            and (reply.state in ("review", "dropped", "failed") or (reply.by and last.role == "assistant"))
            for last in self._home.threads.messages.at(tip, 1)
            for reply in self._replies.of_guest(guest, last.id)
        )

    def follow_branch(self, guest: int, tip: str | None) -> None:
        """Unsent replies are shelved with their branch, and come back with it for review."""
        unsent = [r for r in self._replies.of_guest(guest) if r.state in ("review", "waiting", "shelved")]
        current = {message.id for message in self._home.threads.messages.at(tip)} if unsent else set()
        for reply in unsent:
            if reply.message in current and reply.state == "shelved":
                self._replies.mark(reply, "review")
            elif reply.message not in current and not (reply.urgent and reply.state == "waiting"):
                self._replies.mark(reply, "shelved")

    # For staff.

    def mode(self) -> str:
        """That of the last `serve`, so that a terminal without the variable does as the server does."""
        return self._channels.setting("replies") or self._home.settings.replies

    def unsent(self) -> list[Reply]:
        """Oldest first."""
        return self._replies.in_states("review", "waiting", "failed")

    def of_guest(self, name: str, from_message: int = 0) -> list[Reply]:
        return self._replies.of_guest(self._home.guest(name).id, from_message)

    def sent_since(self, name: str, checkpoint: str | None) -> list[Reply]:
        """What the guest has been sent since the checkpoint, on any branch."""
        kept = {message.id for message in self._home.threads.messages.at(checkpoint)}
        later = self.of_guest(name, max(kept, default=0))
        return [reply for reply in later if reply.state == "sent" and reply.message not in kept]

    def release(self, reply_id: str, *, by: str, text: str | None = None) -> Reply:
        """Sends one that waits for review, has failed or was dropped. New words go as staff's own."""
        by = mask_cards(accepted_name(by, "member of staff"))
        with self._home.db.transaction():
            reply = self._in_state(reply_id, "review", "failed", "dropped")
            words = reply.text if text is None else mask_cards(accepted_text(text))
            self._replies.release(reply, words, reply.by if words == reply.text else by)
            return self._in_state(reply_id, "waiting")

    def drop(self, reply_id: str) -> Reply:
        with self._home.db.transaction():
            self._replies.mark(self._in_state(reply_id, "review", "failed", "waiting"), "dropped")
            return self._in_state(reply_id, "dropped")

    # For the sender.

    @contextmanager
    def sending(self) -> Iterator[None]:
        """Held by the one process that sends."""
        with ExitStack() as held:
            # A terminal holds the lock for an instant when it looks for a server.
            for _ in range(_LOCK_TRIES):
                with suppress(BusyError):
                    held.enter_context(self._channels.lock())
                    break
                time.sleep(0.02)
            else:
                raise BusyError("`guesthouse serve` is already running for this house. Stop it first.")
            self._channels.set_setting("replies", self._home.settings.replies)
            yield

    def is_served(self) -> bool:
        with suppress(BusyError), self._channels.lock():
            return False
        return True

    def due(self) -> list[Reply]:
        """The next for each contact. Only emergency numbers pass an earlier reply."""
        first: dict[int, Reply] = {}
        for reply in sorted(self._replies.in_states("waiting"), key=lambda reply: not reply.urgent):
            first.setdefault(reply.contact, reply)
        return list(first.values())

    def wording(self, reply: Reply) -> str:
        """Staff's words are marked, and the first reply that reaches a contact says who is answering."""
        phrases = phrasebook(self._home, reply.language)
        text = phrases("channel.staff", words=reply.text) if reply.by else reply.text
        if self._replies.any_sent(reply.contact):
            return text
        notice = phrases("channel.assistant", house=self._home.house.name)
        return f"{text}\n\n{notice}" if reply.urgent else f"{notice}\n\n{text}"

    def sent(self, reply: Reply, wording: str, external_id: str | None = None) -> None:
        with self._home.db.transaction():
            # The service's word that it failed can overtake its answer to the request.
            if (now := self._replies.find(reply.id)) and now.state != "failed":
                self._replies.sent(reply, wording, external_id)
                self._replies.note_on_earlier_in_review(reply, _OVERTAKEN)

    def not_sent(self, reply: Reply, problem: str, *, retry: bool) -> None:
        with self._home.db.transaction():
            if (now := self._replies.find(reply.id)) and now.state == "waiting":
                self._replies.tried(now, problem := one_line(problem, 200))
                if not retry or now.attempts + 1 >= MOST_ATTEMPTS:
                    self._fail(now, problem)

    def bounced(self, channel: str, identifier: str, problem: str) -> None:
        """The service took the reply, and later says that it failed, naming its id there or its key."""
        with self._home.db.transaction():
            reply = self._replies.known_as(channel, identifier)
            if reply and reply.state in ("sent", "waiting"):
                self._fail(reply, one_line(problem, 200))

    def _fail(self, reply: Reply, problem: str) -> None:
        self._replies.mark(reply, "failed", problem)
        words = f"{reply.id}, {channel_title(reply.channel)}: {problem} “{one_line(reply.text, 200)}”"
        tell_staff(self._home, reply.guest, "delivery", words)

    def _in_state(self, reply_id: str, *states: ReplyState) -> Reply:
        if (reply := self._replies.find(reply_id)) is None:
            raise not_found("reply", reply_id, listed_by="outbox")
        if reply.state not in states:
            raise DeskError(_SETTLED[reply.state].format(id=reply.id))
        return reply
