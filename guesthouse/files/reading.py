"""Text from files, in whichever encoding Notepad or Excel saved them."""

import codecs
from pathlib import Path

from guesthouse.domain.errors import FileError

# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)


def refusal(problem: str) -> FileError:
    return FileError(problem, (problem,))


def read_bytes(path: Path, megabytes: int) -> bytes:
    limit = megabytes * 1024 * 1024
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise refusal(f"{path} cannot be read: {error.strerror}. Check its name and permissions.") from None
    if len(data) > limit:
        raise refusal(f"{path} is larger than {megabytes} MB. Split it into smaller files.")
    return data


def decode(data: bytes, name: str) -> str:
    """The text, with every line ending in a plain newline."""
    try:
        text = data.decode(_encoding(data))
    except (UnicodeDecodeError, LookupError):
        raise refusal(f"{name} is not text in a known encoding. Save it again as UTF-8.") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _encoding(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    try:
        data.decode("utf-8")
    except UnicodeDecodeError:
        import chardet

        return chardet.detect(data)["encoding"] or "utf-8"
    return "utf-8"
