"""Calling the desk without holding up the screen, and putting its failures into words."""

import asyncio
import logging
import re
import threading
import traceback
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

from textual.dom import DOMNode
from textual.worker import WorkType

from guesthouse.domain.errors import DeskError

T = TypeVar("T")

_log = logging.getLogger(__name__)
_POINTER_TO_COMMAND = re.compile(r" `guesthouse \w+` lists [^.]*\.")
_FLAG = re.compile(r"--(keep|reverse)\b")


async def off_loop(call: Callable[[], T]) -> T:
    """On a daemon thread: an executor's threads are joined at exit, and a desk call may wait for long."""
    outcome: Future[T] = Future()
    outcome.set_running_or_notify_cancel()

    def work() -> None:
        try:
            outcome.set_result(call())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return await asyncio.wrap_future(outcome)


def start(owner: DOMNode, work: Callable[[], Coroutine[Any, Any, None]]) -> None:
    """Work that ends with its owner. It is a function, so work that never began leaves no warning."""
    task: WorkType[None] = work
    owner.run_worker(task)


def log_failure(error: BaseException) -> None:
    # An exception's own text may quote a guest, and the log must not.
    trace = "".join(traceback.format_tb(error.__traceback__))
    _log.error("The screen met %s\n%s", type(error).__name__, trace)


def in_words(error: Exception) -> str:
    """The desk words its way out for the commands. Here a flag is a choice, and the lists are on screen."""
    if isinstance(error, DeskError):
        return _FLAG.sub(lambda flag: f"“{flag[1].title()}”", _POINTER_TO_COMMAND.sub("", str(error)))
    log_failure(error)
    return f"That failed ({type(error).__name__}). Try again. The details are in guesthouse.log."
