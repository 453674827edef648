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
