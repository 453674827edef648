"""A home that format 1 wrote keeps working. If one of these fails, add a migration: leave the fixture be."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from guesthouse.desk.forks import Rerun
from guesthouse.desk.home import database_path
from guesthouse.graph.build import build_graph
from guesthouse.graph.state import State
from guesthouse.store.sqlite import FORMAT
from tests.conftest import ANNA
from tests.durability.processes import sql
from tests.front_desk import approve, inbox, refunds, said

BEN = "Ben (sample)"
NODES = {
    *("screen", "classify", "emergency", "booking", "refund", "complaint", "staff", "chat"),
    *("supervisor", "specialist", "agent", "tools", "reply", "approval", "settle"),
}
STATE_KEYS = {
    *("messages", "last_message", "language", "booking", "stay", "errand", "asked", "topic", "open_requests"),
    *("incoming", "emergency", "taken_over", "named_bookings", "parts", "assignments", "agent_steps"),
    *("notes", "caused", "decision"),
}


@pytest.fixture
def desk(open_desk, home):
    home.mkdir()
    with closing(sqlite3.connect(database_path(home))) as connection:
        connection.executescript(Path(__file__).with_name("format-1.sql").read_text(encoding="utf-8"))
    return open_desk()


def written(desk, branch):
    return [text for role, text in said(desk, ANNA, branch) if role == "guest"]


def test_no_node_or_state_key_of_format_1_is_renamed_or_removed():
    assert set(build_graph().nodes) >= NODES
    assert set(State.__annotations__) >= STATE_KEYS


def test_it_is_brought_to_the_schema_of_a_new_home(desk, open_desk, home, tmp_path):
    for each in (desk, open_desk(home=tmp_path / "new")):
        each.load()

    for query in ("SELECT type, name, sql FROM sqlite_master ORDER BY name", "PRAGMA journal_mode"):
        assert sql(home, query) == sql(tmp_path / "new", query)


def test_its_branches_memory_and_ledger_read_back(desk):
    assert written(desk, "main") == ["I am vegetarian. Please refund 200 baht", "Please refund 1000 baht"]
    assert written(desk, "other") == ["I am vegetarian. Please refund 200 baht", "When is breakfast?"]
    assert desk.conversations.profile(ANNA).diets == ("vegetarian",)
    assert [(b.reference, b.status, b.total) for b in desk.books.of_guest(BEN)] == [("GH-1044", "held", 1800)]
    assert refunds(desk) == [(200, "owed")]
    assert inbox(desk) == [("R-2", "refund"), ("R-3", "booking")]


def test_its_parked_requests_can_be_approved(desk):
    for request, told in (("R-2", "1,000"), ("R-3", "confirmed")):
        turn = approve(desk, request)
        assert told in turn.reply and not turn.waiting and not turn.notices

    assert refunds(desk) == [(200, "owed"), (1000, "owed")]
    assert desk.books.booking("GH-1044").status == "confirmed"


def test_it_can_be_forked_at_every_old_checkpoint_and_pays_nothing_twice(desk):
    before = {branch: said(desk, ANNA, branch) for branch in ("main", "other")}
    steps = {step.id: step for branch in before for step in desk.timeline.checkpoints(ANNA, branch)}

    for checkpoint in steps:
        turn = desk.forks.fork(ANNA, checkpoint, by="Staff", effects="keep")
        assert not turn.notices and said(desk, ANNA)[-1][0] == "assistant"

    assert "200" in desk.forks.fork(ANNA, min(steps), Rerun(), by="Staff", effects="keep").reply
    assert refunds(desk) == [(200, "owed")]
    assert {branch: said(desk, ANNA, branch) for branch in before} == before


def test_its_messages_have_no_translation_and_its_format_is_now_the_latest(desk, home):
    assert {each.english for each in desk.conversations.transcript(ANNA)} == {None}
    assert sql(home, "PRAGMA user_version") == [(FORMAT,)] != [(1,)]
