"""The ledger: rooms by day, today's comings and goings, bookings, refunds and the trail."""

from collections.abc import Iterable
from datetime import date, timedelta

from textual import events, on
from textual.app import ComposeResult
from textual.containers import Horizontal, VerticalScroll
from textual.widgets import TabbedContent, TabPane

from guesthouse.desk.calendars import CalendarStatus
from guesthouse.domain.house import House
from guesthouse.domain.ledger import Booking
from guesthouse.tui.language import tr, tr_date
from guesthouse.tui.screens import forms
from guesthouse.tui.screens.base import Dialog, Session
from guesthouse.tui.screens.forms import Form, FormScreen
from guesthouse.tui.text import (
    MUTED,
    WARNING,
    WORDS,
    Row,
    Sheet,
    aside,
    details_of,
    labelled,
    shortened,
    text,
    titled,
)
from guesthouse.tui.widgets.controls import ActionButton, TextInput, field, foot
from guesthouse.tui.widgets.ledger import MOST_DAYS, Chart, Records, days_fitting, entry_line

_MOST_ROWS = 200
_LATEST = 10
_DAYS_BEFORE = 2
_AROUND_A_TABLE = 5  # The frame, its padding and a scrollbar.
_TAB_OF_FORM = {None: "rooms", "add": "rooms", "paid": "refunds"}
# These start from one booking's own figures, so its reference cannot be retyped in them.
_FORMS_OF_A_BOOKING = {
    "cancel": forms.cancel_booking,
    "move": forms.move_booking,
    "refund": forms.add_refund,
    "details": forms.edit_booking,
    "unlink": forms.unlink_booking,
}


class LedgerScreen(Dialog[None]):
    AUTO_FOCUS = "Tabs"

    def __init__(self, session: Session, form: str | None = None) -> None:
        super().__init__(session)
        self._form_wanted = form
        self._weeks = 0
        self._house: House | None = None
        self._listed: dict[str, Booking] = {}

    def compose(self) -> ComposeResult:
        with self.frame("Ledger", "full"):
            with TabbedContent(initial=_TAB_OF_FORM.get(self._form_wanted, "bookings")):
                with TabPane(tr("Rooms"), id="rooms"), VerticalScroll():
                    yield Chart()
                    with Horizontal(id="today"):
                        yield titled("Arriving today", "in")
                        yield titled("Leaving today", "out")
                        yield titled("Refunds owed", "owed")
                    yield titled(WORDS["bookings"]["one_night"], "one-night")
                    yield titled("Calendars", "calendars")
                    yield titled("Latest in the trail", "latest")
                with TabPane(tr("Bookings"), id="bookings"):
                    yield field("Search", TextInput(placeholder=WORDS["bookings"]["search"], id="search"))
                    yield Records("booking-list")
                    yield Sheet(id="left-out")
                    with Horizontal(id="chosen"):
                        yield Sheet(id="noted")
                        yield from (ActionButton(**each) for each in WORDS["bookings"]["buttons"])
                with TabPane(tr("Refunds"), id="refunds"):
                    yield Records("refund-list")
                with TabPane(tr("Trail"), id="trail"), VerticalScroll():
                    yield Sheet(id="entries")
            yield from foot(*(ActionButton(**each) for each in WORDS["ledger"]["buttons"]))

    async def load(self) -> None:
        tab = self.query_one(TabbedContent).active or "rooms"
        for button in self.query(ActionButton).exclude("#close, #sync"):
            button.display = button.has_class(f"for-{tab}")
        house = self._house = await self.read(lambda: self.desk.house)
        self.query_one("#sync").display = tab == "rooms" and bool(house.calendars)
        loaders = {"rooms": self._rooms, "bookings": self._bookings, "refunds": self._refunds}
        await (loaders[tab](house) if tab in loaders else self._entries("#entries", _MOST_ROWS))
        if form := self._form_wanted:
            self._form_wanted = None
            if form in _FORMS_OF_A_BOOKING:
                self.query_one("#booking-list").focus()
                self.tell(f"Choose the booking, then “{self.query_one(f'#{form}', ActionButton).label}”.")
            else:
                self.action_form(form)

    async def _rooms(self, house: House) -> None:
        day = await self.read(self.desk.books.today)
        first = day.day + timedelta(7 * self._weeks - _DAYS_BEFORE)
        bookings = await self.read(lambda: self.desk.books.during(first, MOST_DAYS))
        changing = await self.read(lambda: self.desk.books.changing(first, MOST_DAYS))
        self.query_one(Chart).show(house.rooms, [*bookings, *changing], first, day.day)
        shown = first + timedelta(days_fitting(self.size.width - _AROUND_A_TABLE))
        brief = _one_night_rows(each for each in bookings if each.stay.check_in < shown)
        self.query_one("#one-night", Sheet).show(brief)
        self.query_one("#one-night").display = bool(brief)
        owed = (
            text(house.money(each.amount), (tr(f" on {each.booking}"), MUTED)) for each in day.refunds_owed
        )
        self.query_one("#in", Sheet).show(_guest_rows(house, day.arrivals, arriving=True))
        self.query_one("#out", Sheet).show(_guest_rows(house, day.departures))
        self.query_one("#owed", Sheet).show([*map(Row, owed)] or [aside("None")])
        calendars = await self.read(self.desk.calendars.statuses)
        self.query_one("#calendars").display = bool(calendars)
        self.query_one("#calendars", Sheet).show([*map(_calendar_row, calendars)])
        await self._entries("#latest", _LATEST)

    async def _bookings(self, house: House) -> None:
        wanted, today = self.query_one("#search", TextInput).value.strip().casefold(), self.desk.now().date()
        found = await self.read(lambda: _nearest_first(self.desk.books.bookings(wanted), today))
        name_width = max(16, self.size.width - 84)
        records = [_booking_record(house, each, name_width, today) for each in found[:_MOST_ROWS]]
        self.query_one("#booking-list", Records).show(records, self.size.width - _AROUND_A_TABLE)
        self._listed = {each.reference: each for each in found[:_MOST_ROWS]}
        self._show_chosen()
        more = f"The first {_MOST_ROWS} of {len(found):,}. Search for the rest."
        note = more if found else "No bookings found."
        self.query_one("#left-out", Sheet).show([] if 0 < len(found) <= _MOST_ROWS else [aside(note)])

    async def _refunds(self, house: House) -> None:
        refunds = await self.read(self.desk.books.refunds)
        refunds.sort(key=lambda each: (each.status == "owed", each.at), reverse=True)
        records = [
            (
                each.id,
                each.booking,
                house.money(each.amount),
                tr(each.status),
                tr_date(f"{each.at:%d %b %y %H:%M}"),
            )
            for each in refunds[:_MOST_ROWS]
        ]
        self.query_one("#refund-list", Records).show(records)

    async def _entries(self, sheet: str, limit: int) -> None:
        rows = [
            labelled(f"#{entry.number:<5} " + tr_date(f"{entry.at:%d %b %H:%M}"), entry_line(entry), 22)
            for entry in reversed(await self.read(lambda: self.desk.books.entries(limit)))
        ]
        self.query_one(sheet, Sheet).show(rows or [aside("Nothing has been recorded yet.")])

    @on(TabbedContent.TabActivated)
    @on(TextInput.Changed)
    @on(events.Resize)
    def _redraw(self) -> None:
        self.reload()

    @on(Records.RowHighlighted, "#booking-list")
    def _show_chosen(self) -> None:
        booking = self._listed.get(self.query_one("#booking-list", Records).chosen)
        line = text((booking.name, "bold"), f" {details_of(booking)}") if booking else text()
        self.query_one("#noted", Sheet).show([Row(line)])

    def on_chart_picked(self, event: Chart.Picked) -> None:
        self.set_focus(None)
        self.query_one("#search", TextInput).value = event.reference
        self.query_one(TabbedContent).active = "bookings"

    def action_week(self, step: int) -> None:
        self._weeks = self._weeks + step if step else 0
        self.reload()

    def action_sync(self) -> None:
        self.submit(lambda: self.desk.calendars.sync(by=self.session.staff), lambda _: self.reload())

    def action_form(self, name: str) -> None:
        if (house := self._house) is None:
            return
        session, booking = self.session, self.query_one("#booking-list", Records).chosen
        if build := _FORMS_OF_A_BOOKING.get(name):
            if booking:
                self.submit(lambda: build(session, house, self.desk.books.booking(booking)), self._open)
            else:
                self.tell("Choose a booking first.")
            return
        others = {
            "add": forms.add_booking(session, house, self.desk.now().date()),
            "payment": forms.record_payment(session, house, booking),
            "link": forms.link_booking(session, booking),
            "paid": forms.mark_paid(session, house, self.query_one("#refund-list", Records).chosen),
        }
        self._open(others[name])

    def _open(self, form: Form) -> None:
        if self.app.screen is self:
            self.app.push_screen(
                FormScreen(self.session, form), lambda done: self.tell(done) if done else None
            )


def _nearest_first(bookings: Iterable[Booking], today: date) -> list[Booking]:
    """Those still to end come first, and the nearest to today first of all."""
    return sorted(bookings, key=lambda each: (each.stay.check_out < today, abs(each.stay.check_in - today)))


def _booking_record(house: House, booking: Booking, name_width: int, today: date) -> tuple[str, ...]:
    who = booking.reference, shortened(booking.name or tr("blocked"), name_width)
    first, last = booking.stay.check_in, booking.stay.check_out
    dates = f"{first:%d %b}" if first.year == today.year else f"{first:%d %b %y}", f"{last:%d %b}"
    stay = booking.room, *map(tr_date, dates), str(booking.stay.nights), tr(booking.status)
    refunded = house.money(booking.refunded) if booking.refunded else ""
    return *who, *stay, house.money(booking.total), house.money(booking.paid), refunded


def _calendar_row(calendar: CalendarStatus) -> Row:
    age = (f" · {tr(calendar.age)}", WARNING if calendar.stale else MUTED)
    return Row(text(calendar.name, age, (f" · {tr(calendar.problem)}" if calendar.problem else "", WARNING)))


def _one_night_rows(bookings: Iterable[Booking]) -> list[Row]:
    """By night, the names that one cell of the chart has no room for."""
    nights: dict[date, list[str]] = {}
    for each in sorted(bookings, key=lambda each: (each.stay.check_in, each.room)):
        if each.stay.nights == 1 and each.name:
            nights.setdefault(each.stay.check_in, []).append(f"{each.room} {each.name}")
    return [
        labelled(tr_date(f"{night:%a} {night.day}"), " · ".join(guests), 8)
        for night, guests in nights.items()
    ]


def _guest_rows(house: House, bookings: Iterable[Booking], *, arriving: bool = False) -> list[Row]:
    rows = []
    for booking in bookings:
        due = tr(f" owes {house.money(booking.total - booking.paid)}") if booking.total > booking.paid else ""
        room = text((f"{booking.room} ", "bold"))
        expected = f" {booking.arrival}" if booking.arrival and arriving else ""
        rows.append(Row(text(booking.name or tr("blocked"), (expected, MUTED), (due, "$text-warning")), room))
    return rows or [aside("Nobody")]
