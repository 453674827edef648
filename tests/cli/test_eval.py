import json

import pytest

from tests.fake_ollama import MODEL, FakeOllama

BREAKFAST = {"text": "When is breakfast?", "language": "en"}


@pytest.fixture
def labelled(tmp_path):
    def write(*lines, start="", end="\n"):
        lines = [each if isinstance(each, str) else json.dumps(each, ensure_ascii=False) for each in lines]
        (tmp_path / "set.jsonl").write_bytes((start + end.join(lines)).encode())
        return tmp_path / "set.jsonl"

    return write


def test_a_file_may_mix_formats_and_each_miss_is_named(cli, labelled, settings):
    file = labelled(
        {"text": "สวัสดีค่ะ", "routes": ["other"], "kind": "greeting"},
        "",
        BREAKFAST | {"routes": ["refund"]},
        {"text": "tomorrow", "today": "2028-02-28", "stay": {"check_in": "2028-02-29", "guests": None}},
        {"text": "两个人", "language": "zh", "stay": {"guests": 3.0}},
        BREAKFAST | {"facts": ["house/wifi", "house/breakfast"]},
        BREAKFAST | {"facts": []},
        {"text": "Is there a sauna?", "facts": []},
        {"text": "hello", "facts": []},
        start="\ufeff",
        end="\r\n",
    )
    report = cli.json("eval", file)
    scores = {name: (score["right"], score["total"]) for name, score in report["scores"].items()}
    assert scores == {"routes": (1, 2), "stay": (1, 2), "facts": (1, 1), "unknown": (1, 3)}
    routes = report["scores"]["routes"]
    assert routes["by_language"]["th"] == routes["by_kind"]["greeting"] == routes["by_route"]["other"]
    assert [miss["line"] for miss in report["misses"]] == [3, 5, 7, 9]
    assert report["invented"] == [] and not settings.home.exists()
    ran = cli.run("eval", file)
    assert 'expected {"guests": 3}, got {"guests": 2}' in ran.out and "Scoring" in ran.err


def test_a_line_has_its_own_time_and_earlier_messages(cli, labelled):
    file = labelled(
        {"text": "Which market is on tonight?", "now": "2027-03-14T18:00", "facts": ["food/sunday-market"]},
        {"text": "three nights", "after": ["I need a room from 1 May"], "stay": {"check_out": "2027-05-04"}},
    )
    assert cli.json("eval", file)["misses"] == []


def test_the_owners_guides_are_used_and_their_database_is_not(cli, labelled):
    cli.text("init")
    fact = cli.json("teach", "house", "Is there a sauna?", "The spa on the corner has one.")["fact"]
    file = labelled(
        {"text": "Is there a sauna?", "facts": [fact]}, {"text": "Fire!", "routes": ["emergency"]}
    )
    assert cli.json("eval", file)["misses"] == []
    assert cli.json("guests") == [] == cli.json("inbox")


def test_a_number_that_gets_past_the_check_is_counted(cli, labelled, monkeypatch):
    monkeypatch.setattr("guesthouse.graph.answers.check_draft", lambda *_, **__: None)
    file = labelled({"text": "How do I get in from the airport?", "facts": ["transport/airport-taxi"]})
    with FakeOllama("A taxi is 987 baht.") as ollama:
        monkeypatch.setenv("OLLAMA_HOST", ollama.host)
        report = cli.json("eval", file, "--model", MODEL)
        assert "--model none" in cli.refusal("eval", file, "--model", "absent")
    (invented,) = report["invented"]
    assert report["model"] == MODEL and "987" in invented["numbers"][0]


def test_every_bad_line_is_named_and_nothing_is_scored(cli, labelled):
    bad = [
        *("{", "[]", BREAKFAST, {"routes": ["house"]}, {"text": 5, "routes": ["house"]}),
        *(BREAKFAST | {"routes": "house"}, BREAKFAST | {"facts": [], "now": "soon"}),
        *(BREAKFAST | {"stay": stay} for stay in ({"night": 2}, {"guests": "2"}, {"check_in": "3/4"}, 5)),
    ]
    ran = cli.run("eval", labelled(BREAKFAST | {"routes": ["house"]}, *bad))
    assert (ran.status, ran.out) == (1, "")
    assert [line.split(":")[0] for line in ran.err.splitlines()] == [
        f"set.jsonl, line {number}" for number in range(2, len(bad) + 2)
    ]
    assert "no messages" in cli.refusal("eval", labelled(""))
