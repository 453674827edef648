"""A home whose database is on a Postgres server, shared with other machines.

Importing this loads the driver, so it is imported only when GUESTHOUSE_DATABASE is set.
"""

import hashlib
import socket
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from datetime import date, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from guesthouse.desk.home import OWN_DATABASE, database_path, house_files
from guesthouse.domain.errors import StorageError
from guesthouse.files.disk import make_private_folder
from guesthouse.settings import Settings

try:
    from guesthouse.store.postgres import homes
    from guesthouse.store.postgres.connection import Connection
    from guesthouse.store.postgres.database import PostgresDatabase, has_table, schema_for, stored_format
except ImportError as error:
    raise StorageError(
        "GUESTHOUSE_DATABASE is set, and the Postgres driver is not installed. "
        "Install guesthouse[postgres], or unset it."
    ) from error

_MOST_NAMED = 3


class SharedHome:
    def __init__(self, settings: Settings, clock: Callable[[], datetime]) -> None:
        assert settings.database
        self._folder = settings.home
        self.db = PostgresDatabase(settings.database, database_path(settings.home), clock)
        self._looked: tuple[object, ...] = ()
        self._notice: str | None = None

    def compare(self, stamp: object) -> str | None:
        """Tells the other machines of this one's house files, and says whether theirs differ.

        `stamp` changes when the files do. Without a connection, what was last known stands.
        """
        with suppress(StorageError):
            if (now := (stamp, date.today(), self.db.version())) != self._looked:
                files = _digests(self._folder)
                homes.record_files(self.db, _name(self._folder), files)
                self._notice = " ".join(_notices(self.db.connection, self._folder, files)) or None
                self._looked = now
        return self._notice


def examine(settings: Settings) -> tuple[str, list[str]]:
    """What the server holds, and anything that staff should know. It changes nothing."""
    assert settings.database
    with closing(Connection(settings.database, schema_for(database_path(settings.home)))) as connection:
        found = stored_format(connection)
        state = f"in format {found}" if found else "and its tables are made on first use"
        notices = list(_notices(connection, settings.home, _digests(settings.home)))
        return f"{connection.name} answers, {state}.", notices


@contextmanager
def replacing(address: str, backup: Path) -> Iterator[Callable[[Path], None]]:
    """Keeps every machine out. Gives a call that saves the server's rows in a folder, then loads these."""
    from guesthouse.store.postgres.transfer import from_file

    def replace(aside: Path) -> None:
        if db.version() != (0,):
            make_private_folder(aside)
            db.copy(aside / f"postgres-{backup.name}")
        with TemporaryDirectory(dir=backup.parent) as scratch:
            from_file(backup.rename(Path(scratch, backup.name)), db)

    with closing(PostgresDatabase(address, backup, datetime.now, alone=True)) as db:
        yield replace


def _name(folder: Path) -> str:
    return f"{socket.gethostname()}:{folder.resolve()}"


def _digests(folder: Path) -> dict[str, str]:
    digests = {}
    for path in house_files(folder):
        with suppress(OSError):
            text = path.read_bytes().replace(b"\r\n", b"\n")
            digests[path.relative_to(folder).as_posix()] = hashlib.sha256(text).hexdigest()
    return digests


def _notices(connection: Connection, folder: Path, files: Mapping[str, str]) -> Iterator[str]:
    own = schema_for(Path(OWN_DATABASE))
    if connection.schema != own and has_table(connection, own, "desk"):
        yield (
            "House files differ: the shared database belongs to a house, and this machine has none, so it "
            "runs the sample. Copy house.toml and guides/ here."
        )
    others = homes.files_of_homes(connection) if has_table(connection, connection.schema, "homes") else {}
    others.pop(_name(folder), None)
    for other, theirs in others.items():
        if differing := sorted({name for name, _ in files.items() ^ theirs.items()}):
            named = ", ".join([*differing[:_MOST_NAMED], *["…"] * (len(differing) > _MOST_NAMED)])
            yield f"House files differ from those on {other}: {named}. Copy the right ones to every machine."
    if (unused := folder / OWN_DATABASE).exists():
        yield (
            f"The bookings in {unused} are not in use, because GUESTHOUSE_DATABASE is set. "
            "Move them with `guesthouse backup` and `restore`, or move that file away."
        )
