"""A conversation as it went, beside how it would go today."""

from collections.abc import Iterator

from textual.app import ComposeResult
from textual.containers import Horizontal, VerticalScroll
from textual.widget import Widget

from guesthouse.desk.replay import Replay, ReplayedTurn
from guesthouse.tui.language import tr
from guesthouse.tui.screens.base import Dialog, Session
from guesthouse.tui.text import ACCENT, GOOD, MUTED, WARNING, WORDS, Row, Sheet, aside, text, titled
from guesthouse.tui.widgets.controls import ActionButton, foot

_WORDS = WORDS["replay"]
_MOST = 100


class ReplayScreen(Dialog[None]):
    AUTO_FOCUS = "VerticalScroll"

    def __init__(self, session: Session, guest: str, branch: str | None = None) -> None:
        super().__init__(session)
        self._guest, self._all, self._begun = guest, False, False
        self._branch, self._turn = branch, (0, 0)
        self.replay: Replay | None = None

    def compose(self) -> ComposeResult:
        with self.frame(_WORDS["title"].format(guest=self._guest), "large"):
            yield Sheet([aside(_WORDS["starting"])], id="outcome", classes="about")
            yield VerticalScroll(id="turns")
            yield from foot(ActionButton(_WORDS["show_all"], "show_all"))

    async def load(self) -> None:
        if self._begun:
            return
        self._begun = True
        ticker = self.set_interval(0.2, self._show_progress)
        try:
            replay = await self.read(lambda: self.desk.replays.run(self._guest, self._branch, self._goes_on))
        finally:
            ticker.stop()
        counts = {"differing": replay.differing, "turns": len(replay.turns)}
        words, style = (_WORDS["differ"], WARNING) if replay.differing else (_WORDS["same"], GOOD)
        outcome = Row(text((words.format(**counts), style), " ", (_WORDS["harmless"], MUTED)))
        self.query_one("#outcome", Sheet).show([outcome, *map(aside, replay.notices if replay.model else ())])
        self.replay, self._all = replay, not replay.differing
        await self._list()

    def _goes_on(self, number: int, of: int) -> bool:
        """Called on the replay's own thread."""
        self._turn = number, of
        return self.is_attached

    def _show_progress(self) -> None:
        if (number := self._turn[0]) and not self.replay:
            words = _WORDS["running"].format(number=number, turns=self._turn[1])
            self.query_one("#outcome", Sheet).show([aside(words)])

    async def action_show_all(self) -> None:
        self._all = not self._all
        await self._list()

    async def _list(self) -> None:
        turns = enumerate(self.replay.turns if self.replay else (), start=1)
        shown = [(number, turn) for number, turn in turns if self._all or turn.differs][-_MOST:]
        self.query_one("#show_all", ActionButton).relabel(
            _WORDS["show_differing" if self._all else "show_all"]
        )
        await (listed := self.query_one("#turns")).remove_children()
        await listed.mount_all(widget for each in shown for widget in _widgets(*each))


def _widgets(number: int, turn: ReplayedTurn) -> Iterator[Widget]:
    said = turn.said if turn.kind == "message" else tr(turn.said)
    yield Sheet([Row(text((said, "bold")), text((f"{number}. ", MUTED)))])
    sides = ("before", turn.before, turn.routes_before), ("after", turn.after, turn.routes_after)
    panels = []
    for side, reply, routes in sides:
        panels.append(panel := titled(_WORDS[side], f"{side}-{number}"))
        if side == "after" and not turn.differs:
            panel.show([aside(_WORDS["unchanged"])])
            continue
        lack = _WORDS["no_reply" if turn.kind == "message" else "nothing_waits"]
        routed = [Row(text((f"→ {', '.join(routes)}", ACCENT)))] if routes else []
        panel.show([Row(text(reply)) if reply else aside(lack), *routed])
    yield Horizontal(*panels, classes="pair")
