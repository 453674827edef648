"""Opens the dialogs that are about the guest on the front screen: their branches, details and files."""

from collections.abc import Callable

import click

from guesthouse.desk.views import Profile
from guesthouse.tui.language import tr
from guesthouse.tui.screens import forms
from guesthouse.tui.screens.base import DeskScreen
from guesthouse.tui.screens.branches import BranchesScreen, CompareScreen
from guesthouse.tui.screens.corrections import CorrectScreen
from guesthouse.tui.screens.dialogs import DepositScreen
from guesthouse.tui.screens.fork import ForkScreen
from guesthouse.tui.screens.forms import Form, FormScreen
from guesthouse.tui.screens.replay import ReplayScreen
from guesthouse.tui.text import WORDS
from guesthouse.tui.view_model import ViewModel


class GuestActions:
    """The action `guest('fork')` calls `fork`. `open_guest` is given the guest that a dialog ends on."""

    def __init__(
        self, front: DeskScreen[None], view: ViewModel, guest: str, open_guest: Callable[[str | None], None]
    ) -> None:
        self._front, self._view, self._guest, self._open_guest = front, view, guest, open_guest
        self._session, self._desk, self._push = front.session, front.desk, front.app.push_screen

    def fork(self) -> None:
        if self._view.fork_point:
            self._push(ForkScreen(self._session, self._guest, self._view.fork_point), self._open_guest)
        else:
            self._front.tell("There is no checkpoint to fork from yet. Send a message first.")

    def correct(self) -> None:
        shown = self._view.past.checkpoint if self._view.past else None

        def ask(_: object) -> None:
            if self._front.app.screen is self._front:
                self._push(CorrectScreen(self._session, self._guest, shown), self._open_guest)

        self._front.perform(lambda: self._desk.corrections.replies(self._guest, shown), ask)

    def branches(self) -> None:
        self._push(BranchesScreen(self._session, self._guest), self._open_guest)

    def compare(self) -> None:
        if len(branches := [history.branch for history in self._view.histories]) > 1:
            self._push(CompareScreen(self._session, self._guest, branches))
        else:
            self._front.tell("Comparing takes two branches. Fork first.")

    def replay(self) -> None:
        self._push(ReplayScreen(self._session, self._guest))

    def deposit(self) -> None:
        self._push(DepositScreen(self._session, self._guest))

    def memory(self) -> None:
        def correct(profile: Profile) -> None:
            if self._front.app.screen is self._front:
                self._push(forms.memory(self._session, self._guest, profile))

        self._front.perform(lambda: self._desk.conversations.profile(self._guest), correct)

    def files(self) -> None:
        def launch(file: str) -> str:
            click.launch(path := str(self._desk.attachments.copy_to_view(file)))
            return str(WORDS["review"]["saved"]).format(path=path)

        if not self._view.files:
            self._front.tell(WORDS["review"]["no_files"])
            return
        choices = [
            (f"{each.id} · {tr(each.kind.title())} · {each.at:%Y-%m-%d %H:%M}", each.id)
            for each in reversed(self._view.files)
        ]
        dialog = FormScreen(self._session, Form("open_file", launch, {"guest": self._guest}, choices))
        self._push(dialog, lambda saved: self._front.notify(saved, markup=False) if saved else None)

    def rename(self) -> None:
        def rename(name: str) -> str:
            return self._desk.contacts.rename(self._guest, name, by=self._session.staff).name

        self._push(
            FormScreen(self._session, Form("rename_guest", rename, {"name": self._guest})), self._open_guest
        )

    def merge(self) -> None:
        def merge(into: str) -> str:
            return self._desk.contacts.merge(self._guest, into, by=self._session.staff).name

        self._push(
            FormScreen(self._session, Form("merge_guest", merge, {"guest": self._guest})), self._open_guest
        )
