"""The house's rules about giving money back."""

from datetime import date
from decimal import Decimal
from typing import Literal

from guesthouse.domain.deposits import deposit_of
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


def cancellation_terms(house: House, booking: Booking, today: date) -> tuple[int, Decimal]:
    """For a guest who cancels today: the share of the price that is let off, and any deposit that is kept."""
    notice = (booking.stay.check_in - today).days
    reached = [tier for tier in house.cancellation if notice >= tier.days_before]
    if not reached:
        return 0, ZERO
    tier = max(reached, key=lambda tier: tier.days_before)
    deposit = deposit_of(house, booking) if tier.keep_deposit else ZERO
    return tier.percent, deposit if deposit > booking.total - percent_of(
        booking.total, tier.percent
    ) else ZERO


def cancellation_refund(booking: Booking, percent: int, deposit: Decimal = ZERO) -> Decimal:
    """What was paid, less what the house keeps: its share of the price, or the deposit."""
    kept = max(deposit, booking.total - percent_of(booking.total, percent))
    return max(ZERO, booking.refundable - kept)
