"""LINE's Messaging API: a signed webhook in, and a free reply or a counted push out."""

import asyncio
import base64
import json
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING
from urllib.parse import quote

from guesthouse.desk.doctor import Health
from guesthouse.domain.channels import InboundMessage, Kind, Reply
from guesthouse.serve.channel import ChannelError, ReplyToken
from guesthouse.serve.services.base import Json, MessagingService, RefusedError, pieces, place, same
from guesthouse.settings import Account

if TYPE_CHECKING:
    from guesthouse.serve.server import Server

_FILES: dict[str, Kind] = {"image": "photo", "audio": "voice", "video": "video", "file": "file"}
_FILE_HOST = "https://api-data.line.me"
_LONGEST, _TOKEN_SECONDS = 5000, 60
_SPENT = "This month's LINE quota is spent. Only replies within a minute of the guest's message get through."


class Line(MessagingService):
    name, host, webhook, needs = "line", "https://api.line.me", True, ("secret",)

    def __init__(self, account: Account) -> None:
        super().__init__(account)
        self._blocked_by: set[str] = set()

    def verify(self, headers: Mapping[str, str], body: bytes) -> bool:
        return same(headers.get("x-line-signature", ""), base64.b64encode(self.digest(body)).decode())

    def parse(self, body: bytes) -> list[InboundMessage]:
        return list(self._messages(json.loads(body)["events"]))

    def _messages(self, events: list[Json]) -> Iterator[InboundMessage]:
        for event in events:
            # On standby, another program has the conversation.
            if event.get("source", {}).get("type") != "user" or event.get("mode") == "standby":
                continue
            user = str(event["source"]["userId"])
            (self._blocked_by.add if event["type"] == "unfollow" else self._blocked_by.discard)(user)
            if event["type"] != "message":
                continue
            message, key = event["message"], str(event["webhookEventId"])
            incoming = partial(InboundMessage, self.name, user, key, reply_token=event.get("replyToken"))
            match message["type"]:
                case "text":
                    yield incoming(str(message["text"]))
                case "location":
                    yield incoming(place(message), "location")
                case kind if kind in _FILES:
                    yield incoming(kind=_FILES[kind], source=str(message["id"]))
                case kind:
                    yield incoming(kind="sticker" if kind == "sticker" else "other")

    async def send(self, reply: Reply, token: ReplyToken | None) -> None:
        messages = [{"type": "text", "text": piece} for piece in pieces(reply.text, _LONGEST)]
        # After a first try, only a push can tell whether that try arrived.
        if token and token.age < _TOKEN_SECONDS and not reply.attempts:
            with suppress(RefusedError):
                await self.call("/v2/bot/message/reply", {"replyToken": token.value, "messages": messages})
                return
        try:
            push = {"to": reply.address, "messages": messages}
            await self.call("/v2/bot/message/push", push, {"X-Line-Retry-Key": reply.key})
        except RefusedError as refusal:
            if refusal.status != 409:  # An earlier try was accepted.
                raise
        if reply.address in self._blocked_by:
            raise ChannelError("The guest has blocked the house on LINE.")

    async def fetch(self, source: str) -> tuple[bytes, str]:
        host = self.url if self.account.url else _FILE_HOST
        return await self.download(f"{host}/v2/bot/message/{quote(source, safe='')}/content")

    async def follow_up(self, server: "Server", message: InboundMessage) -> None:
        """The webhook gives no names, and must not wait for one."""
        user, contacts = message.address, server.desk.contacts
        if await asyncio.to_thread(contacts.lacks_name, self.name, user):
            with suppress(ChannelError):
                profile = await self.call(f"/v2/bot/profile/{quote(user, safe='')}")
                await asyncio.to_thread(contacts.give_name, self.name, user, profile.get("displayName", ""))

    def explain(self, status: int, answer: Json) -> ChannelError:
        if status == 429 and "monthly limit" in str(answer.get("message")):
            return ChannelError(_SPENT)
        return self.refusal(status, answer.get("message"))

    async def check(self) -> AsyncIterator[tuple[Health, str]]:
        bot = await self.call("/v2/bot/info")
        yield "ok", f"The token is that of {bot.get('displayName')}. Its webhook must lead to /line."
        with suppress(RefusedError):
            quota = (await self.call("/v2/bot/message/quota")).get("value")
            used = (await self.call("/v2/bot/message/quota/consumption")).get("totalUsage", 0)
            if quota is not None:
                yield (
                    ("ok", f"{used} of this month's {quota} pushes are used.")
                    if used < quota
                    else ("note", _SPENT)
                )
