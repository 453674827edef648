"""A house as its owner describes it: rooms, rates, rules and guides, and choosing rooms for a party."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, time
from decimal import Decimal
from itertools import product
from zoneinfo import ZoneInfo

from guesthouse.domain.money import ZERO, format_money, percent_of
from guesthouse.domain.stay import Stay
from guesthouse.domain.text import Wording

SERVICES = ("pickup", "late_checkout")
"""Those that the readers know without the owner's words."""
UNITS = ("trip", "person", "day", "night", "hour", "kg", "item")
EMERGENCY_NUMBERS = ("ambulance", "police", "fire", "tourist_police")
USUAL_GUIDE = "manual"
"""The guide that a manual is learnt into, unless another is named."""
BUILT_IN_ROUTES = ("booking", "refund", "complaint", "emergency", "staff", "other")


@dataclass(frozen=True)
class Room:
    number: str
    kind: str
    name: Wording
    """What guests are told that this kind of room is called."""
    sleeps: int
    rate: Decimal
    shared: bool = False
    """It is one bed in a dorm."""
    min_age: int = 0
    extra_bed: Decimal | None = None
    """The nightly price of one more bed, where the room takes one."""

    @property
    def capacity(self) -> int:
        return self.sleeps + (self.extra_bed is not None)


@dataclass(frozen=True)
class Season:
    name: str
    first: tuple[int, int]
    """Month and day of its first night, every year."""
    last: tuple[int, int]
    rates: Mapping[str, Decimal]
    """By kind of room. A kind that is left out keeps its usual rate."""
    min_nights: int = 1

    def holds(self, night: date) -> bool:
        day = (night.month, night.day)
        if self.first <= self.last:
            return self.first <= day <= self.last
        return day >= self.first or day <= self.last


@dataclass(frozen=True)
class CancellationTier:
    days_before: int
    """Holds when cancelling at least this many days before check-in."""
    percent: int
    """Of the price, the share that the guest does not owe."""
    keep_deposit: bool = False
    """The house keeps the deposit, where that is more than the rest of the price."""


@dataclass(frozen=True)
class Discount:
    min_nights: int
    percent: int


@dataclass(frozen=True)
class Deposit:
    """What a direct booking pays ahead: its first `nights`, or else a `percent` of its price."""

    nights: int
    percent: int
    pay_to: Wording
    """The owner's words on where to pay. Empty if there are none."""
    promptpay: str = ""


@dataclass(frozen=True)
class Service:
    price: Decimal
    name: Wording = field(default_factory=dict)
    """Empty for one of SERVICES that goes by the desk's own name for it."""
    unit: str = "trip"
    """One of UNITS. A trip is charged once."""
    hours: tuple[time, time] | None = None
    words: tuple[str, ...] = ()
    """What else guests call it."""


@dataclass(frozen=True)
class Calendar:
    """A channel's calendar for one room."""

    room: str
    url: str = field(repr=False)
    """A secret: whoever has it can read the channel's bookings."""


@dataclass(frozen=True)
class Limits:
    held_rooms: int = 8
    """The most rooms or beds that one guest may hold at a time."""
    open_refunds: int = 3
    """The most refund requests that may wait on one booking."""


@dataclass(frozen=True)
class RefundPolicy:
    automatic_limit: Decimal
    """Up to this much, over all of a booking's refunds, needs no approval."""
    window_days: int
    """No refund later than this after check-out."""


@dataclass(frozen=True)
class Fact:
    id: str
    """Unique in the house: "transport/airport-taxi"."""
    guide: str
    text: Wording
    asks: tuple[str, ...] = ()
    """Questions that this fact answers, in any language."""
    days: frozenset[int] = frozenset()
    """Weekdays on which it holds, Monday being 0. Empty is every day."""
    hours: tuple[time, time] | None = None
    guests_only: bool = False
    """Told only to a guest with a confirmed booking that has not ended."""
    suits: frozenset[str] = frozenset()
    """Diets that this fact is advice for."""
    contains: frozenset[str] = frozenset()
    """Ingredients that matter to a diet or an allergy."""


@dataclass(frozen=True)
class Guide:
    """What the owner has written down on one subject. Each guide is a specialist."""

    name: str
    """The file's name, and the route to its specialist."""
    title: Wording
    facts: tuple[Fact, ...]
    phrase: bool = True
    """Whether the chat model words the answers. If not, the facts are quoted as written."""


@dataclass(frozen=True, kw_only=True)
class House:
    name: str
    currency: str
    """An ISO code: THB."""
    symbol: str
    timezone: ZoneInfo
    day_first: bool
    """Whether a guest's 3/4 is the third of April."""
    rooms: tuple[Room, ...]
    seasons: tuple[Season, ...]
    """Where two hold for a night, the first one listed wins."""
    min_nights: int
    max_nights: int
    hold_hours: int
    cancellation: tuple[CancellationTier, ...]
    refunds: RefundPolicy
    services: Mapping[str, Service]
    emergency: Mapping[str, str]
    """The telephone number of each of EMERGENCY_NUMBERS that the owner gave."""
    guides: tuple[Guide, ...]
    discounts: tuple[Discount, ...] = ()
    children_free_under: int = 0
    deposit: Deposit | None = None
    calendars: tuple[Calendar, ...] = ()
    refer_to_channels: tuple[str, ...] = ()
    """The channels whose guests must change or cancel there, as the owner names them."""
    limits: Limits = Limits()

    def money(self, amount: Decimal) -> str:
        return format_money(amount, self.symbol)

    def room(self, number: str) -> Room | None:
        return next((room for room in self.rooms if room.number == number), None)

    def guide(self, name: str) -> Guide | None:
        return next((guide for guide in self.guides if guide.name == name), None)

    @property
    def routes(self) -> tuple[str, ...]:
        return (*BUILT_IN_ROUTES, *(guide.name for guide in self.guides))

    def rate(self, room: Room, night: date) -> Decimal:
        seasonal = (s.rates[room.kind] for s in self.seasons if s.holds(night) and room.kind in s.rates)
        return next(seasonal, room.rate)

    def discount(self, stay: Stay) -> Discount | None:
        fitting = (each for each in self.discounts if stay.nights >= each.min_nights)
        return max(fitting, key=lambda each: each.percent, default=None)

    def price(self, room: Room, stay: Stay, guests: int | None = None) -> Decimal:
        """Each night at its rate, with an extra bed if the `guests` need it, less the discount."""
        extra_bed = (room.extra_bed or ZERO) if (guests or 0) > room.sleeps else ZERO
        full = sum((self.rate(room, night) + extra_bed for night in stay.each_night()), ZERO)
        return full - percent_of(full, off.percent) if (off := self.discount(stay)) else full

    def minimum_stay(self, stay: Stay) -> int:
        seasons = (s for s in self.seasons if any(s.holds(night) for night in stay.each_night()))
        return max([self.min_nights, *(season.min_nights for season in seasons)])


def price_of(house: House, rooms: Sequence[Room], stay: Stay, guests: int = 0) -> Decimal:
    shares = zip(rooms, share_party(rooms, guests), strict=True)
    return sum((house.price(room, stay, party) for room, party in shares), ZERO)


def free_children(house: House, guests: int, ages: Sequence[int | None]) -> int:
    """Each shares a paying guest's bed, so at most half of a party stays free."""
    return min(guests // 2, sum(age is not None and age < house.children_free_under for age in ages))


def choose_rooms(
    house: House, free: Sequence[Room], stay: Stay, guests: int, count: int | None = None
) -> tuple[Room, ...]:
    """The fewest rooms (or exactly `count`) that sleep the party, at the lowest price. Empty if none do."""
    # The cheapest choice for each number of rooms and of beds; beds beyond the party make no difference.
    best: dict[tuple[int, int], tuple[Decimal, tuple[Room, ...]]] = {(0, 0): (ZERO, ())}
    for room in free:
        prices = {sleeps: house.price(room, stay, sleeps) for sleeps in (room.sleeps, room.capacity)}
        for ((taken, beds), (cost, rooms)), (sleeps, price) in product(list(best.items()), prices.items()):
            key = (taken + 1, min(guests, beds + sleeps))
            if key not in best or cost + price < best[key][0]:
                best[key] = (cost + price, (*rooms, room))
    enough = sorted(key for key in best if key[1] == guests and count in (None, key[0]))
    return best[enough[0]][1] if enough else ()


def share_party(rooms: Sequence[Room], guests: int) -> list[int]:
    """How many sleep in each room, leaving none empty. Those left over get the cheapest extra beds."""
    shares = []
    for position, room in enumerate(rooms, start=1):
        shares.append(max(1, min(room.sleeps, guests - (len(rooms) - position))))
        guests -= shares[-1]
    extra_beds = sorted((room.extra_bed, at) for at, room in enumerate(rooms) if room.extra_bed is not None)
    for _, at in extra_beds[: max(guests, 0)]:
        shares[at] += 1
    return shares


def deposit_for(house: House, rooms: Iterable[Room], stay: Stay, price: Decimal) -> Decimal:
    """First nights are taken at their rates, before any discount. It is never more than the price."""
    if house.deposit is None:
        return ZERO
    nights = list(stay.each_night())[: house.deposit.nights]
    first = sum((house.rate(room, night) for room in rooms for night in nights), ZERO)
    return min(price, first + percent_of(price, house.deposit.percent))
