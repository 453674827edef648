"""The owner's folder: loading its house, starting one from the sample, and noticing edits."""

import os
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import date
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from zoneinfo import ZoneInfo, available_timezones

from guesthouse.domain.house import (
    EMERGENCY_NUMBERS,
    CancellationTier,
    Guide,
    House,
    RefundPolicy,
    Room,
    Season,
)
from guesthouse.domain.money import ZERO
from guesthouse.files.disk import refuse_if_any, write_privately
from guesthouse.files.house import optional_tables
from guesthouse.files.house.guides import GUIDES, LEARNT, guide_files, read_guides, service_prices
from guesthouse.files.house.sections import LEAP_YEAR, Section, nearest, open_toml
from guesthouse.settings import SAMPLE_HOUSE
from guesthouse.text.words import data_file

HOUSE_FILE = "house.toml"
_MISNAMED = f"{HOUSE_FILE}.txt"
_SETTINGS = ("name", "currency", "symbol", "timezone", "day_first", "min_nights", "max_nights", "hold_hours")
_TABLES = ("rooms", "seasons", "cancellation", "refunds", "services", "emergency")
_TERMS = ("children_free_under", "refer_to_channels", "discounts", "deposit", "calendars", "limits")


def load_house(folder: Path, *, extra: Path | None = None) -> House:
    """The house in `folder`, or a FileError that names every mistake in its files.

    The facts in `extra`/guides are added to the guides of the same name.
    """
    problems: list[str] = []
    if (misnamed := folder / _MISNAMED).exists():
        problems.append(f"{misnamed}: Notepad added .txt to its name. Rename it to {HOUSE_FILE}.")
    top = open_toml(folder / HOUSE_FILE, problems)
    house = _house(top) if top else None
    prices = service_prices(house) if house else {}
    guides = read_guides(folder / GUIDES, prices, problems)
    for name, added in (read_guides(extra / GUIDES, prices, problems) if extra else {}).items():
        guide = guides.get(name, added)
        facts = {fact.id: fact for fact in (*guide.facts, *added.facts)}
        guides[name] = replace(guide, facts=tuple(facts.values()))
    refuse_if_any(problems)
    assert house
    if folder != SAMPLE_HOUSE and house.name != sample_name():
        guides = {name: _without_the_sample(guide, prices) for name, guide in guides.items()}
    return replace(house, guides=tuple(guides.values()))


def sample_name() -> str:
    return str(data_file("house/house")["name"])


def _without_the_sample(guide: Guide, prices: Mapping[str, str]) -> Guide:
    """What `init` copied is made up. A house with a name of its own tells only what its owner rewrote."""
    made_up = _sample_words(tuple(prices.items()))
    facts = (
        replace(fact, text={code: text for code, text in fact.text.items() if (fact.id, text) not in made_up})
        for fact in guide.facts
    )
    return replace(guide, facts=tuple(fact for fact in facts if fact.text))


@lru_cache(maxsize=1)
def _sample_words(prices: tuple[tuple[str, str], ...]) -> frozenset[tuple[str, str]]:
    guides = read_guides(SAMPLE_HOUSE / GUIDES, dict(prices), []).values()
    return frozenset(
        (fact.id, text) for guide in guides for fact in guide.facts for text in fact.text.values()
    )


def _house(top: Section) -> House:
    top.allow(*_SETTINGS, *_TABLES, *_TERMS)
    name, currency = top.text("name", "Riverside House"), top.text("currency", "THB").upper()
    if currency and not re.fullmatch("[A-Z]{3}", currency):
        top.expected("currency", "a three-letter code", '"THB"')
    min_nights, max_nights = top.whole("min_nights", 1, 365, 1), top.whole("max_nights", 1, 365, 30)
    if min_nights > max_nights:
        top.complain("min_nights", f"is more than max_nights, which is {max_nights}. Change one of them.")
    rooms = _rooms(top)
    kinds = list(dict.fromkeys(room.kind for room in rooms))
    refunds = top.table("refunds").allow("automatic_limit", "window_days")
    return House(
        name=name,
        currency=currency,
        symbol=_symbol(top, currency),
        timezone=_timezone(top),
        day_first=top.flag("day_first", True),
        rooms=rooms,
        seasons=tuple(_season(block, kinds) for block in top.blocks("seasons")),
        min_nights=min_nights,
        max_nights=max_nights,
        hold_hours=top.whole("hold_hours", 1, 720, 24),
        cancellation=_cancellation(top),
        refunds=RefundPolicy(
            refunds.amount("automatic_limit", ZERO), refunds.whole("window_days", 0, 3650, 30)
        ),
        services=optional_tables.services(top),
        emergency=_emergency(top),
        guides=(),
        discounts=optional_tables.discounts(top),
        children_free_under=top.whole("children_free_under", 0, 18, 0),
        deposit=optional_tables.deposit(top, currency),
        calendars=optional_tables.calendars(top, rooms),
        refer_to_channels=top.texts("refer_to_channels", '["Booking.com", "Airbnb"]'),
        limits=optional_tables.limits(top),
    )


def _symbol(top: Section, currency: str) -> str:
    symbol = top.text("symbol", "฿", currency or "THB")
    # Saving as ANSI leaves a question mark for a sign that the code page lacks.
    return currency if symbol == "?" else symbol


def _timezone(top: Section) -> ZoneInfo:
    if name := top.text("timezone", "Asia/Bangkok"):
        try:
            return ZoneInfo(name)
        except (KeyError, ValueError, OSError):
            cities = {zone.rpartition("/")[2].lower(): zone for zone in sorted(available_timezones())}
            close = get_close_matches(name.rpartition("/")[2].lower(), cities, n=1, cutoff=0.8)
            fix = f'Did you mean "{cities[close[0]]}"?' if close else 'Name a capital, like "Asia/Bangkok".'
            top.complain("timezone", f'"{name}" is not a time zone. {fix}')
    return ZoneInfo("UTC")


def _rooms(top: Section) -> tuple[Room, ...]:
    if not top.values.get("rooms"):
        top.complain("rooms", "are missing. Add a [[rooms]] block with kind, numbers, sleeps and rate.")
    rooms: dict[str, Room] = {}
    for block in top.blocks("rooms"):
        block.allow("kind", "numbers", "sleeps", "rate", "name", "shared", "min_age", "extra_bed")
        kind = block.text("kind", "double").lower()
        shared, min_age = block.flag("shared", False), block.whole("min_age", 0, 99, 0)
        name, rate = block.wording("name", kind), block.amount("rate")
        sleeps = block.whole("sleeps", 1, 50, 1 if shared else None)
        extra_bed = block.amount("extra_bed") if "extra_bed" in block.values else None
        if shared and (sleeps > 1 or extra_bed is not None):
            key = "sleeps" if sleeps > 1 else "extra_bed"
            block.complain(key, "does not fit a dorm. Remove it, and list each bed under numbers.")
        for number in block.texts("numbers", '["1", "2"]', required=True):
            if number.casefold() in rooms:
                block.complain("numbers", f"lists room {number} a second time. Keep it in one place only.")
            if "," in number:
                block.complain("numbers", f'has "{number}" as one room. Quote each one: ["1", "2"].')
            rooms[number.casefold()] = Room(number, kind, name, sleeps, rate, shared, min_age, extra_bed)
    return tuple(rooms.values())


def _season(block: Section, kinds: Collection[str]) -> Season:
    block.allow("name", "from", "to", "rates", "min_nights")
    rates = block.table("rates")
    for kind in rates.values:
        if kinds and kind.lower() not in kinds:
            rates.complain(kind, f"is not a kind of room in this house. {nearest(kind, kinds)}")
    return Season(
        name=block.text("name", "High season"),
        first=_month_and_day(block, "from"),
        last=_month_and_day(block, "to"),
        rates={kind.lower(): rates.amount(kind) for kind in rates.values},
        min_nights=block.whole("min_nights", 1, 365, 1),
    )


def _month_and_day(block: Section, key: str) -> tuple[int, int]:
    try:
        month, day = map(int, str(block.values.get(key)).split("-"))
        date(LEAP_YEAR, month, day)
    except (ValueError, OverflowError):
        block.expected(key, "a month and then a day, with no year", '"11-30"')
        return 1, 1
    return month, day


def _cancellation(top: Section) -> tuple[CancellationTier, ...]:
    tiers: dict[int, CancellationTier] = {}
    for block in top.blocks("cancellation"):
        block.allow("days_before", "percent", "keep_deposit")
        days = block.whole("days_before", 0, 730)
        if days in tiers and block.values.get("days_before") == days:
            block.complain("days_before", f"is {days} in an earlier block too. Remove one of them.")
        keeps = block.flag("keep_deposit", False)
        if keeps and "deposit" not in top.values:
            block.complain("keep_deposit", "needs a deposit. Add [deposit], or remove this line.")
        tiers[days] = CancellationTier(days, block.whole("percent", 0, 100, 100 if keeps else None), keeps)
    return tuple(tiers[days] for days in sorted(tiers, reverse=True))


def _emergency(top: Section) -> dict[str, str]:
    table = top.table("emergency").allow(*EMERGENCY_NUMBERS)
    if not table.values:
        fix = 'Add [emergency], then a line like ambulance = "1669".'
        top.complain("emergency", f"numbers are missing. {fix}")
    return {service: table.text(service, "191") for service in EMERGENCY_NUMBERS if service in table.values}


def has_house(home: Path) -> bool:
    """A misnamed file or a broken link counts: the owner must hear of it, not get the sample house."""
    return any(os.path.lexists(home / name) for name in (HOUSE_FILE, _MISNAMED))


def copy_sample_house(home: Path) -> list[Path]:
    """Copies the sample's files into `home`, and returns those written. It never overwrites."""
    # house.toml comes last, so a copy that was cut short is not taken for a house.
    sources = [*guide_files(SAMPLE_HOUSE / GUIDES), SAMPLE_HOUSE / HOUSE_FILE]
    if any(f'id = "{LEARNT}'.encode() in path.read_bytes() for path in guide_files(home / GUIDES)):
        sources = sources[-1:]  # The sample's facts never join those of the owner's manual.
    missing = {home / source.relative_to(SAMPLE_HOUSE): source for source in sources}
    missing = {target: source for target, source in missing.items() if not os.path.lexists(target)}
    for target, source in missing.items():
        write_privately(target, source.read_bytes())
    return list(missing)


def house_stamp(folder: Path) -> tuple[tuple[str, int, int, int], ...]:
    """A value that changes when any house file is edited, added or removed. It reads none of them."""
    stamps = []
    for path in [folder / HOUSE_FILE, folder / _MISNAMED, *guide_files(folder / GUIDES)]:
        with suppress(OSError):
            stat = path.stat()
            stamps.append((path.name, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size))
    return tuple(stamps)
