import json

import pytest

from guesthouse.embedding.encoder import WordEncoder
from tests.conftest import ANNA
from tests.fake_ollama import MODEL, FakeOllama, Reply

AIRPORT = "How do I get in from the airport?"


def test_a_turn_has_the_promised_keys(cli):
    turn = cli.json("say", "Bo", "Do you have a room from 14 to 16 March for two people?")
    assert set(turn) == {
        *("guest", "branch", "checkpoint", "language", "routes"),
        *("reply", "stay", "waiting", "usage", "notices"),
    }
    assert (turn["guest"], turn["branch"], turn["routes"]) == ("Bo", "main", ["booking"])
    assert turn["stay"] == {"check_in": "2027-03-14", "check_out": "2027-03-16", "nights": 2, "guests": 2}
    assert set(turn["usage"]) == {"model_calls", "tokens_in", "tokens_out", "seconds"}


def test_say_prints_the_reply_alone(cli):
    ran = cli.run("say", "Bo", "When is breakfast?")
    said = cli.json("transcript", "Bo")
    assert said == [
        {"role": "guest", "text": "When is breakfast?"},
        {"role": "assistant", "text": ran.out[:-1]},
    ]
    assert "07:30" in ran.out and ran.err == ""


@pytest.mark.parametrize("text", ["-500 baht", "- wifi?\n- towels?", "--- hello", "-", "-2", "-ok"])
def test_a_message_may_begin_with_a_dash(cli, text):
    cli.json("say", "Bo", text)
    assert cli.json("transcript", "Bo")[0]["text"] == text


@pytest.mark.parametrize("arguments", [("Bo", "--jsno"), ("Bo",), (), ("Bo", "hi", "--jsonl")])
def test_wrong_usage_sends_nothing(cli, settings, arguments):
    cli.misuse("say", *arguments)
    assert not settings.home.exists()


@pytest.mark.parametrize(
    ("guest", "text", "cause"),
    [("Bo", " ", "empty"), ("Bo", "a" * 4001, "4,000"), ("", "hi", "name"), ("Bo", "caf\udce9", "UTF-8")],
)
def test_a_bad_message_starts_no_guest(cli, guest, text, cause):
    assert cause in cli.refusal("say", guest, text)
    assert all(each["sample"] for each in cli.json("guests"))


def test_utf8_that_the_locale_could_not_decode_is_still_read(cli):
    assert cli.json("say", "Bo", "สวัสดีค่ะ".encode().decode("ascii", "surrogateescape"))["language"] == "th"


def test_jsonl_answers_every_line_in_order(cli):
    bad = [b"{", b"", b"[]", b'{"guest": 1, "text": "hi"}', b'{"guest": "Bo"}', b"\xff\xfe", b"[" * 10**5]
    bad.append(b'{"guest": "Bo", "text": ""}')
    good = b'{"guest": "Bo", "text": "hello"}'
    ran = cli.run("say", "--jsonl", stdin=b"\n".join([b"\xef\xbb\xbf" + good + b"\r", *bad, good]))
    first, *errors, last = map(json.loads, ran.out.splitlines())
    assert (ran.status, first["guest"], last["guest"]) == (0, "Bo", "Bo")
    assert [list(each) for each in errors] == [["error"]] * len(bad)
    assert len(cli.json("transcript", "Bo")) == 4


@pytest.mark.parametrize("before", [True, False])
def test_the_model_is_named_before_or_after_the_command(cli, monkeypatch, before):
    with FakeOllama("A helicopter costs 9999 baht.") as ollama:
        monkeypatch.setenv("OLLAMA_HOST", ollama.host)
        say, model = ("say", "Bo", AIRPORT), ("--model", MODEL)
        ran = cli.run(*((*model, *say) if before else (*say, *model)))
    assert ollama.requests and ran.status == 0
    assert "helicopter" not in ran.out + ran.err
    (traced,) = cli.json("trace", "Bo")
    assert traced["calls"][-1]["output"] == "A helicopter costs 9999 baht."
    assert "tokens in" in cli.text("trace", "Bo")


def test_a_missing_model_is_explained_once(cli, monkeypatch):
    with FakeOllama(models=()) as ollama:
        monkeypatch.setenv("OLLAMA_HOST", ollama.host)
        monkeypatch.delenv("GUESTHOUSE_MODEL")
        ran = cli.run("say", "--jsonl", stdin=b'{"guest": "Bo", "text": "hello"}\n' * 2)
    assert ran.err.count("ollama pull") == 1 and len(ran.out.splitlines()) == 2


def test_a_model_that_dies_is_reported_and_the_guest_still_answered(cli, monkeypatch):
    with FakeOllama(Reply("Take a", then="die")) as ollama:
        monkeypatch.setenv("OLLAMA_HOST", ollama.host)
        monkeypatch.delenv("GUESTHOUSE_MODEL")
        ran = cli.run("say", "Bo", AIRPORT, "--json")
    turn = json.loads(ran.out)
    assert turn["reply"] and ran.err.splitlines() == [f"Model: {MODEL}", *turn["notices"]]


def test_the_encoders_download_and_failure_go_to_stderr(cli, monkeypatch):
    def fail(_, progress):
        progress("Downloading")
        return WordEncoder("No encoder.")

    monkeypatch.setattr("guesthouse.desk.engine.load_encoder", fail)
    ran = cli.run("say", "Bo", "hello", "--json")
    assert json.loads(ran.out)["reply"]
    # With a cold cache, the router's own progress comes between the two.
    first, *_, last = ran.err.splitlines()
    assert (first, last) == ("Downloading", "No encoder.")


def test_an_accepted_message_is_finished_silently_by_the_next_command(cli, desk):
    desk.conversations.send(ANNA, "I want a refund of 2000 baht")
    assert [item["id"] for item in cli.json("inbox")] == ["R-1"]


@pytest.mark.parametrize(
    "command",
    ["transcript", "history", "state", "branches", "trace", "memory", "takeover", "handback"],
)
def test_an_unknown_guest_is_refused(cli, command):
    assert "no guest named 'Nobody'" in cli.refusal(command, "Nobody")


def test_staff_take_over_write_and_hand_back(cli):
    cli.text("takeover", ANNA, "--by", "Noi")
    silent = cli.run("say", ANNA, "When is breakfast?")
    assert silent.out == "" and "Noi" in silent.err
    assert "Noi" in cli.text("guests")
    cli.text("reply", ANNA, "From half past seven.", "--by", "Noi")
    assert "staff (Noi), 2027-03-10 15:00\n  From half past seven." in cli.text("transcript", ANNA)
    cli.text("handback", ANNA)
    assert "Nobody has taken over" in cli.refusal("handback", ANNA)
    assert cli.json("say", ANNA, "When is breakfast?")["reply"]


def test_memory_is_added_to_until_it_is_cleared(cli):
    cli.text("memory", ANNA, "--language", "th", "--allergy", "Peanut", "--diet", "vegan")
    known = cli.json("memory", ANNA, "--allergy", "egg", "--allergy", "peanut")
    assert known == {"language": "th", "diets": ["vegan"], "allergies": ["egg", "peanut"]}
    assert "Choose from" in cli.refusal("memory", ANNA, "--clear", "--language", "fr")
    assert "egg, peanut" in cli.text("memory", ANNA)
    assert cli.json("memory", ANNA, "--clear", "--diet", "halal") == {
        "language": None,
        "diets": ["halal"],
        "allergies": [],
    }
