"""A tree of branches, with a row for each turn, which opens into its checkpoints."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

from rich.style import Style
from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.message import Message
from textual.widgets import Tree
from textual.widgets.tree import TreeNode

from guesthouse.desk.timeline import short_id
from guesthouse.domain.conversation import Step
from guesthouse.tui.language import tr
from guesthouse.tui.text import clock, inert
from guesthouse.tui.view_model import TURNS_A_PAGE, BranchHistory, HistoryPosition, RunningTurn, ViewModel
from guesthouse.tui.widgets.controls import Chip


@dataclass(frozen=True)
class BranchRow:
    branch: str


@dataclass(frozen=True)
class MoreRow:
    branch: str


Item = BranchRow | HistoryPosition | MoreRow | None


def _label(*pieces: tuple[str, str]) -> Text:
    return Text.assemble(*((inert(words), style) for words, style in pieces))


class HistoryTree(Tree[Item]):
    ICON_NODE, ICON_NODE_EXPANDED = "▸ ", "▾ "

    @dataclass
    class Chosen(Message):
        place: HistoryPosition

    @dataclass
    class Unfolded(Message):
        turns: Mapping[str, int]
        opened: frozenset[str]

    def __init__(self) -> None:
        super().__init__("")
        self._histories: tuple[BranchHistory, ...] = ()
        self._drawn: object = None
        self._past: HistoryPosition | None = None
        self._items: dict[Item, TreeNode[Item]] = {}
        self.show_root, self.guide_depth, self.auto_expand = False, 2, False

    def show(self, view: ViewModel, running: RunningTurn | None) -> None:
        steps = tuple(running.steps) if running and not running.ended else ()
        if view.past != self._past:
            self._past = view.past
            self._invalidate()
        if (view.histories, steps) == self._drawn:
            return
        self._histories, self._drawn = view.histories, (view.histories, steps)
        cursor = self.cursor_node.data if self.cursor_node and self.has_focus else view.past
        self.root.remove_children()
        self._items = {}
        with self.prevent(Tree.NodeExpanded, Tree.NodeCollapsed):
            for history in view.histories:
                self._add_history(history, steps if history.branch.current else (), view.today)
        self.get_node_at_line(0)  # Numbers the lines, which the cursor is placed by.
        self.cursor_line = self._items[cursor].line if cursor and cursor in self._items else -1

    def render_label(self, node: TreeNode[Item], base_style: Style, style: Style) -> Text:
        label = super().render_label(node, base_style, style)
        if self._past and node.data == self._past:
            label.stylize("bold reverse" if not self.has_focus else "bold")
        under_a_branch = node.parent and node.parent.parent is self.root
        depth = 0 if isinstance(node.data, BranchRow) else 1 if under_a_branch else 2
        label.truncate(max(8, self.size.width - depth * self.guide_depth - 1), overflow="ellipsis")
        return label

    def _add_history(self, history: BranchHistory, running: tuple[Step, ...], today: date) -> None:
        branch = history.branch
        about = [
            (tr("current") if branch.current else ""),
            (tr(f"from {branch.parent}") if branch.parent else ""),
        ]
        label = _label((branch.name, "bold"), (f"  {', '.join(filter(None, about))}", "dim"))
        branch_row = self._add(
            self.root, label, BranchRow(branch.name), expand=bool(history.turns or running) or not branch.tip
        )
        if running:
            now = branch_row.add(_label((tr("running…"), "bold italic")), expand=True)
            for step in reversed(running):
                now.add_leaf(_label((tr(step.summary), "dim")))
        for turn, steps in history.turns:
            if turn.unread and turn.checkpoint != branch.tip:
                continue
            label = _label(
                (f"{clock(turn.at, today)} ", "dim"),
                (tr("waits ") if turn.waiting else "", "bold"),
                (tr(turn.summary), "" if turn.branch == branch.name else "dim"),
            )
            if turn.pruned:
                branch_row.add_leaf(_label((tr("  pruned "), "dim italic")) + label)
                continue
            whole_turn = HistoryPosition(branch.name, turn.checkpoint, True)
            row = self._add(branch_row, label, whole_turn, expand=steps is not None)
            for step in steps or ():
                label = _label((f"  {tr(step.summary)}", ""), (f" {short_id(step.id)}", "dim"))
                self._add(row, label, HistoryPosition(branch.name, step.id, False), expand=None)
        if history.more:
            self._add(branch_row, _label((tr("Earlier turns…"), "italic")), MoreRow(branch.name), expand=None)

    def _add(self, parent: TreeNode[Item], label: Text, item: Item, *, expand: bool | None) -> TreeNode[Item]:
        self._items[item] = parent.add(label, item, expand=bool(expand), allow_expand=expand is not None)
        return self._items[item]

    def on_focus(self) -> None:
        if self.cursor_line < 0:
            self.cursor_line = 0

    def action_cursor_down(self) -> None:
        super().action_cursor_down()
        self._choose(self.cursor_node)

    def action_cursor_up(self) -> None:
        super().action_cursor_up()
        self._choose(self.cursor_node)

    def on_tree_node_selected(self, event: Tree.NodeSelected[Item]) -> None:
        item = event.node.data
        if isinstance(item, MoreRow):
            self._unfold(more=item.branch)
        elif event.node.allow_expand:
            event.node.toggle()
        self._choose(event.node)

    @on(Tree.NodeExpanded)
    @on(Tree.NodeCollapsed)
    def _toggled(self) -> None:
        self._unfold()

    def _choose(self, node: TreeNode[Item] | None) -> None:
        if node and isinstance(node.data, HistoryPosition):
            self.post_message(self.Chosen(node.data))

    def _unfold(self, more: str | None = None) -> None:
        turns = {}
        for history in self._histories:
            name = history.branch.name
            wanted = max(len(history.turns), TURNS_A_PAGE) + (TURNS_A_PAGE if name == more else 0)
            turns[name] = wanted if self._items[BranchRow(name)].is_expanded else 0
        expanded = (item for item, node in self._items.items() if node.is_expanded)
        opened = (item.checkpoint for item in expanded if isinstance(item, HistoryPosition))
        self.post_message(self.Unfolded(turns, frozenset(opened)))


class HistoryPanel(Vertical):
    DEFAULT_CLASSES = "panel"

    def compose(self) -> ComposeResult:
        self.border_title = tr("History")
        yield HistoryTree()
        with Horizontal(classes="foot"):
            yield Chip("Fork from here", "guest('fork')", id="fork")
            yield Chip("Branches", "guest('branches')", id="list-branches")
            yield Chip("Compare", "guest('compare')", id="compare")

    def show(self, view: ViewModel, running: RunningTurn | None) -> None:
        self.query_one(HistoryTree).show(view, running)
        self.query_one("#fork").disabled = view.fork_point is None
        self.query_one("#compare").disabled = len(view.histories) < 2
