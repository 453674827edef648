"""The days that a question is about."""

from contextlib import suppress
from datetime import date

from guesthouse.text.grammar.dates import first_day, last_day, share_month, weekend
from guesthouse.text.grammar.items import Day, UnclearError, beside
from guesthouse.text.grammar.rules import parse


def mentioned_days(text: str, today: date, *, day_first: bool = True) -> list[date]:
    """Each day that is named, once, in the message's order. A range gives its two ends."""
    items = parse(text, day_first=day_first)
    days = [(item, beside(items, at, -1)) for at, item in enumerate(items) if isinstance(item, Day)]
    found: list[date] = []
    for at, (day, before) in enumerate(days):
        with suppress(UnclearError):
            if day.weekend:
                found += [either for either in weekend(day, today) if either >= today or day.weeks_ahead]
            elif found and before in ("to", "dash", "until"):
                found.append(last_day(day, today, found[-1]))
            elif before != "not":
                paired = at + 1 < len(days) and days[at + 1][1] in ("to", "dash", "until", "and", "or")
                found.append(first_day(share_month(day, days[at + 1][0], today) if paired else day, today))
    return list(dict.fromkeys(found))
