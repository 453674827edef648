"""What the services share: their settings, and HTTP calls whose failures never quote a token."""

import hmac
import logging
import re
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, ClassVar

import httpx

from guesthouse.desk.doctor import Health
from guesthouse.domain.channels import MAX_ATTACHMENT, channel_title
from guesthouse.domain.errors import DeskError
from guesthouse.domain.text import one_line
from guesthouse.serve.channel import Channel, ChannelError, RetryableError
from guesthouse.settings import Account

Json = dict[str, Any]
CALL_SECONDS = 20


class RefusedError(ChannelError):
    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class MessagingService(Channel):
    host: ClassVar[str]
    needs: ClassVar[tuple[str, ...]] = ()
    """The settings, beside the token, without which it does not start."""

    def __init__(self, account: Account) -> None:
        self.account, self.title = account, channel_title(self.name)
        self.url = account.url.rstrip("/") or self.host
        if missing := " and ".join(self.variable(each) for each in self.needs if not getattr(account, each)):
            raise DeskError(f"{self.title} cannot start. Set {missing}, or unset {self.variable('token')}.")
        if not re.fullmatch(r"[!-~]+", account.token):
            raise DeskError(f"{self.variable('token')} holds a space or a stray character. Copy it again.")
        if not re.match(r"https?://[^/]", self.url):
            raise DeskError(f"{self.variable('url')} is not an address. Write it like {self.host}.")
        # httpx logs the address of each request, and Telegram's holds the token.
        logging.getLogger("httpx").setLevel(logging.WARNING)
        self.client = httpx.AsyncClient(timeout=CALL_SECONDS)
        self.headers = {"Authorization": f"Bearer {account.token}"}

    def variable(self, setting: str) -> str:
        return f"GUESTHOUSE_{self.name}_{setting}".upper()

    def check(self) -> AsyncIterator[tuple[Health, str]]:
        raise NotImplementedError

    def explain(self, status: int, answer: Json) -> ChannelError:
        """What the service means by an answer that is not a success."""
        raise NotImplementedError

    def refusal(self, status: int, words: object) -> ChannelError:
        """For an answer that means what its HTTP status does."""
        if status == 401:
            return RefusedError(f"{self.title} refuses the token. Check {self.variable('token')}.", status)
        said = str(words or "no reason was given")
        for secret in filter(None, (self.account.token, self.account.secret)):
            said = said.replace(secret, "…")
        message = f"{self.title} answered {status}: {one_line(said, 120).rstrip('.')}."
        return (
            RetryableError(message)
            if status in (408, 429) or status >= 500
            else RefusedError(message, status)
        )

    async def call(
        self, path: str, body: Json | None = None, headers: Mapping[str, str] | None = None, **options: Any
    ) -> Json:
        """A POST, or with nothing to send a GET."""
        method = "GET" if body is None and not options else "POST"
        with self._reaching():
            response = await self.client.request(
                method, self.url + path, json=body, headers=self.headers | dict(headers or {}), **options
            )
        if not response.is_success:
            raise self.explain(response.status_code, _json(response) or {})
        if (answer := _json(response)) is None:
            raise RetryableError(f"Something other than {self.title} answered, such as a wifi login page.")
        return answer

    async def download(self, url: str) -> tuple[bytes, str]:
        content = bytearray()
        with self._reaching():
            async with self.client.stream("GET", url, headers=self.headers) as response:
                if response.status_code == 202:
                    raise RetryableError(f"{self.title} is still preparing the file.")
                if not response.is_success:
                    raise self.refusal(response.status_code, "the file cannot be had")
                async for chunk in response.aiter_bytes():
                    content += chunk
                    if len(content) > MAX_ATTACHMENT:
                        raise ChannelError(f"It is over {MAX_ATTACHMENT // 10**6} MB.")
        return bytes(content), response.headers.get("content-type", "")

    def digest(self, body: bytes) -> bytes:
        return hmac.digest(self.account.secret.encode(), body, "sha256")

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise RetryableError(f"{self.title} could not be reached ({type(error).__name__}).") from None


def _json(response: httpx.Response) -> Json | None:
    try:
        answer = response.json()
    except ValueError:
        return None
    return answer if isinstance(answer, dict) else None


def same(given: str, expected: str) -> bool:
    """In constant time. Nothing matches a setting that is empty."""
    return bool(expected) and hmac.compare_digest(given.encode(errors="replace"), expected.encode())


def pieces(text: str, limit: int) -> list[str]:
    """Each within a limit in UTF-16 units, and cut between words where it can be."""
    found = []
    while text := text.strip():
        piece = text.encode("utf-16-le")[: 2 * limit].decode("utf-16-le", errors="ignore")
        if piece != text and (gap := max(piece.rfind("\n"), piece.rfind(" "))) > len(piece) // 2:
            piece = piece[:gap]
        found.append(piece)
        text = text[len(piece) :]
    return found


def place(location: Json) -> str:
    named = (location[key] for key in ("title", "name", "address") if location.get(key))
    return " ".join([f"{location['latitude']:.5f}, {location['longitude']:.5f}", *named])
