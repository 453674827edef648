"""What every screen shares: who is at the desk, and calling the desk without holding up the screen."""

import asyncio
import logging
import re
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from typing import ClassVar, TypeVar

from textual.binding import BindingType
from textual.containers import Vertical
from textual.dom import DOMNode
from textual.screen import ModalScreen, Screen
from textual.widgets import Static
from textual.worker import WorkType

from guesthouse.desk.desk import Desk
from guesthouse.desk.preferences import Preferences, remember
from guesthouse.domain.errors import DeskError, loggable
from guesthouse.tui import keys
from guesthouse.tui.language import tr
from guesthouse.tui.text import WARNING, WORDS, inert, text

T = TypeVar("T")
R = TypeVar("R")

_CLOSES = "Esc closes"
_log = logging.getLogger(__name__)
_POINTER_TO_COMMAND = re.compile(r" `guesthouse \w+` lists [^.]*\.")
_FLAG = re.compile(r"--(keep|reverse)\b")


async def in_thread(call: Callable[[], T]) -> T:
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


def start(owner: DOMNode, work: WorkType[None]) -> None:
    """Work that ends with its owner. Pass a function, so that work which never began leaves no warning."""
    owner.run_worker(work)


def log_failure(error: BaseException) -> None:
    _log.error("The screen met %s", loggable(error))


def error_message(error: Exception) -> str:
    """The desk's errors are worded for the commands. Here a flag is a choice, and lists are on screen."""
    if isinstance(error, DeskError):
        return _FLAG.sub(lambda flag: f"“{flag[1].title()}”", _POINTER_TO_COMMAND.sub("", str(error)))
    log_failure(error)
    return f"That failed ({type(error).__name__}). Try again. The details are in guesthouse.log."


@dataclass
class Session:
    desk: Desk
    staff: str
    """The name that decisions are recorded under."""
    preferences: Preferences = field(default_factory=Preferences)
    """As they were at the start."""
    model: str | None = None
    """The one chosen since."""
    outage: str | None = None
    """Why the database cannot be read, for as long as it cannot."""
    sending: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Held while a message is handed to the desk, so that messages keep their order."""

    def remember(self, asker: DOMNode, **chosen: str) -> None:
        """For the next start. A choice that cannot be saved still holds until then."""
        try:
            remember(self.desk.settings.home, **chosen)
        except DeskError as error:
            asker.app.notify(inert(tr(str(error))), severity="warning", markup=False)


class DeskScreen(Screen[T]):
    LISTS_INBOX = False

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._stale = asyncio.Event()
        self._refused_words: tuple[str, str] | None = None

    @property
    def desk(self) -> Desk:
        return self.session.desk

    def on_mount(self) -> None:
        self.reload()
        start(self, self._keep_fresh)

    async def load(self) -> None:
        """Reads from the desk and draws. It runs again after every change, one run at a time."""

    def reload(self) -> None:
        self._stale.set()

    def perform(self, call: Callable[[], R], then: Callable[[R], object] | None = None) -> None:
        """The work belongs to the app, so a refusal is still told if this screen has closed meanwhile."""

        async def work() -> None:
            with suppress(_NothingToDrawError):
                result = await self.read(call)
                if then:
                    then(result)
            self.reload()

        start(self.app, work)

    @property
    def is_showing(self) -> bool:
        return self.app.is_running and self in self.app.screen_stack

    def refuse(self, reason: str) -> None:
        self.app.notify(inert(tr(reason)), severity="error", timeout=10, markup=False)

    def tell(self, news: str) -> None:
        self.app.notify(inert(tr(news)), timeout=3, markup=False)

    def copy_reply(self, guest: str | None, reply: str | None) -> None:
        """It names the guest, so that nobody pastes it into another's chat."""
        if reply:
            self.app.copy_to_clipboard(reply)
        self.tell(WORDS["copy"]["done" if reply else "none"].format(guest=guest))

    def mind_language(self, guest: str, words: str) -> None:
        """Refuses, once, staff's words in a language that the guest has not used. It blocks."""
        if (guest, words) != self._refused_words and (
            warning := self.desk.conversations.language_warning(guest, words)
        ):
            self._refused_words = guest, words
            raise DeskError(WORDS["speaker"]["send_again"].format(warning=tr(warning)))

    async def read(self, call: Callable[[], R]) -> R:
        """Ends `load` or `perform` early if the desk refuses or the screen has closed."""
        try:
            result = await in_thread(call)
        except Exception as error:
            self.refuse(error_message(error))
            raise _NothingToDrawError from error
        if not self.is_showing:
            raise _NothingToDrawError
        return result

    async def _keep_fresh(self) -> None:
        while await self._stale.wait():
            self._stale.clear()
            with suppress(_NothingToDrawError):
                await self.load()


class _NothingToDrawError(Exception):
    pass


class Dialog(DeskScreen[T | None], ModalScreen[T | None]):
    """Its refusals appear in its `#problem` line, beside what was typed."""

    BINDINGS: ClassVar[list[BindingType]] = [keys.CLOSE]
    VERTICAL_BREAKPOINTS: ClassVar[list[tuple[int, str]]] = [(0, "-cramped"), (30, "-roomy")]  # type: ignore[misc]
    busy = False

    def frame(self, title: str, size: str = "") -> Vertical:
        frame = Vertical(classes=f"frame {size}")
        frame.border_title, frame.border_subtitle = text(tr(title)), tr(_CLOSES)
        return frame

    def submit(self, call: Callable[[], R], then: Callable[[R], object]) -> None:
        """One at a time, so that a double click does nothing twice."""

        def done(result: R) -> None:
            self._set_busy(False)
            then(result)

        if not self.busy:
            self._set_busy(True)
            self.say_problem("")
            self.perform(call, done)

    def refuse(self, reason: str) -> None:
        if self.is_showing:
            self._set_busy(False)
            self.say_problem(reason)
        else:
            super().refuse(reason)

    def _set_busy(self, busy: bool) -> None:
        self.busy = busy
        working = tr("Working… ") if busy else ""
        self.query_one(".frame").border_subtitle = text((working, WARNING), tr(_CLOSES))

    def say_problem(self, reason: str) -> None:
        line = self.query_one("#problem", Static)
        line.update(text(tr(reason)))
        line.display = bool(reason)
        self._fit_body()

    def on_resize(self) -> None:
        self._fit_body()

    def _fit_body(self) -> None:
        """On a short screen the body scrolls, so that the buttons and the problem stay in view."""
        around = 5 + 4 * self.query_one("#problem").display
        for body in self.query(".body"):
            body.styles.max_height = max(3, self.size.height - around)

    def finish(self, result: T | None) -> None:
        if self.app.screen is self:
            self.dismiss(result)

    def action_close(self) -> None:
        self.finish(None)
