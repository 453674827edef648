"""What the server needs of a channel: verify, parse, send."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from starlette.routing import Route

from guesthouse.domain.channels import InboundMessage, Reply

if TYPE_CHECKING:
    from guesthouse.serve.server import Server


class ChannelError(Exception):
    """A failed call to a service. Staff read the message, so it holds no token or address."""


class RetryableError(ChannelError):
    def __init__(self, message: str, after: float = 0) -> None:
        super().__init__(message)
        self.after = after
        """The seconds that the service asked for."""


@dataclass(frozen=True)
class Bounce:
    """The service's later word that a reply which it took has failed."""

    reply: str
    """The id that `send` returned, or the reply's key."""
    problem: str


@dataclass(frozen=True)
class ReplyToken:
    value: str
    age: float
    """Seconds since it arrived."""


class Channel:
    """The base of every channel. `send` and `fetch` are retried on all but a plain `ChannelError`."""

    name: ClassVar[str]
    webhook: ClassVar[bool] = False
    """Whether POST /NAME is verified, parsed, committed and answered with 200."""

    def verify(self, headers: Mapping[str, str], body: bytes) -> bool:
        return False

    def parse(self, body: bytes) -> Sequence[InboundMessage | Bounce]:
        """A body of the wrong shape may raise ValueError, LookupError, TypeError or AttributeError."""
        return ()

    async def send(self, reply: Reply, token: ReplyToken | None) -> str | None:
        """Sends `reply.text`, which is final, and returns the service's id for it. A token comes once."""
        raise NotImplementedError

    async def fetch(self, source: str) -> tuple[bytes, str]:
        """A guest's file, and its media type."""
        raise ChannelError("This channel gives no files.")

    async def follow_up(self, server: "Server", message: InboundMessage) -> None:
        """Runs in the background, once the message and its contact are committed."""

    def routes(self, server: "Server") -> list[Route]:
        """Any besides the webhook."""
        return []

    async def run(self, server: "Server") -> None:
        """Work that lasts as long as the server, such as polling. It passes messages to `server.accept`."""
