"""The front screen, and what its keys and buttons do. `live.py` keeps it fresh; `front_layout.py` draws."""

from dataclasses import replace
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import ActiveBinding, BindingType
from textual.widgets import OptionList

from guesthouse.desk.desk import diagram
from guesthouse.tui import keys
from guesthouse.tui.screens.base import DeskScreen, Session, error_message, in_thread, start
from guesthouse.tui.screens.front_layout import FrontLayout
from guesthouse.tui.screens.live import FRAME_SECONDS, LiveScreen
from guesthouse.tui.text import WORDS
from guesthouse.tui.view_model import SUGGESTIONS, Selection, ViewModel
from guesthouse.tui.widgets.conversation import Composer, Conversation
from guesthouse.tui.widgets.graph import GraphPicture
from guesthouse.tui.widgets.history import HistoryTree
from guesthouse.tui.widgets.panels import StatePanel
from guesthouse.tui.widgets.staff import StaffPanels


class FrontScreen(LiveScreen):
    AUTO_FOCUS = "Composer"
    BINDINGS: ClassVar[list[BindingType]] = keys.front_bindings()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._layout = FrontLayout(self)
        self._writing_to: set[int] = set()
        """The guests in whose conversation the box speaks for staff. Only staff's own choice changes it."""

    def compose(self) -> ComposeResult:
        return self._layout.compose()

    def draw(self) -> None:
        super().draw()
        if self.view and self.is_showing and not self.rebuilding:
            self._layout.draw(self.view, as_staff=self._as_staff)

    def on_live_screen_painted(self) -> None:
        self.perform(diagram, self.query_one(GraphPicture).lay_out)

    def view_loaded(self, before: ViewModel | None, view: ViewModel) -> None:
        if before:
            self._announce(before, view)
            if before.house.guides != view.house.guides:
                self._layout.answers_changed = view.now
        if (name := view.guest_name) != self.selection.guest:
            self.selection = Selection(name)
            self.query_one(Composer).turn_to(name)
        self._layout.offers_hints = self._layout.offers_hints and not view.forked

    def _announce(self, before: ViewModel, view: ViewModel) -> None:
        if {reply.id for reply in view.to_review} - {reply.id for reply in before.to_review}:
            self.app.bell()
        known = {item.id for item in before.inbox}
        if new := [item for item in view.inbox if item.id not in known]:
            self.app.bell()
            banner = self.app.screen is self and self.query_one("#chat").display
            # Over the inbox, a toast would cover the card and repeat the list.
            listed = any(isinstance(each, DeskScreen) and each.LISTS_INBOX for each in self.app.screen_stack)
            if not banner and (new[0].urgent or not listed):
                self.tell(f"Needs staff: {new[0].summary}")

    async def reset(self) -> None:
        self._writing_to = set()
        await super().reset()
        self.action_panel("chat")
        self.reload()

    async def retranslate(self) -> None:
        """For when the language has changed. What was typed and not sent is kept."""
        unsent = self.query_one(Composer).unsent
        await self.rebuild()
        self.query_one(Composer).restore(unsent, self.selection.guest)
        self.perform(diagram, self.query_one(GraphPicture).lay_out)
        self.action_panel("chat")
        self.refresh_bindings()
        self.draw()
        self.reload()

    @property
    def active_bindings(self) -> dict[str, ActiveBinding]:
        return {key: keys.translated(active) for key, active in super().active_bindings.items()}

    def on_resize(self) -> None:
        if not self.rebuilding:
            self.action_panel(
                "chat" if self.query_one(Composer).has_focus else self._layout.panel, focus=False
            )

    @property
    def _as_staff(self) -> bool:
        return bool(self.view and self.view.guest and self.view.guest.id in self._writing_to)

    def open_guest(self, name: str | None) -> None:
        """Shows that guest's present. None, from a dialog that was closed, changes nothing."""
        if name:
            self.select_view(Selection(name))
            self.query_one(Composer).turn_to(name)
            self.action_panel("chat")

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
            self.set_timer(FRAME_SECONDS, self.action_send)
        elif self.selection.guest is None:
            self.action_open("new_guest")
        elif self.selection.guest != self.guest_name:  # Who the box speaks for is not on the screen yet.
            self.set_timer(FRAME_SECONDS, self.action_send)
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
        away = self._layout.panel != "chat" or self.query_one(HistoryTree).has_focus
        self.action_panel("chat" if away else "history")

    def action_panel(self, panel: str, focus: bool = True) -> None:
        if self._layout.staff_view and panel != "chat" and focus:
            self._set_view(staff=False)
        self._layout.show_panel(panel, focus=focus)

    def action_switch_view(self) -> None:
        self._set_view(staff=not self._layout.staff_view)
        self.action_present()

    def _set_view(self, *, staff: bool) -> None:
        self._layout.staff_view = staff
        self.session.remember(self, view="staff" if staff else "graph")
        self.draw()

    def on_staff_panels_chosen(self, event: StaffPanels.Chosen) -> None:
        self.open_guest(event.guest) if event.guest else self.action_open("inbox")

    def action_raw_state(self) -> None:
        self.query_one(StatePanel).toggle_raw()
        if self.has_class("-compact") or self._layout.staff_view:
            self.action_panel("state")

    def action_switch_role(self) -> None:
        if self._guest_needed() and self.view and self.view.guest:
            self._writing_to ^= {self.view.guest.id}
            self.draw()

    def action_hide_hints(self) -> None:
        self._layout.offers_hints = False
        self.draw()

    def action_hide_setup(self) -> None:
        self._layout.offers_setup = False
        self.draw()

    def action_hide_replay(self) -> None:
        self._layout.answers_changed = None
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
            if (before and before.model) != (now and now.model):
                self._layout.answers_changed = self.desk.now()
            self.end_progress()
            self.reload()

        self.app.push_screen(ModelsScreen(self.session), chosen)

    def _guest_needed(self) -> str | None:
        if self.guest_name is None:
            self.tell("There is no guest yet. Add one first.")
        return self.guest_name
