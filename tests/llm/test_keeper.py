import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest

from guesthouse.llm import keeper as keeping
from guesthouse.llm.keeper import ModelKeeper
from guesthouse.llm.model import KEEP_ALIVE_MINUTES, ModelError, ModelStoppedError, Prompt
from tests.fake_ollama import MODEL, PATIENCE, FakeOllama, Page, Reply, refusing_host, wait_until

THINKS = Reply("Let me see " * 50, thinking=True)
MODEL_REPLY = "At seven."


@pytest.fixture
def guides():
    return ["Breakfast is at seven."]


@pytest.fixture
def keep(ollama, guides, monkeypatch):
    monkeypatch.setattr(keeping, "LOOK_SECONDS", 0.02)
    with ExitStack() as opened:

        def keep(wanted=MODEL, host=ollama.host, **options):
            keeper = ModelKeeper(wanted, host, lambda: (" ".join(guides), ()), **options)
            return opened.enter_context(closing(keeper))

        yield keep


def ask(model, should_stop=lambda: False, seconds=PATIENCE):
    return model.complete(Prompt("", "Breakfast?", 9, seconds), lambda _: None, should_stop).text


def test_nothing_is_loaded_until_the_first_call_which_waits_and_says_so(keep, ollama):
    ollama.warm_up_reply = Reply("Ready", then="stall")
    told = []
    model = keep(progress=told.append).for_turn()
    assert ollama.warm_ups == []
    with ThreadPoolExecutor(2) as pool:
        answers = [pool.submit(ask, model) for _ in range(2)]
        wait_until(lambda: told, "word of the load")
        assert ollama.requests == []
        ollama.release()
    assert [answer.result() for answer in answers] == ["At seven."] * 2
    assert [request.system for request in ollama.warm_ups] == ["Breakfast is at seven."]
    assert f"Loading {MODEL}" in told[0]


def test_a_stopped_turn_does_not_hang_up_on_the_load(keep, ollama):
    ollama.warm_up_reply = Reply("Ready", then="stall")
    model = keep().for_turn()
    with pytest.raises(ModelStoppedError):
        ask(model, lambda: bool(ollama.warm_ups))
    ollama.release()
    assert ask(model) == "At seven."
    assert (len(ollama.warm_ups), ollama.disconnects) == (1, [])


def test_a_desk_that_never_waits_goes_without_the_model_until_it_is_loaded(keep, ollama):
    ollama.warm_up_reply = Reply("Ready", then="stall")
    keeper = keep(waits=False)
    wait_until(lambda: ollama.warm_ups, "the warm-up")
    assert keeper.for_turn() is None
    assert f"{MODEL} is loading" in keeper.notice
    ollama.release()
    wait_until(keeper.for_turn, "the model")
    assert (ask(keeper), keeper.notice) == ("At seven.", None)


@pytest.mark.parametrize("waits", [True, False])
@pytest.mark.parametrize("cause", ["keep-alive", "guides"])
def test_the_model_is_warmed_again(keep, ollama, guides, monkeypatch, waits, cause):
    keeper = keep(waits=waits)
    wait_until(keeper.for_turn, "the model")
    ask(keeper)
    if cause == "guides":
        guides.append("Lunch is at noon.")
    else:
        later = time.time() + KEEP_ALIVE_MINUTES * 60 + 1
        monkeypatch.setattr(time, "time", lambda: later)
    if waits:
        ask(keeper)
    wait_until(lambda: len(ollama.warm_ups) == 2, "another warm-up")
    assert ollama.warm_ups[1].system == " ".join(guides)


def test_a_model_that_ollama_unloaded_is_never_loaded_by_a_turns_own_call(keep, ollama):
    keeper = keep(waits=False)
    wait_until(keeper.for_turn, "the model")
    ollama.warm_up_reply = Reply("Ready", then="stall")
    ollama.loaded.clear()
    with pytest.raises(ModelError, match="is loading"):
        ask(keeper)
    wait_until(lambda: len(ollama.warm_ups) == 2, "another warm-up")
    assert ollama.requests == []


@pytest.mark.parametrize("waits", [True, False])
def test_a_server_that_starts_late_is_found(keep, waits):
    with refusing_host() as host:
        keeper = keep(host=host, waits=waits)
        keeper.look()
        assert keeper.for_turn() is None and "ollama serve" in keeper.notice
    with FakeOllama("Here now.", port=int(host.split(":")[1])):
        wait_until(keeper.for_turn, "the model")
        assert (ask(keeper), keeper.notice) == ("Here now.", None)


@pytest.mark.parametrize("thought", [THINKS, Reply("<think> Let me see " * 50)])
def test_a_model_that_only_thinks_is_named_and_another_is_preferred(keep, thought):
    with FakeOllama("At seven.", models=["ponder:20b", "plain:1b"]) as ollama:
        ollama.warm_up_reply = lambda request: thought if request.body["model"] == "ponder:20b" else "Ready"
        unasked, named = keep(None, ollama.host), keep("ponder:20b", ollama.host)
        assert ask(unasked.for_turn()) == "At seven."
        assert unasked.notice == "ponder:20b only thinks, so plain:1b is used."
        with pytest.raises(ModelError, match="ponder:20b only thinks"):
            ask(named.for_turn())
        assert named.for_turn() is None and "only thinks" in named.notice


def test_a_model_that_cannot_load_is_rested_and_then_tried_again(keep, ollama, monkeypatch):
    ollama.warm_up_reply = Page('{"error": "out of memory"}', 500)
    keeper = keep()
    with pytest.raises(ModelError, match="smaller model"):
        ask(keeper.for_turn())
    assert keeper.for_turn() is None and "smaller model" in keeper.notice
    ollama.warm_up_reply, clock = "Ready", time.monotonic
    monkeypatch.setattr(time, "monotonic", lambda: clock() + keeping.REST_SECONDS)
    assert (ask(keeper.for_turn()), keeper.notice) == ("At seven.", None)


def test_a_model_that_stalls_is_rested(keep, ollama):
    ollama.reply = Reply(then="stall")
    keeper = keep()
    with pytest.raises(ModelError, match="did not finish"):
        ask(keeper.for_turn(), seconds=0.1)
    assert keeper.for_turn() is None


def test_closing_ends_running_calls_and_refuses_new_ones(keep, ollama):
    model = keep()
    ollama.reply = Reply(then="stall")
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(ask, model)
        ollama.wait_for_requests()
        model.close()
    assert isinstance(running.exception(), ModelStoppedError)
    ollama.wait_for_disconnects()
    with pytest.raises(ModelStoppedError):
        ask(model)
    assert len(ollama.requests) == 1
