"""In a dialog that leaves a branch: what would stop waiting, and the correction that the guest is due."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from guesthouse.desk.consequences import Consequences
from guesthouse.desk.views import OpenItem
from guesthouse.domain.text import one_line
from guesthouse.tui.language import tr
from guesthouse.tui.text import WARNING, WORDS, Sheet, labelled, text
from guesthouse.tui.widgets.controls import ActionButton, TextBox, TickBox, field

_WORDS = WORDS["consequences"]
_LABEL = 12


def copy_button() -> ActionButton:
    """For the dialog's foot. It shows while there is a draft."""
    button = ActionButton(_WORDS["copy"], "copy_correction")
    button.display = False
    return button


class KeepList(Vertical):
    """A tick for each hold, request and ticket. What is ticked is kept."""

    def __init__(self) -> None:
        super().__init__(classes="spaced")
        self.listed: tuple[OpenItem, ...] = ()
        self._ticked: set[str] = set()
        self.display = False

    @property
    def kept(self) -> list[str]:
        return [str(tick.id).removeprefix("keep-") for tick in self.query(TickBox) if tick.value]

    async def show(self, listed: Sequence[OpenItem], *, ticked: Sequence[str]) -> None:
        """`ticked` is the default. What staff have changed from it stays as they left it."""
        if (tuple(listed), set(ticked)) == (self.listed, self._ticked):
            return
        changed, self._ticked = set(self.kept) ^ self._ticked, set(ticked)
        kept = (self._ticked - changed) | (changed & set(self.kept))
        self.listed, self.display = tuple(listed), bool(listed)
        await self.remove_children()
        rows = [
            Horizontal(
                TickBox(each.id in kept, id=f"keep-{each.id}"),
                Sheet([labelled(each.id, _WORDS["kinds"][each.kind].format(summary=tr(each.summary)), 6)]),
                classes="ticked",
            )
            for each in listed
        ]
        await self.mount(Sheet([labelled(_WORDS["waiting"], text((_WORDS["tick"], WARNING)), _LABEL)]), *rows)


class RetractionFields(Vertical):
    def __init__(self) -> None:
        super().__init__(classes="spaced")
        self._drafted = ""
        self.display = False

    def compose(self) -> ComposeResult:
        yield Sheet(id="told")
        yield field(_WORDS["correction"], TextBox(id="retraction", compact=True), "for-draft")
        send = Sheet([labelled("", _WORDS["send"], 0)])
        yield Horizontal(TickBox(False, id="retract"), send, classes="ticked for-draft")

    @property
    def wanted(self) -> bool:
        return bool(self._drafted) and self.query_one(TickBox).value

    @property
    def edited(self) -> str | None:
        """Staff's own words, if they have changed the draft."""
        typed = self.query_one(TextBox).text
        return None if typed == self._drafted else typed

    def copy(self, guest: str) -> str:
        """Returns what to tell staff."""
        self.app.copy_to_clipboard(self.query_one(TextBox).text)
        return str(_WORDS["copied"].format(guest=guest))

    def show(self, after: Consequences) -> None:
        lines = []
        for each in after.contradictions:
            now = _WORDS["now"].get(each.now, _WORDS["now"]["decided"]).format(id=each.subject)
            lines += [text(f"“{one_line(each.told, 140)}”"), text((now, WARNING))]
        rows = [labelled("" if at else _WORDS["told"], line, _LABEL) for at, line in enumerate(lines)]
        for one, other in after.overlaps:
            overlap = text((_WORDS["overlap"].format(one=one, other=other), WARNING))
            rows.append(labelled(_WORDS["mind"], overlap, _LABEL))
        self.query_one("#told", Sheet).show(rows)
        if after.draft != self._drafted:
            if self.edited is None:
                self.query_one(TextBox).text = after.draft
            self._drafted = after.draft
        self.screen.query(".for-draft, #copy_correction").set(display=bool(after.draft))
        self.display = bool(rows)
