"""The cards that stand on staff's phones. They go when their guest does."""

from dataclasses import dataclass

from guesthouse.store.database import Table


@dataclass(frozen=True)
class PhoneCard:
    staff: str
    message: str
    """Telegram's id for it, in that user's chat."""
    item: str
    edition: str
    text: str
    status: str
    acknowledged_by: str | None


class PhoneCards(Table[PhoneCard]):
    record = PhoneCard
    select = "SELECT * FROM phone_cards WHERE {} ORDER BY id"

    def find(self, staff: str, message: str) -> PhoneCard | None:
        return self._first("staff = ? AND message = ?", staff, message)

    def live(self) -> list[PhoneCard]:
        """Those that still have their buttons."""
        return self._where("live = 1")

    def add(
        self, staff: str, message: str, guest: int | None, item: str, edition: str, text: str, status: str
    ) -> None:
        # A new bot numbers its messages from 1 again.
        self._db.write("DELETE FROM phone_cards WHERE staff = ? AND message = ?", staff, message)
        self._db.write(
            "INSERT INTO phone_cards (staff, message, guest, item, edition, text, status, acknowledged_by)"
            " VALUES (?, ?, ?, ?, ?, ?, ?,"
            " (SELECT max(acknowledged_by) FROM phone_cards WHERE item = ? AND edition = ?))",
            *(staff, message, guest, item, edition, text, status, item, edition),
        )

    def set_status(self, staff: str, message: str, status: str) -> None:
        sql = "UPDATE phone_cards SET status = ? WHERE staff = ? AND message = ?"
        self._db.write(sql, status, staff, message)

    def retire(self, staff: str, message: str) -> None:
        """The row stays, so that a reply to the card still names its item."""
        sql = "UPDATE phone_cards SET live = 0, text = '', status = '' WHERE staff = ? AND message = ?"
        self._db.write(sql, staff, message)

    def acknowledge(self, item: str, edition: str, by: str) -> None:
        sql = "UPDATE phone_cards SET acknowledged_by = ? WHERE item = ? AND edition = ?"
        self._db.write(sql, by, item, edition)
