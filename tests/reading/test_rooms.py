from decimal import Decimal

import pytest

from guesthouse.domain.house import Room
from guesthouse.reading.rooms import read_room_count, read_room_kinds, read_unlisted_kind

ROOMS = [
    Room("1", "double", {"en": "Double room", "th": "ห้องเตียงใหญ่", "zh": "大床房"}, 2, Decimal(900)),
    Room("2", "twin", {"en": "Twin room"}, 2, Decimal(900)),
    Room("3", "family", {"en": "Family room", "th": "ห้องครอบครัว", "zh": "家庭房"}, 4, Decimal(1500)),
    Room("4", "river_hut", {"en": "Bamboo bungalow", "zh": "竹屋"}, 2, Decimal(700)),
]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("the twin", "twin"),
        ("two doubles", "double"),
        ("with two single beds", "twin"),
        ("ขอห้องครอบครัวค่ะ", "family"),
        ("雙床房", "twin"),
        ("家庭房", "family"),
        ("the river hut", "river_hut"),
        ("a Bamboo Bungalow", "river_hut"),
        ("我要竹屋", "river_hut"),
        ("not the double, the twin", "twin"),
        ("a double for my family", "double"),
        ("double or twin?", "double twin"),
        ("a bungalow", "river_hut"),
        ("let me double-check", None),
        ("a suite", None),
        ("a room", None),
    ],
)
def test_a_kind_is_known_by_the_houses_own_names_and_the_usual_ones(text, kind):
    assert read_room_kinds(text, ROOMS) == tuple((kind or "").split())


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("two rooms", 2),
        ("3 double rooms for 6 people", 3),
        ("one double and one twin", 2),
        ("a double and a twin", 2),
        ("two rooms, one double and one twin", 2),
        ("ขอสองห้อง", 2),
        ("两间大床房", 2),
        ("room 2", None),
        ("a room for 2 nights", None),
        ("8号房", None),
        ("2 single beds", None),
    ],
)
def test_rooms_are_counted_and_room_numbers_are_not(text, count):
    assert read_room_count(text) == count


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("any dormitory beds on Friday?", "dormitory"),
        ("We'd love a suite.", "suite"),
        ("有别墅吗", "别墅"),
        ("a twin for Friday", None),
        ("not a dorm, please", None),
        ("I'm a single traveller, is there a flat rate?", None),
    ],
)
def test_a_kind_that_the_house_lacks_is_noticed(text, word):
    assert read_unlisted_kind(text, ROOMS) == word
