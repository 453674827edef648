"""What each home on the server last said of its house files. It is in no backup."""

import json
from collections.abc import Mapping
from datetime import date, timedelta

from guesthouse.store.postgres.connection import Connection
from guesthouse.store.postgres.database import PostgresDatabase

_FORGOTTEN_AFTER = timedelta(days=7)


def files_of_homes(connection: Connection) -> dict[str, dict[str, str]]:
    """Each file's digest, by home. One that has not been opened for a week is left out."""
    since = date.today() - _FORGOTTEN_AFTER
    rows = connection.run("SELECT name, files FROM homes WHERE seen > $1 ORDER BY name", [str(since)])
    return {name: json.loads(files) for name, files in rows}


def record_files(db: PostgresDatabase, home: str, files: Mapping[str, str]) -> None:
    said = json.dumps(files, sort_keys=True), date.today()
    if not db.value("SELECT 1 FROM homes WHERE name = ? AND files = ? AND seen = ?", home, *said):
        db.write(
            "INSERT INTO homes VALUES (?1, ?2, ?3) ON CONFLICT (name) DO UPDATE SET files = ?2, seen = ?3",
            *(home, *said),
        )
