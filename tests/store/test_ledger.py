"""The database itself refuses what the rules forbid, whatever the code above it does."""

import sqlite3
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

import psycopg
import pytest

from guesthouse.domain.ledger import Booking, Decision, NewRequest
from guesthouse.store.ledger import Ledger
from guesthouse.store.threads import Guests
from tests.front_desk import march

REFUSED = (sqlite3.IntegrityError, psycopg.IntegrityError)

pytestmark = pytest.mark.usefixtures("either_database")


@pytest.fixture
def ledger(db):
    return Ledger(db)


def add(ledger, first, last, **more):
    booking = Booking("", "Ben", "1", march(first, last), 2, "confirmed", Decimal(900), paid=Decimal(900))
    return ledger.bookings.add(replace(booking, **more))


@pytest.mark.parametrize("nights", [(14, 17), (13, 15), (16, 18), (15, 16), (11, 25), (19, 21)])
def test_a_night_cannot_be_sold_twice_by_adding_moving_or_reviving(ledger, nights):
    for taken in ((10, 12), (14, 17), (20, 22)):
        add(ledger, *taken)
    elsewhere, cancelled = add(ledger, *nights, room="2"), add(ledger, *nights, status="cancelled")

    with pytest.raises(REFUSED, match="sold twice"):
        add(ledger, *nights)
    for changed in (replace(elsewhere, room="1"), replace(cancelled, status="confirmed")):
        with pytest.raises(REFUSED, match="sold twice"):
            ledger.bookings.save(changed)


def test_check_out_day_is_free_for_the_next_guest(ledger):
    for nights in ((10, 12), (14, 17), (12, 14)):
        add(ledger, *nights)

    assert len(ledger.bookings.during(march(10, 17))) == 3


def test_a_hold_keeps_its_room_until_it_lapses(ledger, db):
    held = add(ledger, 14, 16, status="held", held_until=db.now() + timedelta(hours=1))
    with pytest.raises(REFUSED):
        add(ledger, 14, 16)

    db.now = lambda: held.held_until
    add(ledger, 14, 16)

    assert ledger.bookings.get(held.reference).lapsed


def test_refunds_cannot_exceed_what_was_paid_from_either_side(ledger):
    booking = add(ledger, 14, 16)
    first = ledger.refunds.add(booking.reference, Decimal(600))

    with pytest.raises(REFUSED, match="cannot exceed"):
        ledger.refunds.add(booking.reference, Decimal("300.01"))
    with pytest.raises(REFUSED, match="cannot exceed"):
        ledger.bookings.save(replace(booking, paid=Decimal("599.99")))

    ledger.refunds.mark(first, "reversed")
    ledger.refunds.add(booking.reference, Decimal(900))
    assert ledger.bookings.get(booking.reference).refundable == 0


def test_each_attempt_at_a_request_takes_one_decision(ledger, db):
    ask = NewRequest("service", "pickup", {"service": "pickup"}, Decimal(250), "A pickup, please")
    request = ledger.requests.add(Guests(db).add("Ben").id, ask, [])
    decision = Decision(True, None, "Staff", "", db.now())
    ledger.requests.decide(request, decision)

    with pytest.raises(REFUSED):
        ledger.requests.decide(request, replace(decision, approved=False))

    ledger.requests.reopen(request)
    assert ledger.requests.decision(ledger.requests.get(request.id)) is None
