"""Dorms, discounts, children, deposits and services, at a house that has them all."""

import json
from decimal import Decimal

import pytest

from guesthouse.cli import main
from guesthouse.desk.guides import Guides
from guesthouse.desk.payments import qr_text
from guesthouse.domain.errors import DeskError
from tests.files.test_optional_tables import PAI
from tests.front_desk import approve, chat, march, paid_stay
from tests.tui.driving import at_desk

TEN_NIGHTS = "A garden bungalow for ten nights from 10 January"
APRIL = "from 15 to 18 April"


@pytest.fixture
def desk(real_encoder, open_desk, settings):
    settings.home.mkdir(exist_ok=True)
    (settings.home / "house.toml").write_text(PAI, encoding="utf-8")
    return open_desk()


def held(desk):
    return sorted((each.room, each.total) for each in desk.books.bookings() if each.status == "held")


def test_a_quote_shows_its_working_and_the_deposit_and_so_does_the_confirmation(desk):
    for reply in (chat(desk, "Bo", message).reply for message in (TEN_NIGHTS, "2 people")):
        assert all(
            each in reply for each in ("฿8,100", "10 nights at ฿900", "10%", "deposit of ฿900", "Wise")
        )
    approve(desk, chat(desk, "Bo", "yes").waiting[0])
    confirmation = desk.conversations.transcript("Bo")[-1].text
    assert all(each in confirmation for each in ("confirmed", "deposit of ฿900", "081-000-0000"))
    assert "deposit of ฿900" in chat(desk, "Bo", "Is my booking confirmed?").reply


@pytest.mark.parametrize(
    ("messages", "rooms"),
    [
        ([f"We are three friends, do you have anything {APRIL}?"], [("D1", 600), ("D2", 600), ("D3", 600)]),
        ([f"Dorm beds for three friends {APRIL}"], [("D1", 600), ("D2", 600), ("D3", 600)]),
        ([f"We're 3 friends and want the dorm {APRIL}"], [("D1", 600), ("D2", 600), ("D3", 600)]),
        ([f"A room for three friends {APRIL}"], [("B1", 2700)]),
        ([f"Do you have a room for 1 person {APRIL}?"], [("B1", 2100)]),
        ([f"We need 3 beds for 2 adults and a 9 year old {APRIL}"], [("B1", 2700)]),
        ([f"3 dorm beds {APRIL}", "sorry, only 2 beds"], [("D1", 600), ("D2", 600)]),
        ([f"A garden bungalow for 2 {APRIL}", "could we have the family one instead"], [("F1", 3600)]),
        ([f"We are 3 girls and want the dorm {APRIL}"], [("D1", 600), ("D2", 600), ("D3", 600)]),
        ([f"3 dorm beds for 2 adults and a 16 year old {APRIL}, please"], [("B1", 2700)]),
        ([f"The dorm for 2 adults and a 16 year old {APRIL}, please"], [("B1", 2700)]),
        ([f"Any space {APRIL} for 2 adults and 3 children (5, 8 and 12)?"], [("F1", 3600)]),
        ([f"A bungalow for 2 adults and 1 child {APRIL}", "she is 3"], [("B1", 2100)]),
    ],
)
def test_a_party_gets_what_suits_it_and_pays_for_the_beds_that_it_needs(desk, messages, rooms):
    chat(desk, "Bo", *messages, "yes")
    assert held(desk) == rooms


def test_a_child_still_stays_free_when_the_hold_is_changed(desk):
    chat(desk, "Bo", f"A garden bungalow {APRIL} for 2 adults and a 2 year old", "yes")
    reply = chat(desk, "Bo", "make it 4 nights").reply
    assert all(each in reply for each in ("3 guests", "฿2,800", "no charge for 1 child"))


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


def requests(desk):
    return [(item.kind, item.amount) for item in desk.inbox.items() if item.kind != "ticket"]


@pytest.mark.parametrize(
    ("messages", "prices"),
    [
        (["Could we reserve the cave tour on Friday, 2 adults"], [1200]),
        (["I'd like to rent 2 motorbikes for 3 days"], [900]),
        (["ขอเช่ามอเตอร์ไซค์ 2 วันค่ะ"], [300]),
        (["I want to rent a scooter", "4"], [600]),
        (["How much is a scooter?", "I'd like to rent one for 2 days"], [300]),
        (["I want to rent a scooter for 2 days", "Sorry, I need a scooter for 3 days"], [450]),
        (["I want to rent a scooter for 2 days", "Please cancel the scooter"], []),
        (["Can you pick us up from the bus station at 4pm?"], [100]),
        (["Can you pick us up from the bus station at 11pm?"], []),
        (["Can you pick us up at the airport at 4pm?"], []),
        (["My scooter has had a flat tyre for 2 days"], []),
        (["Can you call a taxi to the cave for 2 people?"], []),
        (["We don't need a scooter for 3 days"], []),
    ],
)
def test_a_service_is_requested_at_its_units_price_and_only_when_it_is_ordered(desk, messages, prices):
    paid_stay(desk, "Bo", march(9, 14), "B1")
    chat(desk, "Bo", *messages)
    assert requests(desk) == [("service", price) for price in prices]


def test_a_yes_after_a_question_about_a_service_takes_the_room(desk):
    chat(desk, "Bo", f"A garden bungalow for 2 {APRIL}", "How much is a scooter?", "ok, book it please")
    assert requests(desk) == [("booking", 2100)]


def test_an_approved_service_goes_on_the_booking_and_asking_its_price_orders_nothing(desk):
    booking = paid_stay(desk, "Bo", march(9, 14), "B1")
    assert "฿150 a day" in chat(desk, "Bo", "How much is a scooter?").reply and not desk.inbox.items()
    turn = chat(desk, "Bo", "Can I rent a scooter for 3 days from tomorrow?")
    assert "3 × ฿150" in turn.reply
    approve(desk, turn.waiting[0])
    assert desk.books.booking(booking.reference).extras == 450


def test_one_qr_code_asks_for_what_a_whole_party_still_owes(desk, tmp_path, capsys):
    approve(desk, chat(desk, "Bo", f"3 dorm beds {APRIL}", "yes").waiting[0])
    first, *_, last = (each.reference for each in desk.books.of_guest("Bo"))
    desk.books.record_payment(first, Decimal(250), by="Staff")
    assert main(["deposit", last, str(tmp_path / "qr.png"), "--json"]) == 0
    due = json.loads(capsys.readouterr().out)
    assert (due["amount"], len(due["bookings"])) == (350, 3)
    # The id in its international form, then the sum.
    assert "0066810000000" in due["payload"] and "5406350.00" in due["payload"]
    assert (tmp_path / "qr.png").read_bytes().startswith(b"\x89PNG")
    desk.books.record_payment(first, Decimal(350), by="Staff")
    assert desk.deposits.of_guest("Bo") == []
    with pytest.raises(DeskError, match="No deposit is due"):
        desk.deposits.qr_png(last)


async def test_the_whole_qr_code_fits_a_small_terminal(desk):
    booking = desk.books.add_booking("Bo", "B1", march(20, 22), by="Staff")
    desk.books.link(booking.reference, "Bo", by="Staff")
    async with at_desk(desk, (80, 24), loaded=False) as user:
        await user.sees("Bo")
        await user.app.screen.run_action("guest('deposit')")
        await user.sees("฿700 is due", *qr_text(desk.deposits.due(booking.reference).payload).splitlines())


def test_a_guest_is_told_that_the_house_lacks_their_kind_of_room_before_another_is_quoted(desk):
    reply = chat(desk, "Bo", f"I'd like a suite for two {APRIL}").reply
    assert reply.startswith("None of our rooms is listed as “suite”.") and "garden bungalow" in reply


def test_a_learnt_manual_answers_on_times_and_codes_in_other_words_than_its_own(desk):
    manual = "# Comings and goings\nYour room is ready from 1pm. Please vacate it by 9:30.\n"
    manual += "The keypad at the entrance takes 8264.\nTowels are free. Smoking is not allowed.\n"
    guides = Guides(desk.settings.home)
    guides.save(guides.read_text(manual))
    assert "1pm" in chat(desk, "Al", "From when can I check in?").reply
    assert "9:30" in chat(desk, "Cy", "What time is check-out?").reply
    assert "confirmed booking" in chat(desk, "Di", "What is the code to the main door?").reply
