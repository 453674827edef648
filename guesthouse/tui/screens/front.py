"""The front screen: one guest's conversation, beside the graph that answers it."""

from dataclasses import dataclass, replace
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import ActiveBinding, BindingType
from textual.containers import Horizontal, Vertical
from textual.message import Message
from textual.widgets import Footer, OptionList

from guesthouse.desk.desk import diagram
from guesthouse.desk.views import Event, Loading, TurnBegan, TurnEnded
from guesthouse.tui import keys
from guesthouse.tui.screens.base import DeskScreen, Session, error_message, in_thread, start
from guesthouse.tui.text import WORDS
from guesthouse.tui.view_model import SUGGESTIONS, RunningTurn, Selection, ViewModel, read_view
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
from guesthouse.tui.widgets.history import HistoryPanel, HistoryTree
from guesthouse.tui.widgets.panels import RouteStrip, RoutingPanel, StatePanel
from guesthouse.tui.widgets.staff import StaffPanels

# Under either of these the chat fills the screen, and the panels take turns with it.
_ROOMY_WIDTH, _ROOMY_HEIGHT = 110, 30
_STARTING = "Starting. You can type already."
_FRAME_SECONDS = 1 / 20


class FrontScreen(DeskScreen[None]):
    AUTO_FOCUS = "Composer"
    BINDINGS: ClassVar[list[BindingType]] = keys.front_bindings()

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
        self._starting = True
        self._staff_view = session.preferences.view == "staff"
        self._writing_to: set[int] = set()
        """The guests in whose conversation the box speaks for staff. Only staff's own choice changes it."""
        self._hints = self._offers_setup = True
        self._panel = "chat"
        self._draw_due = self._offers_replay = self._rebuilding = False

    def compose(self) -> ComposeResult:
        self._arrange("chat")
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

    def on_mount(self) -> None:
        self.desk.listen(self._post_desk_event)

    async def start_afresh(self) -> None:
        """For when the session has another desk. Nothing of the last one stays on the screen."""
        self.selection, self.view, self.running, self._starting = Selection(), None, {}, True
        self.progress, self._writing_to = _STARTING, set()
        await self._rebuild()
        self.desk.listen(self._post_desk_event)
        self.action_panel("chat")
        self.reload()

    async def reword(self) -> None:
        """For when the language has changed. What was typed and not sent is kept."""
        unsent = self.query_one(Composer).unsent
        await self._rebuild()
        self.query_one(Composer).restore(unsent, self.selection.guest)
        self.perform(diagram, self.query_one(GraphPicture).lay_out)
        self.action_panel("chat")
        self.refresh_bindings()
        self.draw()
        self.reload()

    async def _rebuild(self) -> None:
        """The desk's news goes on arriving meanwhile, when there are no widgets to draw it in."""
        self._rebuilding = True
        await self.recompose()
        self._rebuilding = False

    @property
    def active_bindings(self) -> dict[str, ActiveBinding]:
        return {key: keys.translated(active) for key, active in super().active_bindings.items()}

    def on_resize(self) -> None:
        if not self._rebuilding:
            self.action_panel("chat" if self.query_one(Composer).has_focus else self._panel, focus=False)

    def _arrange(self, panel: str) -> None:
        """A change of class restyles the whole screen, so they are changed together."""
        width, height = self.app.size
        compact = width < _ROOMY_WIDTH or height < _ROOMY_HEIGHT
        self._panel = panel if compact and not self._staff_view else "chat"
        wanted = {"-compact": compact, **{f"-on-{each}": each == self._panel for each in PANELS}}
        self.update_classes(wanted | {"-staff": self._staff_view})

    async def load(self) -> None:
        selection, ended = self.selection, [(name, run) for name, run in self.running.items() if run.ended]
        desk = self.desk
        view = await self.read(lambda: read_view(desk, selection))
        if selection != self.selection or desk is not self.desk or self._rebuilding:
            return
        for name, run in ended:
            if self.running.get(name) is run:
                del self.running[name]
        before, self.view = self.view, view
        if before is None:
            self.call_after_refresh(self._start_up)
        else:
            self._announce(before, view)
            self._offers_replay |= before.house.guides != view.house.guides
        self._follow_guest(view)
        self.draw()

    def draw(self) -> None:
        self._draw_due = False
        if (view := self.view) is None or not self.is_showing or self._rebuilding:
            return
        running = self.running.get(self.guest_name or "")
        live = None if view.past else running
        snapshot, changed = (
            (live.snapshot, live.changed) if live and live.snapshot else (view.snapshot, view.changed)
        )
        self.set_class(bool(view.past), "-past")
        self.query_one(TopBar).show(view, staff_view=self._staff_view)
        self.query_one(SetupBar).display = self._offers_setup and view.is_sample and not view.messages
        self.query_one(PastBar).show(view)
        self.query_one(Conversation).show(view, live)
        self.query_one(Banner).show(view.first_in_inbox, len(view.inbox), self.guest_name)
        self.query_one(ReviewBar).show(view)
        self.query_one(ReplayBar).display = self._offers_replay and bool(view.messages)
        self.query_one(HintBar).show(view, wanted=self._hints and not self._staff_view)
        self.query_one(Composer).show(view, self.session.staff if self._as_staff else None)
        self.query_one(Tools).show(view, as_staff=self._as_staff, working=bool(running and not running.ended))
        self.query_one(GraphPicture).show(snapshot, live.node if live else None)
        self.query_one(StatePanel).show(view, snapshot, frozenset(changed))
        self.query_one(RoutingPanel).show(snapshot)
        self.query_one(RouteStrip).show(snapshot)
        self.query_one(HistoryPanel).show(view, running)
        self.query_one(StatusBar).show(view, self.progress, self.session.staff, staff_view=self._staff_view)
        if self._staff_view:
            self.query_one(StaffPanels).show(view)

    @property
    def _as_staff(self) -> bool:
        return bool(self.view and self.view.guest and self.view.guest.id in self._writing_to)

    @property
    def guest_name(self) -> str | None:
        return self.view.guest_name if self.view else None

    def select_view(self, selection: Selection) -> None:
        self.selection = selection
        self.reload()

    def open_guest(self, name: str | None) -> None:
        """Shows that guest's present. None, from a dialog that was closed, changes nothing."""
        if name:
            self.select_view(Selection(name))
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

    def _follow_guest(self, view: ViewModel) -> None:
        if (name := view.guest_name) != self.selection.guest:
            self.selection = Selection(name)
            self.query_one(Composer).turn_to(name)
        self._hints = self._hints and not view.forked

    def _announce(self, before: ViewModel, view: ViewModel) -> None:
        if {reply.id for reply in view.to_review} - {reply.id for reply in before.to_review}:
            self.app.bell()
        known = {item.id for item in before.inbox}
        if new := [item for item in view.inbox if item.id not in known]:
            self.app.bell()
            if self.app.screen is not self or not self.query_one("#chat").display:
                self.tell(f"Needs staff: {new[0].summary}")

    def _post_desk_event(self, event: Event) -> None:
        if self.is_running:
            self.post_message(self.DeskEvent(event))

    def on_front_screen_loaded(self) -> None:
        self._starting = False
        self._end_progress()

    def _end_progress(self) -> None:
        """Loading has no last event: it is over when whatever waited for it goes on."""
        if self.progress and not self._starting:
            self.progress = None
            self.draw()

    def on_front_screen_desk_event(self, message: DeskEvent) -> None:
        match event := message.event:
            case Loading():
                self.progress = event.text
            case TurnBegan():
                self.running[event.guest] = RunningTurn()
            case _ if event.guest in self.running:
                self.running[event.guest].apply(event)
        if isinstance(event, TurnBegan | TurnEnded):
            self._end_progress()
        if isinstance(event, TurnEnded):
            self.reload()
            for notice in event.turn.notices:
                self.refuse(notice)
        elif not self._draw_due:
            self._draw_due = True
            self.set_timer(_FRAME_SECONDS, self.draw)

    @on(OptionList.OptionSelected, "#suggestions")
    def _suggested(self, event: OptionList.OptionSelected) -> None:
        self._send(SUGGESTIONS[event.option_index]["text"], as_staff=False)
        self.query_one(Composer).focus()

    def on_history_tree_chosen(self, event: HistoryTree.Chosen) -> None:
        # The newest turn is the present, and must stay so as the conversation goes on.
        tip = self.view.histories[0].branch.tip if self.view and self.view.histories else None
        present = event.place.whole_turn and event.place.checkpoint == tip
        self.select_view(replace(self.selection, place=None if present else event.place))

    def on_history_tree_unfolded(self, event: HistoryTree.Unfolded) -> None:
        self.select_view(replace(self.selection, turns=event.turns, opened=event.opened))

    def action_send(self) -> None:
        composer = self.query_one(Composer)
        if not composer.text.strip():
            return
        if self.view is None:
            self.set_timer(_FRAME_SECONDS, self.action_send)
        elif self.selection.guest is None:
            self.action_open("new_guest")
        elif self.selection.guest != self.guest_name:  # Who the box speaks for is not on the screen yet.
            self.set_timer(_FRAME_SECONDS, self.action_send)
        elif self.selection.place and self.view.past:
            self.refuse("This is the past. Fork to go on from here, or press Esc to return to now.")
        else:
            self._send(composer.take(), as_staff=self._as_staff)

    def _send(self, words: str, *, as_staff: bool) -> None:
        conversations, guest, staff = self.desk.conversations, self.selection.guest or "", self.session.staff

        def accept() -> int:
            if as_staff:
                self.mind_language(guest, words)
                return conversations.send_as_staff(guest, words, staff)
            return conversations.send(guest, words)

        async def deliver() -> None:
            try:
                async with self.session.sending:
                    number = await in_thread(accept)
            except Exception as error:
                self.query_one(Composer).put_back(words, guest)
                self.refuse(error_message(error))
            else:
                self.reload()
                self.perform(lambda: conversations.finish(guest, number))

        self.selection = replace(self.selection, place=None)
        self.query_one(Conversation).anchor()
        start(self, deliver)

    def action_try_approval(self) -> None:
        self._send(next(each["text"] for each in SUGGESTIONS if each.get("needs_staff")), as_staff=False)

    def action_page(self, direction: int) -> None:
        chat = self.query_one(Conversation)
        chat.scroll_page_up(animate=False) if direction < 0 else chat.scroll_page_down(animate=False)

    def action_earlier(self) -> None:
        self.select_view(replace(self.selection, pages=self.selection.pages + 1))

    def action_back(self) -> None:
        in_past = self.view is not None and self.view.past is not None
        if not in_past and self.query_one("#chat").display:
            self.action_stop()
        self.action_present()

    def action_present(self) -> None:
        self.select_view(replace(self.selection, place=None))
        self.action_panel("chat")

    def action_stop(self) -> None:
        if (guest := self.guest_name) in self.running:
            self.perform(lambda: self.desk.conversations.stop(guest))

    def action_inspect(self) -> None:
        away = self._panel != "chat" or self.query_one(HistoryTree).has_focus
        self.action_panel("chat" if away else "history")

    def action_panel(self, panel: str, focus: bool = True) -> None:
        if self._staff_view and panel != "chat" and focus:
            self._set_view(staff=False)
        self._arrange(panel)
        self.query_one(PanelTabs).show(self._panel)
        if focus:
            target = {"chat": "Composer", "history": "HistoryTree", "state": "StatePanel"}
            self.query_one(target.get(panel, "RoutingPanel")).focus()

    def action_switch_view(self) -> None:
        self._set_view(staff=not self._staff_view)
        self.action_present()

    def _set_view(self, *, staff: bool) -> None:
        self._staff_view = staff
        self.session.remember(self, view="staff" if staff else "graph")
        self.draw()

    def on_staff_panels_chosen(self, event: StaffPanels.Chosen) -> None:
        self.open_guest(event.guest) if event.guest else self.action_open("inbox")

    def action_raw_state(self) -> None:
        self.query_one(StatePanel).toggle_raw()
        if self.has_class("-compact") or self._staff_view:
            self.action_panel("state")

    def action_switch_role(self) -> None:
        if self._guest_needed() and self.view and self.view.guest:
            self._writing_to ^= {self.view.guest.id}
            self.draw()

    def action_hide_hints(self) -> None:
        self._hints = False
        self.draw()

    def action_hide_setup(self) -> None:
        self._offers_setup = False
        self.draw()

    def action_hide_replay(self) -> None:
        self._offers_replay = False
        self.draw()

    def action_take_over(self) -> None:
        if (guest := self._guest_needed()) and self.view and self.view.guest:
            conversations = self.desk.conversations
            change = conversations.hand_back if self.view.guest.taken_by else conversations.take_over
            self.perform(lambda: change(guest, self.session.staff))
            if not self.view.guest.taken_by and not self._as_staff:
                self.tell(WORDS["speaker"]["taken_over"])

    def action_copy_reply(self) -> None:
        messages = self.view.messages if self.view else ()
        self.copy_reply(self.guest_name, self.query_one(Conversation).reply_in_view(messages))

    # The other screens are imported when one is opened, so that the first paint does not wait for them.

    def action_open(self, screen: str, *arguments: str) -> None:
        from guesthouse.tui.screens.navigation import Navigator

        getattr(Navigator(self, self.view, self.open_guest), screen)(*arguments)

    def action_guest(self, action: str) -> None:
        from guesthouse.tui.screens.guest_actions import GuestActions

        if (guest := self._guest_needed()) and self.view:
            getattr(GuestActions(self, self.view, guest, self.open_guest), action)()

    def action_review(self, action: str) -> None:
        """A reply that is not on the screen is only brought there."""
        from guesthouse.tui.screens.reply_review import ReplyReview

        if not self.view or not self.view.to_review:
            self.tell(WORDS["review"]["none"])
        elif (reply := self.view.to_review[0]).name != self.guest_name or self.view.past:
            self.open_guest(reply.name)
        elif not self.query_one("#chat").display:
            self.action_panel("chat")
        else:
            getattr(ReplyReview(self, reply), action)()

    def action_replay(self) -> None:
        self.action_hide_replay()
        self.action_guest("replay")

    def action_model(self) -> None:
        from guesthouse.tui.screens.dialogs import ModelsScreen

        before = self.desk.status()

        def chosen(_: object) -> None:
            now = self.desk.status()
            self._offers_replay |= (before and before.model) != (now and now.model)
            self._end_progress()
            self.reload()

        self.app.push_screen(ModelsScreen(self.session), chosen)

    def _guest_needed(self) -> str | None:
        if self.guest_name is None:
            self.tell("There is no guest yet. Add one first.")
        return self.guest_name
