import subprocess
import sys
from datetime import date
from decimal import Decimal

import pytest

from guesthouse.domain.errors import FileError
from guesthouse.domain.stay import Stay
from guesthouse.files.house.folder import load_house
from guesthouse.settings import SAMPLE_HOUSE

SAMPLE = (SAMPLE_HOUSE / "house.toml").read_text(encoding="utf-8")


def load(folder, text, encoding="utf-8"):
    (folder / "house.toml").write_bytes(text.encode(encoding, "replace"))
    return load_house(folder)


def problems(folder, text):
    with pytest.raises(FileError) as refused:
        load(folder, text)
    assert "\n" not in str(refused.value)
    return refused.value.problems


def test_the_sample_prices_each_night_by_its_season(house):
    double = house.room("3")
    assert house.price(double, Stay(date(2027, 10, 31), date(2027, 11, 2))) == 900 + 1100
    assert house.price(double, Stay(date(2028, 2, 29), date(2028, 3, 2))) == 1100 + 900
    assert house.price(house.room("8"), Stay(date(2027, 12, 31), date(2028, 1, 1))) == 2400
    assert house.minimum_stay(Stay(date(2027, 12, 31), date(2028, 1, 1))) == 2


def test_a_rate_with_decimals_is_never_a_float(tmp_path):
    house = load(tmp_path, SAMPLE.replace("rate = 1600", "rate = 1600.10"))
    assert house.room("8").rate == Decimal("1600.10")


def test_a_short_file_refunds_nothing_without_approval(tmp_path):
    house = load(
        tmp_path,
        'name = "Inn"\ncurrency = "eur"\ntimezone = "Europe/Lisbon"\nemergency = { police = 112 }\n'
        '[[rooms]]\nkind = "Loft"\nnumbers = [1, "Garden"]\nsleeps = "2"\nrate = "1,200"\n',
    )
    assert [room.number for room in house.rooms] == ["1", "Garden"]
    assert house.money(house.rooms[0].rate) == "EUR 1,200"
    assert (house.refunds.automatic_limit, house.services, house.emergency) == (0, {}, {"police": "112"})


@pytest.mark.parametrize(
    ("right", "wrong", "fix"),
    [
        ("rate = 1600", "rate = 1,600", "Write an amount as 1600"),
        ("rate = 1600", "rate = ฿1600", "Write an amount as 1600"),
        ("rate = 1600", "rate = -1600", "an amount of 0 or more"),
        ("rate = 1600", "rate = 1.600", "two decimals at most"),
        ("rate = 1600", "rate = nan", "an amount"),
        ("rate = 1600", "rate = true", "an amount"),
        ("rate = 1600", "rate = 1e999999999", "an amount"),
        ("sleeps = 4", "sleep = 4", "Did you mean sleeps?"),
        ("sleeps = 4", "sleeps = 0", "from 1 to 50"),
        ('kind = "twin"', "kind = “twin”", "straight quotes"),
        ('kind = "twin"', 'kind = "twin', "Close the quotes"),
        ('kind = "twin"', "kind = twin", "text in quotes"),
        ('numbers = ["8"]', 'numbers = ["7"]', "room 7 a second time"),
        ('numbers = ["8"]', 'numbers = "8, 9"', "Quote each one"),
        ("day_first = true", "day_first = True", "small letters"),
        ("day_first = true", 'day_first = "no"', "true or false"),
        ('timezone = "Asia/Bangkok"', 'timezone = "Bankok"', '"Asia/Bangkok"?'),
        ('timezone = "Asia/Bangkok"', 'timezone = "Asia"', "not a time zone"),
        ('from = "11-01"', 'from = "30-11"', "a month and then a day"),
        ('from = "11-01"', "from = 2027-11-01", "with no year"),
        ("rates = { double = 1100,", "rates = { duble = 1100,", "Did you mean double?"),
        ("days_before = 2", "days_before = 7", "earlier block"),
        ("percent = 50", "percent = 150", "from 0 to 100"),
        ("pickup = 250", "pick_up = 250", "Did you mean pickup?"),
        ("[refunds]", "[refund]", "Did you mean refunds?"),
        ("min_nights = 1", "min_nights = 40", "more than max_nights"),
    ],
)
def test_a_mistake_is_reported_once_with_its_file_line_and_fix(tmp_path, right, wrong, fix):
    line = SAMPLE[: SAMPLE.index("\n" + right)].count("\n") + 2
    (problem,) = problems(tmp_path, SAMPLE.replace("\n" + right, "\n" + wrong, 1))
    assert f"house.toml, line {line}:" in problem
    assert fix in problem


def test_all_mistakes_are_reported_together(tmp_path):
    text = SAMPLE.replace("sleeps = 4", "sleeps = 0").replace("hold_hours", "hold_hour")
    assert len(problems(tmp_path, text.replace("percent = 50", "percent = 0.5"))) == 3


def test_an_empty_file_is_told_what_it_needs(tmp_path):
    missing = " ".join(problems(tmp_path, ""))
    assert all(key in missing for key in ("name", "currency", "timezone", "[[rooms]]", "[emergency]"))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_a_file_saved_by_notepad_gives_the_same_house(tmp_path, encoding):
    plain = load(tmp_path, SAMPLE)
    assert load(tmp_path, SAMPLE.replace("\n", "\r\n").replace(" = ", "\u00a0= "), encoding) == plain


@pytest.mark.parametrize(
    ("page", "symbol", "name"),
    [
        ("cp874", "฿", {"en": "twin room", "th": "ห้องสองเตียง"}),
        ("gbk", "THB", {"en": "twin room", "zh": "双床房"}),
        ("cp1252", "THB", {"en": "twin room"}),
    ],
)
def test_what_an_ansi_code_page_lost_is_not_shown_to_guests(tmp_path, page, symbol, name):
    house = load(tmp_path, SAMPLE, page)
    assert (house.symbol, house.room("6").name) == (symbol, name)


def test_escape_sequences_do_not_get_in(tmp_path):
    assert load(tmp_path, SAMPLE.replace('"Lantern', '"\\u001b[31mLantern')).name.startswith("Lantern")


def test_a_house_file_that_notepad_renamed_is_pointed_out(tmp_path):
    (tmp_path / "house.toml.txt").write_text(SAMPLE, encoding="utf-8")
    with pytest.raises(FileError, match=r"Rename it to house\.toml"):
        load_house(tmp_path)


def test_reading_a_house_loads_no_heavy_library():
    script = (
        "import sys; from guesthouse.files.house import folder; folder.load_house(folder.SAMPLE_HOUSE);"
        "print({'chardet', 'tomlkit', 'openpyxl', 'icalendar', 'pydantic'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_a_decimal_comma_is_shown_how_to_write_cents(tmp_path):
    assert "as in 72.50" in problems(tmp_path, "[[rooms]]\nrate = 72,50")[0]
    assert "as 1600" in problems(tmp_path, "[[rooms]]\nrate = 1,600")[0]
