"""For a scratch copy only: taking what one conversation did out of the ledger, so that it can run again."""

from guesthouse.store.database import Database


def drop_jobs(db: Database) -> None:
    db.write("DELETE FROM jobs")


def drop_booking(db: Database, reference: str) -> None:
    for table in ("links", "refunds", "change_holds"):
        db.write(f"DELETE FROM {table} WHERE booking = ?", reference)
    db.write("DELETE FROM bookings WHERE reference = ?", reference)


def drop_requests(db: Database, guest: int) -> None:
    db.write("DELETE FROM requests WHERE guest = ?", guest)
