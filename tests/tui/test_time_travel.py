from guesthouse.desk.forks import Decide
from guesthouse.tui.view_model import MESSAGES_A_PAGE, TURNS_A_PAGE
from tests.conftest import ANNA
from tests.tui.driving import STAFF, WIFI, at_desk

AIRPORT = "How do we get in from the airport, and what should we eat?"


def approve_a_refund(desk):
    waited = desk.conversations.say(ANNA, "Can I have ฿2,000 back?").checkpoint
    desk.inbox.decide("R-1", approved=True, by=STAFF)
    return waited


async def test_a_checkpoint_shows_the_desk_as_it_was_and_what_that_step_changed(desk):
    desk.conversations.say(ANNA, AIRPORT)
    desk.conversations.say(ANNA, WIFI)
    async with at_desk(desk, (200, 60)) as user:
        await user.click_on('"How do we get in', within="HistoryTree")
        await user.click_on("Routed to transport", within="HistoryTree")
        await user.until(lambda: user.said == [AIRPORT])
        await user.sees("THE PAST", "Conversation · as it was", "next: supervisor")
        state = user.words_in("StatePanel")
        assert "+ routes     transport, food" in state
        assert "  language   English" in state
        await user.click_on("JSON")
        await user.until(lambda: '+ "parts": [' in user.words_in("StatePanel"))

        await user.click("Composer")
        await user.send("hello")
        await user.sees("This is the past")
        await user.press("escape")
        await user.until(lambda: len(user.said) == 4)
        assert user.box.text == "hello"


async def test_choosing_the_newest_turn_stays_in_the_present(desk):
    desk.conversations.say(ANNA, WIFI)
    async with at_desk(desk) as user:
        await user.press("f3", "down")
        desk.conversations.say(ANNA, "thanks")
        await user.until(lambda: len(user.said) == 4)
        assert "THE PAST" not in user.screen


async def test_a_fork_edits_reruns_reroutes_or_continues(desk):
    desk.conversations.say(ANNA, WIFI)
    async with at_desk(desk) as user:
        await user.open_fork("edit")
        await user.fill("#message", "When is breakfast?")
        await user.fill("#name", "breakfast")
        await user.fork("breakfast")
        await user.until(lambda: len(user.said) == 2 and "07:30" in user.said[1])
        edited = user.said
        await user.until(lambda: "When is breakfast?" in user.text_in(user.find("HistoryTree")))
        assert "wifi" not in user.text_in(user.find("HistoryTree"))
        for way, branch in (("again", "fork-1"), ("continue", "fork-2")):
            await user.open_fork(way)
            await user.fork(branch)
            await user.until(lambda: user.said == edited)
        await user.open_fork("reroute")
        await user.pick("#route", "complaint")
        await user.fork("fork-3")
        await user.sees("100% by staff", "Complaint: When is breakfast?")
    assert desk.conversations.transcript(ANNA, "main")[0].text == WIFI


async def test_declining_what_stands_is_refused_in_the_dialogs_own_terms(desk):
    approve_a_refund(desk)
    async with at_desk(desk, (80, 24)) as user:
        await user.open_fork("decline")
        await user.click("#keep")
        await user.sees("cannot be both kept and declined")
        await user.click("#fork")
        await user.sees("already stands", "“Reverse”")
        assert "--" not in user.screen
        await user.click("#way-approve")
        await user.until(lambda: user.app.screen.planned[0] == "approve")
        await user.fork()
    assert [refund.status for refund in desk.books.refunds()] == ["owed"]


async def test_what_cannot_be_undone_is_named_and_only_keep_is_offered(desk):
    approve_a_refund(desk)
    desk.books.mark_refund_paid("F-1", by=STAFF)
    async with at_desk(desk) as user:
        await user.open_fork("continue")
        assert "can only be kept" in user.words_in("#since")
        assert user.find("#reverse").disabled


async def test_branches_are_renamed_and_compared_side_by_side(desk):
    desk.forks.fork(ANNA, approve_a_refund(desk), Decide(False), by=STAFF, effects="reverse")
    async with at_desk(desk) as user:
        await user.press("f7")
        await user.sees("from main at")
        await user.click("#rename")
        await user.fill("#name", "said no")
        await user.press("enter")
        await user.is_on("BranchesScreen")
        await user.sees("said no", "from main at")
        await user.until(lambda: user.front.view.guest.branch == "said no")
        await user.click("#compare")
        await user.sees("They part at", "reversed by")
        assert "approved" in user.words_in("#left-messages")
        assert "declined" in user.words_in("#right-messages")
        assert "Declined: Refund ฿2,000" in user.words_in("#right-entries")


async def test_a_long_conversation_and_its_history_come_a_page_at_a_time(desk):
    for _ in range(TURNS_A_PAGE + 2):
        desk.conversations.say(ANNA, "hello")
    async with at_desk(desk) as user:
        assert (len(user.said), len(user.front.view.histories[0].turns)) == (MESSAGES_A_PAGE, TURNS_A_PAGE)
        await user.press("f3", "end", "enter")
        await user.until(lambda: len(user.front.view.histories[0].turns) == TURNS_A_PAGE + 2)
        user.find("Conversation").scroll_home(animate=False)
        await user.click("#earlier")
        await user.until(lambda: len(user.app.screen.query("#said Sheet")) == 2 * (TURNS_A_PAGE + 2))


async def test_reverse_is_chosen_for_staff_only_while_they_decline_and_enter_forks_nothing(desk):
    approve_a_refund(desk)
    async with at_desk(desk, (80, 24)) as user:
        await user.press("f6")
        await user.sees("(•) Decline", "Refund ฿2,000 on GH-1041", "(•) Reverse", "Reverse and fork")
        await user.press("enter", "enter")
        await user.click("#way-again")
        await user.sees("(•) Keep", "( ) Reverse")
        assert len(desk.timeline.branches(ANNA)) == 1
        await user.click("#way-decline")
        await user.sees("Reverse and fork")
        await user.fork()
    assert [refund.status for refund in desk.books.refunds()] == ["reversed"]


async def test_the_forks_defaults_work_after_a_refund_was_paid_out(desk):
    approve_a_refund(desk)
    desk.books.mark_refund_paid("F-1", by=STAFF)
    async with at_desk(desk) as user:
        await user.press("f6")
        await user.sees("(•) Go on", "(•) Keep", "has been paid out")
        await user.fork()


async def test_a_fork_and_a_switch_list_the_hold_that_they_would_shelve_and_draft_a_correction(desk):
    quote = desk.conversations.say(ANNA, "I'd like another room from 14 to 16 March for two").checkpoint
    desk.forks.fork(ANNA, quote, by=STAFF)
    desk.conversations.say(ANNA, "yes")
    async with at_desk(desk, (80, 24)) as user:
        await user.open_fork("again")
        await user.sees("[x] R-1")
        assert "Nothing since then" not in user.screen
        await user.click("#keep-R-1")
        await user.sees("Was told", "I'm holding", "we must correct")
        await user.close()
        await user.press("f7")
        await user.sees("from main at")
        await user.press("up")
        await user.click("#switch")
        await user.sees("[ ] R-1", "But R-1 will no longer wait")
        await user.click("#retract")
        await user.click("#switch")
        await user.is_on("FrontScreen")
        await user.until(lambda: "No room is held" in user.said[-1])
        await user.pilot.pause()
