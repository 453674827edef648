"""A warm turn on Postgres against SQLite, and four homes that share a server and are killed as they work."""

import multiprocessing
import random
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace
from datetime import timedelta
from itertools import islice

from guesthouse.desk.desk import Desk
from guesthouse.desk.views import TurnBegan
from guesthouse.domain.errors import DeskError
from guesthouse.domain.stay import Stay
from guesthouse.settings import PostgresServer
from tests.benchmark.overhead import _GUEST, _medians, _messages, _timed
from tests.benchmark.report import Target, progress
from tests.durability.processes import die
from tests.front_desk import paid_stay, said
from tests.postgres import ADDRESS, NO_SERVER, Databases

_HOMES = 4
_WARM_UP = 10
_SCRIPT = ("When is breakfast?", "Please refund 600 baht")


def postgres(settings, turns, guests, kills):
    if not ADDRESS:
        raise DeskError(NO_SERVER)
    with closing(Databases()) as databases:

        def shared(name):
            return replace(
                settings,
                home=settings.home / name,
                server=PostgresServer(settings.home / name, databases.new()),
            )

        return [
            *_turns(replace(settings, home=settings.home / "file"), shared("server"), turns),
            *_crowd(shared("crowd"), guests, kills),
        ]


def _turns(on_file, on_server, turns):
    """Each desk has an encoder of its own, and they take each message in turn."""
    texts = list(islice(_messages(), _WARM_UP + turns))
    with Desk(on_file) as one, Desk(on_server) as other, progress(texts, "Turns") as bar:
        times = [[_timed(desk.conversations.say, _GUEST, text) for desk in (one, other)] for text in bar]
    sqlite, server = _medians(times[_WARM_UP:])
    return [
        Target("A warm turn on SQLite, median", sqlite, "ms"),
        Target("A warm turn on Postgres, median", server, "ms"),
        Target("Postgres against SQLite", server / sqlite, "times", at_most=2),
    ]


def _work(settings, names, turns_to_live):
    """Writes for its own guests, and races the others to approve anybody's refund. It may be killed."""
    with Desk(settings) as desk:
        desk.load()
        turns = 0

        def count(event):
            nonlocal turns
            turns += isinstance(event, TurnBegan)
            if isinstance(event, TurnBegan) and turns == turns_to_live:
                threading.Timer(random.Random(turns).uniform(0, 0.05), die).start()

        desk.listen(count)
        for name in names:
            desk.recover()
            transcript, queued = desk.conversations.with_queue(name)
            accepted = sum(message.role == "guest" for message in transcript) + len(queued)
            for text in _SCRIPT[accepted:]:
                desk.conversations.say(name, text)
            _approve_all(desk)


def _approve_all(desk):
    for item in desk.inbox.items():
        with suppress(DeskError):  # Another home was first.
            desk.inbox.decide(item.id, approved=True, by="Staff")


def _crowd(settings, guests, kills):
    names, killed = [f"Guest {number}" for number in range(guests)], Counter()

    def keep_running(home):
        arguments = settings.at(settings.home.with_name(f"home-{home}")), names[home::_HOMES]
        while True:
            turns = 3 + home + killed[home] if killed[home] < kills // _HOMES else None
            worker = multiprocessing.get_context("spawn").Process(target=_work, args=(*arguments, turns))
            worker.start()
            worker.join()
            if worker.exitcode >= 0:
                return
            killed[home] += 1

    with Desk(settings) as desk:
        first = desk.now().date() + timedelta(10)
        stays = [Stay(first, first + timedelta(1)).shifted(number) for number in range(guests)]
        bookings = [paid_stay(desk, name, stay).reference for name, stay in zip(names, stays, strict=True)]
        before = [len(said(desk, name)) for name in names]
        with ThreadPoolExecutor(_HOMES) as homes:
            list(homes.map(keep_running, range(_HOMES)))
        desk.recover()
        _approve_all(desk)
        refunds = Counter(refund.booking for refund in desk.books.refunds())
        counts = [refunds[booking] - 1 for booking in bookings]
        for name, start in zip(names, before, strict=True):
            lines = said(desk, name)[start:]
            counts += [lines.count(("guest", text)) - 1 for text in _SCRIPT]
            # A reply to each message, and the decision.
            counts.append(sum(role != "guest" for role, _ in lines) - len(_SCRIPT) - 1)
    return [
        Target(f"Kills, of {_HOMES} homes working on {guests} guests", killed.total(), ""),
        Target("Messages, replies and refunds lost", sum(-n for n in counts if n < 0), "", at_most=0),
        Target("Messages, replies and refunds doubled", sum(n for n in counts if n > 0), "", at_most=0),
    ]
