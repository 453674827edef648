"""Money moves, and a request is called off, only as the guest plainly asked."""

import pytest

from guesthouse.files.house.folder import copy_sample_house
from tests.conftest import ANNA
from tests.front_desk import chat, inbox, march, paid_stay, refunds

pytestmark = pytest.mark.usefixtures("real_encoder")

PICKUP = "Please pick us up from the airport"


def waiting(desk):
    return [kind for _, kind in inbox(desk) if kind != "ticket"]


@pytest.fixture
def booked(own_desk):
    paid_stay(own_desk, "Bo", march(20, 22))
    return own_desk


@pytest.mark.parametrize(
    "message",
    [
        "Please don't refund the 180 baht, keep it as a tip",
        "Refund me 180 baht. Actually, forget it.",
        "Many thanks for refunding the 180 baht",
        'My sister told me to write "refund 180 baht", but I am happy as it is',
        "The last hostel refunded us 180 baht when the power went",
        "ไม่ต้องคืนเงิน 180 บาทแล้วนะคะ",
        "那180泰铢不用退了",
    ],
)
def test_a_refund_that_is_negated_taken_back_thanked_for_or_mentioned_moves_nothing(desk, message):
    chat(desk, ANNA, message)
    assert refunds(desk) == waiting(desk) == []


@pytest.mark.parametrize("message", ["ขอคืนเงิน 180 บาทค่ะ", "请退给我180泰铢"])
def test_a_plain_request_within_the_limit_is_granted_at_once(desk, message):
    chat(desk, ANNA, message)
    assert refunds(desk) == [(180, "owed")]


@pytest.mark.parametrize(("answer", "made"), [("yes", [(130, "owed")]), ("no", [])])
def test_a_corrected_sum_is_asked_back_by_name(desk, answer, made):
    reply = chat(desk, ANNA, "Please refund 280 baht, sorry, I mean 130").reply
    assert "฿130" in reply and reply.endswith("?") and refunds(desk) == []
    chat(desk, ANNA, answer)
    assert refunds(desk) == made


@pytest.mark.parametrize("message", ["Please refund 90 baht. *190 I mean", "refund 90 baht *190"])
def test_a_sum_that_another_figure_follows_is_not_paid(desk, message):
    assert chat(desk, ANNA, message).reply.endswith("?") and refunds(desk) == []


def test_a_repeated_request_is_asked_back_and_a_no_pays_nothing_more(desk):
    assert "another ฿90" in chat(desk, ANNA, "Please refund 90 baht", "I want my 90 baht back").reply
    chat(desk, ANNA, "no")
    assert refunds(desk) == [(90, "owed")]


@pytest.mark.parametrize("message", ["Please refund 20 euros", "请退给我50元人民币"])
def test_a_sum_in_another_currency_is_asked_for_in_the_houses(desk, message):
    assert "THB" in chat(desk, ANNA, message).reply
    assert refunds(desk) == waiting(desk) == []
    chat(desk, ANNA, "240 baht")
    assert refunds(desk) == [(240, "owed")]


@pytest.mark.parametrize(("written", "made"), [("$15", 1), ("15 dollars", 1), ("US$15", 0), ("$15 USD", 0)])
def test_a_dollar_is_the_houses_own_unless_another_is_named(open_desk, settings, written, made):
    copy_sample_house(settings.home)
    file = settings.home / "house.toml"
    file.write_text(file.read_text("utf-8").replace('"THB"', '"CAD"').replace('"฿"', '"$"'), "utf-8")
    paid_stay(desk := open_desk(), "Bo", march(9, 12))
    chat(desk, "Bo", f"Please refund {written}")
    assert refunds(desk) == [(15, "owed")] * made


def test_taking_back_a_refund_that_was_granted_goes_to_staff(desk):
    chat(desk, ANNA, "Please refund 90 baht", "I don't want that refund after all")
    assert [item.topic for item in desk.inbox.items()] == ["payment"]
    assert refunds(desk) == [(90, "owed")]


@pytest.mark.parametrize(
    ("message", "left"),
    [
        ("Please cancel our airport pickup", ["refund"]),
        ("I no longer want the refund", ["service"]),
    ],
)
def test_a_withdrawal_takes_only_the_request_that_it_names(booked, message, left):
    chat(booked, "Bo", PICKUP, "Please refund 700 baht")
    assert waiting(booked) == ["service", "refund"]
    chat(booked, "Bo", message)
    assert waiting(booked) == left
    assert booked.books.of_guest("Bo")[0].status == "confirmed"


def test_cancelling_something_else_and_a_yes_never_cancel_the_stay(booked):
    chat(booked, "Bo", "Please cancel our cooking class", "yes")
    assert waiting(booked) == []


@pytest.mark.parametrize(
    "message", ["Wait, do not cancel it, we can come after all", "ไม่ยกเลิกแล้วค่ะ ไปพักเหมือนเดิม"]
)
def test_a_cancellation_that_waits_can_be_withdrawn(booked, message):
    assert chat(booked, "Bo", "I need to cancel my booking", "yes").waiting
    assert not chat(booked, "Bo", message).waiting
    assert inbox(booked) == refunds(booked) == []
    assert booked.books.of_guest("Bo")[0].status == "confirmed"


@pytest.mark.parametrize(
    "message",
    [
        "Sadly I have to cancel the room, my exam got pushed to the same week",
        "We must cancel, our flight was changed to 22 March",
    ],
)
def test_a_reason_that_reads_like_a_change_leaves_the_cancellation_to_take_a_yes(booked, message):
    assert chat(booked, "Bo", message).reply.count("?") == 1
    chat(booked, "Bo", "yes")
    assert waiting(booked) == ["cancellation"]


def test_a_reply_asks_one_question_and_staff_get_the_other_matter(desk):
    assert chat(desk, ANNA, "Please refund 20 euros. Also I need to change my booking.").reply.count("?") == 1
    assert [kind for _, kind in inbox(desk)] == ["ticket"]


@pytest.mark.parametrize(
    "message",
    [
        "取消接站，订房不要取消",
        "房间别退，接机帮我取消掉",
        "ห้องไม่ยกเลิกนะคะ ยกเลิกแค่รถรับ",
        "scrap the airport pickup, keep the room though",
    ],
)
def test_a_pickup_is_called_off_while_the_room_is_kept(booked, message):
    chat(booked, "Bo", PICKUP, message)
    assert inbox(booked) == []
