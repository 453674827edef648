"""Opening the desk for one command."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from guesthouse.cli.parsing import current_settings
from guesthouse.cli.printing import note
from guesthouse.desk.desk import Desk
from guesthouse.desk.events import Event, Loading, TurnBegan
from guesthouse.domain.errors import DeskError


@contextmanager
def open_desk() -> Iterator[Desk]:
    """With whatever a dead process left undone finished first."""
    with Desk(current_settings()) as desk, interruptible(desk):
        desk.listen(show_loading)
        for obstacle in desk.recover():
            note(obstacle)
        yield desk


def show_loading(event: Event) -> None:
    if isinstance(event, Loading):
        if event.redraws:
            if not (sys.stderr and sys.stderr.isatty()):
                return
            sys.stderr.write("\x1b[F\x1b[K")  # Up a line, and clear it.
        note(event.text)


@contextmanager
def interruptible(desk: Desk) -> Iterator[None]:
    """Ctrl-C stops the model first. Specialists run on other threads, and the graph would wait for them."""
    on_main_thread = threading.current_thread() is threading.main_thread()
    if not on_main_thread or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    guest = ""

    def follow(event: Event) -> None:
        nonlocal guest
        if isinstance(event, TurnBegan):
            guest = event.guest

    def interrupt(*_: object) -> None:
        with suppress(DeskError):
            desk.conversations.stop(guest)
        raise KeyboardInterrupt

    desk.listen(follow)
    signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
