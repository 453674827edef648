"""What the house owes back. A trigger keeps a booking's refunds within what was paid."""

from decimal import Decimal

from guesthouse.domain.ledger import Refund, RefundStatus
from guesthouse.domain.money import from_hundredths, to_hundredths
from guesthouse.store.database import Database
from guesthouse.store.numbering import number_in


class Refunds:
    def __init__(self, db: Database) -> None:
        self._db = db

    def find(self, refund: str) -> Refund | None:
        return next(iter(self._where("number = ?", number_in(refund, "F"))), None)

    def all(self) -> list[Refund]:
        return self._where("true")

    def owed(self) -> list[Refund]:
        return self._where("status = 'owed'")

    def of_booking(self, reference: str) -> list[Refund]:
        return self._where("booking = ?", reference)

    def add(self, reference: str, amount: Decimal) -> str:
        number = self._db.write(
            "INSERT INTO refunds (booking, amount, status, at) VALUES (?, ?, 'owed', ?)",
            *(reference, to_hundredths(amount), self._db.stamp()),
        )
        return f"F-{number}"

    def mark(self, refund: str, status: RefundStatus) -> None:
        self._db.write("UPDATE refunds SET status = ? WHERE number = ?", status, number_in(refund, "F"))

    def _where(self, condition: str, *values: object) -> list[Refund]:
        return [
            Refund(
                id=f"F-{row['number']}",
                booking=row["booking"],
                amount=from_hundredths(row["amount"]),
                status=row["status"],
                at=self._db.moment(row["at"]),
            )
            for row in self._db.rows(f"SELECT * FROM refunds WHERE {condition} ORDER BY number", *values)
        ]
