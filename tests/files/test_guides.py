import shutil
from datetime import time

import pytest

from guesthouse.domain.errors import FileError
from guesthouse.files.house.folder import load_house
from guesthouse.settings import SAMPLE_HOUSE


@pytest.fixture
def write(tmp_path):
    shutil.copy(SAMPLE_HOUSE / "house.toml", tmp_path)

    def write(name, text, folder=tmp_path):
        (folder / "guides").mkdir(parents=True, exist_ok=True)
        (folder / "guides" / name).write_text(text, encoding="utf-8")

    return write


def test_a_new_file_adds_a_route(tmp_path, write):
    write(
        "Day Trips.TOML", '[[facts]]\nid = "bar"\nth = "บาร์"\ndays = ["Fri", "sunday"]\nhours = "21:00-01:30"'
    )
    write("._Day Trips.toml", "\0\5")
    house = load_house(tmp_path)
    (fact,) = house.guide("day-trips").facts
    assert house.routes[-1] == "day-trips"
    assert (fact.id, fact.days, fact.hours) == ("day-trips/bar", {4, 6}, (time(21), time(1, 30)))


def test_a_fact_takes_its_price_from_the_house(tmp_path, write):
    write("ride.toml", '[[facts]]\nen = "It is {pickup}. The code is {1234} or {0.x}."')
    assert load_house(tmp_path).guides[0].facts[0].text == {"en": "It is ฿250. The code is {1234} or {0.x}."}


def test_a_fact_about_a_service_not_on_offer_is_left_out(tmp_path, write):
    settings = tmp_path / "house.toml"
    settings.write_bytes(settings.read_bytes().replace(b"pickup = 250", b""))
    write("ride.toml", '[[facts]]\nen = "Ask us."\nzh = "{pickup}"\n[[facts]]\nen = "Walk."')
    assert [fact.text["en"] for fact in load_house(tmp_path).guides[0].facts] == ["Walk."]


def test_extra_facts_join_the_guide_of_the_same_name(tmp_path, write):
    write("ride.toml", 'phrase = false\n[[facts]]\nen = "Walk."')
    write("ride.toml", '[[facts]]\nen = "Cycle."', tmp_path / "taught")
    write("spa.toml", '[[facts]]\nen = "Next door."', tmp_path / "taught")
    ride, spa = load_house(tmp_path, extra=tmp_path / "taught").guides
    assert [fact.text["en"] for fact in ride.facts] == ["Walk.", "Cycle."]
    assert (ride.phrase, spa.name) == (False, "spa")


@pytest.mark.parametrize(
    ("name", "text", "fix"),
    [
        ("door.toml", '[[facts]]\nen = "1234"\nguest_only = true', r"line 3: .*Did you mean guests_only\?"),
        ("door.toml", '[[facts]]\nen = "a"\n[[facts]]\nasks = ["b"]', "line 3: .*says nothing"),
        ("door.toml", '[[facts]]\nen = "a"\nen = "b"', r"line 3: .*given twice"),
        ("door.toml", '[facts]\nen = "a"', r"\[\[facts\]\], in double brackets"),
        ("door.toml", '[[facts]]\nen = "a"\ndays = ["mon-fri"]', "line 3: .*List each day"),
        ("door.toml", '[[facts]]\nen = "a"\nhours = "4pm-10pm"', "line 3: .*24-hour clock"),
        (
            "door.toml",
            '[[facts]]\nid = "a"\nen = "a"\n[[facts]]\nid = "a"\nen = "b"',
            "line 5: .*earlier fact",
        ),
        ("Refund.toml", "", "own routes"),
        ("temples.toml.txt", "", r"Rename it to temples\.toml"),
    ],
)
def test_a_mistake_in_a_guide_is_named_with_its_fix(tmp_path, write, name, text, fix):
    write(name, text)
    with pytest.raises(FileError, match=fix) as refused:
        load_house(tmp_path)
    assert name in str(refused.value)
