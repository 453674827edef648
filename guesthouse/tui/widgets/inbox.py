"""How an item that waits for staff reads: its line in the list, and its card."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from rich.cells import cell_len
from textual.content import Content

from guesthouse.desk.views import Card, InboxItem
from guesthouse.domain.conversation import Message
from guesthouse.domain.house import House
from guesthouse.domain.requests import short_dates
from guesthouse.tui.language import current_language, tr, tr_date
from guesthouse.tui.text import (
    ACCENT,
    BAD,
    MUTED,
    WARNING,
    WORDS,
    Row,
    details_of,
    labelled,
    text,
    worded,
)
from guesthouse.tui.widgets.staff import brief_dates, brief_day, span

_WORDS = WORDS["inbox"]
_NARROWEST_ROW = 25
_SPEAKERS = {"guest": "Guest", "assistant": "Desk", "staff": "Staff"}


def topic_name(topic: str) -> str:
    return str(_WORDS["topics"].get(topic, topic))


def item_line(item: InboxItem, now: datetime) -> Content:
    """Its dates and its lapse have lines of their own, so that a narrow list cuts only the summary."""
    kind = (topic_name("urgent"), BAD) if item.urgent else (topic_name(item.about), "bold")
    dates = brief_dates(item.stay, now.date()) if item.stay else ""
    if item.kind == "service" and item.day:
        dates = brief_day(item.day, now.date())
    age = _WORDS["age"].format(span=span(now - item.at))
    line = text(kind, f" {item.id} ", (item.guest, MUTED), f"\n {tr(item.summary)}\n ")
    between = " · " if cell_len(f"{dates} · {age}") <= _NARROWEST_ROW else "\n "
    line += text(dates, (f"{between}{age}" if dates else age, MUTED))
    if item.lapses:
        lapse = _WORDS["lapses" if item.lapses > now else "lapsed"].format(span=span(abs(item.lapses - now)))
        line += text((f"\n {lapse}", "$text-warning"))
    return line


def card_rows(card: Card, house: House, said: Sequence[Message]) -> Iterator[Row]:
    """All that staff need in order to decide or answer."""
    item, money = card.item, house.money
    yield Row(worded((item.summary, BAD if item.urgent else ACCENT)))
    yield Row()
    at = tr_date(f"{item.at.day} {item.at:%b %H:%M}")
    yield labelled("Guest", text(item.guest, (f" · {at}", MUTED))) if item.guest else labelled("Found", at)
    for number, words in enumerate(card.words):
        yield labelled("Then" if number else "Wrote", f"“{words}”")
        if thai := next((each.thai for each in said if each.thai and each.is_quoted_in(words)), None):
            yield labelled("", text((f"{tr('Machine translation')}: ", WARNING), thai))
    for booking in card.bookings:
        stay = tr(f"room {booking.room}, {short_dates(booking.stay)}")
        yield labelled("Booking", f"{booking.reference} ({tr(booking.status)}), {stay}")
        paid, total, refunded = map(money, (booking.paid, booking.total, booking.refunded))
        yield labelled("Paid", tr(f"{paid} of {total}, {refunded} refunded"))
        if details := details_of(booking):
            yield labelled(WORDS["bookings"]["details"], details)
    yield labelled("Note" if item.kind == "ticket" else "Rule", tr(card.rule))
    if card.warning:
        yield labelled("Mind", worded((card.warning, WARNING)))
    if len(card.conversation) > 2:
        yield Row()
        for message in card.conversation:
            style = "" if message.role == "guest" else MUTED
            words = message.for_staff(current_language()) or message.text
            yield labelled(_SPEAKERS[message.role], text((words, style)))
