"""Reading files in whichever encoding they were saved, and writing them privately."""

import codecs
import os
import re
from collections.abc import Sequence
from pathlib import Path

from guesthouse.domain.errors import DeskError, FileError

NOTHING_IMPORTED = "Nothing was imported."

# What "ANSI" means on Windows in Thailand, the West, China, Taiwan, Japan, Korea and Russia.
# Central Europe's page is left out: on a few names it cannot be told from the Western one.
_CODE_PAGES = ("cp874", "cp1252", "gb18030", "big5hkscs", "cp932", "cp949", "cp1251")
_WIDE = ("utf-16", "utf-16-le", "utf-16-be", "utf-32")


def refuse_if_any(problems: Sequence[str], outcome: str = "") -> None:
    """Raises with the first problem as the message, and all of them attached."""
    if problems:
        more = f"({len(problems) - 1:,} more to fix.)" if len(problems) > 1 else ""
        raise FileError(" ".join(filter(None, (problems[0], more, outcome))), tuple(problems))


def read_bytes(path: Path, megabytes: int) -> bytes:
    limit = megabytes * 1024 * 1024
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise FileError(f"{path} cannot be read: {error.strerror}. Check its name and permissions.") from None
    if len(data) > limit:
        raise FileError(f"{path} is larger than {megabytes} MB. Split it into smaller files.")
    return data


def decode(data: bytes, name: str, encoding: str | None = None) -> str:
    """The text, with every line ending in a plain newline. The encoding is detected unless given."""
    try:
        text = data.decode(encoding or _detect_encoding(data))
    except LookupError:
        raise FileError(f"{encoding!r} is not an encoding. Name one like utf-8, cp874 or gbk.") from None
    except UnicodeError:
        tried = encoding or "a known encoding"
        raise FileError(f"{name} is not text in {tried}. Save it again as UTF-8.") from None
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _detect_encoding(data: bytes) -> str:
    sample, candidates = data, [*_WIDE, "utf-8", *_CODE_PAGES]
    if b"\0" not in data:
        # UTF-8 with a stray byte is refused. A code page would accept it, and garble every name.
        beyond_ascii = re.sub("[\0-\x7f]", "", data.decode("utf-8", "replace"))
        if data.startswith(codecs.BOM_UTF8) or beyond_ascii.count("\ufffd") * 5 <= len(beyond_ascii):
            return "utf-8"
        # English headings and figures would outvote a few names.
        sample = b" ".join(word for word in re.split(rb"[\x00-/:-?]", data) if not word.isascii())
        candidates = [*_CODE_PAGES]
    import chardet

    return chardet.detect(sample, include_encodings=candidates)["encoding"] or "utf-8"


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
