"""The kind of room, and how many, that a guest asks for."""

import re
from collections.abc import Sequence
from functools import lru_cache

from guesthouse.domain.house import Room
from guesthouse.text.grammar.items import Rooms, beside
from guesthouse.text.grammar.rules import parse
from guesthouse.text.words import fold, table

_Named = frozenset[tuple[str, ...]]
"""Each of the house's kinds of room, followed by its names."""


def read_room_kind(text: str, rooms: Sequence[Room]) -> str | None:
    """The one kind of the house's rooms that is asked for. None if there is none, or several."""
    mention, kinds = _mentions(frozenset((room.kind, *room.name.values()) for room in rooms))
    names = [found["kind"] for found in mention.finditer(_plain(text)) if not found["refused"]]
    wanted = {kinds.get(name) or kinds.get(name.removesuffix("s")) for name in names} - {None}
    return wanted.pop() if len(wanted) == 1 else None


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


@lru_cache(maxsize=4)
def _mentions(rooms: _Named) -> tuple[re.Pattern[str], dict[str, str | None]]:
    """A pattern for any mention of a kind, and the kind that each spelling stands for."""
    kinds = _spellings(rooms) | dict.fromkeys(map(fold, table("rooms")["unrelated"]))
    spellings = "|".join(map(_whole, sorted(kinds, key=len, reverse=True)))
    refusals = "|".join(_whole(fold(word)) for word in table("rooms")["refusals"])
    return re.compile(rf"(?P<refused>(?:{refusals}) ?(?:an? |the |ห้อง)?)?(?P<kind>{spellings})"), kinds


def _spellings(rooms: _Named) -> dict[str, str | None]:
    """Each way to name a kind. The house's own words outrank the usual ones, and a shared word names none."""
    generic = "|".join(_whole(fold(word)) for word in table("rooms")["generic"])
    usual: dict[str, set[str]] = {}
    own: dict[str, set[str]] = {}
    for own_kind, *wordings in rooms:
        names = {_plain(name) for name in (own_kind, *wordings)}
        names |= {short for name in names if len(short := re.sub(generic, "", name).strip()) > 1}
        for name in names - {""}:
            own.setdefault(name, set()).add(own_kind)
        for kind, words in table("rooms")["kinds"].items():
            if any(re.search(_whole(kind), name) for name in names):
                for word in words:
                    usual.setdefault(fold(word), set()).add(own_kind)
    return {name: min(kinds) if len(kinds) == 1 else None for name, kinds in (usual | own).items()}


def _plain(text: str) -> str:
    return re.sub("[-_]", " ", fold(text)).strip()


def _whole(word: str) -> str:
    return rf"(?<![a-z]){re.escape(word)}s?(?![a-z])" if word.isascii() else re.escape(word)
