from datetime import date
from decimal import Decimal

import pytest

from guesthouse.domain.stay import Stay
from tests.conftest import ANNA
from tests.tui.driving import STAFF, at_desk


async def submit(user, button, expected, **typed):
    await user.click(button)
    await user.is_on("FormScreen")
    for field, words in typed.items():
        await user.fill(f"#{field}", words)
    await user.click("#save")
    await user.sees(expected)


@pytest.mark.slow
async def test_staff_add_pay_link_and_cancel_a_booking(desk):
    async with at_desk(desk, (80, 24)) as user:
        await user.press("f5")
        await submit(user, "#add", "is not a date", name="Sample Walk-in", check_out="soon")
        await user.fill("#check_out", "2027-03-14")
        await user.click("#save")
        await user.sees("Added GH-1044")
        user.app.clear_notifications()
        await user.click_on("Sample Walk", within="Chart")
        await user.until(lambda: user.find("#booking-list").chosen == "GH-1044")
        await submit(user, "#payment", "now has ฿1,000 paid", amount="1,000")
        user.app.clear_notifications()
        await submit(user, "#link", "Linked GH-1044", guest=ANNA)
        user.app.clear_notifications()
        await submit(user, "#cancel", "Cancelled GH-1044", refund="400")
    booking = desk.books.booking("GH-1044")
    assert (booking.status, booking.paid, booking.refunded) == ("cancelled", 1000, 400)
    assert booking in desk.books.of_guest(ANNA)


async def test_today_shows_who_leaves_and_what_is_owed_until_it_is_marked_paid(desk):
    desk.conversations.say(ANNA, "Can I have ฿200 back?")
    async with at_desk(desk) as user:
        await user.press("f5")
        await user.sees("฿200 on GH-1041", "Nights from Mon 8 March 2027")
        assert "王丽" in user.words_in("#out")
        await user.click("#on")
        await user.sees("Nights from Mon 15 March 2027")
        await user.click_on("Refunds", within="Tabs")
        await user.sees("F-1", "owed")
        await submit(user, "#paid", "Marked F-1 paid")
        await user.click_on("Trail", within="Tabs")
        await user.sees(f"Paid out F-1, ฿200 on GH-1041 · {STAFF}")


async def test_cancelling_starts_at_what_the_tiers_give_and_the_list_shows_the_refund(desk):
    stay, price = Stay(date(2027, 6, 14), date(2027, 6, 28)), Decimal("12600.50")
    desk.books.add_booking("Sample Ada of a Long Name", "3", stay, by=STAFF, total=price, paid=price)
    async with at_desk(desk, (80, 24)) as user:
        await user.front.run_action("open('ledger', 'cancel')")
        await user.sees("Choose the booking")
        user.app.clear_notifications()
        await user.click_on("GH-1044")
        await user.click("#cancel")
        await user.sees("Sample Ada of a Long Name", "฿12,600.50 of", "100% off today")
        await user.press("enter", "enter")
        assert desk.books.refunds() == []
        await user.click("#save")
        await user.is_on("LedgerScreen")
        user.app.clear_notifications()
        await user.sees("Refunded", "cancelled ฿12,600.50 ฿12,600.50 ฿12,600.50", "Add booking", "Close")


@pytest.mark.slow
async def test_staff_move_a_booking_and_refund_what_it_was_overpaid(desk):
    async with at_desk(desk, (80, 24)) as user:
        await user.press("f5")
        await user.click_on("Bookings", within="Tabs")
        await user.click_on("GH-1041")
        await submit(user, "#move", "Moved GH-1041, at ฿1,800", check_out="2027-03-11")
        user.app.clear_notifications()
        await submit(user, "#refund", "฿900 is owed", amount="900", note="Left early")
    assert desk.books.booking("GH-1041").refundable == 1800


async def test_staff_record_a_reported_payment_then_note_details_and_unlink(desk):
    stay = Stay(date(2027, 3, 14), date(2027, 3, 15))
    desk.books.link(desk.books.add_booking("Sample Bo Lind", "1", stay, by=STAFF).reference, "Bo", by=STAFF)
    desk.conversations.say("Bo", "I have paid 500 baht by bank transfer")
    async with at_desk(desk, (80, 24)) as user:
        await user.open_inbox()
        await user.sees("GH-1044: ฿0 paid, ฿900 left")
        await user.click("#record_payment")
        await user.sees("Recorded the payment", "฿500")
        await user.close()
        await user.press("f5")
        await user.sees("1 Sample Bo Lind")
        await user.click_on("Bookings", within="Tabs")
        await user.sees("15 Mar")
        await user.click_on("GH-1044")
        await submit(user, "#details", "phone 081 234 5678", phone="081 234 5678")
        user.app.clear_notifications()
        await submit(user, "#unlink", "Unlinked GH-1044")
    assert (desk.books.booking("GH-1044").paid, desk.books.of_guest("Bo")) == (500, [])
