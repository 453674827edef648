import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TypedDict

import pytest
from langchain_core.tracers.run_collector import RunCollectorCallbackHandler
from langgraph.graph import START, StateGraph

from guesthouse.llm.model import ModelError, ModelStoppedError, Prompt
from guesthouse.llm.ollama import NUM_CTX, OllamaModel
from tests.fake_ollama import (
    HTML,
    MISSING,
    MODEL,
    PATIENCE,
    FakeOllama,
    Page,
    Reply,
    refusing_host,
    wait_until,
)

PROMPT = Prompt(system="Be brief.", user="When is breakfast?", max_tokens=20, seconds=PATIENCE)
MODEL_REPLY = "From seven to ten."


@pytest.fixture
def model(ollama):
    return OllamaModel(MODEL, ollama.host)


def ask(model, on_text=lambda _: None, should_stop=lambda: False, **changes):
    return model.complete(replace(PROMPT, **changes), on_text, should_stop)


def failure(model, **changes):
    with pytest.raises(ModelError) as caught:
        ask(model, **changes)
    message = str(caught.value)
    assert type(caught.value) is ModelError
    assert message.isprintable()
    assert len(message) < 300
    return message


def test_an_answer_arrives_in_pieces_with_its_token_counts(model):
    pieces = []
    completion = ask(model, pieces.append)
    assert pieces == ["From ", "seven ", "to ", "ten."]
    assert (completion.text, completion.finished) == ("From seven to ten.", True)
    assert (completion.tokens_in, completion.tokens_out) == (5, 4)


def test_text_is_passed_on_before_the_answer_ends(model, ollama):
    ollama.reply = Reply("อาหารเช้า 七点", then="stall")
    assert ask(model, lambda _: ollama.release()).text == "อาหารเช้า 七点"


def test_both_callbacks_run_on_the_calling_thread(model):
    threads = set()
    ask(model, lambda _: threads.add(threading.get_ident()), lambda: threads.add(threading.get_ident()))
    assert threads == {threading.get_ident()}


def test_every_call_fixes_its_options(model, ollama):
    schema = {"type": "object", "properties": {"amount": {"type": "integer"}}}
    ask(model)
    ask(model, schema=schema)
    for request in ollama.requests:
        options = {"num_ctx": NUM_CTX, "num_predict": 20, "temperature": 0, "repeat_penalty": 1}
        assert request.body["options"] == options
        assert request.body["think"] is False
        assert request.body["keep_alive"] == "30m"
        assert (request.system, request.user) == (PROMPT.system, PROMPT.user)
    assert [request.schema for request in ollama.requests] == [None, schema]


@pytest.mark.parametrize(
    ("scored", "given", "expected"), [(True, 0.6, 0.6), (True, None, 0), (False, 0.6, 0)]
)
def test_a_scored_answer_has_the_probability_of_all_its_tokens(model, ollama, scored, given, expected):
    ollama.reply = Reply("wants a room", probability=given)
    assert ask(model, scored=scored).probability == pytest.approx(expected)


def test_a_cut_off_answer_is_marked_and_not_repaired(model, ollama):
    ollama.reply = '{"amount": 12 00}'
    completion = ask(model, max_tokens=2, schema={"type": "object"})
    assert (completion.text, completion.finished) == ('{"amount": 12 ', False)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply("From seven", then="die"), "broke off"),
        (Reply(then="die"), "broke off"),
        (Reply("From seven", then="end"), "broke off"),
        (Reply(then="end"), "broke off"),
        (Reply("From", then="error", error="out of\n\x1b[31mmemory" + "!" * 900), "Ollama failed: out of"),
        (Page('{"error": "model needs more system memory"}', 500), "memory. Choose a smaller model"),
        (Page("", 401), "OLLAMA_API_KEY"),
        (MISSING, f"`ollama pull {MODEL}`"),
        (HTML, "is not Ollama"),
        (replace(HTML, status=502), "is not Ollama"),
        (replace(HTML, status=404), "is not Ollama"),
        (Page("404 page not found", 404), "is not Ollama"),
        (Page("[1, 2]"), "is not Ollama"),
        (Page('{"status": "ok"}'), "is not Ollama"),
    ],
)
def test_a_failure_is_one_line_and_the_next_call_works(model, ollama, reply, cause):
    ollama.reply = reply
    assert cause in failure(model)
    ollama.reply = "Back again."
    assert ask(model).text == "Back again."


def test_a_server_that_is_down_names_the_command_that_starts_it():
    with refusing_host() as host:
        assert f"http://{host}. Start it with `ollama serve`" in failure(OllamaModel(MODEL, host))


def test_a_prompt_longer_than_the_context_is_refused_before_any_text(model):
    pieces = []
    assert "too long" in failure(model, on_text=pieces.append, user="word " * NUM_CTX)
    assert pieces == []


def test_a_prompt_that_an_older_server_cut_is_an_error(model, ollama):
    ollama.cuts_prompts = True
    assert "too long" in failure(model, user="word " * NUM_CTX)


def test_the_prompt_and_the_answer_must_fit_the_context_together(model):
    assert ask(model, user="word " * (NUM_CTX - 6)).finished
    assert "too long" in failure(model, user="word " * (NUM_CTX - 5))


@pytest.mark.parametrize("reply", [Reply(then="stall"), Reply("word " * 9000, delay=0.01)])
def test_the_deadline_covers_the_whole_call_and_hangs_up(model, ollama, reply):
    ask(model)
    ollama.reply = reply
    assert "did not finish in 1 s" in failure(model, seconds=1, max_tokens=9000)
    ollama.wait_for_disconnects()


@pytest.mark.parametrize(
    "reply", [Reply(then="stall"), Reply("From", then="stall"), Reply("a " * 20, delay=1)]
)
def test_stopping_hangs_up_even_while_ollama_is_silent(model, ollama, reply):
    ollama.reply = reply
    with pytest.raises(ModelStoppedError):
        ask(model, should_stop=lambda: bool(ollama.requests))
    ollama.wait_for_disconnects()


def test_a_call_that_is_already_stopped_sends_nothing(model, ollama):
    with pytest.raises(ModelStoppedError):
        ask(model, should_stop=lambda: True)
    assert ollama.paths == []


def test_a_callback_that_raises_keeps_its_error_and_hangs_up(model, ollama):
    ollama.reply = Reply("From", then="stall")
    with pytest.raises(ZeroDivisionError):
        ask(model, lambda _: 1 / 0)
    ollama.wait_for_disconnects()


def test_calls_run_at_once_and_stopping_one_leaves_the_others(model, ollama):
    ollama.reply = lambda request: Reply(f"About {request.user}", then="stall")
    stop = threading.Event()
    with ThreadPoolExecutor(4) as pool:
        kept = [pool.submit(ask, model, user=topic) for topic in ("taxis", "food", "wifi")]
        stopped = pool.submit(ask, model, should_stop=stop.is_set, user="laundry")
        ollama.wait_for_requests(4)
        stop.set()
        ollama.wait_for_disconnects()
        ollama.release()
    assert isinstance(stopped.exception(), ModelStoppedError)
    assert [call.result().text for call in kept] == ["About taxis", "About food", "About wifi"]
    assert [request.user for request in ollama.disconnects] == ["laundry"]


def test_examples_come_between_the_system_prompt_and_the_message(model, ollama):
    ask(model, examples=(("Lunch?", "At noon."),), stop=("\n\n",))
    [request] = ollama.requests
    assert [(each["role"], each["content"]) for each in request.body["messages"]] == [
        ("system", PROMPT.system),
        ("user", "Lunch?"),
        ("assistant", "At noon."),
        ("user", PROMPT.user),
    ]
    assert request.body["options"]["stop"] == ["\n\n"]


def test_guests_words_pass_through_no_proxy(ollama, monkeypatch):
    with FakeOllama() as proxy:
        for variable in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
            monkeypatch.setenv(variable, f"http://{proxy.host}")
        for variable in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(variable, raising=False)
        assert ask(OllamaModel(MODEL, ollama.host)).finished
    assert proxy.paths == []


def test_guests_words_follow_no_redirect(model, ollama):
    with FakeOllama() as elsewhere:
        ollama.reply = Page("Moved", 307, location=f"http://{elsewhere.host}/api/chat")
        assert "is not Ollama" in failure(model)
    assert elsewhere.paths == []


def test_a_bare_host_name_is_used_and_not_swapped_for_the_default(monkeypatch):
    looked_up = []

    def no_such_host(name, port, *_, **__):
        looked_up.append(name if isinstance(name, str) else name.decode())
        raise socket.gaierror

    monkeypatch.setattr(socket, "getaddrinfo", no_such_host)
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("Nothing may be dialled."))
    assert "does not answer at http://frontdesk:11434" in failure(OllamaModel(MODEL, "frontdesk"))
    assert looked_up == ["frontdesk"]


def test_a_call_is_traced_under_its_node_and_kept_out_of_the_message_stream(model):
    class State(TypedDict):
        text: str

    graph = StateGraph(State).add_node("food", lambda _: {"text": ask(model).text}).add_edge(START, "food")
    tracer = RunCollectorCallbackHandler()
    streamed = list(graph.compile().stream({"text": ""}, {"callbacks": [tracer]}, stream_mode="messages"))
    [node] = tracer.traced_runs[0].child_runs
    assert (node.name, [run.name for run in node.child_runs]) == ("food", ["ChatOllama"])
    assert streamed == []


def test_the_process_exits_quietly_with_calls_stalled_and_never_closed(ollama):
    ollama.warm_up_reply = Reply(then="stall")
    script = f"""
import socket, sys, threading
from guesthouse.llm.keeper import ModelKeeper
from guesthouse.llm.model import Prompt
from guesthouse.llm.ollama import OllamaModel
looking_up = threading.Event()
keeper = ModelKeeper("{MODEL}", "{ollama.host}", lambda: ("", ()), waits=False)
keeper.look()
keeper.load()
socket.getaddrinfo = lambda *_, **__: (looking_up.set(), threading.Event().wait())
call = OllamaModel("{MODEL}", "name-that-never-resolves").complete
threading.Thread(target=call, args=(Prompt("", "", 1, 60), print, bool), daemon=True).start()
looking_up.wait()
sys.stdin.read()
"""
    with subprocess.Popen(
        [sys.executable, "-c", script], stdin=subprocess.PIPE, stderr=subprocess.PIPE
    ) as child:
        try:
            wait_until(lambda: ollama.warm_ups, "the warm-up")
            _, errors = child.communicate(timeout=PATIENCE)
        finally:
            child.kill()
    assert (child.returncode, errors) == (0, b"")
