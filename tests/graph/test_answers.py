import pytest

from guesthouse.answering.index import FactIndex
from guesthouse.desk.views import Profile
from tests.conftest import ANNA
from tests.front_desk import book, chat, hold, inbox, said

COMPOUND = "We land Friday night. How do we get in from the airport, and what should we eat?"
TEMPLES = """
title = "Temples"
[[facts]]
en = "Wat Phra Singh is a 10-minute walk away. Cover your knees and shoulders."
asks = ["Which temple should we visit?", "Is there a temple nearby?"]
"""


def test_each_specialist_answers_its_own_slice_once(desk):
    turn = chat(desk, "Bo", COMPOUND)
    transport, food = desk.timeline.snapshot("Bo").slices
    assert (transport.route, food.route) == ("transport", "food")
    assert "eat" not in transport.text
    assert "airport" not in food.text
    assert (turn.reply.count("฿150"), turn.reply.count("khao soi")) == (1, 1)


@pytest.mark.parametrize(
    ("message", "fact"),
    [
        ("My wife loves temples. What time is check-in?", "house/check-in"),
        ("We loved Bangkok last year. Our friends recommended you. When is breakfast?", "house/breakfast"),
        ("我们去年去过曼谷，很喜欢泰国。早餐几点开始？", "house/breakfast"),
        ("ปีที่แล้วไปเที่ยวภูเก็ตมา สนุกมากเลยค่ะ เช็คอินได้กี่โมงคะ", "house/check-in"),
        ("I need to get to the night safari. How much is a taxi?", None),
        ("我们要去动物园。打车多少钱？", None),
    ],
)
def test_a_question_among_remarks_is_answered_unless_it_leans_on_them(desk, message, fact):
    chat(desk, "Bo", message)
    told = [each for part in desk.timeline.snapshot("Bo").slices for each in part.facts]
    assert told[-1:] == ([fact] if fact else [])


def test_a_question_that_is_searched_for_ahead_is_searched_for_once(desk, monkeypatch):
    desk.load()
    searched, features = [], FactIndex.features
    monkeypatch.setattr(
        FactIndex, "features", lambda index, text: searched.append(text) or features(index, text)
    )
    assert "฿150" in chat(desk, "Bo", "What would a taxi in from the airport cost us?").reply
    assert len(searched) == 1


def test_a_search_that_fails_ahead_of_time_spoils_only_a_turn_that_needs_it(desk, monkeypatch):
    desk.load()
    monkeypatch.setattr(FactIndex, "features", lambda *_: 1 / 0)
    assert "1669" in chat(desk, "Bo", "Help, my friend is not breathing!").reply
    turn = desk.conversations.say("Bo", "What would a taxi in from the airport cost them?")
    assert "passed it to staff" in turn.notices[0]


@pytest.mark.parametrize(("now", "market"), [("2027-03-13T17:00", "Wua Lai"), ("2027-03-14T17:00", "Sunday")])
def test_tonights_market_depends_on_the_day(open_desk, now, market):
    assert market in chat(open_desk(now=now), "Bo", "Which market is on tonight?").reply


def test_the_day_is_the_houses_not_the_machines(open_desk):
    saturday_in_london = open_desk(now="2027-03-13T23:30+00:00")
    assert "Wua Lai" not in chat(saturday_in_london, "Bo", "Which market is on tonight?").reply


def test_the_door_code_is_only_for_a_confirmed_stay(desk):
    ask = "What's the door code?"
    hold(desk, "Held")
    assert "4729" in chat(desk, ANNA, ask).reply
    assert "4729" not in chat(desk, "Stranger", ask).reply
    assert "4729" not in chat(desk, "Held", ask).reply


def test_a_guest_who_has_left_no_longer_gets_the_door_code(desk, open_desk):
    assert "4729" not in chat(open_desk(now="2027-03-13T09:00"), ANNA, "What's the door code?").reply


def test_an_unknown_answer_is_admitted_then_taught_and_the_next_guest_gets_it(desk):
    assert "don't know" in chat(desk, "Bo", "Is there a sauna?").reply
    desk.inbox.answer("T-1", "The spa across the lane has a sauna.", by="Staff", guide="house")
    assert said(desk, "Bo")[-1] == ("staff", "The spa across the lane has a sauna.")
    assert chat(desk, "Cy", "Do you have a sauna?").reply == "The spa across the lane has a sauna."
    assert inbox(desk) == []


def test_a_new_guide_file_adds_a_specialist(own_desk, settings):
    (settings.home / "guides" / "temples.toml").write_text(TEMPLES, encoding="utf-8")
    turn = chat(own_desk, "Bo", "What temples are worth visiting nearby?")
    assert turn.routes == ["temples"]
    assert "Wat Phra Singh" in turn.reply


def test_a_broken_edit_leaves_the_last_good_house_running(own_desk, settings):
    (settings.home / "house.toml").write_text("name = ", encoding="utf-8")
    assert "07:30" in chat(own_desk, "Bo", "What time is breakfast?").reply
    assert "house.toml" in own_desk.house_notice


def test_diet_and_allergy_outlive_the_window_and_a_restart(desk, open_desk):
    chat(desk, "Bo", "I'm vegan, and allergic to peanuts", *["What time is check-out?"] * 6)
    reply = chat(open_desk(), "Bo", "Where should I eat tonight?").reply
    assert "sausage" not in reply
    assert "peanut" in reply
    assert desk.conversations.profile("Bo") == Profile("en", ("vegan",), ("peanut",))


def test_staff_can_correct_what_is_remembered(desk):
    chat(desk, "Bo", "I'm allergic to peanuts")
    desk.conversations.set_profile("Bo", Profile("zh", (), ()))
    assert chat(desk, "Bo", "ok").language == "zh"
    assert "allerg" not in chat(desk, "Bo", "What should we eat?").reply


@pytest.mark.parametrize(
    ("dates", "finding"),
    [("13 to 16 March", "During your stay, that's on Sunday 14 March"), ("15 to 18 March", "doesn't fall")],
)
def test_the_agent_sets_a_fact_against_the_guests_own_dates(own_desk, dates, finding):
    book(own_desk, "Bo", f"Do you have a room for two people from {dates}?")
    assert finding in chat(own_desk, "Bo", "Will the Sunday market be on while we're there?").reply
    assert "tools" in own_desk.timeline.snapshot("Bo").path


def test_the_agent_and_a_specialist_share_one_reply(desk):
    chat(desk, ANNA, "Will the Sunday market be on while we're there? And what's the wifi password?")
    path = desk.timeline.snapshot(ANNA).path
    assert {"agent", "specialist"} < set(path)
    assert path.count("reply") == 1


def test_a_question_about_check_out_asks_for_no_late_one(desk):
    turn = chat(desk, ANNA, "What time is check-out?")
    assert (turn.routes, turn.waiting) == (["house"], [])
    assert "11:00" in turn.reply


def test_a_question_that_may_be_about_the_town_gets_a_ticket_and_not_a_shrug(desk):
    assert "don't know" in chat(desk, "Bo", "Is there an ice rink?").reply
    assert inbox(desk) == [("T-1", "ticket")]


def test_hours_written_as_bare_numbers_answer_what_time(own_desk, settings):
    guide = '[[facts]]\nen = "Breakfast is from 8 to 10 on the terrace."'
    (settings.home / "guides" / "house.toml").write_text(guide, encoding="utf-8")
    assert "terrace" in chat(own_desk, "Bo", "What time is breakfast?").reply
