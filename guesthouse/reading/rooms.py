"""The stay that a guest asks for: its rooms, in the house's own words or the usual ones, and its dates."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import Literal

from guesthouse.domain.acts import StayRequest
from guesthouse.domain.house import Room
from guesthouse.domain.stay import StayDetails
from guesthouse.reading.situation import Situation
from guesthouse.text.grammar.items import Rooms, beside
from guesthouse.text.grammar.party import bare_ages, children_in
from guesthouse.text.grammar.rules import parse
from guesthouse.text.grammar.stays import Question, read_stay
from guesthouse.text.grammar.tokens import tokenize
from guesthouse.text.words import any_of, fold, table

# A bare number is a date or a count, and "garden" may be the one outside, so each needs a word for room.
_BEFORE_A_NUMBER = r"(?:\broom (?:no\.? |number |#)?|ห้อง(?:เบอร์|หมายเลข) ?)"
_AFTER_A_NUMBER = r"(?=[.,?!]?$|[.,?!] | (?:from|for|on|is|free|please)\b)"
_NUMBERED = _BEFORE_A_NUMBER + "{0}" + _AFTER_A_NUMBER + r"|(?<!\d){0}号房"
_BEFORE_A_NAME = r"(?:\broom |\b(?:book|to|have|reserve|want|like|take) the |ห้อง ?)"
_NAMED = _BEFORE_A_NAME + r"{0}(?![a-z])|(?<![a-z]){0} ?(?:room|one\b|房)"
# "A single traveller" and "a flat rate" are no rooms.
_AFTER_A_KIND = r"$|[.,?!]| (?:\d|(?:beds?|for|from|on|in|with|or|available|free|please|tonight|tomorrow)\b)"

FIELDS: tuple[Question, ...] = ("check_in", "nights", "guests")

_Named = frozenset[tuple[str, ...]]
"""Each of the house's kinds of room, followed by its names."""


@lru_cache(maxsize=32)  # Priors, acts and validation all ask about the same words.
def read_request(text: str, situation: Situation, known: StayDetails | None = None) -> StayRequest:
    """The text's dates, party and rooms, on top of what is `known`. A bare number answers what was asked."""
    house, asked = situation.house, next((each for each in FIELDS if each == situation.asked), None)
    known, month = known or StayDetails(), situation.month
    read = partial(read_stay, today=situation.today, known=known, asked=asked, day_first=house.day_first)
    stay, items = read(text, month=month), parse(text)
    children = children_in(items)
    if house.children_free_under and situation.offer and None in situation.children and not any(children):
        children = bare_ages(items) or children
    rooms = _meant(text, house.rooms, with_children=bool(children or situation.children))
    plain = _as_rooms(text, rooms)
    room, count, details = read_room(text, house.rooms), read_room_count(plain), stay.details
    kinds = (room.kind,) if room else read_room_kinds(text, rooms)
    if kinds:
        # "A loft for 3" gives the party, as "a room for 3" does. And three beds are for three people.
        beds = count if all(each.sleeps == 1 for each in house.rooms if each.kind in kinds) else None
        party = read(plain, known=replace(known, guests=None) if beds else known).details.guests
        details = replace(details, guests=max(party or 0, beds or 0) or details.guests)
    gives_ages = situation.errand == "new" and any(age is not None for age in children)
    mentioned, number = stay.mentioned or bool(kinds or count) or gives_ages, room.number if room else None
    leaning = _leaning(text, details.guests) if any(each.shared for each in house.rooms) else None
    wanted = StayRequest(
        details, mentioned, stay.problem, number, kinds, count, stay.month, children, leaning
    )
    return replace(wanted, unlisted=None if kinds else read_unlisted_kind(text, house.rooms))


def _meant(text: str, rooms: Sequence[Room], *, with_children: bool) -> Sequence[Room]:
    """Without the dorms, where "bed" alone would name them though it means a bed in a room."""
    private = [room for room in rooms if not room.shared]
    if not private or len(private) == len(rooms):
        return rooms
    if not (with_children or any(any_of("rooms", key).search(text) for key in ("family", "private_beds"))):
        return rooms
    named = read_room_kinds(re.sub(r"\bbeds?\b", "", fold(text)), rooms)
    return rooms if any(room.shared and room.kind in named for room in rooms) else private


def _leaning(text: str, guests: int | None) -> Literal["family", "room", "friends"] | None:
    if any_of("rooms", "family").search(text):
        return "family"
    if "room" in parse(text):
        return "room"
    return "friends" if (guests or 0) > 2 and any_of("rooms", "friends").search(text) else None


def read_room(text: str, rooms: Sequence[Room]) -> Room | None:
    """One particular room: "room 3", "3号房", or one with a name, such as "Garden". None for several."""
    text = fold(text)
    named = [
        room
        for room in rooms
        if re.search(
            (_NUMBERED if room.number.isdecimal() else _NAMED).format(re.escape(fold(room.number))), text
        )
    ]
    return named[0] if len(named) == 1 else None


def read_room_kinds(text: str, rooms: Sequence[Room]) -> tuple[str, ...]:
    """The kinds that would do. "Bungalow" may be several, and "a family bungalow" narrows them to one."""
    mention, kinds = _mentions(_named(rooms))
    names = [found["kind"] for found in mention.finditer(_plain(text)) if not found["refused"]]
    named = list(filter(None, (kinds.get(name) or kinds.get(name.removesuffix("s")) for name in names)))
    return tuple(sorted(set.intersection(*named) or set.union(*named))) if named else ()


def read_unlisted_kind(text: str, rooms: Sequence[Room]) -> str | None:
    """The guest's word for a usual kind of room that the house has none of."""
    words, text = table("rooms"), _plain(text)
    if read_room_kinds(text, rooms):
        return None
    mention, kinds = _mentions(frozenset((kind,) for kind in words["kinds"]))
    for found in mention.finditer(text):
        name, before, after = found["kind"], text[: found.start("kind")], text[found.end() :]
        if found["refused"] or not (kinds.get(name) or kinds.get(name.removesuffix("s"))):
            continue
        beside_room = re.match(" ?(?:room|房)", after) or before.endswith("ห้อง")
        ends = not name.isascii() or re.match(_AFTER_A_KIND, after)
        if beside_room or (ends and name not in words["kinds"]["family"]):
            return name
    return None


def with_plain_room_words(text: str, rooms: Sequence[Room]) -> str:
    """The text with "room" for each of the house's names for one, which no classifier can have learnt."""
    names = {_plain(room.name["en"]) for room in rooms if "en" in room.name}
    names |= {name.split()[-1] for name in names}
    own = sorted(
        (name for name in names if name not in table("rooms")["usual"] and not name.endswith(" room")),
        key=len,
    )
    pattern = re.compile("|".join(map(_whole, reversed(own))), re.IGNORECASE)
    return pattern.sub(lambda name: "rooms" if name[0].endswith("s") else "room", text) if own else text


def speaks_of_rooms(text: str, rooms: Sequence[Room]) -> bool:
    return bool(read_room_kinds(text, rooms) or {"room", "night", "stay"}.intersection(tokenize(text)))


def read_room_count(text: str) -> int | None:
    """How many rooms are asked for in all: "two rooms", "one double and one twin"."""
    items = parse(text)
    found = [
        (at, i.count) for at, i in enumerate(items) if isinstance(i, Rooms) and beside(items, at, -1) != "not"
    ]
    if not found:
        return None
    listed = any(beside(items, at, -1) == "and" for at, _ in found[1:])
    counts = [count for _, count in found]
    # "Two rooms, one double and one twin" is two.
    total = counts[0] if counts[0] == sum(counts[1:]) and len(counts) > 2 else sum(counts)
    return (total if listed else counts[-1]) or None


def _as_rooms(text: str, rooms: Sequence[Room]) -> str:
    """With the grammar's own word for each kind of room, so that "4 dorm beds" is counted like "4 rooms"."""
    mention, kinds = _mentions(_named(rooms))

    def plain(found: re.Match[str]) -> str:
        name = found["kind"]
        if found["refused"] or not (kinds.get(name) or kinds.get(name.removesuffix("s"))):
            return found[0]
        return "rooms" if name.isascii() else "ห้อง" if name < "\u3400" else "房间"

    return mention.sub(plain, fold(text))


def _named(rooms: Sequence[Room]) -> _Named:
    return frozenset((room.kind, *room.name.values(), *["dorm bed"] * room.shared) for room in rooms)


@lru_cache(maxsize=4)
def _mentions(rooms: _Named) -> tuple[re.Pattern[str], dict[str, set[str]]]:
    """A pattern for any mention of a kind, and the kinds that each spelling stands for."""
    kinds = _spellings(rooms) | {fold(phrase): set[str]() for phrase in table("rooms")["unrelated"]}
    spellings = "|".join(map(_whole, sorted(kinds, key=len, reverse=True)))
    refusals = "|".join(_whole(fold(word)) for word in table("rooms")["refusals"])
    return re.compile(rf"(?P<refused>(?:{refusals}) ?(?:an? |the |ห้อง)?)?(?P<kind>{spellings})"), kinds


def _spellings(rooms: _Named) -> dict[str, set[str]]:
    """Each way to name a kind. The house's own words outrank the usual ones."""
    generic = "|".join(_whole(fold(word)) for word in table("rooms")["generic"])
    usual: dict[str, set[str]] = {}
    own: dict[str, set[str]] = {}
    for own_kind, *wordings in rooms:
        names = {_plain(name) for name in (own_kind, *wordings)}
        names |= {short for name in names if len(short := re.sub(generic, "", name).strip()) > 1}
        # "Garden bungalow" is also a "bungalow", and "Alfama river suite" the "river suite".
        for words in [name.split() for name in names]:
            names |= {" ".join(words[at:]) for at in range(1, len(words))} - set(table("rooms")["generic"])
        for name in names - {""}:
            own.setdefault(name, set()).add(own_kind)
        for kind, words in table("rooms")["kinds"].items():
            if any(re.search(_whole(kind), name) for name in names):
                for word in words:
                    usual.setdefault(fold(word), set()).add(own_kind)
    return usual | own


def _plain(text: str) -> str:
    return re.sub("[-_]", " ", fold(text)).strip()


def _whole(word: str) -> str:
    spelt = re.escape(word).replace(r"\ ", "[ -]")
    return rf"(?<![a-z]){spelt}s?(?![a-z])" if word.isascii() else spelt
