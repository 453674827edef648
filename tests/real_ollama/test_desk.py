"""Whole turns on a real model. They hold however badly it writes."""

import pytest

from guesthouse.text.figures import invented_numbers
from tests.conftest import ANNA
from tests.front_desk import chat


@pytest.fixture
def desk(open_desk, real_ollama):
    desk = open_desk(model=real_ollama.model, ollama_host=real_ollama.host, model_seconds=300)
    desk.load()
    return desk


def sources(desk, guest, language):
    slices = desk.timeline.snapshot(guest).slices
    used = {fact for each in slices for fact in each.facts}
    facts = [fact.text[language] for guide in desk.house.guides for fact in guide.facts if fact.id in used]
    return facts + [result for each in slices for _, result in each.tools]


def test_a_turn_counts_the_calls_and_tokens_in_its_trace(desk):
    usage = chat(desk, "Bo", "How much is a taxi from the airport?").usage
    [(_, trace)] = desk.timeline.traces("Bo")
    assert 1 <= usage.model_calls == len(trace["calls"]) <= 3
    assert usage.tokens_in == sum(call["tokens_in"] for call in trace["calls"]) > 0
    assert usage.tokens_out == sum(call["tokens_out"] for call in trace["calls"]) > 0


@pytest.mark.parametrize(
    ("question", "figure"),
    [
        ("How do we get in from the airport, and what should we eat?", "150"),
        ("How much is a tuk-tuk in dollars?", "120"),
        ("แท็กซี่จากสนามบินราคาเท่าไหร่คะ", "150"),
        ("从机场打车多少钱？", "150"),
    ],
)
def test_a_reply_has_the_owners_figure_and_no_invented_one(desk, question, figure):
    turn = chat(desk, "Bo", question)
    assert turn.usage.model_calls > 0
    assert figure in turn.reply
    assert invented_numbers(turn.reply, sources(desk, "Bo", turn.language)) == []


def test_the_agent_ends_with_an_answer_about_the_guests_own_dates(desk):
    turn = chat(desk, ANNA, "Will the Sunday market be on while we're there?")
    assert turn.usage.model_calls > 0
    assert "doesn't fall" in turn.reply
    assert invented_numbers(turn.reply, sources(desk, ANNA, "en")) == []
