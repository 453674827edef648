"""Runs commands in this process, on the test's own home."""

import io
import json
import sys
from dataclasses import dataclass

import pytest

from guesthouse.cli import main
from tests.conftest import ANNA


@dataclass
class Ran:
    status: int
    out: str
    err: str


class Terminal:
    def __init__(self, capsys, monkeypatch):
        self._capsys, self._monkeypatch = capsys, monkeypatch

    def run(self, *arguments, stdin=b""):
        self._monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        return Ran(main([str(each) for each in arguments]), *self._capsys.readouterr())

    def text(self, *arguments):
        ran = self.run(*arguments)
        assert ran.status == 0, ran.err
        return ran.out

    def json(self, *arguments):
        return json.loads(self.text(*arguments, "--json"))

    def refusal(self, *arguments):
        """Its one line."""
        ran = self.run(*arguments)
        assert (ran.status, ran.out, ran.err.count("\n")) == (1, "", 1), ran
        return ran.err

    def misuse(self, *arguments):
        ran = self.run(*arguments)
        assert (ran.status, ran.out) == (2, ""), ran
        return ran.err


@pytest.fixture
def cli(capsys, monkeypatch, shared_readers):
    return Terminal(capsys, monkeypatch)


@pytest.fixture
def asked(cli):
    """The turn in which Anna asks for ฿2,000 back. It waits as R-1."""
    turn = cli.json("say", ANNA, "I want a refund of 2000 baht")
    assert turn["waiting"] == ["R-1"]
    return turn
