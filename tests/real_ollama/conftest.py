"""Tests against a real server, which `bash .ci/real-ollama` sets up. To use one of your own:

GUESTHOUSE_TEST_OLLAMA=HOST:PORT GUESTHOUSE_TEST_MODEL=NAME uv run pytest tests/real_ollama
"""

import os
from dataclasses import dataclass

import pytest

from guesthouse.llm.choice import choose_model
from guesthouse.llm.model import ModelError
from guesthouse.settings import Settings


@dataclass(frozen=True)
class RealOllama:
    host: str
    model: str


@pytest.fixture(scope="session")
def real_ollama():
    host, wanted = os.environ.get("GUESTHOUSE_TEST_OLLAMA"), os.environ.get("GUESTHOUSE_TEST_MODEL")
    if not host or not wanted:
        pytest.skip("No real Ollama: GUESTHOUSE_TEST_OLLAMA and GUESTHOUSE_TEST_MODEL are not both set.")
    try:
        return RealOllama(host, choose_model(wanted, host))
    except ModelError as error:
        pytest.skip(f"No real Ollama: {error}")


@pytest.fixture
def real_settings(real_ollama, _own_environment, monkeypatch):
    """Settings for a whole desk on the real model, in a scratch home. The environment says the same."""
    monkeypatch.setenv("OLLAMA_HOST", real_ollama.host)
    monkeypatch.setenv("GUESTHOUSE_MODEL", real_ollama.model)
    return Settings.from_environment()


@pytest.fixture
def real_model(real_settings):
    from guesthouse.llm.ollama import OllamaModel

    return OllamaModel(real_settings.model, real_settings.ollama_host)
