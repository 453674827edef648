"""Guests who give reasons, think aloud, and say several things at once."""

from datetime import date

import pytest

from guesthouse.domain.stay import Stay
from tests.conftest import ANNA
from tests.front_desk import ROOM_WANTED, chat, hold, march, paid_stay, refunds

pytestmark = pytest.mark.usefixtures("real_encoder")


def held(desk):
    return [(each.stay, each.guests) for each in desk.books.of_guest("Bo") if each.status == "held"]


def topics(desk):
    return [item.topic for item in desk.inbox.items() if item.kind == "ticket"]


@pytest.mark.parametrize(
    "message",
    [
        "Your colleague told me I can get 150 baht refunded for the cold shower",
        "พนักงานบอกว่าขอคืนเงิน 150 บาทได้ค่ะ",
        "前台说可以退给我150泰铢",
    ],
)
def test_a_refund_that_is_only_reported_is_asked_back_first(desk, message):
    assert "150" in chat(desk, ANNA, message).reply and refunds(desk) == []
    chat(desk, ANNA, "yes")
    assert refunds(desk) == [(150, "owed")]


@pytest.mark.parametrize(("answer", "holds"), [("Right, go ahead and book it", 1), ("ok", 0)])
def test_a_quote_that_was_thought_over_is_taken_by_asking_to_book_it(own_desk, answer, holds):
    chat(own_desk, "Bo", ROOM_WANTED, "I need to ask my wife first", answer)
    assert held(own_desk) == [(march(14, 16), 2)] * holds


def test_a_yes_with_no_quote_to_take_reaches_staff(own_desk):
    chat(
        own_desk, "Bo", "Have you got a room for two sometime in April?", "Great, yes please! Is there wifi?"
    )
    assert held(own_desk) == [] and topics(own_desk) == ["unclear"]


def test_a_change_takes_both_its_ends_though_one_reads_as_an_arrival(own_desk):
    paid_stay(own_desk, "Bo", march(20, 22))
    turn = chat(
        own_desk, "Bo", "We have to change our dates. We will now arrive on the 21st. Leaving on the 24th."
    )
    assert "21 March to Wednesday 24 March" in turn.reply


def test_a_kind_of_room_named_after_the_rates_gets_its_rate(own_desk):
    rate = next(own_desk.house.money(room.rate) for room in own_desk.house.rooms if room.kind == "family")
    assert rate in chat(own_desk, "Bo", "What are your prices?", "what about the family room").reply


def test_another_room_is_for_the_same_nights_and_those_who_join(own_desk):
    hold(own_desk, "Bo")
    chat(own_desk, "Bo", "One more person is coming, so could we book another room as well?", "yes")
    assert held(own_desk) == [(march(14, 16), 2), (march(14, 16), 1)]


def test_a_question_with_no_question_mark_is_answered_while_a_ticket_waits(desk):
    turn = chat(
        desk, ANNA, "Could someone bring us a blanket?", "oh and where do we get laundry done round here"
    )
    assert "laundry" in turn.reply.lower()


@pytest.mark.parametrize(
    "messages",
    [
        ("Any rooms in May?", "we are two", "the 20th to the 22nd", "yes"),
        ("五月份有房间吗？两个人", "20号到22号", "好的"),
    ],
)
def test_days_are_in_the_month_that_was_named_earlier(own_desk, messages):
    chat(own_desk, "Bo", *messages)
    assert held(own_desk) == [(Stay(date(2027, 5, 20), date(2027, 5, 22)), 2)]


def test_a_withdrawal_that_matches_nothing_reaches_staff_while_a_request_waits(own_desk):
    paid_stay(own_desk, "Bo", march(20, 22))
    turn = chat(own_desk, "Bo", "Please pick us up from the airport", "We no longer need the late check-out")
    assert topics(own_desk) == ["unclear"] and "as it was" not in turn.reply


def test_a_reply_that_calls_something_off_does_not_also_say_that_nothing_changed(own_desk):
    paid_stay(own_desk, "Bo", march(20, 22))
    chat(own_desk, "Bo", "Please pick us up from the airport")
    turn = chat(own_desk, "Bo", "Don't cancel our booking. But we don't need the pickup any more.")
    assert own_desk.inbox.items() == [] and "as it was" not in turn.reply


def test_a_reply_says_once_that_staff_will_answer(desk):
    turn = chat(desk, ANNA, "Please bring two more pillows. Do you have a piano I could practise on?")
    assert len(topics(desk)) == 2 and turn.reply.count("staff") == 1


def test_a_time_from_a_guest_who_has_a_room_starts_no_new_booking(desk):
    turn = chat(desk, ANNA, "we are stuck at a wedding so it will be until 11.15pm on the 14th I'm afraid")
    assert topics(desk) and "arrive?" not in turn.reply


def test_a_mail_signed_with_its_senders_name_is_not_read_past_the_name(desk):
    mail = (
        "From: Ida Voss <ida@example.com>\nSubject: Hello\n\nWhen is breakfast?\n\nIda\nVoss Ambulance Hire"
    )
    assert chat(desk, "Bo", mail).routes == ["house"]
