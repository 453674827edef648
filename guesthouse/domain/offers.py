"""Choosing rooms for a party."""

from collections.abc import Sequence
from decimal import Decimal

from guesthouse.domain.house import House, Room
from guesthouse.domain.money import ZERO
from guesthouse.domain.stay import Stay


def price_of(house: House, rooms: Sequence[Room], stay: Stay) -> Decimal:
    return sum((house.price(room, stay) for room in rooms), ZERO)


def choose_rooms(
    house: House, free: Sequence[Room], stay: Stay, guests: int, count: int | None = None
) -> tuple[Room, ...]:
    """The fewest rooms (or exactly `count`) that sleep the party, at the lowest price. Empty if none do."""
    # The cheapest choice for each number of rooms and of beds; beds beyond the party make no difference.
    best: dict[tuple[int, int], tuple[Decimal, tuple[Room, ...]]] = {(0, 0): (ZERO, ())}
    for room in free:
        price = house.price(room, stay)
        for (taken, beds), (cost, rooms) in list(best.items()):
            key = (taken + 1, min(guests, beds + room.sleeps))
            if key not in best or cost + price < best[key][0]:
                best[key] = (cost + price, (*rooms, room))
    enough = sorted(key for key in best if key[1] == guests and count in (None, key[0]))
    return best[enough[0]][1] if enough else ()


def share_party(rooms: Sequence[Room], guests: int) -> list[int]:
    """How many sleep in each room, leaving none empty while there are guests for it."""
    shares = []
    for position, room in enumerate(rooms, start=1):
        shares.append(max(1, min(room.sleeps, guests - (len(rooms) - position))))
        guests -= shares[-1]
    return shares
