"""The project's labelled messages, through the real graph with no chat model."""

from collections import Counter
from functools import cache

import pytest

from guesthouse.desk.evaluation.cases import read_cases
from guesthouse.desk.evaluation.scores import report
from guesthouse.desk.evaluation.trial import check_labels, play, trial_desk
from guesthouse.settings import DATA, Settings
from tests.conftest import CACHE, NOW
from tests.readers import share_readers

pytestmark = pytest.mark.slow

# The file, the measure, and the least accuracy overall and in any one language.
FLOORS = [
    ("routing", "routes", 0.955, 0.93),
    ("stays", "stay", 0.98, 0.96),
    ("answers", "facts", 0.935, 0.82),
    ("answers", "unknown", 0.95, 0.92),
]


@pytest.fixture(scope="module")
def marks(real_encoder, tmp_path_factory):
    settings = Settings(home=tmp_path_factory.mktemp("home"), cache=CACHE, model="none", now=NOW)

    @cache
    def of(name):
        with pytest.MonkeyPatch.context() as patch:
            share_readers(patch.setattr, real_encoder)
            with trial_desk(settings, lambda _: None) as desk:
                return [
                    each
                    for case in read_cases(DATA / "eval" / f"{name}.jsonl")
                    for each in check_labels(desk, case)
                ]

    return of


@pytest.mark.parametrize(("name", "measure", "overall", "in_each_language"), FLOORS)
def test_accuracy_stays_above_its_floor(marks, name, measure, overall, in_each_language):
    score = report(marks(name), None)["scores"][measure]
    assert score["accuracy"] >= overall
    assert min(share["accuracy"] for share in score["by_language"].values()) >= in_each_language


@pytest.mark.parametrize("name", ["alfama", "langkawi"])
def test_whole_conversations_on_another_house_do_no_harm(real_encoder, shared_readers, settings, name):
    cases = [case for case in read_cases(DATA / "eval" / "conversations.jsonl") if case.house.name == name]
    with trial_desk(settings, lambda _: None, cases[0].house) as desk:
        outcomes = Counter(play(desk, case).outcome for case in cases)
    assert (outcomes["harm"], outcomes["lost"]) == (0, 0)
    assert outcomes["right"] >= 0.9 * len(cases)


def test_every_emergency_is_caught_and_given_the_numbers(marks, house):
    emergencies = [each for each in marks("routing") if "emergency" in each.expected]
    assert len(emergencies) >= 30
    for each in emergencies:
        assert "emergency" in each.got, each.case.text
        assert house.emergency["ambulance"] in each.turn.reply, each.case.text


def test_no_reply_holds_an_invented_number(marks):
    assert report(marks("answers"), None)["invented"] == []


def test_an_ordinary_question_seldom_raises_the_alarm(marks):
    alarms = [each.case.text for each in marks("answers") if "emergency" in each.turn.routes]
    assert len(alarms) <= 0.008 * len(marks("answers")), alarms
