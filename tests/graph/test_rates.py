"""Dorms, discounts, children, deposits and services, at a house that has them all."""

from decimal import Decimal

import pytest

from tests.files.test_terms import PAI
from tests.front_desk import approve, chat, march, paid_stay

TEN_NIGHTS = "A garden bungalow for ten nights from 10 January, for 2 people"
APRIL = "from 15 to 18 April"


@pytest.fixture
def desk(real_encoder, open_desk, settings):
    settings.home.mkdir(exist_ok=True)
    (settings.home / "house.toml").write_text(PAI, encoding="utf-8")
    return open_desk()


def held(desk):
    return sorted((each.room, each.total) for each in desk.books.bookings() if each.status == "held")


def test_a_quote_shows_its_working_and_the_deposit_and_so_does_the_confirmation(desk):
    reply = chat(desk, "Bo", TEN_NIGHTS).reply
    assert all(each in reply for each in ("฿8,100", "10 nights at ฿900", "10%", "deposit of ฿900", "Wise"))
    approve(desk, chat(desk, "Bo", "yes").waiting[0])
    confirmation = desk.conversations.transcript("Bo")[-1].text
    assert all(each in confirmation for each in ("confirmed", "deposit of ฿900", "081-000-0000"))


@pytest.mark.parametrize(
    ("messages", "rooms"),
    [
        ([f"We are three friends, do you have anything {APRIL}?"], [("D1", 600), ("D2", 600), ("D3", 600)]),
        ([f"Dorm beds for three friends {APRIL}"], [("D1", 600), ("D2", 600), ("D3", 600)]),
        ([f"A room for three friends {APRIL}"], [("B1", 2700)]),
        ([f"Do you have a room for 1 person {APRIL}?"], [("B1", 2100)]),
        ([f"We need 3 beds for 2 adults and a 9 year old {APRIL}"], [("B1", 2700)]),
        ([f"The dorm for 2 adults and a 16 year old {APRIL}, please"], [("B1", 2700)]),
        ([f"We are 2 adults and 3 kids (4, 7 and 10). Do you have something {APRIL}?"], [("F1", 3600)]),
        ([f"A bungalow for 2 adults and 1 child {APRIL}", "she is 3"], [("B1", 2100)]),
    ],
)
def test_a_party_gets_what_suits_it_and_pays_for_the_beds_that_it_needs(desk, messages, rooms):
    chat(desk, "Bo", *messages, "yes")
    assert held(desk) == rooms


def test_with_only_the_dorm_free_adults_are_offered_beds_and_a_family_other_dates(desk):
    for room in ("B1", "B2", "B3", "F1", "F2"):
        desk.books.add_booking("Walk-in", room, march(20, 22), by="Staff")
    adults = chat(desk, "Al", "Do you have space for 2 adults from 20 to 22 March?").reply
    assert "2 × dorm bed" in adults and "ages 18 and over" in adults
    for guest, party in (("Bo", "2 adults and 2 children"), ("Cy", "a family of 4")):
        reply = chat(desk, guest, f"Do you have space for {party} from 20 to 22 March?").reply
        assert "nearest dates" in reply and "dorm" not in reply


def test_a_late_cancellation_keeps_the_deposit_and_no_more(desk):
    booking = paid_stay(desk, "Bo", march(14, 17), "B1")
    assert "keep the deposit of ฿700" in chat(desk, "Bo", "Please cancel my booking").reply
    approve(desk, chat(desk, "Bo", "yes").waiting[0])
    assert desk.books.booking(booking.reference).refunded == Decimal(1400)
