"""A foreign guest's messages on a Thai screen, with a scripted model to translate."""

import threading

import pytest

from guesthouse.tui.language import use_language
from tests.durability.processes import files_holding
from tests.fake_ollama import MODEL
from tests.front_desk import chat
from tests.tui.driving import at_desk

pytestmark = pytest.mark.usefixtures("real_encoder")

FRENCH = "Pourriez-vous nous apporter 2 serviettes propres dans la chambre ?"
ENGLISH = "Could you bring us 2 clean towels to the room?"
THAI = "ช่วยเอาผ้าขนหนูสะอาด 2 ผืนมาให้ที่ห้องได้ไหม"


def translate(request):
    return THAI if "into Thai" in request.user else f"French: {ENGLISH}" if FRENCH in request.user else ""


@pytest.fixture
def desk(open_desk, ollama):
    ollama.reply = translate
    desk = open_desk(model=MODEL, ollama_host=ollama.host, language="th")
    chat(desk, "Bo", FRENCH)
    yield desk
    use_language("en")


def finish_translating():
    for thread in threading.enumerate():
        if thread.name == "translation":
            thread.join()


def looked_at(desk):
    desk.conversations.with_queue("Bo")
    finish_translating()
    return desk.conversations.transcript("Bo")[0]


async def test_the_conversation_and_the_card_show_the_thai_once_it_is_made(desk):
    async with at_desk(desk) as user:
        await user.press("f2")
        await user.is_on("GuestsScreen")
        await user.paste("Bo")
        await user.sees("แขก 1 คน")
        await user.press("enter")
        await user.sees("2 serviettes", "คำแปลโดยเครื่อง", "สะอาด")
        await user.open_inbox()
        await user.until(lambda: "สะอาด" in user.words_in("#facts"))


def test_no_turn_waits_for_the_thai_and_it_is_erased_with_the_guest(desk, ollama, settings):
    assert not any("into Thai" in each.user for each in ollama.requests)
    message = looked_at(desk)
    assert (message.for_staff("th"), message.for_staff("en")) == (f"{THAI}\n{ENGLISH}", ENGLISH)
    desk.upkeep.erase("Bo", by="Staff")
    assert files_holding(settings.home, THAI) == []


@pytest.mark.parametrize("wrong", [THAI.replace("2", "3"), "Can you bring us 2 clean towels?"])
def test_thai_that_fails_its_check_leaves_the_english_and_is_not_tried_again(desk, ollama, wrong):
    ollama.reply = wrong
    assert looked_at(desk).for_staff("th") == ENGLISH
    calls = len(ollama.requests)
    looked_at(desk)
    assert len(ollama.requests) == calls


def test_the_thai_waits_while_any_guests_turn_does(desk):
    number = desk.conversations.send("Cy", "Fire in my room!")
    assert looked_at(desk).thai is None
    desk.conversations.finish("Cy", number)
    assert looked_at(desk).thai == THAI


def test_an_english_screen_asks_for_no_thai(model_desk, ollama):
    ollama.reply = translate
    chat(model_desk, "Bo", FRENCH)
    assert looked_at(model_desk).for_staff("th") == ENGLISH
