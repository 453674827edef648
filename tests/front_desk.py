"""Short ways for a test to act as a guest or as staff."""

from datetime import date
from decimal import Decimal

from guesthouse.domain.stay import Stay

ROOM_WANTED = "Do you have a room from 14 to 16 March for two people?"
# Worded so that matching words is enough to read it.
FAMILY_ROOM = "I'd like the family room from 14 to 16 March for 4 people"


def chat(desk, guest, *messages):
    """Returns the last turn. No turn may have failed on the way."""
    for message in messages:
        turn = desk.conversations.say(guest, message)
        assert not turn.notices
    return turn


def approve(desk, request, amount=None, **more):
    return desk.inbox.decide(request, approved=True, by="Staff", amount=amount and Decimal(amount), **more)


def decline(desk, request, **more):
    return desk.inbox.decide(request, approved=False, by="Staff", **more)


def hold(desk, guest, enquiry=ROOM_WANTED):
    return chat(desk, guest, enquiry, "yes")


def book(desk, guest, enquiry=ROOM_WANTED):
    approve(desk, hold(desk, guest, enquiry).waiting[-1])
    return desk.books.of_guest(guest)[-1]


def march(first, last):
    return Stay(date(2027, 3, first), date(2027, 3, last))


def fill(desk, stay, rooms="12345678"):
    return [desk.books.add_booking("Walk-in", room, stay, by="Staff") for room in rooms]


def paid_stay(desk, guest, stay, room="1"):
    booking = desk.books.add_booking(guest, room, stay, by="Staff", guests=2)
    desk.books.link(booking.reference, guest, by="Staff")
    return desk.books.record_payment(booking.reference, booking.total, by="Staff")


def refunds(desk):
    return [(refund.amount, refund.status) for refund in desk.books.refunds()]


def inbox(desk):
    return [(item.id, item.kind) for item in desk.inbox.items()]


def said(desk, guest, branch=None):
    return [(message.role, message.text) for message in desk.conversations.transcript(guest, branch)]
