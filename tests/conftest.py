"""Fixtures for every test. No test touches the user's own home or Ollama."""

from contextlib import ExitStack
from dataclasses import replace

import pytest

from guesthouse.settings import LANGSMITH_SWITCHES, SAMPLE_HOUSE, Settings

NOW = "2027-03-10T15:00"  # A Wednesday.
ANNA = "Anna Keller (sample)"  # GH-1041, room 3, 9-12 March, ฿2,700 paid.
CACHE = Settings.from_environment().cache


@pytest.fixture(autouse=True)
def _own_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("GUESTHOUSE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("GUESTHOUSE_CACHE", str(CACHE))
    monkeypatch.setenv("GUESTHOUSE_MODEL", "none")
    monkeypatch.setenv("GUESTHOUSE_NOW", NOW)
    for tracing in LANGSMITH_SWITCHES:
        monkeypatch.delenv(tracing, raising=False)


@pytest.fixture(scope="session")
def cache():
    return CACHE


@pytest.fixture(scope="session")
def encoder():
    from guesthouse.embedding.encoder import load_encoder

    return load_encoder(CACHE)


@pytest.fixture(scope="session")
def house():
    from guesthouse.files.house.folder import load_house

    return load_house(SAMPLE_HOUSE)


@pytest.fixture
def settings():
    return Settings.from_environment()


@pytest.fixture
def open_desk(settings, encoder, monkeypatch):
    """Opens desks on this test's home, with any settings changed, and closes them afterwards."""
    from guesthouse.desk.desk import Desk

    monkeypatch.setattr("guesthouse.desk.engine.load_encoder", lambda *_: encoder)
    with ExitStack() as opened:
        yield lambda **changes: opened.enter_context(Desk(replace(settings, **changes)))


@pytest.fixture
def desk(open_desk):
    """The sample house, with its sample guests and no chat model."""
    return open_desk()


@pytest.fixture
def own_desk(open_desk, settings):
    """The sample's files as the owner's own: the same rooms, with no guests or bookings."""
    from guesthouse.files.house.folder import copy_sample_house

    copy_sample_house(settings.home)
    return open_desk()
