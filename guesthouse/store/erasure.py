"""Taking a person out of the database. What was booked, paid and refunded stays, under no name."""

import json
import re

from guesthouse.domain.errors import StorageError
from guesthouse.domain.imports import ERASED_KEY
from guesthouse.domain.ledger import Booking
from guesthouse.store.database import Database


def words_of(db: Database, guest: int) -> list[str]:
    """All that they wrote, on any branch."""
    return [row[0] for row in db.rows("SELECT text FROM messages WHERE guest = ? AND role = 'guest'", guest)]


def mentions(db: Database, name: re.Pattern[str]) -> tuple[list[str], list[str]]:
    """The guests whose conversations hold the name, and the records whose notes or names do."""
    said = db.rows("SELECT name, text FROM messages JOIN guests ON guests.id = guest")
    noted = db.rows(
        "SELECT subject, note FROM entries"
        " UNION SELECT reference, name || ' ' || notes || ' ' || source FROM bookings"
    )
    guests, records = (sorted({row[0] for row in rows if name.search(row[1])}) for rows in (said, noted))
    return guests, records


def drop_guest(db: Database, guest: int) -> None:
    """Their branches, messages, jobs, turns, steps, requests, decisions, tickets and links go with them.

    So do their contacts, files and outbox, and any conversation that was merged into theirs.
    """
    for row in db.rows("SELECT earlier FROM merges WHERE guest = ?", guest):
        drop_guest(db, row[0])
    db.write("UPDATE entries SET note = '' WHERE guest = ?", guest)
    db.write("DELETE FROM guests WHERE id = ?", guest)
    for table in filter(db.has_table, db.checkpoint_tables):
        db.write(f"DELETE FROM {table} WHERE thread_id = ?", str(guest))
    db.drop_unused_values(str(guest))
    if db.has_table("store"):
        db.write("DELETE FROM store WHERE prefix = ?", f"guests.{guest}")


def anonymise(db: Database, booking: Booking, reference: str) -> None:
    """Leaves the booking its room, dates and amounts, under this reference."""
    old = booking.reference
    db.write(
        "UPDATE entries SET note = '' WHERE subject = ?1"
        " OR subject IN (SELECT 'F-' || number FROM refunds WHERE booking = ?1)",
        old,
    )
    # The row stays, so that importing the same list again neither clashes nor brings the name back.
    imported = dict(db.rows("SELECT source, said FROM imported WHERE booking = ?", old))
    for source, said in imported.items():
        db.write(
            "UPDATE imported SET key = ?, said = ? WHERE source = ? AND booking = ?",
            *(ERASED_KEY + reference, json.loads(said) | {"name": "", "reference": None}, source, old),
        )
    db.write(
        "UPDATE bookings SET name = '', external_id = NULL, phone = '', arrival = '', notes = ''"
        " WHERE reference = ?",
        old,
    )
    # A source that staff typed may say who they were.
    if booking.source.casefold() not in ("desk", *imported):
        db.write("UPDATE bookings SET source = '' WHERE reference = ?", old)
    if reference != old:
        _rename(db, old, reference)


def _rename(db: Database, old: str, new: str) -> None:
    db.write("PRAGMA defer_foreign_keys = ON")
    db.write("UPDATE bookings SET reference = ? WHERE reference = ?", new, old)
    for table, column in (("refunds", "booking"), ("imported", "booking"), ("entries", "subject")):
        db.write(f"UPDATE {table} SET {column} = ? WHERE {column} = ?", new, old)
    whole = re.compile(rf"(?<![\w-]){re.escape(old)}(?![\w-])")
    sql = "SELECT number, summary, undo FROM entries WHERE instr(summary, ?1) > 0 OR instr(undo, ?1) > 0"
    for number, summary, undo in db.rows(sql, old):
        db.write(
            "UPDATE entries SET summary = ?, undo = replace(?, ?, ?) WHERE number = ?",
            *(whole.sub(new, summary), undo, json.dumps(old), json.dumps(new), number),
        )


def schedule_sweep(db: Database) -> None:
    """Committed with the erasure, so that a process killed before its sweep leaves that to the next."""
    db.write("INSERT INTO unswept_erasures DEFAULT VALUES")


def sweep(db: Database) -> None:
    """Clears erased rows out of the file's free space and its log. Quick where nothing is owed."""
    if last := db.value("SELECT max(number) FROM unswept_erasures"):
        try:
            db.compact()
        except StorageError as error:
            raise StorageError(
                f"{error} An erased guest is gone from the desk, but their bytes stay in that file until "
                "a later start can clear them."
            ) from error
        db.write("DELETE FROM unswept_erasures WHERE number <= ?", last)
