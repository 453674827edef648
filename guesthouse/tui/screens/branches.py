"""A guest's branches: switch, rename, compare."""

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import OptionList

from guesthouse.desk.timeline import short_id
from guesthouse.domain.conversation import Branch
from guesthouse.tui.screens import forms
from guesthouse.tui.screens.base import Dialog, Shift
from guesthouse.tui.screens.compare import CompareScreen
from guesthouse.tui.text import GOOD, MUTED, fitted, text
from guesthouse.tui.widgets.controls import Push, buttons, problem_line
from guesthouse.tui.widgets.sheet import Sheet, aside

_ABOUT = "The guest talks on the current branch, and only its requests are in the inbox. Fork to add one."


class BranchesScreen(Dialog[str]):
    AUTO_FOCUS = "OptionList"

    def __init__(self, shift: Shift, guest: str) -> None:
        super().__init__(shift)
        self._guest = guest
        self._branches: list[Branch] = []

    def compose(self) -> ComposeResult:
        with self.frame(f"Branches of {self._guest}"):
            yield Sheet([aside(_ABOUT)], classes="about")
            yield OptionList(compact=True)
            yield problem_line()
            yield buttons(
                Push("Switch to it", "switch", classes="main"),
                Push("Rename", "rename"),
                Push("Compare", "compare"),
                Push("Close", "close"),
            )

    async def load(self) -> None:
        branches = await self.read(lambda: self.desk.timeline.branches(self._guest))
        if branches != self._branches:
            options, self._branches = self.query_one(OptionList), branches
            at = options.highlighted
            options.set_options(map(_line, branches))
            options.highlighted = [branch.current for branch in branches].index(True) if at is None else at
            self.query_one("#compare").disabled = len(branches) < 2

    def action_switch(self) -> None:
        if branch := self._chosen():
            self.submit(
                lambda: self.desk.forks.switch(self._guest, branch.name), lambda _: self.finish(self._guest)
            )

    def action_rename(self) -> None:
        if branch := self._chosen():
            self.app.push_screen(forms.branch_name(self.shift, self._guest, branch.name))

    def action_compare(self) -> None:
        self.app.push_screen(CompareScreen(self.shift, self._guest, self._branches, self._chosen()))

    def _chosen(self) -> Branch | None:
        at = self.query_one(OptionList).highlighted
        return None if at is None else self._branches[at]


def _line(branch: Branch) -> Content:
    origin = f"from {branch.parent} at {short_id(branch.forked_at or '')}" if branch.parent else "the first"
    return fitted(text((branch.name, "bold")), 22) + text(
        (" current  " if branch.current else " " * 10, GOOD), (origin, MUTED)
    )
