"""Contacts, what they sent, and the outbox. All of it goes when their guest does."""

from contextlib import AbstractContextManager
from uuid import uuid4

from guesthouse.domain.channels import Attachment, Contact, Exchange, Reply, ReplyState
from guesthouse.store.database import Database, Table, number_in


def _next_position(db: Database, contact: int) -> int:
    db.write("UPDATE contacts SET position = position + 1 WHERE id = ?", contact)
    return int(db.value("SELECT position FROM contacts WHERE id = ?", contact))


class ContactTable(Table[Contact]):
    record = Contact
    select = "SELECT * FROM contacts WHERE {} ORDER BY id"

    def find(self, channel: str, address: str) -> Contact | None:
        return self._first("channel = ? AND address = ?", channel, address)

    def all(self) -> list[Contact]:
        return self._where("true")

    def last_heard(self, guest: int) -> Contact | None:
        newest = """
            SELECT contact FROM received JOIN contacts ON contacts.id = contact
            WHERE guest = ? ORDER BY received.id DESC LIMIT 1"""
        return self._first(f"id = ({newest})", guest)

    def add(self, guest: int, channel: str, address: str) -> Contact:
        sql = "INSERT INTO contacts (guest, channel, address) VALUES (?, ?, ?)"
        return Contact(self._db.write(sql, guest, channel, address), guest, channel, address)

    def has_received(self, contact: int, key: str) -> bool:
        return bool(self._db.value("SELECT 1 FROM received WHERE contact = ? AND key = ?", contact, key))

    def has_written(self, contact: int, text: str) -> bool:
        return bool(self._db.value("SELECT 1 FROM received WHERE contact = ? AND text = ?", contact, text))

    def receive(self, contact: int, key: str, text: str) -> None:
        self._db.write(
            "INSERT INTO received (contact, key, text, position, at) VALUES (?, ?, ?, ?, ?)",
            *(contact, key, text, _next_position(self._db, contact), self._db.now()),
        )

    def exchanges(self, contact: int, after: int) -> list[Exchange]:
        sql = """
            SELECT position, 'guest' AS role, text FROM received
            WHERE contact = ? AND position > ? AND text != ''
            UNION ALL SELECT position, CASE WHEN author IS NULL THEN 'assistant' ELSE 'staff' END, sent_as
            FROM outbox WHERE contact = ? AND position > ? ORDER BY position"""
        return self._db.records(Exchange, sql, contact, after, contact, after)

    def merge(self, earlier: int, guest: int) -> None:
        """Gives the guest the other's contacts, bookings and open tickets."""
        for table in ("contacts", "merges"):
            self._db.write(f"UPDATE {table} SET guest = ? WHERE guest = ?", guest, earlier)
        self._db.write("UPDATE tickets SET guest = ? WHERE guest = ? AND open = 1", guest, earlier)
        self._db.write(
            "DELETE FROM links WHERE guest = ? AND booking IN (SELECT booking FROM links WHERE guest = ?)",
            *(earlier, guest),
        )
        self._db.write("UPDATE links SET guest = ? WHERE guest = ?", guest, earlier)
        self._db.write("INSERT INTO merges (earlier, guest) VALUES (?, ?)", earlier, guest)

    def is_merged(self, guest: int) -> bool:
        return bool(self._db.value("SELECT 1 FROM merges WHERE earlier = ?", guest))


class AttachmentTable(Table[Attachment]):
    record = Attachment
    select = """
        SELECT 'M-' || number AS id, guest, channel, kind, source, media_type, size, problem, at
        FROM attachments JOIN contacts ON contacts.id = contact WHERE {} ORDER BY number"""

    def find(self, attachment: str) -> Attachment | None:
        return self._first("number = ?", number_in(attachment, "M"))

    def of_guest(self, guest: int) -> list[Attachment]:
        return self._where("guest = ?", guest)

    def unfetched(self) -> list[Attachment]:
        return self._where("size IS NULL AND problem IS NULL")

    def total_size(self) -> int:
        return int(self._db.value("SELECT coalesce(sum(size), 0) FROM attachments"))

    def content(self, attachment: str) -> bytes:
        sql = "SELECT content FROM attachments WHERE number = ?"
        return bytes(self._db.value(sql, number_in(attachment, "M")))

    def add(self, contact: int, kind: str, source: str) -> str:
        sql = "INSERT INTO attachments (contact, kind, source, at) VALUES (?, ?, ?, ?)"
        return f"M-{self._db.write(sql, contact, kind, source, self._db.now())}"

    def fill(self, attachment: str, content: bytes, media_type: str) -> None:
        sql = "UPDATE attachments SET content = ?, size = ?, media_type = ?, source = '' WHERE number = ?"
        self._db.write(sql, content, len(content), media_type, number_in(attachment, "M"))

    def give_up(self, attachment: str, problem: str) -> None:
        sql = "UPDATE attachments SET problem = ? WHERE number = ?"
        self._db.write(sql, problem, number_in(attachment, "M"))


class Replies(Table[Reply]):
    record = Reply
    select = """
        SELECT 'O-' || number AS id, guest, name, contact, channel, address, message, key, text, language,
            author AS "by", urgent, state, attempts, problem, at
        FROM outbox JOIN contacts ON contacts.id = contact JOIN guests ON guests.id = guest
        WHERE {} ORDER BY number"""

    def find(self, reply: str) -> Reply | None:
        return self._first("number = ?", number_in(reply, "O"))

    def known_as(self, channel: str, identifier: str) -> Reply | None:
        return self._first("channel = ? AND (external_id = ? OR key = ?)", channel, identifier, identifier)

    def in_states(self, *states: ReplyState) -> list[Reply]:
        return self._where(f"state IN ({', '.join('?' * len(states))})", *states)

    def of_guest(self, guest: int, from_message: int = 0) -> list[Reply]:
        """Those that are in the transcript."""
        return self._where(
            "message IN (SELECT id FROM messages WHERE guest = ? AND id >= ?)", guest, from_message
        )

    def any_sent(self, contact: int) -> bool:
        return bool(self._db.value("SELECT 1 FROM outbox WHERE contact = ? AND state = 'sent'", contact))

    def add(
        self,
        contact: int,
        text: str,
        language: str,
        state: ReplyState,
        *,
        message: int | None = None,
        by: str | None = None,
        urgent: bool = False,
    ) -> None:
        self._db.write(
            "INSERT INTO outbox (contact, message, key, text, language, author, urgent, state, at)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(contact, message, str(uuid4()), text, language, by, int(urgent), state, self._db.now()),
        )

    def mark(self, reply: Reply, state: ReplyState, problem: str | None = None) -> None:
        self._set(reply, "state = ?, problem = ?", state, problem)

    def note_on_earlier_in_review(self, reply: Reply, problem: str) -> None:
        sql = "UPDATE outbox SET problem = ? WHERE contact = ? AND state = 'review' AND message < ?"
        self._db.write(sql, problem, reply.contact, reply.message or 0)

    def release(self, reply: Reply, text: str, by: str | None) -> None:
        """Under a new key, since a service would take the old one for a retry."""
        changes = "state = 'waiting', attempts = 0, problem = NULL, key = ?, text = ?, author = ?"
        self._set(reply, changes, str(uuid4()), text, by)

    def tried(self, reply: Reply, problem: str) -> None:
        self._set(reply, "attempts = attempts + 1, problem = ?", problem)

    def sent(self, reply: Reply, sent_as: str, external_id: str | None) -> None:
        changes = "state = 'sent', problem = NULL, sent_as = ?, external_id = ?, position = ?"
        self._set(reply, changes, sent_as, external_id, _next_position(self._db, reply.contact))

    def _set(self, reply: Reply, changes: str, *values: object) -> None:
        self._db.write(f"UPDATE outbox SET {changes} WHERE number = ?", *values, number_in(reply.id, "O"))


class Channels:
    def __init__(self, db: Database) -> None:
        self._db = db
        self.contacts = ContactTable(db)
        self.attachments = AttachmentTable(db)
        self.replies = Replies(db)

    def setting(self, key: str) -> str | None:
        """What `serve` has left for other processes, or for its own next start."""
        value: str | None = self._db.value("SELECT value FROM serving WHERE key = ?", key)
        return value

    def set_setting(self, key: str, value: str) -> None:
        sql = "INSERT INTO serving VALUES (?, ?) ON CONFLICT (key) DO UPDATE SET value = excluded.value"
        self._db.write(sql, key, value)

    def lock(self) -> AbstractContextManager[None]:
        """Two senders would send each reply twice."""
        return self._db.locked("serve", wait=False, lasting=True)
