"""The server: it commits what the channels deliver, answers at once, and runs the turns afterwards."""

import asyncio
import logging
import threading
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import partial

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from guesthouse.desk.desk import Desk
from guesthouse.domain.channels import InboundMessage
from guesthouse.domain.errors import StorageError
from guesthouse.serve import limits
from guesthouse.serve.channel import Bounce, Channel
from guesthouse.serve.sender import Sender

QUIET_SECONDS, LONGEST_BURST = 1.5, 6.0
"""A turn starts once the guest has been quiet so long, or their first message has waited so long."""
_TURNS_AT_ONCE = 3
_SEND_SECONDS, _RECOVER_SECONDS, _CLOSING_SECONDS = 0.1, 5, 3
_log = logging.getLogger(__name__)


class Server:
    def __init__(self, desk: Desk, channels: Sequence[Channel], quiet: float = QUIET_SECONDS) -> None:
        self.desk, self._quiet = desk, quiet
        self.channels = {channel.name: channel for channel in channels}
        self.sender = Sender(desk, self.channels)
        self._taken, self._told = limits.SlidingWindow(), limits.SlidingWindow()
        self._last_heard: dict[int, float] = {}
        self._ready = False
        self._answering: set[int] = set()
        self._tasks: set[asyncio.Task[None]] = set()
        # Apart, so that neither a webhook nor an emergency waits behind a model call.
        self._turns, self._urgent_turns = ThreadPoolExecutor(_TURNS_AT_ONCE), ThreadPoolExecutor(2)
        self._screening, self._intake = ThreadPoolExecutor(1), ThreadPoolExecutor(2)
        routes = [Route("/health", self._health), Route("/calendar/{token}.ics", self._calendar)]
        for channel in channels:
            if channel.webhook:
                routes.append(Route(f"/{channel.name}", partial(self._webhook, channel), methods=["POST"]))
            routes += channel.routes(self)
        self.app = Starlette(
            routes=routes, lifespan=self._lifespan, exception_handlers={StorageError: _later}
        )

    async def accept(
        self, event: InboundMessage | Bounce, channel: str = "", *, tell: bool = True
    ) -> str | None:
        """When this returns, the event is committed. A bounce needs its channel's name.

        Past a limit it returns the guest's line, which `tell` also sends, once a minute.
        """
        reception = self.desk.inbound
        if isinstance(event, Bounce):
            await asyncio.to_thread(self.desk.outbox.bounced, channel, event.reply, event.problem)
            return None
        if not await asyncio.wrap_future(self._intake.submit(reception.is_new, event)):
            return None
        self.sender.keep_token(event)
        own, in_all = self._taken.count(sender := (event.channel, event.address))
        if (own >= limits.PER_CONTACT or in_all >= limits.IN_ALL) and not await self._is_emergency(event):
            if tell := tell and not self._told.count(sender)[0]:
                self._told.add(sender)
            return await asyncio.to_thread(
                reception.turn_away, event, crowded=own < limits.PER_CONTACT, tell=tell
            )
        self._taken.add(sender)
        if contact := await asyncio.wrap_future(self._intake.submit(reception.receive, event)):
            self._answer_soon(contact.guest)
            self.start(partial(self._answer_if_urgent, contact.guest, event))
            self.start(partial(self.channels[event.channel].follow_up, self, event))
        return None

    def answer_now(self, guest: int) -> None:
        """Runs what staff have committed for the guest, with no wait for a burst to end."""
        self.start(lambda: asyncio.wrap_future(self._turns.submit(self.desk.inbound.answer, guest)))

    def start(self, work: Callable[[], Awaitable[object]], every: float | None = None) -> None:
        """In the background, until the server stops. A failure is logged, once while it repeats."""

        async def run() -> None:
            last_failure = None
            while True:
                try:
                    await work()
                    last_failure = None
                except Exception as error:
                    if type(error) is not last_failure:
                        _log.exception("Background work failed")
                    last_failure = type(error)
                if every is None:
                    return
                await asyncio.sleep(every)

        self._tasks.add(task := asyncio.create_task(run()))
        task.add_done_callback(self._tasks.discard)

    @asynccontextmanager
    async def _lifespan(self, _: Starlette) -> AsyncIterator[None]:
        # A model can take minutes to load, and stopping must not wait for that.
        threading.Thread(target=self._load, daemon=True).start()
        self.start(partial(asyncio.to_thread, self.desk.tick), every=_RECOVER_SECONDS)
        self.start(partial(asyncio.to_thread, self.desk.calendars.sync_due), every=_RECOVER_SECONDS)
        self.start(self._recover, every=_RECOVER_SECONDS)
        self.start(self.sender.step, every=_SEND_SECONDS)
        for channel in self.channels.values():
            self.start(partial(channel.run, self))
        yield
        for task in self._tasks:
            task.cancel()
        for pool in (self._turns, self._urgent_turns, self._screening, self._intake):
            pool.shutdown(wait=False, cancel_futures=True)
        await self.sender.settle(_CLOSING_SECONDS)

    def _load(self) -> None:
        try:
            self.desk.load()
            self._ready = True
        except Exception:
            _log.exception("The desk could not be loaded")

    async def _health(self, _: Request) -> Response:
        await asyncio.to_thread(self.desk.version)
        return JSONResponse({"status": "ok", "ready": self._ready})

    def _calendar(self, request: Request) -> Response:
        if (calendar := self.desk.calendars.export_at(request.path_params["token"])) is None:
            return PlainTextResponse("Not Found", 404)
        return Response(calendar, media_type="text/calendar", headers={"Cache-Control": "no-store"})

    async def _webhook(self, channel: Channel, request: Request) -> Response:
        body = await limits.read_body(request, partial(self.desk.inbound.report_oversized, channel.name))
        if not channel.verify(request.headers, body):
            return PlainTextResponse("The signature does not match.", 401)
        try:
            events = list(channel.parse(body))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            return PlainTextResponse("The body is not what this channel sends.", 400)
        for event in events:
            await self.accept(event, channel.name)
        return JSONResponse({})

    async def _recover(self) -> None:
        """Takes up what was accepted before a restart, or by a terminal that did not live to finish it."""
        for guest in set(await asyncio.to_thread(self.desk.inbound.unanswered)) - self._answering:
            self._answer_soon(guest)

    def _answer_soon(self, guest: int) -> None:
        self._last_heard[guest] = time.monotonic()
        if guest not in self._answering:
            self._answering.add(guest)
            self.start(partial(self._answer, guest))

    async def _answer(self, guest: int) -> None:
        try:
            while guest in self._last_heard:
                latest = time.monotonic() + LONGEST_BURST
                while (wait := min(self._last_heard[guest] + self._quiet, latest) - time.monotonic()) > 0:
                    await asyncio.sleep(wait)
                del self._last_heard[guest]
                await asyncio.wrap_future(self._turns.submit(self.desk.inbound.answer, guest))
        finally:
            self._answering.discard(guest)

    async def _answer_if_urgent(self, guest: int, message: InboundMessage) -> None:
        if await self._is_emergency(message):
            await asyncio.wrap_future(self._urgent_turns.submit(self.desk.inbound.answer, guest))

    async def _is_emergency(self, message: InboundMessage) -> bool:
        return await asyncio.wrap_future(self._screening.submit(self.desk.inbound.is_emergency, message))


def _later(_: Request, error: Exception) -> Response:
    """The service delivers it again. The error's own words name the owner's files."""
    _log.error("A request met %s", type(error).__name__)
    return PlainTextResponse("The desk cannot take that just now. Try again.", 503)
