"""A guest's branches: switching, renaming, and comparing two from where they part."""

from collections.abc import Iterator, Sequence

from textual.app import ComposeResult
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.widgets import OptionList

from guesthouse.desk.timeline import short_id
from guesthouse.desk.views import ComparedBranch
from guesthouse.domain.conversation import Branch
from guesthouse.domain.errors import DeskError
from guesthouse.tui.language import tr, tr_date
from guesthouse.tui.screens import forms
from guesthouse.tui.screens.base import Dialog, Session
from guesthouse.tui.screens.replay import ReplayScreen
from guesthouse.tui.text import ACCENT, GOOD, MUTED, WORDS, Row, Sheet, aside, fitted, text, titled, worded
from guesthouse.tui.widgets.consequences import KeepList, RetractionFields, copy_button
from guesthouse.tui.widgets.controls import ActionButton, Dropdown, foot
from guesthouse.tui.widgets.conversation import said
from guesthouse.tui.widgets.ledger import entry_line

_SECTIONS = {"messages": "Messages", "turns": "Routes and decisions", "entries": "Ledger entries"}
_MOST = 100
_BULLET = text(("• ", MUTED))


class BranchesScreen(Dialog[str]):
    AUTO_FOCUS = "OptionList"

    def __init__(self, session: Session, guest: str) -> None:
        super().__init__(session)
        self._guest = guest
        self._branches: list[Branch] = []

    def compose(self) -> ComposeResult:
        with self.frame(f"Branches of {self._guest}"):
            yield Sheet([aside(WORDS["branches"]["about"])], classes="about")
            yield OptionList(compact=True)
            yield from foot(
                ActionButton("Switch to it", "switch", classes="main"),
                ActionButton("Rename", "rename"),
                ActionButton("Compare", "compare"),
                ActionButton(WORDS["replay"]["button"], "replay"),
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
        if not (branch := self._chosen()):
            return

        def switch_if_harmless() -> bool:
            listed, after = self.desk.forks.preview_switch(self._guest, branch.name)
            if harmless := branch.current or not (listed or after.contradictions or after.overlaps):
                self.desk.forks.switch(self._guest, branch.name)
            return harmless

        def ask_unless(switched: bool) -> None:
            if switched:
                self.finish(self._guest)
            else:
                dialog = SwitchScreen(self.session, self._guest, branch.name)
                self.app.push_screen(dialog, lambda guest: self.finish(guest) if guest else None)

        self.submit(switch_if_harmless, ask_unless)

    def action_rename(self) -> None:
        if branch := self._chosen():
            self.app.push_screen(forms.branch_name(self.session, self._guest, branch.name))

    def action_compare(self) -> None:
        self.app.push_screen(CompareScreen(self.session, self._guest, self._branches, self._chosen()))

    def action_replay(self) -> None:
        if branch := self._chosen():
            self.app.push_screen(ReplayScreen(self.session, self._guest, branch.name))

    def _chosen(self) -> Branch | None:
        at = self.query_one(OptionList).highlighted
        return None if at is None else self._branches[at]


def _line(branch: Branch) -> Content:
    origin = f"from {branch.parent} at {short_id(branch.forked_at or '')}" if branch.parent else "the first"
    current = worded((" current" if branch.current else "", GOOD))
    return fitted(text((branch.name, "bold")), 22) + fitted(current, 10) + worded((origin, MUTED))


class SwitchScreen(Dialog[str]):
    """Opens only where a switch would shelve something, or contradict what the guest was told."""

    AUTO_FOCUS = "#switch"

    def __init__(self, session: Session, guest: str, branch: str) -> None:
        super().__init__(session)
        self._guest, self._branch = guest, branch

    def compose(self) -> ComposeResult:
        words = WORDS["consequences"]
        with self.frame(words["switch_title"].format(branch=self._branch), "wide"):
            yield VerticalScroll(KeepList(), RetractionFields(), classes="body", can_focus=False)
            yield from foot(ActionButton(words["switch"], "switch", classes="main"), copy_button())

    async def load(self) -> None:
        if self.busy:
            return
        keep_list, preview = self.query_one(KeepList), self.desk.forks.preview_switch
        listed, _ = await self.read(lambda: preview(self._guest, self._branch))
        await keep_list.show(listed, ticked=())
        keep = keep_list.kept
        _, after = await self.read(lambda: preview(self._guest, self._branch, keep=keep))
        self.query_one(RetractionFields).show(after)

    def on_checkbox_changed(self) -> None:
        self.reload()

    def action_copy_correction(self) -> None:
        self.tell(self.query_one(RetractionFields).copy(self._guest))

    def action_switch(self) -> None:
        keep_list, retraction = self.query_one(KeepList), self.query_one(RetractionFields)
        listed, keep, retracts, words = keep_list.listed, keep_list.kept, retraction.wanted, retraction.edited

        def switch() -> None:
            forks, left = self.desk.forks, self.desk.conversations.guest(self._guest).branch
            if forks.preview_switch(self._guest, self._branch)[0] != listed:
                raise DeskError("The inbox has changed. Look at the list again, then switch.")
            forks.switch(self._guest, self._branch, keep=keep)
            if retracts:
                forks.retract(self._guest, left, by=self.session.staff, text=words)

        self.submit(switch, lambda _: self.finish(self._guest))


class CompareScreen(Dialog[None]):
    AUTO_FOCUS = "VerticalScroll"

    def __init__(
        self, session: Session, guest: str, branches: Sequence[Branch], other: Branch | None = None
    ) -> None:
        super().__init__(session)
        self._guest, self._names = guest, [branch.name for branch in branches]
        current = next(branch for branch in branches if branch.current)
        last_other = [name for name in self._names if name != current.name][-1]
        left = other.name if other and other != current else current.parent or last_other
        self._pair = left, current.name

    def compose(self) -> ComposeResult:
        options = [(name, name) for name in self._names]
        with self.frame("Compare branches", "large"):
            yield Sheet(id="parted", classes="about")
            with Horizontal(classes="pair"):
                yield Dropdown(options, self._pair[0], id="left")
                yield Dropdown(options, self._pair[1], id="right")
            with VerticalScroll():
                for section, title in _SECTIONS.items():
                    with Horizontal(classes="pair"):
                        for side in ("left", "right"):
                            yield titled(title, f"{side}-{section}")
            yield from foot()

    def on_select_changed(self) -> None:
        self._pair = self.query_one("#left", Dropdown).chosen, self.query_one("#right", Dropdown).chosen
        self.reload()

    async def load(self) -> None:
        compared = await self.read(lambda: self.desk.timeline.compare(self._guest, *self._pair))
        step = compared.parted_at
        parted = (
            f"They part at {short_id(step.id)}: {step.summary}" if step else "They part at the very start."
        )
        self.query_one("#parted", Sheet).show([aside(parted)])
        for name, side in (("left", compared.left), ("right", compared.right)):
            for section, rows in zip(_SECTIONS, (_messages(side), _turns(side), _entries(side)), strict=True):
                self.query_one(f"#{name}-{section}", Sheet).show(list(rows) or [aside("None since then.")])


def _messages(side: ComparedBranch) -> Iterator[Row]:
    for each in side.messages[:_MOST]:
        yield from said(each.role, each.by, each.text, tr_date(f"{each.at.day} {each.at:%b %H:%M}"))
    if len(side.messages) > _MOST:
        yield aside(f"And {len(side.messages) - _MOST:,} more.")


def _turns(side: ComparedBranch) -> Iterator[Row]:
    for turn, routes in side.turns[:_MOST]:
        yield Row(text(tr(turn.summary), (f" → {', '.join(routes)}" if routes else "", ACCENT)), _BULLET)
    if len(side.turns) > _MOST:
        yield aside(f"And {len(side.turns) - _MOST:,} more.")


def _entries(side: ComparedBranch) -> Iterator[Row]:
    for entry in side.entries:
        yield Row(entry_line(entry), text((f"#{entry.number} ", MUTED)))
