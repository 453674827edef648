"""How the last so many days went: messages, unanswered questions, staff's pace, occupancy and takings."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from statistics import median

from guesthouse.desk.home import Home
from guesthouse.domain.errors import DeskError
from guesthouse.domain.money import ZERO, from_hundredths, to_hundredths
from guesthouse.domain.stay import Stay
from guesthouse.domain.text import one_line
from guesthouse.store.activity import Activity
from guesthouse.text.words import key_of

ENDINGS = ("answered", "done", "asked", "staff")
USUAL_DAYS, MOST_DAYS = 30, 366
_QUESTIONS_LISTED = 10
_QUESTIONS_COMPARED = 1000


@dataclass(frozen=True)
class Unanswered:
    question: str
    """Its shortest wording."""
    times: int


@dataclass(frozen=True)
class ResponseTimes:
    count: int
    median_seconds: int | None
    longest_seconds: int | None


@dataclass(frozen=True)
class Night:
    day: date
    rooms: int
    takings: Decimal


@dataclass(frozen=True)
class Report:
    first: date
    last: date
    messages: dict[str, int]
    """By ending. `unrecorded` are those from a version that kept no ending."""
    unanswered: tuple[Unanswered, ...]
    requests: ResponseTimes
    tickets: ResponseTimes
    rooms: int
    occupancy: int
    """The percentage of the house's nights that confirmed stays took."""
    takings: Decimal
    """Each confirmed stay's total, spread evenly over its nights."""
    unpaid: Decimal
    """The part of the takings that is not recorded as paid."""
    refunds: Decimal
    nights: tuple[Night, ...]


class Reports:
    def __init__(self, home: Home) -> None:
        self._home, self._activity = home, Activity(home.db)

    def of_last(self, days: int = USUAL_DAYS) -> Report:
        """Today and tonight included."""
        if not 1 <= days <= MOST_DAYS:
            raise DeskError(f"A report covers 1 to {MOST_DAYS} days. Give a number in that range.")
        now, rooms = self._home.now(), len(self._home.house.rooms)
        period = Stay(now.date() - timedelta(days - 1), now.date() + timedelta(1))
        since = datetime.combine(period.check_in, time.min, now.tzinfo)
        nights, unpaid = self._nights(period)
        refunds = (r for r in self._home.ledger.refunds.all() if r.at >= since and r.status != "reversed")
        return Report(
            first=period.check_in,
            last=now.date(),
            messages=self._messages(since),
            unanswered=self._unanswered(since),
            requests=_pace(self._activity.times_to_decide(since)),
            tickets=_pace(self._activity.times_to_close(since)),
            rooms=rooms,
            occupancy=round(100 * sum(night.rooms for night in nights) / (rooms * days)),
            takings=sum((night.takings for night in nights), ZERO),
            unpaid=unpaid,
            refunds=sum((refund.amount for refund in refunds), ZERO),
            nights=nights,
        )

    def _messages(self, since: datetime) -> dict[str, int]:
        results = self._activity.results(since)
        counts = Counter(each.get("ending", "unrecorded" if each["routes"] else None) for each in results)
        return {ending: counts[ending] for ending in (*ENDINGS, "unrecorded")}

    def _unanswered(self, since: datetime) -> tuple[Unanswered, ...]:
        """Questions count as one if they share half their subject's words. Any since taught is left out."""
        from guesthouse.text.terms import terms

        groups: list[tuple[set[str], list[str]]] = []
        for ticket in self._activity.questions(since)[:_QUESTIONS_COMPARED]:
            subject = set(terms(question := ticket.words[0])) or {key_of(question)}
            alike = (group for first, group in groups if 2 * len(first & subject) >= len(first | subject))
            if (wordings := next(alike, None)) is None:
                groups.append((subject, wordings := []))
            wordings.append(question)
        facts = (fact for guide in self._home.house.guides for fact in guide.facts)
        taught = {_as_saved(question) for fact in facts for question in fact.asks}
        taught |= {_as_saved(each.text) for each in self._home.threads.corrections.all() if each.fact}
        left = [wordings for _, wordings in groups if taught.isdisjoint(map(_as_saved, wordings))]
        commonest = sorted(left, key=len, reverse=True)[:_QUESTIONS_LISTED]
        return tuple(Unanswered(min(wordings, key=len), len(wordings)) for wordings in commonest)

    def _nights(self, period: Stay) -> tuple[tuple[Night, ...], Decimal]:
        rooms, takings, unpaid = Counter[date](), Counter[date](), 0
        for booking in self._home.ledger.bookings.during(period):
            stay = booking.stay
            shared = Stay(max(stay.check_in, period.check_in), min(stay.check_out, period.check_out))
            for day in shared.each_night() if booking.status == "confirmed" else ():
                rooms[day] += 1
                takings[day] += _share(booking.total, stay, day)
                unpaid += _share(booking.due, stay, day)
        nights = (Night(day, rooms[day], from_hundredths(takings[day])) for day in period.each_night())
        return tuple(nights), from_hundredths(unpaid)


def _as_saved(question: str) -> str:
    from guesthouse.files.house.guides import LONGEST_QUESTION

    return key_of(one_line(question, LONGEST_QUESTION))


def _share(amount: Decimal, stay: Stay, night: date) -> int:
    """In hundredths. A stay's shares add up to the amount exactly."""
    each, left = divmod(to_hundredths(amount), stay.nights)
    return each + ((night - stay.check_in).days < left)


def _pace(waits: Sequence[timedelta]) -> ResponseTimes:
    seconds = [max(0, int(wait.total_seconds())) for wait in waits]
    return ResponseTimes(
        len(seconds), round(median(seconds)) if seconds else None, max(seconds, default=None)
    )
