"""What a guest's "I have paid" could be for, and the sum that its card offers to record."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal

from guesthouse.desk.views import Payable
from guesthouse.domain.deposits import deposit_due
from guesthouse.domain.house import House
from guesthouse.domain.ledger import Booking, Ticket
from guesthouse.domain.money import ZERO
from guesthouse.domain.stay import Stay
from guesthouse.store.ledger import Ledger


def payable(ledger: Ledger, house: House, ticket: Ticket) -> tuple[Payable, ...]:
    """A stay that the guest named comes first, then the next to begin."""
    if ticket.kind != "payment":
        return ()
    waiting = {reference for each in ledger.requests.open_of(ticket.guest) for reference in each.bookings}
    stays: dict[Stay, list[Booking]] = defaultdict(list)
    for booking in ledger.bookings.of_guest(ticket.guest):
        stands = booking.status != "cancelled" or (booking.lapsed and booking.reference in waiting)
        # A calendar's stays come with no price, so any payment fits them.
        if stands and (booking.due or not booking.total):
            stays[booking.stay].append(booking)
    words, today = " ".join(ticket.words).upper(), ledger.now().date()

    def likelihood(stay: Stay) -> tuple[object, ...]:
        named = any(booking.reference.upper() in words for booking in stays[stay])
        return not named, stay.check_out < today, stay.check_in

    said = _sum_named(house, ticket)
    return tuple(_payable(house, stays[stay], said, today) for stay in sorted(stays, key=likelihood))


def _payable(house: House, bookings: Sequence[Booking], said: Decimal | None, today: date) -> Payable:
    paid, due = sum((each.paid for each in bookings), ZERO), sum((each.due for each in bookings), ZERO)
    if paid:
        # The guest may mean a payment that is recorded already. A balance above all of those cannot be one.
        amount = said if said == due > paid else None
    elif said:
        amount = None if 0 < due < said else said
    else:
        # A hold that has lapsed can still be confirmed, so it still owes its deposit.
        standing = (replace(each, status="held") for each in bookings)
        amount = deposit_due(house, standing, today) or due or None
    return Payable(tuple(each.reference for each in bookings), paid, due, amount)


def _sum_named(house: House, ticket: Ticket) -> Decimal | None:
    """In the last message that names any, if it names just one in the house's currency."""
    from guesthouse.text.grammar.amounts import read_amounts

    for amounts in filter(None, map(read_amounts, reversed(ticket.words))):
        sums = {each.value for each in amounts if each.currency in (None, house.currency) and each.value > 0}
        return sums.pop() if len(sums) == 1 else None
    return None
