"""The corrections that the desk has learnt."""

from guesthouse.domain.corrections import Correction
from guesthouse.store.database import Table, number_in


class LearntCorrections(Table[Correction]):
    record = Correction
    select = """SELECT 'L-' || number AS id, author AS "by", * FROM corrections WHERE {} ORDER BY number"""

    def all(self) -> list[Correction]:
        """Oldest first."""
        return self._where("number > 0")

    def find(self, correction: str) -> Correction | None:
        return self._first("number = ?", number_in(correction, "L"))

    def of_guest(self, guest: int) -> list[Correction]:
        return self._where("guest = ?", guest)

    def add(self, guest: int, new: Correction) -> str:
        """Returns the id that it is given."""
        number = self._db.write(
            "INSERT INTO corrections (guest, text, reading, fact, own_answer, mistaken_for, message,"
            " wrong_reply, right_reply, author, at) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(guest, new.text, new.reading, new.fact, new.own_answer, new.mistaken_for, new.message),
            *(new.wrong_reply, new.right_reply, new.by, new.at),
        )
        return f"L-{number}"

    def remove(self, correction: Correction) -> None:
        self._db.write("DELETE FROM corrections WHERE number = ?", number_in(correction.id, "L"))
