from decimal import Decimal

import pytest

from guesthouse.desk.forks import Rerun
from guesthouse.domain.errors import DeskError
from tests.conftest import ANNA
from tests.front_desk import approve, chat, hold

PIANO = "Do you have a piano that I could play?"


def differences(replay):
    return [(turn.before, turn.after) for turn in replay.turns if turn.differs]


def test_a_conversation_that_booked_paid_and_forked_replays_as_it_went_and_changes_nothing(desk):
    hold(desk, "Bo")
    desk.counter_offers.offer("R-1", by="Nok", rooms=["6"], price=Decimal(2000))
    chat(desk, "Bo", "yes")
    desk.books.record_payment(desk.books.of_guest("Bo")[-1].reference, Decimal(2000), by="Nok")
    approve(desk, chat(desk, "Bo", "Can I have ฿900 back?").waiting[0], 500)
    desk.forks.fork("Bo", chat(desk, "Bo", "Hello").checkpoint, Rerun("When is breakfast?"), by="Nok")
    version = desk.version()
    replay = desk.replays.run("Bo")
    assert differences(replay) == []
    assert [turn.kind[0] for turn in replay.turns] == list("mmommdm")
    assert desk.version() == version
    with pytest.raises(DeskError, match="nothing to replay"):
        desk.replays.run(ANNA)


def test_a_replay_shows_only_the_reply_that_a_new_fact_changes(desk):
    chat(desk, ANNA, "Please refund 200 baht", PIANO)
    desk.inbox.teach("house", PIANO, "There is a piano in the lounge.")
    ((before, after),) = differences(desk.replays.run(ANNA))
    assert "passed" in before
    assert "piano in the lounge" in after
