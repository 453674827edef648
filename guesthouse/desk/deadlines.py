"""The dates of what waits for staff, and the order that they put the inbox in."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, time

from guesthouse.desk.views import InboxItem
from guesthouse.domain.ledger import Booking, Request
from guesthouse.domain.requests import stay_in
from guesthouse.domain.stay import Stay
from guesthouse.store.ledger import Ledger


def with_dates(item: InboxItem, ledger: Ledger, request: Request) -> InboxItem:
    bookings = [ledger.bookings.get(reference) for reference in request.bookings]
    stays = [stay_in(request.terms)] if "check_in" in request.terms else []
    stays += [booking.stay for booking in bookings]
    day = lapses = None
    if request.kind == "service":
        day = date.fromisoformat(request.terms["day"]) if request.terms.get("day") else None
    elif request.kind != "refund":
        day = min((stay.check_in for stay in stays), default=None)
    if request.kind == "change" and (hold := ledger.bookings.change_holds.of(request.id)):
        lapses = hold.held_until
    elif request.kind == "booking" and request.effect is None:
        lapses = min((each.held_until for each in bookings if each.held_until), default=None)
    return replace(item, stay=next(iter(stays), None), day=day, lapses=lapses)


def nearest_stay(bookings: Sequence[Booking], today: date) -> Stay | None:
    """The one under way or next to come, or else the last."""
    stays = sorted((each.stay for each in bookings if each.status != "cancelled"), key=lambda s: s.check_in)
    return next((stay for stay in stays if stay.check_out >= today), stays[-1] if stays else None)


def due(item: InboxItem, now: datetime) -> datetime:
    """When its day begins, or its hold lapses if that is sooner. With no day, it was due as it arrived."""
    if item.day is None:
        return item.at
    begins = datetime.combine(max(item.day, now.date()), time.min, now.tzinfo)
    return min(begins, item.lapses) if item.lapses and item.lapses > now else begins
