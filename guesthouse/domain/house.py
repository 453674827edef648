"""A house as its owner describes it: rooms, rates and rules."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from zoneinfo import ZoneInfo

from guesthouse.domain.guides import Guide
from guesthouse.domain.money import ZERO, format_money
from guesthouse.domain.stay import Stay
from guesthouse.domain.text import Wording

SERVICES = ("pickup", "late_checkout")
EMERGENCY_NUMBERS = ("ambulance", "police", "fire", "tourist_police")
BUILT_IN_ROUTES = ("booking", "refund", "complaint", "emergency", "staff", "other")


@dataclass(frozen=True)
class Room:
    number: str
    kind: str
    name: Wording
    """What guests are told that this kind of room is called."""
    sleeps: int
    rate: Decimal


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


@dataclass(frozen=True)
class RefundPolicy:
    automatic_limit: Decimal
    """Up to this much, over all of a booking's refunds, needs no approval."""
    window_days: int
    """No refund later than this after check-out."""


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
    services: Mapping[str, Decimal]
    """The price of each of SERVICES that the house offers."""
    emergency: Mapping[str, str]
    """The telephone number of each of EMERGENCY_NUMBERS that the owner gave."""
    guides: tuple[Guide, ...]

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

    def price(self, room: Room, stay: Stay) -> Decimal:
        return sum((self.rate(room, night) for night in stay.each_night()), ZERO)

    def minimum_stay(self, stay: Stay) -> int:
        seasons = (s for s in self.seasons if any(s.holds(night) for night in stay.each_night()))
        return max([self.min_nights, *(season.min_nights for season in seasons)])
