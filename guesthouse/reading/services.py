"""The services that a house sells: which one a guest means, by the house's own words, and how much of it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from guesthouse.domain import acts
from guesthouse.domain.house import SERVICES, House, Service
from guesthouse.reading.rooms import read_request
from guesthouse.reading.situation import Reading, Situation
from guesthouse.text.clauses import is_question
from guesthouse.text.figures import TIME, figures
from guesthouse.text.grammar.items import Length, People
from guesthouse.text.grammar.rules import parse
from guesthouse.text.grammar.tokens import tokenize
from guesthouse.text.words import any_of, fold

_ORDERING = ("task", "service", "book")
_TERMINALS = ("by_air", "by_bus", "by_train", "by_boat")
_MOST_UNITS = 365
_SHORTLY = 30
_DAY = 24 * 60


def own_service_act(reading: Reading, situation: Situation) -> acts.Act | None:
    """None unless the words order, call off or ask the price of one of the owner's own services."""
    text, house = fold(reading.text), situation.house
    earlier = "" if situation.errand else fold(situation.last_question or situation.desk_said)
    if not (named := _named(text, house)) and len(asked := _named(earlier, house)) == 1:
        # "I'd like one" means the service that was just spoken of, unless a room is being discussed.
        name = next(iter(asked.values()))[0]
        text = any_of("services", "stands_for_it").sub(name, text, count=1)
        named = _named(text, house)
    if len(named) != 1:
        return None
    ((key, found),) = named.items()
    before, family = text[: found.start()].rstrip(), reading.family
    if family == "withdraw" or (
        family == "cancel" and _ends(re.sub(r" (the|my|our)$", "", before), "calls_off")
    ):
        return acts.Withdraw(key)
    if reading.label == "task.lockout" or family not in (
        *_ORDERING,
        "ask",
        "context",
        "chat",
        "change",
        "yes",
    ):
        return None
    if read_request(text, situation).kinds or (family in ("book", "change") and "room" in parse(text)):
        return None
    if any_of("services", "price").search(text) and not any_of("services", "orders").search(before):
        return acts.Ask() if situation.answering_guide(reading.text) else acts.Task(key, only_price=True)
    if any_of("clauses", "negations").search(before) or any_of("clauses", "conditions").search(text):
        return None
    if _ends(before, "not_ordered"):
        return None
    task = service_task(key, text, situation, before)
    asked_for, detailed = any_of("services", "orders").search(before[-_SHORTLY:]), task.units or task.day
    if is_question(reading.text):
        return task if asked_for and (detailed or family in _ORDERING) else None
    return task if asked_for or (detailed and family in _ORDERING) else None


def with_their_details(readings: Sequence[Reading], situation: Situation) -> list[Reading]:
    """A day or a party just after an order for a service belongs to it, and asks for no room."""
    joined: list[Reading] = []
    for reading in readings:
        both = joined and replace(joined[-1], text=f"{joined[-1].text} {reading.text}")
        fills_in = reading.label == "details" and not _named(fold(reading.text), situation.house)
        if both and fills_in and isinstance(own_service_act(both, situation), acts.Task):
            joined[-1] = both
        else:
            joined.append(reading)
    return joined


def service_for(label: str, house: House) -> str | None:
    """The house's key for a service that the classifier knows. Its one pickup may have any key."""
    if label in house.services or label != "pickup":
        return label if label in house.services else None
    pickups = [
        key for key in house.services if any_of("services", "pickup").search(" ".join(_names(key, house)))
    ]
    return pickups[0] if len(pickups) == 1 else None


def starts_elsewhere(key: str, text: str, house: House) -> bool:
    """Whether the guest names a kind of terminal, and the house's service only others."""
    sold, asked = (
        {kind for kind in _TERMINALS if any_of("services", kind).search(words)}
        for words in (" ".join(_names(key, house)), fold(text))
    )
    return bool(sold and asked) and not sold & asked


def service_task(key: str, text: str, situation: Situation, before: str = "") -> acts.Task:
    """`before` is what precedes the service's name, where the text has it."""
    service, last = situation.house.services[key], "".join(tokenize(before)[-1:])
    number = _within_reason(int(last)) if last.isdecimal() else None
    units, day = read_units(text, service), read_request(text, situation).details.check_in
    task = acts.Task(key, units=units, day=day, out_of_hours=_out_of_hours(text, service))
    if service.unit in ("person", "item"):
        party = read_request(text, situation).details.guests
        return replace(task, units=_within_reason(number or party))
    return replace(task, times=number or 1)


def read_units(text: str, service: Service, *, asked: bool = False) -> int | None:
    """How many of the service's unit the text gives. A bare number counts only if that was `asked`."""
    items = parse(text)
    if service.unit in ("day", "night"):
        counts = [item.nights for item in items if isinstance(item, Length)]
    elif service.unit in ("hour", "kg"):
        unit = any_of("services", service.unit).pattern
        counts = [
            int(each)
            for each in re.findall(
                rf"(?<![\d.])(\d{{1,3}}) ?{unit}", re.sub(r"(\d)([a-z])", r"\1 \2", fold(text))
            )
        ]
    else:
        people = sum(item.count or 0 for item in items if isinstance(item, People))
        counts = [people] if people and asked else []
    if asked and not counts:
        counts = [int(item) for item in items if isinstance(item, str) and item.isdecimal()]
    return _within_reason(counts[0]) if len(counts) == 1 else None


def _within_reason(number: int | None) -> int | None:
    return number if number and 0 < number <= _MOST_UNITS else None


def _out_of_hours(text: str, service: Service) -> bool:
    """Only if every time that the words may mean is outside them."""
    minutes = [int(value) for figure in figures(text) if figure.unit == TIME for value in figure.values]
    if not (service.hours and minutes):
        return False
    opens, closes = (each.hour * 60 + each.minute for each in service.hours)
    return all((minute - opens) % _DAY > ((closes - opens) % _DAY or _DAY) for minute in minutes)


def _named(text: str, house: House) -> dict[str, re.Match[str]]:
    own = (key for key in house.services if key not in SERVICES)
    return {key: found for key in own if (found := _mention(text, key, house))}


def _names(key: str, house: House) -> list[str]:
    service = house.services[key]
    return [re.sub("[-_]", " ", fold(name)) for name in (key, *service.name.values(), *service.words)]


def _mention(text: str, key: str, house: House) -> re.Match[str] | None:
    """ "Lod Cave day trip" is also "Lod Cave" and "the cave tour"."""
    generic, spellings = any_of("services", "generic"), []
    for name in _names(key, house):
        core = " ".join(generic.sub(" ", name).split())
        spellings += [re.escape(each).replace(r"\ ", "[ -]") for each in (name, core) if len(each) > 1]
        spellings += [f"{re.escape(word)} {generic.pattern}" for word in core.split() if core != name]
    return re.search(rf"(?<![a-z])(?:{'|'.join(spellings)})s?(?![a-z])", text) if spellings else None


def _ends(before: str, words: str) -> bool:
    return any(found.end() == len(before) for found in any_of("services", words).finditer(before))
