"""The inbox's order, writing in the guest's language, and the report."""

from datetime import timedelta
from decimal import Decimal

import pytest

from guesthouse.desk.inbox import TOPICS
from guesthouse.desk.report import ResponseTimes, Unanswered
from guesthouse.domain.errors import DeskError
from guesthouse.text.chart import bars
from guesthouse.text.words import data_file
from tests.conftest import ANNA
from tests.front_desk import approve, chat, hold, march

UKULELE = "Can I borrow a ukulele at the guesthouse?"


def test_the_inbox_has_emergencies_first_and_then_what_is_due_soonest(desk):
    start = desk.now()
    hold(desk, "August", "Do you have a room from 14 to 16 August for two people?")
    desk.set_clock(start + timedelta(hours=1))
    hold(desk, "Tonight", "Do you have a room from 10 to 11 March for two people?")
    chat(desk, "Asker", UKULELE)
    chat(desk, ANNA, "Help, there is a fire in my room!")
    items = desk.inbox.items()
    assert [item.guest for item in items] == [ANNA, "Tonight", "Asker", "August"]
    assert [item.stay for item in items[:3]] == [march(9, 12), march(10, 11), None]
    assert items[-1].lapses == start + timedelta(hours=24)


def test_ready_replies_are_in_the_guests_language_and_any_other_is_warned_of(desk):
    chat(desk, "Noi", "ขอคุยกับพนักงานหน่อยค่ะ")
    warning = desk.conversations.language_warning
    ready = desk.inbox.card("T-1").ready
    assert ready == data_file("phrases/th")["ready"]
    assert [warning("Noi", words) for words in (*ready.values(), "14:00")] == [None] * (len(ready) + 1)
    assert warning("Noi", "We are on our way.") == "Noi wrote in Thai, and this is in English."
    chat(desk, "Jan", "Guten Tag, ich möchte bitte mit einem Mitarbeiter sprechen")
    assert "another language" in warning("Jan", "We are on our way.")
    assert warning(ANNA, "We are on our way.") is None


def test_the_screen_has_a_name_for_every_topic_and_ready_reply():
    words = data_file("screen/en")["inbox"]
    assert set(TOPICS) <= set(words["topics"])
    assert list(words["replies"]) == list(data_file("phrases/en")["ready"])


def test_the_report_counts_each_message_once_and_drops_a_question_that_is_taught(desk):
    request = hold(desk, "Bo").waiting[0]
    chat(desk, ANNA, "What is the wifi password?", UKULELE)
    chat(desk, "Cy", "Does the guesthouse have a ukulele to borrow?")
    desk.set_clock(desk.now() + timedelta(minutes=10))
    approve(desk, request)
    desk.inbox.answer("T-1", "Yes, we have one.", by="Staff")
    report = desk.reports.of_last(1)
    assert report.messages == {"answered": 1, "done": 1, "asked": 1, "staff": 2, "unrecorded": 0}
    assert report.requests == report.tickets == ResponseTimes(1, 600, 600)
    assert report.unanswered == (Unanswered(UKULELE, 2),)
    desk.inbox.teach("house", report.unanswered[0].question, "Yes, there is a ukulele at reception.")
    assert desk.reports.of_last(1).unanswered == ()


def test_takings_are_a_stays_price_spread_over_its_nights(own_desk):
    own_desk.books.add_booking("Bo", "1", march(8, 11), by="Staff", total=Decimal(1000), paid=Decimal(400))
    whole, tonight = own_desk.reports.of_last(7), own_desk.reports.of_last(1)
    assert (whole.takings, whole.unpaid) == (1000, 600)
    assert [night.rooms for night in whole.nights] == [0, 0, 0, 0, 1, 1, 1]
    assert (tonight.takings, tonight.occupancy) == (Decimal("333.33"), round(100 / tonight.rooms))
    with pytest.raises(DeskError, match="1 to 366"):
        own_desk.reports.of_last(0)


def test_a_chart_fits_its_width_and_shows_the_least_value():
    assert bars([0, 1, 50, 100], 100, width=4, height=2) == ["   █", " ▁██"]
    assert len(bars([1] * 365, 1, width=46)[0]) <= 46
