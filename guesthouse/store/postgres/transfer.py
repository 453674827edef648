"""Copying everything between the server and a SQLite file, which is what a backup holds."""

import hashlib
import json
import re
from contextlib import closing
from datetime import datetime
from pathlib import Path

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import Checkpoint

from guesthouse.store.checkpoints import SqlitePersistence, serializer
from guesthouse.store.database import MIGRATIONS, Database
from guesthouse.store.failures import storage_errors
from guesthouse.store.postgres.checkpoints import PostgresPersistence
from guesthouse.store.postgres.database import PostgresDatabase
from guesthouse.store.postgres.dialect import NUMBERED_BY
from guesthouse.store.sqlite import SqliteDatabase

_TABLES = re.findall(r"CREATE TABLE (\w+)", "".join(MIGRATIONS))
_LANGGRAPH_TABLES = ("checkpoints", "checkpoint_blobs", "checkpoint_writes", "store")
_WRITE = "thread_id, checkpoint_ns, checkpoint_id, task_id, task_path, idx, channel, type"
_PAGE = 100


def to_file(db: PostgresDatabase, path: Path) -> None:
    """Makes the file, in a scratch folder, from the server's tables as they stood at one moment."""
    server = PostgresPersistence(db)
    with (
        closing(SqliteDatabase(path, datetime.now)) as file,
        closing(SqlitePersistence(path)) as local,
        db.snapshot(),
    ):
        with file.transaction():
            # A rule is about a change. Rows that kept it may break it when they arrive in another order.
            rules = file.rows("SELECT name, sql FROM sqlite_master WHERE type = 'trigger'")
            for name, _ in rules:
                file.write(f"DROP TRIGGER {name}")
            _copy_tables(db, file)
            for _, sql in rules:
                file.write(sql)
            _copy_rows(db, f"SELECT {_WRITE}, blob FROM checkpoint_writes", file, f"writes ({_WRITE}, value)")
        with storage_errors(path):
            _copy_graph(db, server, local)


def from_file(path: Path, db: PostgresDatabase) -> None:
    """Replaces all that the server holds, or nothing. The file is a scratch copy, and is migrated."""
    server = PostgresPersistence(db)
    with (
        closing(SqliteDatabase(path, datetime.now)) as file,
        closing(SqlitePersistence(path)) as local,
        db.transaction(),
    ):
        db.write(f"TRUNCATE {', '.join((*_TABLES, *_LANGGRAPH_TABLES))}, homes")
        for table in _TABLES:
            db.write(f"ALTER TABLE {table} DISABLE TRIGGER USER")
        _copy_tables(file, db)
        db.write("SET CONSTRAINTS ALL IMMEDIATE")
        for table in _TABLES:
            db.write(f"ALTER TABLE {table} ENABLE TRIGGER USER")
        _copy_rows(file, f"SELECT {_WRITE}, value FROM writes", db, f"checkpoint_writes ({_WRITE}, blob)")
        with storage_errors(path):
            _copy_graph(file, local, server)
        db.mark_changed()


def _copy_tables(source: Database, target: Database) -> None:
    target.write("PRAGMA defer_foreign_keys = ON")
    last = dict(source.rows("SELECT name, seq FROM sqlite_sequence"))
    for table in _TABLES:
        if (key := NUMBERED_BY.get(table)) is None:
            _copy_rows(source, f"SELECT * FROM {table}", target, table)
            continue
        # A page at a time, since guests' files are rows too.
        page, reached = f"SELECT * FROM {table} WHERE {key} > ? ORDER BY {key} LIMIT {_PAGE}", 0
        while number := _copy_rows(source, page, target, table, reached):
            reached = number
        last[table] = max(reached, last.get(table, 0))
    # So that no number is given twice, even one whose row has gone.
    target.write("DELETE FROM sqlite_sequence")
    for table, number in last.items():
        target.write("INSERT INTO sqlite_sequence VALUES (?, ?)", table, number)


def _copy_rows(source: Database, select: str, target: Database, into: str, *values: object) -> int:
    """Returns the last row's number."""
    number = 0
    for row in source.rows(select, *values):
        number = target.write(f"INSERT INTO {into} VALUES ({', '.join('?' * len(row))})", *row)
    return number


def _copy_graph(
    db: Database,
    source: SqlitePersistence | PostgresPersistence,
    target: SqlitePersistence | PostgresPersistence,
) -> None:
    for thread, space, name in db.rows("SELECT thread_id, checkpoint_ns, checkpoint_id FROM checkpoints"):
        place = {"thread_id": thread, "checkpoint_ns": space}
        stored = source.saver.get_tuple({"configurable": place | {"checkpoint_id": name}})
        assert stored
        checkpoint = _versioned_by_value(stored.checkpoint)
        parent: RunnableConfig = stored.parent_config or {"configurable": place}
        target.saver.put(parent, checkpoint, stored.metadata, checkpoint["channel_versions"])
    for prefix, key, value in db.rows("SELECT prefix, key, CAST(value AS TEXT) FROM store"):
        target.store.put(tuple(prefix.split(".")), key, json.loads(value))


def _versioned_by_value(checkpoint: Checkpoint) -> Checkpoint:
    """In SQLite two branches give one version to different values, and Postgres would keep only the first."""
    old, values, new = checkpoint["channel_versions"], checkpoint["channel_values"], {}
    for channel, version in old.items():
        content = serializer().dumps_typed(values[channel])[1] if channel in values else b""
        new[channel] = (
            f"{str(version).partition('.')[0]}.{hashlib.blake2b(content, digest_size=6).hexdigest()}"
        )
    # A node runs when a version is later than the one that it has seen, so that order must stay.
    seen = {
        node: {name: new[name] if version == old.get(name) else version for name, version in versions.items()}
        for node, versions in checkpoint["versions_seen"].items()
    }
    return {**checkpoint, "channel_versions": {**new}, "versions_seen": seen}
