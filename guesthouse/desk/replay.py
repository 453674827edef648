"""Running a real conversation again on a scratch copy, with today's guides, rules, learning and model."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from guesthouse.desk.conversations import Conversations
from guesthouse.desk.counter_offers import CounterOffers
from guesthouse.desk.home import TAUGHT, Home, database_path
from guesthouse.desk.inbox import Inbox
from guesthouse.desk.queue import JobQueue
from guesthouse.desk.views import Turn
from guesthouse.domain.conversation import MAX_MESSAGE, Guest, Message
from guesthouse.domain.errors import DeskError, StorageError
from guesthouse.domain.ledger import Entry, Request
from guesthouse.domain.requests import stay_in
from guesthouse.files.disk import write_privately
from guesthouse.files.house.folder import HOUSE_FILE
from guesthouse.files.house.guides import GUIDES, guide_files
from guesthouse.ledger.effects import as_it_was
from guesthouse.store import rewinding


@dataclass(frozen=True)
class ReplayedTurn:
    kind: str
    """message, decision or offer."""
    said: str
    """The guest's message, or what staff did."""
    before: str
    after: str
    routes_before: tuple[str, ...]
    routes_after: tuple[str, ...]
    differs: bool


@dataclass(frozen=True)
class Replay:
    guest: str
    branch: str
    model: str | None
    turns: tuple[ReplayedTurn, ...]
    differing: int
    notices: tuple[str, ...]
    """Why the model took no part, or what went wrong on the way."""


@dataclass
class _Event:
    """A message, or staff's word on a request, with the reply that it had."""

    message: Message
    said: str
    reply: str = ""
    routes: tuple[str, ...] = ()
    entry: Entry | None = None
    """The decision or the offer."""
    entries: list[int] = field(default_factory=list)


class Replays:
    def __init__(self, home: Home, queue: JobQueue) -> None:
        self._home, self._queue = home, queue

    def run(
        self, name: str, branch: str | None = None, progress: Callable[[int, int], bool] = lambda *_: True
    ) -> Replay:
        """Changes nothing and sends nothing. `progress` is told of each turn, and stops it with False."""
        guest = self._home.guest(name)
        chosen = self._home.branch(guest, branch)
        if not (events := self._events(chosen.tip)):
            raise DeskError(f"{guest.name} has written nothing yet, so there is nothing to replay.")
        turns, notices = [], [self._home.house_notice]
        with self._scratch() as (home, queue):
            rerun = _ReplayRun(self._home, home, queue, guest, events)
            for number, event in enumerate(events, start=1):
                if not progress(number, len(events)):
                    break
                turn = rerun.play(event)
                notices += turn.notices if turn else []
                if event.entry or event.message.role == "guest":
                    turns.append(_compared(event, turn))
            status = queue.engine.status()
        notices += [status.model_notice, status.encoder_notice]
        told = tuple(dict.fromkeys(filter(None, notices)))
        return Replay(
            guest.name, chosen.name, status.model, tuple(turns), sum(t.differs for t in turns), told
        )

    def _events(self, tip: str | None) -> list[_Event]:
        """From the transcript and our own index, so that pruned turns count too."""
        history, entries = self._home.threads.history, self._home.ledger.entries
        messages, seen = self._home.threads.messages.at(tip), set[int]()
        events: list[_Event] = []
        for turn in reversed(history.turns_back(tip)):
            step, result = history.step(turn.checkpoint), history.result(turn.id)
            assert step
            said = [message for message in messages if message.id <= (step.message or 0)]
            messages = messages[len(said) :]
            caused = entries.numbered(set(step.caused) - seen)
            seen.update(step.caused)
            ran = {node for each in history.of_turn(turn.id) for node in each.ran}
            routes = tuple(result.get("routes", ()))
            for message in said:
                if caused and ("settle" in ran or (caused[-1].kind == "offered" and not routes)):
                    events.append(_Event(message, turn.summary, message.text, entry=caused[-1]))
                elif message.role != "assistant":
                    events.append(_Event(message, message.text, entries=[each.number for each in caused]))
                elif routes and events and events[-1].message.role == "guest":
                    events[-1].reply, events[-1].routes = message.text, routes
                    events[-1].entries += [each.number for each in caused]
        return events

    @contextmanager
    def _scratch(self) -> Iterator[tuple[Home, JobQueue]]:
        real, live = self._home.settings, self._queue.loaded
        files = guide_files(real.home / TAUGHT / GUIDES)
        if not self._home.is_sample:
            files = [real.home / HOUSE_FILE, *guide_files(real.home / GUIDES)]
        with ExitStack() as opened:
            folder = Path(opened.enter_context(TemporaryDirectory(prefix="guesthouse-replay-")))
            for path in files:
                write_privately(folder / path.relative_to(real.home), path.read_bytes())
            self._home.db.copy(database_path(folder))
            settings = replace(real.scratch(folder), model=live.keeper.wanted if live else real.model)
            opened.callback((home := Home(settings)).close)
            opened.callback((queue := JobQueue(home)).close)
            if live:
                queue.engine.share_encoder(live)
            yield home, queue


class _ReplayRun:
    """Sends a guest's messages again, to a scratch copy whose ledger lacks all that they caused."""

    def __init__(self, real: Home, home: Home, queue: JobQueue, guest: Guest, events: list[_Event]) -> None:
        self._real, self._home, self._queue, self._name = real.ledger, home, queue, guest.name
        self._conversations, self._inbox = Conversations(home, queue), Inbox(home, queue)
        self._counter_offers = CounterOffers(home, queue, self._inbox)
        ledger, requests = home.ledger, real.ledger.requests.of_guest(guest.id)
        self._made = [each for request in requests if request.kind == "booking" for each in request.bookings]
        # The same references are given again, or every reply that names one would differ.
        first = {number for event in events for number in event.entries}
        first |= {event.entry.number for event in events if event.entry}
        here = [each for each in requests if real.ledger.entries.about(each.id)[0].number in first]
        ledger.bookings.reserved = [ref for each in here if each.kind == "booking" for ref in each.bookings]
        with ledger.transaction():
            rewinding.drop_jobs(home.db)
            for entry in reversed(ledger.entries.numbered([each.effect for each in requests if each.effect])):
                self._undo(entry)
            rewinding.drop_requests(home.db, guest.id)
            for reference in self._made:
                rewinding.drop_booking(home.db, reference)
            # The old guest stays, because what was learnt from them goes when they do.
            home.threads.guests.rename(guest.id, uuid4().hex)
            self._guest = home.threads.guests.add(guest.name).id
            for booking in ledger.bookings.of_guest(guest.id):
                trail = ledger.entries.about(booking.reference)
                ledger.bookings.unlink(guest.id, booking.reference)
                if not any(each.kind == "claimed" and each.guest == guest.id for each in trail):
                    ledger.bookings.link(self._guest, booking.reference)

    def play(self, event: _Event) -> Turn | None:
        message = event.message
        self._home.fixed_time = message.at
        self._home.threads.guests.set_taken_by(self._guest, None)
        self._pay(event)
        if event.entry:
            return self._decide(event.entry)
        if message.role == "staff":
            return self._conversations.say_as_staff(self._name, message.text, message.by or "staff")
        if not event.reply:  # It came during a takeover.
            self._home.threads.guests.set_taken_by(self._guest, "staff")
        return self._conversations.say(self._name, message.text[:MAX_MESSAGE])

    def _undo(self, effect: Entry) -> None:
        ledger, undo = self._home.ledger, effect.undo or {}
        if undo.get("refund"):
            ledger.refunds.mark(undo["refund"], "reversed")
        for reference, change in undo.get("bookings", {}).items():
            booking = as_it_was(ledger.bookings.get(reference), change["before"])
            if not ledger.bookings.clashes(booking.room, booking.stay, [reference]):
                ledger.bookings.save(booking)

    def _pay(self, event: _Event) -> None:
        """A booking that is made again has what was paid on it, from the time of its first payment."""
        for booking in filter(None, map(self._home.ledger.bookings.find, self._made)):
            first = next(
                (e for e in self._real.entries.about(booking.reference) if e.kind == "payment"), None
            )
            last = max([*event.entries, event.entry.number if event.entry else 0])
            if first and (first.at, first.number) < (event.message.at, last or first.number + 1):
                paid = self._real.bookings.get(booking.reference).paid
                self._home.ledger.bookings.save(replace(booking, paid=max(paid, booking.refunded)))

    def _decide(self, entry: Entry) -> Turn | None:
        """Staff do as they did, to the request of that kind that waits now. None if they cannot."""
        was = self._real.requests.get(entry.subject)
        waiting = [each for each in self._home.ledger.requests.open_of(self._guest) if each.kind == was.kind]
        if not waiting:
            return None
        request = max(waiting, key=lambda each: (each.bookings == was.bookings, each.amount == was.amount))
        try:
            if entry.kind == "offered":
                return self._offer(request, was, entry)
            amount: Decimal | None = None if was.granted == was.amount else was.granted
            approved, note = entry.kind != "declined", "" if entry.kind == "failed" else entry.note
            return self._inbox.decide(request.id, approved=approved, by=entry.by, amount=amount, note=note)
        except StorageError:
            raise
        except DeskError:
            return None

    def _offer(self, request: Request, was: Request, entry: Entry) -> Turn:
        stay = stay_in(was.terms)
        return self._counter_offers.offer(
            request.id,
            by=entry.by,
            rooms=was.terms["numbers"],
            check_in=stay.check_in,
            check_out=stay.check_out,
            price=was.amount,
            note=entry.note,
        )


def _compared(event: _Event, turn: Turn | None) -> ReplayedTurn:
    kind = "message" if not event.entry else "offer" if event.entry.kind == "offered" else "decision"
    after, routes = (turn.reply, tuple(turn.routes) if event.routes else ()) if turn else ("", ())
    differs = (after, routes) != (event.reply, event.routes)
    return ReplayedTurn(kind, event.said, event.reply, after, event.routes, routes, differs)
