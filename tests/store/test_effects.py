from decimal import Decimal

import pytest

from tests.front_desk import approve, chat, inbox, march, paid_stay, refunds

pytestmark = pytest.mark.usefixtures("either_database")


def asks_to_cancel(desk, guest):
    return chat(desk, guest, "Please cancel my booking", "yes").waiting[0]


def test_a_booking_that_two_guests_ask_to_cancel_is_refunded_once(desk):
    booking = paid_stay(desk, "Ben", march(20, 22))
    desk.books.link(booking.reference, "Cara", by="Staff")
    requests = [asks_to_cancel(desk, guest) for guest in ("Ben", "Cara")]

    turns = [approve(desk, request, 900) for request in requests]

    assert refunds(desk) == [(900, "owed")]
    assert "900" not in turns[1].reply and inbox(desk) == []


def test_a_cancellation_that_staff_made_meanwhile_is_not_refunded_again(desk):
    booking = paid_stay(desk, "Ben", march(20, 22))
    request = asks_to_cancel(desk, "Ben")
    desk.books.cancel_booking(booking.reference, by="Staff", refund=Decimal(900))

    approve(desk, request, 900)

    assert refunds(desk) == [(900, "owed")]


def test_a_booking_that_was_cancelled_with_no_refund_still_gets_the_one_that_staff_approve(desk):
    booking = paid_stay(desk, "Ben", march(20, 22))
    request = asks_to_cancel(desk, "Ben")
    desk.books.cancel_booking(booking.reference, by="Staff")

    approve(desk, request, 900)

    assert refunds(desk) == [(900, "owed")]
