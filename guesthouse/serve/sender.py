"""Sending the outbox in order, and fetching guests' files, each with back-off."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Hashable, Mapping
from dataclasses import replace
from functools import partial

from guesthouse.desk.desk import Desk
from guesthouse.domain.channels import Attachment, InboundMessage, Reply
from guesthouse.serve.channel import Channel, ChannelError, ReplyToken, RetryableError

FIRST_WAIT, LONGEST_WAIT = 0.5, 60.0
_MOST_FETCHES = 12
_TOKEN_SECONDS = 1200
_log = logging.getLogger(__name__)


def back_off(attempts: int, error: ChannelError) -> float:
    asked = error.after if isinstance(error, RetryableError) else 0
    return max(asked, min(FIRST_WAIT * 2.0 ** min(attempts, 20), LONGEST_WAIT))


def _told(error: Exception) -> ChannelError:
    """A library's own words may hold an address with a token in it."""
    if isinstance(error, ChannelError):
        return error
    return RetryableError(f"The service could not be reached ({type(error).__name__}).")


class Sender:
    def __init__(self, desk: Desk, channels: Mapping[str, Channel]) -> None:
        self._desk, self._channels = desk, channels
        self._busy: dict[Hashable, asyncio.Task[None]] = {}
        self._not_before: dict[str, float] = {}
        self._tokens: dict[tuple[str, str], tuple[str, float]] = {}

    def keep_token(self, message: InboundMessage) -> None:
        if message.reply_token:
            now = time.monotonic()
            self._tokens = {key: kept for key, kept in self._tokens.items() if now - kept[1] < _TOKEN_SECONDS}
            self._tokens[message.channel, message.address] = message.reply_token, now

    async def step(self) -> None:
        """Starts whatever is due. One slow contact holds up no other."""
        # Taken before the reading: work that ends meanwhile would be read as still to do.
        self._busy = {key: task for key, task in self._busy.items() if not task.done()}
        desk = self._desk
        replies, files = await asyncio.to_thread(lambda: (desk.outbox.due(), desk.attachments.unfetched()))
        now = time.monotonic()
        self._not_before = {key: moment for key, moment in self._not_before.items() if moment > now}
        for reply in replies:
            if reply.key not in self._not_before:
                self._start(reply.contact, partial(self._send, reply))
        for attachment in files:
            if attachment.channel in self._channels:
                self._start(attachment.id, partial(self._fetch, attachment))

    async def settle(self, seconds: float) -> None:
        """Waits for what is under way, so that it is not sent again at the next start."""
        if self._busy:
            await asyncio.wait(self._busy.values(), timeout=seconds)

    def _start(self, key: Hashable, work: Callable[[], Awaitable[None]]) -> None:
        async def guarded() -> None:
            try:
                await work()
            except Exception:
                # The outcome could not be stored, so it will be sent again: not at once.
                _log.exception("The outbox could not be updated")
                await asyncio.sleep(LONGEST_WAIT)

        if key not in self._busy:
            self._busy[key] = asyncio.create_task(guarded())

    async def _send(self, reply: Reply) -> None:
        outbox = self._desk.outbox
        wording = await asyncio.to_thread(outbox.wording, reply)
        kept = self._tokens.pop((reply.channel, reply.address), None)
        token = ReplyToken(kept[0], time.monotonic() - kept[1]) if kept else None
        try:
            if reply.channel not in self._channels:
                raise ChannelError("That channel is not switched on.")
            external_id = await self._channels[reply.channel].send(replace(reply, text=wording), token)
        except Exception as failure:
            error = _told(failure)
            self._not_before[reply.key] = time.monotonic() + back_off(reply.attempts, error)
            await asyncio.to_thread(
                outbox.not_sent, reply, str(error), retry=isinstance(error, RetryableError)
            )
        else:
            await asyncio.to_thread(outbox.sent, reply, wording, external_id)

    async def _fetch(self, attachment: Attachment) -> None:
        attachments = self._desk.attachments
        for attempt in range(_MOST_FETCHES):
            try:
                content, media_type = await self._channels[attachment.channel].fetch(attachment.source)
            except Exception as failure:
                if not isinstance(error := _told(failure), RetryableError):
                    break
                await asyncio.sleep(back_off(attempt, error))
            else:
                return await asyncio.to_thread(attachments.fetched, attachment.id, content, media_type)
        return await asyncio.to_thread(attachments.not_fetched, attachment.id, str(error))
