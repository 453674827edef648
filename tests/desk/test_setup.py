"""The set-up form's values: noticed in a manual, checked, and written around the owner's comments."""

from datetime import date
from pathlib import Path

import pytest

from guesthouse.cli import main
from guesthouse.desk.setup import Setup
from guesthouse.domain.errors import DeskError
from guesthouse.domain.house import Calendar
from guesthouse.domain.stay import Stay
from guesthouse.files.house.extraction.form_values import extract
from guesthouse.files.house.folder import copy_sample_house, has_house, load_house
from guesthouse.files.house.form import check

MANUALS = Path(__file__).parents[1] / "files" / "manuals"
SEASIDE = (MANUALS / "seaside.md").read_text("utf-8")


def set_up(home, manual, **house):
    draft = Setup(home).draft(manual)
    draft.filled["house"][0] |= house
    assert not has_house(home) or draft.values
    Setup(home).save(draft, draft.filled)
    return load_house(home)


def kinds(house):
    rooms = [(room.name["en"], room.sleeps, room.rate) for room in house.rooms]
    return [(rooms.count(room), *room) for room in dict.fromkeys(rooms)]


@pytest.fixture
def home(tmp_path):
    """The sample's files, under a name of the owner's."""
    copy_sample_house(tmp_path)
    file = tmp_path / "house.toml"
    file.write_text(file.read_text("utf-8").replace("Lantern Gecko", "Riverside"), "utf-8")
    return tmp_path


def test_a_table_of_rooms_gives_their_numbers_and_seasons(tmp_path):
    house = set_up(tmp_path, SEASIDE, timezone="lisbon")
    assert (house.name, house.symbol, house.timezone.key) == ("Casa Azul Guesthouse", "€", "Europe/Lisbon")
    assert kinds(house) == [
        (4, "sea-view double", 2, 80),
        (2, "twin room", 2, 70),
        (1, "family suite", 4, 130),
    ]
    assert house.price(house.room("7"), Stay(date(2027, 7, 1), date(2027, 7, 8))) == 7 * 170 * 85 / 100
    assert [(tier.days_before, tier.percent) for tier in house.cancellation] == [(14, 100), (2, 50)]
    assert (house.deposit.percent, house.children_free_under, house.emergency) == (
        30,
        3,
        {"ambulance": "112"},
    )
    assert [(each.price, each.unit) for each in house.services.values()] == [(35, "trip"), (12, "day")]


def test_rooms_and_rules_are_noticed_in_running_prose(tmp_path):
    house = set_up(tmp_path, (MANUALS / "prose.txt").read_text("utf-8"), timezone="Kuala Lumpur")
    assert kinds(house) == [(4, "bamboo hut", 2, 90), (2, "river cabin", 3, 150), (8, "dorm bed", 1, 35)]
    assert (house.room("D8").shared, house.room("D8").min_age, house.deposit.nights) == (True, 18, 2)
    assert house.seasons[0].rates == {"bamboo": 108, "river": 180, "dorm": 42}
    assert [(each.min_nights, each.percent) for each in house.discounts] == [(5, 5), (14, 20)]
    assert house.cancellation[-1].keep_deposit


def test_a_thai_manual_is_noticed(tmp_path):
    house = set_up(tmp_path, (MANUALS / "thai.txt").read_text("utf-8"))
    assert kinds(house) == [(4, "ห้องพัดลม", 2, 500), (2, "ห้องแอร์", 3, 800)]
    assert (list(house.seasons[0].rates.values()), house.deposit.promptpay) == ([650, 1000], "089-000-0000")


def test_a_room_may_be_named_by_a_heading_or_a_row_and_a_season_by_a_heading():
    found = extract(
        "Notes\n\nThe Hayloft\nA king-size double. Sleeps 2. £95 per night.\n\n"
        "Family room 301, max 4 - £120\n\n"
        "Room|Sleeps|Price\nAttic|3|£70\n\nSUMMER (1 July - 31 August)\nHayloft £115\nAttic £80"
    )
    rooms = [(room["name"], room["numbers"], room["sleeps"], room["rate"]) for room in found["rooms"]]
    assert rooms == [
        ("hayloft", "H1", "2", "95"),
        ("family room", "301", "4", "120"),
        ("attic", "A1", "3", "70"),
    ]
    (summer,) = found["seasons"]
    assert (summer["name"], summer["rate:hayloft"], summer["rate:attic"]) == ("Summer", "115", "80")


def test_a_minimum_stay_belongs_to_its_own_season_and_the_shorter_season_comes_first():
    found = extract("2 huts, 500 baht.\nDry 1 Nov - 31 Mar: 600. Festival 12-16 April: 900. 3 night minimum.")
    found["seasons"] += extract("2 huts, $50.\nWet May-July: 40. Fair 1-3 June: 90, min 2 nights.")["seasons"]
    seasons = [(each["name"], each.get("min_nights")) for each in found["seasons"]]
    assert seasons == [("Festival", "3"), ("Dry", None), ("Fair", "2"), ("Wet", None)]


def test_other_prices_and_seasons_are_not_taken_for_rates():
    found = extract(
        "Towels are 20 baht in the dorm. No pickup, a taxi is 300 baht. Rainy season is June-October."
    )
    assert set(found) == {"house"}
    assert "services" not in extract("Bicycle shed: 4912")


def test_saving_an_untouched_form_changes_nothing(home):
    before = (home / "house.toml").read_text("utf-8")
    set_up(home, "")
    assert (home / "house.toml").read_text("utf-8") == before


def test_comments_translations_and_other_keys_outlast_a_change(home):
    file = home / "house.toml"
    extra = '\n# From the channel.\n[[calendars]]\nroom = "1"\nurl = "https://x.example/a.ics"\n'
    file.write_text(
        before := file.read_text("utf-8").replace("rate = 1600", "rate = 1600  # ask Jo") + extra, "utf-8"
    )
    draft = Setup(home).draft()
    draft.filled["rooms"][2]["rate"] = "1,750.50"
    del draft.filled["rooms"][1]
    draft.filled["rooms"].append(
        {"key": "+", "name": "dorm bed", "numbers": "D1-D3", "shared": "yes", "rate": "200"}
    )
    Setup(home).save(draft, draft.filled)
    after, house = file.read_text("utf-8"), load_house(home)
    assert [line for line in after.split("\n") if line[:1] == "#"] == [
        line for line in before.split("\n") if line[:1] == "#"
    ]
    assert "rate = 1750.50  # ask Jo" in after and house.room("8").name["zh"] == "家庭房"
    assert (len(house.rooms), len(house.calendars), set(house.seasons[0].rates)) == (
        9,
        1,
        {"double", "family"},
    )


def test_a_revised_manual_marks_only_what_differs_and_keeps_the_owners_numbers(tmp_path):
    set_up(tmp_path, SEASIDE.replace("1-4", "11-14"), timezone="Lisbon")
    draft = Setup(tmp_path).draft(SEASIDE.replace("€80", "€85"))
    assert [row for rows in draft.noticed.values() for row in rows if row] == [{"rate": "85"}]
    assert load_house(tmp_path).room("11").rate == 80


@pytest.mark.parametrize(
    ("part", "field", "typed"),
    [
        ("house", "currency", "BHT"),
        ("house", "timezone", "Atlantis"),
        ("house", "min_nights", "31"),
        ("rooms", "rate", "9oo"),
        ("rooms", "numbers", "1, 1"),
        ("seasons", "from", "3/4"),
        ("seasons", "to", "30 Feb"),
        ("seasons", "rate:twin", "-5"),
        ("services", "hours", "mornings"),
    ],
)
def test_a_mistake_is_placed_on_its_field_and_nothing_is_saved(home, part, field, typed):
    draft = Setup(home).draft()
    draft.filled[part][0][field] = typed
    assert [(each.part, each.field) for each in check(draft.filled)] == [(part, field)]
    with pytest.raises(DeskError):
        Setup(home).save(draft, draft.filled)
    assert (home / "house.toml").read_text("utf-8") == draft.source


def test_an_edit_made_while_the_form_is_open_is_not_overwritten(home):
    draft = Setup(home).draft()
    (home / "house.toml").write_text(draft.source + "# A note.\n", "utf-8")
    with pytest.raises(DeskError, match="changed meanwhile"):
        Setup(home).save(draft, draft.filled)


def test_the_form_offers_none_of_the_samples_prices_or_numbers(tmp_path):
    copy_sample_house(tmp_path)
    filled = Setup(tmp_path).draft().filled
    assert {value for rows in filled.values() for row in rows for value in row.values()} == {
        "",
        "0",
        "+1",
        "yes",
    }


def test_a_house_with_its_own_name_tells_only_the_facts_that_its_owner_rewrote(home, house):
    fact = house.guide("house").facts[0]
    file = home / "guides" / "house.toml"
    file.write_text(file.read_text("utf-8").replace(fact.text["en"], "Our own words."), "utf-8")
    told = [each.text for guide in load_house(home).guides for each in guide.facts]
    assert told == [{"en": "Our own words."}]


@pytest.mark.parametrize(
    "sentence",
    [
        "We also have a dormitory with five beds, $19 each.",
        "Backpackers sleep in the bunkhouse, which has 5 beds at $19 a night.",
    ],
)
def test_a_dorm_in_prose_is_noticed_and_other_prices_are_listed(tmp_path, sentence):
    draft = Setup(tmp_path).draft(f"Two twins at $70.\n{sentence}\nA lost key costs $19.\nKayaks $8 an hour.")
    dorm = draft.filled["rooms"][1]
    assert (dorm["numbers"], dorm["rate"], dorm["shared"]) == ("D1-D5", "19", "yes")
    assert draft.unplaced == ["A lost key costs $19"]


def test_a_calendar_needs_a_room_of_the_house_and_its_address_is_never_printed(home, monkeypatch, capsys):
    monkeypatch.setenv("GUESTHOUSE_HOME", str(home))
    url = "https://example.com/a.ics?k=hush"

    def save(room, address):
        return main(["setup", "--yes", f"--set=calendars.1.room={room}", f"--set=calendars.1.url={address}"])

    assert (save("99", url), save("2", "example.com/hush"), save("2", url)) == (1, 1, 0)
    assert main(["setup", "--yes", "--json", "--set=house.hold_hours=5"]) == 0
    assert load_house(home).calendars == (Calendar("2", url),)
    assert "hush" not in "".join(capsys.readouterr())
