"""Where things live and which model runs, from the environment."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path

from platformdirs import user_cache_path, user_data_path

_PACKAGE = Path(__file__).parent
# A wheel carries data/ inside the package; a checkout keeps it beside the package.
DATA = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent / "data"
SAMPLE_HOUSE = DATA / "house"
STAFF_LANGUAGES = ("en", "th")
"""Each has its file in data/screen."""
_MOST_SECONDS = 600
# LangChain reads these itself, and the first that is set decides.
LANGSMITH_SWITCHES = (
    "LANGSMITH_TRACING_V2",
    "LANGCHAIN_TRACING_V2",
    "LANGSMITH_TRACING",
    "LANGCHAIN_TRACING",
)


@dataclass(frozen=True)
class Account:
    """The house's account with a messaging service. Each field is GUESTHOUSE_CHANNEL_FIELD."""

    channel: str
    token: str = field(repr=False)
    secret: str = field(repr=False)
    verify: str = field(repr=False)
    url: str = field(repr=False)
    phone_id: str
    staff: str


@dataclass(frozen=True)
class PostgresServer:
    """The Postgres server that holds one home's database."""

    home: Path
    address: str = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class Settings:
    home: Path
    """Holds the database and the owner's files."""
    cache: Path
    """Holds the downloaded encoder."""
    server: PostgresServer | None = None
    model: str | None = None
    """An Ollama model, "none" for no model, or None to choose among those installed."""
    ollama_host: str | None = None
    """Any form that Ollama's own client takes."""
    now: str | None = None
    """Fixes the clock, in the house's time zone: 2027-03-10T15:00."""
    model_seconds: float = 45
    """How long one model call may take."""
    language: str | None = None
    """The screen's, or None for the one last chosen there."""
    replies: str = "review"
    """Whether staff release each reply to a channel, or with "auto" it is sent at once."""
    accounts: tuple[Account, ...] = ()
    """The channels whose token is set."""
    tracing_notice: str | None = None
    """Says that LangSmith is on. A shell may have it on for another project, so the owner is always told."""

    @property
    def database(self) -> str | None:
        """The server's address. A copy with another home has none, so no trial meets the real ledger."""
        return self.server.address if self.server and self.server.home == self.home else None

    def at(self, home: Path) -> "Settings":
        """Another home on the same server, if there is one."""
        return replace(self, home=home, server=replace(self.server, home=home) if self.server else None)

    def scratch(self, home: Path) -> "Settings":
        """For a throwaway home. Each is named, so that none leads to the real database or a channel."""
        return Settings(
            home=home,
            cache=self.cache,
            model=self.model,
            ollama_host=self.ollama_host,
            now=self.now,
            model_seconds=self.model_seconds,
        )

    @classmethod
    def from_environment(cls, environment: Mapping[str, str] = os.environ) -> "Settings":
        def folder(variable: str, default: Path) -> Path:
            return Path(environment.get(variable) or default).expanduser().absolute()

        home = folder("GUESTHOUSE_HOME", user_data_path("guesthouse", appauthor=False))
        address = environment.get("GUESTHOUSE_DATABASE", "").strip()
        return cls(
            home=home,
            server=PostgresServer(home, address) if address else None,
            cache=folder("GUESTHOUSE_CACHE", user_cache_path("guesthouse", appauthor=False)),
            model=environment.get("GUESTHOUSE_MODEL") or None,
            ollama_host=environment.get("OLLAMA_HOST") or None,
            now=environment.get("GUESTHOUSE_NOW") or None,
            model_seconds=_seconds(environment.get("GUESTHOUSE_MODEL_SECONDS")) or cls.model_seconds,
            language=_language(environment.get("GUESTHOUSE_LANGUAGE") or None),
            replies=_replies(environment.get("GUESTHOUSE_REPLIES") or cls.replies),
            accounts=_accounts(environment),
            tracing_notice=_tracing_notice(environment),
        )


def _accounts(environment: Mapping[str, str]) -> tuple[Account, ...]:
    def account(channel: str) -> Account:
        variables = (f"GUESTHOUSE_{channel}_{each.name}".upper() for each in fields(Account)[1:])
        return Account(channel, *(environment.get(variable, "").strip() for variable in variables))

    return tuple(each for each in map(account, ("telegram", "line", "whatsapp")) if each.token)


def _tracing_notice(environment: Mapping[str, str]) -> str | None:
    switch = next((name for name in LANGSMITH_SWITCHES if environment.get(name, "").strip()), None)
    if switch is None or environment[switch] != "true":
        return None
    return f"Guests' words are sent to LangSmith. To stop that, unset {switch}."


def _language(typed: str | None) -> str | None:
    if typed and typed not in STAFF_LANGUAGES:
        raise ValueError(f"GUESTHOUSE_LANGUAGE is {typed!r}. Give {' or '.join(STAFF_LANGUAGES)}.")
    return typed


def _replies(typed: str) -> str:
    if typed not in ("review", "auto"):
        raise ValueError(f"GUESTHOUSE_REPLIES is {typed!r}. Give review or auto.")
    return typed


def _seconds(typed: str | None) -> float | None:
    # ValueError, because this module sits beside the domain and cannot import its errors.
    if typed and not (typed.isdecimal() and 0 < float(typed) <= _MOST_SECONDS):
        raise ValueError(
            f"GUESTHOUSE_MODEL_SECONDS is {typed!r}. Give whole seconds, from 1 to {_MOST_SECONDS}."
        )
    return int(typed) if typed else None
