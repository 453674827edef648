import json
import sqlite3
from contextlib import closing

import pytest

from guesthouse.files.house.folder import has_house, load_house
from tests.desk.test_setup import MANUALS
from tests.fake_ollama import HTML, MODEL, Page


@pytest.fixture
def ollama(ollama, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", ollama.host)
    return ollama


def examined(cli, *flags):
    ran = cli.run("doctor", "--json", *flags)
    return ran.status, {each["check"]: (each["status"], each["detail"]) for each in json.loads(ran.out)}


def test_init_gives_a_house_with_no_sample_guests(cli, settings):
    cli.text("inbox")
    assert "guesthouse doctor" in cli.text("init")
    assert cli.json("guests") == [] == cli.json("ledger")["bookings"]
    assert cli.json("init") == {"home": str(settings.home), "written": []}


def test_broken_house_files_stop_the_desk_but_not_init(cli, settings):
    cli.text("init")
    (settings.home / "house.toml").write_text("name = ")
    assert "nothing was changed" in cli.text("init")
    assert "house.toml" in cli.refusal("inbox")
    status, found = examined(cli)
    assert (status, found["house"][0]) == (1, "broken") and "house.toml" in found["house"][1]


def test_doctor_makes_downloads_and_contacts_nothing_unasked(cli, ollama, settings, tmp_path, monkeypatch):
    monkeypatch.setenv("GUESTHOUSE_CACHE", str(tmp_path / "cache"))
    status, found = examined(cli)
    assert (status, found["encoder"][0], ollama.paths) == (0, "note", [])
    assert not settings.home.exists() and not (tmp_path / "cache").exists()
    assert "guesthouse init" in cli.text("doctor")


def test_only_a_model_asked_for_by_name_is_broken_when_missing(cli, ollama, monkeypatch):
    monkeypatch.delenv("GUESTHOUSE_MODEL")
    assert MODEL in examined(cli)[1]["model"][1]
    status, found = examined(cli, "--model", "other")
    assert status == 1 and "ollama pull other" in found["model"][1]
    ollama.page = HTML
    assert (examined(cli)[0], examined(cli, "--model", MODEL)[0]) == (0, 1)


def test_doctor_tries_the_model_and_gives_its_speed_or_why_it_cannot_load(cli, ollama):
    status, found = examined(cli, "--model", MODEL)
    assert (status, found["model"][0]) == (0, "ok") and "tokens a second" in found["model"][1]
    ollama.warm_up_reply = Page('{"error": "model requires more system memory"}', 500)
    status, found = examined(cli, "--model", MODEL)
    assert (status, found["model"][0]) == (1, "broken") and "smaller model" in found["model"][1]


@pytest.mark.parametrize("seconds", ["0", "601", "9" * 5000], ids=len)
def test_the_models_deadline_has_limits(cli, monkeypatch, seconds):
    monkeypatch.setenv("GUESTHOUSE_MODEL_SECONDS", seconds)
    assert "from 1 to 600" in cli.refusal("inbox")


@pytest.mark.parametrize("harm", ["newer", "overwritten", "one page"])
def test_doctor_finds_a_bad_database_and_leaves_it_as_it_was(cli, settings, harm):
    cli.text("inbox")
    path = settings.home / "sample.sqlite3"
    assert examined(cli)[1]["database"][0] == "ok"
    if harm == "newer":
        with closing(sqlite3.connect(path)) as connection:
            connection.execute("PRAGMA user_version = 999")
    else:
        sound, page = path.read_bytes(), 8192
        path.write_bytes(
            b"x" * 5000 if harm == "overwritten" else sound[:page] + b"x" * page + sound[2 * page :]
        )
    before = path.read_bytes()
    status, found = examined(cli)
    assert (status, found["database"][0], path.read_bytes()) == (1, "broken", before)


def test_doctor_notes_a_database_that_others_can_read(cli, settings):
    cli.text("inbox")
    (settings.home / "sample.sqlite3").chmod(0o644)
    status, found = examined(cli)
    assert status == 0 and "chmod 600" in found["database"][1]


def test_a_home_that_is_a_file_is_refused(cli, settings):
    settings.home.write_text("")
    assert examined(cli)[0] == 1
    for command in ("init", "inbox"):
        assert str(settings.home) in cli.refusal(command)


def test_doctor_finds_a_restore_that_was_cut_short(cli, settings):
    (settings.home / "restoring").mkdir(parents=True)
    status, found = examined(cli)
    assert status == 1 and "guesthouse restore" in found["database"][1]


def test_doctor_notes_the_samples_facts_until_they_are_gone(cli, settings):
    cli.text("init")
    status, found = examined(cli)
    assert (status, found["house"][0]) == (0, "note") and "Rewrite or delete" in found["house"][1]
    for guide in (settings.home / "guides").iterdir():
        guide.unlink()
    cli.text("teach", "house", "Is there a piano?", "There is a piano in the hall.")
    assert examined(cli)[1]["house"][0] == "ok"


def test_what_a_manual_says_of_rates_takes_effect_only_by_setup_with_yes(cli, settings):
    manual = MANUALS / "seaside.md"
    assert cli.json("learn", manual, "--yes")["noticed"]["rooms.1"]["rate"] == "80"
    assert cli.json("setup", manual)["problems"] == ["house.timezone: This must be filled in."]
    assert "house.timezone" in cli.refusal("setup", manual, "--yes")
    assert "Use one of" in cli.refusal("setup", "--set", "rooms.1.price=85")
    assert not has_house(settings.home)
    cli.text("setup", manual, "--set", "house.timezone=Lisbon", "--set", "rooms.1.rate=85", "--yes")
    assert load_house(settings.home).room("1").rate == 85
