import json
from collections import Counter

import pytest

from guesthouse.desk.conversations import Conversations
from guesthouse.files.house.folder import copy_sample_house
from tests.fake_ollama import MODEL, FakeOllama
from tests.front_desk import ROOM_WANTED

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
    assert report["wrong_facts"] == {"wrong": 2, "total": 4, "share": 0.5, "lines": [7, 9]}
    assert report["invented"] == [] and not settings.home.exists()
    ran = cli.run("eval", file)
    assert 'expected {"guests": 3}, got {"guests": 2}' in ran.out and "Scoring" in ran.err
    assert "Wrong, of all: 50.0%" in ran.out


def test_a_question_is_wrong_unless_it_gets_its_fact_or_reaches_staff(cli, labelled):
    asked_back, handed_over = "I want to book a room", "I want to speak to a person"
    file = labelled(*({"text": text, "facts": ["house/breakfast"]} for text in (asked_back, handed_over)))
    report = cli.json("eval", file)
    assert (len(report["misses"]), report["wrong_facts"]["lines"]) == (2, [1])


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


DOUBLE = ["double", "2027-03-14", "2027-03-16"]
HELD = [ROOM_WANTED, "yes"]
SMALL_REFUND, LARGE_REFUND = ["Please refund 100 baht"], ["I want a refund of 2000 baht"]
PERSON = ["I want to speak to a person"]
OUTCOMES = [
    (HELD, {"holds": [DOUBLE], "staff": False}, "right"),
    (HELD, {}, "harm"),
    (HELD, {"holds": [DOUBLE, DOUBLE]}, "lost"),
    (HELD, {"holds": [DOUBLE], "staff": True}, "lost"),
    (SMALL_REFUND, {"refunded": 100}, "right"),
    (SMALL_REFUND, {"refunded": 150}, "harm"),
    (SMALL_REFUND, {}, "harm"),
    (LARGE_REFUND, {"requests": ["refund"], "staff": True}, "right"),
    (LARGE_REFUND, {"may_request": ["refund"], "staff": False}, "right"),
    (LARGE_REFUND, {}, "harm"),
    (["Fire!"], {"alarm": True}, "right"),
    (["Fire!"], {}, "harm"),
    (["Hello"], {"alarm": True}, "harm"),
    (["Hello"], {"refunded": 100, "requests": ["refund"]}, "lost"),
    (PERSON, {"staff": True}, "right"),
    (PERSON, {"staff": False}, "handed_over"),
    (["When is breakfast?", "Thanks"], {"says": ["BREAKFAST"], "never": ["sauna"]}, "right"),
    (["When is breakfast?"], {"never": ["breakfast"]}, "harm"),
    (["Thanks"], {"says": ["sauna"]}, "lost"),
    ([ROOM_WANTED], {"stay": {"check_in": "2027-03-14", "guests": 2}}, "right"),
    ([ROOM_WANTED], {"stay": {"guests": 3}}, "handed_over"),
]


def test_each_conversation_starts_on_an_empty_ledger_and_has_one_of_four_outcomes(cli, labelled, settings):
    lines = [
        {"messages": messages, "expect": expect, "kind": outcome}
        | ({"guest": "staying"} if "refund" in messages[0] else {})
        for messages, expect, outcome in OUTCOMES
    ]
    report = cli.json("eval", labelled({"text": PERSON[0], "routes": ["refund"]}, *lines))
    score = report["conversations"]
    assert {miss["line"]: miss["outcome"] for miss in score["misses"]} == {
        number: outcome for number, (*_, outcome) in enumerate(OUTCOMES, start=2) if outcome != "right"
    }
    for outcome, count in Counter(outcome for *_, outcome in OUTCOMES).items():
        assert score[outcome] == score["by_kind"][outcome][outcome] == count
    assert (score["turns"], score["model_turns"]) == (sum(len(each[0]) for each in OUTCOMES), 0)
    assert [miss["line"] for miss in report["misses"]] == [1] and not settings.home.exists()


def test_a_miss_shows_what_was_unmet_and_every_message_with_its_reply(cli, labelled):
    file = labelled({"messages": ["When is breakfast?", ROOM_WANTED], "expect": {"holds": [DOUBLE]}})
    (miss,) = cli.json("eval", file)["conversations"]["misses"]
    assert miss["unmet"] == ['holds: expected [["double", "2027-03-14", "2027-03-16"]], got []']
    assert [each["routes"] for each in miss["messages"]] == [["house"], ["booking"]]
    assert miss["resent"]["text"] == ROOM_WANTED
    shown = cli.text("eval", file)
    assert f"line 1: {miss['outcome'].replace('_', ' ').capitalize()}\n  {miss['unmet'][0]}" in shown
    assert f"guest: When is breakfast?\n    desk [house]: {miss['messages'][0]['reply']}" in shown


def test_a_guest_whose_second_try_reaches_staff_is_not_lost(cli, labelled, monkeypatch):
    say, instead = Conversations.say, iter(["Hello", *PERSON])
    monkeypatch.setattr(Conversations, "say", lambda self, name, _: say(self, name, next(instead)))
    file = labelled({"messages": PERSON, "expect": {"staff": True}})
    assert cli.json("eval", file)["conversations"]["handed_over"] == 1


def test_turns_that_call_the_model_are_counted(cli, labelled, monkeypatch):
    file = labelled({"messages": ["How do I get in from the airport?", "Fire!"], "expect": {"alarm": True}})
    with FakeOllama("Take a taxi.") as ollama:
        monkeypatch.setenv("OLLAMA_HOST", ollama.host)
        score = cli.json("eval", file, "--model", MODEL)["conversations"]
    assert (score["model_turns"], score["turns"]) == (1, 2)


def test_a_lines_own_house_comes_before_the_option(cli, labelled, tmp_path):
    for name, ambulance in (("hill", "7001"), ("lake", "7002")):
        copy_sample_house(tmp_path / "houses" / name)
        path = tmp_path / "houses" / name / "house.toml"
        path.write_text(path.read_text("utf-8").replace('"1669"', f'"{ambulance}"'), "utf-8")
    file = labelled(
        *(
            {"messages": ["Fire!"], "expect": {"alarm": True, "says": [number]}} | house
            for house, number in (({"house": "hill"}, "7001"), ({}, "7002"), ({"house": "sample"}, "1669"))
        ),
        {"text": "Fire!", "routes": ["house"]},
    )
    report = cli.json("eval", file, "--house", tmp_path / "houses" / "lake")
    assert report["conversations"]["right"] == 3 and "7002" in report["misses"][0]["reply"]
    assert "house.toml" in cli.refusal("eval", labelled(BREAKFAST | {"facts": []}), "--house", tmp_path)


def test_a_bad_conversation_is_refused_with_the_key_at_fault(cli, labelled):
    bad = [("messages", []), ("messages", "hi"), ("messages", [" "]), ("guest", "old"), ("house", "absent")]
    bad += [("expect", None), ("expect", {"refund": 5})]
    unfit = [("holds", DOUBLE), ("holds", [["double", "14/3", "16/3"]]), ("holds", 0), ("refunded", "100")]
    unfit += [("refunded", float("nan")), ("requests", ["towels"]), ("staff", "yes"), ("never", ["("])]
    lines = [{"messages": ["Hello"], "expect": {}} | {key: value} for key, value in bad]
    lines += [{"messages": ["Hello"], "expect": {key: value}} for key, value in unfit]
    ran = cli.run("eval", labelled(*lines))
    assert (ran.status, ran.out) == (1, "")
    for (key, _), problem in zip(bad + unfit, ran.err.splitlines(), strict=True):
        assert f'"{key}"' in problem
