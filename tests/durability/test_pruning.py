import pytest

from guesthouse.desk.desk import Desk
from guesthouse.desk.forks import Rerun
from guesthouse.desk.home import database_path
from guesthouse.domain.errors import DeskError
from tests.conftest import ANNA
from tests.durability.processes import KILLED, Child, die_before_commit, sql
from tests.front_desk import approve, chat, refunds, said

LATER = "2027-03-30T15:00"


def stored(home):
    return {checkpoint for (checkpoint,) in sql(home, "SELECT checkpoint_id FROM checkpoints")}


def test_pruning_shrinks_the_file_and_keeps_transcripts_the_ledger_and_what_waits(open_desk, run, home):
    open_desk().close()
    empty = database_path(home).stat().st_size
    with open_desk() as desk:
        chat(desk, ANNA, "Please refund 1000 baht", "Please refund 200 baht", *["When is breakfast?"] * 10)
        before = said(desk, ANNA), desk.books.entries(99), desk.inbox.items()
    size = database_path(home).stat().st_size

    status, out, _ = run("prune", "--older-than", "0", "--yes")

    assert status == 0 and "Pruned 11 turn(s)" in out
    assert database_path(home).stat().st_size - empty < (size - empty) * 0.5
    desk = open_desk()
    assert (said(desk, ANNA), desk.books.entries(99), desk.inbox.items()) == before
    assert stored(home) == {step.id for step in desk.timeline.checkpoints(ANNA)}
    assert {checkpoint for (checkpoint,) in sql(home, "SELECT checkpoint_id FROM writes")} <= stored(home)
    assert [bool(trace["nodes"]) for _, trace in desk.timeline.traces(ANNA, limit=2)] == [True, False]
    assert "approved" in approve(desk, "R-1").reply


def test_only_the_old_turns_of_the_named_guest_go(desk, open_desk):
    for guest in (ANNA, "Ben"):
        chat(desk, guest, "Hello", "When is breakfast?")
    later = open_desk(now=LATER)
    chat(later, ANNA, "Hello", "When is breakfast?")

    assert later.upkeep.prune(21).turns == 0
    assert later.upkeep.prunable(7, ANNA) == later.upkeep.prune(7, ANNA).turns == 2

    for guest, pruned in ((ANNA, [False, False, True, True]), ("Ben", [False, False])):
        assert [turn.pruned for turn in later.timeline.turns(later.timeline.step(guest).id)] == pruned
    for days in (-1, 10**12):
        with pytest.raises(DeskError, match="not an age in days"):
            later.upkeep.prune(days)


def test_every_branch_can_still_be_compared_continued_and_forked(desk):
    fork_point = chat(desk, ANNA, "Hello").checkpoint
    chat(desk, ANNA, "Please refund 200 baht", "Please refund 1000 baht")
    desk.forks.fork(ANNA, fork_point, by="Staff", effects="keep", branch="other")
    chat(desk, ANNA, "When is breakfast?", "Thanks")
    compared = desk.timeline.compare(ANNA, "main", "other")

    desk.upkeep.prune(0)

    after = desk.timeline.compare(ANNA, "main", "other")
    assert (after.parted_at, after.left.entries) == (compared.parted_at, compared.left.entries)
    assert (after.left.messages, after.right.messages) == (compared.left.messages, compared.right.messages)
    assert [routes for _, routes in after.left.turns] == [("refund",), ("refund",)]
    desk.forks.switch(ANNA, "main")
    assert desk.forks.fork(ANNA, desk.timeline.step(ANNA).id, Rerun(), by="Staff").waiting == ["R-2"]
    approve(desk, "R-2")
    assert refunds(desk) == [(200, "owed"), (1000, "owed")]


def test_a_pruned_checkpoint_says_so(desk, run):
    old = chat(desk, ANNA, "Hello").checkpoint
    chat(desk, ANNA, "When is breakfast?")
    desk.upkeep.prune(0)

    for command in (["state", ANNA, old], ["fork", ANNA, old], ["fork", ANNA, old, "--message", "Hi"]):
        status, _, error = run(*command)
        assert status == 1 and "was pruned" in error
    assert len(desk.timeline.branches(ANNA)) == 1


def test_running_a_pruned_message_again_never_runs_an_older_one_in_its_place(desk):
    desk.forks.fork(ANNA, chat(desk, ANNA, "Please refund 100 baht").checkpoint, by="Staff")
    decided = approve(desk, *chat(desk, ANNA, "Please refund 1000 baht").waiting)
    desk.upkeep.prune(0)

    with pytest.raises(DeskError, match="No message from the guest is stored"):
        desk.forks.fork(ANNA, decided.checkpoint, Rerun(), by="Staff", effects="keep")


def killed_half_way(settings):
    die_before_commit(9)
    with Desk(settings) as desk:
        chat(desk, ANNA, "Please refund 200 baht")


def test_the_checkpoints_of_an_unfinished_turn_stay(desk, settings, home):
    chat(desk, ANNA, "Hello")
    assert Child(killed_half_way, settings).result() is KILLED
    before = stored(home)
    assert len(before) > len(desk.timeline.checkpoints(ANNA))

    desk.upkeep.prune(0)

    assert stored(home) == before
    desk.recover()
    assert refunds(desk) == [(200, "owed")]


def test_the_checkpoints_of_a_run_that_failed_go(desk, home, monkeypatch):
    chat(desk, ANNA, "Hello")
    monkeypatch.setattr("guesthouse.graph.nodes.refund.judge_refund", None)
    assert desk.conversations.say(ANNA, "Please refund 200 baht").notices

    pruned = desk.upkeep.prune(30)

    assert pruned.turns == 0 < pruned.checkpoints
    assert stored(home) == {step.id for step in desk.timeline.checkpoints(ANNA)}


def test_a_home_whose_graph_never_ran_can_be_pruned(run):
    assert "Pruned 0 turn(s)" in run("prune")[1]
