"""How much the server takes from strangers."""

import asyncio
import time
from collections import Counter, deque
from collections.abc import Callable, Hashable

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request

PER_CONTACT, IN_ALL = 30, 1200
"""Messages a minute."""
MAX_BODY, MAX_PHOTO = 1_000_000, 10_000_000
"""Bytes."""


class SlidingWindow:
    """Counts what has happened in the last minute, by key and in all."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._events: deque[tuple[float, Hashable]] = deque()
        self._counts: Counter[Hashable] = Counter()

    def add(self, key: Hashable) -> None:
        self._events.append((self._clock(), key))
        self._counts[key] += 1

    def count(self, key: Hashable) -> tuple[int, int]:
        while self._events and self._events[0][0] <= self._clock() - 60:
            _, old = self._events.popleft()
            self._counts[old] -= 1
            if not self._counts[old]:
                del self._counts[old]
        return self._counts[key], len(self._events)


def too_large(limit: int) -> str:
    return f"The body is over {limit // 10**6} MB."


async def read_body(request: Request, report: Callable[[], object], limit: int = MAX_BODY) -> bytes:
    """Stops reading at the limit, and calls `report` to tell staff."""
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > limit:
                await asyncio.to_thread(report)
                raise HTTPException(413, too_large(limit))
    except ClientDisconnect:
        raise HTTPException(400, "The body was cut short.") from None
    return bytes(body)
