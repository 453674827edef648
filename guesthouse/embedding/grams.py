"""Words and runs of characters, hashed into columns. They need no model and no word breaks."""

import re
import unicodedata
from zlib import crc32

_PIECE = re.compile(
    r"(?P<han>[\u3400-\u9fff]+)|(?P<thai>[\u0e01-\u0e3a\u0e40-\u0e4e]+)|[^\W_\u0e00-\u9fff]+|[฿$]"
)
_DIGITS = re.compile(r"\d+(?:[.,:]\d+)*")
_APOSTROPHE = re.compile("['’`]")
_THAI_GAP = re.compile(r"(?<=[\u0e01-\u0e4e]) +(?=[\u0e01-\u0e4e])")


def closed_up(text: str) -> str:
    """Thai without its spaces. Dictation puts one after every word, and typists put them where they like."""
    return _THAI_GAP.sub("", text)


def grams(text: str) -> set[str]:
    """Words, pairs of words, and short runs of letters. All numbers count as the same word."""
    text = _DIGITS.sub(" 0 ", _APOSTROPHE.sub("", unicodedata.normalize("NFKC", closed_up(text)).casefold()))
    found: set[str] = set()
    previous = "^"
    for match in _PIECE.finditer(text):
        piece = match[0]
        if match.lastgroup:
            sizes = range(1, 4) if match.lastgroup == "han" else range(3, 6)
            piece = f"<{piece}>"
        else:
            sizes = range(4, 6)
            found.update((f"={piece}", f"{previous} {piece}"))
            previous, piece = piece, f"<{piece}>"
        found.update(piece[at : at + size] for size in sizes for at in range(len(piece) - size + 1))
    return found - {"<", ">"}


def columns(text: str, width: int) -> list[int]:
    """Where the text's grams fall among `width` columns, the same in every process."""
    return sorted({crc32(gram.encode(errors="replace")) % width for gram in grams(text)})
