"""The front screen: one guest's conversation, beside the graph that answers it."""

from dataclasses import replace
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, Vertical
from textual.message import Message
from textual.widgets import Footer

from guesthouse.desk.desk import diagram
from guesthouse.desk.events import Event, Loading, TurnBegan, TurnEnded
from guesthouse.domain.conversation import accepted_text
from guesthouse.domain.errors import DeskError
from guesthouse.tui import hints, keys
from guesthouse.tui.background import in_words, off_loop, start
from guesthouse.tui.scene import MESSAGES_A_PAGE, Running, Scene, Wish
from guesthouse.tui.screens.base import Shift
from guesthouse.tui.screens.front_actions import FrontActions
from guesthouse.tui.screens.models import ModelsScreen
from guesthouse.tui.screens.reading import read_scene
from guesthouse.tui.widgets.bars import PANELS, Banner, HintBar, PanelTabs, PastBar, StatusBar, Tools, TopBar
from guesthouse.tui.widgets.composer import Composer
from guesthouse.tui.widgets.conversation import Conversation
from guesthouse.tui.widgets.graph import GraphPicture
from guesthouse.tui.widgets.history import HistoryPanel, HistoryTree
from guesthouse.tui.widgets.routing import RouteStrip, RoutingPanel
from guesthouse.tui.widgets.state import StatePanel

# Under either of these the chat fills the screen, and the panels take turns with it.
_ROOMY_WIDTH, _ROOMY_HEIGHT = 110, 30
_FRAME_SECONDS = 1 / 20


class FrontScreen(FrontActions):
    AUTO_FOCUS = "Composer"
    BINDINGS: ClassVar[list[BindingType]] = keys.front_bindings()

    class Painted(Message):
        """The first scene is on the screen, so slow things can start."""

    class Loaded(Message, bubble=False):
        """Start-up has ended. As a message, it comes after the last word of its progress."""

    class Heard(Message, bubble=False):
        def __init__(self, event: Event) -> None:
            super().__init__()
            self.event = event

    def __init__(self, shift: Shift) -> None:
        super().__init__(shift)
        self.wish = Wish()
        self.running: dict[str, Running] = {}
        self.progress: str | None = "Starting. You can type already."
        self._starting = True
        self._as_staff = False
        self._hints = True
        self._panel = "chat"
        self._draw_due = False

    def compose(self) -> ComposeResult:
        self._arrange("chat")
        yield TopBar()
        yield PanelTabs()
        yield PastBar()
        with Horizontal(id="body"):
            with Vertical(id="left"):
                yield GraphPicture()
                with Vertical(id="chat"):
                    yield Conversation()
                    yield RouteStrip()
                    yield Banner()
                    yield HintBar()
                    yield Composer()
                    yield Tools()
            with Vertical(id="panels"):
                yield StatePanel()
                yield RoutingPanel()
                yield HistoryPanel()
        yield StatusBar()
        yield Footer(show_command_palette=False)

    def on_mount(self) -> None:
        self.desk.listen(self._hear)

    def on_resize(self) -> None:
        self.action_panel("chat" if self.query_one(Composer).has_focus else self._panel, focus=False)

    def _arrange(self, panel: str) -> None:
        """A change of class restyles the whole screen, so they are changed together."""
        width, height = self.app.size
        compact = width < _ROOMY_WIDTH or height < _ROOMY_HEIGHT
        self._panel = panel if compact else "chat"
        wanted = {"-compact": compact, **{f"-on-{each}": each == self._panel for each in PANELS}}
        self.update_classes(wanted)

    async def load(self) -> None:
        wish, ended = self.wish, [(name, run) for name, run in self.running.items() if run.ended]
        scene = await self.read(lambda: read_scene(self.desk, wish))
        if wish != self.wish:
            return
        for name, run in ended:
            if self.running.get(name) is run:
                del self.running[name]
        before, self.scene = self.scene, scene
        if before is None:
            self.call_after_refresh(self._start_up)
        else:
            self._announce(before, scene)
        self._follow_guest(before, scene)
        self.draw()

    def draw(self) -> None:
        self._draw_due = False
        if (scene := self.scene) is None or not self.is_showing:
            return
        running = self.running.get(self.guest_name or "")
        live = None if scene.past else running
        moment, changed = (
            (live.moment, live.changed) if live and live.moment else (scene.moment, scene.changed)
        )
        self.set_class(bool(scene.past), "-past")
        self.query_one(TopBar).show(scene)
        self.query_one(PastBar).show(scene)
        self.query_one(Conversation).show(scene, live, hints.suggestions())
        self.query_one(Banner).show(self.first_in_inbox(), len(scene.inbox), self.guest_name)
        self.query_one(HintBar).show(hints.next_step(scene) if self._hints else None)
        self.query_one(Composer).show(scene, self.shift.staff if self._as_staff else None)
        self.query_one(Tools).show(
            scene, as_staff=self._as_staff, working=bool(running and not running.ended)
        )
        self.query_one(GraphPicture).show(moment, live.node if live else None)
        self.query_one(StatePanel).show(scene, moment, frozenset(changed))
        self.query_one(RoutingPanel).show(moment)
        self.query_one(RouteStrip).show(moment)
        self.query_one(HistoryPanel).show(scene, running)
        self.query_one(StatusBar).show(scene, self.progress, self.shift.staff)

    def look_at(self, wish: Wish) -> None:
        self.wish = wish
        self.reload()

    def open_guest(self, name: str | None) -> None:
        if name:
            self.look_at(Wish(name))
            self.query_one(Composer).turn_to(name)
            self.action_panel("chat")

    def _start_up(self) -> None:
        def load() -> None:
            try:
                self.desk.load()
            finally:
                self.post_message(self.Loaded())

        self.post_message(self.Painted())
        self.perform(diagram, self.query_one(GraphPicture).lay_out)
        self.perform(load)

    def _follow_guest(self, before: Scene | None, scene: Scene) -> None:
        was, now = before.guest if before else None, scene.guest
        if (name := now.name if now else None) != self.wish.guest:
            self.wish = Wish(name)
            self.query_one(Composer).turn_to(name)
        if (was and (was.id, was.taken_by)) != (now and (now.id, now.taken_by)):
            self._as_staff = bool(now and now.taken_by == self.shift.staff)
        self._hints = self._hints and not scene.forked

    def _announce(self, before: Scene, scene: Scene) -> None:
        known = {item.id for item in before.inbox}
        if new := [item for item in scene.inbox if item.id not in known]:
            self.app.bell()
            if self.app.screen is not self or not self.query_one("#chat").display:
                self.tell(f"Needs staff: {new[0].summary}")

    def _hear(self, event: Event) -> None:
        if self.is_running:
            self.post_message(self.Heard(event))

    def on_front_screen_loaded(self) -> None:
        self._starting = False
        self._end_progress()

    def _end_progress(self) -> None:
        """Loading has no last event: it is over when whatever waited for it goes on."""
        if self.progress and not self._starting:
            self.progress = None
            self.draw()

    def on_front_screen_heard(self, heard: Heard) -> None:
        match event := heard.event:
            case Loading():
                self.progress = event.text
            case TurnBegan():
                self.running[event.guest] = Running()
            case _ if event.guest in self.running:
                self.running[event.guest].hear(event)
        if isinstance(event, TurnBegan | TurnEnded):
            self._end_progress()
        if isinstance(event, TurnEnded):
            self.reload()
            for notice in event.turn.notices:
                self.refuse(notice)
        elif not self._draw_due:
            self._draw_due = True
            self.set_timer(_FRAME_SECONDS, self.draw)

    def on_composer_paged(self, event: Composer.Paged) -> None:
        self.query_one(Conversation).page(event.direction)

    def on_conversation_suggested(self, event: Conversation.Suggested) -> None:
        # In an owner's own house the guest is real, so nothing is sent in their name by one click.
        if self.desk.is_sample:
            self._send(event.text, as_staff=False)
        else:
            self.query_one(Composer).put_back(event.text)
        self.query_one(Composer).focus()

    def on_history_tree_chosen(self, event: HistoryTree.Chosen) -> None:
        # The newest turn is the present, and must stay so as the conversation goes on.
        tip = self.scene.limbs[0].branch.tip if self.scene and self.scene.limbs else None
        present = event.place.whole_turn and event.place.checkpoint == tip
        self.look_at(replace(self.wish, place=None if present else event.place))

    def on_history_tree_unfolded(self, event: HistoryTree.Unfolded) -> None:
        self.look_at(replace(self.wish, turns=event.turns, opened=event.opened))

    def action_send(self) -> None:
        composer = self.query_one(Composer)
        if not composer.text.strip():
            return
        try:
            accepted_text(composer.text)
        except DeskError as error:
            self.refuse(in_words(error))
            return
        if self.scene is None:
            self.set_timer(_FRAME_SECONDS, self.action_send)
        elif self.wish.guest is None:
            self.action_new_guest()
        elif self.wish.place and self.scene and self.scene.past:
            self.refuse("This is the past. Fork to go on from here, or press Esc to return to now.")
        else:
            self._send(composer.take(), as_staff=self._as_staff)

    def _send(self, words: str, *, as_staff: bool) -> None:
        conversations, guest, staff = self.desk.conversations, self.wish.guest or "", self.shift.staff

        def accept() -> int:
            if as_staff:
                return conversations.send_as_staff(guest, words, staff)
            return conversations.send(guest, words)

        async def deliver() -> None:
            try:
                async with self.shift.sending:
                    number = await off_loop(accept)
            except Exception as error:
                self.query_one(Composer).put_back(words, guest)
                self.refuse(in_words(error))
            else:
                self.reload()
                self.perform(lambda: conversations.finish(guest, number))

        self.wish = replace(self.wish, place=None)
        self.query_one(Conversation).follow()
        start(self, deliver)

    def action_model(self) -> None:
        def chosen(_: object) -> None:
            self._end_progress()
            self.reload()

        self.app.push_screen(ModelsScreen(self.shift), chosen)

    def action_try_approval(self) -> None:
        self._send(next(each.text for each in hints.suggestions() if each.needs_staff), as_staff=False)

    def action_earlier(self) -> None:
        self.look_at(replace(self.wish, messages=self.wish.messages + MESSAGES_A_PAGE))

    def action_back(self) -> None:
        in_past = self.scene is not None and self.scene.past is not None
        if not in_past and self.query_one("#chat").display:
            self.action_stop()
        self.action_present()

    def action_present(self) -> None:
        self.look_at(replace(self.wish, place=None))
        self.action_panel("chat")

    def action_stop(self) -> None:
        if (guest := self.guest_name) in self.running:
            self.perform(lambda: self.desk.conversations.stop(guest))

    def action_inspect(self) -> None:
        away = self._panel != "chat" or self.query_one(HistoryTree).has_focus
        self.action_panel("chat" if away else "history")

    def action_panel(self, panel: str, focus: bool = True) -> None:
        self._arrange(panel)
        self.query_one(PanelTabs).show(self._panel)
        if focus:
            target = {"chat": "Composer", "history": "HistoryTree", "state": "StatePanel"}
            self.query_one(target.get(panel, "RoutingPanel")).focus()

    def action_raw_state(self) -> None:
        self.query_one(StatePanel).toggle_raw()
        if self.has_class("-compact"):
            self.action_panel("state")

    def action_switch_role(self) -> None:
        self._as_staff = not self._as_staff
        self.draw()

    def action_hide_hints(self) -> None:
        self._hints = False
        self.draw()
