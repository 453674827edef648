"""An inbox item's card: all that staff need in order to decide or answer."""

from collections.abc import Iterator

from guesthouse.desk.views import Card
from guesthouse.domain.house import House
from guesthouse.domain.requests import short_dates
from guesthouse.tui.text import ACCENT, BAD, MUTED, WARNING, text
from guesthouse.tui.widgets.sheet import Row, labelled

_SPEAKERS = {"guest": "Guest", "assistant": "Desk", "staff": "Staff"}


def card_rows(card: Card, house: House) -> Iterator[Row]:
    item, money = card.item, house.money
    yield Row(text((item.summary, BAD if item.urgent else ACCENT)))
    yield Row()
    yield labelled("Guest", text(item.guest, (f" · {item.at.day} {item.at:%b %H:%M}", MUTED)))
    for number, words in enumerate(card.words):
        yield labelled("Then" if number else "Wrote", f"“{words}”")
    for booking in card.bookings:
        stay = f"room {booking.room}, {short_dates(booking.stay)}"
        yield labelled("Booking", f"{booking.reference} ({booking.status}), {stay}")
        paid = f"{money(booking.paid)} of {money(booking.total)}"
        yield labelled("Paid", f"{paid}, {money(booking.refunded)} refunded")
    yield labelled("Note" if item.kind == "ticket" else "Rule", card.rule)
    if card.warning:
        yield labelled("Mind", text((card.warning, WARNING)))
    if len(card.conversation) > 2:
        yield Row()
        for message in card.conversation:
            yield labelled(
                _SPEAKERS[message.role],
                text((message.english or message.text, "" if message.role == "guest" else MUTED)),
            )
