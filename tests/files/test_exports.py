import csv
import io
from dataclasses import replace
from datetime import date, datetime
from decimal import Decimal

import pytest
from markdown_it import MarkdownIt

from guesthouse.domain.ledger import Booking, Refund
from guesthouse.domain.stay import Stay
from guesthouse.files.bookings.reader import read_bookings
from guesthouse.files.exports import conversation_markdown, ledger_csv

AT = datetime(2027, 6, 1, 9, 30)
BOOKING = Booking(
    "GH-2001", "สมศรี", "4", Stay(date(2027, 6, 7), date(2027, 6, 9)), 2, "confirmed", Decimal("1800.5")
)


def rows(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))


def test_the_ledger_opens_in_excel_with_its_refunds():
    refunds = [
        Refund("F-1", "GH-2001", Decimal(100), "paid", AT),
        Refund("F-2", "GH-2001", Decimal(50), "owed", AT),
    ]
    data = ledger_csv([replace(BOOKING, paid=Decimal(900), refunded=Decimal(150))], refunds)
    (row,) = rows(data)
    assert data.startswith(b"\xef\xbb\xbf")
    assert [row[key] for key in ("guest", "total", "refunded", "refunds_owed")] == [
        "สมศรี",
        "1800.50",
        "150.00",
        "50.00",
    ]
    assert "F-2 2027-06-01 50.00 owed" in row["refunds"]


@pytest.mark.parametrize("name", ["=1+1", "+66 Ada", "-2+3", "@SUM(A1)", "＝1+1", "'=1", "'t Hooft"])
def test_no_cell_runs_as_a_formula_and_import_reads_it_back(tmp_path, house, name):
    data = ledger_csv([replace(BOOKING, name=f"\t{name}", source=name, external_id=name)], [])
    assert not any(cell.startswith(tuple("=+-@＝\t")) for cell in rows(data)[0].values())
    (tmp_path / "ledger.csv").write_bytes(data)
    assert read_bookings(tmp_path / "ledger.csv", house).stays[0].name == name


@pytest.mark.parametrize(
    "text",
    [
        "![x](https://example.com/x.png)",
        "<img src=x>",
        "```\n# Staff\n[a](b)",
        "` [a](b) ``",
        "www.example.com",
    ],
)
def test_a_guests_text_stays_text(text):
    tokens = MarkdownIt().parse(conversation_markdown(text, text, [("guest", text, AT)]))
    inline = {child.type for token in tokens for child in token.children or ()}
    assert inline <= {"text", "code_inline", "strong_open", "strong_close"}
    assert [token.content for token in tokens if token.type in ("fence", "html_block")] == [text + "\n"]
