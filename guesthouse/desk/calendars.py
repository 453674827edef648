"""Calendars both ways: each room's taken nights for the channels, and theirs fetched into the ledger."""

import hmac
import secrets
from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from hashlib import sha256
from itertools import count

from guesthouse.desk.conversations import staff_name
from guesthouse.desk.home import Home
from guesthouse.domain.errors import FileError
from guesthouse.domain.house import Calendar
from guesthouse.domain.imports import Feed, ImportedFile, ImportReport
from guesthouse.domain.stay import Stay
from guesthouse.domain.text import one_line
from guesthouse.text.words import data_file

SYNC_EVERY = timedelta(minutes=15)
# A channel may take hours to see that we have freed a night. Were its stale copy taken for a block of its
# own, we would send that back to it, and the night would stay shut for good.
_ECHO_LASTS = timedelta(days=1)
_STALE = timedelta(hours=1)


@dataclass(frozen=True)
class CalendarStatus:
    """One of the house's calendars, without its address."""

    name: str
    room: str
    synced_at: datetime | None
    age: str
    """In words."""
    stale: bool
    problem: str | None
    """Why the last try failed."""
    clashes: tuple[str, ...]
    """Those in the inbox."""


@dataclass(frozen=True)
class Synced:
    calendar: CalendarStatus
    report: ImportReport | None
    """None where it failed, and so changed nothing."""


class Calendars:
    def __init__(self, home: Home) -> None:
        self._home, self._ledger = home, home.ledger

    def export(self, room: str) -> bytes:
        """The room's taken nights from today on, holds included, as iCal with no names."""
        from guesthouse.files.bookings.calendars import write_calendar
        from guesthouse.files.bookings.cells import named_room

        house, now = self._home.house, self._home.now()
        number = named_room(one_line(room), house)
        bookings = self._ledger.bookings
        taken = [*bookings.during(Stay(now.date(), date.max)), *bookings.held_for_changes(now.date())]
        stays = sorted((each.stay for each in taken if each.room == number), key=lambda stay: stay.check_in)
        return write_calendar(number, stays, house, now)

    def tokens(self, *, renew: bool = False) -> dict[str, str]:
        """For each room, the part of its calendar's address that cannot be guessed. One tells no other."""
        channels = self._home.channels
        if renew or not channels.setting("calendars"):
            with self._ledger.transaction():
                if renew or not channels.setting("calendars"):
                    channels.set_setting("calendars", secrets.token_hex(32))
        key, rooms = str(channels.setting("calendars")).encode(), self._home.house.rooms
        return {room.number: hmac.digest(key, room.number.encode(), "sha256").hex()[:32] for room in rooms}

    def export_at(self, token: str) -> bytes | None:
        given = token.encode(errors="replace")
        rooms = [room for room, known in self.tokens().items() if hmac.compare_digest(known.encode(), given)]
        return self.export(rooms[0]) if rooms else None

    def statuses(self) -> list[CalendarStatus]:
        return [self._status(number, each) for number, each in enumerate(self._home.house.calendars, 1)]

    def sync(self, *, by: str, only_due: bool = False) -> list[Synced]:
        """Fetches and imports each calendar. One that fails changes nothing, and does not stop the rest."""
        synced, by = [], staff_name(by)
        for number, calendar in enumerate(self._home.house.calendars, 1):
            if self._claim(calendar, only_due):
                report = self._sync(calendar, by)
                synced.append(Synced(self._status(number, calendar), report))
        return synced

    def sync_due(self) -> list[Synced]:
        """Those that no process has tried for 15 minutes. Quick where there is none, so call it often."""
        return self.sync(by="sync", only_due=True)

    def _feed(self, calendar: Calendar) -> Feed:
        return self._ledger.feeds.get(sha256(f"{calendar.room}|{calendar.url}".encode()).hexdigest()[:24])

    def _claim(self, calendar: Calendar, only_due: bool) -> bool:
        now = self._home.now()
        with self._ledger.transaction():
            feed = self._feed(calendar)
            if only_due and feed.tried_at and abs(now - feed.tried_at) < SYNC_EVERY:
                return False
            self._ledger.feeds.save(replace(feed, tried_at=now))
            return True

    def _sync(self, calendar: Calendar, by: str) -> ImportReport | None:
        from guesthouse.files.bookings.calendars import read_calendar
        from guesthouse.files.bookings.download import DOWNLOAD, download_calendar

        try:
            # A calendar may give its own address as its name, and that is shown and stored.
            text = download_calendar(calendar.url).replace(calendar.url, "")
            file = read_calendar(text, DOWNLOAD, self._home.house, calendar.room, None)
        except FileError as error:
            self._ledger.feeds.save(replace(self._feed(calendar), problem=str(error)))
            return None
        with self._ledger.transaction():
            return self._take(calendar, file, by)

    def _take(self, calendar: Calendar, file: ImportedFile, by: str) -> ImportReport:
        from guesthouse.desk.importing.apply import import_around_clashes

        feed, now = self._feed(calendar), self._home.now()
        source = feed.source or self._unused(file.source)
        recent = {night: day for night, day in feed.echoes.items() if day >= str(now.date() - _ECHO_LASTS)}
        lately_ours = set(map(date.fromisoformat, recent))
        report, clashes, echoed = import_around_clashes(
            self._ledger, self._home.house, replace(file, source=source), by=by, lately_ours=lately_ours
        )
        if file.stays:
            self._raise(source, calendar.room, clashes)
            listed = {str(night) for row in file.stays if row.block for night in row.stay.each_night()}
            recent = {night: day for night, day in recent.items() if night in listed}
        echoes = recent | {str(night): str(now.date()) for night in echoed}
        self._ledger.feeds.save(replace(feed, source=source, synced_at=now, problem=None, echoes=echoes))
        return report

    def _unused(self, source: str) -> str:
        """Two listings of one room on one channel must not cancel each other's stays."""
        used = {(self._feed(each).source or "").casefold() for each in self._home.house.calendars}
        names = (source if number == 1 else f"{source} ({number})" for number in count(1))
        return next(name for name in names if name.casefold() not in used)

    def _raise(self, source: str, room: str, stays: Collection[Stay]) -> None:
        """Each clash is in the inbox once, and leaves it when it is over."""
        known = {clash.stay: clash for clash in self._ledger.clashes.of_source(source)}
        for stay in dict.fromkeys(stays):
            if stay.check_out > self._home.now().date() and not known.pop(stay, None):
                self._ledger.clashes.add(source, room, stay)
        for over in known.values():
            self._ledger.clashes.remove(over)

    def _status(self, number: int, calendar: Calendar) -> CalendarStatus:
        feed, words = self._feed(calendar), data_file("staff")["calendars"]
        age = self._home.now() - feed.synced_at if feed.synced_at else None
        return CalendarStatus(
            name=feed.source or words["unnamed"].format(number=number, room=calendar.room),
            room=calendar.room,
            synced_at=feed.synced_at,
            age=_in_words(age),
            stale=age is None or age > _STALE,
            problem=feed.problem,
            clashes=tuple(
                clash.id for clash in self._ledger.clashes.of_source(feed.source or "") if clash.open
            ),
        )


def _in_words(age: timedelta | None) -> str:
    words: dict[str, str] = data_file("staff")["calendars"]
    if age is None:
        return words["never"]
    minutes = age // timedelta(minutes=1)
    for unit, length in (("days", 24 * 60), ("hours", 60), ("minutes", 1)):
        if minutes >= 2 * length:
            return words[unit].format(count=minutes // length)
    return words["now"]
