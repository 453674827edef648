"""Finds Ollama and picks a model. Importing this loads no model library and no HTTP client."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from ipaddress import ip_address
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from guesthouse.domain.text import one_line
from guesthouse.llm import failures
from guesthouse.llm.model import ModelError

if TYPE_CHECKING:
    import httpx

DEFAULT_MODEL = "qwen2.5:14b"
TIMEOUT_SECONDS = 3.0

_OLLAMA_PORT = 11434
_CLOUD = "runs in the cloud, which would send guests' words off this machine"
_SCHEME_PORTS = {"http": 80, "https": 443}


@dataclass(frozen=True)
class ModelChoice:
    name: str | None
    notice: str | None
    """Why there is no model, and how to get one. None with a model, or when none was wanted."""


def server_url(host: str | None) -> str:
    """The address that a value of OLLAMA_HOST stands for. Raises ModelError if it is malformed."""
    text = (host or "").strip().strip("\"'").strip()
    scheme, separator, rest = text.partition("://")
    try:
        if separator:
            scheme = scheme.lower()
            return _url(scheme, rest, _SCHEME_PORTS[scheme])
        return _url("http", text, _OLLAMA_PORT)
    except (KeyError, ValueError):
        raise ModelError(
            f'OLLAMA_HOST is "{one_line(text, failures.LONGEST_QUOTE)}", which is not an address. '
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
        models = _Models(client)
        return [name for name in models.names if models.objection(name) is None]


def choose_model(
    wanted: str | None, host: str | None, thinkers: Collection[str] = (), seconds: float | None = None
) -> ModelChoice:
    """The wanted model, or else the best there is, but none of those that only think. Never raises."""
    if is_none(wanted):
        return ModelChoice(None, None)
    try:
        with _server(host, seconds or TIMEOUT_SECONDS) as client:
            models, wanted = _Models(client, thinkers), (wanted or "").strip()
            return ModelChoice(_wanted(models, wanted) if wanted else _best(models), None)
    except ModelError as error:
        return ModelChoice(None, str(error))


def _wanted(models: "_Models", wanted: str) -> str:
    name = next((name for name in models.names if _same(name, wanted)), None)
    if objection := _CLOUD if _is_cloud(wanted, {}) else name and models.objection(name):
        raise ModelError(f"{wanted} {objection}. Choose another, such as `ollama pull {DEFAULT_MODEL}`.")
    if name is None:
        raise failures.not_installed(wanted)
    return name


def _best(models: "_Models") -> str:
    """The default, or else the newest. One that can think comes last, since some cannot be told not to."""
    if usable := [name for name in models.names if models.objection(name) is None]:
        return min(usable, key=lambda name: (not _same(name, DEFAULT_MODEL), models.can_think(name)))
    if models.thinkers:
        return _wanted(models, min(models.thinkers))
    raise ModelError(f"Ollama has no local chat model. Get one with `ollama pull {DEFAULT_MODEL}`.")


def _same(one: str, other: str) -> bool:
    return one.lower().removesuffix(":latest") == other.lower().removesuffix(":latest")


class _Models:
    """The models that a server lists. Details cost a request each, so they are fetched on demand."""

    def __init__(self, client: "httpx.Client", thinkers: Collection[str] = ()) -> None:
        self._client, self.thinkers = client, thinkers
        listed = client.get("/api/tags").json()
        if problem := listed.get("error"):
            raise failures.reported(str(problem))
        self._entries: dict[str, dict[str, Any]] = {entry["name"]: entry for entry in listed["models"] or ()}
        self.names = list(self._entries)

    def objection(self, name: str) -> str | None:
        """Why the desk cannot use this model, if it cannot."""
        facts = self._entries[name]
        # Asking about a cloud model makes Ollama call the cloud.
        if not _is_cloud(name, facts) and "capabilities" not in facts:
            facts |= self._client.post("/api/show", json={"model": name}).json()
        if _is_cloud(name, facts):
            return _CLOUD
        if name in self.thinkers:
            return "only thinks, and gives no answer in the time that a guest can wait"
        if problem := facts.get("error"):
            return f"cannot be read by Ollama ({one_line(str(problem), failures.LONGEST_QUOTE)})"
        return None if _chats(facts) else "is not a chat model"

    def can_think(self, name: str) -> bool:
        return "thinking" in self._entries[name].get("capabilities", ())


def _is_cloud(name: str, facts: dict[str, Any]) -> bool:
    """Ollama goes by the name, whatever the model's details say."""
    named = name.lower().removesuffix(":latest").endswith(("-cloud", ":cloud"))
    return named or bool(facts.get("remote_host") or facts.get("remote_model"))


def _chats(facts: dict[str, Any]) -> bool:
    if "capabilities" in facts:
        return "completion" in facts["capabilities"]
    # An older server lists no capabilities. Only embedding models pool their output.
    return not any(key.endswith(".pooling_type") for key in facts.get("model_info") or ())


@contextmanager
def _server(host: str | None, seconds: float) -> Iterator["httpx.Client"]:
    import httpx

    def check_key(response: httpx.Response) -> None:
        if response.status_code in (401, 403):
            raise failures.unauthorised(url)

    url, key = server_url(host), os.environ.get("OLLAMA_API_KEY")
    try:
        # Without trust_env=False, HTTP_PROXY is used even for loopback.
        verify = httpx.create_ssl_context() if url.startswith("https") else False
        with httpx.Client(base_url=url, timeout=seconds, trust_env=False, verify=verify) as client:
            client.headers.update({"Authorization": f"Bearer {key}"} if key else {})
            client.event_hooks = {"response": [check_key]}
            yield client
    except (httpx.HTTPError, httpx.InvalidURL, OSError) as error:
        raise failures.unreachable(url) from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise failures.not_ollama(url) from error
