import pytest


def restate(request):
    """A model that does as it is asked."""
    return request.user.partition("Facts: ")[2].split("\n")[0]


@pytest.fixture
def ollama(ollama):
    ollama.reply = restate
    return ollama
