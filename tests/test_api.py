import json
from decimal import Decimal

import pytest

import guesthouse
from guesthouse import DeskError, Guesthouse
from guesthouse.cli import main
from tests.conftest import ANNA


@pytest.fixture
def front(shared_readers):
    with Guesthouse() as opened:
        yield opened


@pytest.fixture
def asked(front):
    return front.say(ANNA, "I want a refund of 2000 baht")


def test_the_package_promises_only_this():
    assert guesthouse.__all__ == ["DeskError", "Guesthouse"]
    assert not hasattr(guesthouse, "Desk")
    assert {name for name in dir(Guesthouse) if not name.startswith("_")} == {
        *("say", "approve", "decline", "inbox", "transcript", "history"),
        *("state", "fork", "branches", "switch", "ledger", "close"),
    }


def test_methods_return_what_the_commands_print(front, asked, capsys):
    about_anna = [(name, ANNA) for name in ("transcript", "history", "state", "branches")]
    for name, *arguments in [("inbox",), ("ledger",), *about_anna]:
        assert main([name, *arguments, "--json"]) == 0
        assert getattr(front, name)(*arguments) == json.loads(capsys.readouterr().out)
    assert asked == json.loads(json.dumps(asked))


@pytest.mark.parametrize("amount", [1500.1, "1,500.10", Decimal("1500.10")])
def test_an_amount_is_exact_however_it_is_given(front, asked, amount):
    front.approve("R-1", amount=amount)
    assert front.ledger()["refunds"][0]["amount"] == 1500.1


def test_a_refund_is_approved_reversed_and_declined(front, asked):
    front.approve("R-1", by="Noi")
    for effects in (None, "undo"):
        with pytest.raises(DeskError, match="reverse"):
            front.fork(ANNA, asked["checkpoint"], effects=effects)
    assert front.fork(ANNA, asked["checkpoint"], effects="reverse", name="no")["waiting"] == ["R-1"]
    assert "Too late" in front.decline("R-1", note="Too late")["reply"]
    front.switch(ANNA, "main")
    assert [branch["current"] for branch in front.branches(ANNA)] == [True, False]
    assert front.ledger()["refunds"][0]["status"] == "reversed"


def test_bad_values_are_refused(front, asked):
    for amount in (True, float("nan"), 0.1 + 0.2, -1):
        with pytest.raises(DeskError, match="not an amount"):
            front.approve("R-1", amount=amount)
    with pytest.raises(DeskError, match="limit"):
        front.history(ANNA, limit=-1)


def test_a_given_home_replaces_the_environments(tmp_path, settings):
    with Guesthouse(str(tmp_path / "other"), model="none") as front:
        assert front.inbox() == []
    assert (tmp_path / "other").exists() and not settings.home.exists()
    front.close()
    with pytest.raises(DeskError, match="closed"):
        front.inbox()
