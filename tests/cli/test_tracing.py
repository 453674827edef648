"""What a trace holds, and that nothing goes to LangSmith unless it is switched on."""

import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from guesthouse.desk.snapshots import snapshot
from guesthouse.domain.conversation import Step
from guesthouse.settings import LANGSMITH_SWITCHES
from tests.fake_ollama import MODEL, FakeOllama
from tests.graph.test_answers import COMPOUND


@pytest.fixture
def langsmith(monkeypatch):
    """Stands in for LangSmith on a loopback port, and lists the bodies that are posted to it."""
    posted = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Length", "2")
            self.end_headers()
            self.wfile.write(b"{}")

        def do_POST(self):
            posted.append(self.rfile.read(int(self.headers.get("Content-Length", 0))))
            self.do_GET()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("LANGSMITH_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("LANGSMITH_API_KEY", "made-up")
        yield posted
        server.shutdown()


@pytest.mark.parametrize("on", [False, True])
@pytest.mark.slow
def test_a_turn_goes_to_langsmith_only_when_the_owner_is_told_so(langsmith, encoder, monkeypatch, on):
    if on:
        monkeypatch.setenv("LANGSMITH_TRACING", "true")
    say = [sys.executable, "-m", "guesthouse", "say", "Bo", "When is breakfast?"]
    ran = subprocess.run(say, capture_output=True, text=True, check=True)
    assert "07:30" in ran.stdout
    assert (bool(langsmith), "sent to LangSmith" in ran.stderr) == (on, on)


@pytest.mark.parametrize("switch", LANGSMITH_SWITCHES)
def test_the_doctor_names_the_variable_that_switched_langsmith_on(cli, monkeypatch, switch):
    monkeypatch.setenv(switch, "false")
    assert "LangSmith" not in cli.text("doctor")
    monkeypatch.setenv(switch, "true")
    assert f"unset {switch}." in cli.text("doctor")


def test_a_trace_holds_all_that_the_model_was_sent_and_no_call_outlasts_its_node(cli, monkeypatch):
    with FakeOllama(lambda request: request.user.splitlines()[-1].removeprefix("Facts: ")) as ollama:
        monkeypatch.setenv("OLLAMA_HOST", ollama.host)
        cli.text("say", "Bo", COMPOUND, "--model", MODEL)
    (trace,) = cli.json("trace", "Bo")

    sent = [[message["content"] for message in request.body["messages"]] for request in ollama.requests]
    assert len(trace["calls"]) == 2
    for call in trace["calls"]:
        assert [call["system"], *(text for pair in call["examples"] for text in pair), call["prompt"]] in sent
    assert trace["calls"][0]["examples"][0][1] in cli.text("trace", "Bo")

    nodes = sorted(run["seconds"] for run in trace["nodes"] if run["node"] == "specialist")
    calls = sorted(call["seconds"] for call in trace["calls"])
    assert all(round(node, 3) >= call for node, call in zip(nodes, calls, strict=True))


@pytest.mark.parametrize(
    ("runs", "seconds"),
    [
        ([{"at": 1, "seconds": 4}, {"at": 1, "seconds": 10}, {"at": 20, "seconds": 2}], 12),
        ([{"at": 2, "seconds": 1}, {"at": 1, "seconds": 10}], 10),
        ([{"seconds": 4}, {"seconds": 6}], 10),
    ],
)
def test_time_that_specialists_share_counts_once(runs, seconds):
    step = Step(id="a", parent=None, next=(), ran=("specialist",), summary="", message=None, caused=())
    (cost,) = snapshot([step], {}, {}, {"nodes": [{"node": "specialist", **run} for run in runs]}).costs
    assert cost.seconds == seconds
