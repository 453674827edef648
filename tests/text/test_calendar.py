from datetime import date

import pytest

from guesthouse.text.calendar import MONTHS, WEEKDAYS, common_era, spell_date


@pytest.mark.parametrize(
    ("language", "this_year", "another_year"),
    [
        ("en", "Sunday 14 March", "Sunday 14 March 2027"),
        ("th", "วันอาทิตย์ที่ 14 มีนาคม", "วันอาทิตย์ที่ 14 มีนาคม 2570"),
        ("zh", "3月14日（星期日）", "2027年3月14日（星期日）"),
        ("de", "Sunday 14 March", "Sunday 14 March 2027"),
    ],
)
def test_a_date_has_its_weekday_and_names_only_another_year(language, this_year, another_year):
    assert spell_date(date(2027, 3, 14), language, date(2027, 1, 1)) == this_year
    assert spell_date(date(2027, 3, 14), language, date(2026, 12, 31)) == another_year


@pytest.mark.parametrize("word", ["december", "dec", "ธันวาคม", "ธันวา", "ธ.ค.", "ธ.ค", "ธค", "12月", "十二月"])
def test_a_month_is_known_by_every_spelling(word):
    assert MONTHS[word] == 12


@pytest.mark.parametrize(
    "word", ["sunday", "sun", "วันอาทิตย์", "อาทิตย์", "อา.", "อา", "星期天", "周日", "禮拜天"]
)
def test_a_weekday_is_known_by_every_spelling(word):
    assert WEEKDAYS[word] == 6


def test_only_buddhist_years_are_converted():
    assert [common_era(2570), common_era(2027)] == [2027, 2027]
