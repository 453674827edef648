"""Cutting a manual into the things that it says."""

import re
import textwrap

import pytest

from guesthouse.answering.subjects import shipped_glossary
from guesthouse.text.statements import is_for_guests_only, statements

NOTES = """HILL HUT - house manual

Paying. Half ahead by transfer to Kasikorn Bank, the rest on arrival. No cards. The ATM is 2.5 km away.

Wifi: HillHut, password a_b*c*9. Strong on the deck, weak in hut 3.
Towels are free, ask Mrs. Noi for more. Blankets are in the big chest, it gets cold. Laundry 50 baht/kg.
Check-in from 1pm, check-out 10am. We lend bicycles. They have no lights. Gate code 7391 (guests only).
"""
SAID = [
    "Paying: Half ahead by transfer to Kasikorn Bank, the rest on arrival.",
    "Paying: No cards.",
    "Paying: The ATM is 2.5 km away.",
    "Wifi: HillHut, password a_b*c*9. Strong on the deck, weak in hut 3.",
    "Towels are free, ask Mrs. Noi for more.",
    "Blankets are in the big chest, it gets cold.",
    "Laundry 50 baht/kg.",
    "Check-in from 1pm",
    "check-out 10am.",
    "We lend bicycles. They have no lights.",
    "Gate code 7391 (guests only).",
]


def said(manual, *, private=False):
    found = statements(manual, shipped_glossary().named_in)
    return [each.text for each in found if each.guests_only or not private]


def test_each_thing_said_is_one_statement_with_its_heading():
    assert said(NOTES) == SAID
    assert said(NOTES, private=True) == SAID[-1:]


@pytest.mark.parametrize("width", [50, 60, 72, 80])
def test_lines_cut_at_a_pages_edge_say_the_same_and_get_no_other_heading(width):
    found = said("\n".join(textwrap.fill(line, width) for line in NOTES.split("\n")))
    # Where a sentence ends just at the edge, nothing shows that its paragraph goes on.
    assert all(one in (whole, whole.partition(": ")[2]) for one, whole in zip(found, SAID, strict=True))


@pytest.mark.parametrize(
    ("manual", "expected"),
    [
        (
            "BREAKFAST\nOn the deck from 7.\n\nPARKING\nBehind the barn.",
            ["BREAKFAST: On the deck from 7.", "PARKING: Behind the barn."],
        ),
        (
            "Every hut has:\n• a fan\n• a net\n\nNo pets.",
            ["Every hut has: a fan", "Every hut has: a net", "No pets."],
        ),
        ("No pool\nFree parking\nQuiet after 10pm", ["No pool", "Free parking", "Quiet after 10pm"]),
        ("The dorm has lockers. High season 900 / 250.", ["The dorm has lockers.", "High season 900 / 250."]),
        ("Dear all,\n\nNo pets.\n\nSee you soon,\nNoi", ["No pets."]),
        ("Free parking. No pets.", ["Free parking.", "No pets."]),
        ("Is there a lift?\nNo, only stairs.", ["Is there a lift? No, only stairs."]),
        ("We do laundry. 40 baht per kg. Back next day.", ["We do laundry. 40 baht per kg. Back next day."]),
        ("ซักผ้ากิโลละ 50 บาท ผ้าเช็ดตัวมีให้ฟรี", ["ซักผ้ากิโลละ 50 บาท", "ผ้าเช็ดตัวมีให้ฟรี"]),
        ("早餐7点开始。洗衣每公斤50泰铢。", ["早餐7点开始。", "洗衣每公斤50泰铢。"]),
    ],
)
def test_headings_lists_and_questions_give_statements_that_stand_alone(manual, expected):
    assert said(manual) == expected


@pytest.mark.parametrize(
    "text",
    [
        "The door code is 4471#.",
        "Locker combination 12-34-56",
        "Front gate: 0912",
        "The key is in the tin by the porch, and its number is 6621.",
        "Key box by the door, PIN 1 2 3 4",
        "The door password is mango.",
        "Type A1234B on the keypad, that is the code.",
        "Wifi password lotus88, for guests only.",
        "รหัสประตู 7788",
        "大门密码是7788。",
    ],
)
def test_a_code_and_what_is_said_to_be_for_guests_are_for_guests_only(text):
    assert is_for_guests_only(text)


@pytest.mark.parametrize(
    "text",
    [
        "The gate is locked at 22:00.",
        "A locker is 100 baht.",
        "Postcode 58130.",
        "A lost key costs 1000.",
        "Wifi password lotus888.",
    ],
)
def test_a_time_a_price_a_postcode_and_the_wifi_are_for_anyone(text):
    assert not is_for_guests_only(text)


@pytest.mark.parametrize(
    "manual",
    [
        "Gate code:\n7391\n\nNo pets.",
        "The gate has a keypad. The code is 7391. No pets.",
        "The gate has a keypad. Press 7391 and push. No pets.",
        "No pets.\nGate code 7391.\nAfter dark, type 7391 to get in.",
        "## Rules\nNo pets.\n## For guests only\n### Bicycles\nThe shed opens with 7391.",
        "No pets. The spare key is under pot 7391. Guests only.",
        "No pets. The spare key is under pot 7391.\n(Guests only.)",
    ],
)
def test_no_statement_for_anyone_holds_a_code(manual):
    public = set(said(manual)) - set(said(manual, private=True))
    assert not re.search("7391", " ".join(public)) and any("No pets." in each for each in public)
    assert "7391" in " ".join(said(manual, private=True))


def test_a_general_heading_is_left_off_what_names_its_own_subject_but_a_rooms_name_never_is():
    manual = "## Good to know\nParking: behind the barn.\nAsk for Mo.\n\n## The Loft\nThere is no wifi.\n"
    manual += "\n## Other things\nMind the step.\n"
    assert said(manual) == [
        "Parking: behind the barn.",
        "Good to know: Ask for Mo.",
        "The Loft: There is no wifi.",
        "Other things: Mind the step.",
    ]
