from decimal import Decimal

import pytest

from guesthouse.domain.errors import DeskError
from guesthouse.domain.money import format_money, parse_amount


@pytest.mark.parametrize(("typed", "amount"), [("1500", "1500"), ("฿1,500.5", "1500.50"), (" 0.10 ", "0.1")])
def test_amounts_are_read_as_staff_type_them(typed, amount):
    assert parse_amount(typed) == Decimal(amount)


@pytest.mark.parametrize(
    "typed", ["", "nan", "inf", "1e3", "-5", "1,500,50", "1.50,5", "1,5000", "1.500", "0.001", "9" * 20]
)
def test_what_is_not_plainly_an_amount_is_refused(typed):
    with pytest.raises(DeskError, match="not an amount"):
        parse_amount(typed)


def test_satang_are_shown_only_where_there_are_some():
    assert format_money(Decimal("1800.00"), "฿") == "฿1,800"
    assert format_money(Decimal("-12.5"), "EUR") == "-EUR 12.50"


@pytest.mark.parametrize(("typed", "amount"), [("72,50", "72.5"), ("€7,5", "7.5"), ("1.500,05", "1500.05")])
def test_a_comma_before_one_or_two_final_digits_marks_cents(typed, amount):
    assert parse_amount(typed) == Decimal(amount)
