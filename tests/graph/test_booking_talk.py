"""Booking as a conversation, at a house with its own words for its rooms."""

from datetime import date

import pytest

from guesthouse.files.house.folder import copy_sample_house
from tests.front_desk import chat

ROOMS = """
[[rooms]]
kind = "garden"
numbers = ["Fern", "Moss"]
sleeps = 2
rate = 700
name = { en = "garden bungalow", th = "บังกะโลสวน", zh = "花园小屋" }

[[rooms]]
kind = "loft"
numbers = ["Loft"]
sleeps = 4
rate = 1500
name = { en = "barn loft" }

[[rooms]]
kind = "double"
numbers = ["1"]
sleeps = 2
rate = 550
name = { en = "fan room" }

[[rooms]]
kind = "dorm"
numbers = ["D1", "D2", "D3", "D4"]
sleeps = 1
rate = 180
name = { en = "dorm bed" }

"""
BUNGALOW = "I'd like a bungalow from 5 to 7 May for 2 people"


@pytest.fixture
def desk(real_encoder, open_desk, settings):
    copy_sample_house(settings.home)
    path = settings.home / "house.toml"
    text = path.read_text(encoding="utf-8")
    before, after = text[: text.index("\n[[rooms]]")], text[text.index("[[cancellation]]") :]
    path.write_text(before + ROOMS + after, encoding="utf-8")
    return open_desk()


def held(desk):
    """Each room, with its first and last day in May."""
    bookings = [each for each in desk.books.bookings() if each.status == "held"]
    return sorted((each.room, each.stay.check_in.day, each.stay.check_out.day) for each in bookings)


def test_fragments_and_a_correction_make_one_hold_whose_reply_names_room_nights_and_total(desk):
    chat(desk, "Bo", "hi, any bungalows free?", "from 5 May", "2 nights", "me and my wife")
    assert "฿1,400" in chat(desk, "Bo", "oops, I meant from the 6th").reply and held(desk) == []
    reply = chat(desk, "Bo", "make it 3 nights", "great, go ahead").reply
    assert all(each in reply for each in ("garden bungalow", "3 nights", "฿2,100"))
    assert held(desk) == [("Fern", 6, 9)]
    assert [item.kind for item in desk.inbox.items()] == ["booking"]


@pytest.mark.parametrize(
    ("enquiry", "rooms"),
    [
        ("Do you have space from 5 to 7 May for 1 person?", ["D1"]),
        ("Do you have space from 5 to 7 May for 2 people?", ["1"]),
        ("Do you have space from 5 to 7 May for 2 adults and our 6-year-old?", ["Loft"]),
        ("We'd like 3 dorm beds from 5 to 7 May for 3 people", ["D1", "D2", "D3"]),
        ("Two bungalows for 4 people from 5 to 7 May, please", ["Fern", "Moss"]),
        ("ขอจองบังกะโลสวน 5-7 พฤษภาคม 2 คนค่ะ", ["Fern"]),
        ("想订花园小屋，5月5日到7日，两个人", ["Fern"]),
    ],
)
def test_the_kind_named_is_held_or_else_the_fewest_rooms_and_then_the_cheapest(desk, enquiry, rooms):
    chat(desk, "Bo", enquiry, "yes")
    assert held(desk) == [(room, 5, 7) for room in rooms]


def test_a_party_that_only_single_beds_could_take_is_offered_none(desk):
    chat(desk, "Cy", "Do you have space from 5 to 7 May for 10 people?", "yes")
    assert len(held(desk)) == 4
    assert "dorm" not in chat(desk, "Bo", "Do you have space from 5 to 7 May for 2 people?").reply


def test_a_yes_with_more_attached_holds_the_room_and_passes_the_rest_on(desk):
    chat(desk, "Bo", BUNGALOW, "Yes please. We will get there at about 10 pm.")
    assert held(desk) == [("Fern", 5, 7)]
    assert {item.topic for item in desk.inbox.items()} == {None, "arrival"}


@pytest.mark.parametrize("answer", ["Yes, but for 3 nights", "Yes, if you can do it for 1,000"])
def test_a_yes_that_alters_the_offer_holds_nothing(desk, answer):
    chat(desk, "Bo", BUNGALOW, answer)
    assert held(desk) == []


def test_a_second_room_is_held_beside_the_first(desk):
    chat(desk, "Bo", BUNGALOW, "yes", "We need another bungalow for 2 people, same dates", "yes")
    assert held(desk) == [("Fern", 5, 7), ("Moss", 5, 7)]


def test_a_second_room_is_for_the_people_who_are_named(desk):
    joining = "My sister and her boyfriend want to join. Can I add another bungalow for the same dates?"
    assert "for 2 guests" in chat(desk, "Bo", BUNGALOW, "yes", joining).reply


@pytest.mark.parametrize(
    "tag", ["Is that possible?", "Would that be ok?", "Is it still available?", "How much does it cost?"]
)
def test_asking_whether_it_can_be_done_or_its_price_is_no_second_question(desk, tag):
    reply = chat(desk, "Bo", f"We'd like a bungalow from 5 to 7 April for two. {tag}").reply
    assert reply.startswith("We have one") and desk.inbox.items() == []


@pytest.mark.parametrize("remark", [". We play drums. Is that ok?", " but we have a dog, is that ok?"])
def test_asking_it_of_something_else_is_one(desk, remark):
    turn = chat(desk, "Bo", f"We'd like a bungalow from 5 to 7 April for two{remark}")
    assert len(turn.routes) == 2


def test_going_away_to_ask_somebody_is_no_new_party(desk):
    assert (
        "take your time" in chat(desk, "Bo", BUNGALOW, "Let me check with my wife and get back to you").reply
    )


@pytest.mark.parametrize("answer", ["do it", "ok great"])
def test_a_short_yes_holds_the_room(desk, answer):
    chat(desk, "Bo", BUNGALOW, answer)
    assert len(held(desk)) == 1


def test_a_price_asked_with_no_dates_gets_the_rate(desk):
    reply = chat(desk, "Bo", "What does a bungalow cost per night?").reply
    assert "฿700" in reply and "฿180" not in reply
    assert desk.inbox.items() == []


@pytest.mark.parametrize(("hour", "night"), [(1, 10), (9, 11)])
def test_after_midnight_tonight_is_the_night_that_is_running(desk, open_desk, hour, night):
    later = open_desk(now=f"2027-03-11T{hour:02}:20")
    chat(later, "Bo", "Have you got a bed for tonight? Just me, one night", "yes")
    assert [each.stay.check_in for each in later.books.bookings()] == [date(2027, 3, night)]
