"""Learning a manual, and changing facts, by command."""

import io
import shutil
import sys

import pytest

from guesthouse.cli import main
from guesthouse.files.house.folder import load_house
from guesthouse.settings import SAMPLE_HOUSE
from tests.fake_ollama import MODEL

MANUAL = "Laundry 55 baht/kg, back next day. No pool. Towels are free.\nGate code 7391.\n"
FACTS = ["Laundry 55 baht/kg, back next day.", "No pool.", "Towels are free.", "Gate code 7391."]


@pytest.fixture
def manual(tmp_path):
    (path := tmp_path / "manual.txt").write_text(MANUAL)
    return path


@pytest.fixture
def home(settings):
    settings.home.mkdir()
    shutil.copy(SAMPLE_HOUSE / "house.toml", settings.home)
    return settings.home


def told(home):
    return [text for guide in load_house(home).guides for fact in guide.facts for text in fact.text.values()]


def test_a_stranger_is_not_told_the_gate_code_and_a_confirmed_guest_is(cli, home, manual):
    cli.text("learn", manual, "--yes")
    assert told(home) == FACTS
    assert "55 baht" in cli.text("say", "Ben", "How much is laundry?")
    assert "7391" not in cli.text("say", "Ben", "What is the gate code?")
    booking = cli.json("book", "Ben", "--room", "1", "--check-in", "2027-03-10", "--check-out", "2027-03-12")
    cli.text("link", booking["reference"], "Ben")
    assert "7391" in cli.text("say", "Ben", "Sorry, what was the code for the gate?")


def test_on_an_empty_home_the_facts_wait_for_a_house_and_never_join_the_samples(
    cli, settings, manual, open_desk
):
    assert "set up your house" in cli.run("learn", manual, "--yes").err
    assert open_desk().house.guide("manual") is None
    cli.text("init")
    assert told(settings.home) == FACTS


def test_learning_removes_the_sample_facts_that_init_copied(cli, settings, manual):
    cli.text("init")
    cli.text("fact", "add", "house", "We have a hammock.")
    assert "made-up" in cli.run("learn", manual, "--yes").err
    assert told(settings.home) == ["We have a hammock.", *FACTS]


def test_a_revised_manual_changes_only_what_it_changed(cli, home, manual):
    laundry, pool, towels, _ = (each["id"] for each in cli.json("learn", manual, "--yes")["facts"])
    cli.text("teach", "manual", "Is there a guitar?", "Yes, in the hall.")
    cli.text("fact", "edit", towels, "Towels cost nothing.")
    cli.text("fact", "edit", laundry, "--ask", "Can you wash my shirts?")
    cli.text("fact", "delete", pool)
    path = home / "guides" / "manual.toml"
    path.write_text(f"# Mine.\n{path.read_text()}")
    manual.write_text(MANUAL.replace("55", "60").replace("Gate code 7391", "Bicycles are free"))
    shown = cli.json("learn", manual, "--yes")
    assert [(each["change"], each["text"]["en"], each.get("was")) for each in shown["facts"]] == [
        ("changed", "Laundry 60 baht/kg, back next day.", FACTS[0]),
        ("new", "Bicycles are free.", None),
        ("gone", "Gate code 7391.", None),
        ("dropped", "No pool.", None),
        ("same", "Towels cost nothing.", None),
    ]
    kept = [
        "Laundry 60 baht/kg, back next day.",
        "Towels cost nothing.",
        "Yes, in the hall.",
        "Bicycles are free.",
    ]
    assert told(home) == kept and path.read_text().startswith("# Mine.")
    assert [each["text"]["en"] for each in cli.json("facts", "WASH shirts")] == kept[:1]


def test_at_a_terminal_the_owner_edits_keeps_and_drops(home, manual, monkeypatch):
    typed = io.StringIO("d 2 3\nk 3\nd 9\ne 1\nLaundry is 70 baht.\ng 3\ny\n")
    typed.isatty = lambda: True
    monkeypatch.setattr(sys, "stdin", typed)
    assert main(["learn", str(manual)]) == 0
    facts = [(fact.text["en"], fact.guests_only) for fact in load_house(home).guides[0].facts]
    assert facts == [("Laundry is 70 baht.", False), ("Towels are free.", True), ("Gate code 7391.", True)]


def test_a_model_adds_only_questions_and_never_sees_a_code(cli, home, manual, ollama, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", ollama.host)
    ollama.reply = '{"asks": ["Can you wash my shirts?", "Laundry is 5 baht."]}'
    facts = cli.json("learn", manual, "--yes", "--asks", "--model", MODEL)["facts"]
    assert [each["asks"] for each in facts] == [["Can you wash my shirts?"], [], [], []]
    assert told(home) == FACTS and "7391" not in str(ollama.requests) and "Towels" in str(ollama.requests)


def test_nothing_is_written_unless_it_is_confirmed(cli, home, manual):
    unasked = cli.run("learn", manual)
    assert unasked.status == 1 and "No pool." in unasked.out and "--yes" in unasked.err
    cli.text("learn", manual, "--dry-run")
    assert "cannot be the name" in cli.refusal("learn", manual, "--yes", "--guide", "../up")
    assert [path.name for path in home.iterdir()] == ["house.toml"]


def test_the_samples_own_facts_cannot_be_changed(cli):
    assert "cannot be changed" in cli.refusal("fact", "delete", cli.json("facts", "wifi")[0]["id"])
    assert "no fact" in cli.refusal("fact", "edit", "house/none", "Words")
