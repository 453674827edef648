"""Reads the iCal file in which a channel lists one room's taken nights."""

import re
from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import Any

from guesthouse.domain.errors import DeskError, FileError
from guesthouse.domain.house import House
from guesthouse.domain.imports import ImportedFile, ImportedStay
from guesthouse.domain.stay import Stay
from guesthouse.domain.text import one_line
from guesthouse.files.bookings.cells import local_date
from guesthouse.files.bookings.headings import meanings
from guesthouse.files.bookings.sheets import MOST_ROWS, too_many_rows
from guesthouse.files.disk import NOTHING_IMPORTED, refuse_if_any
from guesthouse.text.calendar import common_era
from guesthouse.text.words import key_of

# Airbnb gives a reservation's code in a link, and gave it in brackets after the name.
_CODE_IN_LINK = re.compile(r"reservations?/details/([A-Z0-9]{6,})")
_CODE_IN_SUMMARY = re.compile(r"\s*\(((?=[A-Z]*\d|HM)[A-Z0-9]{6,})\)$")
_LONGEST_NAME = 200


def is_calendar(text: str) -> bool:
    return text.lstrip()[:15].upper() == "BEGIN:VCALENDAR"


def read_calendar(text: str, name: str, house: House, room: str | None, source: str | None) -> ImportedFile:
    if not room:
        raise FileError(f"{name} is a calendar, which does not say which room it is for. Pass --room.")
    calendar = _parse(text, name)
    stays: dict[str, ImportedStay] = {}
    problems, skipped = [], []
    for number, event in enumerate(calendar.walk("VEVENT"), 1):
        try:
            stay = _event(event, f"event {number}", house, room)
        except DeskError as error:
            problems.append(f"{name}, event {number}: {error}")
            continue
        if stay.key in stays and stays[stay.key].stay != stay.stay:  # Some feeds give every event one UID.
            stay = replace(stay, key=f"{stay.key} {stay.stay.check_in} {stay.stay.check_out}")
        if not stay.stay.nights:
            skipped.append(f"{stay.place}: starts and ends on {stay.stay.check_in}, so it takes no night")
        elif stay.key in stays and not stay.cancelled:
            skipped.append(f"{stay.place}: the same as {stays[stay.key].place}")
        else:
            stays[stay.key] = stay
    refuse_if_any(problems, NOTHING_IMPORTED)
    # The room is part of the source, or two listings on one channel would cancel each other's stays.
    source = f"{source or _channel(calendar)}, room {room}"
    return ImportedFile(source=source, stays=tuple(stays.values()), calendar=True, skipped=tuple(skipped))


def _parse(text: str, name: str) -> Any:
    capitals = text.upper()
    if capitals.count("\nBEGIN:VEVENT") > MOST_ROWS:
        raise too_many_rows(name)
    # Half a download would cancel the stays in its other half.
    if not capitals.rstrip().endswith("END:VCALENDAR"):
        raise FileError(f"{name} is cut short: it does not end with END:VCALENDAR. Download it again.")
    from icalendar import Calendar

    lines = re.sub(r"\n[ \t]", "", text.strip()).split("\n")
    try:
        calendar = Calendar.from_ical("\r\n".join(line.rstrip() for line in lines).encode())
    except Exception:  # icalendar raises many kinds of error for a broken file.
        calendar = None
    if calendar is None or len(calendar.walk("VEVENT")) != capitals.count("\nBEGIN:VEVENT"):
        raise FileError(f"{name} is damaged, or holds more than one calendar. Download it again.")
    return calendar


def _channel(calendar: Any) -> str:
    """Who made the calendar and what they call it, without the version numbers that change."""
    product = str(calendar.get("PRODID", "")).replace("\\", "")
    maker = next((part for part in product.split("//") if part.strip("-+ ")), "calendar")
    maker = re.sub(r"[\sv]*\d+(\.\d+)+", "", maker.split(",")[0])
    return one_line(f"{maker} {calendar.get('X-WR-CALNAME', '')}", 80)


def _event(event: Any, place: str, house: House, room: str) -> ImportedStay:
    if "RRULE" in event or "RDATE" in event:
        raise DeskError("repeats, and the desk does not follow repeats. Give each stay its own event.")
    stay = _stay(event, house)
    summary = one_line(str(event.get("SUMMARY", "")), _LONGEST_NAME)
    code = _CODE_IN_LINK.search(f"{event.get('DESCRIPTION', '')} {event.get('URL', '')}")
    code = code or _CODE_IN_SUMMARY.search(summary)
    parts = re.split(r"\s+[-–—]\s+|:\s+", _CODE_IN_SUMMARY.sub("", summary))
    statuses = [meanings("statuses").get(key_of(part)) for part in parts]
    names = [part for part, status in zip(parts, statuses, strict=True) if not status]
    return ImportedStay(
        key=one_line(str(event.get("UID", "")), 300) or f"{stay.check_in} {stay.check_out}",
        place=place,
        reference=code[1] if code else None,
        name="" if "blocked" in statuses else " - ".join(names),
        rooms=(room,),
        stay=stay,
        cancelled="cancelled" in statuses or str(event.get("STATUS", "")).upper() == "CANCELLED",
    )


def _stay(event: Any, house: House) -> Stay:
    try:
        start = event["DTSTART"].dt
        if "DTEND" in event:
            end = event["DTEND"].dt
        elif event.errors and "DURATION" not in event:
            raise ValueError("a line that could not be parsed may have been its end")
        else:
            end = start + (event["DURATION"].dt if "DURATION" in event else timedelta(1))
        stay = Stay(_day(start, house), _day(end, house))
    except (KeyError, AttributeError, TypeError, ValueError, OverflowError):
        raise DeskError("has no start and end that can be read. Download the calendar again.") from None
    if stay.nights < 0:
        raise DeskError(f"ends on {stay.check_out}, before it starts on {stay.check_in}. Correct its dates.")
    # A whole-day event that ends on its own day is that one night.
    return Stay(stay.check_in, stay.check_in + timedelta(1)) if start == end else stay


def _day(moment: date, house: House) -> date:
    day = local_date(moment, house.timezone) if isinstance(moment, datetime) else moment
    return day.replace(year=common_era(day.year))
