"""What somebody who only has the chat can and cannot do."""

import random
import re
from dataclasses import replace
from datetime import timedelta

import pytest

from guesthouse.domain.house import Limits
from tests.conftest import ANNA
from tests.front_desk import approve, book, chat, decline, hold, march, paid_stay, refunds


@pytest.fixture(autouse=True)
def _references(monkeypatch):
    """Here they are drawn as the program draws them, from a seed."""
    monkeypatch.setattr("secrets.choice", random.Random(0).choice)


def limit(desk, **limits):
    desk._home._house = replace(desk.house, limits=Limits(**limits))


def topics(desk, guest):
    return [item.topic or item.kind for item in desk.inbox.items() if item.guest == guest]


def test_new_references_are_in_no_order_and_the_samples_are_fixed(desk):
    for day in range(13, 29):
        desk.books.add_booking("Walk-in", "1", march(day, day + 1), by="Staff")
    references = [booking.reference for booking in desk.books.bookings()]
    assert references[:3] == ["GH-1041", "GH-1042", "GH-1043"]
    assert all(re.fullmatch(r"GH-\d{6}", reference) for reference in references[3:])
    assert references[3:] != sorted(references[3:])


def test_a_reference_may_be_typed_in_threes_and_is_no_sum(desk):
    reference = paid_stay(desk, "Ben Ashdown", march(20, 22)).reference
    chat(desk, "Bo", f"Please refund 200 baht on gh {reference[3:6]} {reference[6:]}, Ashdown")
    assert refunds(desk) == [(200, "owed")]


def test_a_message_makes_one_claim_at_most(desk):
    other = paid_stay(desk, "Ben Keller", march(20, 22)).reference
    chat(desk, "Eve", "GH-1040 GH-1041 Keller")
    assert desk.books.of_guest("Eve") == []
    reply = chat(desk, "Bo", f"Are my bookings GH-1041 and {other} confirmed? My name is Keller").reply
    assert [booking.reference for booking in desk.books.of_guest("Bo")] == ["GH-1041"]
    assert "only one booking" in reply and topics(desk, "Bo") == ["claim"]
    chat(desk, "Bo", f"{other} Keller")
    assert len(desk.books.of_guest("Bo")) == 2


def test_a_mistyped_reference_can_be_put_right(desk):
    chat(desk, "Bo", "Is my booking GH-1014 confirmed? My name is Keller", "GH-1041")
    assert len(desk.books.of_guest("Bo")) == 1


@pytest.mark.parametrize("reference", ["GH-1041", "GH-9999"])
def test_wrong_claims_bar_a_reference_under_any_name_whether_or_not_it_exists(desk, reference):
    for letter in "abcdefgh":
        chat(desk, f"Eve {letter}", f"{reference} Guess{letter}")
    claim = f"Is my booking {reference} confirmed? My name is Keller"
    for message in (claim, f"I'm Keller, booking {reference}. What's the door code?"):
        assert chat(desk, "Bo", message).reply.startswith("I can't check that booking")
    assert (desk.books.of_guest("Bo"), topics(desk, "Bo")) == ([], ["claim"])
    assert "1669" in chat(desk, "Bo", f"{reference} Keller. Help, there is a fire in my room!").reply
    assert "GH-1041" in chat(desk, ANNA, "Is my booking GH-1041 confirmed?").reply

    desk.set_clock(desk.now() + timedelta(hours=25))
    chat(desk, "Bo", claim)
    assert len(desk.books.of_guest("Bo")) == (reference == "GH-1041")


def test_guessing_references_bars_the_guesser(desk):
    chat(desk, "Eve", *(f"GH-{number} Keller" for number in range(1033, 1042)))
    assert desk.books.of_guest("Eve") == []


def test_a_guest_holds_no_more_rooms_than_the_limit(desk):
    limit(desk, held_rooms=2)
    first = hold(desk, "Bo", "I'd like two double rooms from 14 to 16 March for 4 people").waiting[0]
    for day in (20, 24):
        reply = hold(
            desk, "Bo", f"I'd like to book a room from {day} to {day + 2} March for two people"
        ).reply
        assert "(2 in all)" in reply
    assert (len(desk.books.of_guest("Bo")), sorted(topics(desk, "Bo"))) == (2, ["booking", "limit"])
    approve(desk, first)
    assert hold(desk, "Bo", "I'd like to book another room from 20 to 22 March for two people").waiting


def test_a_hold_at_the_limit_can_still_be_changed(desk):
    limit(desk, held_rooms=1)
    hold(desk, "Bo")
    chat(desk, "Bo", "Please move my booking to 20 to 22 March", "yes")
    assert [each.stay for each in desk.books.of_guest("Bo") if each.status == "held"] == [march(20, 22)]


def test_another_room_is_a_new_request_whatever_the_references(desk, monkeypatch):
    falling = iter(range(900_000, 0, -1))
    monkeypatch.setattr("secrets.choice", lambda _: next(falling))
    book(desk, "Bo")
    for _ in range(2):
        hold(desk, "Bo", "I'd like to book another room from 14 to 16 March for two people")
    assert len(desk.books.of_guest("Bo")) == 3


def test_a_booking_has_three_open_refund_requests_at_most_whoever_asks(desk):
    desk.books.link("GH-1041", "Bo", by="Staff")
    first = chat(desk, "Bo", "Please refund 400 baht").waiting[0]
    turn = chat(desk, ANNA, *(f"Please refund {amount} baht" for amount in (500, 600, 700, 800)))
    assert "can't open another refund request" in turn.reply
    assert topics(desk, ANNA) == ["refund", "refund", "limit"]
    chat(desk, ANNA, "Please refund 100 baht")
    assert refunds(desk) == [(100, "owed")]
    decline(desk, first)
    assert len(chat(desk, ANNA, "Please refund 900 baht").waiting) == 3
