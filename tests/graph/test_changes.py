import pytest

from tests.conftest import ANNA
from tests.front_desk import approve, book, chat, decline, fill, hold, inbox, march, paid_stay, refunds


def test_a_guest_in_the_house_extends_by_a_night(desk):
    assert "฿3,600" in chat(desk, ANNA, "Can I stay one more night?").reply
    (request,) = chat(desk, ANNA, "yes").waiting
    assert desk.books.booking("GH-1041").stay == march(9, 12)
    approve(desk, request)
    booking = desk.books.booking("GH-1041")
    assert (booking.stay, booking.room, booking.total, booking.paid) == (march(9, 13), "3", 3600, 2700)


def test_a_booking_moves_once_the_guest_says_where_to(own_desk):
    book(own_desk, "Bo")
    assert "instead" in chat(own_desk, "Bo", "I need to change my booking").reply
    approve(own_desk, chat(own_desk, "Bo", "20 to 23 March", "yes").waiting[0])
    (booking,) = own_desk.books.bookings()
    assert (booking.stay, booking.total) == (march(20, 23), 2700)


def test_a_change_is_checked_again_at_approval(own_desk, open_desk):
    book(own_desk, "Bo")
    (request,) = chat(own_desk, "Bo", "Please move my booking to 20 March", "yes").waiting
    fill(after_the_hold := open_desk(now="2027-03-11T16:00"), march(20, 21))
    assert "hasn't been changed" in approve(after_the_hold, request).reply
    assert own_desk.books.of_guest("Bo")[0].stay == march(14, 16)


def test_a_change_into_a_full_house_is_not_offered(own_desk):
    book(own_desk, "Bo")
    fill(own_desk, march(16, 18))
    assert "no suitable room" in chat(own_desk, "Bo", "Can we extend our stay by one night?").reply
    assert not chat(own_desk, "Bo", "yes").waiting


def test_changing_a_hold_replaces_it(own_desk):
    (first,) = hold(own_desk, "Bo").waiting
    (second,) = chat(own_desk, "Bo", "Actually make it three nights", "yes").waiting
    assert inbox(own_desk) == [(second, "booking")] != [(first, "booking")]
    assert [(b.status, b.stay.nights) for b in own_desk.books.bookings()] == [("cancelled", 2), ("held", 3)]


@pytest.mark.parametrize(("arrival", "back"), [(17, [1800]), (16, [900]), (12, [900]), (11, [])])
def test_a_cancellations_refund_follows_the_tiers(own_desk, arrival, back):
    paid_stay(own_desk, "Bo", march(arrival, arrival + 2))
    (request,) = chat(own_desk, "Bo", "I need to cancel my booking", "yes").waiting
    assert inbox(own_desk) == [(request, "cancellation")]
    approve(own_desk, request)
    assert own_desk.books.bookings()[0].status == "cancelled"
    assert refunds(own_desk) == [(amount, "owed") for amount in back]


def test_cancelling_and_asking_for_the_money_is_one_request(own_desk):
    paid_stay(own_desk, "Bo", march(20, 22))
    chat(own_desk, "Bo", "Please cancel my booking. I want a full refund.", "yes")
    assert [kind for _, kind in inbox(own_desk)] == ["cancellation"]


def test_nothing_is_cancelled_without_the_guests_yes_and_staffs(own_desk):
    paid_stay(own_desk, "Bo", march(20, 22))
    assert not chat(own_desk, "Bo", "I need to cancel my booking", "no").waiting
    decline(own_desk, chat(own_desk, "Bo", "I need to cancel my booking", "yes").waiting[0])
    assert own_desk.books.bookings()[0].status == "confirmed"


def test_cancel_it_is_a_yes_only_to_the_question_whether_to_cancel(own_desk):
    paid_stay(own_desk, "Bo", march(20, 22))
    assert not chat(own_desk, "Bo", "I need to cancel my booking", "book it").waiting
    assert chat(own_desk, "Bo", "I need to cancel my booking", "cancel it").waiting


def test_cancelling_a_hold_withdraws_it(own_desk):
    hold(own_desk, "Bo")
    assert chat(own_desk, "Bo", "Please cancel my booking", "yes").waiting == inbox(own_desk) == []
    assert own_desk.books.bookings()[0].status == "cancelled"


def test_a_guest_with_two_bookings_is_asked_which(own_desk):
    first, second = paid_stay(own_desk, "Bo", march(20, 22)), paid_stay(own_desk, "Bo", march(25, 27))
    assert first.reference in chat(own_desk, "Bo", "I need to cancel my booking").reply
    approve(own_desk, chat(own_desk, "Bo", second.reference, "yes").waiting[0])
    assert [booking.status for booking in own_desk.books.bookings()] == ["confirmed", "cancelled"]


def test_a_stay_that_has_begun_is_cancelled_only_by_a_person(desk):
    chat(desk, ANNA, "I want to cancel my booking", "yes")
    assert [kind for _, kind in inbox(desk)] == ["ticket"]


def test_a_waiting_cancellation_refunds_what_was_paid_while_it_waited(own_desk):
    booking = book(own_desk, "Bo", "Do you have a room from 20 to 22 March for two people?")
    (request,) = chat(own_desk, "Bo", "I need to cancel my booking", "yes").waiting
    own_desk.books.record_payment(booking.reference, booking.total, by="Staff")
    assert own_desk.inbox.items()[0].amount == 1800
    assert "฿1,800" in approve(own_desk, request).reply
