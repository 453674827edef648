"""The transcript. Each message names the one before it, so branches share what they have in common."""

from guesthouse.domain.conversation import Message, Role
from guesthouse.store.database import Database


class Messages:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, guest: int, parent: int | None, role: Role, text: str, by: str | None = None) -> int:
        """A row is on no branch until a checkpoint names it, so a replayed step tells the guest once."""
        return self._db.write_unsynced(
            "INSERT INTO messages (guest, parent, role, text, author, at) VALUES (?, ?, ?, ?, ?, ?)",
            *(guest, parent, role, text, by, self._db.stamp()),
        )

    def ending_at(self, last: int | None, limit: int | None = None) -> list[Message]:
        """Oldest first."""
        rows = self._db.rows(
            """WITH RECURSIVE chain AS (
                   SELECT * FROM messages WHERE id = ?
                   UNION ALL SELECT messages.* FROM messages JOIN chain ON messages.id = chain.parent LIMIT ?)
               SELECT * FROM chain ORDER BY id""",
            *(last, -1 if limit is None else limit),
        )
        return [Message(r["id"], r["role"], r["text"], r["author"], self._db.moment(r["at"])) for r in rows]
