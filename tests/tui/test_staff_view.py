import pytest

from guesthouse.desk.preferences import read_preferences, remember
from guesthouse.text.words import data_file
from tests.conftest import ANNA
from tests.front_desk import chat, hold
from tests.tui.driving import REFUND, at_desk


async def test_the_staff_view_shows_who_waits_and_their_balance_and_is_remembered(desk):
    hold(desk, "Bo", "Do you have a room from 10 to 11 March for two people?")
    chat(desk, ANNA, "Can I borrow a ukulele at the guesthouse?")
    remember(desk.settings.home, theme="paper")
    async with at_desk(desk, (80, 24)) as user:
        assert user.app.theme == "paper"
        await user.press("ctrl+a")
        await user.sees("Waiting · 2", "Nothing to pay", "Arriving today")
        await user.click_on("Bo", within="#waiting")
        await user.sees("Write as guest · Bo", "฿0 paid of ฿900", "10–11 Mar")
        await user.click("#report")
        await user.sees("1 handed over", "1 × Can I borrow")
        await user.click_on("Can I borrow", within="#unanswered")
        await user.fill("#answer", "Yes, there is a ukulele at reception.")
        await user.click("#save")
        await user.sees("No question is left")
    assert read_preferences(desk.settings.home).view == "staff"


@pytest.mark.slow
async def test_the_inbox_keeps_its_dates_minds_the_language_and_copies_what_it_shows(desk):
    chat(desk, ANNA, REFUND)
    hold(desk, "Bo")
    chat(desk, "Noi", "ขอคุยกับพนักงานหน่อยค่ะ")
    async with at_desk(desk, (80, 24)) as user:
        await user.open_inbox()
        await user.sees("14–16 Mar · 0 min ago", "lapses in 24 h")
        await user.pick("#topic", "person (1)")
        await user.until(lambda: user.app.screen.card.item.guest == "Noi")
        assert "R-1" not in user.screen
        await user.fill("#answer-text", "We are on our way.")
        await user.click("#answer")
        await user.sees("Noi wrote in Thai")
        user.find("#answer-text").clear()
        await user.pick("#ready", "On our way")
        await user.click("#answer")
        await user.sees("Answered T-2", "All topics (3)")
        await user.press("f8")
        await user.sees("Copied the reply to Noi")
        assert user.app.clipboard == data_file("phrases/th")["ready"]["on_our_way"]


@pytest.mark.slow
async def test_copy_takes_the_reply_that_is_scrolled_to(desk):
    chat(desk, ANNA, "What is the wifi password?", "When is breakfast?", "When is check-out?", REFUND)
    async with at_desk(desk, (80, 24), loaded=False) as user:
        await user.sees("aircon")
        await user.press("pageup", "pageup", "pageup")
        await user.sees("stickyrice")
        await user.press("f8")
        assert user.app.clipboard != user.said[-1]
        assert user.app.clipboard[:20] in user.screen
