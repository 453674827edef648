import json

import pytest

from tests.conftest import ANNA


def test_history_has_short_ids_in_text_and_full_ones_in_json(cli, asked):
    newest, before = cli.json("history", ANNA, "--limit", "2")
    assert set(newest) == {"id", "parent", "next", "summary"}
    assert (newest["id"], newest["parent"], newest["next"]) == (
        asked["checkpoint"],
        before["id"],
        ["approval"],
    )
    short = cli.text("history", ANNA).splitlines()[1].split()[0]
    assert len(short) == 8
    assert cli.json("state", ANNA, short) == json.loads(cli.text("state", ANNA))
    assert cli.json("state", ANNA)["open_requests"] == ["R-1"]
    cli.misuse("history", ANNA, "--limit", "0")


def test_an_unknown_checkpoint_or_branch_is_refused(cli, asked):
    assert "no checkpoint" in cli.refusal("state", ANNA, "zzz")
    assert "no checkpoint" in cli.refusal("fork", ANNA, "zzz")
    for arguments in (("switch", ANNA), ("history", ANNA, "--branch"), ("compare", ANNA, "main")):
        assert "no branch named 'x'" in cli.refusal(*arguments, "x")


def test_a_fork_past_a_refund_must_keep_or_reverse_it(cli, asked):
    cli.text("approve", "R-1", "--amount", "1500")
    original, fork = cli.json("transcript", ANNA), ("fork", ANNA, asked["checkpoint"])
    assert "฿1,500" in cli.refusal(*fork)
    turn = cli.json(*fork, "--reverse", "--decline", "--note", "Too late", "--name", "no")
    assert turn["branch"] == "no" and "Too late" in turn["reply"]
    assert [refund["status"] for refund in cli.json("ledger")["refunds"]] == ["reversed"]
    assert cli.json("transcript", ANNA, "--branch", "main") == original

    comparison = cli.json("compare", ANNA, "main", "no")
    assert comparison["parted_at"] == asked["checkpoint"]
    assert [side["messages"] for side in comparison["branches"]] == [
        original[-1:],
        cli.json("transcript", ANNA)[-1:],
    ]
    assert "Too late" in cli.text("compare", ANNA, "main", "no").partition("== no ==")[2]


def test_approving_again_on_a_branch_that_kept_the_refund_pays_no_more(cli, asked):
    cli.text("approve", "R-1")
    cli.text("fork", ANNA, asked["checkpoint"], "--keep", "--approve", "--request", "r-1")
    assert [refund["amount"] for refund in cli.json("ledger")["refunds"]] == [2000]


def test_a_fork_can_approve_another_amount(cli, asked):
    cli.text("fork", ANNA, asked["checkpoint"], "--approve", "--amount", "700")
    assert [refund["amount"] for refund in cli.json("ledger")["refunds"]] == [700]


@pytest.mark.parametrize(
    ("flags", "said"),
    [(["--again"], ["hello"]), (["--edit", "thanks"], ["thanks"]), (["--message", "-1"], ["hello", "-1"])],
)
def test_a_fork_repeats_replaces_or_follows_the_message(cli, flags, said):
    cli.text("fork", "Bo", cli.json("say", "Bo", "hello")["checkpoint"], *flags)
    assert [each["text"] for each in cli.json("transcript", "Bo") if each["role"] == "guest"] == said


def test_slices_are_numbered_from_one(cli):
    turn = cli.json("say", "Bo", "How do we get in from the airport, and what should we eat?")
    fork = ("fork", "Bo", turn["checkpoint"], "--route")
    assert "no slice 3" in cli.refusal(*fork, "staff", "--slice", "3")
    assert "no route 'spa'" in cli.refusal(*fork, "spa")
    assert cli.json(*fork, "staff", "--slice", "2")["routes"] == ["transport", "staff"]


@pytest.mark.parametrize(
    "flags",
    [
        "--keep --reverse",
        "--approve --decline",
        "--again --edit hi",
        "--slice 1",
        "--route food --slice 0",
        "--decline --amount 5",
        "--note why",
    ],
)
def test_fork_flags_that_contradict_are_wrong_usage(cli, flags):
    assert "Error" in cli.misuse("fork", ANNA, "abc", *flags.split())


def test_branches_are_renamed_and_switched(cli, asked):
    cli.text("fork", ANNA, asked["checkpoint"])
    cli.text("rename", ANNA, "fork-1", "second")
    assert "already has" in cli.refusal("rename", ANNA, "second", "main")
    cli.text("switch", ANNA, "main")
    main, second = cli.json("branches", ANNA)
    assert main == {"name": "main", "tip": asked["checkpoint"], "current": True}
    assert (second["name"], second["current"]) == ("second", False)
    assert "*  main" in cli.text("branches", ANNA)


def test_a_trace_lists_the_nodes_of_the_last_turns(cli, asked):
    cli.text("say", ANNA, "thanks")
    newest, first = cli.json("trace", ANNA, "--turns", "5")
    assert [run["node"] for run in first["nodes"]][:3] == ["screen", "classify", "refund"]
    assert newest["calls"] == []


def test_the_graph_needs_no_home(cli, settings):
    assert "approval --> settle" in cli.text("graph")
    assert ["approval", "settle"] in cli.json("graph")["edges"]
    assert not settings.home.exists()
