"""The staff view's panels: who waits, the open guest's bookings, and today's arrivals."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from textual.app import ComposeResult
from textual.containers import Container, VerticalScroll
from textual.content import Content
from textual.message import Message
from textual.widgets import OptionList

from guesthouse.domain.ledger import Booking
from guesthouse.domain.stay import Stay
from guesthouse.tui.language import tr, tr_date
from guesthouse.tui.text import (
    ACCENT,
    BAD,
    GOOD,
    MUTED,
    WARNING,
    WORDS,
    Row,
    Sheet,
    aside,
    details_of,
    muted,
    text,
)
from guesthouse.tui.view_model import ViewModel

_WORDS = WORDS["staff_view"]
_MOST_LISTED = 50


def span(length: timedelta) -> str:
    """In the largest unit that tells enough."""
    minutes = max(0, int(length.total_seconds() // 60))
    hours = minutes // 60
    unit, count = (
        ("minutes", minutes) if hours < 2 else ("hours", hours) if hours < 48 else ("days", hours // 24)
    )
    return str(WORDS["spans"][unit].format(count=count))


def brief_day(day: date, today: date) -> str:
    return tr_date(f"{day.day} {day:%b}") + ("" if day.year == today.year else f" {day.year}")


def brief_dates(stay: Stay, today: date) -> str:
    first, last = stay.check_in, stay.check_out
    same_month = (first.year, first.month) == (last.year, last.month)
    return f"{first.day if same_month else brief_day(first, first)}–{brief_day(last, today)}"


class StaffPanels(Container):
    @dataclass
    class Chosen(Message):
        guest: str
        """Empty for an item that has none."""

    def __init__(self) -> None:
        super().__init__()
        self._waiting: list[tuple[str, Content]] = []

    def compose(self) -> ComposeResult:
        with Container(id="waiting", classes="panel"):
            yield OptionList(compact=True)
            yield Sheet([aside(_WORDS["nobody"])])
        for name in ("stays", "arrivals"):
            with VerticalScroll(id=name, classes="panel", can_focus=False) as panel:
                panel.border_title = text(_WORDS[name])
                yield Sheet()

    def show(self, view: ViewModel) -> None:
        everyone, options = list(_waiting(view).items()), self.query_one(OptionList)
        self.query_one("#waiting").border_title = text(_WORDS["waiting"].format(count=len(everyone)))
        self.query_one("#waiting Sheet").display, options.display = not everyone, bool(everyone)
        if (waiting := everyone[:_MOST_LISTED]) != self._waiting:
            self._waiting = waiting
            options.set_options(line for _, line in waiting)
        if not options.has_focus or options.highlighted is None:
            here = view.guest.name if view.guest else None
            options.highlighted = next((at for at, (name, _) in enumerate(waiting) if name == here), None)
        self.query_one("#stays Sheet", Sheet).show([*_stay_rows(view)] or [aside(_WORDS["no_booking"])])
        self.query_one("#arrivals Sheet", Sheet).show([*_arrival_rows(view)] or [aside(_WORDS["no_arrival"])])

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.post_message(self.Chosen(self._waiting[event.option_index][0]))


def _waiting(view: ViewModel) -> dict[str, Content]:
    """Each guest once, for what is most pressing: the inbox, then replies to release, then unread words."""
    lines: dict[str, Content] = {}

    def add(guest: str, why: str, since: datetime | None, style: str = "bold") -> None:
        if guest not in lines:
            age = f"{span(view.now - since)} · " if since else ""
            lines[guest] = text((guest or _WORDS["calendars"], style), "\n ", (age, MUTED), why)

    for item in view.inbox:
        add(item.guest, tr(item.summary), item.at, BAD if item.urgent else "bold")
    for reply in view.to_review:
        add(reply.name, WORDS["review"][reply.state], reply.at)
    for guest in view.unread:
        add(guest, _WORDS["unread"], None)
    return lines


def _stay_rows(view: ViewModel) -> Iterator[Row]:
    """Those still to come or under way are first."""
    standing = [each for each in view.bookings if each.status != "cancelled"]
    for each in sorted(standing, key=lambda b: (b.stay.check_out < view.today, b.stay.check_in)):
        money = view.house.money
        yield Row(text((each.reference, ACCENT), " ", (_WORDS[each.status], MUTED)))
        yield Row(text(_WORDS["stay"].format(room=each.room, dates=brief_dates(each.stay, view.today))))
        yield Row(text(_WORDS["paid"].format(paid=money(each.paid), total=money(each.total))))
        if each.total:
            yield Row(text(_balance(view, each)))
        if each.refunded:
            yield aside(_WORDS["refunded"].format(amount=money(each.refunded)))
        if details := details_of(each):
            yield muted(details)


def _arrival_rows(view: ViewModel) -> Iterator[Row]:
    for each in sorted(view.arrivals, key=lambda booking: (not booking.arrival, booking.arrival)):
        yield Row(text(each.name or each.source), text((f"{each.room} ", ACCENT)))
        notes = [text((each.arrival, MUTED))] if each.arrival else []
        notes += [text((_WORDS["held"], WARNING))] if each.status == "held" else []
        notes += [text(_balance(view, each))] if each.due else []
        if notes:
            yield Row(Content(" · ").join(notes), text(" " * (len(each.room) + 1)))


def _balance(view: ViewModel, booking: Booking) -> tuple[str, str]:
    if booking.due:
        return _WORDS["due"].format(amount=view.house.money(booking.due)), WARNING
    return _WORDS["settled"], GOOD
