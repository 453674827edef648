"""What the scripted server assumes about Ollama, held against the real one."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from guesthouse.llm.choice import installed_models, is_loaded
from guesthouse.llm.model import ModelError, ModelStoppedError, Prompt
from guesthouse.llm.ollama import NUM_CTX, OllamaModel

PROMPT = Prompt(
    system="Answer in one word.", user="What is the capital of France?", max_tokens=60, seconds=300
)
STORY = "Write a very long story about an elephant who runs a hotel."


def ask(model, on_text=lambda _: None, should_stop=lambda: False, **changes):
    return model.complete(replace(PROMPT, **changes), on_text, should_stop)


def test_the_model_is_listed_as_a_chat_model(real_ollama):
    assert real_ollama.model in installed_models(real_ollama.host)


def test_a_short_answer_finishes(real_model):
    completion = ask(real_model)
    assert completion.finished
    assert "Paris" in completion.text


def test_a_model_that_has_answered_is_listed_as_loaded(real_model, real_ollama):
    ask(real_model, max_tokens=1)
    assert is_loaded(real_ollama.model, real_ollama.host)


def test_a_scored_answer_has_a_probability(real_model):
    assert 0 < ask(real_model, scored=True).probability <= 1


def test_a_long_answer_streams_and_is_cut_off_at_max_tokens(real_model):
    pieces = []
    completion = ask(real_model, pieces.append, system="You tell stories.", user=STORY, max_tokens=8)
    assert len(pieces) > 1
    assert "".join(pieces) == completion.text
    assert (completion.finished, completion.tokens_out) == (False, 8)


def test_the_whole_prompt_is_counted_even_when_ollama_has_it_cached(real_model):
    first, again = ask(real_model, max_tokens=1), ask(real_model, max_tokens=1)
    longer = ask(real_model, user=PROMPT.user + " please" * 20, max_tokens=1)
    assert first.tokens_in == again.tokens_in > 10
    assert longer.tokens_in == first.tokens_in + 20


def test_a_schema_constrains_the_answer(real_model):
    schema = {"type": "object", "properties": {"topic": {"enum": ["food", "taxi"]}}, "required": ["topic"]}
    completion = ask(real_model, system="Name the topic, as JSON.", user="I am hungry.", schema=schema)
    assert completion.finished
    assert json.loads(completion.text) in ({"topic": "food"}, {"topic": "taxi"})


def test_a_prompt_longer_than_the_context_is_refused_before_any_text(real_model):
    pieces = []
    with pytest.raises(ModelError, match="too long"):
        ask(real_model, pieces.append, user="breakfast " * (NUM_CTX + 100))
    assert pieces == []


def test_a_stopped_call_leaves_the_model_ready_for_the_next(real_model):
    pieces = []
    with pytest.raises(ModelStoppedError):
        ask(real_model, pieces.append, lambda: bool(pieces), user=STORY, max_tokens=1500)
    assert len(pieces) == 1
    assert "Paris" in ask(real_model).text


def test_calls_made_at_once_each_get_their_own_answer(real_model):
    with ThreadPoolExecutor(2) as pool:
        france = pool.submit(ask, real_model)
        italy = pool.submit(ask, real_model, user="What is the capital of Italy?")
    assert "Paris" in france.result().text
    assert "Rome" in italy.result().text


def test_a_missing_model_names_the_command_that_gets_it(real_ollama):
    model = OllamaModel("not-installed:1b", real_ollama.host)
    with pytest.raises(ModelError, match="`ollama pull not-installed:1b`"):
        ask(model)
