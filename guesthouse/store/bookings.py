"""Bookings, and which guests may see them."""

import sqlite3
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import date

from guesthouse.domain.house import Room
from guesthouse.domain.ledger import Booking
from guesthouse.domain.money import from_hundredths, to_hundredths
from guesthouse.domain.stay import Stay
from guesthouse.store.database import Database

_FIRST_REFERENCE = 1041
_SELECT = """
    SELECT *, (SELECT ifnull(sum(amount), 0) FROM refunds
               WHERE booking = reference AND refunds.status != 'reversed') AS refunded
    FROM bookings"""
# A hold's lapse is worked out when it is read. This takes the present moment as its value.
_KEEPS_ITS_ROOM = "status != 'cancelled' AND (status != 'held' OR held_until > ?)"
_COLUMNS = "name, room, check_in, check_out, guests, status, total, extras, paid, held_until, lapsed"


class Bookings:
    """Triggers refuse a second sale of a night, so ask `clashes` first, in the same transaction."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def find(self, reference: str) -> Booking | None:
        """By the desk's own reference, else by the one that it was imported with."""
        found = self._where("reference = ?", reference) or self._where("external_id = ?", reference)
        return found[0] if found else None

    def get(self, reference: str) -> Booking:
        return self._where("reference = ?", reference)[0]

    def all(self) -> list[Booking]:
        return self._where("true")

    def of_guest(self, guest: int) -> list[Booking]:
        return self._where("reference IN (SELECT booking FROM links WHERE guest = ?)", guest)

    def during(self, stay: Stay) -> list[Booking]:
        """Those that keep a room for any of these nights."""
        return self._where(
            f"{_KEEPS_ITS_ROOM} AND check_out > ? AND check_in < ?",
            *(self._db.stamp(), str(stay.check_in), str(stay.check_out)),
        )

    def clashes(self, room: str, stay: Stay, ignoring: Collection[str] = ()) -> list[Booking]:
        found = self._where(
            f"room = ? AND {_KEEPS_ITS_ROOM} AND check_out > ? AND check_in < ?",
            *(room, self._db.stamp(), str(stay.check_in), str(stay.check_out)),
        )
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
                *(*self._values(booking), booking.reference, booking.source, booking.external_id),
            )
        return booking

    def save(self, booking: Booking) -> None:
        with self._db.transaction():
            self._release_lapsed(booking.room)
            self._db.write(
                f"UPDATE bookings SET ({_COLUMNS}) = (?{', ?' * 10}) WHERE reference = ?",
                *(*self._values(booking), booking.reference),
            )

    def link(self, guest: int, reference: str) -> None:
        self._db.write("INSERT OR IGNORE INTO links VALUES (?, ?)", guest, reference)

    def next_reference(self) -> str:
        number = _FIRST_REFERENCE + self._db.value("SELECT ifnull(max(id), 0) FROM bookings")
        while self.find(f"GH-{number}"):
            number += 1
        return f"GH-{number}"

    def _release_lapsed(self, room: str) -> None:
        self._db.write(
            "UPDATE bookings SET status = 'cancelled', lapsed = 1"
            " WHERE room = ? AND status = 'held' AND held_until <= ?",
            *(room, self._db.stamp()),
        )

    def _values(self, booking: Booking) -> tuple[object, ...]:
        return (
            *(booking.name, booking.room, str(booking.stay.check_in), str(booking.stay.check_out)),
            *(booking.guests, booking.status),
            *(to_hundredths(amount) for amount in (booking.total, booking.extras, booking.paid)),
            self._db.stamp(booking.held_until) if booking.held_until else None,
            booking.lapsed and booking.status == "cancelled",
        )

    def _where(self, condition: str, *values: object) -> list[Booking]:
        now = self._db.stamp()
        rows = self._db.rows(f"{_SELECT} WHERE {condition}", *values)
        return [self._booking(row, now) for row in sorted(rows, key=lambda row: row["id"])]

    def _booking(self, row: sqlite3.Row, now: str) -> Booking:
        ran_out = row["status"] == "held" and row["held_until"] <= now
        return Booking(
            reference=row["reference"],
            name=row["name"],
            room=row["room"],
            stay=Stay(date.fromisoformat(row["check_in"]), date.fromisoformat(row["check_out"])),
            guests=row["guests"],
            status="cancelled" if ran_out else row["status"],
            total=from_hundredths(row["total"]),
            extras=from_hundredths(row["extras"]),
            paid=from_hundredths(row["paid"]),
            refunded=from_hundredths(row["refunded"]),
            held_until=self._db.moment(row["held_until"]) if row["held_until"] else None,
            lapsed=ran_out or bool(row["lapsed"]),
            source=row["source"],
            external_id=row["external_id"],
        )
