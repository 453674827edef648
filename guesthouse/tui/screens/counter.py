"""The form for a counter-offer."""

from guesthouse.desk.views import Card
from guesthouse.domain.money import parse_amount
from guesthouse.tui.language import tr
from guesthouse.tui.screens.base import Session
from guesthouse.tui.screens.forms import Form, typed_day
from guesthouse.tui.text import WORDS

_WORDS = WORDS["counter"]


def counter_form(session: Session, card: Card) -> Form:
    """Reads from the desk, so call it off the screen's thread."""
    desk, item = session.desk, card.item
    numbers, stay = desk.counters.asked(item.id)

    def offer(rooms: str, check_in: str, check_out: str, price: str, note: str) -> str:
        turn = desk.counters.offer(
            item.id,
            by=session.staff,
            rooms=[number for number in rooms.split(",") if number.strip()],
            check_in=typed_day(check_in),
            check_out=typed_day(check_out),
            price=parse_amount(price) if price else None,
            note=note,
            attempt=card.attempt,
        )
        return turn.reply

    kinds: dict[str, list[str]] = {}
    for room in desk.counters.free(item.id):
        kinds.setdefault(room.kind, []).append(room.number)
    free = "; ".join(f"{kind} {', '.join(each)}" for kind, each in kinds.items()) or _WORDS["none_free"]
    values = {"request": item.id, "rooms": ", ".join(numbers)}
    values |= {"check_in": str(stay.check_in), "check_out": str(stay.check_out)}
    return Form("counter", offer, values, facts=[(_WORDS["asked"], tr(item.summary)), (_WORDS["free"], free)])
