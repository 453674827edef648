import json
import random
from datetime import date, timedelta

import pytest

from guesthouse.domain.stay import StayDetails
from guesthouse.reading.rooms import read_room_count
from guesthouse.settings import DATA
from guesthouse.text.grammar.amounts import read_amounts, read_refund_amount
from guesthouse.text.grammar.dates import mentioned_days
from guesthouse.text.grammar.stays import read_stay

TODAY = date(2027, 3, 10)  # A Wednesday.
LINES = [json.loads(line) for line in (DATA / "eval" / "stays.jsonl").read_text("utf-8").splitlines()]


def stay(first, last, guests=2, month=4):
    return StayDetails(date(2027, month, first), date(2027, month, last), last - first, guests)


BOOKED = stay(14, 16)
UNDER_WAY = stay(8, 12, month=3)


@pytest.mark.parametrize("line", LINES, ids=lambda line: line["text"])
def test_every_line_of_the_evaluation_set_is_read_as_labelled(line):
    reading = read_stay(line["text"], today=date.fromisoformat(line["today"]))
    read = json.loads(json.dumps(vars(reading.details), default=str))
    assert (read, reading.problem, reading.mentioned) == (line["stay"], line.get("problem"), True)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("actually the 15th", stay(15, 17)),
        ("make it 3 nights", stay(14, 17)),
        ("not the 14th, the 16th", stay(16, 18)),
        ("the 18th instead of the 14th", stay(18, 20)),
        ("leaving on the 17th, not the 16th", stay(14, 17)),
        ("not 2 nights, 4", stay(14, 18)),
        ("3 nights, not 2", stay(14, 17)),
        ("Thursday instead", stay(15, 17)),
        ("we're 3 now", stay(14, 16, 3)),
        ("one more person", stay(14, 16, 3)),
        ("one person fewer", stay(14, 16, 1)),
        ("can we add a child?", stay(14, 16, 3)),
        ("one more night", stay(14, 17)),
        ("an extra night please", stay(14, 17)),
        ("extend by two nights", stay(14, 18)),
        ("extend GH-1042 by 2 nights", stay(14, 18)),
        ("extend my stay to 5 nights", stay(14, 19)),
        ("extend to the 19th", stay(14, 19)),
        ("extend from the 16th to the 19th", stay(14, 19)),
        ("one night less", stay(14, 15)),
        ("stay until the 18th", stay(14, 18)),
        ("stay till Sunday", stay(14, 18)),
        ("leave a day earlier", stay(14, 15)),
        ("check out one day later", stay(14, 17)),
        ("arrive a day early", stay(13, 16)),
        ("add a night before", stay(13, 16)),
        ("postpone it by a week", stay(21, 23)),
        ("move it to 20 March", stay(20, 22, month=3)),
        ("move from the 14th to the 20th", stay(20, 22)),
        ("change the check-out from the 16th to the 19th", stay(14, 19)),
        ("change the dates to 14-19 April", stay(14, 19)),
        ("change from 14-16 April to 20-23 April", stay(20, 23)),
        ("I have a booking for 14 April, can I move it to 21 April?", stay(21, 23)),
        ("change from 2 nights to 4 nights", stay(14, 18)),
        ("change from 2 to 3 people", stay(14, 16, 3)),
        ("actually from the 14th to the 20th", stay(14, 20)),
        ("ขออยู่ต่ออีกคืน", stay(14, 17)),
        ("ขอพักต่ออีก 2 วัน", stay(14, 18)),
        ("ขอเพิ่มอีก 1 คน", stay(14, 16, 3)),
        ("ขอเลื่อนเป็นวันที่ 20", stay(20, 22)),
        ("เปลี่ยนจากวันที่ 14 เป็นวันที่ 21", stay(21, 23)),
        ("ขอออกก่อน 1 วัน", stay(14, 15)),
        ("再住两晚", stay(14, 18)),
        ("多住一天", stay(14, 17)),
        ("再加一个人", stay(14, 16, 3)),
        ("提前一天退房", stay(14, 15)),
        ("bring it forward two days", stay(12, 14)),
        ("ขอเลื่อนไป 2 วัน", stay(16, 18)),
        ("晚一天退房", stay(14, 17)),
        ("推迟两天", stay(16, 18)),
        ("从14号改到20号", stay(20, 22)),
        ("不是14号，是17号", stay(17, 19)),
        ("续住到19号", stay(14, 19)),
        ("could we come one day later, same number of nights?", stay(15, 17)),
        ("come one day later and leave one day later", stay(15, 17)),
        ("arrive a day earlier and leave two days later", stay(13, 18)),
        ("what about the week after?", stay(21, 23)),
        ("or the weekend before", stay(7, 9)),
        ("sorry I meant June", stay(14, 16, month=6)),
        ("oops wrong month, it's May", stay(14, 16, month=5)),
        ("June, not April", stay(14, 16, month=6)),
        ("July instead", stay(14, 16, month=7)),
        ("说错了，是6月", stay(14, 16, month=6)),
        ("ขอโทษค่ะ เดือนมิถุนายน", stay(14, 16, month=6)),
        ("we fly on the 17th so one more night", stay(14, 17)),
    ],
)
def test_a_correction_changes_only_what_it_names(text, expected):
    reading = read_stay(text, today=TODAY, known=BOOKED)
    assert (reading.details, reading.problem, reading.mentioned) == (expected, None, True)


@pytest.mark.parametrize("text", ["actually, sometime in June", "can we move it to June?"])
def test_a_month_that_may_mean_other_days_asks_for_them(text):
    reading = read_stay(text, today=TODAY, known=BOOKED)
    assert (reading.details.check_in, reading.problem, reading.month) == (None, "vague", date(2027, 6, 1))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("With my wife and two boys aged 9 and 12. What can you offer us, 14-16 April?", stay(14, 16, 4)),
        ("We're a family, two parents and three children, 14-16 April", stay(14, 16, 5)),
        ("Two of us get off the train on 14 April and stay two nights before heading out", stay(14, 16)),
        ("any availability 14 through April 16 for two?", stay(14, 16)),
        ("I'd love to bring my partner to one of your huts from 14 to 16 April", stay(14, 16)),
        ("from 14 to 16 May we need a room for two", stay(14, 16, month=5)),
        ("space for 2 people for Friday and Saturday next week?", stay(19, 21, month=3)),
        ("มีห้องว่างวันศุกร์กับวันเสาร์นี้ไหมคะ 2 คน", stay(12, 14, month=3)),
        ("two of us, 14 and 15 April", stay(14, 16)),
        ("two of us, between 14 and 15 April", stay(14, 15)),
        ("We finish at the end of March, so the 14th through to April 16th for two", stay(14, 16)),
        ("First trip as a family! 14-16 April. It's me, my partner and a 6-year-old.", stay(14, 16, 3)),
        ("we're three nursing students, 14 to 16 April", stay(14, 16, 3)),
        ("Could you put up a school group of 38 in June?", StayDetails(guests=38)),
        ("our headcount is about 40, 14-16 April", stay(14, 16, 40)),
    ],
)
def test_a_stay_is_read_from_among_other_news(text, expected):
    assert read_stay(text, today=TODAY).details == expected


@pytest.mark.parametrize(
    ("text", "last"),
    [
        ("one more night", 13),
        ("can we stay until the 18th", 18),
        ("until Monday", 15),
        ("we leave tomorrow", 11),
        ("8 to 15 March", 15),
        ("we arrived on the 8th and want to stay till the 14th", 14),
        ("we checked in on Monday, can we stay 2 more nights?", 14),
        ("I'm due to check out on Friday but want one more night", 13),
        ("can I stay Friday night too?", 13),
    ],
)
def test_a_stay_under_way_keeps_its_past_check_in(text, last):
    reading = read_stay(text, today=TODAY, known=UNDER_WAY)
    assert (reading.details, reading.problem) == (stay(8, last, month=3), None)


@pytest.mark.parametrize(
    ("asked", "text", "expected"),
    [
        ("guests", "2", StayDetails(guests=2)),
        ("guests", "two, I think", StayDetails(guests=2)),
        ("guests", "just me", StayDetails(guests=1)),
        ("guests", "สามค่ะ", StayDetails(guests=3)),
        ("guests", "一共三个", StayDetails(guests=3)),
        ("nights", "for 3", StayDetails(nights=3)),
        ("nights", "just the one", StayDetails(nights=1)),
        ("nights", "๔", StayDetails(nights=4)),
        ("nights", "I need one", StayDetails(nights=1)),
        ("check_in", "1", StayDetails(date(2027, 4, 1))),
        ("check_in", "one, please", StayDetails()),
        ("check_in", "14, if you have one", StayDetails(date(2027, 3, 14))),
        ("check_in", "a room for one", StayDetails(guests=1)),
        ("check_in", "14", StayDetails(date(2027, 3, 14))),
        ("check_in", "the 14th", StayDetails(date(2027, 3, 14))),
        ("check_in", "14-16", stay(14, 16, None, month=3)),
    ],
)
def test_a_bare_number_answers_the_last_question(asked, text, expected):
    assert read_stay(text, today=TODAY, asked=asked).details == expected


@pytest.mark.parametrize("text", ["the 16th", "16 April", "till Friday", "16号"])
def test_a_date_in_answer_to_how_long_is_the_check_out(text):
    known = StayDetails(date(2027, 4, 14), guests=2)
    assert read_stay(text, today=TODAY, known=known, asked="nights").details == BOOKED


@pytest.mark.parametrize(
    "text",
    [
        "May I ask something?",
        "GH-1042",
        "Is it 900 baht a night?",
        "we get there at 11:30, or 2pm",
        "my number is +66 81 234 5678",
        "room 12",
        "flight FD 3437",
        "that one sounds good",
        "no, the first one",
        "if you have one",
        "if there is one",
        "a quiet one, please",
        "is there a sun terrace?",
        "it's our first time, could we have 2 towels",
        "I'll be there in 2 hours",
        "what time is check-in?",
        "my name is April Jones",
        "ขอคืนเงิน 500 บาท",
        "เรียบร้อยครับ",
        "请问一下，8号房在几楼？",
        "",
    ],
)
@pytest.mark.parametrize("asked", [None, "check_in", "nights", "guests"])
def test_other_numbers_and_look_alikes_change_nothing(text, asked):
    reading = read_stay(text, today=TODAY, known=BOOKED, asked=asked)
    assert (reading.details, reading.mentioned, reading.problem) == (BOOKED, False, None)


def test_a_bare_number_is_nothing_when_nothing_was_asked():
    assert not read_stay("2", today=TODAY).mentioned


@pytest.mark.parametrize(
    ("text", "problem", "kept"),
    [
        ("make it 31 April", "impossible", StayDetails(nights=2, guests=2)),
        ("until the 12th", "contradictory", StayDetails(BOOKED.check_in, guests=2)),
        ("0 nights", "impossible", StayDetails(BOOKED.check_in, guests=2)),
        ("two nights fewer", "impossible", StayDetails(BOOKED.check_in, guests=2)),
        ("3 or 4 nights", "vague", StayDetails(BOOKED.check_in, guests=2)),
        ("the 20th or the 21st", "vague", StayDetails(nights=2, guests=2)),
        ("20 to 18 April", "contradictory", StayDetails(guests=2)),
        ("20 to 20 April", "contradictory", StayDetails(guests=2)),
        ("last Friday", "past", StayDetails(nights=2, guests=2)),
        ("zero people", "impossible", stay(14, 16, None)),
    ],
)
def test_a_doubtful_field_is_cleared_and_the_sound_ones_are_kept(text, problem, kept):
    reading = read_stay(text, today=TODAY, known=BOOKED)
    assert (reading.problem, reading.details) == (problem, kept)


def test_the_house_decides_whether_the_day_comes_first_unless_only_one_way_works():
    assert read_stay("4/5", today=TODAY, day_first=False).details.check_in == date(2027, 4, 5)
    assert read_stay("25/5", today=TODAY, day_first=False).details.check_in == date(2027, 5, 25)


@pytest.mark.parametrize(
    "form",
    [
        "{a.day} {a:%B} to {b.day} {b:%B}",
        "{a.month}月{a.day}日到{b.day}日",
        "{a:%b} {a.day} - {b:%b} {b.day}",
    ],
)
def test_a_range_is_read_on_every_day_of_the_year(form):
    for ahead in range(365):
        first = TODAY + timedelta(ahead)
        last = first + timedelta(4)
        assert read_stay(form.format(a=first, b=last), today=TODAY).details == StayDetails(first, last, 4)


def test_any_text_gives_a_consistent_stay_and_never_raises():
    rng = random.Random(7)
    words = [word for line in LINES for word in line["text"].split()]
    words += [
        "0",
        "9999",
        "9" * 5000,
        "0/0",
        "99/99/9999",
        "0000-00-00",
        "-",
        "<",
        "@1",
        "\ud800",
        "²",
        "½",
        "\n",
    ] * 3
    words += ["more", "not", "move", "earlier", "ago", "weeks", "until", "再住", "อีก", "万", "k", "1.5"] * 5
    for turn in range(1500):
        text = rng.choice([" ", ""]).join(rng.choices(words, k=700 if turn % 300 == 0 else rng.randint(1, 7)))
        known = rng.choice([StayDetails(), BOOKED, UNDER_WAY, StayDetails(nights=3)])
        asked = rng.choice([None, "check_in", "nights", "guests"])
        read = read_stay(text, today=TODAY, known=known, asked=asked).details
        assert [read.check_in, read.check_out, read.nights].count(None) != 1, text
        assert not read.check_in or read.check_in >= TODAY or read.check_in == known.check_in, text
        assert (
            not (read.check_in and read.check_out) or (read.check_out - read.check_in).days == read.nights
        ), text
        assert all(count is None or count > 0 for count in (read.nights, read.guests)), text
        for reader in (read_amounts, read_refund_amount, read_room_count):
            reader(text)
        mentioned_days(text, TODAY)


def test_from_and_to_are_a_move_only_when_they_follow_the_verb_of_changing():
    moved = read_stay("move it from 14 April to the 20th", today=TODAY)
    restated = read_stay("Change of plan, we need it from 14 April to the 20th", today=TODAY)
    assert moved.details == StayDetails(date(2027, 4, 20))
    assert restated.details == stay(14, 20, None)


@pytest.mark.parametrize(
    "text",
    [
        "from 14 to April 16",
        "from 14 until April 16th",
        "เข้า 14-เม.ย.-2570 ออก 16-เม.ย.-2570",
        "Apr-14 to Apr-16",
        "20270414-20270416",
        "04-14 to 04-16",
        "14-04 to 16-04",
        "04-14 for 2 nites",
        "3d2n from 14 apr",
        "12 April, sorry, 14 April for 2 nights",
        "12-14 April, oops, 14-16",
        "4月12号，不对，14号，住两晚",
        "14-15 April, actually until the 16th",
        "14 April for 3 nights, no, 2",
        "31 April, sorry, 14-16 April",
        "from 14 April, sorry for my English, to 16 April",
        "Away for 3 months. In Laos until 14 April, and we come for 2 nights after that.",
    ],
)
def test_dates_are_read_in_compact_forms_and_as_corrected(text):
    assert read_stay(text, today=TODAY).details == stay(14, 16, guests=None)


def test_a_year_before_the_word_for_day_is_no_length():
    found = read_stay("วันเข้า 14-เม.ย.-2570 วันออก 16-เม.ย.-2570", today=TODAY, known=StayDetails()).details
    assert found == stay(14, 16, guests=None)


def test_a_dot_after_the_month_ends_no_sentence():
    assert read_stay("from 14.4. to 17.4.?", today=TODAY).details == stay(14, 17, guests=None)


def test_a_padded_range_beside_a_month_is_two_days():
    assert read_stay("05-18 April", today=TODAY).details == stay(5, 18, guests=None)


def test_the_next_nights_start_today_unless_a_day_is_named():
    assert read_stay("the next 3 nights", today=TODAY).details == stay(10, 13, None, month=3)
    assert read_stay("the next 3 nights from Friday", today=TODAY).details == stay(12, 15, None, month=3)


def test_two_bare_days_correct_the_known_stay():
    assert read_stay("actually make it 15-18", today=TODAY, known=BOOKED).details == stay(15, 18)


@pytest.mark.parametrize(
    ("text", "guests"),
    [
        ("2 adults and a 4 year old", 3),
        ("me, my wife and our 18 month old", 3),
        ("2 adults + 4yo", 3),
        ("myself and the husband", 2),
        ("only me n the missus, a twin if possible", 2),
        ("the other half and I", 2),
        ("just me, the boyfriend and the baby", 3),
        ("me and the mrs and the 2 kids", 4),
        ("two of us and the little one", 3),
        ("coming with the girlfriend", 2),
        ("me + 1", 2),
        ("2 adults and two 5 year olds", 4),
        ("2 adults and our kids aged 4 and 7", 4),
        ("2 adults and 2 kids, a 4 year old and a 7 year old", 4),
        ("2 adults, a baby and a 4 year old", 4),
        ("2 adults, is it free for under 5s?", 2),
        ("I am 25 years old, 2 adults", 2),
        ("ผู้ใหญ่ 2 เด็ก 4 ขวบ", 3),
        ("两个大人带4岁小孩", 3),
        ("me n my gf", 2),
        ("we are 3 friends", 3),
        ("มากับสามี 2 คนค่ะ", 2),
        ("我和老婆带一个5岁的女儿", 3),
        ("my wife, me and our 6 year old", 3),
        ("two of us, it's my wife's 40th", 2),
        ("2 adults, for my brother's 21st", 2),
        ("3 people for my 30th", 3),
        ("2a1c", 3),
        ("2 adults, sorry 3 adults", 3),
        ("2 people, actually 3", 3),
    ],
)
def test_a_party_counts_children_by_age_and_an_age_is_never_a_date(text, guests):
    assert read_stay(text, today=TODAY, asked="check_in").details == StayDetails(guests=guests)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("my exam is on the 14th, so the 15th to the 18th", stay(15, 18)),
        ("15th to 18th please, there's a wedding on the 13th", stay(15, 18)),
        ("I'm busy on the 14th, so the 15th", stay(15, 17)),
    ],
)
def test_a_day_in_the_reason_for_a_correction_is_no_part_of_the_stay(text, expected):
    assert read_stay(text, today=TODAY, known=BOOKED).details == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("the second weekend in April", stay(9, 11, None)),
        ("last weekend of next month", stay(23, 25, None)),
        ("the 2nd weekend of May, Saturday to Monday", stay(8, 10, None, month=5)),
        ("third weekend of April, Thursday until Sunday", stay(15, 18, None)),
        ("the first Monday in April for 3 nights", stay(5, 8, None)),
        ("四月第二个周末", stay(9, 11, None)),
        ("四月最后一个周末", stay(23, 25, None)),
        ("สุดสัปดาห์แรกของเดือนเมษายน", stay(2, 4, None)),
        ("a weekend in July", StayDetails()),
    ],
)
def test_a_weekend_or_weekday_is_counted_within_its_month(text, expected):
    assert read_stay(text, today=TODAY).details == expected


@pytest.mark.parametrize(
    ("text", "first"),
    [("the 20th", date(2027, 5, 20)), ("2 to 4 July", date(2027, 7, 2)), ("tomorrow", date(2027, 3, 11))],
)
def test_only_a_bare_day_takes_the_month_named_earlier(text, first):
    month = read_stay("sometime in May", today=TODAY).month
    assert read_stay(text, today=TODAY, month=month).details.check_in == first
