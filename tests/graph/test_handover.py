"""What needs a person reaches one."""

import pytest

from guesthouse.domain.conversation import MAX_MESSAGE
from tests.conftest import ANNA
from tests.front_desk import chat, decline, hold, inbox

pytestmark = pytest.mark.usefixtures("real_encoder")

PAID = "I sent the money from my banking app an hour ago"
TOWELS = "Could someone bring two fresh towels up to our room?"


def topics(desk):
    return [item.topic for item in desk.inbox.items() if item.kind == "ticket"]


def words(desk):
    return [desk.inbox.card(item.id).words for item in desk.inbox.items() if item.kind == "ticket"]


@pytest.mark.parametrize(
    ("guest", "message", "topic"),
    [
        (ANNA, PAID, "payment"),
        (ANNA, "โอนค่าห้องให้เรียบร้อยแล้วนะคะ", "payment"),
        (ANNA, TOWELS, "task"),
        (ANNA, "The ceiling fan rattles so loudly that we can't sleep", "complaint"),
        (ANNA, "麻烦再送一床被子到房间", "task"),
        (ANNA, "Our train is late, so expect us at about half past eleven tonight", "arrival"),
        ("Bo", "Could you knock a bit off the price if we pay cash?", "price"),
        ("Bo", "We need rooms for 35 people from 5 to 7 May", "booking"),
        ("Bo", "I reserved with you through Expedia for next week, do you have it?", "booking"),
        ("Bo", "Can I talk to a real human please", "person"),
    ],
)
def test_it_becomes_one_ticket_with_its_topic_and_changes_no_booking(desk, guest, message, topic):
    before = desk.books.bookings()
    chat(desk, guest, message)
    (item,) = desk.inbox.items()
    assert (item.kind, item.topic, item.urgent) == ("ticket", topic, False)
    assert (words(desk), desk.books.bookings()) == ([(message,)], before)


def test_a_card_shows_the_conversation_so_far(desk):
    chat(desk, ANNA, "When is breakfast?", PAID)
    shown = desk.inbox.card("T-1").conversation
    assert list(shown) == desk.conversations.transcript(ANNA)
    assert [each.text for each in shown[::2]] == ["When is breakfast?", PAID]


def test_later_words_on_a_matter_join_its_ticket_and_another_matter_gets_its_own(desk):
    blanket, again = "And one more blanket too, please", "I have transferred the rest as well"
    chat(desk, ANNA, PAID, TOWELS, blanket, again)
    assert words(desk) == [(PAID, again), (TOWELS, blanket)]


def test_each_question_in_a_message_is_answered_or_handed_over(desk):
    assert "07:30" in chat(desk, "Bo", "When is breakfast? Is there a piano in the house?").reply
    assert (topics(desk), words(desk)) == (["question"], [("Is there a piano in the house?",)])


@pytest.mark.parametrize(
    "message", ["Can we check out late on Friday? Around 2pm", "后天可以晚点退房吗？下午两点左右"]
)
def test_the_time_that_follows_a_request_is_no_arrival(desk, message):
    chat(desk, ANNA, message)
    assert [kind for _, kind in inbox(desk)] == ["service"]


def test_a_lock_out_is_urgent_but_is_no_ambulance(desk):
    turn = chat(desk, ANNA, PAID, "The door shut behind me with the key inside and I can't get back in")
    assert "1669" not in turn.reply
    assert [(item.topic, item.urgent) for item in desk.inbox.items()] == [("task", True), ("payment", False)]


@pytest.mark.parametrize("answer", ["Yes please", "The second one"])
def test_an_answer_to_staff_goes_to_staff(desk, answer):
    chat(desk, ANNA, "When is breakfast?")
    desk.conversations.say_as_staff(ANNA, "Would you like a room on the garden side?", by="Staff")
    chat(desk, ANNA, answer)
    assert words(desk) == [(answer,)]


@pytest.mark.parametrize(("note", "tickets"), [("We could do the week after. Would that suit?", 1), ("", 0)])
def test_a_yes_after_a_decline_goes_to_staff_if_they_wrote_a_note(own_desk, note, tickets):
    decline(own_desk, hold(own_desk, "Bo").waiting[0], note=note)
    assert not chat(own_desk, "Bo", "Yes please").waiting
    assert words(own_desk) == [("Yes please",)] * tickets


def test_a_new_question_after_staff_have_written_is_answered_as_usual(desk):
    desk.conversations.say_as_staff(ANNA, "Your laundry is ready.", by="Staff")
    assert "07:30" in chat(desk, ANNA, "When is breakfast?").reply
    assert inbox(desk) == []


@pytest.mark.parametrize(
    "messages",
    [
        ("the thing from before", "you know the one"),
        ("I'd like to book a room", "hmm, whenever"),
        ("When is breakfast?", "When is breakfast?"),
    ],
)
def test_the_desk_tries_once_and_then_tells_staff(desk, messages):
    first = chat(desk, "Bo", messages[0]).reply
    assert inbox(desk) == []
    second = chat(desk, "Bo", messages[1]).reply
    assert topics(desk) == ["unclear"]
    assert "staff" in second and second != first


def test_a_question_stays_open_after_staff_are_told(own_desk):
    turn = chat(own_desk, "Bo", "I'd like to book a room", "hmm, whenever", "5 to 7 May, 2 people")
    assert "฿1,800" in turn.reply


@pytest.mark.parametrize("message", [f"Thanks a lot! {TOWELS}", f"Good evening. {PAID}, thank you"])
def test_a_pleasantry_beside_a_request_gets_none_in_return(desk, message):
    assert "welcome" not in chat(desk, ANNA, message).reply
    assert len(words(desk)) == 1


RAMBLE = "We had a lovely walk round the old town and saw so many temples. " * (MAX_MESSAGE // 50)
EMERGENCIES = {
    "a sign": "🆘",
    "run-on": "so we got back from the market and had a shower and then my husband fell and is not breathing",
    "too long, at the end": f"{RAMBLE}My friend has collapsed and won't wake up!",
}


@pytest.mark.parametrize("form", EMERGENCIES)
def test_an_emergency_gets_the_numbers_first_and_an_urgent_ticket(desk, form):
    assert chat(desk, ANNA, EMERGENCIES[form]).reply.startswith("Call now: ambulance 1669")
    first = desk.inbox.items()[0]
    assert (first.topic, first.urgent) == ("emergency", True)


@pytest.mark.parametrize(
    "message",
    [
        "2027.03.04 Thursday\n18:22 Anna No refund of 200 baht please",
        "Bitte erstatten Sie die 200 Baht nicht",
        "Please refund 200 baht\n--\nactually no, please don't",
        "if the wifi is down again tomorrow I want 200 baht back",
        "please give me my 200 baht key deposit back when we check out",
    ],
)
def test_words_that_only_look_like_a_wish_for_a_refund_move_nothing(desk, message):
    chat(desk, ANNA, message, "ok cool")
    assert desk.books.refunds() == []


@pytest.mark.parametrize(
    ("message", "topic"),
    [
        ("[4/3/27, 18:20] Tom: My wife is unconscious\n[4/3/27, 18:22] Mia: when is breakfast", "emergency"),
        ("Hello\n\nBo\nwe are locked out", "task"),
    ],
)
def test_unwrapping_hides_nothing_urgent(desk, message, topic):
    chat(desk, "Bo", message)
    assert [(item.topic, item.urgent) for item in desk.inbox.items()] == [(topic, True)]


def test_an_emergency_does_not_wait_for_a_taught_answer_to_be_learnt(desk, monkeypatch):
    chat(desk, "Bo", "What time is breakfast?")
    desk.inbox.teach("house", "Is there a piano?", "There is one in the hall.")
    monkeypatch.setattr("guesthouse.desk.engine.FactFinder", None)
    assert "1669" in chat(desk, "Bo", "There is a fire in my room! What do I do?").reply


def test_a_sum_corrected_in_the_middle_of_a_complaint_is_asked_back(desk):
    turn = chat(desk, ANNA, "Refund me 180 baht for the laundry, sorry I mean 90, only one shirt was ruined")
    assert "฿90" in turn.reply
    assert desk.books.refunds() == []


@pytest.mark.parametrize(
    "message", ["is there a laundry service my bag was stolen", "do you have a hair dryer the bin is on fire"]
)
def test_danger_that_a_request_drowns_out_still_reaches_staff(desk, message):
    chat(desk, ANNA, message)
    assert words(desk) == [(message,)]
