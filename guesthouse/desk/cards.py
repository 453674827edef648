"""What the inbox shows of a request, a ticket or a calendar's clash, and when each is due."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, time
from decimal import Decimal
from typing import get_args

from guesthouse.desk.views import Card, InboxItem, UnpaidStay
from guesthouse.domain.deposits import deposit_due
from guesthouse.domain.house import House
from guesthouse.domain.imports import Clash
from guesthouse.domain.ledger import Booking, Request, Ticket, UrgentKind
from guesthouse.domain.money import ZERO
from guesthouse.domain.requests import short_dates, stay_in, summarise
from guesthouse.domain.stay import Stay
from guesthouse.domain.text import one_line
from guesthouse.ledger import holds
from guesthouse.store.ledger import Ledger
from guesthouse.text.words import data_file


def request_item(ledger: Ledger, house: House, request: Request, guest: str) -> InboxItem:
    summary = summarise(house, request)
    if request.offered_by and request.effect is None:
        summary = data_file("staff")["counters"]["waits"].format(summary=summary)
    if holds.has_lapsed(ledger, request):
        summary = data_file("staff")["holds"]["lapsed"].format(summary=summary)
    item = InboxItem(request.id, guest, request.kind, summary, request.amount, False, request.at)
    return _with_dates(item, ledger, request)


def ticket_item(ledger: Ledger, ticket: Ticket, guest: str) -> InboxItem:
    repeats = f" (+{len(ticket.words) - 1} more)" if len(ticket.words) > 1 else ""
    title = data_file("staff")["tickets"][ticket.kind]["title"]
    summary = f"{title}: {one_line(ticket.words[0], 100)}{repeats}"
    urgent, topic = ticket.kind in get_args(UrgentKind), ticket.kind.replace("lockout", "task")
    stay = _nearest_stay(ledger.bookings.of_guest(ticket.guest), ledger.now().date())
    return InboxItem(ticket.id, guest, "ticket", summary, None, urgent, ticket.at, topic, stay)


def request_warning(
    ledger: Ledger, house: House, request: Request, bookings: tuple[Booking, ...]
) -> str | None:
    if request.effect is not None:
        stands = summarise(house, request, request.granted)
        return f"Kept from another branch: {stands}. Approving adds nothing. To undo it, fork and reverse."
    if request.kind == "service" and not bookings:
        return "This guest has no booking here, so the price will be recorded on none."
    if request.kind in ("booking", "change"):
        stay = stay_in(request.terms)
        rooms = (holds.room_like(ledger, house, request.terms.get("room", b.room), stay, b) for b in bookings)
        if not all(rooms):
            return "The room has gone. If you approve, the guest is told that it is no longer available."
        others = (b for b in ledger.bookings.of_guest(request.guest) if b.reference not in request.bookings)
        if twice := [b.reference for b in others if b.status != "cancelled" and b.stay.overlaps(stay)]:
            return f"This guest also has {', '.join(twice)} on some of these nights."
        if holds.has_lapsed(ledger, request):
            return "The hold has lapsed, but the room is still free."
    over = bookings[0].refundable - bookings[0].extras - request.amount if request.kind == "change" else ZERO
    if over > 0:
        return (
            f"The guest will have paid {house.money(over)} more than the new price. This refunds none of it."
        )
    return None


def _with_dates(item: InboxItem, ledger: Ledger, request: Request) -> InboxItem:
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


def _nearest_stay(bookings: Sequence[Booking], today: date) -> Stay | None:
    """The one under way or next to come, or else the last."""
    stays = sorted((each.stay for each in bookings if each.status != "cancelled"), key=lambda s: s.check_in)
    return next((stay for stay in stays if stay.check_out >= today), stays[-1] if stays else None)


def due(item: InboxItem, now: datetime) -> datetime:
    """When its day begins, or its hold lapses if that is sooner. With no day, it was due as it arrived."""
    if item.day is None:
        return item.at
    begins = datetime.combine(max(item.day, now.date()), time.min, now.tzinfo)
    return min(begins, item.lapses) if item.lapses and item.lapses > now else begins


def clash_item(clash: Clash) -> InboxItem:
    summary = data_file("staff")["calendars"]["clash"].format(
        source=clash.source, dates=short_dates(clash.stay)
    )
    return InboxItem(
        clash.id, "", "ticket", summary, None, False, clash.at, "calendar", clash.stay, clash.stay.check_in
    )


def clash_card(ledger: Ledger, clash: Clash) -> Card:
    bookings = tuple(ledger.bookings.clashes(clash.room, clash.stay))
    return Card(clash_item(clash), (), bookings, data_file("staff")["calendars"]["advice"])


def unpaid_stays(ledger: Ledger, house: House, ticket: Ticket) -> tuple[UnpaidStay, ...]:
    """What an "I have paid" could be for. A stay that the guest named is first, then the next to begin."""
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
    return tuple(_unpaid(house, stays[stay], said, today) for stay in sorted(stays, key=likelihood))


def _unpaid(house: House, bookings: Sequence[Booking], said: Decimal | None, today: date) -> UnpaidStay:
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
    return UnpaidStay(tuple(each.reference for each in bookings), paid, due, amount)


def _sum_named(house: House, ticket: Ticket) -> Decimal | None:
    """In the last message that names any, if it names just one in the house's currency."""
    from guesthouse.text.grammar.amounts import read_amounts

    for amounts in filter(None, map(read_amounts, reversed(ticket.words))):
        sums = {each.value for each in amounts if each.currency in (None, house.currency) and each.value > 0}
        return sums.pop() if len(sums) == 1 else None
    return None
