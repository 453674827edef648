"""Fixtures for every test. No test touches the user's own home or Ollama."""

import pytest

from guesthouse.settings import SAMPLE_HOUSE, Settings

NOW = "2027-03-10T15:00"  # A Wednesday.
CACHE = Settings.from_environment().cache


@pytest.fixture(autouse=True)
def _own_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("GUESTHOUSE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("GUESTHOUSE_CACHE", str(CACHE))
    monkeypatch.setenv("GUESTHOUSE_MODEL", "none")
    monkeypatch.setenv("GUESTHOUSE_NOW", NOW)
    for tracing in ("LANGSMITH_TRACING", "LANGCHAIN_TRACING_V2"):
        monkeypatch.delenv(tracing, raising=False)


@pytest.fixture(scope="session")
def cache():
    return CACHE


@pytest.fixture(scope="session")
def encoder():
    from guesthouse.language.encoder import load_encoder

    return load_encoder(CACHE)


@pytest.fixture(scope="session")
def house():
    from guesthouse.files.house import load_house

    return load_house(SAMPLE_HOUSE)
