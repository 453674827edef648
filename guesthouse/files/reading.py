"""Text from files, in whichever encoding Notepad or Excel saved them."""

import codecs
import re
from collections.abc import Sequence
from pathlib import Path

from guesthouse.domain.errors import FileError

NOTHING_IMPORTED = "Nothing was imported."

# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
# What "ANSI" means on Windows in Thailand, the West, China, Taiwan, Japan, Korea and Russia.
# Central Europe's page is left out: on a few names it cannot be told from the Western one.
_CODE_PAGES = ("cp874", "cp1252", "gb18030", "big5hkscs", "cp932", "cp949", "cp1251")
_FEW_NAMES = 24  # In bytes.
_WESTERN_SIGNS = set("€£\u00a0“”‘’–—".encode("cp1252"))


def refusal(problem: str) -> FileError:
    return FileError(problem, (problem,))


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
    # UTF-16 with no mark can pass for UTF-8, but every other byte of its Latin letters is zero.
    even, odd = data[:200:2].count(0), data[1:200:2].count(0)
    if max(even, odd) > max(4 * min(even, odd), len(data[:200]) // 10):
        return "utf-16-be" if even > odd else "utf-16-le"
    # UTF-8 with a stray byte is refused. A code page would accept it, and garble every name.
    text = data.decode("utf-8", "replace")
    broken, beyond_ascii = text.count("\ufffd"), len(text) - len(text.encode("ascii", "ignore"))
    return "utf-8" if broken * 5 <= beyond_ascii else _code_page(data)


def _code_page(data: bytes) -> str:
    import chardet

    beyond_ascii = set(data) - set(range(128))
    # A lone ฿ gives a detector nothing to go on. Western pages have ß there, which starts no word.
    if beyond_ascii == set("฿".encode("cp874")) and not re.search(rb"[a-z]\xdf(?!\d)", data):
        return "cp874"
    # Only the words in doubt are shown to it: English headings and figures would outvote a few names.
    doubtful = b" ".join(word for word in re.split(rb"[\x00-/:-?]", data[:2_000_000]) if not word.isascii())
    pages = [page for page in _CODE_PAGES if _fits(data, page)]
    # Accents stand among plain letters. Thai, Chinese and Cyrillic words are beyond ASCII throughout.
    plain, other = len(re.findall(rb"[A-Za-z]", doubtful)), len(re.findall(rb"[\x80-\xff]", doubtful))
    if "cp1252" in pages and (plain > other or beyond_ascii <= _WESTERN_SIGNS):
        return "cp1252"
    # A few names are too little to tell Korean from Chinese, which the desk speaks.
    if other < _FEW_NAMES and "gb18030" in pages:
        pages = [page for page in pages if page != "cp949"]
    if not pages:
        return "utf-8"
    found = chardet.detect(doubtful or data, include_encodings=pages, no_match_encoding=pages[0])
    return found["encoding"] or "utf-8"


def _fits(data: bytes, encoding: str) -> bool:
    try:
        data.decode(encoding)
    except UnicodeDecodeError:
        return False
    return True
