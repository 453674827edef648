"""What a request says, and which amounts staff may put on it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal
from typing import Any

from guesthouse.domain.errors import DeskError
from guesthouse.domain.house import House
from guesthouse.domain.ledger import Booking, Request
from guesthouse.domain.refunds import cancellation_refund
from guesthouse.domain.stay import Stay

SERVICE_NAMES = {"pickup": "pickup", "late_checkout": "late check-out"}


def stay_in(terms: Mapping[str, Any]) -> Stay:
    return Stay(date.fromisoformat(terms["check_in"]), date.fromisoformat(terms["check_out"]))


def stay_terms(stay: Stay) -> dict[str, str]:
    return {"check_in": str(stay.check_in), "check_out": str(stay.check_out)}


def short_dates(stay: Stay) -> str:
    first, last = stay.check_in, stay.check_out
    return f"{first:%a} {first.day} {first:%b} to {last:%a} {last.day} {last:%b %Y}"


def summarise(house: House, request: Request, amount: Decimal | None = None) -> str:
    """One line for staff. It holds no name, so it can go in the ledger's trail."""
    money = house.money(request.amount if amount is None else amount)
    bookings = ", ".join(request.bookings)
    match request.kind:
        case "refund":
            return f"Refund {money} on {bookings}"
        case "cancellation":
            return f"Cancel {bookings} and refund {money}"
        case "booking":
            rooms = " + ".join(request.terms["kinds"])
            return f"Book {bookings}: {rooms}, {short_dates(stay_in(request.terms))}, {money}"
        case "change":
            return f"Change {bookings} to {short_dates(stay_in(request.terms))}, {money}"
        case "service":
            name = request.terms.get("name") or SERVICE_NAMES[request.terms["service"]]
            count = f" × {request.terms['count']}" if "count" in request.terms else ""
            day = f", {date.fromisoformat(request.terms['day']):%a %d %b}" if request.terms.get("day") else ""
            service = f"{name[0].upper()}{name[1:]}{count}{day}"
            return f"{service}, {money}" + (f", on {bookings}" if bookings else "")


def repriced(request: Request, bookings: Sequence[Booking]) -> Request:
    """A waiting cancellation keeps its tier, but its refund follows what has been paid and refunded since."""
    if request.kind != "cancellation" or request.state != "open" or request.effect is not None:
        return request
    percent, deposit = request.terms["percent"], Decimal(request.terms.get("deposit", 0))
    return replace(request, amount=cancellation_refund(bookings[0], percent, deposit))


def gives_money_back(request: Request) -> bool:
    return request.kind in ("refund", "cancellation")


def most_allowed(request: Request, booking: Booking | None) -> Decimal:
    """No more back than was paid, and no higher price than the guest agreed to."""
    return booking.refundable if booking and gives_money_back(request) else request.amount


def check_amount(house: House, request: Request, booking: Booking | None, amount: Decimal) -> None:
    most = most_allowed(request, booking)
    if amount < 0 or (amount == 0 and request.kind == "refund"):
        raise DeskError(
            f"{house.money(amount)} is too little. Give a higher amount, or decline {request.id}."
        )
    if amount <= most:
        return
    if booking and gives_money_back(request):
        raise DeskError(
            f"{house.money(amount)} is more than can be refunded: {booking.reference} has "
            f"{house.money(booking.paid)} paid and {house.money(booking.refunded)} refunded. "
            f"Approve at most {house.money(most)}, or decline {request.id}."
        )
    raise DeskError(
        f"{house.money(amount)} is more than the guest was quoted. "
        f"Approve at most {house.money(most)}, or decline {request.id}."
    )
