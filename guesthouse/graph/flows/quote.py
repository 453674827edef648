"""The words of a quote: its total, how that comes about, and what is due ahead."""

from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal

from guesthouse.domain.house import Room, deposit_for, free_children, price_of, share_party
from guesthouse.domain.money import ZERO
from guesthouse.domain.stay import Stay
from guesthouse.graph.phrasebook import Phrasebook


def explain(
    phrases: Phrasebook, rooms: Sequence[Room], stay: Stay, guests: int, children: Sequence[int | None]
) -> Iterator[str]:
    """The sentences that follow the total."""
    house, age = phrases.house, phrases.house.children_free_under
    free = free_children(house, guests, children)
    price = price_of(house, rooms, stay, guests - free)
    items = list(_items(phrases, rooms, stay, guests - free, price))
    if len(items) * len(rooms) * stay.nights > 1:
        yield phrases("price.working", items=phrases.listed(items, by="items"))
    if free:
        yield phrases("price.free", children=phrases.count(free, "child"), age=age)
    elif age and None in children:
        yield phrases("price.ages", age=age)
    yield from phrases.deposit(deposit_for(house, rooms, stay, price))


def _items(
    phrases: Phrasebook, rooms: Sequence[Room], stay: Stay, guests: int, price: Decimal
) -> Iterator[str]:
    house, full = phrases.house, ZERO
    shares = zip(rooms, share_party(rooms, guests), strict=True)
    extra_beds = Counter(room.extra_bed or ZERO for room, party in shares if party > room.sleeps)
    alike = Counter((room.kind, tuple(house.rate(room, day) for day in stay.each_night())) for room in rooms)
    for (kind, rates), number in alike.items():
        full += number * sum(rates)
        yield _item(phrases, phrases.rooms([kind] * number) if len(rooms) > 1 else "", number, Counter(rates))
    for rate, number in extra_beds.items():
        full += number * rate * stay.nights
        yield _item(phrases, phrases.count(number, "extra_bed"), number, Counter({rate: stay.nights}))
    if off := house.discount(stay):
        nights = phrases.count(off.min_nights, "night")
        yield phrases("price.discount", percent=off.percent, nights=nights, amount=full - price)


def _item(phrases: Phrasebook, what: str, number: int, rates: Counter[Decimal]) -> str:
    each = (phrases("price.nights", nights=phrases.count(n, "night"), rate=rate) for rate, n in rates.items())
    nights = phrases.listed(each, by="and")
    return (
        phrases("price.of_each" if number > 1 else "price.of_one", what=what, nights=nights)
        if what
        else nights
    )
