from decimal import Decimal

import pytest

from guesthouse.desk.corrections import Fix
from guesthouse.desk.forks import Decide, Rerun
from guesthouse.domain.errors import DeskError
from tests.conftest import ANNA
from tests.front_desk import ROOM_WANTED, approve, chat, hold, inbox, march, refunds, said

LATER = "Do you have a room from 15 to 17 March for two people?"


def live(desk):
    return [(each.status, each.stay) for each in desk.books.of_guest("Bo") if each.status != "cancelled"]


def test_a_hold_that_a_fork_or_a_switch_would_shelve_is_listed_and_can_be_kept(desk):
    hello = chat(desk, "Bo", "Hello").checkpoint
    hold(desk, "Bo")
    assert [(each.id, each.kind) for each in desk.forks.plan("Bo", hello).at_stake] == [("R-1", "hold")]
    version, after = desk.version(), desk.forks.preview("Bo", hello)
    assert desk.version() == version  # Or an open dialog would reload for ever.
    assert "I'm holding" in after.contradictions[0].told
    assert "No room is held" in after.draft
    assert not desk.forks.preview("Bo", hello, keep=["R-1"]).draft
    with pytest.raises(DeskError, match="R-9 is not among"):
        desk.forks.fork("Bo", hello, by="Staff", keep=["R-9"])

    turn = desk.forks.fork("Bo", hello, Rerun(), by="Staff", keep=["r-1"])
    assert (turn.waiting, len(said(desk, "Bo"))) == (["R-1"], 2)
    assert [entry.kind for entry in desk.books.entries(1)] == ["asked"]

    desk.forks.fork("Bo", hello, by="Staff")
    desk.forks.switch("Bo", "main")
    assert [each.id for each in desk.forks.preview_switch("Bo", "fork-2")[0]] == ["R-1"]
    desk.forks.switch("Bo", "fork-2", keep=["R-1"])
    assert "confirmed" in approve(desk, "R-1").reply


def test_a_reversal_spares_a_kept_ticket_and_the_approval_that_it_undoes_is_corrected(desk):
    waited = chat(desk, ANNA, "Can I have ฿2,000 back?").checkpoint
    approve(desk, "R-1", 1500)
    chat(desk, ANNA, "The shower is broken")
    assert not desk.forks.preview(ANNA, waited).draft
    same = desk.forks.preview(ANNA, waited, Decide(True, amount=Decimal(1500)), effects="reverse")
    assert [each.subject for each in same.contradictions] == ["T-1"]
    foreseen = desk.forks.preview(ANNA, waited, Decide(False), effects="reverse", keep=["T-1"])
    assert "฿1,500 on GH-1041 is approved" in foreseen.contradictions[0].told
    assert refunds(desk) == [(1500, "owed")]

    desk.forks.fork(ANNA, waited, Decide(False), by="Staff", effects="reverse", keep=["T-1"])
    assert inbox(desk) == [("T-1", "ticket")]
    assert desk.forks.contradictions(ANNA) == foreseen
    assert "declined the refund" in desk.forks.retract(ANNA, None, by="Staff").reply


@pytest.mark.parametrize("status", ["held", "confirmed"])
def test_editing_the_dates_of_a_kept_booking_leaves_the_guest_one_booking(desk, status):
    quote = chat(desk, "Bo", ROOM_WANTED).checkpoint
    chat(desk, "Bo", "yes")
    if status == "confirmed":
        approve(desk, "R-1")
    desk.forks.fork("Bo", quote, Rerun(LATER), by="Staff", effects="keep", keep=["R-1"] * (status == "held"))
    assert chat(desk, "Bo", "yes").waiting == ["R-2"]
    approve(desk, "R-2")
    assert live(desk) == [("confirmed", march(15, 17))]


def test_a_yes_to_an_old_quote_holds_nothing_over_another_branchs_booking(desk):
    quote = chat(desk, "Bo", ROOM_WANTED).checkpoint
    desk.forks.fork("Bo", quote, Rerun(LATER), by="Staff")
    approve(desk, chat(desk, "Bo", "yes").waiting[0])
    desk.forks.switch("Bo", "main")
    assert "You already have" in chat(desk, "Bo", "yes").reply
    assert (live(desk), inbox(desk)) == ([("confirmed", march(15, 17))], [("T-1", "ticket")])


def test_correcting_an_earlier_reply_keeps_the_hold_that_came_after_it(desk):
    wrong = chat(desk, "Bo", "What time is breakfast?").checkpoint
    hold(desk, "Bo")
    assert desk.corrections.correct("Bo", wrong, Fix("person"), by="Staff", learn=False).turn.waiting == [
        "R-1"
    ]
    assert live(desk) == [("held", march(14, 16))]
