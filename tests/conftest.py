"""Fixtures for every test. No test touches the user's own home, Ollama or channels."""

import gc
import os
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import count

import pytest

from guesthouse.settings import LANGSMITH_SWITCHES, SAMPLE_HOUSE, Settings
from guesthouse.store.bookings import Bookings
from tests.fake_ollama import MODEL, FakeOllama
from tests.postgres import ADDRESS, NO_SERVER, Databases

NOW = "2027-03-10T15:00"  # A Wednesday.
ANNA = "Anna Keller (sample)"  # GH-1041, room 3, 9-12 March, ฿2,700 paid.
CACHE = Settings.from_environment().cache


def pytest_configure(config):
    # As in the program. At Python's own threshold, collecting takes a fifth of a TUI test's time.
    gc.set_threshold(50_000)
    os.environ.pop("GUESTHOUSE_DATABASE", None)
    if not config.option.file_or_dir and not config.option.markexpr:
        config.option.markexpr = "not slow"


def pytest_xdist_auto_num_workers(config):
    """Each worker loads an encoder and readers of its own, which only a whole run repays."""
    return 0 if config.option.file_or_dir or config.option.keyword else min(os.cpu_count() or 1, 4)


@pytest.fixture(autouse=True)
def _own_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("GUESTHOUSE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("GUESTHOUSE_CACHE", str(CACHE))
    monkeypatch.setenv("GUESTHOUSE_MODEL", "none")
    monkeypatch.setenv("GUESTHOUSE_NOW", NOW)
    tokens = [f"GUESTHOUSE_{channel}_TOKEN" for channel in ("TELEGRAM", "LINE", "WHATSAPP")]
    for switch in (*LANGSMITH_SWITCHES, *tokens):
        monkeypatch.delenv(switch, raising=False)


def next_in_sequence(bookings):
    first = 1041 + bookings._db.value("SELECT coalesce(max(id), 0) FROM bookings")
    return next(f"GH-{number}" for number in count(first) if not bookings.find(f"GH-{number}"))


@pytest.fixture(autouse=True)
def _references(monkeypatch):
    """In place of the random draw, so that a test can name a booking: after the sample's comes GH-1044."""
    monkeypatch.setattr(Bookings, "next_reference", next_in_sequence)


@pytest.fixture(scope="session")
def cache():
    return CACHE


@pytest.fixture(scope="session")
def encoder():
    from guesthouse.embedding.encoder import load_encoder

    return load_encoder(CACHE)


@pytest.fixture(scope="session")
def real_encoder(encoder):
    """For figures that word matching cannot reach. CI must measure them, so there a lack of it fails."""
    if not encoder.semantic:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(encoder.notice)
    return encoder


@pytest.fixture(scope="session")
def house():
    from guesthouse.files.house.folder import load_house

    return load_house(SAMPLE_HOUSE)


@pytest.fixture
def databases():
    with closing(Databases()) as made:
        yield made


@pytest.fixture
def postgres_server():
    if not ADDRESS:
        pytest.skip(NO_SERVER)


@pytest.fixture
def postgres(postgres_server, databases, monkeypatch):
    """The address of a new database, which this test's home uses. Name it before `settings` or a desk."""
    monkeypatch.setenv("GUESTHOUSE_DATABASE", address := databases.new())
    return address


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.slow)])
def either_database(request):
    """Runs a test on each. It gives the Postgres address, or None."""
    return request.getfixturevalue("postgres") if request.param == "postgres" else None


@pytest.fixture
def settings():
    return Settings.from_environment()


@pytest.fixture
def shared_readers(encoder, monkeypatch):
    """Desks in this process use one encoder, and the readers that an earlier desk built."""
    from tests.readers import share_readers

    share_readers(monkeypatch.setattr, encoder)


@pytest.fixture
def open_desk(settings, shared_readers):
    """Opens desks on this test's home, with any settings changed, and closes them afterwards."""
    from guesthouse.desk.desk import Desk

    with ExitStack() as opened:
        yield lambda **changes: opened.enter_context(Desk(replace(settings, **changes)))


@pytest.fixture
def desk(open_desk):
    """The sample house, with its sample guests and no chat model."""
    return open_desk()


@pytest.fixture
def ollama(request):
    """A scripted Ollama. Until a test sets its `reply`, that is the `MODEL_REPLY` of the test's file."""
    with FakeOllama(getattr(request.module, "MODEL_REPLY", "Hello there.")) as server:
        yield server


@pytest.fixture
def model_desk(open_desk, ollama):
    """The sample house, with the scripted Ollama's model."""
    return open_desk(model=MODEL, ollama_host=ollama.host)


@pytest.fixture
def own_desk(open_desk, settings):
    """The sample's files as the owner's own: the same rooms, with no guests or bookings."""
    from guesthouse.files.house.folder import copy_sample_house

    copy_sample_house(settings.home)
    return open_desk()
