"""When each channel's calendar was fetched, and the clashes that it brought. Neither names a guest."""

from guesthouse.domain.imports import Clash, Feed
from guesthouse.domain.stay import Stay
from guesthouse.store.database import Table, number_in


class Feeds(Table[Feed]):
    record = Feed
    select = "SELECT * FROM feeds WHERE {}"

    def get(self, digest: str) -> Feed:
        return self._first("digest = ?", digest) or Feed(digest)

    def save(self, feed: Feed) -> None:
        self._db.write(
            "INSERT INTO feeds (digest, source, tried_at, synced_at, problem, echoes)"
            " VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (digest) DO UPDATE SET source = excluded.source,"
            " tried_at = excluded.tried_at, synced_at = excluded.synced_at, problem = excluded.problem,"
            " echoes = excluded.echoes",
            *(feed.digest, feed.source, feed.tried_at, feed.synced_at, feed.problem, dict(feed.echoes)),
        )


class Clashes(Table[Clash]):
    """Calendars' clashes. A closed one is kept while it lasts, so that it is not raised again."""

    record = Clash
    select = "SELECT 'C-' || number AS id, * FROM clashes WHERE {} ORDER BY number"

    def find(self, clash: str) -> Clash | None:
        return self._first("number = ?", number_in(clash, "C"))

    def open(self) -> list[Clash]:
        return self._where("open = ?", True)

    def of_source(self, source: str) -> list[Clash]:
        return self._where("source = ?", source)

    def add(self, source: str, room: str, stay: Stay) -> None:
        sql = "INSERT INTO clashes (source, room, check_in, check_out, at) VALUES (?, ?, ?, ?, ?)"
        self._db.write(sql, source, room, stay.check_in, stay.check_out, self._db.now())

    def close(self, clash: Clash) -> None:
        self._db.write("UPDATE clashes SET open = ? WHERE number = ?", False, number_in(clash.id, "C"))

    def remove(self, clash: Clash) -> None:
        self._db.write("DELETE FROM clashes WHERE number = ?", number_in(clash.id, "C"))
