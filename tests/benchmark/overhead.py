"""Part two: what the desk itself costs, with no chat model."""

import json
import random
import sqlite3
import time
from contextlib import closing
from dataclasses import replace
from datetime import timedelta
from functools import partial
from itertools import cycle, islice
from operator import attrgetter
from statistics import median

from guesthouse.desk.desk import Desk
from guesthouse.desk.home import database_path
from guesthouse.domain.stay import Stay
from guesthouse.settings import DATA
from guesthouse.tui.view_model import MESSAGES_A_PAGE, TURNS_A_PAGE
from tests.benchmark import processes
from tests.benchmark.report import Target, progress

_GUEST = "Anna Keller (sample)"
_SHORT = 20
"""Turns in a short conversation."""
_IN_THE_TUI = (
    "When is breakfast?",
    "แท็กซี่จากสนามบินราคาเท่าไหร่",
    "今晚有什么夜市",
    "Do you have a room from 14 to 16 March for two people?",
    "Please refund 2,000 baht",
)


def overhead(settings, size):
    def home(name):
        return replace(settings, home=settings.home / name)

    repeats = min(7, size // 10)
    return [
        *_turns(home("long"), size),
        *_guests(home("few"), home("many"), size),
        *_starts(home("long"), home("many"), repeats),
    ]


def _messages():
    """The labelled sets, shuffled: every route and language, and more than the encoder remembers."""
    sets = [(DATA / "eval" / name).read_text(encoding="utf-8") for name in ("routing.jsonl", "answers.jsonl")]
    texts = sorted({json.loads(line)["text"] for lines in sets for line in lines.splitlines()})
    random.Random(0).shuffle(texts)
    return cycle(texts)


def _timed(work, *arguments):
    began = time.perf_counter()
    work(*arguments)
    return 1000 * (time.perf_counter() - began)


def _in_turns(one, other, repeats=25):
    """The median time of each, taken alternately so that a busy moment falls on both."""
    return _medians((_timed(one), _timed(other)) for _ in range(repeats))


def _kilobytes(settings):
    with closing(sqlite3.connect(database_path(settings.home))) as db:
        (size,) = db.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
    return size[0] / 1000


def _times(desk, texts, label):
    with progress(texts, label) as bar:
        return [_timed(desk.conversations.say, _GUEST, text) for text in bar]


def _medians(pairs):
    return map(median, zip(*pairs, strict=True))


def _turns(settings, size):
    messages, short = _messages(), min(_SHORT, size // 5)
    with Desk(settings) as desk:
        desk.load()
        for text in islice(messages, short):
            desk.conversations.say("Warming up", text)
        times, sizes = [], [_kilobytes(settings)]
        for count, label in ((size // 2, "Turns"), (size - size // 2, "More turns")):
            times += _times(desk, list(islice(messages, count)), label)
            sizes.append(_kilobytes(settings))
        with Desk(replace(settings, home=settings.home.with_name("short"))) as young:
            late = _late_against_early(desk, young, messages, short)
    start, half, end = sizes
    return [
        Target("A warm turn, median", median(times), "ms", at_most=80),
        Target(f"A turn at {size:,} turns against {short}", late[0], "times", at_most=1.5),
        Target(f"Opening History at {size:,} turns against {short}", late[1], "times", at_most=1.5),
        Target("Database growth a turn, first half", (half - start) / (size // 2), "KB", at_most=40),
        Target("Database growth a turn, second half", (end - half) / (size - size // 2), "KB", at_most=40),
    ]


def _late_against_early(old, young, messages, short):
    """The same messages go to a long conversation and a short one, each in a desk of its own."""
    young.load()
    for text in islice(messages, short):
        young.conversations.say(_GUEST, text)
    history = _in_turns(*(partial(_history, desk) for desk in (old, young)))
    copies = [iter(each) for each in 2 * [list(islice(messages, short))]]
    turns = _in_turns(
        lambda: old.conversations.say(_GUEST, next(copies[0])),
        lambda: young.conversations.say(_GUEST, next(copies[1])),
        short,
    )
    return [late / early for late, early in (turns, history)]


def _history(desk):
    """The branches, a page of turns and of messages, and the state at the tip."""
    (branch,) = desk.timeline.branches(_GUEST)
    desk.timeline.turns(branch.tip, TURNS_A_PAGE)
    desk.conversations.transcript(_GUEST, limit=MESSAGES_A_PAGE)
    desk.timeline.snapshot(_GUEST)


def _guests(few_settings, many_settings, size):
    with Desk(few_settings) as few, Desk(many_settings) as many:
        arrivals = [(desk, n) for desk, guests in ((few, size // 10), (many, size)) for n in range(guests)]
        with progress(arrivals, "Guests") as bar:
            for desk, number in bar:
                _arrive(desk, number)
        targets = []
        for title, listing in (("Inbox", "inbox.items"), ("Guest list", "conversations.guests")):
            small, large = _in_turns(*(attrgetter(listing)(desk) for desk in (few, many)))
            targets += [
                Target(f"{title} at {size:,} guests", large, "ms", at_most=100),
                Target(f"  against {size // 10:,} guests", large / small, "times", at_most=10),
            ]
    return targets


def _arrive(desk, number):
    """Every guest has a booking and has written. One in ten waits for staff."""
    name, rooms = f"Guest {number}", desk.house.rooms
    night = desk.now().date() + timedelta(30 + number // len(rooms))
    stay = Stay(night, night + timedelta(1))
    desk.books.add_booking(name, rooms[number % len(rooms)].number, stay, by="Staff")
    desk.conversations.say(name, "When is breakfast?" if number % 10 else "The shower in my room is broken.")


def _starts(long, many, repeats):
    """The TUI opens the long conversation, and the commands open the desk with many guests."""
    runs = {"TUI painted and taking keys": (partial(processes.tui_seconds, long), 1)} | {
        f"guesthouse {command}": (partial(processes.command_seconds, many, command), 0.4)
        for command in ("--help", "inbox", "ledger")
    }
    targets = []
    with progress(list(runs.items()), "Starts") as bar:
        for title, (run, limit) in bar:
            run()  # The first start compiles the modules.
            targets.append(Target(title, median(run() for _ in range(repeats)), "s", at_most=limit))
    with Desk(long) as desk:
        megabytes = processes.tui_megabytes(
            long, _IN_THE_TUI, lambda: len(desk.timeline.turns(desk.timeline.step(_GUEST).id))
        )
    return [*targets, Target("Peak memory of the TUI, after turns", megabytes, "MB", at_most=700)]
