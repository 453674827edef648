import pytest

from tests.fake_ollama import MODEL, FakeOllama


def restate(request):
    """A model that does as it is asked."""
    return request.user.partition("Facts: ")[2].split("\n")[0]


@pytest.fixture
def ollama():
    with FakeOllama(restate) as server:
        yield server


@pytest.fixture
def model_desk(open_desk, ollama):
    return open_desk(model=MODEL, ollama_host=ollama.host)


@pytest.fixture(scope="session")
def _built():
    return {}


@pytest.fixture(autouse=True)
def _readers_built_once(_built, monkeypatch):
    """Building them is most of a short test's time, and nothing that the screen has a part in."""
    from guesthouse.desk import engine

    def once(build):
        def built(encoder, guides, *rest):
            key = build, id(encoder), repr(guides)
            if key not in _built:
                _built[key] = build(encoder, guides, *rest)
            return _built[key]

        return built

    for name in ("Router", "FactFinder"):
        monkeypatch.setattr(engine, name, once(getattr(engine, name)))
