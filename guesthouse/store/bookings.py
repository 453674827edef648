"""Bookings, which guests may see them, and what the files that they came from said."""

import json
import secrets
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime
from typing import Any

from guesthouse.domain.house import Room
from guesthouse.domain.imports import ImportedStay
from guesthouse.domain.ledger import Booking, ChangeHold
from guesthouse.domain.money import from_hundredths, to_hundredths
from guesthouse.domain.stay import Stay
from guesthouse.store.database import Database, Table, number_in

_REFERENCES = range(100_000, 1_000_000)
# A hold's lapse is worked out when it is read. This takes the present moment, then the stay's two dates.
_TAKEN = "status != 'cancelled' AND (status != 'held' OR held_until > ?) AND check_out > ? AND check_in < ?"
_COLUMNS = "name, room, check_in, check_out, guests, status, total, extras, paid, held_until, lapsed"


class ChangeHolds(Table[ChangeHold]):
    """Nights held for changes. A hold ends with its request, however that ends, and with its booking."""

    record = ChangeHold
    select = """
        SELECT 'R-' || request AS request, booking, room, check_in, check_out, held_until FROM change_holds
        WHERE request IN (SELECT number FROM requests WHERE state = 'open' AND effect IS NULL)
        AND EXISTS (SELECT 1 FROM bookings WHERE reference = booking AND status = 'confirmed') AND {}"""

    def of(self, request: str) -> ChangeHold | None:
        """Even if it has lapsed."""
        return self._first("change_holds.request = ?", number_in(request, "R"))

    def during(self, stay: Stay) -> list[ChangeHold]:
        kept = "held_until > ? AND check_out > ? AND check_in < ?"
        return self._where(kept, self._db.now(), stay.check_in, stay.check_out)

    def add(self, hold: ChangeHold) -> None:
        self._db.write(
            "INSERT INTO change_holds VALUES (?, ?, ?, ?, ?, ?)",
            *(hold.booking, number_in(hold.request, "R"), hold.room),
            *(hold.stay.check_in, hold.stay.check_out, hold.held_until),
        )

    def release(self, reference: str) -> None:
        self._db.write("DELETE FROM change_holds WHERE booking = ?", reference)


class Bookings(Table[Booking]):
    """The bookings table. Triggers refuse a night sold twice, so ask `clashes` in the same transaction."""

    record = Booking
    select = """
        SELECT *, (SELECT coalesce(sum(amount), 0) FROM refunds
                   WHERE booking = reference AND refunds.status != 'reversed') AS refunded
        FROM bookings WHERE {} ORDER BY +id"""

    def __init__(self, db: Database) -> None:
        super().__init__(db)
        self.change_holds = ChangeHolds(db)
        self.reserved: list[str] = []
        """References to give before any is drawn. A replay gives those that its guest had."""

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

    def changing(self, stay: Stay) -> list[Booking]:
        """Those whose change holds any of these nights, each as a hold on its new room and dates."""
        return [
            replace(self.get(h.booking), room=h.room, stay=h.stay, status="held", held_until=h.held_until)
            for h in self.change_holds.during(stay)
        ]

    def held_for_changes(self, today: date) -> list[Booking]:
        """Like `changing`, less the nights that each booking has already, so that none overlap."""
        held = []
        for hold in self.changing(Stay(today, date.max)):
            booking = self.get(hold.reference)
            parts = hold.stay.without(booking.stay) if hold.room == booking.room else [hold.stay]
            held += [replace(hold, stay=part) for part in parts]
        return held

    def clashes(self, room: str, stay: Stay, ignoring: Collection[str] = ()) -> list[Booking]:
        found = self._where(f"room = ? AND {_TAKEN}", room, self._db.now(), stay.check_in, stay.check_out)
        found += [booking for booking in self.changing(stay) if booking.room == room]
        return [booking for booking in found if booking.reference not in ignoring]

    def free(self, rooms: Sequence[Room], stay: Stay, ignoring: Collection[str] = ()) -> list[Room]:
        keeping = (*self.during(stay), *self.changing(stay))
        taken = {booking.room for booking in keeping if booking.reference not in ignoring}
        return [room for room in rooms if room.number not in taken]

    def add(self, booking: Booking) -> Booking:
        """A booking with an empty reference is given a new one."""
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

    def save_details(self, booking: Booking) -> None:
        """What only staff write. `save` leaves these alone, so no import or reversal undoes them."""
        self._db.write(
            "UPDATE bookings SET phone = ?, arrival = ?, notes = ?, source = ? WHERE reference = ?",
            *(booking.phone, booking.arrival, booking.notes, booking.source, booking.reference),
        )

    def linked(self, reference: str) -> list[int]:
        """The guests who may see it."""
        rows = self._db.rows("SELECT guest FROM links WHERE booking = ? ORDER BY guest", reference)
        return [row[0] for row in rows]

    def unlink(self, guest: int, reference: str) -> None:
        self._db.write("DELETE FROM links WHERE guest = ? AND booking = ?", guest, reference)

    def link(self, guest: int, reference: str) -> None:
        self._db.write("INSERT INTO links VALUES (?, ?) ON CONFLICT DO NOTHING", guest, reference)

    def next_reference(self) -> str:
        """Drawn at random, so that one's own says nothing of anybody else's."""
        if self.reserved:
            return self.reserved.pop(0)
        while self.find(reference := f"GH-{secrets.choice(_REFERENCES)}"):
            pass
        return reference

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
        sql = "SELECT booking, key, said FROM imported WHERE source = ? ORDER BY booking"
        rows = self._db.rows(sql, source.casefold())
        return {row["booking"]: _imported_stay(row["key"], json.loads(row["said"])) for row in rows}

    def sources(self) -> list[str]:
        return [
            row["source"] for row in self._db.rows("SELECT DISTINCT source FROM imported ORDER BY source")
        ]

    def remember(self, source: str, booking: str, row: ImportedStay) -> None:
        said = {field: getattr(row, field) for field in ("reference", "name", "rooms", "guests", "cancelled")}
        said["stay"] = [str(row.stay.check_in), str(row.stay.check_out)]
        said |= {"block": row.block} if row.block else {}
        amounts = {"total": row.total, "paid": row.paid}
        said |= {field: to_hundredths(amount) for field, amount in amounts.items() if amount is not None}
        sql = (
            "INSERT INTO imported (source, key, booking, said) VALUES (?, ?, ?, ?)"
            " ON CONFLICT (source, booking) DO UPDATE SET key = excluded.key, said = excluded.said"
        )
        self._db.write(sql, source.casefold(), row.key, booking, json.dumps(said))


def _imported_stay(key: str, said: dict[str, Any]) -> ImportedStay:
    said |= {field: from_hundredths(said[field]) for field in ("total", "paid") if field in said}
    said |= {"rooms": tuple(said["rooms"]), "stay": Stay(*map(date.fromisoformat, said["stay"]))}
    return ImportedStay(key=key, place="", **said)
