"""A real process is killed before each of its commits in turn, and so is the one that recovers after it."""

import itertools
from dataclasses import dataclass, replace

import pytest

from guesthouse.desk.desk import Desk
from guesthouse.desk.forks import Decide, Reroute, Rerun
from guesthouse.settings import PostgresServer
from tests.conftest import ANNA
from tests.durability.processes import KILLED, Child, die, die_before_commit, sql
from tests.front_desk import FAMILY_ROOM, approve, chat, hold, inbox, said
from tests.postgres import query, wait_until_unused

pytestmark = pytest.mark.usefixtures("either_database")


@dataclass(frozen=True)
class Scenario:
    """`act` is what the killed process does, and `told` is in what the guest hears of it."""

    told: str


@dataclass(frozen=True)
class Says(Scenario):
    guest: str
    text: str
    earlier: tuple[str, ...] = ()

    def prepare(self, desk):
        for text in self.earlier:
            chat(desk, self.guest, text)

    def act(self, desk):
        desk.conversations.say(self.guest, self.text)


class Approves(Scenario):
    def prepare(self, desk):
        chat(desk, ANNA, "Please refund 1000 baht")

    def act(self, desk):
        approve(desk, "R-1", 800)


class ReversesAndDecidesAgain(Scenario):
    def prepare(self, desk):
        approve(desk, chat(desk, ANNA, "Please refund 1000 baht").waiting[0])

    def act(self, desk):
        parked = next(step for step in desk.timeline.checkpoints(ANNA) if step.next == ("approval",))
        desk.forks.fork(ANNA, parked.id, Decide(approved=False), by="Staff", effects="reverse")


@dataclass(frozen=True)
class ForksAtTheTip(Scenario):
    action: object
    effects: str

    def prepare(self, desk):
        chat(desk, ANNA, "Please refund 200 baht")

    def act(self, desk):
        desk.forks.fork(ANNA, desk.timeline.step(ANNA).id, self.action, by="Staff", effects=self.effects)


SCENARIOS = {
    "a question while a request waits": Says("07:30", ANNA, "When is breakfast?", ("Refund 1000 baht",)),
    "an automatic refund": Says("200", ANNA, "Please refund 200 baht"),
    "a hold": Says("holding", "Ben", "yes", (FAMILY_ROOM,)),
    "giving up a hold": Says("withdrawn", "Ben", "yes", (FAMILY_ROOM, "yes", "Please cancel my booking")),
    "changing a hold on the last room": Says(
        "holding", "Ben", "yes", (FAMILY_ROOM, "yes", "Can I extend my stay by one night?")
    ),
    "a complaint with a refund": Says("reported", ANNA, "The shower is broken. Please refund 200 baht."),
    "a decision": Approves("800"),
    "a fork that reverses and declines": ReversesAndDecidesAgain("GH-1041"),
    "a fork that reverses and runs again": ForksAtTheTip("200", Rerun(), "reverse"),
    "a fork that keeps and reroutes": ForksAtTheTip("200", Reroute("refund"), "keep"),
}
ALWAYS_SWEPT = {"an automatic refund", "a decision"}


def outcome(desk):
    """All that anybody can see, but for checkpoint ids and the order in which parallel nodes wrote."""
    guests = [guest.name for guest in desk.conversations.guests()]
    return {
        "said": {(g, b.name): said(desk, g, b.name) for g in guests for b in desk.timeline.branches(g)},
        "queued": [each for guest in guests for each in desk.conversations.with_queue(guest)[1]],
        "current": {guest.name: guest.branch for guest in desk.conversations.guests()},
        "bookings": desk.books.bookings(),
        "refunds": desk.books.refunds(),
        "trail": sorted((e.kind, e.summary, e.by, bool(e.reversed_by)) for e in desk.books.entries(100)),
        "inbox": inbox(desk),
    }


def stored_checkpoints(settings):
    if settings.database:
        return set(query(settings.database, "SELECT checkpoints::text FROM checkpoints"))
    return set(sql(settings.home, "SELECT * FROM checkpoints"))


def is_killed(function, settings, *arguments):
    result = Child(function, settings, *arguments).result()
    if settings.database:
        wait_until_unused(settings.database)
    return result is KILLED


def killed_while_acting(settings, scenario, commit):
    die_before_commit(commit)
    with Desk(settings) as desk:
        scenario.act(desk)


def killed_while_recovering(settings, commit):
    die_before_commit(commit)
    with Desk(settings) as desk:
        desk.recover()


@pytest.mark.parametrize(
    "scenario",
    [
        pytest.param(scenario, id=name, marks=() if name in ALWAYS_SWEPT else pytest.mark.slow)
        for name, scenario in SCENARIOS.items()
    ],
)
def test_what_was_accepted_is_finished_once_after_a_kill_at_any_commit(
    scenario, open_desk, settings, databases, tmp_path
):
    with open_desk() as desk:
        desk.load()
        scenario.prepare(desk)
        untouched = outcome(desk)
    checkpoints = stored_checkpoints(settings)
    calm = databases.copy(settings, tmp_path / "calm")
    with open_desk(home=calm.home, server=calm.server) as desk:
        scenario.act(desk)
        finished = outcome(desk)
        assert scenario.told in said(desk, getattr(scenario, "guest", ANNA))[-1][1]

    for commit in itertools.count(1):
        copy = databases.copy(settings, tmp_path / f"killed-{commit}")
        if not is_killed(killed_while_acting, copy, scenario, commit):
            break
        is_killed(killed_while_recovering, copy, 1 + commit % 5)
        with open_desk(home=copy.home, server=copy.server) as desk:
            assert desk.recover() == []
            # The first commit is the one that accepts the work.
            assert outcome(desk) == (untouched if commit == 1 else finished), f"killed at commit {commit}"
            for request, kind in inbox(desk):
                assert kind == "ticket" or not approve(desk, request).notices
        assert checkpoints <= stored_checkpoints(copy)
        databases.remove(copy)
    assert commit > (5 if settings.database else 9)  # On Postgres, a step is written in one commit.
    print(f"Killed at {commit - 1} points.")


def first_start(settings, commit):
    die_before_commit(commit)
    with Desk(settings) as desk:
        desk.load()


def test_a_home_opens_after_a_kill_at_any_commit_of_its_first_start(open_desk, settings, databases, tmp_path):
    for commit in itertools.count(1):
        new = replace(settings, home=tmp_path / f"killed-{commit}")
        if settings.database:
            new = replace(new, server=PostgresServer(new.home, databases.new()))
        if not is_killed(first_start, new, commit):
            break
        with open_desk(home=new.home, server=new.server) as desk:
            assert "200" in chat(desk, ANNA, "Please refund 200 baht").reply
            assert len(desk.books.bookings()) == 3
    assert commit > (3 if settings.database else 5)
    print(f"Killed at {commit - 1} points.")


def dies_once_it_is_accepted(settings):
    with Desk(settings) as desk:
        desk.conversations.send("Ben", "Please cancel my booking")
        desk.conversations.send("Ben", "yes")
        die()


def test_a_new_message_waits_behind_those_that_a_dead_process_accepted(desk, settings):
    hold(desk, "Ben", FAMILY_ROOM)
    assert Child(dies_once_it_is_accepted, settings).result() is KILLED

    chat(desk, "Ben", "When is breakfast?")

    written = [text for role, text in said(desk, "Ben") if role == "guest"]
    assert written[2:] == ["Please cancel my booking", "yes", "When is breakfast?"]
    assert inbox(desk) == []
