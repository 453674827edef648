import os
from contextlib import ExitStack
from dataclasses import replace

import pytest

from guesthouse.cli import main
from guesthouse.desk.desk import Desk
from tests.readers import WORDS, share_readers

collect_ignore_glob = [] if os.name == "posix" else ["test_*.py"]


@pytest.fixture
def open_desk(settings, monkeypatch):
    """These desks read messages just as the child processes do."""
    share_readers(monkeypatch.setattr, WORDS)
    with ExitStack() as opened:
        yield lambda **changes: opened.enter_context(Desk(replace(settings, **changes)))


@pytest.fixture
def home(settings):
    return settings.home


@pytest.fixture
def run(open_desk, capsys):
    """Runs a command, and returns its status, stdout and stderr."""
    return lambda *arguments: (main([str(each) for each in arguments]), *capsys.readouterr())
