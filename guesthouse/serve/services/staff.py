"""Staff's chats with the Telegram bot: cards go out, and presses and replies come back."""

import asyncio
import logging
import mimetypes
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from guesthouse.desk.phones import CardUpdate, PhoneResult, sentence
from guesthouse.domain.errors import DeskError, StorageError
from guesthouse.domain.text import one_line
from guesthouse.serve.channel import ChannelError, RetryableError
from guesthouse.serve.services.base import Json, RefusedError

if TYPE_CHECKING:
    from guesthouse.serve.server import Server
    from guesthouse.serve.services.telegram import Telegram

REPEAT_SECONDS = 60.0
"""Between the cards of an urgent ticket that nobody has acknowledged."""
_STEP_SECONDS, _AT_ONCE = 0.5, 2
_RETRY_SECONDS, _REFUSED_SECONDS = 2, 30
_log = logging.getLogger(__name__)


class StaffChats:
    def __init__(self, bot: "Telegram", server: "Server") -> None:
        self._bot, self._server, self._phones = bot, server, server.desk.phones
        self._paused_until: dict[str, float] = {}
        self._rung: dict[str, dict[str, float]] = defaultdict(dict)
        for user in bot.staff:
            server.start(partial(self._step, user), every=_STEP_SECONDS)

    async def _step(self, user: str) -> None:
        """A few changes at a time, so that an emergency never waits behind a backlog."""
        if (now := time.monotonic()) < self._paused_until.get(user, 0):
            return
        rung = self._rung[user] = {
            item: at for item, at in self._rung[user].items() if now - at < REPEAT_SECONDS
        }
        try:
            for change in await asyncio.to_thread(self._phones.changes, user, set(rung), _AT_ONCE):
                message = await self._show(user, change)
                if change.message is None:
                    rung[change.item] = now
                await asyncio.to_thread(self._phones.shown, user, change, message)
            self._paused_until.pop(user, None)
        except (ChannelError, StorageError) as error:
            if user not in self._paused_until:
                _log.warning("Cards are not reaching Telegram user %s: %s", user, error)
            pause = (
                max(error.after, _RETRY_SECONDS) if isinstance(error, RetryableError) else _REFUSED_SECONDS
            )
            self._paused_until[user] = time.monotonic() + pause

    async def _show(self, user: str, change: CardUpdate) -> str:
        buttons = [{"text": label, "callback_data": data} for label, data in change.buttons]
        card = {
            "chat_id": int(user),
            "text": f"{change.text}\n\n{change.status}".strip(),
            "reply_markup": {"inline_keyboard": [buttons[at : at + 2] for at in range(0, len(buttons), 2)]},
            "link_preview_options": {"is_disabled": True},
        }
        if change.message is None:
            return str((await self._bot.ask("sendMessage", card))["message_id"])
        # Refused where staff have deleted the card, or it already reads so.
        with suppress(RefusedError):
            await self._bot.ask("editMessageText", card | {"message_id": int(change.message)})
        return change.message

    async def pressed(self, press: Json) -> None:
        """Anybody can send any data, so only the sender's id counts."""
        answer = {"callback_query_id": press["id"]}
        if (user := str(press["from"]["id"])) in self._bot.staff:
            outcome = await self._act(partial(self._phones.press, press.get("data", ""), _name(press)))
            answer |= {"text": one_line(outcome.words, 190), "show_alert": outcome.refused}
            if outcome.attachment:
                self._server.start(partial(self._send_file, user, outcome.attachment))
        self._tell("answerCallbackQuery", answer)

    async def wrote(self, user: str, message: Json, *, edited: bool) -> None:
        # They may have just pressed Start, before which the bot could not write to them.
        self._paused_until.pop(user, None)
        if edited:
            words = sentence("edited")
        elif "reply_to_message" in message and "text" in message:
            card = str(message["reply_to_message"]["message_id"])
            outcome = await self._act(
                partial(self._phones.reply, user, card, message["text"], _name(message))
            )
            words = sentence("not_sent", reason=outcome.words) if outcome.refused else outcome.words
        else:
            words = sentence("help")
        self._tell("sendMessage", {"chat_id": int(user), "text": words})

    async def _act(self, action: Callable[[], PhoneResult]) -> PhoneResult:
        """Commits it. The turn runs apart, since it may have to wait for a model."""
        try:
            outcome = await asyncio.to_thread(action)
        except DeskError as refusal:
            return PhoneResult(str(refusal), refused=True)
        if outcome.guest is not None:
            self._server.answer_now(outcome.guest)
        return outcome

    def _tell(self, method: str, body: Json) -> None:
        async def tell() -> None:
            # The card will show what was done, even if this is lost.
            with suppress(ChannelError):
                await self._bot.ask(method, body)

        self._server.start(tell)

    async def _send_file(self, user: str, attachment_id: str) -> None:
        try:
            attachment, content = await asyncio.to_thread(
                self._server.desk.attachments.content, attachment_id
            )
            name = attachment.id + (mimetypes.guess_extension(attachment.media_type) or "")
            await self._bot.ask("sendDocument", data={"chat_id": user}, files={"document": (name, content)})
        except (DeskError, ChannelError) as error:
            self._tell("sendMessage", {"chat_id": int(user), "text": str(error)})


def _name(said: Json) -> str:
    return f"{one_line(said['from'].get('first_name', ''), 40) or said['from']['id']} (Telegram)"
