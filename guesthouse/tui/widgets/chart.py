"""Rooms down, nights across."""

from collections.abc import Sequence
from datetime import date, timedelta

from textual import events
from textual.content import Content
from textual.geometry import Size
from textual.message import Message
from textual.widget import Widget

from guesthouse.domain.house import Room
from guesthouse.domain.ledger import Booking
from guesthouse.tui.text import ACCENT, MUTED, fitted, text

MOST_DAYS = 60
_MARGIN, _DAY, _HEADER = 11, 4, 2
_CONFIRMED = "$background on $secondary"
_HELD = "italic $foreground on $panel"


class Chart(Widget):
    ALLOW_SELECT = False

    class Picked(Message):
        def __init__(self, reference: str) -> None:
            super().__init__()
            self.reference = reference

    def __init__(self) -> None:
        super().__init__(classes="panel")
        self.border_subtitle = text("‹ came earlier · ? held, not yet approved")
        self._rooms: Sequence[Room] = ()
        self._bookings: Sequence[Booking] = ()
        self._first = self._today = date.min

    def show(self, rooms: Sequence[Room], bookings: Sequence[Booking], first: date, today: date) -> None:
        self._rooms, self._bookings, self._first, self._today = rooms, bookings, first, today
        self.border_title = text(f"Nights from {first:%a} {first.day} {first:%B %Y}")
        self.refresh(layout=True)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return _HEADER + len(self._rooms)

    def render(self) -> Content:
        count = min(MOST_DAYS, (self.content_size.width - _MARGIN) // _DAY)
        days = [self._first + timedelta(number) for number in range(count)]
        styles = [f"reverse {ACCENT}" if day == self._today else MUTED for day in days]
        names = [f"{day:%b}" if day.day == 1 else f"{day:%a}"[:2] for day in days]
        header = [
            text(" " * _MARGIN, *((f"{label:>3} ", style) for label, style in zip(row, styles, strict=True)))
            for row in (names, [day.day for day in days])
        ]
        return Content("\n").join([*header, *(self._row(room, days) for room in self._rooms)])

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
            nights, held = (
                min((booking.stay.check_out - days[at]).days, len(days) - at),
                booking.status == "held",
            )
            edge = "▌" if booking.stay.check_in == days[at] else "‹"
            label = text(f"{edge}{'?' if held else ''}{booking.name or 'blocked'}")
            row += fitted(label, nights * _DAY).stylize(_HELD if held else _CONFIRMED)
            at += nights
        return row
