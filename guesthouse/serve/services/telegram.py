"""Telegram's Bot API, by long polling, so that it needs no public address."""

import asyncio
import logging
import mimetypes
from collections.abc import AsyncIterator
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from guesthouse.desk.doctor import Health
from guesthouse.domain.channels import InboundMessage, Kind, Reply
from guesthouse.domain.errors import DeskError
from guesthouse.serve.channel import ChannelError, ReplyToken, RetryableError
from guesthouse.serve.services.base import CALL_SECONDS, Json, MessagingService, RefusedError, pieces, place
from guesthouse.serve.services.staff import StaffChats
from guesthouse.settings import Account

if TYPE_CHECKING:
    from guesthouse.serve.server import Server

_FILES: dict[str, Kind] = {
    "photo": "photo",
    "voice": "voice",
    "audio": "voice",
    "video": "video",
    "video_note": "video",
    "document": "file",
}
# Telegram remembers the last list that any program gave it, so it is sent every time.
_UPDATES = ["message", "edited_message", "callback_query"]
_LONGEST, _POLL_SECONDS, _LONGEST_PAUSE = 4096, 30, 15
_CONFLICT = "A webhook or another program takes this bot's messages. Stop that, or make a new bot."
_log = logging.getLogger(__name__)


class Telegram(MessagingService):
    name, host = "telegram", "https://api.telegram.org"

    def __init__(self, account: Account) -> None:
        super().__init__(account)
        self.headers = {}
        self.staff = list(dict.fromkeys(account.staff.replace(",", " ").split()))
        if not all(user.isascii() and user.isdecimal() for user in self.staff):
            raise DeskError(
                f"{self.variable('staff')} takes user ids, which are numbers, with commas between. "
                "Each member of staff gets theirs by sending /id to the bot."
            )
        self._offset: Json = {}
        self._failures = 0

    async def ask(self, method: str, body: Json | None = None, **options: Any) -> Any:
        return (await self.call(f"/bot{self.account.token}/{method}", body, **options)).get("result")

    async def say(self, chat: str, text: str) -> None:
        """As plain text: with a `parse_mode`, one stray mark loses the message."""
        for piece in pieces(text, _LONGEST):
            await self.ask("sendMessage", {"chat_id": int(chat), "text": piece})

    async def send(self, reply: Reply, token: ReplyToken | None) -> None:
        await self.say(reply.address, reply.text)

    async def fetch(self, source: str) -> tuple[bytes, str]:
        path = (await self.ask("getFile", {"file_id": source}))["file_path"]
        content, media_type = await self.download(f"{self.url}/file/bot{self.account.token}/{path}")
        return content, mimetypes.guess_type(path)[0] or media_type

    async def run(self, server: "Server") -> None:
        server.start(partial(self._poll, server, StaffChats(self, server)), every=0.1)

    async def _poll(self, server: "Server", staff: StaffChats) -> None:
        try:
            asked = {"timeout": _POLL_SECONDS, "allowed_updates": _UPDATES} | self._offset
            updates = await self.ask("getUpdates", asked, timeout=_POLL_SECONDS + CALL_SECONDS)
            # The offset has done its work. Kept, it would discard the lower ids that follow a quiet week.
            self._offset, self._failures = {}, 0
            for update in updates:
                await self._take(update, server, staff)
                # Telegram forgets an update once it sees this, so it comes after the commit.
                self._offset = {"offset": update["update_id"] + 1}
        except (ChannelError, DeskError) as error:
            if not self._failures:
                _log.warning("Telegram's messages are waiting: %s", error)
            self._failures += 1
            await asyncio.sleep(max(min(self._failures / 2, _LONGEST_PAUSE), getattr(error, "after", 0)))

    async def _take(self, update: Json, server: "Server", staff: StaffChats) -> None:
        try:
            message = update.get("message") or update.get("edited_message")
            if "callback_query" in update:
                await staff.pressed(update["callback_query"])
            elif not message or message["chat"]["type"] != "private":
                return
            elif (chat := str(message["chat"]["id"])) in self.staff:
                await staff.wrote(chat, message, edited="edited_message" in update)
            elif message.get("text") == "/id":
                server.start(partial(self.say, chat, chat))
            elif incoming := parse(update):
                await server.accept(incoming)
        except (ValueError, LookupError, TypeError, AttributeError):
            # It would come again and again, and keep every later message waiting.
            _log.exception("An update from Telegram could not be read")

    def explain(self, status: int, answer: Json) -> ChannelError:
        if status == 409:
            return RefusedError(_CONFLICT, status)
        # A token of the wrong shape makes an address that does not exist.
        error = self.refusal(401 if status == 404 else status, answer.get("description"))
        if isinstance(error, RetryableError):
            error.after = answer.get("parameters", {}).get("retry_after", 0)
        return error

    async def check(self) -> AsyncIterator[tuple[Health, str]]:
        bot = await self.ask("getMe")
        yield "ok", f"Guests reach the bot at https://t.me/{bot.get('username')}"
        with suppress(RefusedError):
            if (await self.ask("getWebhookInfo")).get("url"):
                yield "broken", _CONFLICT
        if not self.staff:
            yield "note", f"No phone gets cards. Put staff's ids in {self.variable('staff')}."
        for user in self.staff:
            try:
                await self.ask("getChat", {"chat_id": int(user)})
            except RefusedError:
                yield "note", f"User {user} gets no cards until they open the bot and press Start."


def parse(update: Json) -> InboundMessage | None:
    message = update.get("message") or update["edited_message"]
    sender, words = message.get("from", {}), message.get("text") or message.get("caption", "")
    incoming = partial(
        InboundMessage,
        Telegram.name,
        str(message["chat"]["id"]),
        str(update["update_id"]),
        name=f"{sender.get('first_name', '')} {sender.get('last_name', '')}".strip(),
        language=sender.get("language_code", "").partition("-")[0] or None,
    )
    if "edited_message" in update:
        # A live location is edited every few seconds, and has no words.
        return incoming(words, "edit") if words else None
    if "text" in message:
        # The Start button sends this for the guest.
        return incoming("👋" if words.partition(" ")[0] == "/start" else words)
    if "location" in message:
        return incoming(place(message.get("venue", {}) | message["location"]), "location")
    if shared := message.get("contact"):
        return incoming(f"{shared.get('first_name', '')} {shared['phone_number']}", "other")
    if field := next((each for each in _FILES if each in message), None):
        file = message[field][-1] if field == "photo" else message[field]  # The largest size comes last.
        return incoming(words, _FILES[field], source=file["file_id"])
    return incoming(words, "sticker" if "sticker" in message else "other")
