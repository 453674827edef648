"""A desk in a home that is thrown away, and labelled messages put to it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from guesthouse.answering.grounding import invented_numbers
from guesthouse.desk.desk import Desk
from guesthouse.desk.evaluation.cases import Case
from guesthouse.desk.events import Listener
from guesthouse.desk.home import database_path, parse_time
from guesthouse.desk.views import Slice, Turn
from guesthouse.domain.errors import DeskError
from guesthouse.domain.house import House
from guesthouse.domain.text import in_language
from guesthouse.files.disk import write_privately
from guesthouse.files.house.folder import HOUSE_FILE, has_house, load_house
from guesthouse.files.house.guides import GUIDES, guide_files
from guesthouse.settings import SAMPLE_HOUSE, Settings
from guesthouse.store import copies

# Where neither the line nor GUESTHOUSE_NOW gives a time. Scores must not depend on the day of the run.
USUAL_TIME = datetime(2027, 3, 10, 15)


@dataclass(frozen=True)
class Mark:
    """One label of one line, checked."""

    case: Case
    measure: str
    """routes, stay, facts, or unknown: a question that no fact answers."""
    right: bool
    expected: Any
    got: Any
    turn: Turn
    invented: tuple[str, ...] = ()
    wrong: bool = False
    """A question got a wrong fact, or got none and did not reach staff, as when the desk asks back."""


@contextmanager
def trial_desk(settings: Settings, listener: Listener, house: Path | None = None) -> Iterator[Desk]:
    """That folder's house files, else the owner's, else the sample's, with no guests or bookings."""
    source = house or (settings.home if has_house(settings.home) else SAMPLE_HOUSE)
    load_house(source)  # So that a mistake is reported in the owner's file, and not in a copy.
    with TemporaryDirectory(prefix="guesthouse-eval-") as home:
        for path in (*guide_files(source / GUIDES), source / HOUSE_FILE):
            write_privately(home / path.relative_to(source), path.read_bytes())
        with Desk(replace(settings, home=Path(home))) as desk:
            desk.listen(listener)
            status = desk.load()
            if settings.model and status.model is None and status.model_notice:
                raise DeskError(f"{status.model_notice} To score without a model, add --model none.")
            yield desk


@contextmanager
def rolled_back(desk: Desk) -> Iterator[None]:
    """Puts a trial desk's database back afterwards. A new desk would have to load its models again."""
    database, saved = database_path(desk.settings.home), desk.settings.home / "saved.sqlite3"
    saved.touch()
    copies.overwrite(saved, database)
    yield
    copies.overwrite(database, saved)


def mark(desk: Desk, case: Case) -> list[Mark]:
    guest = f"Line {case.line}"
    desk.set_clock(case.now or parse_time(desk.settings.now) or USUAL_TIME)
    for earlier in case.after:
        desk.conversations.say(guest, earlier)
    turn, marks = desk.conversations.say(guest, case.text), []
    if case.routes is not None:
        marks.append(
            Mark(case, "routes", set(turn.routes) == set(case.routes), case.routes, turn.routes, turn)
        )
    if case.stay is not None:
        got = {key: turn.stay.get(key) for key in case.stay}
        marks.append(Mark(case, "stay", got == case.stay, case.stay, got, turn))
    if case.facts is not None:
        slices = desk.timeline.moment(guest).slices
        used = list(dict.fromkeys(fact for each in slices for fact in each.facts))
        right = bool(set(used) & set(case.facts)) if case.facts else not used and has_ticket(desk, guest)
        invented = _invented(desk.house, turn, slices) if used else ()
        wrong = not right and (bool(used) or not has_ticket(desk, guest))
        measure = "facts" if case.facts else "unknown"
        marks.append(Mark(case, measure, right, case.facts, used, turn, invented, wrong))
    return marks


def has_ticket(desk: Desk, guest: str) -> bool:
    return any(item.kind == "ticket" and item.guest == guest for item in desk.inbox.items())


def _invented(house: House, turn: Turn, slices: tuple[Slice, ...]) -> tuple[str, ...]:
    used = {fact for each in slices for fact in each.facts}
    facts = [fact for guide in house.guides for fact in guide.facts if fact.id in used]
    sources = [in_language(fact.text, turn.language) for fact in facts]
    sources += [result for each in slices for _, result in each.tools]
    if "emergency" in turn.routes:
        sources += house.emergency.values()
    return tuple(invented_numbers(turn.reply, sources))
