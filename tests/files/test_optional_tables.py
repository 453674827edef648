"""The optional tables of house.toml."""

from datetime import date, time
from pathlib import Path

import pytest

from guesthouse.domain.house import Limits, Service
from guesthouse.domain.stay import Stay
from tests.files.test_house import load, problems

PAI = (Path(__file__).parent / "pai.toml").read_text(encoding="utf-8")
CALENDAR = '\n[[calendars]]\nroom = "b1"\nurl = "https://x.example/s3cret.ics"\n'


def test_every_rule_is_read(tmp_path):
    house = load(tmp_path, PAI + CALENDAR + "[limits]\nheld_rooms = 4\n")
    bed, pickup = house.room("D1"), house.services["pickup"]
    assert (bed.shared, bed.sleeps, bed.min_age, house.room("B1").capacity) == (True, 1, 18, 3)
    assert (house.services["late_checkout"], pickup.hours) == (Service(200), (time(8), time(20)))
    assert (house.calendars[0].room, house.limits) == ("B1", Limits(4, 3))
    assert "s3cret" not in repr(house)


def test_the_best_discount_comes_off_the_whole_stay_with_its_extra_bed(tmp_path):
    house = load(tmp_path, PAI + "[[discounts]]\nmin_nights = 8\npercent = 5\n")
    room, first = house.room("B1"), date(2028, 1, 10)
    assert house.price(room, Stay(first, date(2028, 1, 16))) == 5400
    assert house.price(room, Stay(first, date(2028, 1, 20))) == 8100
    assert house.price(room, Stay(first, date(2028, 1, 20)), guests=3) == 9900


@pytest.mark.parametrize(
    ("right", "wrong", "fix"),
    [
        ("shared = true", "shared = true\nsleeps = 6", "list each bed"),
        ("\nnights = 1", "\nnights = 1\npercent = 30", "either nights or percent"),
        ('promptpay = "081-000-0000"', "promptpay = 810000000", "a mobile number"),
        ('"THB"', '"EUR"', "only baht"),
        ('unit = "day"', 'unit = "days"', 'services.scooter.unit is "days". Did you mean day?'),
        ("late_checkout = 200", "tubing = 300", "tubing = { price = 150 }"),
        ("services.scooter", "services.refund", "cannot be a service's key"),
        ('room = "b1"', 'room = "https://x.example/s3cret.ics"', "not a room"),
        ('url = "https://', 'url = "ftp://', "the address that the channel gives"),
        ('url = "https://', "url = https://", "cannot read"),
        ('url = "https://', "https://", "cannot read"),
    ],
)
def test_a_mistake_names_its_fix_and_never_a_calendars_address(tmp_path, right, wrong, fix):
    (problem,) = problems(tmp_path, (PAI + CALENDAR).replace(right, wrong))
    assert fix in problem and "s3cret" not in problem
