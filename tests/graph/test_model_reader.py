"""The model reader, against a scripted Ollama."""

import pytest

from guesthouse.reading.embedded import PLAIN, EmbeddedReader
from guesthouse.reading.situation import Reading
from tests.conftest import ANNA
from tests.fake_ollama import Reply
from tests.front_desk import ROOM_WANTED, approve, chat, inbox, march, paid_stay, refunds

pytestmark = pytest.mark.usefixtures("real_encoder")

MURKY = "the zorbel is all wuggly"
MURKY_SUM = "zorbel the wuggly 120 baht"
MODEL_REPLY = "needs staff to do something"


@pytest.fixture(autouse=True)
def _unsure_of_murky_words(monkeypatch):
    """Whatever the classifier is taught next, these two messages stay in doubt."""
    read = EmbeddedReader.read

    def unsure(self, text, situation):
        murky = text in (MURKY, MURKY_SUM)
        return [Reading(text, "context", 0.3, plain=False)] if murky else read(self, text, situation)

    monkeypatch.setattr(EmbeddedReader, "read", unsure)


@pytest.fixture
def desk(model_desk):
    return model_desk


def test_a_plain_message_is_not_put_to_the_model(desk, ollama):
    chat(desk, ANNA, "When is breakfast?", "Kindly refund 110 baht", "I have paid by bank transfer")
    assert chat(desk, "Bo", ROOM_WANTED, "yes").waiting
    assert ollama.requests == []


def test_the_model_is_asked_about_just_what_the_classifier_doubts(desk, open_desk, ollama):
    alone, doubted = open_desk(), []
    for text in ("it is outside", "room", "thanks"):
        chat(alone, f"Alone: {text}", text)
        chat(desk, f"Helped: {text}", text)
        doubted += [text] * (alone.timeline.snapshot(f"Alone: {text}").slices[0].confidence < PLAIN)
    assert [each.user for each in ollama.requests] == [f"Guest: {text}\nThe guest" for text in doubted] != []


def test_a_booking_that_only_the_model_sees_needs_dates_a_party_or_a_room(desk, ollama):
    ollama.reply = Reply("wants to book a room", probability=0.9)
    assert "booking" not in chat(desk, "Bo", MURKY).routes


def test_the_model_sees_the_open_question_and_its_reading_is_recorded_with_its_cost(desk, ollama):
    ollama.reply = Reply("needs staff to do something", probability=0.9)
    chat(desk, "Bo", ROOM_WANTED, MURKY)
    (request,) = ollama.requests
    assert "Shall I hold that for you?" in request.user and MURKY in request.user
    snapshot = desk.timeline.snapshot("Bo")
    assert [(each.act, each.by, each.confidence) for each in snapshot.slices] == [("Task", "model", 0.9)]
    assert [(cost.node, cost.calls) for cost in snapshot.costs if cost.calls] == [("classify", 1)]
    assert [item.topic for item in desk.inbox.items()] == ["task"]


@pytest.mark.parametrize(
    "reply",
    [Reply("reports a payment", probability=0.3), Reply("reports a payment", probability=None), "approves"],
    ids=["unsure", "no probability", "no such act"],
)
def test_an_unsure_or_unknown_reading_leaves_the_turn_as_with_no_model(desk, open_desk, ollama, reply):
    ollama.reply = reply
    assert chat(desk, "Bo", MURKY).reply == chat(open_desk(), "Cy", MURKY).reply
    assert len(ollama.requests) == 1
    assert [each.by for each in desk.timeline.snapshot("Bo").slices] == ["classifier"]


def test_a_refund_that_only_the_model_read_takes_the_guests_yes_to_its_sum(desk, ollama):
    ollama.reply = "demands money back"
    assert "refund of ฿120 on GH-1041?" in chat(desk, ANNA, MURKY_SUM).reply
    assert len(ollama.requests) == 1 and refunds(desk) == inbox(desk) == []
    chat(desk, ANNA, "yes")
    assert refunds(desk) == [(120, "owed")]


def test_a_yes_that_only_the_model_heard_pays_nothing_unseen(desk, ollama):
    ollama.reply = lambda request: "agrees" if MURKY in request.user else "demands money back"
    assert chat(desk, ANNA, MURKY_SUM, MURKY).waiting
    assert (refunds(desk), inbox(desk)) == ([], [("R-1", "refund")])


def test_a_cancellation_that_only_the_model_read_is_a_question(desk, ollama):
    reference = paid_stay(desk, "Bo", march(20, 22)).reference
    ollama.reply = "wants to cancel their stay"
    reply = chat(desk, "Bo", MURKY).reply
    assert reference in reply and reply.endswith("cancel it?")
    assert (inbox(desk), desk.books.booking(reference).status) == ([], "confirmed")


def test_the_models_yes_needs_an_open_question(desk, ollama):
    chat(desk, ANNA, "Please refund 900 baht")
    ollama.reply = "agrees"
    assert chat(desk, ANNA, MURKY).waiting == ["R-1"]
    assert len(ollama.requests) == 1 and refunds(desk) == []


def test_no_call_is_made_for_an_emergency_or_a_decision(desk, ollama):
    assert "1669" in chat(desk, "Bo", f"There's a fire in my room! And {MURKY}.").reply
    approve(desk, chat(desk, ANNA, "Please refund 900 baht").waiting[0], note=MURKY)
    assert ollama.requests == []


def test_every_kind_of_call_begins_as_the_warm_up_did(desk, ollama):
    ollama.reply = lambda request: "French: Is there wifi?" if "Name the language" in request.user else "No."
    chat(
        desk,
        "Bo",
        MURKY,
        "How much is a taxi from the airport?",
        "Where can I hang wet clothes?",
        "Is there somewhere to dry clothes?",
    )
    chat(desk, ANNA, "Is the Sunday market on during my stay?")
    chat(desk, "Cy", "Bonjour, est-ce que vous avez le wifi dans les chambres ?")
    kinds = ("\nThe guest", "\nFacts: ", "A guest asks: ", "Pick the next tool", "Name the", "Translate into")
    assert [kind for kind in kinds if not any(kind in each.user for each in ollama.requests)] == []
    (warm_up,) = ollama.warm_ups
    for request in ollama.requests:
        assert request.body["messages"][:-1] == warm_up.body["messages"][:-1]
        assert request.body["options"]["repeat_penalty"] == 1
        assert request.body["options"]["num_ctx"] == warm_up.body["options"]["num_ctx"]
