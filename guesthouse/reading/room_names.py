"""The particular room that a guest asks for: "room 3", "3号房", or one with a name, such as "Garden"."""

import re
from collections.abc import Sequence

from guesthouse.domain.house import Room
from guesthouse.text.words import fold

# A bare number is a date or a count, and "garden" may be the one outside, so each needs a word for room.
_BEFORE_A_NUMBER = r"(?:\broom (?:no\.? |number |#)?|ห้อง(?:เบอร์|หมายเลข) ?)"
_AFTER_A_NUMBER = r"(?=[.,?!]?$|[.,?!] | (?:from|for|on|is|free|please)\b)"
_NUMBERED = _BEFORE_A_NUMBER + "{0}" + _AFTER_A_NUMBER + r"|(?<!\d){0}号房"
_BEFORE_A_NAME = r"(?:\broom |\b(?:book|to|have|reserve|want|like|take) the |ห้อง ?)"
_NAMED = _BEFORE_A_NAME + r"{0}(?![a-z])|(?<![a-z]){0} ?(?:room|one\b|房)"


def read_room(text: str, rooms: Sequence[Room]) -> Room | None:
    """None if the message names no room, or several."""
    text = fold(text)
    named = [
        room
        for room in rooms
        if re.search(
            (_NUMBERED if room.number.isdecimal() else _NAMED).format(re.escape(fold(room.number))), text
        )
    ]
    return named[0] if len(named) == 1 else None
