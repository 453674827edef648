"""What a booking owes ahead. It is worked out from the house's rules, and never stored."""

from collections.abc import Iterable
from datetime import date
from decimal import Decimal

from guesthouse.domain.house import House, deposit_for
from guesthouse.domain.ledger import Booking
from guesthouse.domain.money import ZERO


def deposit_of(house: House, booking: Booking) -> Decimal:
    rooms = filter(None, [house.room(booking.room)])
    return deposit_for(house, rooms, booking.stay, booking.total - booking.extras)


def deposit_due(house: House, bookings: Iterable[Booking], today: date) -> Decimal:
    """Of a party's bookings together, since one payment may cover them all. Only the desk's own owe one."""
    ahead = [each for each in bookings if each.status != "cancelled" and each.stay.check_in >= today]
    direct = [each for each in ahead if each.source == "desk"]
    return max(ZERO, sum((deposit_of(house, each) - each.refundable for each in direct), ZERO))
