"""A backup is one zip file: the database as it stood at one moment, and the house files beside it."""

import os
import re
import shutil
import zipfile
import zlib
from collections.abc import Callable
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from guesthouse.desk.home import OWN_DATABASE, RESTORING, SAMPLE_DATABASE, TAUGHT, Home, house_files
from guesthouse.domain.errors import DeskError
from guesthouse.files.disk import make_private_folder
from guesthouse.files.house.folder import HOUSE_FILE, has_house
from guesthouse.files.house.guides import GUIDES
from guesthouse.settings import Settings
from guesthouse.store.failures import CorruptDataError
from guesthouse.store.folder import create_privately, home_in_use, using
from guesthouse.store.sqlite import verify, with_side_files

REPLACED = "replaced"
"""The folder in the home where each restore keeps what it replaced."""

_GUIDE = rf"{GUIDES}/[^./\\][^/\\]*"
# Nothing else is unpacked, so no file can be sent outside the home.
_MEMBERS = {
    OWN_DATABASE: re.compile(rf"{re.escape(HOUSE_FILE)}|{_GUIDE}"),
    SAMPLE_DATABASE: re.compile(rf"(?:{TAUGHT}/)?{_GUIDE}"),
}
_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError)


def write(home: Home, target: Path) -> None:
    folder, name = home.settings.home, home.db.path.name
    files = house_files(folder)
    try:
        if os.path.lexists(target):
            raise FileExistsError
        with TemporaryDirectory(dir=target.absolute().parent, prefix=".backup-") as scratch:
            database, draft = Path(scratch, name), Path(scratch, "draft")
            home.db.copy(database)
            create_privately(draft)
            with draft.open("wb") as file:
                with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
                    archive.write(database, name)
                    for path in files:
                        archive.write(path, path.relative_to(folder))
                file.flush()
                os.fsync(file.fileno())
            target.touch(0o600, exist_ok=False)
            draft.replace(target)
    except FileExistsError:
        raise DeskError(
            f"{target} already exists, and a backup overwrites nothing. Give a new name."
        ) from None
    except OSError as error:
        raise DeskError(
            f"The backup {target} cannot be written: {error.strerror}. Check the folder and the free space."
        ) from None


def restore(settings: Settings, backup: Path, confirm: Callable[[], None] = lambda: None) -> Path | None:
    """Needs no desk, since a damaged home opens none. Returns the folder that keeps what was replaced.

    `confirm` is called once the backup has been found sound, and may raise to leave everything as it is.
    No desk is open meanwhile, and none can open.
    """
    home = settings.home
    unpacked = home / ".unpacked"
    with home_in_use(home, alone=True), using(home):
        shutil.rmtree(unpacked, ignore_errors=True)
        try:
            if (name := _unpack(backup, unpacked)) == SAMPLE_DATABASE and has_house(home):
                raise DeskError(
                    f"{backup} is a backup of the sample house, and {home} holds a house of your own. "
                    "Set GUESTHOUSE_HOME to another folder to restore it."
                )
            aside = next(path for number in count(1) if not (path := home / REPLACED / str(number)).exists())
            if settings.database:
                from guesthouse.desk.shared_home import replacing

                with replacing(settings.database, unpacked / name) as replace_on_server:
                    confirm()
                    replace_on_server(aside)
            else:
                confirm()
            _swap_in(home, unpacked, name, aside)
            return aside if aside.exists() else None
        finally:
            shutil.rmtree(unpacked, ignore_errors=True)


def _swap_in(home: Path, unpacked: Path, database: str, aside: Path) -> None:
    if database == OWN_DATABASE:
        present = with_side_files(home / OWN_DATABASE)
        present += [home / name for name in (HOUSE_FILE, f"{HOUSE_FILE}.txt", GUIDES)]
    else:
        present = [*with_side_files(home / SAMPLE_DATABASE), home / TAUGHT]
        present += [home / GUIDES] if (unpacked / GUIDES).exists() else []
    present = list(filter(os.path.lexists, present))
    # Half a home would open as the sample house, or with an empty ledger. This keeps every desk out.
    (home / RESTORING).mkdir(mode=0o700, exist_ok=True)
    for path in present:
        make_private_folder(aside)
        path.rename(aside / path.name)
    for path in list(unpacked.iterdir()):
        path.rename(home / path.name)
    (home / RESTORING).rmdir()


def _unpack(backup: Path, folder: Path) -> str:
    """Returns the name of its database."""
    damaged = DeskError(f"The backup {backup} is damaged. Nothing was changed. Try an earlier backup.")
    try:
        with backup.open("rb") as file:
            if file.read(2) != b"PK":
                raise _not_a_backup(backup)
    except OSError as error:
        raise DeskError(f"{backup} cannot be read: {error.strerror}. Check the path.") from None
    try:
        with zipfile.ZipFile(backup) as archive:
            database = _database_in(archive, backup)
            for name in archive.namelist():
                make_private_folder((folder / name).parent)
                create_privately(folder / name)
                with archive.open(name) as packed, (folder / name).open("wb") as file:
                    shutil.copyfileobj(packed, file)
                    file.flush()
                    os.fsync(file.fileno())
        verify(folder / database, shown_as=backup)
    except (*_UNREADABLE, CorruptDataError):
        raise damaged from None
    return database


def _database_in(archive: zipfile.ZipFile, backup: Path) -> str:
    names = set(archive.namelist())
    for database, others in _MEMBERS.items():
        whole = database in names and (database == SAMPLE_DATABASE or HOUSE_FILE in names)
        if whole and all(map(others.fullmatch, names - {database})):
            return database
    raise _not_a_backup(backup)


def _not_a_backup(path: Path) -> DeskError:
    return DeskError(f"{path} is not a guesthouse backup. Give a file that `guesthouse backup` wrote.")
