"""The graph's state, in plain words or as JSON, with what changed marked."""

import json
from collections.abc import Iterator, Mapping
from datetime import date
from typing import Any

from textual.app import ComposeResult
from textual.containers import VerticalScroll

from guesthouse.desk.views import Moment
from guesthouse.domain.money import parse_amount
from guesthouse.tui.text import GOOD, MUTED, counted, fitted, text
from guesthouse.tui.view_model import ViewModel
from guesthouse.tui.widgets.sheet import Row, Sheet, aside

LANGUAGE_NAMES = {"en": "English", "th": "Thai", "zh": "Chinese"}

# In the order shown. A key that is not here comes last, under its own name.
_LABELS = {
    "emergency": "emergency",
    "open_requests": "waiting",
    "decision": "decision",
    "language": "language",
    "booking": "booking",
    "stay": "stay",
    "errand": "errand",
    "asked": "asked for",
    "taken_over": "taken over",
    "parts": "routes",
    "assignments": "answers",
    "agent_steps": "agent",
    "named_bookings": "named",
    "caused": "ledger",
    "notes": "reply",
    "incoming": "incoming",
    "messages": "window",
}
_ONLY_IN_JSON = ("last_message", "topic")
# When one of these empties it is news. The others are emptied at every turn.
_MISSED = ("open_requests", "booking", "stay", "errand", "asked")


class StatePanel(VerticalScroll):
    def __init__(self) -> None:
        super().__init__(classes="panel")
        self.raw = False
        self._shown: tuple[ViewModel, Moment | None, frozenset[str]] | None = None

    def compose(self) -> ComposeResult:
        yield Sheet()

    def toggle_raw(self) -> None:
        self.raw = not self.raw
        self.scroll_home(animate=False)
        if self._shown:
            self.show(*self._shown)

    def show(self, view: ViewModel, moment: Moment | None, changed: frozenset[str]) -> None:
        self._shown = view, moment, changed
        values = moment.values if moment else {}
        rows = list(_json_rows(values, changed) if self.raw else _plain_rows(view, values, changed))
        empty = aside("What the graph knows about this conversation, saved at every step.")
        self.query_one(Sheet).show(rows or [empty])
        self.border_title = "State · as it was" if view.past else "State"
        switch = (f" {'Words' if self.raw else 'JSON'} ", "$foreground on $panel @click=screen.raw_state")
        self.border_subtitle = text(("+", GOOD), " just changed  ", switch) if rows else ""


def _json_rows(values: Mapping[str, Any], changed: frozenset[str]) -> Iterator[Row]:
    key = ""
    for line in json.dumps(dict(values), ensure_ascii=False, indent=1).split("\n") if values else ():
        key = line.split('"')[1] if line.startswith(' "') else key if line.startswith(" ") else ""
        words, new = line.lstrip(" "), key in changed
        lead = text(("+" if new else " ", GOOD), " " * (len(line) - len(words)))
        yield Row(text((words, "$text-success" if new else "")), lead)


def _plain_rows(view: ViewModel, values: Mapping[str, Any], changed: frozenset[str]) -> Iterator[Row]:
    for key in dict.fromkeys([*_LABELS, *values]):
        value, new = values.get(key), key in changed
        if key not in _ONLY_IN_JSON and (value or (new and key in _MISSED)):
            lead = text(("+ " if new else "  ", GOOD), (_LABELS.get(key, key), GOOD if new else MUTED))
            words = (_in_words(view, key, value) if value else "") or "none now"
            yield Row(text(words), fitted(lead, 13))


def _in_words(view: ViewModel, key: str, value: Any) -> str:
    match key:
        case "language":
            return LANGUAGE_NAMES.get(value, str(value))
        case "open_requests" if not view.past:
            summaries = {item.id: item.summary for item in view.inbox}
            return "\n".join(f"{request} {summaries.get(request, '')}" for request in value)
        case "decision":
            return f"on {value['request']}"
        case "stay":
            days = [date.fromisoformat(value[end]) for end in ("check_in", "check_out") if value.get(end)]
            counts = [
                counted(value[f"{noun}s"], noun) for noun in ("night", "guest") if value.get(f"{noun}s")
            ]
            return ", ".join(filter(None, [" to ".join(f"{day.day} {day:%b}" for day in days), *counts]))
        case "errand":
            price = value.get("offer", {}).get("price")
            quote = f", quoted {view.house.money(parse_amount(price))}" if price else ""
            return f"{value['intent']} {value.get('booking', 'booking')}{quote}"
        case "asked":
            return {"confirm": "a yes or no", "route": "what was meant"}.get(value["about"], value["about"])
        case "parts":
            return ", ".join(part["route"] for part in value)
        case "assignments":
            return ", ".join(each["status"] for each in value)
        case "agent_steps":
            return " → ".join(step["tool"] for step in value)
        case "caused":
            return ", ".join(f"#{number}" for number in sorted(set(value)))
        case "notes":
            return f"{counted(len(value), 'piece')} ready"
        case "incoming":
            return f"{value['role']}, {counted(len(value['text']), 'character')}"
        case "messages":
            return counted(len(value), "message")
    return "yes" if value is True else ", ".join(map(str, value)) if isinstance(value, list) else str(value)
