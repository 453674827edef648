"""Payments that guests report, what staff note on a booking, held changes, and what guests are told."""

from decimal import Decimal

import pytest

from guesthouse.domain.errors import DeskError
from tests.conftest import ANNA
from tests.front_desk import approve, chat, decline, fill, hold, march, paid_stay, said

NEXT_DAY = "2027-03-11T16:00"
EXTEND = "Can I stay one more night?"


def unpaid_stay(desk, guest, room="1", **more):
    booking = desk.books.add_booking(guest, room, march(20, 22), by="Staff", **more)
    return desk.books.link(booking.reference, guest, by="Staff").reference


def reported(desk, guest, words="I have paid 500 baht by bank transfer"):
    chat(desk, guest, words)
    return next(item.id for item in desk.inbox.items() if item.topic == "payment")


def is_held(desk):
    return [(each.room, each.stay) for each in desk.books.changing(march(12, 13).check_in, 1)] != []


def test_a_reported_payment_is_recorded_only_by_staff_and_only_once(desk):
    reference = unpaid_stay(desk, "Bo")
    ticket = reported(desk, "Bo")
    assert desk.books.booking(reference).paid == 0
    reply = desk.payments.record(ticket, by="Staff").reply
    assert "฿500" in reply and "฿1,300 is left" in reply and said(desk, "Bo")[-1] == ("assistant", reply)
    with pytest.raises(DeskError, match="already closed"):
        desk.payments.record(ticket, by="Staff")
    with pytest.raises(DeskError, match="already has ฿500"):
        desk.payments.record(reported(desk, "Bo"), by="Staff")
    assert desk.books.booking(reference).paid == 500


def test_a_card_left_open_while_the_payment_was_recorded_records_nothing(desk):
    reference = unpaid_stay(desk, "Bo")
    (seen,) = desk.inbox.card(ticket := reported(desk, "Bo")).payable
    desk.books.record_payment(reference, Decimal(500), by="Staff")
    with pytest.raises(DeskError, match="has changed"):
        desk.payments.record(ticket, by="Staff", amount=seen.amount, seen=seen)


def test_a_partys_payment_is_spread_over_its_rooms_and_never_past_what_is_due(desk):
    for room in "124":
        unpaid_stay(desk, "Bo", room)
    ticket = reported(desk, "Bo")
    with pytest.raises(DeskError, match="฿5,400 left"):
        desk.payments.record(ticket, by="Staff", amount=Decimal(5401))
    desk.payments.record(ticket, by="Staff", amount=Decimal("5399.99"))
    assert sorted(each.due for each in desk.books.of_guest("Bo")) == [0, 0, Decimal("0.01")]


def test_details_are_searched_and_erased(desk):
    details = {"phone": "+66 81-234 5678", "arrival": "9.30", "source": "Bo's aunt", "notes": "Needs a cot"}
    reference = unpaid_stay(desk, "Bo")
    assert desk.books.edit(reference, by="Staff", **details).arrival == "09:30"
    for wanted in ("0812345678", "COT bo", "aunt", "09:30"):
        assert [each.reference for each in desk.books.bookings(wanted)] == [reference]
    for wrong in ({"arrival": "25:00"}, {"phone": "soon"}, {"notes": "x" * 1001}):
        with pytest.raises(DeskError):
            desk.books.edit(reference, by="Staff", **wrong)
    desk.upkeep.erase("Bo", by="Staff")
    assert [getattr(desk.books.booking(reference), name) for name in details] == [""] * 4


def test_an_unlinked_guest_cannot_take_up_an_offer_on_the_booking(desk):
    chat(desk, ANNA, EXTEND)
    desk.books.unlink("GH-1041", ANNA, by="Staff")
    assert desk.books.of_guest(ANNA) == chat(desk, ANNA, "yes").waiting == []


@pytest.mark.parametrize("ending", ["approval", "decline", "withdrawal", "fork"])
def test_a_change_holds_its_nights_until_it_ends(desk, ending):
    before, quoted = desk.books.bookings(), chat(desk, ANNA, EXTEND)
    turn = chat(desk, ANNA, "yes")
    assert "held for you until" in turn.reply and desk.books.bookings() == before
    with pytest.raises(DeskError, match="taken by GH-1041"):
        fill(desk, march(12, 13), rooms="3")
    if ending == "fork":
        desk.forks.fork(ANNA, quoted.checkpoint, by="Staff")
        assert not is_held(desk)
        desk.forks.switch(ANNA, "main")
        assert is_held(desk)
        return
    if ending == "withdrawal":
        chat(desk, ANNA, "Never mind, forget the change")
    else:
        (approve if ending == "approval" else decline)(desk, turn.waiting[0])
    assert not is_held(desk)


def test_another_guest_is_not_offered_the_nights_that_a_change_holds(desk):
    fill(desk, march(12, 13), rooms="1245678")
    chat(desk, ANNA, EXTEND, "yes")
    assert "full" in chat(desk, "Bo", "Do you have a room from 12 to 13 March for two people?").reply


def test_guest_and_staff_hear_once_of_a_lapse_and_the_request_can_still_be_approved(desk, open_desk):
    (room,), (change,) = hold(desk, "Bo").waiting, chat(desk, ANNA, EXTEND, "yes").waiting
    later = open_desk(now=NEXT_DAY)
    assert later.tick() == later.tick() == desk.tick() == []
    for guest in ("Bo", ANNA):
        assert sum("has lapsed" in text for _, text in said(later, guest)) == 1
    assert [item.summary[:11] for item in later.inbox.items()] == ["Hold lapsed"] * 2
    assert not is_held(later)
    assert all("is confirmed" in approve(later, request).reply for request in (room, change))


def test_a_guest_hears_of_a_lapse_before_the_answer_to_their_next_message(desk, open_desk):
    hold(desk, "Bo")
    chat(later := open_desk(now=NEXT_DAY), "Bo", "Thank you")
    assert "has lapsed" in said(later, "Bo")[-3][1]


def test_staff_tell_a_guest_in_the_guests_language_and_never_their_own_note(desk):
    reference, told = paid_stay(desk, "Bo", march(20, 22)).reference, []
    chat(desk, "Bo", "ขอบคุณมากค่ะ")
    desk.conversations.take_over("Bo", "Staff")
    desk.books.add_refund(reference, Decimal(50), by="Staff")
    assert len(said(desk, "Bo")) == 2
    how = {"by": "Staff", "note": "private", "tell": told.append}
    desk.books.move_booking(reference, room="2", **how)
    desk.books.add_refund(reference, Decimal(100), **how)
    desk.books.cancel_booking(reference, refund=Decimal(700), **how)
    replies = [text for _, text in said(desk, "Bo")[2:]]
    assert replies == [turn.reply for turn in told] and "private" not in "".join(replies)
    assert "ห้อง 2" in replies[0] and "฿100" in replies[1] and "ยกเลิก" in replies[2] and "฿700" in replies[2]


def test_a_channels_guest_is_sent_there_only_where_the_house_says_so(own_desk, settings):
    file = settings.home / "house.toml"
    file.write_text('refer_to_channels = ["Airbnb"]\n' + file.read_text("utf-8"), "utf-8")
    unpaid_stay(own_desk, "Bo", source="airbnb Inc, room 1")
    unpaid_stay(own_desk, "Cy", "2", source="Agoda")
    unpaid_stay(own_desk, "Ed", "3", source="Airbnb")
    for guest, enquiry in (
        ("Bo", "I need to cancel my booking"),
        ("Ed", "Please move my booking to 25 March"),
    ):
        assert "through Airbnb" in chat(own_desk, guest, enquiry).reply
    assert own_desk.inbox.items() == []
    assert chat(own_desk, "Cy", "I need to cancel my booking", "yes").waiting
    assert "If you booked through Airbnb" in chat(own_desk, "Di", "Please cancel my Airbnb booking").reply


def test_a_card_starts_with_the_deposit_where_the_guest_names_no_sum(own_desk, settings):
    with (settings.home / "house.toml").open("a", encoding="utf-8") as file:
        file.write('\n[deposit]\nnights = 1\npay_to = "at the bank"\n')
    hold(own_desk, "Bo")
    own_desk.payments.record(reported(own_desk, "Bo", "I have paid by bank transfer"), by="Staff")
    assert [(each.status, each.paid) for each in own_desk.books.of_guest("Bo")] == [("held", 900)]
