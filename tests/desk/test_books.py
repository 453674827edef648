from decimal import Decimal

import pytest

from guesthouse.domain.errors import DeskError
from tests.conftest import ANNA
from tests.front_desk import chat, fill, hold, inbox, march, paid_stay, refunds, said


def test_staff_cannot_sell_a_night_twice(own_desk):
    (first,) = fill(own_desk, march(14, 16), rooms="1")
    with pytest.raises(DeskError, match=first.reference):
        fill(own_desk, march(15, 17), rooms="1")


def test_a_payment_stays_between_what_was_refunded_and_what_is_due(own_desk):
    reference = paid_stay(own_desk, "Bo", march(14, 16)).reference
    chat(own_desk, "Bo", "Please refund 300 baht")
    for amount in ("1800", "-1500.01", "0"):
        with pytest.raises(DeskError):
            own_desk.books.record_payment(reference, Decimal(amount), by="Staff")
    assert own_desk.books.record_payment(reference, Decimal("-0.10"), by="Staff").paid == Decimal("1799.90")


def test_a_refund_is_paid_out_once(desk):
    chat(desk, ANNA, "Please refund 300 baht")
    assert len(desk.books.today().refunds_owed) == 1
    desk.books.mark_refund_paid("f-1", by="Staff")
    with pytest.raises(DeskError, match="already paid"):
        desk.books.mark_refund_paid("F-1", by="Staff")
    assert desk.books.today().refunds_owed == ()


def test_staff_cancel_with_a_refund_no_larger_than_was_paid(desk):
    with pytest.raises(DeskError, match="At most ฿2,700"):
        desk.books.cancel_booking("GH-1042", by="Staff", refund=Decimal(2701))
    assert desk.books.cancel_booking("GH-1042", by="Staff", refund=Decimal(2700)).status == "cancelled"
    assert refunds(desk) == [(2700, "owed")]


def test_cancelling_a_hold_declines_its_request_and_tells_the_guest(own_desk):
    hold(own_desk, "Bo")
    own_desk.books.cancel_booking(own_desk.books.bookings()[0].reference, by="Staff")
    assert inbox(own_desk) == []
    assert "declined" in said(own_desk, "Bo")[-1][1]


def test_a_linked_guest_can_see_the_booking(desk):
    desk.books.link("GH-1042", "Bo", by="Staff")
    assert "GH-1042" in chat(desk, "Bo", "Is my booking confirmed?").reply


def test_today_lists_who_arrives_and_who_leaves(own_desk):
    leaving, arriving = (fill(own_desk, stay, rooms="1")[0] for stay in (march(8, 10), march(10, 12)))
    fill(own_desk, march(9, 11), rooms="2")
    day = own_desk.books.today()
    assert (day.arrivals, day.departures) == ((arriving,), (leaving,))


def test_sample_guests_stay_out_of_an_owners_own_house(desk, own_desk):
    assert all(guest.sample and "(sample)" in guest.name for guest in desk.conversations.guests())
    assert own_desk.conversations.guests() == own_desk.books.bookings() == []


def test_a_refund_creates_no_debt(desk):
    desk.books.cancel_booking("GH-1042", by="Staff", refund=Decimal(1350))
    with pytest.raises(DeskError, match="paid in full"):
        desk.books.record_payment("GH-1042", Decimal(1), by="Staff")


def test_staff_refunds_stay_within_what_was_paid_and_are_in_the_trail(desk):
    desk.books.add_refund("GH-1042", Decimal(2000), by="Noi", note="Leak")
    for amount in ("700.01", "0", "-1"):
        with pytest.raises(DeskError):
            desk.books.add_refund("GH-1042", Decimal(amount), by="Noi")
    (entry,) = desk.books.entries(1)
    assert (entry.summary, entry.by, entry.note) == ("Refund ฿2,000 on GH-1042 (F-1)", "Noi", "Leak")
    assert refunds(desk) == [(2000, "owed")]


@pytest.mark.parametrize(("total", "after"), [(1800, 2700), (1500, 2400), (0, 0)])
def test_a_move_changes_the_price_by_the_difference_in_rates(own_desk, total, after):
    books = own_desk.books
    reference = books.add_booking("Bo", "3", march(14, 16), by="Staff", total=Decimal(total)).reference
    books.move_booking(reference, by="Staff", check_out=march(14, 17).check_out)
    assert (books.booking(reference).stay, books.booking(reference).total) == (march(14, 17), after)
    assert books.entries(1)[0].summary.startswith(f"Moved {reference}")


def test_a_move_that_cannot_be_made_names_why_and_changes_nothing(own_desk):
    books = own_desk.books
    booking = books.add_booking("Bo", "8", march(14, 16), by="Staff", guests=3, total=Decimal(100))
    first, second = (fill(own_desk, stay, rooms="8")[0].reference for stay in (march(16, 17), march(17, 18)))
    for cause, change in {
        f"{first}.*{second}": {"check_out": march(14, 18).check_out},
        "no room": {"room": "99"},
        "sleeps 2, and": {"room": "1"},
        "Check-out must": {"check_in": booking.stay.check_out},
        "Give its total": {"check_out": march(14, 15).check_out},
    }.items():
        with pytest.raises(DeskError, match=cause):
            books.move_booking(booking.reference, by="Staff", **change)
    assert books.booking(booking.reference) == booking


def test_only_a_confirmed_booking_moves(own_desk):
    hold(own_desk, "Bo")
    reference = own_desk.books.bookings()[0].reference
    with pytest.raises(DeskError, match="is held"):
        own_desk.books.move_booking(reference, by="Staff", room="4")
    own_desk.books.cancel_booking(reference, by="Staff")
    with pytest.raises(DeskError, match="is cancelled"):
        own_desk.books.move_booking(reference, by="Staff", room="4")


def test_a_party_too_large_is_told_what_the_room_sleeps(own_desk):
    with pytest.raises(DeskError, match=r"Room 1 sleeps only 2\."):
        own_desk.books.add_booking("Bo", "1", march(14, 16), by="Staff", guests=3)
