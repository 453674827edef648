from datetime import date

import pytest

from guesthouse.text.grammar.dates import mentioned_days

WEDNESDAY = date(2027, 3, 10)
SUNDAY = date(2027, 3, 14)


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("Is the market on tonight?", [10]),
        ("tomorrow or on Sunday", [11, 14]),
        ("anything on this weekend?", [13, 14]),
        ("is it open on Sundays?", [14]),
        ("14 March", [14]),
        ("19 and 20 March", [19, 20]),
        ("ถนนคนเดินวันอาทิตย์เปิดกี่โมง", [14]),
        ("明天晚上有夜市吗", [11]),
        ("May I sit in the sun at 3pm?", []),
        ("30 February", []),
    ],
)
def test_a_question_is_about_the_days_that_it_names(text, days):
    assert mentioned_days(text, WEDNESDAY) == [date(2027, 3, day) for day in days]


@pytest.mark.parametrize("text", ["on Sunday", "this weekend", "周日"])
def test_on_a_sunday_sunday_is_today(text):
    assert mentioned_days(text, SUNDAY) == [SUNDAY]
