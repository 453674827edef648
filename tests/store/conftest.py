from contextlib import closing
from datetime import UTC, datetime

import pytest

from guesthouse.store.sqlite import SqliteDatabase


def clock():
    return datetime(2027, 3, 10, 8, tzinfo=UTC)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a home? #1 100%" / "desk.sqlite3"


@pytest.fixture
def db(path, settings):
    from guesthouse.store.postgres.database import PostgresDatabase

    address = settings.database
    with closing(PostgresDatabase(address, path, clock) if address else SqliteDatabase(path, clock)) as db:
        yield db
