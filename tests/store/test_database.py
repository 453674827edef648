import sqlite3
from contextlib import closing

import pytest

from guesthouse.domain.errors import StorageError
from guesthouse.store import sqlite
from guesthouse.store.checkpoints import SqlitePersistence
from guesthouse.store.sqlite import SqliteDatabase
from guesthouse.store.threads import Guests
from tests.store.conftest import clock


def with_migration(monkeypatch, script):
    monkeypatch.setattr(sqlite, "MIGRATIONS", (*sqlite.MIGRATIONS, script))
    monkeypatch.setattr(sqlite, "FORMAT", len(sqlite.MIGRATIONS))


def test_a_new_migration_runs_once_and_keeps_the_rows(db, path, monkeypatch):
    Guests(db).add("Ben")
    with_migration(monkeypatch, "ALTER TABLE guests ADD COLUMN phone TEXT")

    for _ in range(2):
        with closing(SqliteDatabase(path, clock)) as newer:
            assert newer.value("PRAGMA user_version") == sqlite.FORMAT
            assert [tuple(row) for row in newer.rows("SELECT name, phone FROM guests")] == [("Ben", None)]


def test_a_migration_that_fails_leaves_the_earlier_format_whole(db, path, monkeypatch):
    before = sqlite.FORMAT
    with_migration(monkeypatch, "CREATE TABLE half (way); SELECT nonsense")

    with pytest.raises(sqlite3.OperationalError):
        SqliteDatabase(path, clock)

    assert (db.value("PRAGMA user_version"), db.has_table("half")) == (before, False)


def test_an_unsynced_write_leaves_later_writes_synced_even_if_it_fails(db):
    synced = db.value("PRAGMA synchronous")
    db.write_unsynced("CREATE TABLE notes (text NOT NULL)")
    assert db.has_table("notes")
    assert db.value("PRAGMA synchronous") == synced == 2

    with pytest.raises(sqlite3.IntegrityError):
        db.write_unsynced("INSERT INTO notes VALUES (NULL)")
    assert db.value("PRAGMA synchronous") == synced


def test_a_transaction_inside_another_can_fail_alone(either_database, db):
    with db.transaction():
        Guests(db).add("Ben")
        with pytest.raises(KeyError), db.transaction():
            Guests(db).add("Cara")
            raise KeyError

    assert list(Guests(db).names().values()) == ["Ben"]


def test_a_full_disk_takes_the_whole_transaction_back_and_the_connection_goes_on(db):
    db.value(f"PRAGMA max_page_count = {db.value('PRAGMA page_count')}")

    with pytest.raises(StorageError, match="disk is full"), db.transaction():
        Guests(db).add("Ben")
        Guests(db).add("x" * 100_000)

    Guests(db).add("Cara")
    assert list(Guests(db).names().values()) == ["Cara"]


def test_a_dry_run_uses_up_no_number(either_database, db):
    with db.transaction(dry_run=True):
        tried = Guests(db).add("Ben")

    assert Guests(db).add("Cara").id == tried.id


def test_a_closed_database_is_a_plain_error(either_database, db):
    db.close()

    with pytest.raises(StorageError, match="has been closed"):
        Guests(db).all()


def test_a_log_left_by_a_deleted_database_is_not_applied_to_a_new_one(db, path):
    Guests(db).add("Ben")
    log = path.with_name(f"{path.name}-wal")
    left = log.read_bytes()
    db.close()
    path.unlink()
    log.write_bytes(left)

    with closing(SqliteDatabase(path, clock)) as new:
        assert Guests(new).all() == []


def test_a_checkpoint_cannot_name_a_class_to_import(db, path, tmp_path):
    import ormsgpack

    victim = tmp_path / "made"
    call = ormsgpack.Ext(0, ormsgpack.packb(["os", "mkdir", str(victim)]))
    with closing(SqlitePersistence(path)) as persistence:
        persistence.saver.serde.loads_typed(("msgpack", ormsgpack.packb(call)))

    assert not victim.exists()
