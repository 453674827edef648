"""The panels that put one checkpoint into words: State and Routing."""

import json
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import Any

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from guesthouse.desk.views import NodeCost, Slice, Snapshot
from guesthouse.domain.money import parse_amount
from guesthouse.tui.language import tr, tr_date
from guesthouse.tui.text import (
    ACCENT,
    BAD,
    GOOD,
    MUTED,
    WORDS,
    Row,
    Sheet,
    aside,
    counted,
    fitted,
    muted,
    padded,
    text,
    worded,
)
from guesthouse.tui.view_model import ViewModel

_ONLY_IN_JSON = ("last_message", "topic", "foreign")
# When one of these empties it is news. The others are emptied at every turn.
_MISSED = ("open_requests", "booking", "stay", "errand", "asked")
_INDENT = Content("  ")


class _Panel(VerticalScroll):
    DEFAULT_CLASSES = "panel"

    def compose(self) -> ComposeResult:
        yield Sheet()

    def fill(self, rows: list[Row], when_empty: str) -> None:
        self.query_one(Sheet).show(rows or [aside(when_empty)])


class StatePanel(_Panel):
    """The graph's state, in plain words or as JSON, with what changed marked."""

    raw = False
    _shown: tuple[ViewModel, Snapshot | None, frozenset[str]] | None = None

    def toggle_raw(self) -> None:
        self.raw = not self.raw
        self.scroll_home(animate=False)
        if self._shown:
            self.show(*self._shown)

    def show(self, view: ViewModel, snapshot: Snapshot | None, changed: frozenset[str]) -> None:
        self._shown = view, snapshot, changed
        values = snapshot.values if snapshot else {}
        rows = list(_json_rows(values, changed) if self.raw else _plain_rows(view, values, changed))
        self.fill(rows, "What the graph knows about this conversation, saved at every step.")
        self.border_title = tr("State · as it was" if view.past else "State")
        switch = (f" {tr('Words') if self.raw else 'JSON'} ", "$foreground on $panel @click=screen.raw_state")
        self.border_subtitle = text(("+", GOOD), tr(" just changed  "), switch) if rows else ""


def _json_rows(values: Mapping[str, Any], changed: frozenset[str]) -> Iterator[Row]:
    key = ""
    for line in json.dumps(dict(values), ensure_ascii=False, indent=1).split("\n") if values else ():
        key = line.split('"')[1] if line.startswith(' "') else key if line.startswith(" ") else ""
        words, new = line.lstrip(" "), key in changed
        lead = text(("+" if new else " ", GOOD), " " * (len(line) - len(words)))
        yield Row(text((words, "$text-success" if new else "")), lead)


def _plain_rows(view: ViewModel, values: Mapping[str, Any], changed: frozenset[str]) -> Iterator[Row]:
    for key in dict.fromkeys([*WORDS["state"], *values]):
        value, new = values.get(key), key in changed
        if key == "language" and values.get("foreign"):  # The desk works in English, and translates.
            value = values["foreign"]
        if key not in _ONLY_IN_JSON and (value or (new and key in _MISSED)):
            lead = text(("+ " if new else "  ", GOOD), (WORDS["state"].get(key, key), GOOD if new else MUTED))
            words = (_in_words(view, key, value) if value else "") or tr("none now")
            yield Row(text(words), fitted(lead, 13))


def _in_words(view: ViewModel, key: str, value: Any) -> str:
    match key:
        case "language":
            return str(WORDS["languages"].get(value, value))
        case "open_requests" if not view.past:
            summaries = {item.id: tr(item.summary) for item in view.inbox}
            return "\n".join(f"{request} {summaries.get(request, '')}" for request in value)
        case "decision":
            return tr(f"on {value['request']}")
        case "stay":
            days = [date.fromisoformat(value[end]) for end in ("check_in", "check_out") if value.get(end)]
            counts = [
                counted(value[f"{noun}s"], noun) for noun in ("night", "guest") if value.get(f"{noun}s")
            ]
            return ", ".join(
                filter(None, [tr_date(" to ".join(f"{day.day} {day:%b}" for day in days)), *counts])
            )
        case "errand":
            price = value.get("offer", {}).get("price")
            quote = ", " + tr(f"quoted {view.house.money(parse_amount(price))}") if price else ""
            errand = WORDS["errands"].get(value["intent"], value["intent"])
            return " ".join(filter(None, [errand, value.get("booking")])) + quote
        case "asked":
            return tr(
                {"confirm": "a yes or no", "route": "what was meant"}.get(value["about"], value["about"])
            )
        case "parts":
            return ", ".join(part["route"] for part in value)
        case "assignments":
            return ", ".join(WORDS["outcomes"].get(each["status"], each["status"]) for each in value)
        case "agent_steps":
            return " → ".join(step["tool"] for step in value)
        case "caused":
            return ", ".join(f"#{number}" for number in sorted(set(value)))
        case "notes":
            return tr(f"{counted(len(value), 'piece')} ready")
        case "incoming":
            return f"{tr(value['role'])}, {counted(len(value['text']), 'character')}"
        case "messages":
            return counted(len(value), "message")
    return (
        tr("yes") if value is True else ", ".join(map(str, value)) if isinstance(value, list) else str(value)
    )


class RoutingPanel(_Panel):
    """Where each slice of the message went, who decided, what it used and what it cost."""

    def show(self, snapshot: Snapshot | None) -> None:
        self.border_title = tr("Routing")
        rows = list(_routing_rows(snapshot)) if snapshot else []
        self.fill(rows, "Each request in a message, with its route, its facts and its cost.")
        self.border_subtitle = text(_total(snapshot.costs) if snapshot else "")


class RouteStrip(Static):
    """Routing in one line, where the panel has no room."""

    def show(self, snapshot: Snapshot | None) -> None:
        self.set_class(bool(snapshot and snapshot.costs), "filled")
        if snapshot:
            slices = snapshot.slices if _routed(snapshot) else ()
            routes = " + ".join(f"{each.route} {each.confidence:.0%}" for each in slices)
            words = routes or " → ".join(snapshot.path)
            self.update(
                text((tr("Route "), MUTED), (words, ACCENT), (f" · {_total(snapshot.costs)}", MUTED)),
                layout=False,
            )


def _routed(snapshot: Snapshot) -> bool:
    """Slices stay in the state until the next message, so they may be an earlier turn's."""
    return bool(set(snapshot.path) - {"screen", "reply", "approval", "settle"})


def _routing_rows(snapshot: Snapshot) -> Iterator[Row]:
    if "approval" in snapshot.path and (decision := snapshot.values.get("decision")):
        yield Row(worded(("decision", ACCENT), f" on {decision['request']}", (" by staff", MUTED)))
    if snapshot.slices and not _routed(snapshot):
        yield aside("The last message that was routed:")
    for each in snapshot.slices:
        yield from _slice_rows(each)
    if snapshot.costs:
        yield Row()
        yield muted(_cost_line(tr("node"), tr("calls"), tr("tokens"), tr("time")))
    for cost in snapshot.costs:
        tokens = f"{cost.tokens_in}+{cost.tokens_out}" if cost.calls else "-"
        line = _cost_line(cost.node, str(cost.calls or "-"), tokens, _duration(cost.seconds))
        yield Row(text(line if cost.calls else (line, MUTED)))


def _cost_line(node: str, *figures: str) -> str:
    columns = zip(figures, (6, 10, 9), strict=True)
    return padded(node, 11) + "".join(padded(each, width, right=True) for each, width in columns)


def _slice_rows(each: Slice) -> Iterator[Row]:
    filled = round(each.confidence * 5)
    yield Row(
        text(
            (f"{each.route:<10}", ACCENT),
            (f" {'━' * filled}", "$text-success"),
            ("─" * (5 - filled), MUTED),
            f" {each.confidence:.0%}",
            (tr(f" by {each.by}"), MUTED),
        )
    )
    yield Row(text(f"“{each.text}”"), _INDENT)
    if each.act or each.ending:
        ending = f" → {WORDS['endings'][each.ending]}" if each.ending else ""
        yield Row(text((each.act, "$text-accent"), ending), _INDENT)
    for tool, result in each.tools:
        yield Row(text((tr(f"tool {tool}: "), "$text-accent"), (result or tr("nothing"), MUTED)), _INDENT)
    for draft, reason in each.rejected:
        yield Row(text((tr("rejected "), BAD), (f"“{draft}” ", MUTED), tr(reason)), _INDENT)
    if each.outcome or each.facts:
        outcome = WORDS["outcomes"].get(each.outcome, each.outcome) or tr("facts")
        yield Row(text((f"{outcome}: {', '.join(each.facts)}" if each.facts else outcome, MUTED)), _INDENT)


def _total(costs: Sequence[NodeCost]) -> str:
    calls, seconds = sum(cost.calls for cost in costs), _duration(sum(cost.seconds for cost in costs))
    if not calls:
        return tr(f"no model calls · {seconds}") if costs else ""
    tokens = sum(cost.tokens_in + cost.tokens_out for cost in costs)
    return f"{counted(calls, 'call')} · {counted(tokens, 'token')} · {seconds}"


def _duration(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"
