"""That the benchmark runs and counts properly. Its times are not judged here."""

import re

import pytest
from click.testing import CliRunner

from guesthouse.llm.ollama import NUM_CTX
from tests.benchmark.__main__ import benchmark
from tests.benchmark.questions import AIRPORT_AND_DINNER, QUESTIONS
from tests.benchmark.race import holds_the_fact, invented
from tests.benchmark.rivals import Answer
from tests.fake_ollama import MODEL, FakeOllama, refusing_host


def run(*arguments):
    return CliRunner().invoke(benchmark, arguments, catch_exceptions=False)


def row(output, title):
    return re.search(rf"^{title} +(.*)$", output, re.M)[1].split()


def test_the_race_counts_each_contenders_calls_and_inventions(monkeypatch):
    with FakeOllama("A tuk-tuk in town costs about ฿60-120. Agree the fare before you get in.") as ollama:
        monkeypatch.setenv("OLLAMA_HOST", ollama.host)
        output = run("--part", "race", "--model", MODEL, "--questions", "2").stdout
    # The reply is right for the first question. For the second, the desk rejects it and quotes the owner.
    assert row(output, "Model calls") == ["3", "6", "2"]
    assert row(output, "Answers with the expected fact") == ["2", "1", "1"]
    assert row(output, "Answers with an invented number")[::2] == ["0", "1"]
    assert "wrote 1 of the desk's 2" in output
    assert {request.body["options"]["num_ctx"] for request in ollama.requests} == {NUM_CTX}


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
