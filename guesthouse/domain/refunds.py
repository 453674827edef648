"""The house's rules about giving money back."""

from datetime import date
from decimal import Decimal
from typing import Literal

from guesthouse.domain.house import House, RefundPolicy
from guesthouse.domain.ledger import Booking
from guesthouse.domain.money import ZERO, percent_of

Verdict = Literal["nothing_left", "too_late", "too_much", "automatic", "staff"]


def judge_refund(booking: Booking, amount: Decimal, policy: RefundPolicy, today: date) -> Verdict:
    if booking.refundable <= 0:
        return "nothing_left"
    if (today - booking.stay.check_out).days > policy.window_days:
        return "too_late"
    if amount > booking.refundable:
        return "too_much"
    return "automatic" if booking.refunded + amount <= policy.automatic_limit else "staff"


def cancellation_percent(house: House, booking: Booking, today: date) -> int:
    """The share of the price that a guest who cancels today does not owe."""
    notice = (booking.stay.check_in - today).days
    reached = [tier for tier in house.cancellation if notice >= tier.days_before]
    return max(reached, key=lambda tier: tier.days_before).percent if reached else 0


def cancellation_refund(booking: Booking, percent: int) -> Decimal:
    """What was paid, less the share of the price that the house keeps."""
    kept = booking.total - percent_of(booking.total, percent)
    return max(ZERO, booking.refundable - kept)
