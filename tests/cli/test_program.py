"""What holds for every command. Some of it shows only in a real process."""

import json
import logging
import os
import re
import signal
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from types import SimpleNamespace

import click
import pytest

from guesthouse import settings as settings_module
from guesthouse.cli import root
from tests.conftest import ANNA
from tests.fake_ollama import MODEL, PATIENCE, FakeOllama, Reply

PROGRAM = (sys.executable, "-m", "guesthouse")
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
SECRET = "my passport number"


def commands(group=root, path=""):
    for name, command in group.commands.items():
        if isinstance(command, click.Group):
            yield from commands(command, f"{name} ")
        else:
            yield path + name, command


def test_the_manual_names_every_command_option_and_setting():
    manual = (Path(__file__).parents[2] / "docs" / "commands.md").read_text(encoding="utf-8")
    everywhere = manual.partition("\n## ")[0]
    for name, command in commands():
        rows = " ".join(line for line in manual.splitlines() if re.match(rf"\| `{name}[ `]", line))
        assert rows, name
        for option in (param.opts[0] for param in command.params if isinstance(param, click.Option)):
            assert re.search(rf"{option}(?![\w-])", rows + everywhere), (name, option)
    source = Path(settings_module.__file__).read_text(encoding="utf-8")
    for variable in re.findall(r'"([A-Z]+_[A-Z_]+)"', source):
        assert f"`{variable}`" in manual


def test_help_lists_every_command_and_the_version_is_the_packages(cli):
    assert re.findall(r"^  ([a-z]+)  ", cli.text("--help"), re.MULTILINE) == list(root.commands)
    assert cli.text("--version") == f"guesthouse {version('guesthouse')}\n"
    assert "No such command" in cli.misuse("dance")


@pytest.mark.parametrize("command", ["--help", "inbox", "ledger"])
def test_quick_commands_load_nothing_heavy(command):
    code = f"import sys, guesthouse.cli; assert guesthouse.cli.main([{command!r}]) == 0; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], check=True, capture_output=True).stdout.decode()
    heavy = {"langgraph", "langchain_core", "numpy", "textual", "ctranslate2", "httpx", "tomlkit"}
    assert not {*heavy, "guesthouse.embedding.encoder"} & set(loaded.splitlines()[-1].split())


def test_a_command_loads_no_other_commands_module():
    code = "import sys, guesthouse.cli; guesthouse.cli.main(['inbox']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], check=True, capture_output=True).stdout.decode()
    ours = {name.removeprefix("guesthouse.cli.") for name in loaded.split() if "guesthouse.cli." in name}
    assert ours == {"common", "out", "conversations"}


def test_the_bare_command_needs_a_terminal(cli):
    assert "needs a terminal" in cli.refusal()


def test_the_bare_command_hands_an_open_desk_to_the_tui(monkeypatch):
    opened = []
    monkeypatch.setitem(sys.modules, "guesthouse.tui.app", SimpleNamespace(run=opened.append))
    for stream in ("stdin", "stdout"):
        monkeypatch.setattr(sys, stream, SimpleNamespace(isatty=lambda: True))
    root.main(["--model", "tiny"], standalone_mode=False)
    assert [desk.settings.model for desk in opened] == ["tiny"]


@pytest.mark.parametrize("variable", ["GUESTHOUSE_MODEL_SECONDS", "GUESTHOUSE_NOW"])
def test_a_bad_setting_is_named_and_help_still_works(cli, monkeypatch, variable):
    monkeypatch.setenv(variable, "soon")
    assert variable in cli.refusal("inbox")
    assert cli.run("doctor").status == 1
    assert "Usage" in cli.text("inbox", "--help")


def test_an_unexpected_error_is_one_line_and_its_log_quotes_nobody(cli, settings, monkeypatch):
    def fail(_):
        logging.getLogger("library").warning("Saw %s", SECRET)
        raise KeyError(SECRET) from ValueError(SECRET)

    log = settings.home / "guesthouse.log"
    cli.text("inbox")
    assert not log.exists()
    monkeypatch.setattr("guesthouse.desk.inbox.Inbox.items", fail)
    line = cli.refusal("inbox")
    assert str(log) in line and SECRET not in line + log.read_text()
    assert all(word in log.read_text() for word in ("KeyError", "ValueError", "in fail", "library"))
    assert log.stat().st_mode & 0o777 == 0o600

    log.write_bytes(b"x" * 10**6)
    cli.refusal("inbox")
    assert log.stat().st_size < 10**4


def test_nothing_printed_can_act_on_the_terminal(cli):
    name = "B\x1b]0;title\x07o\x1b[2J\x9b\u202e"
    runs = [
        ("say", name, "hi\x1b[31m\x08"),
        ("guests",),
        ("transcript", name),
        ("inbox", name),
        ("show", name),
    ]
    printed = "".join(ran.out + ran.err for ran in (cli.run(*each) for each in runs))
    assert "Bo" in printed and printed.replace("\n", "").isprintable()


def test_a_terminal_without_thai_gets_whole_json_and_readable_text(cli):
    def run(*flags):
        environment = os.environ | {"PYTHONIOENCODING": "ascii"}
        return subprocess.run([*PROGRAM, "ledger", *flags], env=environment, check=True, **PIPES).stdout

    assert json.loads(run("--json").decode("ascii")) == cli.json("ledger")
    assert ANNA in run().decode("ascii")


def test_a_closed_pipe_ends_the_command_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    ran = subprocess.run([*PROGRAM, "ledger"], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (ran.returncode, ran.stderr) == (1, b"")


@pytest.mark.slow
def test_jsonl_flushes_each_turn_and_ctrl_c_loses_no_message(cli, monkeypatch):
    question = "How do we get in from the airport, and what should we eat?"
    with FakeOllama(Reply("Take", then="stall")) as ollama:
        monkeypatch.setenv("OLLAMA_HOST", ollama.host)
        monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
        # A shell's background job, such as this test run may be, hands down an ignored SIGINT.
        code = (
            "import signal; signal.signal(2, signal.default_int_handler); "
            "from guesthouse.__main__ import run; raise SystemExit(run())"
        )
        with subprocess.Popen(
            [sys.executable, "-c", code, "say", "--jsonl", "--model", MODEL], **PIPES
        ) as process:
            try:
                for text in ("When is breakfast?", question):
                    process.stdin.write(json.dumps({"guest": "Bo", "text": text}).encode() + b"\n")
                process.stdin.flush()
                assert json.loads(process.stdout.readline())["routes"] == ["house"]
                ollama.wait_for_requests(2)
                process.send_signal(signal.SIGINT)
                _, errors = process.communicate(timeout=PATIENCE)
            finally:
                process.kill()
    assert process.returncode == 130 and errors.strip().startswith(b"Stopped") and b"Traceback" not in errors
    said = cli.json("transcript", "Bo")
    assert [each["role"] for each in said] == ["guest", "assistant"] * 2 and said[2]["text"] == question
