"""Reads and writes the iCal file that lists one room's taken nights."""

import codecs
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from hashlib import sha256
from typing import Any

from guesthouse.domain.errors import DeskError, FileError
from guesthouse.domain.house import House
from guesthouse.domain.imports import OWN_UID, Block, ImportedFile, ImportedStay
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
_LONGEST_EVENT = 36_500


def is_calendar(text: str) -> bool:
    return text.lstrip()[:15].upper() == "BEGIN:VCALENDAR"


def unfolded(data: bytes) -> bytes:
    """A calendar's lines are folded by bytes, so a fold can fall inside a letter. Other files are left."""
    start = data[:1000].removeprefix(codecs.BOM_UTF8).decode("latin-1")
    return re.sub(rb"\r*\n[ \t]", b"", data) if is_calendar(start) else data


def write_calendar(room: str, stays: Iterable[Stay], house: House, now: datetime) -> bytes:
    """Dates alone. A reference would let whoever reads it claim the booking, so no UID holds one."""
    from icalendar import Calendar, Event

    calendar = Calendar()
    calendar.add("VERSION", "2.0")
    calendar.add("PRODID", "-//guesthouse//Taken nights//EN")
    for stay in stays:
        event = Event()
        digest = sha256(f"{house.name}|{room}|{stay.check_in}".encode()).hexdigest()
        event.add("UID", digest[:24] + OWN_UID)
        event.add("DTSTAMP", now.astimezone(UTC))
        event.add("DTSTART", stay.check_in)
        event.add("DTEND", stay.check_out)
        event.add("SUMMARY", "Not available")
        calendar.add_component(event)
    return bytes(calendar.to_ical())


def read_calendar(text: str, name: str, house: House, room: str | None, source: str | None) -> ImportedFile:
    if not room:
        raise FileError(f"{name} is a calendar, which does not say which room it is for. Pass --room.")
    calendar = _parse(text, name)
    stays: dict[str, ImportedStay] = {}
    problems: list[str] = []
    skipped: list[str] = []
    for number, event in _in_force(calendar.walk("VEVENT"), skipped):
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


def _in_force(events: Sequence[Any], skipped: list[str]) -> Iterator[tuple[int, Any]]:
    """The newest version of each event that takes up time, with its number in the file."""
    versions = [
        (f"{event.get('UID', '')}{event.get('RECURRENCE-ID', '')}", _sequence(event)) for event in events
    ]
    newest = dict(sorted(versions))
    for number, (event, (uid, sequence)) in enumerate(zip(events, versions, strict=True), 1):
        if uid and sequence < newest[uid]:
            skipped.append(f"event {number}: replaced by a later version of itself")
        elif str(event.get("TRANSP", "")).upper() == "TRANSPARENT":
            skipped.append(f"event {number}: is marked as free, so it takes no night")
        else:
            yield number, event


def _sequence(event: Any) -> int:
    sequence = event.get("SEQUENCE")
    return int(sequence) if isinstance(sequence, int) else 0


def _parse(text: str, name: str) -> Any:
    capitals = text.upper()
    if capitals.count("\nBEGIN:VEVENT") > MOST_ROWS:
        raise too_many_rows(name)
    # Half a download would cancel the stays in its other half.
    end = max((found.end() for found in re.finditer("(?i)\nEND:VCALENDAR", text)), default=0)
    if not end or "BEGIN:V" in text[end:].upper():
        raise FileError(f"{name} is cut short: it does not end with END:VCALENDAR. Download it again.")
    from icalendar import Calendar

    lines = re.sub(r"\n[ \t]", "", text[:end].strip()).split("\n")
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
    uid = one_line(str(event.get("UID", "")), 300)
    block = "echo" if uid.endswith(OWN_UID) else None if code else _block(statuses, summary)
    return ImportedStay(
        key=uid or f"{stay.check_in} {stay.check_out}",
        place=place,
        reference=code[1] if code else None,
        name="" if block else " - ".join(names),
        rooms=(room,),
        stay=stay,
        cancelled="cancelled" in statuses or str(event.get("STATUS", "")).upper() == "CANCELLED",
        block=block,
    )


def _block(statuses: Sequence[str | None], summary: str) -> Block | None:
    if "closed" in statuses or not summary:
        return "closed"
    return "blocked" if "blocked" in statuses else None


def _stay(event: Any, house: House) -> Stay:
    try:
        start = event["DTSTART"].dt
        if "DTEND" in event:
            end = event["DTEND"].dt
        elif event.errors and "DURATION" not in event:
            raise ValueError("a line that could not be parsed may have been its end")
        else:
            end = start + (event["DURATION"].dt if "DURATION" in event else timedelta())
        stay = Stay(_day(start, house), _day(end, house))
    except (KeyError, AttributeError, TypeError, ValueError, OverflowError):
        raise DeskError("has no start and end that can be read. Download the calendar again.") from None
    if stay.nights < 0:
        raise DeskError(f"ends on {stay.check_out}, before it starts on {stay.check_in}. Correct its dates.")
    if stay.nights > _LONGEST_EVENT:  # Some feeds close a room until the year 9999.
        return Stay(stay.check_in, stay.check_in + timedelta(_LONGEST_EVENT))
    # A whole-day event that ends on its own day is that one night. A moment in the day is a reminder.
    whole_day = not isinstance(start, datetime) or start.time() == time.min
    return Stay(stay.check_in, stay.check_in + timedelta(1)) if start == end and whole_day else stay


def _day(moment: date, house: House) -> date:
    day = local_date(moment, house.timezone) if isinstance(moment, datetime) else moment
    return day.replace(year=common_era(day.year))
