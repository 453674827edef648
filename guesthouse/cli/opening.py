"""Opening the desk for one command."""

from collections.abc import Iterator
from contextlib import contextmanager

from guesthouse.cli.parsing import current_settings
from guesthouse.cli.printing import note
from guesthouse.desk.desk import Desk
from guesthouse.desk.events import Event, Loading


@contextmanager
def open_desk() -> Iterator[Desk]:
    """With whatever a dead process left undone finished first."""
    with Desk(current_settings()) as desk:
        desk.listen(show_loading)
        for obstacle in desk.recover():
            note(obstacle)
        yield desk


def show_loading(event: Event) -> None:
    if isinstance(event, Loading):
        note(event.text)
