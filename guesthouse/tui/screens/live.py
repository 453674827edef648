"""Keeps the front screen's view model in step with the desk: its start-up, and its turns as they run."""

from dataclasses import dataclass

from textual.message import Message

from guesthouse.desk.views import Event, Loading, TurnBegan, TurnEnded
from guesthouse.tui.screens.base import DeskScreen, Session
from guesthouse.tui.view_model import RunningTurn, Selection, ViewModel, read_view

FRAME_SECONDS = 1 / 20
_STARTING = "Starting. You can type already."


class LiveScreen(DeskScreen[None]):
    """It has no widgets. A subclass gives it `view_loaded` and `draw`."""

    class Painted(Message):
        """The first view is on the screen, so slow things can start."""

    class Loaded(Message, bubble=False):
        """Start-up has ended. As a message, it comes after the last word of its progress."""

    @dataclass
    class DeskEvent(Message, bubble=False):
        event: Event

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.selection = Selection()
        self.view: ViewModel | None = None
        self.running: dict[str, RunningTurn] = {}
        self.progress: str | None = _STARTING
        self.rebuilding = False
        self._starting = True
        self._draw_due = False

    def view_loaded(self, before: ViewModel | None, view: ViewModel) -> None:
        """Called before each new view is drawn. `before` is None for a desk's first."""

    def draw(self) -> None:
        self._draw_due = False

    @property
    def guest_name(self) -> str | None:
        return self.view.guest_name if self.view else None

    def select_view(self, selection: Selection) -> None:
        self.selection = selection
        self.reload()

    def on_mount(self) -> None:
        self.desk.listen(self._post_desk_event)

    async def reset(self) -> None:
        """For when the session has another desk. Nothing of the last one stays on the screen."""
        self.selection, self.view, self.running = Selection(), None, {}
        self.progress, self._starting = _STARTING, True
        await self.rebuild()
        self.desk.listen(self._post_desk_event)

    async def rebuild(self) -> None:
        """The desk's news goes on arriving meanwhile, when there are no widgets to draw it in."""
        self.rebuilding = True
        await self.recompose()
        self.rebuilding = False

    async def load(self) -> None:
        selection, ended = self.selection, [(name, run) for name, run in self.running.items() if run.ended]
        desk = self.desk
        view = await self.read(lambda: read_view(desk, selection))
        if selection != self.selection or desk is not self.desk or self.rebuilding:
            return
        for name, run in ended:
            if self.running.get(name) is run:
                del self.running[name]
        before, self.view = self.view, view
        if before is None:
            self.call_after_refresh(self._start_up)
        self.view_loaded(before, view)
        self.draw()

    def _start_up(self) -> None:
        def load() -> None:
            try:
                self.desk.load()
            finally:
                self.post_message(self.Loaded())

        self.post_message(self.Painted())
        self.perform(load)

    def _post_desk_event(self, event: Event) -> None:
        if self.is_running:
            self.post_message(self.DeskEvent(event))

    def on_live_screen_loaded(self) -> None:
        self._starting = False
        self.end_progress()

    def end_progress(self) -> None:
        """Loading has no last event: it is over when whatever waited for it goes on."""
        if self.progress and not self._starting:
            self.progress = None
            self.draw()

    def on_live_screen_desk_event(self, message: DeskEvent) -> None:
        match event := message.event:
            case Loading():
                self.progress = event.text
            case TurnBegan():
                self.running[event.guest] = RunningTurn()
            case _ if event.guest in self.running:
                self.running[event.guest].apply(event)
        if isinstance(event, TurnBegan | TurnEnded):
            self.end_progress()
        if isinstance(event, TurnEnded):
            self.reload()
            for notice in event.turn.notices:
                self.refuse(notice)
        elif not self._draw_due:
            self._draw_due = True
            self.set_timer(FRAME_SECONDS, self.draw)
