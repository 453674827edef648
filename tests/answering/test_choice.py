import json
from dataclasses import replace
from datetime import datetime

import pytest

from guesthouse.answering.search import FactFinder
from guesthouse.answering.vote import instructions
from guesthouse.domain.house import Fact, Guide
from guesthouse.llm.model import Completion
from tests.conftest import NOW

TEXTS = {
    "out": "Rooms must be vacated by 10:30.",
    "lift": "The house has stairs only.",
    "car": "Guests may leave a car in the yard for free.",
    "wifi": "The wifi is free.",
}
FACTS = tuple(Fact(f"house/{key}", "house", {"en": text}) for key, text in TEXTS.items())
DOUBTFUL = "is there an elevator or just steps"


@pytest.fixture(scope="module")
def finder(encoder, cache):
    if not encoder.semantic:
        pytest.skip("Which questions are doubtful depends on the real encoder.")
    return FactFinder(encoder, [Guide("house", {"en": "The house"}, FACTS)], cache)


def chosen(finder, question, answer, **more):
    """The ids found when the model answers so, and the prompts that it was given."""
    prompts = []

    def complete(prompt):
        prompts.append(prompt)
        text = json.dumps({"topic": "lift", "fact": answer}) if isinstance(answer, int) else answer
        return text and Completion(text, True, 1, 1, 0.1)

    found = finder.find(question, guide=None, now=datetime.fromisoformat(NOW), complete=complete, **more)
    return [match.fact.id for match in found], prompts


def test_the_model_settles_a_question_that_the_encoder_doubts(finder):
    found, [prompt] = chosen(finder, DOUBTFUL, 2)
    assert found == ["house/lift"]
    assert prompt.system == instructions(FACTS)
    assert "2. The house has stairs only." in prompt.system
    assert chosen(finder, DOUBTFUL, 0)[0] == []


def test_a_choice_that_the_encoder_finds_unrelated_is_not_given(finder):
    assert chosen(finder, DOUBTFUL, 4)[0] == []


@pytest.mark.parametrize("answer", [None, "The lift.", '{"topic": "lift", "fact": 2', 99, -2])
def test_a_failed_call_or_a_senseless_answer_changes_nothing(finder, answer):
    assert chosen(finder, DOUBTFUL, answer)[0] == []


@pytest.mark.parametrize(
    ("question", "found"),
    [("Is there wifi?", ["house/wifi"]), ("Any tennis?", []), ("When is check-in?", [])],
)
def test_the_model_is_not_asked_when_the_encoder_is_sure(finder, question, found):
    assert chosen(finder, question, 1) == (found, [])


def test_the_model_cannot_repeat_what_was_told(finder):
    assert chosen(finder, "is that so?", 2, after=DOUBTFUL, told=["house/lift"])[0] == []


def test_a_large_guide_is_shortlisted_and_kept_out_of_the_prefix(finder, encoder, cache):
    walks = tuple(
        Fact(f"house/{n}", "house", {"en": f"Trail {n} follows the river north."}) for n in range(200)
    )
    large = FactFinder(encoder, [Guide("house", {"en": "The house"}, (*walks, *FACTS))], cache)
    found, [prompt] = chosen(large, DOUBTFUL, 1)
    assert (found, prompt.system) == (["house/lift"], "")
    assert prompt.user.startswith("1. The house has stairs only.")
    assert prompt.user.count("Trail") <= 2


def test_a_fact_for_guests_only_is_never_shown_to_the_model():
    code = Fact("house/code", "house", {"en": "The gate code is 2580."}, guests_only=True)
    shown = instructions([*FACTS, code, replace(code, asks=("What is the gate code?",))])
    assert "2580" not in shown
    assert "5. (Answers: What is the gate code?)" in shown
