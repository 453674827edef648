"""Rooms as booking files name them: by number, by kind, or several in one cell."""

import re

from guesthouse.domain.errors import DeskError
from guesthouse.domain.house import House
from guesthouse.files.words import fold, words

Choice = tuple[str, ...]
"""The numbers of the rooms that would do. Empty is any room."""


def room_number(written: str, house: House) -> str | None:
    """The room that "3", "03", "3.0" or "Room 3" means."""
    if house.room(written):
        return written
    label = "|".join(sorted(words().room, key=len, reverse=True))
    bare = re.sub(rf"(?i)^(?:(?:{label})[\s.:#]*)+|^#|\s*(?:{label})$", "", written.strip())
    for spelling in (written, bare):
        found = [room.number for room in house.rooms if _plain(room.number) == _plain(spelling)]
        if len(found) == 1:
            return found[0]
    return None


def _plain(number: str) -> str:
    whole = re.fullmatch(r"(\d{1,9})(?:[.,]0+)?", number.strip())
    # Between digits a mark matters: "1-2" is not room 12.
    return str(int(whole[1])) if whole else number if re.search(r"\d\W+\d", number) else fold(number)


def named_room(written: str, house: House) -> str:
    if number := room_number(written, house):
        return number
    raise DeskError(f'This house has no room "{written}". Its rooms are {_numbers(house)}.')


def room_choices(cell: str, house: House, *, by_kind: bool = False) -> list[Choice]:
    """One choice for each room that the cell books."""
    if number := room_number(cell, house):
        return [(number,)]
    choices = [_choice(part, house) for part in re.split(r"[,;+&、，]", cell) if part.strip()]
    if choices and all(choices):
        return choices
    # The commas belong to a listing's title, then, and do not divide a list.
    if by_kind and (choice := _of_kind(cell, house)):
        return [choice]
    kinds = ", ".join(dict.fromkeys(room.kind for room in house.rooms))
    flag = ", or pass --room" if by_kind else ""
    raise DeskError(
        f'"{cell}" is not in this house. Name a room ({_numbers(house)}) or a kind ({kinds}){flag}.'
    )


def _choice(written: str, house: House) -> Choice:
    if number := room_number(written, house):
        return (number,)
    of_kind = _of_kind(written, house)
    named = re.findall(r"\d+", written)
    if of_kind and named:
        # "Double 3" is room 3. "2 x double" and "Double 9" are not safe to read.
        number = room_number(named[0], house)
        is_door = len(named) == 1 and number in of_kind and written.rstrip(") ").endswith(named[0])
        return (number,) if number and is_door else ()
    return of_kind


def _of_kind(written: str, house: House) -> Choice:
    """Rooms whose kind or name is in the text. "Deluxe double" means that kind, not every double."""
    names = {room.number: {fold(name) for name in (room.kind, *room.name.values())} for room in house.rooms}
    found = {name for spellings in names.values() for name in spellings if name and name in fold(written)}
    kinds = {room.kind: max(names[room.number] & found, key=len, default="") for room in house.rooms}
    stems = {kind: fold(kind) if fold(kind) in found else name for kind, name in kinds.items() if name}
    best = {kind for kind, stem in stems.items() if not any(stem in o and stem != o for o in stems.values())}
    return tuple(room.number for room in house.rooms if room.kind in best)


def _numbers(house: House) -> str:
    numbers = [room.number for room in house.rooms]
    return ", ".join(numbers if len(numbers) <= 12 else [*numbers[:11], "…"])
