"""Phrases that together name one day."""

from dataclasses import replace

from guesthouse.text.grammar.items import Day, Item, Unsure


def join_days(items: list[Item]) -> list[Item]:
    """Neighbours that name one day become one phrase: "Friday, 14 March", "tomorrow night"."""
    joined: list[Item] = []
    for item in items:
        at = -2 if joined[-1:] == ["comma"] and len(joined) > 1 else -1
        last = joined[at] if joined else None
        if isinstance(last, Day) and item == "night" and at == -1:
            joined[-1] = replace(last, night=True)
        elif isinstance(last, Day) and isinstance(item, Day) and not _ways(last) & _ways(item):
            said = {name: value for name, value in vars(item).items() if value != getattr(Day, name)}
            joined[at:] = [replace(last, **said)]
        else:
            joined.append(item)
    return joined


def _ways(day: Day) -> set[str]:
    return {way for way in ("day", "weekday", "days_ahead") if getattr(day, way) is not None}


def within_periods(items: list[Item]) -> list[Item]:
    """Gives the first day the week, month or year that is named apart: "in May, from the 3rd to the 5th"."""
    days = [(at, item) for at, item in enumerate(items) if isinstance(item, Day)]
    if not days:
        return items
    at, day = days[0]
    for period in (item.within for item in items if isinstance(item, Unsure) and item.within):
        if day.day is None:
            if day.weekday is not None and day.weeks_ahead is None:
                day = replace(day, weeks_ahead=period.weeks_ahead)
            continue
        if day.month is None and day.months_ahead is None:
            day = replace(day, month=period.month, months_ahead=period.months_ahead)
        if day.year is None and day.years_ahead is None and period.month in (None, day.month):
            day = replace(day, year=period.year, years_ahead=period.years_ahead)
    return [*items[:at], day, *items[at + 1 :]]
