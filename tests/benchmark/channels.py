"""Guests write through the three stand-in services, while those fail in spells and `serve` is killed."""

import random
import threading
import time
from collections import Counter
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import combinations, pairwise

import httpx

from guesthouse.desk.desk import Desk
from guesthouse.domain.errors import DeskError
from guesthouse.domain.stay import Stay
from guesthouse.files.house.folder import copy_sample_house
from tests.benchmark.processes import serving
from tests.benchmark.report import Target, progress
from tests.fake_ollama import MODEL, FakeOllama, Reply
from tests.serve.services import Line, Service, Telegram, WhatsApp

_STAFF, _PATIENCE = 1, 300
_PAUSE, _REDELIVERED = 0.04, 0.1
_WISH = "I'd like a double room from {day} to {last} April for 2 people"
_REFUND = "Can I have ฿100 back?"
# Twenty messages, in the bursts in which a guest sends them. No two are alike, so each can be counted.
_BURSTS = (
    ("Hello", "What time is breakfast?", "What time is check-in?"),
    (_WISH,),
    ("yes",),
    ("How do I get in from the airport?", "How much is a tuk-tuk?", "Can I rent a scooter?"),
    ("What is the wifi password?", "Is there a pool?", "Is there a laundry service?"),
    (_REFUND,),
    ("Where can I eat khao soi?", "Where is the night market?", "Is there vegetarian food nearby?"),
    ("What time is check-out?", "Can I leave my luggage?", "Is there parking?"),
    ("Thank you", "Goodbye"),
)
# A guest begins a burst only when the desk has read the one before.
_BEFORE = {burst[0]: earlier[-1] for earlier, burst in pairwise(_BURSTS)}


@dataclass(frozen=True)
class Writer:
    number: int
    service: Service

    @property
    def address(self):
        return str(1000 + self.number)

    def words(self, message):
        """Everybody wants one of a few overlapping stays, so most must be turned down."""
        day = 1 + self.number % 10
        return message.format(day=day, last=day + 2)


class Traffic:
    """Delivers as the services do: again until it is taken, and sometimes again after that."""

    def __init__(self, desk, telegram, rng):
        self._desk, self._telegram, self._rng = desk, telegram, rng
        self._client, self._again, self._pressed = httpx.Client(timeout=_PATIENCE), [], set()
        self._server, self._ready = None, False
        self.milliseconds, self.while_loading, self.redeliveries = [], [], 0

    def turn_to(self, server):
        self._server, self._ready = server, False
        while self._again:
            self.redeliveries += 1
            self._deliver(*self._again.pop())

    def is_ready(self):
        self._ready = self._ready or self._client.get(f"{self._server.url}/health").json()["ready"]
        return self._ready

    def _prepare(self, writer, message):
        if before := _BEFORE.get(message):
            self.wait_until(lambda: self._has_answered(writer, before), "it had answered a guest")
        if message == _REFUND:
            self._give_a_paid_stay(writer)

    def write(self, writer, message):
        self._prepare(writer, message)
        service, text = writer.service, writer.words(message)
        if service is self._telegram:
            payload = service.write(int(writer.address), text)
        else:
            self._deliver(service, payload := service.written(writer.address, text))
        if self._rng.random() < _REDELIVERED:
            self._again.append((service, payload))
        time.sleep(_PAUSE)

    def live(self, script, kill):
        """Returns the server's peak memory. It is killed with turns, replies and a webhook under way."""
        by_webhook = [each for each in script if each[0].service is not self._telegram]
        last = by_webhook[-1] if kill and by_webhook else None
        for step in script:
            if step is not last:
                self.write(*step)
                self.approve()
        few, unanswered = self._rng.randint(1, 12), self._desk.inbound.unanswered
        self.wait_until(lambda: self.is_ready() and len(unanswered()) <= few, "it had taken its turns")
        megabytes = self._server.megabytes()
        if last:
            self._kill_during(*last)
        return megabytes

    def _kill_during(self, writer, message):
        self._prepare(writer, message)
        payload = writer.service.written(writer.address, writer.words(message))
        (killer := threading.Timer(self._rng.uniform(0, 0.01), self._server.process.kill)).start()
        with suppress(httpx.TransportError):
            writer.service.call(self._server.url, payload, self._client)
        killer.join()
        self._again.append((writer.service, payload))

    def approve(self):
        """Staff press each new Approve twice."""
        for card in list(self._telegram.phones[str(_STAFF)]):
            if (data := card.buttons.get("Approve")) and card.id not in self._pressed:
                self._pressed.add(card.id)
                for _ in range(2):
                    self._telegram.press(_STAFF, card, "Approve", data=data)

    def wait_until(self, condition, what):
        deadline = time.monotonic() + _PATIENCE
        while not condition():
            if time.monotonic() > deadline:
                raise DeskError(f"`guesthouse serve` stalled before {what}.")
            self.approve()
            time.sleep(0.1)

    def _deliver(self, service, payload):
        if service is self._telegram:
            service.redeliver(payload)
            return
        times, began = self.milliseconds if self.is_ready() else self.while_loading, time.perf_counter()
        service.call(self._server.url, payload, self._client).raise_for_status()
        times.append((time.perf_counter() - began) * 1000)

    def _has_answered(self, writer, message):
        name = _names(self._desk).get(writer.address)
        with suppress(DeskError):  # LINE's name for them has just arrived.
            return name and any(
                writer.words(message) in each.text
                for each in self._desk.conversations.transcript(name, limit=8)
            )

    def _give_a_paid_stay(self, writer):
        books, night = self._desk.books, date(2027, 3, 6) - timedelta(writer.number // 7)
        name, room = _names(self._desk)[writer.address], str(1 + writer.number % 7)
        booking = books.add_booking(name, room, Stay(night, night + timedelta(1)), by="Staff")
        books.link(booking.reference, name, by="Staff")
        books.record_payment(booking.reference, booking.total, by="Staff")


def channels(settings, guests, kills):
    rng = random.Random(14)
    copy_sample_house(settings.home)
    with Telegram([_STAFF]) as telegram, Line() as line, WhatsApp() as whatsapp, Desk(settings) as desk:
        services = (line, whatsapp, telegram)
        variables = line.environment | whatsapp.environment | telegram.environment
        variables["GUESTHOUSE_REPLIES"] = "auto"
        writers = [Writer(number, services[number % 3]) for number in range(guests)]
        script = [(writer, message) for burst in _BURSTS for writer in writers for message in burst]
        traffic, megabytes, count = Traffic(desk, telegram, rng), [], len(script)
        cuts = [count * life // (kills + 1) for life in range(kills + 2)]
        with progress(list(pairwise(cuts)), "Lives of serve") as lives:
            for first, end in lives:
                with serving(settings, variables) as server:
                    with _spells(services, rng):
                        traffic.turn_to(server)
                        megabytes.append(traffic.live(script[first:end], kill=end < count))
                    if end == count:
                        traffic.turn_to(server)
                        traffic.wait_until(lambda: _is_idle(desk, telegram), "it had sent every reply")
        print(f"{guests} guests, {count:,} messages, {traffic.redeliveries} redeliveries, {kills} kills")
        counts = _counts(desk, writers)
        faults = sum(len(each.faults) for each in services)
        beside_model = _beside_a_model(settings, desk, telegram, variables, writers)
    return [
        *counts,
        Target("Calls that broke a service's rule", faults, "", at_most=0),
        _percentile("A webhook's answer, 99th percentile", traffic.milliseconds),
        _percentile("  while serve is loading", traffic.while_loading),
        _percentile("  while a model call is running", beside_model),
        Target("Peak memory of serve", max(megabytes), "MB", at_most=800),
    ]


@contextmanager
def _spells(services, rng):
    """Each service is in trouble for about a quarter of the time."""
    over, rng = threading.Event(), random.Random(rng.random())

    def change():
        while not over.wait(rng.uniform(0.2, 0.8)):
            rng.choice(services).trouble = rng.choice(["down", "busy", "mute", *[None] * 9])

    (thread := threading.Thread(target=change)).start()
    try:
        yield
    finally:
        over.set()
        thread.join()
        for service in services:
            service.trouble = None


def _names(desk):
    return {contact.address: name for name, contact in desk.contacts.all()}


def _is_idle(desk, telegram):
    undecided = [item for item in desk.inbox.items() if item.kind != "ticket"]
    return not (telegram.updates or undecided or desk.inbound.unanswered() or desk.outbox.due())


def _counts(desk, writers):
    found, names = Counter(), _names(desk)
    for writer in writers:
        name = names[writer.address]
        said, shown = desk.conversations.transcript(name), Counter(writer.service.texts(writer.address))
        written = Counter(writer.words(message) for burst in _BURSTS for message in burst)
        read = Counter(line for each in said if each.role == "guest" for line in each.text.splitlines())
        replies, rows = [each for each in said if each.role != "guest"], desk.outbox.of_guest(name)
        channel = type(writer.service).__name__.lower()
        sent = Counter(e.text for e in desk.inbound.exchanges(channel, writer.address) if e.role != "guest")
        stays = [booking for booking in desk.books.of_guest(name) if booking.stay.check_in.month == 4]
        refunds = sum(booking.refunded for booking in desk.books.of_guest(name)) // 100
        found["messages lost"] += (written - read).total()
        found["replies lost"] += len(
            {each.id for each in replies} - {r.message for r in rows if r.state == "sent"}
        )
        found["replies lost"] += (sent - shown).total() + (said[-1].role == "guest")
        found["twice"] += (read - written).total() + len(rows) - len({row.message for row in rows})
        found["twice"] += len(stays[1:]) + int(max(refunds - 1, 0))
        found[channel] += (shown - sent).total()
        found.update(
            replies=len(replies), refunds=int(refunds), booked=sum(b.status == "confirmed" for b in stays)
        )
    standing = [booking for booking in desk.books.bookings() if booking.status != "cancelled"]
    oversold = sum(a.room == b.room and a.stay.overlaps(b.stay) for a, b in combinations(standing, 2))
    return [
        Target("Replies", found["replies"], ""),
        Target("Bookings approved from a phone", found["booked"], ""),
        Target("Refunds", found["refunds"], ""),
        Target("Accepted messages lost", found["messages lost"], "", at_most=0),
        Target("Replies lost", found["replies lost"], "", at_most=0),
        Target("Effects done twice", found["twice"], "", at_most=0),
        Target("Rooms sold twice", oversold, "", at_most=0),
        Target("Replies that arrived twice on LINE", found["line"], ""),
        Target("  on Telegram and WhatsApp", found["telegram"] + found["whatsapp"], ""),
    ]


def _beside_a_model(settings, desk, telegram, variables, writers):
    """The model is scripted: it writes slowly, and never finishes."""
    traffic = Traffic(desk, telegram, random.Random(0))
    callers = [writer for writer in writers if writer.service is not telegram]
    with FakeOllama(Reply("word " * 50, delay=0.2, then="stall")) as ollama:
        model = {"GUESTHOUSE_MODEL": MODEL, "OLLAMA_HOST": ollama.host}
        with serving(settings, variables | model) as server:
            traffic.turn_to(server)
            traffic.wait_until(traffic.is_ready, "it had loaded")
            traffic.write(Writer(len(writers), callers[0].service), "How much is a tuk-tuk in town?")
            traffic.wait_until(lambda: ollama.requests, "it called the model")
            traffic.milliseconds.clear()
            for writer in callers * 3:
                traffic.write(writer, "Where can I eat tonight?")
    return traffic.milliseconds


def _percentile(title, times):
    ranked = sorted(times) or [0]
    return Target(f"{title} (of {len(times):,})", ranked[len(ranked) * 99 // 100], "ms", at_most=200)
