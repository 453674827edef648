from datetime import timedelta

import pytest

from tests.conftest import ANNA
from tests.front_desk import hold
from tests.tui.driving import at_desk

PIANO = "Do you have a piano that I could play?"


@pytest.mark.slow
async def test_a_new_fact_offers_a_replay_of_earlier_guests_and_a_booking_takes_a_counter_offer(desk):
    desk.conversations.say(ANNA, PIANO)
    async with at_desk(desk, (80, 24)) as user:
        desk.inbox.answer("T-1", "There is a piano in the lounge.", by="Nok", guide="house")
        await user.click("#replay")
        await user.sees("would now differ: 1 of 1", "would go now", "piano in the lounge")
        await user.close()
        desk.inbox.teach("house", "Is there a sauna?", "There is no sauna.")
        await user.sees("have changed")
        desk.set_clock(desk.now() + timedelta(minutes=1))
        hold(desk, "Bo")
        await user.switch_to("Bo")
        await user.until(lambda: user.front.view.inbox)
        assert not user.find("ReplayBar").display
        await user.open_inbox()
        await user.click("#counter")
        await user.is_on("FormScreen")
        await user.fill("#price", "2,500")
        await user.click("#save")
        await user.sees("Made a counter-offer on R-1", "฿2,500")
        await user.until(lambda: [item.id for item in user.front.view.inbox] == ["R-2"])
        assert not user.app._notifications
    assert "confirmed" in desk.conversations.say("Bo", "yes").reply
