"""A manual's text, from each kind of file."""

import docx
import pytest

from guesthouse.domain.errors import FileError
from guesthouse.files.house.manuals import MOST_CHARACTERS, manual_text


def pdf(*lines):
    shown = " ".join(f"({line}) '" for line in lines)
    stream = f"BT /F 11 Tf 14 TL 50 780 Td {shown} ET"
    font = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"
    page = f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R/Resources<</Font<</F {font}>>>>>>"
    parts = ["<</Type/Catalog/Pages 2 0 R>>", "<</Type/Pages/Kids[3 0 R]/Count 1>>", page]
    parts.append(f"<</Length {len(stream)}>>stream\n{stream}\nendstream")
    body = "".join(f"{n} 0 obj\n{part}\nendobj\n" for n, part in enumerate(parts, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()


@pytest.fixture
def lines(tmp_path):
    def read(name, data=None):
        if data is not None:
            (tmp_path / name).write_bytes(data)
        return [line for line in manual_text(tmp_path / name).split("\n") if line]

    return read


def test_markdown_loses_its_marks_and_keeps_its_links(lines):
    manual = b"## Way\n\n* **Left** at [the map](https://example.com/m) ~~or right~~\n\n"
    manual += b"|Hut|Beds|Price|\n|-|-|-|\n|A|2|700|"
    assert lines("m.md", manual) == [
        "## Way",
        "- Left at the map (https://example.com/m)",
        "- A: Beds 2, Price 700",
    ]


def test_plain_text_keeps_what_markdown_would_take_for_marks(lines):
    assert lines("m.txt", "Password a*b*_c_\r\nซักผ้า".encode("utf-16")) == ["Password a*b*_c_", "ซักผ้า"]


def test_a_word_document_gives_headings_lists_and_tables_in_order(lines, tmp_path):
    document = docx.Document()
    document.add_heading("Rules")
    document.add_paragraph("No pets", "List Bullet")
    for row, cells in zip(
        document.add_table(2, 2).rows, [("Laundry", "50 baht"), ("Towels", "free")], strict=True
    ):
        row.cells[0].text, row.cells[1].text = cells
    document.add_paragraph("Quiet after 10pm.")
    document.save(tmp_path / "m.docx")
    assert lines("m.docx") == [
        "## Rules",
        "- No pets",
        "- Laundry: 50 baht",
        "- Towels: free",
        "Quiet after 10pm.",
    ]


def test_a_pdf_gives_its_text(lines):
    assert lines("m.pdf", pdf("No pets.", "Laundry 50 baht.")) == ["No pets.", "Laundry 50 baht."]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("m.pdf", pdf(), "is a scan"),
        ("m.jpg", b"\xff\xd8", "is a scan"),
        ("m.pdf", b"%PDF-1.4 cut", "is damaged"),
        ("m.docx", b"PK\3\4cut", "is damaged"),
        ("m.doc", b"old", "Save it as .docx"),
        ("m.txt", b" \n", "has no text"),
        ("m.txt", b"a" * (MOST_CHARACTERS + 1), "over 100,000 characters"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_refused_with_its_cause(lines, name, data, cause):
    with pytest.raises(FileError, match=cause):
        lines(name, data)
