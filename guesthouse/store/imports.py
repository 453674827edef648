"""What each source last said about its bookings. It tells a change in a file from a change by staff."""

import json
from datetime import date

from guesthouse.domain.imports import ImportedStay
from guesthouse.domain.money import from_hundredths, to_hundredths
from guesthouse.domain.stay import Stay
from guesthouse.store.database import Database

_AMOUNTS = ("total", "paid")


class Imports:
    def __init__(self, db: Database) -> None:
        self._db = db

    def last_said(self, source: str) -> dict[str, ImportedStay]:
        """By the reference of the booking."""
        rows = self._db.rows("SELECT booking, key, said FROM imported WHERE source = ?", source.casefold())
        return {row["booking"]: _stay(row["key"], row["said"]) for row in rows}

    def remember(self, source: str, booking: str, row: ImportedStay) -> None:
        amounts = {field: getattr(row, field) for field in _AMOUNTS}
        said = {
            "reference": row.reference,
            "name": row.name,
            "rooms": row.rooms,
            "stay": [str(row.stay.check_in), str(row.stay.check_out)],
            "guests": row.guests,
            "cancelled": row.cancelled,
            **{field: to_hundredths(amount) for field, amount in amounts.items() if amount is not None},
        }
        sql = "INSERT OR REPLACE INTO imported (source, key, booking, said) VALUES (?, ?, ?, ?)"
        self._db.write(sql, source.casefold(), row.key, booking, json.dumps(said))


def _stay(key: str, stored: str) -> ImportedStay:
    said = json.loads(stored)
    total, paid = (from_hundredths(said[field]) if field in said else None for field in _AMOUNTS)
    return ImportedStay(
        key=key,
        place="",
        reference=said["reference"],
        name=said["name"],
        rooms=tuple(said["rooms"]),
        stay=Stay(*map(date.fromisoformat, said["stay"])),
        guests=said["guests"],
        total=total,
        paid=paid,
        cancelled=said["cancelled"],
    )
