"""The ledger's widgets: the chart of rooms by night, a table of records, and a line of the trail."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from rich.cells import cell_len
from rich.text import Text
from textual import events
from textual.content import Content
from textual.message import Message
from textual.widgets import DataTable

from guesthouse.domain.house import Room
from guesthouse.domain.ledger import RULE, Booking, Entry
from guesthouse.tui.language import tr, tr_date
from guesthouse.tui.text import ACCENT, MUTED, WORDS, Lines, fitted, inert, padded, text, worded

MOST_DAYS = 60
_NARROWEST = 4
_MARGIN, _DAY, _HEADER = 11, 4, 2
_CONFIRMED = "$background on $secondary"
_HELD = "italic $foreground on $panel"


def days_fitting(width: int) -> int:
    return min(MOST_DAYS, (width - _MARGIN) // _DAY)


class Chart(Lines):
    ALLOW_SELECT = False

    @dataclass
    class Picked(Message):
        reference: str

    def __init__(self) -> None:
        super().__init__(classes="panel")
        self.border_subtitle = worded("‹ came earlier · ? held, not yet approved")
        self._rooms: Sequence[Room] = ()
        self._bookings: Sequence[Booking] = ()
        self._first = self._today = date.min

    def show(self, rooms: Sequence[Room], bookings: Sequence[Booking], first: date, today: date) -> None:
        self._rooms, self._bookings, self._first, self._today = rooms, bookings, first, today
        self.border_title = worded(f"Nights from {first:%a} {first.day} {first:%B %Y}")
        self.refresh(layout=True)

    def _lines(self, width: int) -> list[Content]:
        days = [self._first + timedelta(number) for number in range(days_fitting(width))]
        styles = [f"reverse {ACCENT}" if day == self._today else MUTED for day in days]
        names = [tr_date(f"{day:%b}" if day.day == 1 else f"{day:%a}"[:2]).replace(".", "") for day in days]
        header = [
            text(
                " " * _MARGIN, *zip((f"{padded(each, 3, right=True)} " for each in row), styles, strict=True)
            )
            for row in (names, [str(day.day) for day in days])
        ]
        return [*header, *(self._row(room, days) for room in self._rooms)]

    def on_click(self, event: events.Click) -> None:
        at = event.get_content_offset(self)
        if at and at.x >= _MARGIN and 0 <= at.y - _HEADER < len(self._rooms):
            night = self._first + timedelta((at.x - _MARGIN) // _DAY)
            if booking := self._sleeping(self._rooms[at.y - _HEADER], night):
                self.post_message(self.Picked(booking.reference))

    def _sleeping(self, room: Room, night: date) -> Booking | None:
        here = (each for each in self._bookings if each.room == room.number)
        return next((each for each in here if each.stay.check_in <= night < each.stay.check_out), None)

    def _row(self, room: Room, days: list[date]) -> Content:
        row, at = fitted(text((room.number, "bold"), (f" {room.kind}", MUTED)), _MARGIN - 1) + " ", 0
        while at < len(days):
            if (booking := self._sleeping(room, days[at])) is None:
                row, at = row + text(("  · ", "$frame")), at + 1
                continue
            # What a change holds may run on from its booking's own nights, or up to them.
            ends = (end for end in range(at, len(days)) if self._sleeping(room, days[end]) is not booking)
            nights = next(ends, len(days)) - at
            held = booking.status == "held"
            edge = "▌" if at or booking.stay.check_in == days[at] else "‹"
            label = text(f"{edge}{'?' if held else ''}{booking.name or tr('blocked')}")
            label = label.truncate(_DAY) if nights == 1 else label  # An ellipsis would take a third of it.
            row += fitted(label, nights * _DAY).stylize(_HELD if held else _CONFIRMED)
            at += nights
        return row


class Records(DataTable[Text]):
    """A table that keeps its cursor on the same record as they change. A row's first cell is its key."""

    def __init__(self, id: str) -> None:
        super().__init__(id=id, cursor_type="row", zebra_stripes=True, cell_padding=0)
        self._table = WORDS["tables"][id]
        self._records: Sequence[tuple[str, ...]] | None = None
        self._fitted_to: int | None = None

    @property
    def chosen(self) -> str:
        return self._records[self.cursor_row][0] if self._records else ""

    def show(self, records: Sequence[tuple[str, ...]], width: int | None = None) -> None:
        if (records, width) == (self._records, self._fitted_to):
            return
        chosen, self._records, self._fitted_to = self.chosen, records, width
        columns = self._table["columns"]
        rows = [dict(zip(columns, map(inert, row), strict=True)) for row in (columns, *records)]
        widths = {name: max(cell_len(row[name]) for row in rows) for name in columns}
        gap = " " if width is None or sum(widths.values()) + 2 * len(widths) <= width else ""
        if width is not None:
            self._narrow(widths, width)

        def cell(name: str, words: str) -> Text:
            fitted = Text(words)
            fitted.truncate(widths[name], overflow="ellipsis")
            fitted.align("right" if name in self._table["figures"] else "left", widths[name])
            return Text(f" {fitted}{gap}")

        headings, *body = ([cell(name, row[name]) for name in widths] for row in rows)
        self.clear(columns=True).add_columns(*headings)
        self.add_rows(body)
        self.move_cursor(row=next((at for at, record in enumerate(records) if record[0] == chosen), 0))

    def _narrow(self, widths: dict[str, int], width: int) -> None:
        if sum(widths.values()) + len(widths) > width:
            widths.pop(self._table.get("spare", ""), None)
        for _ in range(sum(widths.values()) + len(widths) - width):
            widest = max(self._table.get("elastic", ()), key=widths.__getitem__, default=None)
            if widest and widths[widest] > _NARROWEST:
                widths[widest] -= 1
        if sum(widths.values()) + len(widths) > width:
            widths.pop(self._table.get("last_resort", ""), None)


def entry_line(entry: Entry) -> Content:
    by = tr(entry.by) if entry.by in (RULE, "guest", "sample") else entry.by
    note = tr(entry.note) if entry.by == RULE or entry.kind == "reversed" else entry.note
    return text(
        (entry.label and f"{tr(entry.label.removesuffix(': '))}: ", "bold"),
        tr(entry.summary),
        (f" · {by}" + (f" · “{note}”" if note else ""), MUTED),
        (tr(f" · reversed by #{entry.reversed_by}") if entry.reversed_by else "", "$text-warning"),
    )
