"""Opens the screens that are about the whole house, from the front screen."""

from collections.abc import Callable

from guesthouse.tui.screens import forms
from guesthouse.tui.screens.base import DeskScreen
from guesthouse.tui.screens.corrections import LearntScreen
from guesthouse.tui.screens.dialogs import GuestsScreen, HelpScreen
from guesthouse.tui.screens.guides import GuidesScreen, LearnScreen
from guesthouse.tui.screens.inbox import InboxScreen
from guesthouse.tui.screens.ledger import LedgerScreen
from guesthouse.tui.screens.report import ReportScreen
from guesthouse.tui.screens.setup import SetupScreen
from guesthouse.tui.view_model import ViewModel


class Navigator:
    """The action `open('inbox')` calls `inbox`. `open_guest` is given the guest that a screen ends on."""

    def __init__(
        self, front: DeskScreen[None], view: ViewModel | None, open_guest: Callable[[str | None], None]
    ) -> None:
        self._front, self._view, self._open_guest = front, view, open_guest
        self._session, self._push = front.session, front.app.push_screen

    def help(self) -> None:
        self._push(HelpScreen(self._session))

    def guests(self) -> None:
        self._push(
            GuestsScreen(self._session, self._view.guest_name if self._view else None), self._open_guest
        )

    def new_guest(self) -> None:
        self._push(forms.new_guest(self._session), self._open_guest)

    def inbox(self) -> None:
        first, known = (self._view.first_in_inbox, self._view.inbox) if self._view else (None, ())
        self._push(InboxScreen(self._session, first.id if first else None, known), self._open_guest)

    def ledger(self, form: str | None = None) -> None:
        self._push(LedgerScreen(self._session, form))

    def report(self) -> None:
        self._push(ReportScreen(self._session))

    def setup(self) -> None:
        self._push(SetupScreen(self._session))

    def guides(self) -> None:
        self._push(GuidesScreen(self._session), lambda learn: self.learn() if learn else None)

    def learn(self) -> None:
        def learnt(manual: str | None) -> None:
            if manual:
                self._push(SetupScreen(self._session, manual))

        self._push(LearnScreen(self._session), learnt)

    def learnt(self) -> None:
        self._push(LearntScreen(self._session))

    def staff_name(self) -> None:
        def named(name: str | None) -> None:
            if name:
                self._session.remember(self._front, staff=name)
            self._front.reload()

        self._push(forms.staff_name(self._session), named)
