"""Where each slice of the message went, who decided, what it used and what it cost."""

from collections.abc import Iterator, Sequence

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from guesthouse.desk.views import Moment, NodeCost, Slice
from guesthouse.tui.text import ACCENT, BAD, MUTED, counted, text
from guesthouse.tui.widgets.sheet import Row, Sheet, aside

_OUTCOMES = {
    "drafting": "finding facts and drafting",
    "drafted": "being checked",
    "phrased": "phrased by the model",
    "quoted": "quoted",
    "repeated": "answered above",
    "unknown": "no fact answers this",
    "withheld": "only for guests with a booking",
    "unsure": "unsure, so it asked",
}
_ENDINGS = {"answered": "answered", "done": "done", "asked": "one question back", "staff": "handed to staff"}
_INDENT = Content("  ")


class RoutingPanel(VerticalScroll):
    def __init__(self) -> None:
        super().__init__(classes="panel")
        self.border_title = "Routing"

    def compose(self) -> ComposeResult:
        yield Sheet()

    def show(self, moment: Moment | None) -> None:
        rows = list(_rows(moment)) if moment else []
        empty = aside("Each request in a message, with its route, its facts and its cost.")
        self.query_one(Sheet).show(rows or [empty])
        self.border_subtitle = text(_total(moment.costs) if moment else "")


class RouteStrip(Static):
    """Routing in one line, where the panel has no room."""

    def show(self, moment: Moment | None) -> None:
        self.set_class(bool(moment and moment.costs), "filled")
        if moment:
            slices = moment.slices if _routed(moment) else ()
            routes = " + ".join(f"{each.route} {each.confidence:.0%}" for each in slices)
            words = routes or " → ".join(moment.path)
            self.update(
                text(("Route ", MUTED), (words, ACCENT), (f" · {_total(moment.costs)}", MUTED)), layout=False
            )


def _routed(moment: Moment) -> bool:
    """Slices stay in the state until the next message, so they may be an earlier turn's."""
    return bool(set(moment.path) - {"screen", "reply", "approval", "settle"})


def _rows(moment: Moment) -> Iterator[Row]:
    if "approval" in moment.path and (decision := moment.values.get("decision")):
        yield Row(text(("decision", ACCENT), f" on {decision['request']}", (" by staff", MUTED)))
    if moment.slices and not _routed(moment):
        yield aside("The last message that was routed:")
    for each in moment.slices:
        yield from _slice_rows(each)
    if moment.costs:
        yield Row()
        yield aside(f"{'node':<11}{'calls':>6}{'tokens':>10}{'time':>9}")
    for cost in moment.costs:
        tokens = f"{cost.tokens_in}+{cost.tokens_out}" if cost.calls else "-"
        line = f"{cost.node:<11}{cost.calls or '-':>6}{tokens:>10}{_duration(cost.seconds):>9}"
        yield Row(text(line if cost.calls else (line, MUTED)))


def _slice_rows(each: Slice) -> Iterator[Row]:
    filled = round(each.confidence * 5)
    yield Row(
        text(
            (f"{each.route:<10}", ACCENT),
            (f" {'━' * filled}", "$text-success"),
            ("─" * (5 - filled), MUTED),
            f" {each.confidence:.0%}",
            (f" by {each.by}", MUTED),
        )
    )
    yield Row(text(f"“{each.text}”"), _INDENT)
    if each.act or each.ending:
        ending = f" → {_ENDINGS[each.ending]}" if each.ending else ""
        yield Row(text((each.act, "$text-accent"), ending), _INDENT)
    for tool, result in each.tools:
        yield Row(text((f"tool {tool}: ", "$text-accent"), (result or "nothing", MUTED)), _INDENT)
    for draft, reason in each.rejected:
        yield Row(text(("rejected ", BAD), (f"“{draft}” ", MUTED), reason), _INDENT)
    if each.outcome or each.facts:
        outcome = _OUTCOMES.get(each.outcome, each.outcome) or "facts"
        yield Row(text((f"{outcome}: {', '.join(each.facts)}" if each.facts else outcome, MUTED)), _INDENT)


def _total(costs: Sequence[NodeCost]) -> str:
    calls, seconds = sum(cost.calls for cost in costs), _duration(sum(cost.seconds for cost in costs))
    if not calls:
        return f"no model calls · {seconds}" if costs else ""
    tokens = sum(cost.tokens_in + cost.tokens_out for cost in costs)
    return f"{counted(calls, 'call')} · {counted(tokens, 'token')} · {seconds}"


def _duration(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"
