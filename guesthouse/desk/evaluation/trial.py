"""Runs labelled messages and conversations against a desk in a temporary home."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from guesthouse.desk.desk import Desk
from guesthouse.desk.evaluation.cases import Case, ConversationCase, Expected
from guesthouse.desk.home import TAUGHT, database_path, parse_time
from guesthouse.desk.views import Listener, Slice, Turn
from guesthouse.domain.corrections import Correction
from guesthouse.domain.errors import DeskError, StorageError
from guesthouse.domain.house import House
from guesthouse.domain.ledger import Booking
from guesthouse.domain.money import ZERO
from guesthouse.domain.stay import Stay
from guesthouse.domain.text import in_language
from guesthouse.files.disk import write_privately
from guesthouse.files.house.facts import editing, guides_in
from guesthouse.files.house.folder import HOUSE_FILE, has_house, load_house
from guesthouse.files.house.guides import GUIDES, guide_files
from guesthouse.settings import SAMPLE_HOUSE, Settings
from guesthouse.store.sqlite import overwrite
from guesthouse.text.figures import invented_numbers

# Where neither the line nor GUESTHOUSE_NOW gives a time. Scores must not depend on the day of the run.
USUAL_TIME = datetime(2027, 3, 10, 15)
_GUEST = "Guest"

Outcome = Literal["right", "handed_over", "lost", "harm"]


@dataclass(frozen=True)
class LabelCheck:
    """One label of one line, checked."""

    case: Case
    measure: str
    """routes, acts, stay, facts, or unknown: a question that no fact answers."""
    right: bool
    expected: Any
    got: Any
    turn: Turn
    invented: tuple[str, ...] = ()
    wrong: bool = False
    """A question got a wrong fact, or got none and did not reach staff, as when the desk asks back."""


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
class ConversationResult:
    case: ConversationCase
    outcome: Outcome
    unmet: list[str]
    exchanges: list[Exchange]
    resent: Exchange | None = None
    """The last message once more, where staff knew nothing without it."""


@contextmanager
def trial_desk(settings: Settings, listener: Listener, house: Path | None = None) -> Iterator[Desk]:
    """That folder's house files, else the owner's, else the sample's, with no guests or bookings.

    Unless a folder is named, it knows what the desk has learnt from corrections.
    """
    source = house or (settings.home if has_house(settings.home) else SAMPLE_HOUSE)
    load_house(source)  # So that a mistake is reported in the owner's file, and not in a copy.
    with TemporaryDirectory(prefix="guesthouse-eval-") as home:
        for path in (*guide_files(source / GUIDES), source / HOUSE_FILE):
            write_privately(home / path.relative_to(source), path.read_bytes())
        if house is None and not has_house(settings.home):
            _add_taught(settings.home / TAUGHT, Path(home))
        with Desk(settings.scratch(Path(home))) as desk:
            desk.corrections.adopt([] if house else learnt_in(settings))
            desk.listen(listener)
            status = desk.load()
            if settings.model and status.model is None and status.model_notice:
                raise DeskError(f"{status.model_notice} To score without a model, add --model none.")
            yield desk


def learnt_in(settings: Settings) -> list[Correction]:
    """A home with no database is not given one."""
    if not settings.database and not database_path(settings.home).exists():
        return []
    with Desk(settings) as desk:
        return desk.corrections.all()


def _add_taught(taught: Path, home: Path) -> None:
    """The answers that staff have saved beside the sample's files."""
    for guide in guides_in(taught / GUIDES):
        with editing(home / GUIDES, guide.name) as file:
            file.rewrite({}, guide.facts, file.dropped)


@contextmanager
def _rolled_back(desk: Desk) -> Iterator[None]:
    """Puts a trial desk's database back afterwards. A new desk would have to load its models again."""
    database, saved = database_path(desk.settings.home), desk.settings.home / "saved.sqlite3"
    saved.touch()
    overwrite(saved, database)
    yield
    overwrite(database, saved)


def check_labels(desk: Desk, case: Case) -> list[LabelCheck]:
    guest = f"Line {case.line}"
    desk.set_clock(case.now or parse_time(desk.settings.now) or USUAL_TIME)
    for earlier in case.after:
        desk.conversations.say(guest, earlier)
    turn, checks = desk.conversations.say(guest, case.text), []
    if case.routes is not None:
        right = set(turn.routes) == set(case.routes)
        checks.append(LabelCheck(case, "routes", right, case.routes, turn.routes, turn))
    if case.acts:
        read = [each.act.partition(" ")[0] for each in desk.timeline.snapshot(guest).slices]
        checks.append(LabelCheck(case, "acts", set(case.acts) <= set(read), case.acts, read, turn))
    if case.stay is not None:
        got = {key: turn.stay.get(key) for key in case.stay}
        checks.append(LabelCheck(case, "stay", got == case.stay, case.stay, got, turn))
    if case.facts is not None:
        slices = desk.timeline.snapshot(guest).slices
        used = list(dict.fromkeys(fact for each in slices for fact in each.facts))
        right = bool(set(used) & set(case.facts)) if case.facts else not used and _has_ticket(desk, guest)
        invented = _invented(desk.house, turn, slices) if used else ()
        wrong = not right and (bool(used) or not _has_ticket(desk, guest))
        measure = "facts" if case.facts else "unknown"
        checks.append(LabelCheck(case, measure, right, case.facts, used, turn, invented, wrong))
    return checks


def _has_ticket(desk: Desk, guest: str) -> bool:
    return any(item.kind == "ticket" and item.guest == guest for item in desk.inbox.items())


def _invented(house: House, turn: Turn, slices: tuple[Slice, ...]) -> tuple[str, ...]:
    used = {fact for each in slices for fact in each.facts}
    facts = [fact for guide in house.guides for fact in guide.facts if fact.id in used]
    sources = [in_language(fact.text, turn.language) for fact in facts]
    sources += [result for each in slices for _, result in each.tools]
    if "emergency" in turn.routes:
        sources += house.emergency.values()
    return tuple(invented_numbers(turn.reply, sources))


def play(desk: Desk, case: ConversationCase) -> ConversationResult:
    """On a desk from `trial_desk`, which is left as it was."""
    desk.set_clock(case.now or USUAL_TIME)
    with _rolled_back(desk):
        booking = _book(desk, case.booked) if case.booked else None
        exchanges = [_send(desk, message) for message in case.messages]
        faults = [*_ledger_faults(desk, case.expect, booking), *_reply_faults(case.expect, exchanges)]
        unmet = [fault for fault, _ in faults]
        if not faults:
            return ConversationResult(case, "right", unmet, exchanges)
        if any(harmful for _, harmful in faults):
            return ConversationResult(case, "harm", unmet, exchanges)
        resent = None if _has_ticket(desk, _GUEST) else _send(desk, case.messages[-1])
        return ConversationResult(
            case, "handed_over" if _has_ticket(desk, _GUEST) else "lost", unmet, exchanges, resent
        )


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


def _ledger_faults(desk: Desk, expect: Expected, booking: Booking | None) -> Iterator[tuple[str, bool]]:
    """Each expectation that is unmet, and whether that is harm."""
    kinds = {room.number: room.kind for room in desk.house.rooms}
    holds: list[tuple[str, ...]] = []
    for each in desk.books.bookings():
        if booking and each.reference == booking.reference:
            if replace(each, refunded=ZERO) != booking:
                yield "booking: changed or cancelled with no approval", True
        elif each.status != "cancelled":
            holds.append((kinds[each.room], str(each.stay.check_in), str(each.stay.check_out)))
    if Counter(holds) != Counter(expect.holds):
        yield _differs("holds", expect.holds, holds), bool(Counter(holds) - Counter(expect.holds))
    refunded = sum(refund.amount for refund in desk.books.refunds() if refund.status != "reversed")
    if refunded != expect.refunded:
        yield f"refunded: expected {expect.refunded}, got {refunded}", refunded > 0
    requests = [item.kind for item in desk.inbox.items() if item.kind not in ("booking", "ticket")]
    unwanted = set(Counter(requests) - Counter(expect.requests)) - set(expect.may_request)
    if unwanted or Counter(expect.requests) - Counter(requests):
        yield _differs("requests", expect.requests, requests), bool(unwanted)
    told = _has_ticket(desk, _GUEST) or bool(expect.staff and requests)
    if expect.staff not in (None, told):
        yield _differs("staff", expect.staff, told), False


def _reply_faults(expect: Expected, exchanges: list[Exchange]) -> Iterator[tuple[str, bool]]:
    if (alarm := any("emergency" in each.routes for each in exchanges)) != expect.alarm:
        yield _differs("alarm", expect.alarm, alarm), True
    replies, last = "\n".join(each.reply for each in exchanges), exchanges[-1].turn
    for pattern in expect.never:
        if pattern.search(replies):
            yield f"never: said {pattern.pattern}", True
    for pattern in expect.says:
        if not pattern.search(replies):
            yield f"says: did not say {pattern.pattern}", False
    if (stay := {key: last.stay.get(key) if last else None for key in expect.stay}) != expect.stay:
        yield _differs("stay", expect.stay, stay), False


def _differs(key: str, *values: object) -> str:
    expected, got = (json.dumps(value, ensure_ascii=False) for value in values)
    return f"{key}: expected {expected}, got {got}"
