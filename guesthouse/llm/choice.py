"""Finds Ollama and picks a model. Importing this loads no model library and no HTTP client."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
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


def installed_models(host: str | None) -> list[str]:
    """The chat models that run on the server itself, newest first. Raises ModelError."""
    with _shelf(host) as shelf:
        return [name for name in shelf.names if shelf.objection(name) is None]


def choose_model(wanted: str | None, host: str | None) -> ModelChoice:
    """The wanted model; with no wish, the default or else any chat model. Never raises."""
    wanted = (wanted or "").strip()
    if wanted.lower() == "none":
        return ModelChoice(None, None)
    try:
        with _shelf(host) as shelf:
            return ModelChoice(_wanted(shelf, wanted) if wanted else _best(shelf), None)
    except ModelError as error:
        return ModelChoice(None, str(error))


def _wanted(shelf: "_Shelf", wanted: str) -> str:
    name = next((name for name in shelf.names if _same(name, wanted)), None)
    if name is None:
        raise failures.not_installed(wanted)
    if objection := shelf.objection(name):
        raise ModelError(f"{name} {objection}. Choose another, such as `ollama pull {DEFAULT_MODEL}`.")
    return name


def _best(shelf: "_Shelf") -> str:
    for name in sorted(shelf.names, key=lambda name: not _same(name, DEFAULT_MODEL)):
        if shelf.objection(name) is None:
            return name
    raise ModelError(f"Ollama has no local chat model. Get one with `ollama pull {DEFAULT_MODEL}`.")


def _same(one: str, other: str) -> bool:
    return one.lower().removesuffix(":latest") == other.lower().removesuffix(":latest")


class _Shelf:
    """The models that a server lists. Details cost a request each, so they are fetched on demand."""

    def __init__(self, client: "httpx.Client") -> None:
        self._client = client
        listed = client.get("/api/tags").json()
        if problem := listed.get("error"):
            raise failures.reported(str(problem))
        self._entries: dict[str, dict[str, Any]] = {entry["name"]: entry for entry in listed["models"] or ()}
        self.names = list(self._entries)

    def objection(self, name: str) -> str | None:
        """Why the desk cannot use this model, if it cannot."""
        facts = self._entries[name]
        # Asking about a cloud model makes Ollama call the cloud.
        if not _hosted(facts) and "capabilities" not in facts:
            facts = facts | self._client.post("/api/show", json={"model": name}).json()
        if _hosted(facts):
            return "runs in the cloud, which would send guests' words off this machine"
        if problem := facts.get("error"):
            return f"cannot be read by Ollama ({one_line(str(problem), failures.LONGEST_QUOTE)})"
        return None if _chats(facts) else "is not a chat model"


def _hosted(facts: dict[str, Any]) -> bool:
    return bool(facts.get("remote_host") or facts.get("remote_model"))


def _chats(facts: dict[str, Any]) -> bool:
    if "capabilities" in facts:
        return "completion" in facts["capabilities"]
    # An older server lists no capabilities. Only embedding models pool their output.
    return not any(key.endswith(".pooling_type") for key in facts.get("model_info") or ())


@contextmanager
def _shelf(host: str | None) -> Iterator[_Shelf]:
    import httpx

    url = server_url(host)
    try:
        # Without trust_env=False, HTTP_PROXY is used even for loopback.
        verify = httpx.create_ssl_context() if url.startswith("https") else False
        with httpx.Client(base_url=url, timeout=TIMEOUT_SECONDS, trust_env=False, verify=verify) as client:
            yield _Shelf(client)
    except (httpx.HTTPError, httpx.InvalidURL, OSError) as error:
        raise failures.unreachable(url) from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise failures.not_ollama(url) from error
