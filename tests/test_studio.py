"""`langgraph dev`, started as the manual says, through LangGraph's own client."""

import os
import select
import shutil
import socket
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path

import httpx
import pytest

from guesthouse.desk.desk import diagram
from tests.conftest import ANNA
from tests.front_desk import ROOM_WANTED, chat

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parent.parent
PATIENCE = 240


@pytest.fixture
def proxy():
    """Stands in for everything beyond this machine. It answers nothing, and a caller waits in its backlog."""
    with socket.create_server(("127.0.0.1", 0)) as listening:
        yield listening


@pytest.fixture
def start_studio(tmp_path, proxy, real_encoder):
    if find_spec("langgraph_api") is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Needs `uv run --group studio`.")
    from dotenv import dotenv_values
    from langgraph_sdk import get_sync_client

    for name in ("langgraph.json", "langgraph.env"):
        shutil.copy(ROOT / name, tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    outside = f"http://127.0.0.1:{proxy.getsockname()[1]}"
    shell = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    shell |= {"http_proxy": outside, "https_proxy": outside, "no_proxy": "127.0.0.1,localhost"}
    shell |= {"LANGSMITH_API_KEY": "made-up", "LANGSMITH_TRACING": "true", "LANGSMITH_ENDPOINT": outside}
    shell |= {"GUESTHOUSE_DATABASE": f"postgresql:///desk?host={tmp_path}"}
    command = [Path(sys.executable).with_name("langgraph"), "dev", "--no-browser", "--no-reload"]
    url, log, servers = f"http://127.0.0.1:{port}", tmp_path / "server.log", []

    def start():
        with log.open("wb") as output:
            environment = dotenv_values(ROOT / "langgraph.env") | shell
            options = {"cwd": tmp_path, "env": environment, "stdout": output, "stderr": output}
            servers.append(server := subprocess.Popen([*command, "--port", str(port)], **options))
        deadline = time.monotonic() + PATIENCE
        while server.poll() is None and time.monotonic() < deadline:
            try:
                httpx.get(f"{url}/ok", trust_env=False).raise_for_status()
                return get_sync_client(url=url, api_key=None, timeout=PATIENCE)
            except httpx.HTTPError:
                time.sleep(0.2)
        pytest.fail(log.read_text())

    yield start
    for server in servers:
        server.kill()
        server.wait()


class Thread:
    def __init__(self, client):
        self.client, self.id = client, client.threads.create()["thread_id"]

    def run(self, **given):
        self.client.runs.wait(self.id, "guesthouse", **given)
        self.state = self.client.threads.get_state(self.id)
        self.reply = self.state["values"]["messages"][-1]["text"]
        self.asks = [each["value"] for task in self.state["tasks"] for each in task["interrupts"]]
        return self

    def say(self, message, **more):
        return self.run(input={"message": message, **more})

    def resume(self, answer, **more):
        return self.run(command={"resume": answer}, **more)


def test_studio_answers_books_resumes_and_forks_on_a_scratch_ledger_and_calls_nobody(
    start_studio, desk, open_desk, tmp_path, proxy
):
    desk.inbox.teach("house", "Do you have a piano?", "There is a piano in the lounge.")
    chat(desk, "Bo", "The shower is broken")
    untouched, client = desk.version(), start_studio()
    scratch = open_desk(home=tmp_path / ".langgraph_api" / "home")

    (assistant,) = (each["assistant_id"] for each in client.assistants.search())
    drawn = client.assistants.get_graph(assistant)
    assert {(edge["source"], edge["target"]) for edge in drawn["edges"]} == set(diagram().edges)
    schemas = client.assistants.get_schemas(assistant)
    assert list(schemas["input_schema"]["properties"]) == ["message", "guest"]
    assert "open_requests" in schemas["state_schema"]["properties"]

    thread = Thread(client)
    assert "07:30" in thread.say("What time is breakfast?").reply
    assert "lounge" in thread.say("Do you have a piano?").reply
    quoted = thread.say(ROOM_WANTED).state["checkpoint"]
    parked = thread.say("yes").state["checkpoint"]
    assert thread.asks == [{"requests": ["R-1"]}] and scratch.books.bookings()[-1].status == "held"

    assert "approved" in thread.resume("please").asks[0]["problem"]
    assert "at most ฿1,800" in thread.resume({"approved": True, "amount": 9000}).asks[0]["problem"]
    assert not thread.resume({"approved": False}).asks and scratch.books.bookings()[-1].status == "cancelled"

    # A fork at the interrupt asks afresh, and is not given the old answers.
    assert thread.run(checkpoint=parked).asks == [{"requests": ["R-1"]}]
    thread.resume({"approved": True, "amount": 1500})
    booking = scratch.books.bookings()[-1]
    assert (booking.status, booking.total) == ("confirmed", 1500) and booking.reference in thread.reply

    # A fork before the yes finds the booking that was made, and makes no second one.
    assert booking.reference in thread.run(input={"message": "yes"}, checkpoint=quoted).reply
    assert scratch.books.bookings()[-1] == booking and not thread.asks

    anna = Thread(client).say("Can I have ฿2,000 back?", guest=ANNA)
    assert anna.say("What time is breakfast?").asks == [{"requests": ["R-2"]}]
    anna.resume({"approved": True})
    assert [refund.amount for refund in scratch.books.refunds()] == [2000]
    with pytest.raises(Exception, match="The message is empty"):
        anna.say(" ")

    assert desk.version() == untouched and "Bo" not in [each.name for each in scratch.conversations.guests()]
    assert select.select([proxy], [], [], 0)[0] == []


def test_the_scratch_home_gets_the_owners_files_afresh_and_no_database(own_desk, settings, tmp_path):
    from guesthouse.desk.studio import scratch_settings
    from guesthouse.domain.errors import DeskError

    scratch = tmp_path / "scratch"
    scratch_settings(settings, scratch)
    (settings.home / "guides" / "food.toml").unlink()
    assert scratch_settings(settings, scratch).home == scratch
    copied = {path.relative_to(scratch) for path in scratch.rglob("*") if path.is_file()}
    assert copied == {path.relative_to(settings.home) for path in settings.home.rglob("*.toml")}
    with pytest.raises(DeskError, match="scratch home"):
        scratch_settings(settings, settings.home)
    assert (settings.home / "house.toml").exists()
