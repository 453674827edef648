"""The front screen's actions that open another screen, or make one call and say how it went."""

from abc import abstractmethod

from guesthouse.desk.views import InboxItem, Profile
from guesthouse.tui import themes
from guesthouse.tui.screens import forms
from guesthouse.tui.screens.base import DeskScreen
from guesthouse.tui.screens.branches import BranchesScreen, CompareScreen
from guesthouse.tui.screens.fork import ForkScreen
from guesthouse.tui.screens.guests import GuestsScreen
from guesthouse.tui.screens.help import HelpScreen
from guesthouse.tui.screens.inbox import InboxScreen
from guesthouse.tui.screens.ledger import LedgerScreen
from guesthouse.tui.view_model import ViewModel


class FrontActions(DeskScreen[None]):
    view: ViewModel | None = None

    @property
    def guest_name(self) -> str | None:
        return self.view.guest.name if self.view and self.view.guest else None

    @abstractmethod
    def open_guest(self, name: str | None) -> None:
        """Shows that guest's present. None, from a dialog that was closed, changes nothing."""

    def first_in_inbox(self) -> InboxItem | None:
        """An emergency, else this guest's, with a request before a ticket."""
        return min(
            self.view.inbox if self.view else (),
            key=lambda item: (not item.urgent, item.guest != self.guest_name, item.kind == "ticket"),
            default=None,
        )

    def action_help(self) -> None:
        self.app.push_screen(HelpScreen(self.session))

    def action_guests(self) -> None:
        self.app.push_screen(GuestsScreen(self.session, self.guest_name), self.open_guest)

    def action_new_guest(self) -> None:
        self.app.push_screen(forms.new_guest(self.session), self.open_guest)

    def action_inbox(self) -> None:
        first, known = self.first_in_inbox(), self.view.inbox if self.view else ()
        self.app.push_screen(InboxScreen(self.session, first.id if first else None, known), self.open_guest)

    def action_ledger(self, form: str | None = None) -> None:
        self.app.push_screen(LedgerScreen(self.session, form))

    def action_staff_name(self) -> None:
        self.app.push_screen(forms.staff_name(self.session), lambda _: self.reload())

    def action_theme(self) -> None:
        self.app.theme = (themes.LIGHT if self.app.current_theme.dark else themes.DARK).name

    def action_fork(self) -> None:
        if self.view and self.view.fork_point and (guest := self.guest_name):
            self.app.push_screen(ForkScreen(self.session, guest, self.view.fork_point), self.open_guest)
        else:
            self.tell("There is no checkpoint to fork from yet. Send a message first.")

    def action_branches(self) -> None:
        if guest := self._guest_needed():
            self.app.push_screen(BranchesScreen(self.session, guest), self.open_guest)

    def action_compare(self) -> None:
        if self.view and len(self.view.histories) > 1 and (guest := self.guest_name):
            self.app.push_screen(
                CompareScreen(self.session, guest, [history.branch for history in self.view.histories])
            )
        else:
            self.tell("Comparing takes two branches. Fork first.")

    def action_memory(self) -> None:
        if guest := self._guest_needed():

            def correct(profile: Profile) -> None:
                if self.app.screen is self:
                    self.app.push_screen(forms.memory(self.session, guest, profile))

            self.perform(lambda: self.desk.conversations.profile(guest), correct)

    def action_take_over(self) -> None:
        if (guest := self._guest_needed()) and self.view and self.view.guest:
            conversations = self.desk.conversations
            change = conversations.hand_back if self.view.guest.taken_by else conversations.take_over
            self.perform(lambda: change(guest, self.session.staff))

    def action_copy_reply(self) -> None:
        replies = [each for each in self.view.messages if each.role != "guest"] if self.view else []
        if replies:
            self.app.copy_to_clipboard(replies[-1].text)
        self.tell("Copied the last reply." if replies else "There is no reply to copy yet.")

    def _guest_needed(self) -> str | None:
        if self.guest_name is None:
            self.tell("There is no guest yet. Add one first.")
        return self.guest_name
