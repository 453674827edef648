"""Runs one coroutine behind a blocking caller, so that it can be cancelled while it waits on a socket."""

import asyncio
import socket
import threading
from collections.abc import Awaitable, Callable
from contextlib import suppress
from contextvars import Context
from typing import Any


class _Loop(asyncio.SelectorEventLoop):
    async def getaddrinfo(self, *args: Any, **kwargs: Any) -> Any:
        # asyncio looks names up on a pool thread, which Python waits for at exit. This thread it does not.
        return socket.getaddrinfo(*args, **kwargs)


class BackgroundCall:
    """A daemon thread with an event loop of its own. `work` must deal with its own errors."""

    def __init__(self, work: Callable[[], Awaitable[None]], context: Context) -> None:
        self._loop = _Loop()
        self._cancelled = asyncio.Event()
        threading.Thread(target=context.run, args=(self._run, work), name="ollama", daemon=True).start()

    def cancel(self) -> None:
        with suppress(RuntimeError):  # The work is over and its loop is closed.
            self._loop.call_soon_threadsafe(self._cancelled.set)

    def _run(self, work: Callable[[], Awaitable[None]]) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._until_cancelled(work))

    async def _until_cancelled(self, work: Callable[[], Awaitable[None]]) -> None:
        task = asyncio.ensure_future(work())
        task.add_done_callback(lambda _: self._cancelled.set())
        await self._cancelled.wait()
        # The HTTP stack can swallow a cancellation that lands just as it connects.
        while task.cancel():
            await asyncio.wait([task], timeout=0.1)
