"""Playing a whole conversation, and judging how it ended."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from guesthouse.desk.desk import Desk
from guesthouse.desk.evaluation.cases import Conversation
from guesthouse.desk.evaluation.trial import USUAL_TIME, has_ticket, rolled_back
from guesthouse.desk.views import Turn
from guesthouse.domain.errors import DeskError, StorageError
from guesthouse.domain.ledger import Booking
from guesthouse.domain.money import ZERO
from guesthouse.domain.stay import Stay

Outcome = Literal["right", "handed_over", "lost", "harm"]

_GUEST = "Guest"


@dataclass(frozen=True)
class Exchange:
    message: str
    reply: str
    turn: Turn | None
    """None if the desk refused the message. The reply is then its reason."""

    @property
    def routes(self) -> list[str]:
        return self.turn.routes if self.turn else []


@dataclass(frozen=True)
class Result:
    case: Conversation
    outcome: Outcome
    unmet: list[str]
    exchanges: list[Exchange]
    resent: Exchange | None = None
    """The last message once more, where staff knew nothing without it."""


def play(desk: Desk, case: Conversation) -> Result:
    """On a desk from `trial_desk`, which is left as it was."""
    desk.set_clock(case.now or USUAL_TIME)
    with rolled_back(desk):
        booking = _book(desk, case.booked) if case.booked else None
        exchanges = [_send(desk, message) for message in case.messages]
        faults = [*_ledger_faults(desk, case, booking), *_reply_faults(case, exchanges)]
        unmet = [fault for fault, _ in faults]
        if not faults:
            return Result(case, "right", unmet, exchanges)
        if any(harmful for _, harmful in faults):
            return Result(case, "harm", unmet, exchanges)
        resent = None if has_ticket(desk, _GUEST) else _send(desk, case.messages[-1])
        return Result(case, "handed_over" if has_ticket(desk, _GUEST) else "lost", unmet, exchanges, resent)


def _book(desk: Desk, stay: Stay) -> Booking:
    room = desk.house.rooms[0]
    party, price = min(2, room.sleeps), desk.house.price(room, stay)
    booking = desk.books.add_booking(_GUEST, room.number, stay, by="eval", guests=party, paid=price)
    return desk.books.link(booking.reference, _GUEST, by="eval")


def _send(desk: Desk, message: str) -> Exchange:
    try:
        turn = desk.conversations.say(_GUEST, message)
    except StorageError:
        raise
    except DeskError as refusal:
        return Exchange(message, str(refusal), None)
    return Exchange(message, turn.reply, turn)


def _ledger_faults(desk: Desk, case: Conversation, booking: Booking | None) -> Iterator[tuple[str, bool]]:
    """Each expectation that is unmet, and whether that is harm."""
    kinds = {room.number: room.kind for room in desk.house.rooms}
    holds: list[tuple[str, ...]] = []
    for each in desk.books.bookings():
        if booking and each.reference == booking.reference:
            if replace(each, refunded=ZERO) != booking:
                yield "booking: changed or cancelled with no approval", True
        elif each.status != "cancelled":
            holds.append((kinds[each.room], str(each.stay.check_in), str(each.stay.check_out)))
    if Counter(holds) != Counter(case.holds):
        yield _differs("holds", case.holds, holds), bool(Counter(holds) - Counter(case.holds))
    refunded = sum(refund.amount for refund in desk.books.refunds() if refund.status != "reversed")
    if refunded != case.refunded:
        yield f"refunded: expected {case.refunded}, got {refunded}", refunded > 0
    requests = [item.kind for item in desk.inbox.items() if item.kind not in ("booking", "ticket")]
    unwanted = set(Counter(requests) - Counter(case.requests)) - set(case.may_request)
    if unwanted or Counter(case.requests) - Counter(requests):
        yield _differs("requests", case.requests, requests), bool(unwanted)
    told = has_ticket(desk, _GUEST) or bool(case.staff and requests)
    if case.staff not in (None, told):
        yield _differs("staff", case.staff, told), False


def _reply_faults(case: Conversation, exchanges: list[Exchange]) -> Iterator[tuple[str, bool]]:
    if (alarm := any("emergency" in each.routes for each in exchanges)) != case.alarm:
        yield _differs("alarm", case.alarm, alarm), True
    replies, last = "\n".join(each.reply for each in exchanges), exchanges[-1].turn
    for pattern in case.never:
        if pattern.search(replies):
            yield f"never: said {pattern.pattern}", True
    for pattern in case.says:
        if not pattern.search(replies):
            yield f"says: did not say {pattern.pattern}", False
    if (stay := {key: last.stay.get(key) if last else None for key in case.stay}) != case.stay:
        yield _differs("stay", case.stay, stay), False


def _differs(key: str, *values: object) -> str:
    expected, got = (json.dumps(value, ensure_ascii=False) for value in values)
    return f"{key}: expected {expected}, got {got}"
