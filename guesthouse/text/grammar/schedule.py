"""The dates and length of a stay, once a message is merged into what was known."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import dropwhile, groupby
from typing import Literal

from guesthouse.domain.stay import StayDetails
from guesthouse.text.grammar.dates import first_day, last_day, share_month, weekend
from guesthouse.text.grammar.items import RANGE, Day, Item, Length, Offset, UnclearError, Unresolved, beside

Role = Literal["in", "out"]

_VERBS: dict[Item, Role] = {"arrive": "in", "leave": "out", "extend": "out"}
_PREPOSITIONS: dict[Item, Role] = {"from": "in", "until": "out"}
_WEEKEND_NIGHTS = 2


def _roles(items: Sequence[Item]) -> dict[int, Role]:
    """The role of each day or offset that has one, by its place."""
    roles: dict[int, Role] = {}
    for _, clause in groupby(range(len(items)), key=lambda at: items[at] in ("stop", "comma")):
        marks = [at for at in clause if items[at] in _VERBS or isinstance(items[at], Day | Offset)]
        # English and Thai say "leave on the 16th". Chinese says "the 16th, leave".
        if marks and items[marks[0]] not in _VERBS and items[marks[-1]] in _VERBS:
            # But in "on the 16th for three nights before we leave", the leaving comes after the nights.
            counts_nights = any(isinstance(item, Length) for item in items[marks[-2] : marks[-1]])
            marks = marks if counts_nights and items[marks[-1]] == "leave" else marks[::-1]
        verb = None
        for at in marks:
            if items[at] in _VERBS:
                verb = _VERBS[items[at]]
                continue
            before = beside(items, at, -1)
            # "Change the check-out from the 16th" is about leaving, whatever "from" says.
            role = verb if verb and before == "from" else _PREPOSITIONS.get(before, verb)
            if before == "to" and "stay" in items[max(at - 3, 0) : at] and "change" not in items:
                role = "out"
            if role:
                roles[at] = role
            verb = None
    return roles


def corrects(items: Sequence[Item]) -> bool:
    return "actually" in items or "change" in items


@dataclass(frozen=True)
class _Mention:
    day: Day
    role: Role | None
    before: Item


@dataclass(frozen=True)
class StayMentions:
    """What one message says of a stay's two ends and its length."""

    first: Day | None
    last: Day | None
    length: Length | None
    offsets: Mapping[Role | None, int]
    """By how many days each end moves. With no role, the whole stay does."""
    one_night: bool
    """It names a night, with nothing to suggest that more follow."""


def gather(items: Sequence[Item], known: StayDetails, *, expects_last: bool) -> StayMentions:
    roles = _roles(items)
    named = [(at, item) for at, item in enumerate(items) if isinstance(item, Day)]
    days = _without_asides([_Mention(day, roles.get(at), beside(items, at, -1)) for at, day in named])
    days = _without_old_days(_without_reasons(days, known), items, known)
    length = stated_length(items)
    if length and length.extra:
        # In "we leave on Friday but want one more night", the day only repeats what is known.
        ends = {"in": known.check_in, "out": known.check_out}
        days = [m for m in days if not (m.role and _names(m.day, ends[m.role]))]
        # And in "we fly on the 7th, so one more night", it is the end that the night leads to.
        new_end = known.check_out and known.check_out + timedelta(length.nights)
        days = [replace(m, role=m.role or "out") if _names(m.day, new_end) else m for m in days]
    if length and length.from_today and not days and known.check_in is None:
        days = [_Mention(Day(days_ahead=0), "in", "from")]
    if len(days) == 1 and "afterwards" in items:
        # In "we are away until the 18th, and want four nights after that", the stay starts on the 18th.
        days = [replace(days[0], role="in")]
    if len(days) > 1 and any(items[at : at + 2] == ["night", "of"] for at in range(len(items))):
        days[-1] = replace(days[-1], day=replace(days[-1].day, night=True))
    if any(mention.before == "or" for mention in days[1:]):
        raise UnclearError("vague")
    first, last = _ends(days, expects_last and not corrects(items))
    offsets: dict[Role | None, int] = {}
    for at, item in enumerate(items):
        if isinstance(item, Offset):
            offsets.setdefault(None if "same_length" in items else roles.get(at), item.days)
    one_night = len(days) == 1 and days[0].day.night and days[0].role != "in" and days[0].before not in RANGE
    return StayMentions(first, last, length, offsets, one_night)


def stated_length(items: Sequence[Item]) -> Length | None:
    """ "Three days and two nights" is two nights, and "a week and two nights" is nine."""
    found = [(at, item) for at, item in enumerate(items) if isinstance(item, Length)]
    if not found:
        return None
    (at, first), (last_at, last) = found[0], found[-1]
    if last_at == at + 2 and items[at + 1] == "and" and first.nights % 7 == 0 and last.nights < 6:
        return Length(first.nights + last.nights)
    return min((each for _, each in reversed(found)), key=lambda each: (not each.extra, each.in_days))


def _without_asides(days: list[_Mention]) -> list[_Mention]:
    """Drops the "today" of "I'm writing today about 14 March", and a day that is said twice."""
    starts = any(m.day.day is not None and m.role != "out" and m.before not in (*RANGE, "and") for m in days)
    kept: dict[tuple[Day, bool], _Mention] = {}
    for mention in days:
        ends_range = mention.role == "out" or mention.before in RANGE
        in_passing = mention.day.day is None and mention.day.days_ahead is not None and not mention.role
        if not (starts and in_passing and not ends_range):
            kept.setdefault((mention.day, ends_range), mention)
    return list(kept.values())


def _without_reasons(days: list[_Mention], known: StayDetails) -> list[_Mention]:
    """Drops the 9th from a correction such as "I'm busy on the 9th, so the 10th to the 12th"."""
    ranges = [days[at - 1 : at + 1] for at in range(1, len(days)) if days[at].before in RANGE]
    if not known.check_in or len(days) < 2 or any(m.before in ("and", "or", "not") for m in days):
        return days
    if len(days) == 3 and len(ranges) == 1 and not any(m.role for m in days if m not in ranges[0]):
        first, last = ranges[0]
        return days if _names(first.day, known.check_in) and _names(last.day, known.check_out) else ranges[0]
    follows = len(days) == 2 and days[1].before == "link" and not (days[0].role or days[1].role)
    return days[1:] if follows and _names(days[0].day, known.check_in) else days


def _without_old_days(days: list[_Mention], items: Sequence[Item], known: StayDetails) -> list[_Mention]:
    """Drops the 14th from "not the 14th, the 16th" and from "move it from the 14th to the 20th"."""
    old = [m for m in days if m.before == "not"]
    if not old and len(days) > 1 and ("change" in items or "extend" in items) and days[0].before != "to":
        half = days[: len(days) // 2]
        recognised = _names(half[0].day, known.check_in) or _names(half[0].day, known.check_out)
        replaced = days[len(half)].before not in ("until", "dash", "and") or "extend" in items
        # With no stay to compare, it is a move only where "from" belongs to the verb of changing.
        verbs = [item for item in items[: items.index(days[0].day)] if item in ("change", "want", "stop")]
        from_to = days[0].before == "from" and days[1].before == "to"
        moved = known.check_in is None and from_to and verbs[-1:] == ["change"]
        if (recognised and replaced) or moved or len(days) == 4:
            old = half
    new = [m for m in days if m not in old]
    if len(old) == 1 and len(new) == 1:
        leaving = old[0].role == "out" or _names(old[0].day, known.check_out)
        day = new[0].day
        if day.day and not day.month and day.months_ahead is None and known.check_in is None:
            day = replace(day, month=old[0].day.month)
        return [_Mention(day, "out" if leaving else new[0].role or "in", "not")]
    return new


def _names(day: Day, known: date | None) -> bool:
    if known and day.day is None:
        return day.weekday == known.weekday()
    return known is not None and day.day == known.day and day.month in (None, known.month)


def _lists_nights(days: list[_Mention]) -> bool:
    """A room "for Friday and Saturday" is for both nights. "Between" them, it is for one."""
    first, last = days[-2].day, days[-1].day
    if days[0].role:
        return False
    if first.day and last.day:
        return last.day == first.day + 1
    if first.weekday is not None and last.weekday is not None:
        return last.weekday == (first.weekday + 1) % 7
    return first.days_ahead is not None and last.days_ahead == first.days_ahead + 1


def _ends(days: list[_Mention], expects_last: bool) -> tuple[Day | None, Day | None]:
    if not days:
        return None, None
    if len(days) == 1:
        leaving = days[0].role == "out" or (days[0].role is None and expects_last)
        return (None, days[0].day) if leaving else (days[0].day, None)
    listed = days[-1].before in ("and", "with") and days[-1].role is None
    if listed and (days[-1].day.night or _lists_nights(days)):
        return days[0].day, replace(days[-1].day, night=True)
    if len(days) > 2:
        marked = [m for m in days if m.role]
        if sorted(m.role or "" for m in marked) != ["in", "out"]:
            raise UnclearError("vague")
        days = marked
    first, last = days
    if first.role == "out" and last.role == "in":
        first, last = last, first
    return first.day, replace(last.day, night=False)


def merge(said: StayMentions, items: Sequence[Item], known: StayDetails, today: date) -> StayDetails:
    """The known stay with what was said put in. Raises UnclearError rather than guess."""
    check_in, check_out = _dates(said, known, today)
    nights = _nights(said.length, known)
    if said.one_night and known.check_out and not corrects(items):
        # Asking for the night of the day of leaving is asking to stay on.
        night = first_day(said.first or said.last or Day(), today)
        if night == known.check_out:
            check_in, check_out = None, night + timedelta(1)
    for at, item in enumerate(items):
        if isinstance(item, Unresolved) and item.field == "dates" and not (check_in or check_out):
            raise UnclearError(item.problem)
        if isinstance(item, Unresolved) and item.field == "nights" and not check_out:
            # A length in a later sentence settles it: "We have been away for months. Four nights, please."
            later = dropwhile(lambda following: following != "stop", items[at:])
            if not any(isinstance(following, Length) for following in later):
                raise UnclearError(item.problem)

    if check_in and not check_out and said.offsets.get("out", 0) > 0:
        check_out = check_in + timedelta(said.offsets["out"])
    elif said.offsets and not (check_in or check_out):
        check_in, check_out = _shifted(said.offsets, known)
    if said.first and check_in and not check_out and nights is None:
        if said.first.weekend:
            check_out = check_in + timedelta(6 - check_in.weekday()) if known.nights is None else None
        elif said.one_night and (known.nights is None or "only" in items):
            nights = 1

    if check_out and not check_in:
        check_in = known.check_in
    if check_in and check_out:
        between = (check_out - check_in).days
        counted_both_ends = said.length is not None and said.length.in_days and nights == between + 1
        if between < 1 or (nights not in (None, between) and not counted_both_ends):
            raise UnclearError("contradictory")
        nights = between
    elif check_in and nights is None and known.nights is None:
        check_out = known.check_out if known.check_out and known.check_out > check_in else None
    elif not check_out:
        check_in = check_in or known.check_in
        check_out = None if check_in else known.check_out

    merged = completed(StayDetails(check_in, check_out, nights or known.nights, known.guests))
    for new, old in ((merged.check_in, known.check_in), (merged.check_out, known.check_out)):
        if new and new != old and new < today:
            raise UnclearError("past")
    return merged


def completed(stay: StayDetails) -> StayDetails:
    """Any two of check-in, check-out and nights give the third."""
    if stay.check_in and stay.check_out:
        return replace(stay, nights=(stay.check_out - stay.check_in).days)
    if stay.check_in and stay.nights:
        return replace(stay, check_out=stay.check_in + timedelta(stay.nights))
    if stay.check_out and stay.nights:
        return replace(stay, check_in=stay.check_out - timedelta(stay.nights))
    return stay


def _dates(said: StayMentions, known: StayDetails, today: date) -> tuple[date | None, date | None]:
    check_in = check_out = None
    if said.first and said.first.weekend and said.first.day is None:
        # A weekend away is Friday and Saturday night, so on a Sunday it is the coming one.
        start = today + timedelta(today.weekday() == 6 and said.first.weeks_ahead is None)
        sunday = weekend(said.first, start)[1]
        check_in = sunday - timedelta(_WEEKEND_NIGHTS)
        check_in = max(check_in, today) if sunday > today else check_in
    elif said.first:
        first = share_month(said.first, said.last, today) if said.last else said.first
        check_in = first_day(first, today, known.check_in)
        if first.day is None and first.weekday is not None and first.weeks_ahead is None and known.check_in:
            # "Saturday instead" is the Saturday of the stay being discussed.
            nearest = check_in + timedelta(7 * round((known.check_in - check_in).days / 7))
            check_in = nearest if nearest == known.check_in else max(check_in, nearest)
        if check_in < today and check_in != known.check_in:
            raise UnclearError("past")
    if said.last:
        last = replace(said.last, weekday=6) if said.last.weekend else said.last
        if start_of_stay := check_in or known.check_in:
            check_out = last_day(last, today, start_of_stay, None if check_in else known.check_out)
        else:
            check_out = first_day(last, today)
        check_out += timedelta(last.night and said.first is not None)
    return check_in, check_out


def _nights(length: Length | None, known: StayDetails) -> int | None:
    if length is None or (length.extra and known.nights is None):
        return None
    nights = length.nights + (known.nights or 0) * length.extra
    if nights < 1:
        raise UnclearError("impossible")
    return nights


def _shifted(offsets: Mapping[Role | None, int], known: StayDetails) -> tuple[date | None, date | None]:
    """Arriving or leaving a day later moves that end. Otherwise the whole stay moves."""
    if "in" not in offsets and "out" not in offsets:
        return known.check_in and known.check_in + timedelta(offsets[None]), None
    first, last = timedelta(offsets.get("in", 0)), timedelta(offsets.get("out", 0))
    return known.check_in and known.check_in + first, known.check_out and known.check_out + last
