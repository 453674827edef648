"""Which date a guest means by a day as they wrote it."""

from calendar import monthrange
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta

from guesthouse.text.grammar.items import RANGE, Day, UnclearError, beside
from guesthouse.text.grammar.rules import parse

# A check-out whose number is below the check-in's is in the next month or year only if the stay is then
# no longer than this. Otherwise the two are more likely the wrong way round.
_LONGEST_OVER_MONTH_END = 21
_LONGEST_OVER_YEAR_END = 183
_NEARBY = 7
_SUNDAY = 6


def mentioned_days(text: str, today: date) -> list[date]:
    """Each day that is named, once, in the message's order. A range gives its two ends."""
    items = parse(text)
    days = [(item, beside(items, at, -1)) for at, item in enumerate(items) if isinstance(item, Day)]
    found: list[date] = []
    for at, (day, before) in enumerate(days):
        with suppress(UnclearError):
            if day.weekend:
                found += [either for either in weekend(day, today) if either >= today or day.weeks_ahead]
            elif found and before in RANGE:
                found.append(last_day(day, today, found[-1]))
            elif before != "not":
                paired = at + 1 < len(days) and days[at + 1][1] in (*RANGE, "and", "or")
                found.append(first_day(share_month(day, days[at + 1][0], today) if paired else day, today))
    return list(dict.fromkeys(found))


def first_day(day: Day, today: date, near: date | None = None) -> date:
    """The next such day from today. `near` is the date being corrected, which lends its month and year."""
    if day.day is None or _is_fixed(day):
        return _checked(day, _fixed(day, today), today)

    def candidates(months: list[tuple[int, int]]) -> list[date]:
        return [found for found in _existing(day.day or 0, months) if found >= today or found == near]

    if day.month is not None:
        dates = candidates([(year, day.month) for year in range(today.year - 1, (near or today).year + 2)])
        chosen = min(dates, key=lambda found: abs(found - (near or today)), default=None)
    elif near is not None:
        close = (found for found in candidates(_months(near, -1, 1)) if abs(found - near).days <= _NEARBY)
        chosen = next(close, None) or _date(near.year, near.month, day.day)
        if chosen < today and chosen != near:
            return first_day(day, today)
    else:
        chosen = min(candidates(_months(today, 0, 2)), default=None)
    if chosen is None:
        raise UnclearError("impossible")
    return _checked(day, chosen, today)


def last_day(day: Day, today: date, check_in: date, near: date | None = None) -> date:
    """The first such day after check-in. `near` is the check-out being corrected."""
    start = max(check_in + timedelta(1), today)
    if day.day is None and day.days_ahead is None:
        found = _fixed(day, today if day.weeks_ahead is not None else start)
        # In "next Friday to next Monday", the second "next" counts from the first day.
        return found + timedelta(7) if 0 <= (check_in - found).days < 7 else found
    if day.day is None or _is_fixed(day):
        return _checked(day, _fixed(day, today), today)
    if day.month is None:
        months, longest = _months(start, 0, 1), _LONGEST_OVER_MONTH_END
    else:
        months, longest = [(start.year, day.month), (start.year + 1, day.month)], _LONGEST_OVER_YEAR_END
    if (*months[0], day.day) >= (start.year, start.month, start.day):
        return _checked(day, _date(*months[0], day.day), today)
    found = _date(*months[1], day.day)
    if (found - max(start, near or start)).days >= longest:
        raise UnclearError("past" if check_in < today else "contradictory")
    return _checked(day, found, today)


def share_month(first: Day, last: Day, today: date) -> Day:
    """The first day of a range, with the month or year that only the last one names."""
    if first.weekday is not None and first.day is None and first.weeks_ahead is None and last.weeks_ahead:
        earlier = last.weekday is not None and first.weekday < last.weekday
        return replace(first, weeks_ahead=last.weeks_ahead) if earlier else first
    settled = _is_fixed(first) and (first.month or first.months_ahead is not None)
    if first.day is None or last.day is None or settled:
        return first
    last_month = _fixed(last, today).month if _is_fixed(last) else last.month
    if last_month is None:
        return first
    month = first.month or (last_month if first.day <= last.day else (last_month - 2) % 12 + 1)
    if first.month is None and first.day > last.day and 30 - first.day + last.day > _LONGEST_OVER_MONTH_END:
        raise UnclearError("contradictory")
    year = _fixed(last, today).year - (month > last_month) if _is_fixed(last) else first.year
    return replace(first, month=month, year=year)


def weekend(day: Day, today: date) -> tuple[date, date]:
    """Saturday and Sunday. On a Sunday, "this weekend" began yesterday."""
    in_month = day.weeks_ahead is not None and (day.month or day.months_ahead is not None)
    sunday = _fixed(replace(day, plus=1) if in_month else replace(day, weekday=_SUNDAY), today)
    return sunday - timedelta(1), sunday


def month_of(day: Day, today: date) -> date | None:
    """The first day of the month that is named, if one is."""
    if day.month is None and day.months_ahead is None:
        return None
    return first_day(replace(day, day=1, weekday=None, days_ahead=None), today.replace(day=1))


def _is_fixed(day: Day) -> bool:
    return (day.year, day.years_ahead, day.months_ahead) != (None, None, None)


def _fixed(day: Day, today: date) -> date:
    """A day that leaves no month or year to choose."""
    if day.day is not None:
        if day.months_ahead is not None:
            return _date(*_months(today, day.months_ahead, day.months_ahead)[0], day.day)
        if day.month is None:
            raise UnclearError("vague")
        return _date(day.year or today.year + (day.years_ahead or 0), day.month, day.day)
    if day.days_ahead is not None:
        return today + timedelta(day.days_ahead)
    if (month := month_of(day, today)) and day.weeks_ahead is not None:
        dates = (month + timedelta(days) for days in range(monthrange(month.year, month.month)[1]))
        return [each for each in dates if each.weekday() == day.weekday][day.weeks_ahead] + timedelta(
            day.plus
        )
    if month and month > today:
        raise UnclearError("vague")  # "A weekend in June" is not the coming one.
    ahead = (day.weekday or 0) - today.weekday()
    ahead = ahead % 7 if day.weeks_ahead is None else ahead + 7 * day.weeks_ahead
    return today + timedelta(ahead + day.plus)


def _checked(day: Day, found: date, today: date) -> date:
    """Where a day is named in two ways, as in "Friday 14 March", they must agree."""
    other_weekday = day.weekday not in (None, (found.weekday() - day.plus) % 7) and not day.weekend
    if other_weekday or day.days_ahead not in (None, (found - today).days):
        raise UnclearError("contradictory")
    return found


def _months(start: date, first: int, last: int) -> list[tuple[int, int]]:
    counted = (divmod(start.year * 12 + start.month - 1 + step, 12) for step in range(first, last + 1))
    return [(year, month + 1) for year, month in counted]


def _existing(day: int, months: list[tuple[int, int]]) -> list[date]:
    return [date(y, m, day) for y, m in months if 1 <= m <= 12 and 1 <= day <= monthrange(y, m)[1]]


def _date(year: int, month: int, day: int) -> date:
    if not 1900 < year < 2200 or not (found := _existing(day, [(year, month)])):
        raise UnclearError("impossible")
    return found[0]
