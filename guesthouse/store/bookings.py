"""Bookings, which guests may see them, and what the files that they came from said."""

import json
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime
from typing import Any

from guesthouse.domain.house import Room
from guesthouse.domain.imports import ImportedStay
from guesthouse.domain.ledger import Booking
from guesthouse.domain.money import from_hundredths, to_hundredths
from guesthouse.domain.stay import Stay
from guesthouse.store.database import Database, Table

_FIRST_REFERENCE = 1041
# A hold's lapse is worked out when it is read. This takes the present moment, then the stay's two dates.
_TAKEN = "status != 'cancelled' AND (status != 'held' OR held_until > ?) AND check_out > ? AND check_in < ?"
_COLUMNS = "name, room, check_in, check_out, guests, status, total, extras, paid, held_until, lapsed"


class Bookings(Table[Booking]):
    """Triggers refuse a second sale of a night, so ask `clashes` first, in the same transaction."""

    record = Booking
    select = """
        SELECT *, (SELECT ifnull(sum(amount), 0) FROM refunds
                   WHERE booking = reference AND refunds.status != 'reversed') AS refunded
        FROM bookings WHERE {} ORDER BY +id"""

    def find(self, reference: str) -> Booking | None:
        """By the desk's own reference, else by the one that it was imported with."""
        return self._first("reference = ?", reference) or self._first("external_id = ?", reference)

    def get(self, reference: str) -> Booking:
        return self._where("reference = ?", reference)[0]

    def all(self) -> list[Booking]:
        return self._where("true")

    def of_guest(self, guest: int) -> list[Booking]:
        return self._where("reference IN (SELECT booking FROM links WHERE guest = ?)", guest)

    def during(self, stay: Stay) -> list[Booking]:
        """Those that keep a room for any of these nights."""
        return self._where(_TAKEN, self._db.now(), stay.check_in, stay.check_out)

    def clashes(self, room: str, stay: Stay, ignoring: Collection[str] = ()) -> list[Booking]:
        found = self._where(f"room = ? AND {_TAKEN}", room, self._db.now(), stay.check_in, stay.check_out)
        return [booking for booking in found if booking.reference not in ignoring]

    def free(self, rooms: Sequence[Room], stay: Stay, ignoring: Collection[str] = ()) -> list[Room]:
        taken = {booking.room for booking in self.during(stay) if booking.reference not in ignoring}
        return [room for room in rooms if room.number not in taken]

    def add(self, booking: Booking) -> Booking:
        """A booking with an empty reference is given the next one."""
        with self._db.transaction():
            booking = replace(booking, reference=booking.reference or self.next_reference())
            self._release_lapsed(booking.room)
            self._db.write(
                f"INSERT INTO bookings ({_COLUMNS}, reference, source, external_id) VALUES (?{', ?' * 13})",
                *(*_values(booking), booking.reference, booking.source, booking.external_id),
            )
        return booking

    def save(self, booking: Booking) -> None:
        with self._db.transaction():
            self._release_lapsed(booking.room)
            self._db.write(
                f"UPDATE bookings SET ({_COLUMNS}) = (?{', ?' * 10}) WHERE reference = ?",
                *(*_values(booking), booking.reference),
            )

    def link(self, guest: int, reference: str) -> None:
        self._db.write("INSERT OR IGNORE INTO links VALUES (?, ?)", guest, reference)

    def next_reference(self) -> str:
        number = _FIRST_REFERENCE + self._db.value("SELECT ifnull(max(id), 0) FROM bookings")
        while self.find(f"GH-{number}"):
            number += 1
        return f"GH-{number}"

    def _release_lapsed(self, room: str) -> None:
        ran_out = "room = ? AND status = 'held' AND held_until <= ?"
        sql = f"UPDATE bookings SET status = 'cancelled', lapsed = 1 WHERE {ran_out}"
        self._db.write(sql, room, self._db.now())

    def _where(self, condition: str, *values: object) -> list[Booking]:
        now = self._db.now().astimezone(UTC)
        return [_as_of(now, booking) for booking in super()._where(condition, *values)]


def _as_of(now: datetime, booking: Booking) -> Booking:
    ran_out = booking.status == "held" and booking.held_until is not None and booking.held_until <= now
    return replace(booking, status="cancelled", lapsed=True) if ran_out else booking


def _values(booking: Booking) -> tuple[object, ...]:
    return (
        *(booking.name, booking.room, booking.stay.check_in, booking.stay.check_out, booking.guests),
        *(booking.status, booking.total, booking.extras, booking.paid, booking.held_until),
        booking.lapsed and booking.status == "cancelled",
    )


class Imports:
    """What each source last said about its bookings. It tells a change in a file from a change by staff."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def last_said(self, source: str) -> dict[str, ImportedStay]:
        """By the reference of the booking."""
        rows = self._db.rows("SELECT booking, key, said FROM imported WHERE source = ?", source.casefold())
        return {row["booking"]: _imported_stay(row["key"], json.loads(row["said"])) for row in rows}

    def sources(self) -> list[str]:
        return [row["source"] for row in self._db.rows("SELECT DISTINCT source FROM imported")]

    def remember(self, source: str, booking: str, row: ImportedStay) -> None:
        said = {field: getattr(row, field) for field in ("reference", "name", "rooms", "guests", "cancelled")}
        said["stay"] = [str(row.stay.check_in), str(row.stay.check_out)]
        said |= {"block": row.block} if row.block else {}
        amounts = {"total": row.total, "paid": row.paid}
        said |= {field: to_hundredths(amount) for field, amount in amounts.items() if amount is not None}
        sql = "INSERT OR REPLACE INTO imported (source, key, booking, said) VALUES (?, ?, ?, ?)"
        self._db.write(sql, source.casefold(), row.key, booking, json.dumps(said))


def _imported_stay(key: str, said: dict[str, Any]) -> ImportedStay:
    said |= {field: from_hundredths(said[field]) for field in ("total", "paid") if field in said}
    said |= {"rooms": tuple(said["rooms"]), "stay": Stay(*map(date.fromisoformat, said["stay"]))}
    return ImportedStay(key=key, place="", **said)
