"""An owner's manual as plain text, from a text, Markdown, Word or PDF file.

Whatever it came from, a heading starts with #, an item of a list with -, and a table's row is one line.
"""

import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from guesthouse.domain.errors import FileError
from guesthouse.domain.text import clean, one_line
from guesthouse.files.disk import decode, read_bytes

if TYPE_CHECKING:
    from markdown_it.tree import SyntaxTreeNode

MOST_MEGABYTES, MOST_PAGES, MOST_CHARACTERS = 20, 200, 100_000
_UNPACKED_MEGABYTES = 50
_KINDS = "Save it as .docx, .pdf, .md or .txt."
_PICTURES = (".jpg", ".jpeg", ".png", ".heic", ".tif", ".tiff", ".webp", ".gif", ".bmp")
_OTHER_KINDS = (".doc", ".odt", ".rtf", ".pages", ".html", ".htm", ".xls", ".xlsx", ".pptx", ".zip")
_MARKDOWN = re.compile(r"^#{1,6} \S|\*\*\w[^*\n]*\*\*|^\|.*\|$", re.MULTILINE)


def manual_text(path: Path, encoding: str | None = None) -> str:
    """The manual's words, or a FileError of one line."""
    kind, name = path.suffix.lower(), str(path)
    if kind in _PICTURES:
        raise _scan(name)
    if kind in _OTHER_KINDS:
        raise FileError(f"{name} is a kind of file that cannot be read as a manual. {_KINDS}")
    data = read_bytes(path, MOST_MEGABYTES)
    if data.startswith(b"%PDF") or kind == ".pdf":
        return _checked(_pdf(data, name), name)
    if data.startswith(b"PK\3\4") or kind == ".docx":
        return _checked(_word(data, name), name)
    if len(data) > 4 * MOST_CHARACTERS:  # No encoding takes more bytes for a character.
        raise _too_long(name)
    text = decode(data, name, encoding)
    if "\0" in text:
        raise FileError(f"{name} is not text. {_KINDS}")
    return typed_text(text, name, markdown=kind in (".md", ".markdown"))


def typed_text(text: str, name: str = "The manual", *, markdown: bool = False) -> str:
    """Text that was typed or pasted. Unless it is plainly Markdown, a * or _ stays: passwords hold them."""
    text = _checked(text, name)
    return _checked(_markdown(text), name) if markdown or _MARKDOWN.search(text) else text


def _checked(text: str, name: str) -> str:
    if len(text) > MOST_CHARACTERS:
        raise _too_long(name)
    text = clean(text.replace("\f", "\n").replace("\v", "\n"))
    if not re.search(r"\w", text):
        raise FileError(f"{name} has no text in it. Type or paste the manual's words instead.")
    return text


def _too_long(name: str) -> FileError:
    return FileError(f"{name} is over {MOST_CHARACTERS:,} characters. Split it, and give each part a guide.")


def _scan(name: str) -> FileError:
    return FileError(f"{name} is a scan or a picture, with no text in it. Type or paste its words instead.")


def _pdf(data: bytes, name: str) -> str:
    import pypdfium2

    try:
        with pypdfium2.PdfDocument(data) as document:
            if len(document) > MOST_PAGES:
                raise FileError(f"{name} has more than {MOST_PAGES} pages. Split it into smaller files.")
            pages: list[str] = [page.get_textpage().get_text_range() for page in document]
    except pypdfium2.PdfiumError:
        raise FileError(f"{name} is damaged, or needs a password. Save it again without one.") from None
    # PDFium joins a word that was broken at a line's end, and marks where its hyphen was.
    text = re.sub("[\x02\ufffe]", "-", "\n".join(pages))
    if not re.search(r"[^\W\d]", text):
        raise _scan(name)
    return text


def _word(data: bytes, name: str) -> str:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as packed:
            if sum(part.file_size for part in packed.infolist()) > _UNPACKED_MEGABYTES * 1024 * 1024:
                raise FileError(f"{name} unpacks to more than {_UNPACKED_MEGABYTES} MB. Remove its pictures.")
        return "\n".join(_word_lines(data))
    except FileError:
        raise
    except Exception:  # Zip, XML and the library each fail in ways of their own.
        raise FileError(f"{name} is damaged, needs a password, or is no Word document. {_KINDS}") from None


def _word_lines(data: bytes) -> Iterator[str]:
    import docx
    from docx.table import Table

    for block in docx.Document(io.BytesIO(data)).iter_inner_content():
        if isinstance(block, Table):
            # A merged cell is given once for each column that it spans.
            rows = [list(dict.fromkeys(row.cells)) for row in block.rows]
            first = [each for cell in rows[0] for each in cell.paragraphs] if rows else []
            bold = all(run.bold for each in first for run in each.runs if run.text.strip())
            cells = [[one_line(cell.text) for cell in row] for row in rows]
            yield from _table(cells, headed=len(rows) > 1 and (bold or len(rows[0]) > 2))
            continue
        style = (block.style.name or "") if block.style else ""
        text = block.text.strip()
        text += "".join(f" ({link.url})" for link in block.hyperlinks if _adds_to(text, link.url))
        if not text:
            yield ""
        elif heading := re.fullmatch(r"Title|Heading (\d)", style):
            yield f"\n{'#' * (int(heading[1] or 0) + 1)} {one_line(text)}"
        elif style.startswith("List") or block.paragraph_format.element.xpath("./w:pPr/w:numPr"):
            yield f"- {one_line(text)}"
        else:
            yield text


def _table(rows: Sequence[Sequence[str]], *, headed: bool) -> Iterator[str]:
    """Each row by itself: its first cell, then each other cell after the name of its column."""
    names = rows[0] if headed else ()
    for row in rows[headed:]:
        named = (f"{names[n]} {cell}" if n < len(names) else cell for n, cell in enumerate(row) if n and cell)
        if said := ": ".join(filter(None, (row[0].rstrip(":"), ", ".join(map(str.strip, named))))):
            yield f"- {said}"


def _adds_to(text: str, address: str) -> bool:
    return address.startswith("http") and address.partition("//")[2].rstrip("/") not in text


def _markdown(text: str) -> str:
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    body = re.sub(r"\A---\n(?:\w+:.*\n)+---\n", "", text)
    return "\n\n".join("\n".join(_block(node)) for node in SyntaxTreeNode(parser.parse(body)).children)


def _block(node: "SyntaxTreeNode") -> Iterator[str]:
    match node.type:
        case "heading":
            yield f"{'#' * int(node.tag[1])} {_inline(node)}"
        case "paragraph":
            yield _inline(node)
        case "fence" | "code_block":
            yield node.content.strip()
        case "html_block":
            yield re.sub(r"(?s)<!--.*?-->|<[^<>]*>", " ", node.content).strip()
        case "table":
            rows = [[_inline(cell) for cell in row.children] for row in node.walk() if row.type == "tr"]
            yield from _table(rows, headed=len(rows[0]) > 2 or not re.search(r"\d", "".join(rows[0])))
        case "list_item":
            first, *rest = [line for child in node.children for line in _block(child)] or [""]
            yield f"- {one_line(first)}"
            yield from (f"  {line}" for line in rest)
        case _:
            yield from (line for child in node.children for line in _block(child))


def _inline(node: "SyntaxTreeNode") -> str:
    match node.type:
        case "text" | "code_inline":
            return node.content
        case "softbreak" | "hardbreak":
            return "\n"
        case "html_inline":  # "<your name>" is no tag.
            return " " if re.match(r"<(!--|/?\w+( *\/?>| [^>]*=))", node.content) else node.content
        case "image" | "s":  # What is struck out no longer holds.
            return ""
    words, address = "".join(map(_inline, node.children)), str(node.attrs.get("href", ""))
    return f"{words} ({address})" if _adds_to(words, address) else words
