"""Amounts are Decimals with at most two places. They are never floats."""

import re
from decimal import ROUND_HALF_UP, Decimal

from guesthouse.domain.errors import DeskError

ZERO = Decimal(0)
LARGEST = Decimal(10) ** 12
_CENT = Decimal("0.01")
_TYPED = re.compile(r"[^\w\s.,+-]?\s*(\d{1,3}(?:,\d{3})+|\d+)(?:\.(\d{1,2}))?")
# A comma before one or two final digits cannot mark thousands.
_DECIMAL_COMMA = re.compile(r"[^\w\s.,+-]?\s*(\d{1,3}(?:\.\d{3})+|\d+),(\d{1,2})")


def parse_amount(typed: str | int | Decimal) -> Decimal:
    """An amount as staff type it: 1500, 1,500, ฿1,500.50 or 72,50."""
    written = f"{typed:f}" if isinstance(typed, Decimal) else str(typed).strip()
    match = _TYPED.fullmatch(written) or _DECIMAL_COMMA.fullmatch(written)
    if match and (amount := Decimal(f"{re.sub('[.,]', '', match[1])}.{match[2] or ''}")) < LARGEST:
        return amount
    raise DeskError(f"{str(typed)!r} is not an amount. Write it like 1500 or 1,500.50.")


def percent_of(amount: Decimal, percent: int) -> Decimal:
    return (amount * percent / 100).quantize(_CENT, ROUND_HALF_UP)


def to_hundredths(amount: Decimal) -> int:
    return int(amount.quantize(_CENT, ROUND_HALF_UP) * 100)


def from_hundredths(hundredths: int) -> Decimal:
    return Decimal(hundredths) / 100


def format_money(amount: Decimal, symbol: str) -> str:
    """฿1,800, or ฿1,800.50 where there are satang."""
    places = 0 if amount == amount.to_integral_value() else 2
    gap = " " if symbol[-1:].isalpha() else ""
    return f"{'-' if amount < 0 else ''}{symbol}{gap}{abs(amount):,.{places}f}"
