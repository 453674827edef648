"""The real `guesthouse serve`, with every channel on."""

import asyncio
import subprocess
import sys
import zipfile
from contextlib import contextmanager

import httpx
import pytest
import segno

from guesthouse.cli import main
from tests.cli.test_tracing import langsmith  # noqa: F401
from tests.serve.test_server import WIFI, until

pytestmark = pytest.mark.slow


@contextmanager
def served(printed, *options):
    """Gives its link. All that it prints is added to `printed` once it has stopped."""
    command = [sys.executable, "-m", "guesthouse", "serve", "--port", "0", *options]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
    ) as process:
        try:
            printed.append(process.stdout.readline())
            yield printed[0].split()[-1]
        finally:
            process.terminate()
            printed.append(process.stdout.read())


def test_it_listens_on_loopback_and_gives_its_link_as_a_qr_code(tmp_path):
    printed = []
    with served(printed, "--qr", tmp_path / "given.png") as link:
        assert httpx.get(f"{link}health", timeout=90).json()["status"] == "ok"
    assert link.startswith("http://127.0.0.1:")
    segno.make_qr(link).save(tmp_path / "expected.png", scale=20)
    assert (tmp_path / "given.png").read_bytes() == (tmp_path / "expected.png").read_bytes()
    assert "█" in printed[1] and "Staff release each reply" in printed[1]


def test_no_token_reaches_a_log_a_trace_an_error_or_a_backup(
    telegram, line, whatsapp, desk, settings, tmp_path, monkeypatch, capsys, request
):
    traced, printed, log = request.getfixturevalue("langsmith"), [], settings.home / "guesthouse.log"
    monkeypatch.setenv("LANGSMITH_TRACING", "true")
    monkeypatch.setenv("GUESTHOUSE_REPLIES", "auto")
    payload = line.written("U1", WIFI)
    secrets = [telegram.token, line.token, whatsapp.token, line.secret, whatsapp.secret, whatsapp.verify]
    secrets.append(payload["events"][0]["replyToken"])

    def quote_the_token(service):
        def deliver(*_, **__):
            raise service.refusal(400, f"Nothing can be sent with {service.token}")

        return deliver

    for service in (telegram, line, whatsapp):
        monkeypatch.setattr(service, "deliver", quote_the_token(service))
    telegram.write(7, WIFI)
    telegram.happen("message", {"of": "an unknown shape"})
    with served(printed) as link, httpx.Client(base_url=link, timeout=90) as client:
        client.get("/whatsapp", params={"hub.mode": "subscribe", "hub.verify_token": whatsapp.verify})
        line.call("", payload, client)
        whatsapp.call("", whatsapp.written("1555", WIFI), client)
        asyncio.run(until(lambda: [each.state for each in desk.outbox.unsent()] == ["failed"] * 3))
        asyncio.run(until(lambda: any(WIFI.encode() in each for each in traced)))
        asyncio.run(until(lambda: log.exists() and b"Cards are not" in log.read_bytes()))

    def output(*commands):
        for command in commands:
            assert main([*command, "--json"]) == 0
        return "".join(capsys.readouterr()).encode()

    desk.upkeep.backup(tmp_path / "backup.zip")
    with zipfile.ZipFile(tmp_path / "backup.zip") as backup:
        backed_up = b"".join(map(backup.read, backup.namelist()))
    # Each with words that must be there, so that none passes by being empty.
    places = {
        "log": (log.read_bytes(), "Nothing can be sent with"),
        "terminal": ("".join(printed).encode(), "Nothing can be sent with"),
        "trace": (output(*(("trace", name) for name, _ in desk.contacts.all())), "classify"),
        "LangSmith": (b"".join(traced), WIFI),
        "errors": (output(["outbox"], ["inbox"], ["doctor"]), "Nothing can be sent with"),
        "backup": (backed_up, "Nothing can be sent with"),
    }
    for place, (content, words) in places.items():
        assert words.encode() in content, place
        assert not [secret for secret in secrets if secret.encode() in content], place
