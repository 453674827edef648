"""A small picture of the graph, laid out from its edges, with the path taken lit."""

from dataclasses import dataclass
from itertools import pairwise, zip_longest

from textual.content import Content

from guesthouse.desk.views import Diagram, Snapshot
from guesthouse.tui.language import tr
from guesthouse.tui.text import GOOD, MUTED, Lines, fitted, text

_START, _END = "__start__", "__end__"
_LINE = "$frame"
_WIDEST_ROW = 30


@dataclass(frozen=True)
class Layout:
    """A line up to the node that fans out widest, its arms, the node where they join, and what follows."""

    head: tuple[str, ...]
    arms: tuple[tuple[str, ...], ...]
    join: str
    tail: tuple[str, ...]
    edges: frozenset[tuple[str, str]]


def layout_of(diagram: Diagram) -> Layout:
    edges = frozenset(diagram.edges)
    after = {node: [other for other in diagram.nodes if (node, other) in edges] for node in diagram.nodes}
    fan = max(diagram.nodes, key=lambda node: len(after[node]))
    join = max(diagram.nodes, key=lambda node: sum(node in targets for targets in after.values()))
    placed = {_START, _END, join, *after[fan]}

    def reached_from(node: str) -> list[str]:
        new = [other for other in after[node] if other not in placed]
        placed.update(new)
        return [each for other in new for each in (other, *reached_from(other))]

    head = tuple(reached_from(_START))
    arms = tuple((first, *reached_from(first)) for first in after[fan] if first != join)
    return Layout(head, arms, join, tuple(reached_from(join)), edges)


class GraphPicture(Lines):
    def __init__(self) -> None:
        super().__init__(classes="panel")
        self.border_title = tr("Graph")
        self._layout_of_graph: Layout | None = None
        self.path: tuple[str, ...] = ()
        self.lit: str | None = None
        self._parked = False

    def lay_out(self, diagram: Diagram) -> None:
        self._layout_of_graph = layout_of(diagram)
        self.refresh(layout=True)

    def show(self, snapshot: Snapshot | None, running: str | None) -> None:
        upcoming = [node for node in snapshot.step.next if node != _START] if snapshot else []
        self.path = snapshot.path if snapshot else ()
        self._parked = not running and upcoming == ["approval"]
        self.lit = running or next(iter(upcoming), None)
        if snapshot and not snapshot.step.next:
            self.path += (_END,)
        doing = "running {}" if running else "waiting for staff at {}" if self._parked else "next: {}"
        self.border_subtitle = text(tr(doing.format(self.lit)) if self.lit else "")
        self.refresh()

    def _lines(self, width: int) -> list[Content]:
        if (layout := self._layout_of_graph) is None:
            return [text((tr("Loading the graph…"), MUTED)), *[Content()] * 3]
        head, tail = self._chain(layout, layout.head), self._tail(layout)
        arms = [self._chain(layout, arm) for arm in layout.arms]
        room = width - head.cell_length - max(line.cell_length for line in tail) - 6
        rows = _packed(arms, min(room, _WIDEST_ROW))
        middle = max(row.cell_length for row in rows)
        lines = []
        for number, (row, end) in enumerate(zip_longest(rows, tail, fillvalue=Content())):
            left, right = "┬┬" if number == 0 else "╰╯" if number == len(rows) - 1 else "├┤"
            rule = "─" * (middle - row.cell_length)
            fan = text((f" {left} ", _LINE)) + row + text((f" {rule}{right} ", _LINE))
            lead = fitted(Content() if number else head, head.cell_length)
            lines.append(lead + (fan if row else fitted(row, middle + 6)) + end)
        margin = " " * max(0, (width - max(line.cell_length for line in lines)) // 2)
        return [Content(margin) + line for line in lines]

    def _tail(self, layout: Layout) -> list[Content]:
        ends = (layout.join, _END) in layout.edges
        top = self._chain(layout, (layout.join, _END) if ends else (layout.join,))
        if not layout.tail:
            return [top]
        chain = self._chain(layout, layout.tail)
        returns = (layout.tail[-1], layout.join) in layout.edges
        back = f"╰{'─' * (chain.cell_length - 8)}╮" if returns else ""
        return [top, text((f" │ {'↑' if returns else ''}", _LINE)), text((f" ↓ {back}", _LINE)), chain]

    def _chain(self, layout: Layout, nodes: tuple[str, ...]) -> Content:
        chain = self._node(nodes[0])
        for one, other in pairwise(nodes):
            link = "⇄" if (other, one) in layout.edges else "→" if (one, other) in layout.edges else "·"
            taken = one in self.path and other in (*self.path, self.lit)
            chain += text((f" {link} ", GOOD if taken else _LINE)) + self._node(other)
        return chain

    def _node(self, node: str) -> Content:
        if node == self.lit:
            return text((node, f"bold reverse {'$text-warning' if self._parked else '$text-primary'}"))
        return text((node.strip("_"), f"underline {GOOD}" if node in self.path else MUTED))


def _packed(arms: list[Content], width: int) -> list[Content]:
    rows: list[Content] = []
    for arm in arms:
        if rows and rows[-1].cell_length + 3 + arm.cell_length <= width:
            rows[-1] += text((" · ", _LINE)) + arm
        else:
            rows.append(arm)
    return rows
