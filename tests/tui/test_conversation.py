import threading

import pytest

from guesthouse.desk.views import Profile
from guesthouse.domain.errors import StorageError
from tests.conftest import ANNA
from tests.fake_ollama import MODEL, Reply, refusing_host
from tests.tui.driving import STAFF, WIFI, at_desk

TAXI = "How much is a taxi from the airport?"
STALLED = Reply("A flying carpet ", then="stall")
WANG = "王丽 (sample)"


async def test_a_draft_is_marked_and_never_kept_and_esc_ends_the_turn(model_desk, ollama):
    ollama.reply = STALLED
    async with at_desk(model_desk) as user:
        await user.send(TAXI)
        await user.sees("A flying carpet", "not checked, not sent", "running specialist", "running…")
        await user.press("f8")
        assert not user.app.clipboard
        await user.press("escape")
        await user.until(lambda: user.said and user.at_rest)
        assert "฿150" in user.said[-1]
        await user.until(lambda: "carpet" not in user.screen)
        await user.press("f8")
        assert user.app.clipboard == user.said[-1]


@pytest.mark.slow
async def test_while_a_reply_streams_more_can_be_sent_and_other_guests_served(model_desk, ollama):
    ollama.reply = STALLED
    async with at_desk(model_desk) as user:
        await user.send(TAXI)
        await user.sees("A flying carpet")
        await user.press("h", "i", "enter", "b", "y", "e", "enter", "n", "o")
        await user.until(lambda: user.screen.count("queued") == 2)
        await user.switch_to(WANG)
        assert user.box.text == ""
        await user.until(lambda: "carpet" not in user.screen)
        await user.say("hello")
        ollama.release()
        await user.until(lambda: len(model_desk.conversations.transcript(ANNA)) == 6)
        await user.sees("1 unread")
        await user.switch_to(ANNA)
        assert user.said[::2] == [TAXI, "hi", "bye"]
        assert user.box.text == "no"


async def test_a_reader_who_scrolled_back_is_not_pulled_down(model_desk, ollama):
    for _ in range(6):
        model_desk.conversations.say(ANNA, "hello")
    ollama.reply = STALLED
    async with at_desk(model_desk) as user:
        await user.send(TAXI)
        await user.sees("A flying carpet")
        chat = user.find("Conversation")
        await user.press("pageup")
        place = await user.until(lambda: chat.scroll_y < chat.max_scroll_y and [chat.scroll_y])
        ollama.release()
        await user.until(lambda: len(user.said) == 14 and user.at_rest)
        await user.pilot.pause()
        assert [chat.scroll_y] == place
        assert "rejected “A flying carpet" in user.words_in("RoutingPanel")


async def test_quitting_mid_reply_loses_nothing(open_desk, ollama):
    ollama.reply = STALLED
    with open_desk(model=MODEL, ollama_host=ollama.host) as desk:
        async with at_desk(desk) as user:
            await user.send(TAXI)
            await user.sees("A flying carpet")
            await user.press("h", "i", "enter", "ctrl+q")
    async with at_desk(open_desk()) as user:
        await user.until(lambda: len(user.said) == 4)
        assert user.said[::2] == [TAXI, "hi"]
        assert "฿150" in user.said[1]


async def test_a_model_that_dies_is_named_and_the_guest_still_answered(model_desk, ollama):
    ollama.reply = Reply("A taxi ", then="error", error="out of [/bold] memory")
    async with at_desk(model_desk) as user:
        assert "฿150" in await user.say(TAXI)
        await user.sees("out of [/bold] memory")


async def test_with_no_ollama_the_status_bar_says_how_to_get_it(open_desk):
    with refusing_host() as host:
        async with at_desk(open_desk(model=None, ollama_host=host)) as user:
            await user.until(lambda: "ollama serve" in user.words_in("StatusBar"))
            await user.click("#model")
            await user.sees("ollama pull", "does not answer")


async def test_a_lost_database_is_shown_for_as_long_as_it_is_lost(desk, monkeypatch):
    def lost():
        raise StorageError("The database cannot be reached.")

    async with at_desk(desk) as user:
        with monkeypatch.context() as outage:
            outage.setattr(desk, "version", lost)
            await user.until(lambda: "cannot be reached" in user.words_in("StatusBar"))
            await user.press("f4")
            await user.is_on("InboxScreen")
            user.app.screen.refuse("The database cannot be reached.")
        await user.until(lambda: "cannot be reached" not in user.screen)


async def test_the_model_can_be_changed_from_inside(open_desk, ollama):
    desk = open_desk(ollama_host=ollama.host)
    async with at_desk(desk) as user:
        await user.click("#model")
        await user.click_on(MODEL)
        await user.sees(f"{MODEL} ▾")
        await user.say(TAXI)
        assert "phrased by the model" in user.words_in("RoutingPanel")


async def test_the_screen_takes_messages_while_the_encoder_downloads(desk, encoder, monkeypatch):
    downloaded = threading.Event()

    def download(cache, report):
        report("Downloading the encoder: 40%")
        downloaded.wait(60)
        return encoder

    monkeypatch.setattr("guesthouse.desk.engine.load_encoder", download)
    async with at_desk(desk, loaded=False) as user:
        await user.sees("Downloading the encoder: 40%")
        await user.send(WIFI)
        await user.sees("queued")
        downloaded.set()
        await user.sees("stickyrice", "No model")


async def test_a_paste_of_several_lines_is_one_message_and_up_recalls_it(desk):
    async with at_desk(desk) as user:
        await user.say("Hello\r\nสวัสดีค่ะ\n你好")
        assert user.said[:-1] == ["Hello\nสวัสดีค่ะ\n你好"]
        await user.press("up", "ctrl+j", "好")
        assert user.box.text == "Hello\nสวัสดีค่ะ\n你好\n好"


async def test_a_refused_message_stays_in_the_box(desk, monkeypatch):
    def full(*_):
        raise StorageError("The disk is full.")

    async with at_desk(desk) as user:
        await user.send("word " * 801)
        await user.sees("too long")
        assert user.box.text == "word " * 801
        user.box.clear()
        monkeypatch.setattr(desk.conversations, "send", full)
        await user.send("hello")
        await user.sees("The disk is full.")
        assert user.box.text == "hello"


async def test_an_unforeseen_failure_is_put_in_words_and_logged_without_the_guests(desk, monkeypatch, caplog):
    def broken(name, text):
        raise ValueError(text)

    monkeypatch.setattr(desk.conversations, "send", broken)
    async with at_desk(desk) as user:
        await user.send("my passport number")
        await user.sees("That failed", "guesthouse.log")
    assert "ValueError" in caplog.text
    assert "passport" not in caplog.text


async def test_staff_take_over_write_and_hand_back(desk):
    async with at_desk(desk) as user:
        await user.click("#take_over")
        await user.sees(f"taken over by {STAFF}", "Write as guest")
        await user.say(WIFI)
        await user.click("#switch_role")
        await user.sees("Write as staff")
        await user.say("I am on my way.")
        await user.click("#switch_role")
        await user.click_on("Hand back")
        await user.sees("Take over")
        await user.say(WIFI)
        await user.sees(f"Staff {STAFF}", "Guest ·", "Assistant ·")
        assert [each.role for each in user.front.view.messages] == ["guest", "staff", "guest", "assistant"]


async def test_staff_see_and_correct_what_is_remembered(desk):
    desk.conversations.say(ANNA, "I am vegetarian. What should I eat?")
    async with at_desk(desk) as user:
        await user.click("#memory")
        await user.is_on("FormScreen")
        assert user.find("#diets").value == "vegetarian"
        await user.fill("#allergies", "Peanut, shellfish")
        await user.pick("#language", "Thai")
        await user.click("#save")
        await user.is_on("FrontScreen")
    assert desk.conversations.profile(ANNA) == Profile("th", ("vegetarian",), ("peanut", "shellfish"))


async def test_an_own_house_asks_for_its_first_guest_and_keeps_the_message(own_desk):
    async with at_desk(own_desk) as user:
        await user.sees("No guest has written yet")
        await user.press("f6", "f7", "f8", "f9")
        await user.send(WIFI)
        await user.is_on("FormScreen")
        await user.press("B", "o", "enter")
        await user.sees("Write as guest · Bo")
        await user.press("enter")
        await user.sees("stickyrice")


async def test_one_guest_is_found_among_a_thousand(desk):
    for number in range(1000):
        desk.conversations.start(f"Sample {number:04}")
    async with at_desk(desk) as user:
        await user.press("f2")
        await user.sees("1,003 guests")
        await user.press("0", "9", "9")
        await user.sees("11 guests")
        await user.press("down", "enter")
        await user.until(lambda: user.front.guest_name == "Sample 0990")


async def test_each_parts_act_reader_and_ending_are_shown_and_a_translation_is_marked(model_desk, ollama):
    ollama.reply = "French: I would like to book a room"
    async with at_desk(model_desk) as user:
        await user.say("When is breakfast? I have paid by bank transfer.")
        await user.sees("Ask → answered", "Paid → handed to staff", "by classifier")
        await user.say("Je voudrais réserver une chambre")
        await user.sees("une chambre", "Machine translation", "by model", "one question back")
