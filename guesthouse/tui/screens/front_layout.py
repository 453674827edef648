"""The front screen's widgets: where each stands, which are on show, and drawing a view in them."""

from datetime import datetime

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widgets import Footer

from guesthouse.tui.screens.live import LiveScreen
from guesthouse.tui.view_model import ViewModel
from guesthouse.tui.widgets.bars import (
    PANELS,
    Banner,
    HintBar,
    PanelTabs,
    PastBar,
    ReplayBar,
    ReviewBar,
    SetupBar,
    StatusBar,
    Tools,
    TopBar,
)
from guesthouse.tui.widgets.conversation import Composer, Conversation
from guesthouse.tui.widgets.graph import GraphPicture
from guesthouse.tui.widgets.history import HistoryPanel
from guesthouse.tui.widgets.panels import RouteStrip, RoutingPanel, StatePanel
from guesthouse.tui.widgets.staff import StaffPanels

# Under either of these the chat fills the screen, and the panels take turns with it.
_ROOMY_WIDTH, _ROOMY_HEIGHT = 110, 30


class FrontLayout:
    def __init__(self, screen: LiveScreen) -> None:
        self._screen = screen
        self.staff_view = screen.session.preferences.view == "staff"
        self.panel = "chat"
        self.offers_hints = self.offers_setup = True
        self.answers_changed: datetime | None = None
        """When a guide or the model last changed. A replay is offered of what was said before then."""

    def compose(self) -> ComposeResult:
        self.arrange("chat")
        yield TopBar()
        yield SetupBar()
        yield PanelTabs()
        yield PastBar()
        with Horizontal(id="body"):
            yield StaffPanels()
            with Vertical(id="left"):
                yield GraphPicture()
                with Vertical(id="chat"):
                    yield Conversation()
                    yield RouteStrip()
                    yield Banner()
                    yield ReviewBar()
                    yield ReplayBar()
                    yield HintBar()
                    yield Composer()
                    yield Tools()
            with Vertical(id="panels"):
                yield StatePanel()
                yield RoutingPanel()
                yield HistoryPanel()
        yield StatusBar()
        yield Footer(show_command_palette=False)

    def arrange(self, panel: str) -> None:
        """A change of class restyles the whole screen, so they are changed together."""
        width, height = self._screen.app.size
        compact = width < _ROOMY_WIDTH or height < _ROOMY_HEIGHT
        self.panel = panel if compact and not self.staff_view else "chat"
        wanted = {"-compact": compact, **{f"-on-{each}": each == self.panel for each in PANELS}}
        self._screen.update_classes(wanted | {"-staff": self.staff_view})

    def show_panel(self, panel: str, *, focus: bool) -> None:
        self.arrange(panel)
        self._screen.query_one(PanelTabs).show(self.panel)
        if focus:
            target = {"chat": "Composer", "history": "HistoryTree", "state": "StatePanel"}
            self._screen.query_one(target.get(panel, "RoutingPanel")).focus()

    def draw(self, view: ViewModel, *, as_staff: bool) -> None:
        screen, staff = self._screen, self._screen.session.staff
        running = screen.running.get(view.guest_name or "")
        live = None if view.past else running
        snapshot, changed = (
            (live.snapshot, live.changed) if live and live.snapshot else (view.snapshot, view.changed)
        )
        screen.set_class(bool(view.past), "-past")
        screen.query_one(TopBar).show(view, staff_view=self.staff_view)
        screen.query_one(SetupBar).display = self.offers_setup and view.is_sample and not view.messages
        screen.query_one(PastBar).show(view)
        screen.query_one(Conversation).show(view, live)
        screen.query_one(Banner).show(view.first_in_inbox, len(view.inbox), view.guest_name)
        screen.query_one(ReviewBar).show(view)
        screen.query_one(ReplayBar).display = view.began_by(self.answers_changed)
        screen.query_one(HintBar).show(view, wanted=self.offers_hints and not self.staff_view)
        screen.query_one(Composer).show(view, staff if as_staff else None)
        screen.query_one(Tools).show(view, as_staff=as_staff, working=bool(running and not running.ended))
        screen.query_one(GraphPicture).show(snapshot, live.node if live else None)
        screen.query_one(StatePanel).show(view, snapshot, frozenset(changed))
        screen.query_one(RoutingPanel).show(snapshot)
        screen.query_one(RouteStrip).show(snapshot)
        screen.query_one(HistoryPanel).show(view, running)
        screen.query_one(StatusBar).show(
            view, screen.progress, screen.session.outage, staff, staff_view=self.staff_view
        )
        if self.staff_view:
            screen.query_one(StaffPanels).show(view)
