"""Finds Ollama and picks a model. Importing this loads no model library and no HTTP client."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from ipaddress import ip_address
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from guesthouse.domain.text import one_line
from guesthouse.llm import model
from guesthouse.llm.model import LONGEST_QUOTE, ModelError

if TYPE_CHECKING:
    import httpx

DEFAULT_MODEL = "qwen2.5:14b"
TIMEOUT_SECONDS = 3.0

_OLLAMA_PORT = 11434
_CLOUD = "runs in the cloud, which would send guests' words off this machine"
_SCHEME_PORTS = {"http": 80, "https": 443}


def server_url(host: str | None) -> str:
    """The address that a value of OLLAMA_HOST stands for. Raises ModelError if it is malformed."""
    text = (host or "").strip().strip("\"'").strip()
    scheme, separator, rest = text.partition("://")
    try:
        if separator:
            return _url(scheme.lower(), rest, _SCHEME_PORTS[scheme.lower()])
        return _url("http", text, _OLLAMA_PORT)
    except (KeyError, ValueError):
        raise ModelError(
            f'OLLAMA_HOST is "{one_line(text, LONGEST_QUOTE)}", which is not an address. '
            f"Write it like 127.0.0.1:{_OLLAMA_PORT}, or unset it."
        ) from None


def _url(scheme: str, rest: str, default_port: int) -> str:
    if re.search(r"\s", rest) or not rest.isprintable():
        raise ValueError(rest)
    if re.fullmatch(r"[0-9a-fA-F]*(:[0-9a-fA-F]*){2,}", rest):
        rest = f"[{rest}]"
    parts = urlsplit(f"//{rest}")
    name = parts.hostname or "127.0.0.1"
    # An address that means "listen everywhere" cannot be connected to on every system.
    if ":" in name:
        name = "[::1]" if ip_address(name).is_unspecified else f"[{name}]"
    elif name == "0.0.0.0":
        name = "127.0.0.1"
    elif re.fullmatch(r"[\d.]+", name):
        ip_address(name)
    elif not re.fullmatch(rb"[\w.-]+", name.encode("idna")):
        raise ValueError(name)
    return f"{scheme}://{name}:{parts.port or default_port}/{parts.path.strip('/')}".rstrip("/")


def remote_notice(host: str | None) -> str | None:
    url = server_url(host)
    here = re.fullmatch(r"localhost|::1|127\.[\d.]+", urlsplit(url).hostname or "")
    return None if here else f"Guests' words are sent to {url}, as OLLAMA_HOST is not this machine."


def is_none(wanted: str | None) -> bool:
    return (wanted or "").strip().lower() == "none"


def is_loaded(name: str, host: str | None) -> bool:
    """Whether the server says that the model is in memory."""
    with suppress(ModelError), _server(host, TIMEOUT_SECONDS) as client:
        return any(each["name"] == name for each in client.get("/api/ps").json()["models"])
    return False


def installed_models(host: str | None) -> list[str]:
    """The chat models that run on the server itself, newest first. Raises ModelError."""
    with _server(host, TIMEOUT_SECONDS) as client:
        return _Models(client).usable()


def choose_model(
    wanted: str | None, host: str | None, thinkers: Collection[str] = (), seconds: float | None = None
) -> str:
    """The wanted model, or else the best there is, but none of those that only think. Raises ModelError."""
    with _server(host, seconds or TIMEOUT_SECONDS) as client:
        models, wanted = _Models(client, thinkers), (wanted or "").strip()
        return models.named(wanted) if wanted else models.best()


def _same(one: str, other: str) -> bool:
    return one.lower().removesuffix(":latest") == other.lower().removesuffix(":latest")


class _Models:
    """The models that a server lists. Details cost a request each, so they are fetched on demand."""

    def __init__(self, client: "httpx.Client", thinkers: Collection[str] = ()) -> None:
        self._client, self._thinkers = client, thinkers
        listed = client.get("/api/tags").json()
        if problem := listed.get("error"):
            raise model.reported(str(problem))
        self._entries: dict[str, dict[str, Any]] = {entry["name"]: entry for entry in listed["models"] or ()}

    def usable(self) -> list[str]:
        return [name for name in self._entries if self._objection(name) is None]

    def named(self, wanted: str) -> str:
        name = next((name for name in self._entries if _same(name, wanted)), None)
        if objection := _CLOUD if _is_cloud(wanted, {}) else name and self._objection(name):
            raise ModelError(f"{wanted} {objection}. Choose another, such as `ollama pull {DEFAULT_MODEL}`.")
        if name is None:
            raise model.not_installed(wanted)
        return name

    def best(self) -> str:
        """The default, or else the newest. One that can think comes last, as some cannot be told not to."""
        if usable := self.usable():
            thinks = {name: "thinking" in self._entries[name].get("capabilities", ()) for name in usable}
            return min(usable, key=lambda name: (not _same(name, DEFAULT_MODEL), thinks[name]))
        if self._thinkers:
            return self.named(min(self._thinkers))
        raise ModelError(f"Ollama has no local chat model. Get one with `ollama pull {DEFAULT_MODEL}`.")

    def _objection(self, name: str) -> str | None:
        """Why the desk cannot use this model, if it cannot."""
        details = self._entries[name]
        # Asking about a cloud model makes Ollama call the cloud.
        if not _is_cloud(name, details) and "capabilities" not in details:
            details |= self._client.post("/api/show", json={"model": name}).json()
        if _is_cloud(name, details):
            return _CLOUD
        if name in self._thinkers:
            return "only thinks, and gives no answer in the time that a guest can wait"
        if problem := details.get("error"):
            return f"cannot be read by Ollama ({one_line(str(problem), LONGEST_QUOTE)})"
        # An older server lists no capabilities. Only embedding models pool their output.
        pools = any(key.endswith(".pooling_type") for key in details.get("model_info") or ())
        chats = "completion" in details["capabilities"] if "capabilities" in details else not pools
        return None if chats else "is not a chat model"


def _is_cloud(name: str, details: dict[str, Any]) -> bool:
    """Ollama goes by the name, whatever the model's details say."""
    named = name.lower().removesuffix(":latest").endswith(("-cloud", ":cloud"))
    return named or bool(details.get("remote_host") or details.get("remote_model"))


@contextmanager
def _server(host: str | None, seconds: float) -> Iterator["httpx.Client"]:
    import httpx

    def check_key(response: httpx.Response) -> None:
        if response.status_code in (401, 403):
            raise model.unauthorised(url)

    url, key = server_url(host), os.environ.get("OLLAMA_API_KEY")
    try:
        # Without trust_env=False, HTTP_PROXY is used even for loopback.
        verify = httpx.create_ssl_context() if url.startswith("https") else False
        with httpx.Client(base_url=url, timeout=seconds, trust_env=False, verify=verify) as client:
            client.headers.update({"Authorization": f"Bearer {key}"} if key else {})
            client.event_hooks = {"response": [check_key]}
            yield client
    except (httpx.HTTPError, httpx.InvalidURL, OSError) as error:
        raise model.unreachable(url) from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise model.not_ollama(url) from error
