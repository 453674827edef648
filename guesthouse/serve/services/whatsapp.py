"""WhatsApp's Cloud API: a signed webhook in, and text out within 24 hours of the guest's last message."""

import json
from collections.abc import AsyncIterator, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from guesthouse.desk.doctor import Health
from guesthouse.domain.channels import InboundMessage, Kind, Reply
from guesthouse.serve.channel import Bounce, ChannelError, ReplyToken, RetryableError
from guesthouse.serve.services.base import Json, MessagingService, pieces, place, same
from guesthouse.settings import Account

if TYPE_CHECKING:
    from guesthouse.serve.server import Server

_FILES: dict[str, Kind] = {"image": "photo", "audio": "voice", "video": "video", "document": "file"}
_VERSION, _LONGEST = "/v25.0", 4096
_THROTTLED = (4, 80007, 130429, 131056)
_FAILURES: dict[object, str] = {
    190: "WhatsApp refuses the token, which may have expired. Check GUESTHOUSE_WHATSAPP_TOKEN.",
    131026: "WhatsApp cannot deliver to this guest (131026).",
    131030: "A WhatsApp test number reaches only its listed recipients (131030).",
    131047: "WhatsApp's 24-hour window has closed (131047). It opens when the guest writes again.",
}


class WhatsApp(MessagingService):
    name, host, webhook, needs = "whatsapp", "https://graph.facebook.com", True, ("secret", "phone_id")

    def __init__(self, account: Account) -> None:
        super().__init__(account)
        self._phone = f"{_VERSION}/{quote(account.phone_id, safe='')}"
        self._numbers: dict[str, str | None] = {}

    def routes(self, server: "Server") -> list[Route]:
        return [Route("/whatsapp", self._handshake)]

    async def _handshake(self, request: Request) -> Response:
        asked = request.query_params
        if asked.get("hub.mode") == "subscribe" and same(
            asked.get("hub.verify_token", ""), self.account.verify
        ):
            return PlainTextResponse(
                asked.get("hub.challenge", ""), headers={"X-Content-Type-Options": "nosniff"}
            )
        return PlainTextResponse("The verify token does not match.", 403)

    def verify(self, headers: Mapping[str, str], body: bytes) -> bool:
        return same(headers.get("x-hub-signature-256", ""), f"sha256={self.digest(body).hex()}")

    def parse(self, body: bytes) -> list[InboundMessage | Bounce]:
        changes = (change for entry in json.loads(body)["entry"] for change in entry.get("changes", ()))
        return [event for change in changes for event in self._events(change["value"])]

    def _events(self, value: Json) -> Iterator[InboundMessage | Bounce]:
        for status in value.get("statuses", ()):
            if status["status"] == "failed":
                error = (status.get("errors") or [{}])[0]
                other = f"WhatsApp failed to deliver it ({error.get('code')}: {error.get('title')})."
                reply = status.get("biz_opaque_callback_data") or status["id"]
                yield Bounce(str(reply), _FAILURES.get(error.get("code"), other))
        for message in value.get("messages", ()):
            if message["type"] not in ("reaction", "revoke", "system") and "group_id" not in message:
                yield self._incoming(message, _sender(message, value.get("contacts", [])))

    def _incoming(self, message: Json, sender: Json) -> InboundMessage:
        # A guest with a username may show no number, so the id is the one thing that lasts.
        address = str(sender.get("user_id") or sender["wa_id"])
        self._numbers[address] = sender.get("wa_id")
        name = str(sender.get("profile", {}).get("name", ""))
        incoming = partial(InboundMessage, self.name, address, str(message["id"]), name=name)
        content = message.get(message["type"], {})
        match message["type"]:
            case "text":
                return incoming(str(content["body"]))
            case "location":
                return incoming(place(content), "location")
            case "edit":
                edited = content.get("message", {})
                words = edited.get(edited.get("type", "text"), {})
                return incoming(str(words.get("body") or words.get("caption", "")), "edit")
            case kind if kind in _FILES:
                return incoming(str(content.get("caption", "")), _FILES[kind], source=str(content["id"]))
            case kind:
                return incoming(kind="sticker" if kind == "sticker" else "other")

    async def send(self, reply: Reply, token: ReplyToken | None) -> str | None:
        to = self._numbers.get(reply.address) or reply.address
        body = {"messaging_product": "whatsapp", "to" if to.isdecimal() else "recipient": to, "type": "text"}
        answer: Json = {}
        for piece in pieces(reply.text, _LONGEST):
            words: Json = {"text": {"body": piece}, "biz_opaque_callback_data": reply.key}
            answer = await self.call(f"{self._phone}/messages", body | words)
        return next((str(each["id"]) for each in answer.get("messages", ())), None)

    async def fetch(self, source: str) -> tuple[bytes, str]:
        url = str((await self.call(f"{_VERSION}/{quote(source, safe='')}")).get("url"))
        if not url.startswith(("https://", f"{self.url}/")):
            raise ChannelError("WhatsApp gave no address for it that the token can safely be sent to.")
        return await self.download(url)

    def explain(self, status: int, answer: Json) -> ChannelError:
        error = answer["error"] if isinstance(answer.get("error"), dict) else {}
        if (code := error.get("code")) in _THROTTLED:
            return RetryableError(f"WhatsApp asks for fewer messages at once ({code}).")
        return (
            ChannelError(_FAILURES[code]) if code in _FAILURES else self.refusal(status, error.get("message"))
        )

    async def check(self) -> AsyncIterator[tuple[Health, str]]:
        number = (await self.call(self._phone)).get("display_phone_number")
        yield "ok", f"The token is good for {number}. Its webhook must lead to /whatsapp."
        if not self.account.verify:
            yield "note", f"Meta cannot register the webhook until you set {self.variable('verify')}."


def _sender(message: Json, contacts: list[Json]) -> Json:
    """One delivery can hold several people's messages."""
    ids = {"user_id": message.get("from_user_id"), "wa_id": message.get("from")}
    ids = {key: value for key, value in ids.items() if value}
    known = [each for each in contacts if not ids or any(value in each.values() for value in ids.values())]
    return ids | known[0] if len(known) == 1 else ids
