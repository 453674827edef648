"""That the benchmark runs and counts properly. Its times are not judged here."""

import re
from itertools import groupby

import pytest
from click.testing import CliRunner

from guesthouse.graph.context import shared_prefix
from guesthouse.llm.ollama import NUM_CTX
from tests.benchmark.__main__ import benchmark
from tests.benchmark.questions import AIRPORT_AND_DINNER, DOUBTFUL, QUESTIONS, mixed
from tests.benchmark.race import holds_the_fact, invented
from tests.benchmark.rivals import GUIDES, PLAIN, Answer
from tests.fake_ollama import MODEL, FakeOllama, refusing_host


def run(*arguments):
    return CliRunner().invoke(benchmark, arguments, catch_exceptions=False)


def row(output, title):
    return re.search(rf"^{title} +(.*)$", output, re.M)[1].split()


def scripted(request):
    if request.user.endswith("\nThe guest"):
        return "complains"
    return "A tuk-tuk in town costs about ฿60-120. Agree the fare before you get in."


def race(monkeypatch, ollama):
    monkeypatch.setenv("OLLAMA_HOST", ollama.host)
    return run("--part", "race", "--model", MODEL, "--questions", "2").stdout


def test_the_race_counts_each_contenders_calls_and_inventions(monkeypatch):
    with FakeOllama(scripted) as ollama:
        output = race(monkeypatch, ollama)
    # The reply is right for the first question. For the second, the desk rejects it and quotes the owner.
    assert row(output, "Model calls") == ["3", "6", "2", "2"]
    assert row(output, "Answers with the expected fact") == ["2", "1", "1", "1"]
    # The last was given every fact, so the tuk-tuk's fare is wrong there, but not invented.
    assert row(output, "Answers with an invented number") == ["0", "1", "1", "0"]
    assert "wrote 1 of the desk's 2" in output
    assert "sure of 4, and right in 1" in output
    assert "at most 33.3" in " ".join(row(output, "One reading against one plain call"))
    assert {request.body["options"]["num_ctx"] for request in ollama.requests} == {NUM_CTX}


def test_each_prefix_is_warmed_and_then_kept_for_all_its_calls(monkeypatch, house):
    sent = []
    with FakeOllama(lambda request: sent.append(request) or scripted(request)) as ollama:
        ollama.warm_up_reply = ollama.reply
        race(monkeypatch, ollama)
    desk, *_, plain, cached = (list(block) for _, block in groupby(sent, lambda request: request.system))
    for block in (desk, plain, cached):
        assert block[0].is_warm_up
        assert block == [request for request in sent if request.system == block[0].system]
    assert (desk[0].system, plain[0].system) == (shared_prefix(house.guides)[0], PLAIN)
    assert sum(request.user.endswith("\nThe guest") for request in desk) >= len(DOUBTFUL)
    facts = [fact.text["en"] for guide in house.guides for fact in guide.facts]
    assert cached[0].system == "\n".join([GUIDES, *facts])


def test_a_short_race_has_every_kind_of_question_and_a_whole_one_has_them_all():
    assert [question.kind for question in mixed(4)] == ["transport", "food", "house", "compound"]
    assert sorted(each.text for each in mixed(len(QUESTIONS))) == sorted(each.text for each in QUESTIONS)


def test_the_race_says_so_when_there_is_no_model(monkeypatch):
    with refusing_host() as host:
        monkeypatch.setenv("OLLAMA_HOST", host)
        result = run("--part", "race", "--model", MODEL)
    assert result.exit_code == 1
    assert "Ollama does not answer" in result.stderr


@pytest.mark.slow
def test_the_overhead_is_measured_away_from_the_real_home(settings):
    output = run("--part", "overhead", "--size", "10").stdout
    for title in (
        "A warm turn, median",
        "TUI painted and taking keys",
        "Peak memory of the TUI, after turns",
    ):
        assert float(row(output, title)[0]) > 0
    assert not settings.home.exists()


@pytest.mark.slow
def test_the_channels_lose_and_double_nothing_through_kills_and_failing_services():
    output = run("--part", "channels", "--guests", "10").stdout
    for title in ("Accepted messages lost", "Replies lost", "Effects done twice", "Rooms sold twice"):
        assert row(output, title)[0] == "0"
    assert int(row(output, "Bookings approved from a phone")[0]) > 0
    assert int(row(output, "Refunds")[0]) > 0


@pytest.mark.parametrize("question", QUESTIONS, ids=lambda question: "+".join(question.expected))
def test_the_owners_words_hold_the_expected_fact_and_invent_nothing(house, question):
    facts = {fact.id: fact.text["en"] for guide in house.guides for fact in guide.facts}
    quoted = Answer(" ".join(facts[each] for each in question.expected))
    assert holds_the_fact(question, quoted)
    assert not invented(house, question, quoted)


def test_half_an_answer_is_not_right_and_a_lists_numbering_is_not_invented(house):
    answer = Answer("1. A taxi is ฿150.\n2. A bus is ฿20.")
    assert not holds_the_fact(AIRPORT_AND_DINNER, answer)
    assert invented(house, AIRPORT_AND_DINNER, answer) == ["฿20"]
