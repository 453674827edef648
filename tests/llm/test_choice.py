import socket
import subprocess
import sys

import pytest
from ollama._client import _parse_host

from guesthouse.llm import choice
from guesthouse.llm.choice import choose_model, installed_models, remote_notice, server_url
from guesthouse.llm.keeper import ModelKeeper
from guesthouse.llm.model import ModelError
from tests.fake_ollama import HTML, FakeOllama, Model, Page, refusing_host

EMBEDDER = Model("embedder:latest", capabilities=("embedding",))
CLOUD = Model("giant:120b-cloud", cloud=True)
THINKER = Model("thinker:20b", capabilities=("completion", "thinking"))
BROKEN = Model("broken:1b", show=Page('{"error": "missing blob"}', 500))


def why_no_model(wanted, host):
    with pytest.raises(ModelError) as caught:
        choose_model(wanted, host)
    return str(caught.value)


@pytest.mark.parametrize("scheme", ["", "http://", "https://"])
@pytest.mark.parametrize("name", ["192.0.2.4", "desk", "Front_Desk.example", "[2001:db8::1]", "me:pw@desk"])
def test_a_host_means_what_it_means_to_ollamas_own_client(scheme, name):
    for rest in ("", "/", ":8080", ":8080/", "/ollama", ":8080/a/b/"):
        assert server_url(scheme + name + rest) == _parse_host(scheme + name + rest)


@pytest.mark.parametrize(
    ("host", "url"),
    [
        (None, "http://127.0.0.1:11434"),
        ("", "http://127.0.0.1:11434"),
        (":8080", "http://127.0.0.1:8080"),
        (' "desk:8080" ', "http://desk:8080"),
        ("HTTPS://desk", "https://desk:443"),
        ("::1", "http://[::1]:11434"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        ("[::]:8080", "http://[::1]:8080"),
    ],
)
def test_short_and_listening_forms_of_a_host_are_understood(host, url):
    assert server_url(host) == url


@pytest.mark.parametrize(
    "host",
    ["desk:port", "desk:99999", "ftp://desk", "[::1", "my desk", "a\nb", "a..b", "1.2.3.999", "a,b", ":::"],
)
def test_a_malformed_host_is_one_clear_line(host):
    with pytest.raises(ModelError, match=r"OLLAMA_HOST is .* not an address") as caught:
        server_url(host)
    assert why_no_model(None, host) == str(caught.value)


def test_only_local_chat_models_count_as_installed():
    with FakeOllama(models=[EMBEDDER, "small:1b", CLOUD, BROKEN, "other:latest"]) as ollama:
        assert installed_models(ollama.host) == ["small:1b", "other:latest"]


def test_an_older_server_that_lists_no_capabilities_is_understood():
    chat = Model("chat:1b", show=Page('{"model_info": {"llama.context_length": 8192}}'))
    embedder = Model("embedder:1b", show=Page('{"model_info": {"bert.pooling_type": 1}}'))
    with FakeOllama(models=[embedder, chat]) as ollama:
        assert installed_models(ollama.host) == ["chat:1b"]


@pytest.mark.parametrize("wanted", ["none", " None"])
def test_none_means_no_model_and_no_request(ollama, wanted):
    keeper = ModelKeeper(wanted, ollama.host, lambda: ("", ()))
    assert (keeper.for_turn(), keeper.notice, ollama.paths) == (None, None, [])


@pytest.mark.parametrize(
    ("wanted", "models", "chosen"),
    [
        (None, ["small:1b", "qwen2.5:14b"], "qwen2.5:14b"),
        (None, [CLOUD, EMBEDDER, "small:1b", "older:1b"], "small:1b"),
        (None, ["big:cloud", "big:9b-cloud", THINKER, "small:1b"], "small:1b"),
        (None, [THINKER], THINKER.name),
        ("small:1b", ["qwen2.5:14b", "small:1b"], "small:1b"),
        ("small", ["small:1b", "small:latest"], "small:latest"),
        ("Small:latest", ["small:latest"], "small:latest"),
    ],
)
def test_the_wanted_model_comes_first_then_the_default_then_any_other(wanted, models, chosen):
    with FakeOllama(models=models) as ollama:
        assert choose_model(wanted, ollama.host) == chosen


@pytest.mark.parametrize(
    ("wanted", "models", "notice"),
    [
        (None, [], "`ollama pull qwen2.5:14b`"),
        (None, [CLOUD, EMBEDDER], "`ollama pull qwen2.5:14b`"),
        ("small", ["small:1b", "qwen2.5:14b"], "`ollama pull small`"),
        ("embedder", [EMBEDDER], "not a chat model"),
        (CLOUD.name, [CLOUD], "off this machine"),
        ("big:cloud", ["big:cloud"], "off this machine"),
        ("big:9b-cloud", [], "off this machine"),
        (BROKEN.name, [BROKEN], "missing blob"),
    ],
)
def test_without_a_usable_model_the_notice_says_why(wanted, models, notice):
    with FakeOllama(models=models) as ollama:
        assert notice in why_no_model(wanted, ollama.host)


def test_a_server_that_is_down_gives_a_notice():
    with refusing_host() as host:
        with pytest.raises(ModelError, match="`ollama serve`") as caught:
            installed_models(host)
        assert why_no_model("small", host) == str(caught.value)


def test_a_refusal_names_the_key():
    with FakeOllama() as ollama:
        ollama.page = Page("", 401)
        assert "OLLAMA_API_KEY" in why_no_model(None, ollama.host)


def test_only_a_host_on_another_machine_gets_a_notice():
    assert not any(map(remote_notice, [None, "localhost:8080", "::1", "0.0.0.0", "127.0.1.1"]))
    assert all(host in remote_notice(host) for host in ["192.0.2.4", "desk", "127.0.0.1.example"])


def test_a_silent_server_is_given_up_on(monkeypatch):
    monkeypatch.setattr(choice, "TIMEOUT_SECONDS", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        assert "does not answer" in why_no_model(None, f"127.0.0.1:{silent.getsockname()[1]}")


@pytest.mark.parametrize(
    "page",
    [HTML, Page("", 502), Page("[]"), Page("{}"), Page('{"models": [1]}'), Page('{"models": [{"name": 1}]}')],
)
def test_another_kind_of_server_is_not_taken_for_ollama(page):
    with FakeOllama() as ollama:
        ollama.page = page
        assert "is not Ollama" in why_no_model(None, ollama.host)


def test_the_list_is_fetched_through_no_proxy(monkeypatch):
    with FakeOllama(models=["small:1b"]) as ollama, FakeOllama() as proxy:
        monkeypatch.setenv("http_proxy", f"http://{proxy.host}")
        for variable in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(variable, raising=False)
        assert installed_models(ollama.host) == ["small:1b"]
    assert proxy.paths == []


def test_choosing_no_model_loads_no_heavy_library():
    script = (
        "import sys; from guesthouse.llm.keeper import ModelKeeper; ModelKeeper('none', None, tuple).look(); "
        "print(sorted({'httpx', 'ollama', 'langchain_core'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
