from datetime import date, timedelta
from decimal import Decimal

import pytest

from guesthouse.desk.forks import Rerun
from guesthouse.domain.errors import DeskError
from tests.front_desk import approve, chat, decline, fill, hold, inbox, march, paid_stay


def offer(desk, request="R-1", **terms):
    return desk.counter_offers.offer(request, by="Nok", **{"rooms": ["8"], "price": Decimal(2500), **terms})


def live(desk):
    return [(b.status, b.room, b.stay, b.total) for b in desk.books.of_guest("Bo") if b.status != "cancelled"]


def test_a_yes_confirms_a_dearer_offer_once_however_often_it_is_run(desk):
    hold(desk, "Bo")
    assert "฿2,500" in offer(desk, note="The doubles are being painted.").reply
    with pytest.raises(DeskError, match="only the guest's yes"):
        approve(desk, "R-2")
    assert "staff's offer" in chat(desk, "Bo", "What time is breakfast?").reply
    turn = chat(desk, "Bo", "Yes please, ฿2,500 is fine")
    assert "is confirmed" in turn.reply
    chat(desk, "Bo", "yes")
    desk.forks.fork("Bo", turn.checkpoint, Rerun(), by="Staff", effects="keep")
    assert live(desk) == [("confirmed", "8", march(14, 16), 2500)]
    assert [entry.by for entry in desk.books.entries(20) if entry.kind == "booking"] == ["Nok"]


def test_nothing_but_a_yes_to_exactly_that_offer_confirms_it(desk):
    hold(desk, "Bo")
    offered = offer(desk).checkpoint
    for answer in (
        "Yes, for ฿1,800",
        "Yes, room 3",
        "Yes, but for three nights",
        "Is that the best price?",
        "No",
    ):
        desk.forks.fork("Bo", offered, by="Staff", effects="reverse")
        chat(desk, "Bo", answer)
        assert "confirmed" not in [status for status, *_ in live(desk)], answer
    assert live(desk) == []


@pytest.mark.parametrize("ending", ["taken back", "run out"])
def test_a_yes_to_an_offer_that_has_ended_confirms_nothing(desk, ending):
    hold(desk, "Bo")
    offer(desk)
    if ending == "taken back":
        assert "taken back" in decline(desk, "R-2").reply
    else:
        desk.set_clock(desk.now() + timedelta(hours=25))
    chat(desk, "Bo", "yes")
    assert live(desk) == []


def test_an_offer_on_a_change_keeps_its_nights_and_the_ledgers_rules(own_desk):
    desk = own_desk
    paid_stay(desk, "Bo", march(20, 22))
    chat(desk, "Bo", "Can I move my booking to 24 to 26 March?", "yes")
    fill(desk, march(24, 25), rooms="8")
    for terms, cause in [
        ({}, "Room 8 is taken"),
        ({"rooms": ["1"], "price": None}, "just what"),
        ({"rooms": ["2"], "check_in": date(2027, 3, 1)}, "passed"),
        ({"rooms": ["2"], "check_out": date(2027, 3, 24)}, "must come after"),
    ]:
        with pytest.raises(DeskError, match=cause):
            offer(desk, **terms)
    assert inbox(desk) == [("R-1", "change")]
    offer(desk, price=None, check_in=date(2027, 3, 25), check_out=date(2027, 3, 27))
    with pytest.raises(DeskError, match="taken"):
        fill(desk, march(26, 27), rooms="8")
    chat(desk, "Bo", "ok")
    assert (live(desk), inbox(desk)) == ([("confirmed", "8", march(25, 27), 3200)], [])
