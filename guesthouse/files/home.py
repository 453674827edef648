"""The owner's folder: whether it holds a house, giving it one, and noticing edits."""

import os
from pathlib import Path

from guesthouse.domain.errors import DeskError
from guesthouse.files.guides import guide_files
from guesthouse.files.house import GUIDES, HOUSE_FILE
from guesthouse.settings import SAMPLE_HOUSE

_HOUSE_FILES = (HOUSE_FILE, f"{HOUSE_FILE}.txt")


def has_house(home: Path) -> bool:
    """A misnamed file or a broken link counts: the owner must hear of it, not get the sample house."""
    return any(os.path.lexists(home / name) for name in _HOUSE_FILES)


def copy_sample_house(home: Path) -> list[Path]:
    """Copies the sample's files into `home`, and returns those written. It never overwrites."""
    # house.toml comes last, so a copy that was cut short is not taken for a house.
    sources = [*guide_files(SAMPLE_HOUSE / GUIDES), SAMPLE_HOUSE / HOUSE_FILE]
    missing = {home / source.relative_to(SAMPLE_HOUSE): source for source in sources}
    missing = {target: source for target, source in missing.items() if not os.path.lexists(target)}
    for target, source in missing.items():
        write_privately(target, source.read_bytes())
    return list(missing)


def house_stamp(folder: Path) -> tuple[tuple[str, int, int, int], ...]:
    """A value that changes when any house file is edited, added or removed. It reads none of them."""
    stamps = []
    for path in [*(folder / name for name in _HOUSE_FILES), *guide_files(folder / GUIDES)]:
        try:
            stat = path.stat()
        except OSError:
            continue
        stamps.append((path.name, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size))
    return tuple(stamps)


def write_privately(path: Path, data: bytes) -> None:
    """Writes the whole file or none of it, for its owner's eyes only: guides hold door codes."""
    draft = path.with_name(f".{os.urandom(6).hex()}.draft")
    try:
        make_private_folder(path.parent)
        try:
            with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise DeskError(
            f"{path} cannot be written: {error.strerror}. Check the folder and the disk."
        ) from None


def make_private_folder(folder: Path) -> None:
    # mkdir(parents=True) would give the parents the default mode.
    for missing in reversed([path for path in (folder, *folder.parents) if not path.exists()]):
        missing.mkdir(mode=0o700, exist_ok=True)
