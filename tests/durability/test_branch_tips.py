"""LangGraph's ideas of a thread's latest checkpoint, and where they would mix our branches up."""

import time

import pytest

from guesthouse.desk.forks import Continue, Reroute, Rerun
from tests.conftest import ANNA
from tests.front_desk import approve, chat, decline, inbox, said


def test_a_fork_of_a_fork_that_has_not_moved_gets_a_tip_of_its_own(desk):
    turn = chat(desk, ANNA, "Please refund 1000 baht")
    for _ in range(2):
        turn = desk.forks.fork(ANNA, turn.checkpoint, by="Staff")
    assert len({branch.tip for branch in desk.timeline.branches(ANNA)}) == 3

    decline(desk, "R-1")
    desk.forks.switch(ANNA, "fork-1")

    assert "approved" in approve(desk, "R-1").reply
    assert inbox(desk) == []


@pytest.mark.parametrize("action", [Continue(), Rerun(), Reroute("refund")], ids=repr)
def test_forking_works_after_the_machines_clock_was_set_back(desk, monkeypatch, action):
    turn = chat(desk, ANNA, "Please refund 1000 baht")
    turn = desk.forks.fork(ANNA, turn.checkpoint, by="Staff")
    monkeypatch.setattr("langgraph.checkpoint.base.id._last_v6_timestamp", None)
    monkeypatch.setattr("langgraph.checkpoint.base.id.time", AnHourAgo)

    assert desk.forks.fork(ANNA, turn.checkpoint, action, by="Staff").checkpoint < turn.checkpoint
    decline(desk, "R-1")
    desk.forks.switch(ANNA, "fork-1")

    assert "approved" in approve(desk, "R-1").reply


class AnHourAgo:
    @staticmethod
    def time_ns():
        return time.time_ns() - 3600 * 10**9


def test_a_first_turn_that_failed_is_not_in_the_conversation_twice(desk, monkeypatch):
    monkeypatch.setattr("guesthouse.graph.nodes.refund.judge_refund", None)

    assert desk.conversations.say(ANNA, "Please refund 200 baht").notices

    assert [role for role, _ in said(desk, ANNA)] == ["guest", "assistant"]
