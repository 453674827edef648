"""Correcting a reply on the screen."""

import pytest

from tests.tui.driving import at_desk

DRONE, ANSWER = "Can I fly my drone over the garden?", "No [b]drones[/b], please."


@pytest.mark.slow
async def test_a_reply_is_corrected_then_replaced_after_a_warning_and_taken_back(desk):
    async with at_desk(desk, (80, 24)) as user:
        await user.say(DRONE)
        await user.press("ctrl+x")
        await user.sees("Another reading", "ticket T-1")
        await user.click("#way-answer")
        await user.click("#answer")
        await user.paste(ANSWER)
        await user.click("#correct")
        await user.sees("Ran it again", ANSWER, "Learnt it as L-1", "Kept it as a case")
        await user.close()
        assert desk.inbox.items() == []

        await user.click("#correct")
        await user.sees("Reply was")
        await user.click("#way-fact")
        await user.click("#search")
        await user.paste("breakfast 07:30")
        await user.sees("07:30-")
        await user.click("#correct")
        await user.sees("would break: L-1")
        await user.click("#correct")
        await user.sees("It replaces L-1")
        await user.click("#learnt")
        await user.sees("L-2", "Reply now")
        await user.click("#take_back")
        await user.sees("Nothing has been corrected yet")
