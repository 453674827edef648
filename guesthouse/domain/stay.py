"""A stay, and what is known of one while a guest is still describing it."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta

_DAWN = timedelta(hours=5)


def tonight(now: datetime) -> date:
    """Until dawn, "tonight" is the night that is running."""
    return (now - _DAWN).date()


@dataclass(frozen=True)
class Stay:
    check_in: date
    check_out: date

    @property
    def nights(self) -> int:
        return (self.check_out - self.check_in).days

    def each_night(self) -> Iterator[date]:
        return (self.check_in + timedelta(days) for days in range(self.nights))

    def overlaps(self, other: "Stay") -> bool:
        """Check-out day is free for the next guest."""
        return self.check_in < other.check_out and other.check_in < self.check_out

    def without(self, other: "Stay") -> list["Stay"]:
        """Its nights before the other's, and after."""
        before = Stay(self.check_in, min(self.check_out, other.check_in))
        after = Stay(max(self.check_in, other.check_out), self.check_out)
        return [part for part in (before, after) if part.nights > 0]

    def shifted(self, days: int) -> "Stay":
        return Stay(self.check_in + timedelta(days), self.check_out + timedelta(days))

    def details(self, guests: int | None) -> "StayDetails":
        return StayDetails(self.check_in, self.check_out, self.nights, guests)


@dataclass(frozen=True)
class StayDetails:
    """What a conversation has understood so far. Unknown is None."""

    check_in: date | None = None
    check_out: date | None = None
    nights: int | None = None
    guests: int | None = None

    @property
    def stay(self) -> Stay | None:
        return Stay(self.check_in, self.check_out) if self.check_in and self.check_out else None
