from datetime import date

import pytest

from guesthouse.domain.errors import DeskError
from guesthouse.domain.stay import Stay
from tests.front_desk import ROOM_WANTED, approve, book, chat, decline, fill, hold, inbox, march, said

NEXT_DAY = "2027-03-11T16:00"


def test_a_booking_goes_from_question_to_quote_to_hold_to_ledger(own_desk):
    turn = chat(own_desk, "Bo", "Do you have a room on the 14th of March for two people?")
    assert turn.stay == {"check_in": "2027-03-14", "check_out": None, "nights": None, "guests": 2}
    assert "how many nights" in turn.reply

    turn = chat(own_desk, "Bo", "two nights")
    assert "Sunday 14 March to Tuesday 16 March" in turn.reply
    assert "฿1,800" in turn.reply
    assert own_desk.books.bookings() == []

    turn = chat(own_desk, "Bo", "yes")
    assert inbox(own_desk) == [(turn.waiting[0], "booking")]
    assert own_desk.books.bookings()[0].status == "held"

    turn = approve(own_desk, turn.waiting[0])
    (booking,) = own_desk.books.bookings()
    assert (booking.name, booking.stay, booking.status, booking.total) == (
        "Bo",
        march(14, 16),
        "confirmed",
        1800,
    )
    assert booking.reference in turn.reply
    assert turn.waiting == inbox(own_desk) == []


@pytest.mark.parametrize(
    ("enquiry", "yes", "language", "weekday"),
    [
        ("มีห้องว่างวันที่ 14-16 มีนาคม ไหมคะ 2 คน", "ได้ค่ะ", "th", "วันอาทิตย์"),
        ("3月14日到16日还有房间吗？两个人", "ok", "zh", "星期日"),
    ],
)
def test_a_guest_books_in_their_own_language(own_desk, enquiry, yes, language, weekday):
    assert weekday in chat(own_desk, "Bo", enquiry).reply
    turn = approve(own_desk, chat(own_desk, "Bo", yes).waiting[0])
    assert turn.language == language
    assert weekday in turn.reply


def test_a_second_yes_holds_no_second_room(own_desk):
    hold(own_desk, "Bo")
    chat(own_desk, "Bo", "yes", ROOM_WANTED, "yes")
    assert len(own_desk.books.bookings()) == 1


def test_declining_frees_the_room_and_passes_on_the_note(own_desk):
    turn = decline(own_desk, hold(own_desk, "Bo").waiting[0], note="We are closed for repairs.")
    assert "closed for repairs" in turn.reply
    assert own_desk.books.during(date(2027, 3, 14), 2) == []


def test_staff_can_lower_a_price_but_not_raise_it(own_desk):
    (request,) = hold(own_desk, "Bo").waiting
    with pytest.raises(DeskError, match="more than the guest was quoted"):
        approve(own_desk, request, 1801)
    assert "฿1,500" in approve(own_desk, request, 1500).reply
    assert own_desk.books.bookings()[0].total == 1500


def test_a_large_party_gets_several_rooms_under_one_approval(own_desk):
    turn = hold(own_desk, "Bo", "We need rooms for 7 people, 14 to 16 March")
    approve(own_desk, turn.waiting[0], "6000.01")
    bookings = own_desk.books.bookings()
    assert len({booking.room for booking in bookings}) == 3
    assert sum(booking.guests for booking in bookings) == 7
    assert str(sum(booking.total for booking in bookings)) == "6000.01"
    assert {booking.status for booking in bookings} == {"confirmed"}


def test_a_party_larger_than_the_house_is_handed_to_staff(own_desk):
    assert "staff" in chat(own_desk, "Bo", "Do you have rooms for 30 people from 14 to 16 March?").reply
    assert [item.topic for item in own_desk.inbox.items()] == ["booking"]


def test_a_full_house_offers_the_nearest_dates_and_holds_those(own_desk):
    fill(own_desk, march(10, 15))
    turn = chat(own_desk, "Bo", ROOM_WANTED)
    assert "full" in turn.reply
    assert "Monday 15 March to Wednesday 17 March" in turn.reply
    assert turn.stay["check_in"] == "2027-03-14"
    assert chat(own_desk, "Bo", "yes").stay["check_in"] == "2027-03-15"
    assert own_desk.books.of_guest("Bo")[0].stay == march(15, 17)


def test_another_kind_of_room_is_offered_when_the_wanted_one_is_taken(own_desk):
    fill(own_desk, march(14, 16), rooms="67")
    reply = chat(own_desk, "Bo", "I'd like to book a twin room for 2 people, 14 to 16 March").reply
    assert "can't offer" in reply
    assert "double room" in reply


def test_checkout_day_is_free_for_the_next_guest(own_desk):
    fill(own_desk, march(12, 14))
    fill(own_desk, march(16, 18))
    assert book(own_desk, "Bo").stay == march(14, 16)


def test_of_two_guests_quoted_the_last_room_only_the_first_yes_holds_it(own_desk):
    fill(own_desk, march(14, 16), rooms="2345678")
    chat(own_desk, "Bo", ROOM_WANTED)
    chat(own_desk, "Cy", ROOM_WANTED)
    assert chat(own_desk, "Cy", "yes").waiting
    late = chat(own_desk, "Bo", "yes")
    assert not late.waiting
    assert "full" in late.reply


def test_a_lapsed_hold_frees_its_room_and_its_guest_is_told_if_it_has_gone(own_desk, open_desk):
    fill(own_desk, march(14, 16), rooms="2345678")
    (first,) = hold(own_desk, "Bo").waiting
    later = open_desk(now=NEXT_DAY)
    (second,) = hold(later, "Cy").waiting
    assert "gone" in later.inbox.card(first).warning
    assert "no longer available" in approve(later, first).reply
    assert "confirmed" in approve(later, second).reply
    assert [b.name for b in later.books.during(date(2027, 3, 14), 2) if b.room == "1"] == ["Cy"]


def test_a_lapsed_hold_is_confirmed_if_its_room_is_still_free(own_desk, open_desk):
    (request,) = hold(own_desk, "Bo").waiting
    later = open_desk(now=NEXT_DAY)
    assert later.books.bookings()[0].lapsed
    approve(later, request)
    assert later.books.bookings()[0].status == "confirmed"


def test_seasonal_rates_are_added_night_by_night(own_desk, house):
    booking = book(own_desk, "Bo", "A room for two people from 30 October to 2 November please")
    assert booking.stay == Stay(date(2027, 10, 30), date(2027, 11, 2))
    assert booking.total == 900 + 900 + house.seasons[-1].rates["double"]


def test_a_stay_under_the_minimum_is_not_quoted(own_desk):
    turn = chat(own_desk, "Bo", "Can I book a room for 2 people on 31 December for one night?", "yes")
    assert "minimum stay is 2 nights" in turn.reply
    assert own_desk.books.bookings() == []


@pytest.mark.parametrize("dates", ["30 February", "3 March 2026", "Friday 14 March"])
def test_doubtful_dates_get_a_question_and_never_a_hold(own_desk, dates):
    turn = chat(own_desk, "Bo", f"I'd like to book a room for two people for 2 nights from {dates}")
    assert turn.reply.endswith("?")
    assert turn.stay["check_in"] is None
    assert not chat(own_desk, "Bo", "yes").waiting


def test_a_yes_on_a_later_day_does_not_hold_a_night_that_has_passed(own_desk, open_desk):
    chat(own_desk, "Bo", "Do you have a room for two people tonight, one night?")
    turn = chat(open_desk(now=NEXT_DAY), "Bo", "yes")
    assert "passed" in turn.reply
    assert not turn.waiting


def test_a_pickup_is_a_request_and_its_price_goes_on_the_booking_once(own_desk):
    book(own_desk, "Bo")
    ask = "Can you pick us up from the airport?"
    (request,) = chat(own_desk, "Bo", ask, ask).waiting
    assert inbox(own_desk) == [(request, "service")]
    approve(own_desk, request)
    assert not chat(own_desk, "Bo", ask).waiting
    assert own_desk.books.bookings()[0].total == 1800 + 250


def test_a_late_checkout_needs_a_booking(own_desk):
    assert "reference" in chat(own_desk, "Bo", "Could I have a late check-out tomorrow?").reply
    assert [(item.kind, item.topic) for item in own_desk.inbox.items()] == [("ticket", "booking")]


def test_a_lookup_shows_only_the_guests_own_booking(own_desk):
    own = book(own_desk, "Bo")
    assert own.reference in chat(own_desk, "Bo", "Is my booking confirmed?").reply
    chat(own_desk, "Cy", f"Is booking {own.reference} confirmed?")
    chat(own_desk, "Di", "Is booking GH-9999 confirmed?")
    assert said(own_desk, "Cy")[1] == said(own_desk, "Di")[1]


@pytest.mark.parametrize("yes", ["Yes please, the double", "yes, 14 to 16 March"])
def test_a_yes_that_repeats_the_offer_holds_it(own_desk, yes):
    assert chat(own_desk, "Bo", ROOM_WANTED, yes).waiting


def test_a_yes_that_names_another_room_gets_a_new_quote(own_desk):
    turn = chat(own_desk, "Bo", ROOM_WANTED, "Yes please, the family room")
    assert "฿3,200" in turn.reply
    assert not turn.waiting


@pytest.mark.parametrize(
    ("enquiry", "room"),
    [
        ("Do you have the River room from 14 to 16 March for 2?", "River"),
        ("Can I book room 4 from 14 to 16 March for two people?", "4"),
        ("Can I book a room 4 to 6 April for two people?", "1"),
    ],
)
def test_a_guest_who_names_a_room_gets_that_one(own_desk, settings, enquiry, room):
    file = settings.home / "house.toml"
    file.write_text(file.read_text("utf-8").replace('"5"', '"River"'), "utf-8")
    assert book(own_desk, "Bo", enquiry).room == room


def test_a_guest_is_told_when_the_room_that_they_named_is_taken(own_desk):
    fill(own_desk, march(14, 16), rooms="4")
    assert (
        "can't offer" in chat(own_desk, "Bo", "Can I book room 4 from 14 to 16 March for two people?").reply
    )
