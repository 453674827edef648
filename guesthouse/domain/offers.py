"""Which of the free rooms a party is offered."""

from collections.abc import Sequence
from dataclasses import dataclass

from guesthouse.domain.house import House, Room, choose_rooms, free_children
from guesthouse.domain.stay import Stay


@dataclass(frozen=True, kw_only=True)
class RoomPreferences:
    """What a party has said of itself and of the rooms that it would like."""

    kinds: Sequence[str] = ()
    room: str | None = None
    count: int | None = None
    """Of rooms."""
    children: Sequence[int | None] = ()
    """Their ages, where known."""
    leaning: str | None = None
    """family, room or friends: whether dorm beds would suit."""

    def old_enough_for(self, room: Room) -> bool:
        return all((age or 0) >= room.min_age for age in self.children)


def offerable(house: House, guests: int, wanted: RoomPreferences) -> list[Room]:
    """Unless it asks, a family gets no dorm beds, and no party is split among rooms for one."""
    kinds, family = wanted.kinds, wanted.children or wanted.leaning == "family"
    rooms = [room for room in house.rooms if wanted.old_enough_for(room)]
    rooms = [room for room in rooms if room.kind in kinds or not (room.shared and family)]
    return [r for r in rooms if guests == 1 or r.shared or r.capacity > 1 or r.kind in kinds] or rooms


def best_offer(
    house: House, free: Sequence[Room], stay: Stay, guests: int, wanted: RoomPreferences
) -> tuple[Room, ...]:
    """As the party wished if that can be had, and otherwise whatever sleeps it. Empty if nothing does."""
    named = [room for room in free if room.number == wanted.room]
    liked = [room for room in free if room.kind in wanted.kinds]
    beds, private = [room for room in free if room.shared], [room for room in free if not room.shared]
    paying = guests - free_children(house, guests, wanted.children)
    first = beds if wanted.leaning == "friends" else private if guests > 1 or wanted.leaning else free
    # Four beds that cannot be had are no reason to offer four rooms.
    of_beds = any(room.shared and room.kind in wanted.kinds for room in house.rooms)
    for count in (None if of_beds and not liked else wanted.count, None):
        for rooms in (named, liked, first, private, beds, free):
            # A dorm is sold to the party's size, however many of them were asked for.
            exactly = None if rooms is liked and all(room.shared for room in rooms) else count
            if chosen := choose_rooms(house, rooms, stay, paying, exactly):
                return chosen
    return ()
