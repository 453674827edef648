import threading

from tests.conftest import ANNA
from tests.front_desk import hold
from tests.tui.driving import REFUND, at_desk

SOMCHAI = "สมชาย ใจดี (sample)"


async def test_an_approval_from_another_terminal_rings_and_leaves_the_focus_alone(desk, open_desk):
    async with at_desk(desk) as user:
        bells = []
        user.app.bell = lambda: bells.append("rang")
        await user.press("h")
        open_desk().conversations.say(SOMCHAI, "Can I have ฿1,000 back?")
        await user.sees("NEEDS STAFF", "1 waiting", "1 unread")
        await user.press("i")
        assert (bells, user.box.text) == (["rang"], "hi")


async def test_no_stray_enter_approves_money(desk):
    desk.conversations.say(ANNA, REFUND)
    async with at_desk(desk) as user:
        await user.press("enter")
        await user.open_inbox()
        await user.press("enter", "enter")
        for field in ("#amount", "#note"):
            await user.tab_to(field)
            await user.press("enter")
        assert not user.app.screen.busy
    assert desk.books.refunds() == []


async def test_a_second_press_does_not_decide_the_next_request(desk):
    desk.conversations.say(ANNA, "Can I have ฿2,000 back?")
    desk.conversations.say(SOMCHAI, "Can I have ฿1,000 back?")
    async with at_desk(desk) as user:
        await user.open_inbox()
        await user.tab_to("#approve")
        place = user.find("#approve").region.offset
        await user.press("enter", "enter")
        await user.sees("Approved R-1")
        await user.press("enter")
        await user.pilot.click(offset=place)
        await user.click("#next")
        await user.sees("Can I have ฿1,000")
    assert [item.id for item in desk.inbox.items()] == ["R-2"]


async def test_a_forbidden_amount_is_refused_and_a_decline_carries_its_note(desk):
    desk.conversations.say(ANNA, REFUND)
    async with at_desk(desk, (80, 24)) as user:
        await user.open_inbox()
        for typed, refusal in (("lots", "is not an amount"), ("9000", "more than can be refunded")):
            await user.fill("#amount", typed)
            await user.click("#approve")
            await user.sees(refusal)
        await user.fill("#note", "We fixed it within the hour.")
        await user.click("#decline")
        await user.sees("Declined R-1")
    assert "We fixed it within the hour." in desk.conversations.transcript(ANNA)[-1].text
    assert desk.books.refunds() == []


async def test_an_open_card_says_who_decided_it_in_another_terminal(desk, open_desk):
    desk.conversations.say(ANNA, REFUND)
    async with at_desk(desk) as user:
        await user.open_inbox()
        await user.tab_to("#approve")
        open_desk().inbox.decide("R-1", approved=False, by="night shift")
        await user.sees("already declined by night shift")
        await user.until(lambda: user.app.focused is user.find("#items"))
        await user.close()
        await user.until(lambda: "declined" in user.said[-1])


async def test_an_answer_saved_to_a_guide_reaches_the_next_guest(desk):
    question = "Can I borrow a ukulele at the guesthouse?"
    desk.conversations.say(ANNA, question)
    async with at_desk(desk, (80, 24)) as user:
        await user.open_inbox()
        await user.fill("#answer-text", "Yes, there is a ukulele at reception.")
        await user.pick("#guide", "To the house guide")
        await user.sees("gets these exact words")
        await user.click("#answer")
        await user.sees("Saved to the house guide")
    assert "ukulele at reception" in desk.conversations.say(SOMCHAI, question).reply


async def test_an_emergency_comes_first_and_its_ticket_can_be_closed(desk):
    desk.conversations.say(ANNA, "Can I have ฿2,000 back?")
    desk.conversations.say(SOMCHAI, "Help, there is a fire in my room!")
    async with at_desk(desk) as user:
        await user.sees("EMERGENCY")
        await user.open_inbox()
        await user.click("#close_ticket")
        await user.sees("Closed T-1")
        await user.click("#chat")
        await user.until(lambda: user.front.guest_name == SOMCHAI)
    assert [item.id for item in desk.inbox.items()] == ["R-1"]


async def test_the_inbox_lists_what_waits_before_the_desk_has_answered(desk, monkeypatch):
    desk.conversations.say(ANNA, REFUND)
    seen, card = threading.Event(), desk.inbox.card
    monkeypatch.setattr(desk.inbox, "card", lambda item: seen.wait(60) and card(item))
    async with at_desk(desk, (80, 24)) as user:
        await user.press("f4")
        await user.sees("Inbox · 2 waiting", "refund R-1", "Loading…")
        seen.set()
        await user.sees("Refund    2,000")


async def test_a_bookings_card_names_its_price_and_what_the_guest_wrote_next(desk):
    hold(desk, "Bo")
    async with at_desk(desk) as user:
        await user.open_inbox()
        await user.sees("Price  ", "Then  ")
        assert "Again" not in user.screen
