"""The whole product, through the screen: with no model, and with one."""

import threading

import pytest

from guesthouse.settings import Settings
from guesthouse.tui.view_model import SUGGESTIONS
from tests.conftest import ANNA
from tests.fake_ollama import MODEL, Reply
from tests.tui.driving import AIRPORT, REFUND, STAFF, WIFI, at_desk


@pytest.fixture(params=["none", MODEL])
def reopen(request, open_desk, ollama):
    return lambda: open_desk(model=request.param, ollama_host=ollama.host)


async def test_a_compound_question_gets_each_answer_once_and_shows_both_slices(reopen, ollama):
    desk = reopen()
    async with at_desk(desk) as user:
        reply = await user.say(AIRPORT)
        assert (reply.count("฿150"), reply.count("khao soi")) == (1, 1)
        routing = user.words_in("RoutingPanel")
        for shown in (
            "from the airport”",
            "“what should we eat?”",
            "transport/airport-taxi",
            "by classifier",
        ):
            assert shown in routing
        if desk.status().model:
            assert routing.count("phrased by the model") == 2
            await user.sees(MODEL, "2 calls")
        else:
            await user.sees("No model", "no model calls")


async def test_the_desk_answers_without_a_model_that_is_loading_and_says_so(model_desk, ollama):
    ollama.warm_up_reply = Reply("Ready", then="stall")
    async with at_desk(model_desk, loaded=False) as user:
        await user.sees(f"{MODEL} is loading")
        assert "฿150" in await user.say(AIRPORT)
        assert ollama.requests == []
        ollama.release()
        await user.sees("Drafts are checked")


async def test_a_quote_a_yes_and_an_approval_make_a_booking(desk):
    async with at_desk(desk) as user:
        await user.say("Do you have a room on the 14th of March for two people?")
        assert "฿1,800" in await user.say("two nights")
        await user.say("yes")
        await user.sees("NEEDS STAFF", "1 waiting", "waiting for staff at approval")
        await user.open_inbox()
        await user.click("#approve")
        await user.sees("Approved R-1")
        await user.close()
        await user.until(lambda: "confirmed" in user.said[-1])
        await user.press("f5")
        await user.click_on("Bookings")
        await user.sees("GH-1044", "14 Mar", "16 Mar")
    assert desk.books.booking("GH-1044").status == "confirmed"


@pytest.mark.parametrize("reopen", [MODEL], indirect=True)
async def test_a_refund_waits_through_a_restart_and_can_be_decided_again_on_a_fork(reopen):
    with reopen() as desk:
        async with at_desk(desk) as user:
            await user.say(REFUND)
            assert "stickyrice" in await user.say(WIFI)

    desk = reopen()
    async with at_desk(desk) as user:
        await user.sees("NEEDS STAFF", "Refund ฿2,000")
        await user.open_inbox()
        await user.sees("฿2,700 of ฿2,700", "at most ฿2,700", "the guest reads it")
        await user.fill("#amount", "1,500")
        await user.click("#approve")
        await user.sees("Approved R-1")
        await user.close()
        await user.until(lambda: "฿1,500" in user.said[-1] and user.at_rest)
        approved = user.said

        await user.click_on('waits "What is the wifi')
        await user.sees("THE PAST")
        assert user.said == approved[:-1]
        await user.open_fork("decline")
        await user.sees("• Refund ฿1,500 on GH-1041")
        await user.click("#reverse")
        await user.fork()
        await user.until(lambda: "declined" in user.said[-1])
        assert user.said[:-1] == approved[:-1]

        await user.press("f7")
        await user.click_on("the first")
        await user.click("#switch")
        await user.until(lambda: user.front.view.guest.branch == "main")
        assert user.said == approved
    assert [(refund.amount, refund.status) for refund in desk.books.refunds()] == [(1500, "reversed")]
    assert desk.books.of_guest(ANNA)[0].refunded == 0
    assert STAFF in {entry.by for entry in desk.books.entries(10)}


@pytest.mark.parametrize("size", [(80, 24), pytest.param((120, 40), marks=pytest.mark.slow)])
@pytest.mark.slow
async def test_the_hints_lead_a_newcomer_to_a_fork_by_mouse_alone(desk, size):
    async with at_desk(desk, size) as user:
        await user.click_on("Two in one")
        await user.click_on("Ask for a refund")
        await user.click_on("Review F4")
        await user.click("#approve")
        await user.sees("Approved R-1")
        await user.close()
        await user.sees("Now rewind")
        await user.click("#hinted")
        await user.is_on("ForkScreen")
        await user.click("#reverse")
        await user.fork()
        await user.until(lambda: "declined" in user.said[-1])
        assert "Tip" not in user.screen
        await user.click_on("Ledger")
        await user.is_on("LedgerScreen")


@pytest.mark.slow
async def test_chatting_approving_and_forking_need_no_mouse_and_no_f_key(desk):
    async with at_desk(desk, (80, 24)) as user:
        await user.press("shift+tab", "enter")
        await user.sees("NEEDS STAFF")
        await user.press("ctrl+r")
        await user.sees("at most")
        await user.tab_to("#approve")
        await user.press("enter")
        await user.sees("Approved R-1")
        await user.press("escape")
        await user.sees("Now rewind")
        await user.press("ctrl+t", "down", "down")
        await user.sees("THE PAST")
        await user.press("ctrl+f")
        await user.sees("Reverse and fork")
        await user.tab_to("#fork")
        await user.press("enter")
        await user.sees("branch fork-1", "declined")


def test_each_suggestion_shows_what_it_says(desk):
    turns = {each["shows"]: desk.conversations.say(ANNA, each["text"]) for each in SUGGESTIONS}
    assert turns["Approval"].waiting
    assert turns["Two in one"].routes == ["transport", "food"]
    assert "Shall I hold" in turns["Booking"].reply
    assert (turns["Thai"].language, turns["Chinese"].language) == ("th", "zh")
    assert not [item for item in desk.inbox.items() if item.summary.startswith("Question")]


async def test_enter_on_a_new_name_adds_the_guest_and_goes_to_the_message_box(desk):
    async with at_desk(desk) as user:
        await user.press("f2")
        await user.is_on("GuestsScreen")
        await user.paste("Sample Ada")
        await user.sees("Enter adds a guest")
        await user.press("enter")
        await user.until(lambda: user.front.guest_name == "Sample Ada" and user.box.has_focus)
        await user.is_on("FrontScreen")


async def test_relearning_after_start_up_is_shown_until_the_turn_begins(desk, monkeypatch):
    from guesthouse.desk import engine

    async with at_desk(desk) as user:
        finder, seen = desk._queue.engine.finder(), threading.Event()

        def slow_finder(encoder, guides, cache, progress, **_):
            progress("Learning the facts")
            seen.wait(60)
            return finder

        monkeypatch.setattr(engine, "FactFinder", slow_finder)
        desk.inbox.teach("house", "Is there a piano?", "There is one in the hall.")
        await user.until(lambda: "in the hall" in repr(desk.house.guides))
        await user.send("thanks")
        await user.sees("Learning the facts")
        seen.set()
        await user.until(lambda: len(user.said) == 2 and "Learning" not in user.screen)


async def test_the_screen_says_when_guests_words_go_to_langsmith(open_desk):
    notice = Settings.from_environment({"LANGSMITH_TRACING": "true"}).tracing_notice
    async with at_desk(open_desk(tracing_notice=notice)) as user:
        await user.sees("sent to LangSmith")
