"""What staff note on a booking, and finding a booking by it."""

import re
from dataclasses import replace
from datetime import time

from guesthouse.domain.errors import DeskError
from guesthouse.domain.house import House
from guesthouse.domain.ledger import Booking
from guesthouse.domain.text import one_line

DETAILS = {"phone": 40, "arrival": 5, "source": 120, "notes": 1000}
"""Each with its most characters."""
_A_NUMBER = re.compile(r"[+(]*\d[\d ().-]*")
_FEWEST_DIGITS = 4


def with_details(booking: Booking, typed: dict[str, str]) -> Booking:
    """An empty one is cleared."""
    details = {name: one_line(words) for name, words in typed.items()}
    if arrival := details.get("arrival"):
        details["arrival"] = _clock(arrival)
    for name, words in details.items():
        if len(words) > DETAILS[name]:
            raise DeskError(f"A booking's {name} can have {DETAILS[name]:,} characters at most. Shorten it.")
    if (phone := details.get("phone")) and len(_digits(phone)) < _FEWEST_DIGITS:
        raise DeskError(f"{phone!r} is not a phone number. Write it like +66 81 234 5678.")
    return replace(booking, **details)  # type: ignore[arg-type]


def matches(booking: Booking, wanted: str) -> bool:
    """Every word is somewhere on it. A phone number is found however it is spaced, and by its local form."""
    wanted = one_line(wanted).casefold()
    digits = _digits(wanted).lstrip("0") if _A_NUMBER.fullmatch(wanted) else ""
    if len(digits) >= _FEWEST_DIGITS and digits in _digits(booking.phone):
        return True
    status = "cancelled lapsed" if booking.lapsed else booking.status
    fields = booking.reference, booking.name, status, *(getattr(booking, name) for name in DETAILS)
    written = " ".join(fields).casefold()
    return all(word in written for word in wanted.split())


def channel_in(house: House, words: str) -> str | None:
    """Of the channels that take their own changes, the one named, as in the source "Airbnb Inc, room 3"."""
    for channel in house.refer_to_channels:
        if re.search(rf"(?<![a-z]){re.escape(channel)}(?![a-z])", words, re.IGNORECASE):
            return channel
    return None


def _digits(words: str) -> str:
    return "".join(str(int(each)) for each in words if each.isdecimal())


def _clock(typed: str) -> str:
    try:
        hour, minute = re.split("[:.]", typed)
        return f"{time(int(hour), int(minute)):%H:%M}"
    except (ValueError, OverflowError):
        raise DeskError(f"{one_line(typed, 40)!r} is not a time. Write it like 21:30.") from None
