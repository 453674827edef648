import zipfile
from datetime import date, datetime
from decimal import Decimal

import pytest
from openpyxl import Workbook
from openpyxl.utils.datetime import CALENDAR_MAC_1904
from openpyxl.worksheet.formula import ArrayFormula

from guesthouse.domain.errors import FileError
from guesthouse.files.bookings.reader import read_bookings

HEADINGS = ["Booking ID", "Guest", "Room", "Arrival", "Departure", "Total"]
ROW = [7700000123, "Sample Ada", 4.0, datetime(2027, 6, 7, 14), date(2570, 6, 9), 1800.1 + 0.2]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "book.xlsx"


def save(path, **sheets):
    workbook = Workbook()
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "old" else "visible"
        for row in rows:
            sheet.append(row)
    workbook.save(path)


def test_typed_cells_need_no_guessing(path, house):
    save(path, june=[["June"], [], HEADINGS, ROW, ["Total", None, None, None, None, "=SUM(F4:F4)"]])
    (stay,) = read_bookings(path, house).stays
    assert (stay.reference, stay.rooms, stay.total) == ("7700000123", ("4",), Decimal("1800.30"))
    assert (stay.stay.check_in, stay.stay.check_out) == (date(2027, 6, 7), date(2027, 6, 9))


def test_every_visible_sheet_with_headings_is_read(path, house):
    save(
        path,
        costs=[["soap", 40]],
        a=[HEADINGS, ROW],
        b=[HEADINGS, [2, *ROW[1:]]],
        old=[HEADINGS, [3, *ROW[1:]]],
    )
    file = read_bookings(path, house)
    assert [stay.place for stay in file.stays] == ["sheet a, row 2", "sheet b, row 2"]
    assert file.skipped == ("sheet costs: no check-in and check-out headings",)


def test_a_workbook_may_count_its_days_from_1904(path, house):
    workbook = Workbook()
    workbook.epoch = CALENDAR_MAC_1904
    workbook.active.append(HEADINGS)
    workbook.active.append([*ROW[:3], date(2027, 6, 7), (date(2027, 6, 9) - date(1904, 1, 1)).days])
    workbook.save(path)
    (stay,) = read_bookings(path, house).stays
    assert (stay.stay.check_in, stay.stay.check_out) == (date(2027, 6, 7), date(2027, 6, 9))


@pytest.mark.parametrize("formula", ["=2*900", ArrayFormula("F2:F3", "=2*900")], ids=["plain", "array"])
def test_a_formula_with_no_value_is_not_an_empty_cell(path, house, formula):
    save(path, june=[HEADINGS, [*ROW[:5], formula]])
    with pytest.raises(FileError, match=r"row 2: Total is a formula.*F2"):
        read_bookings(path, house)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b" " * 21 * 1024 * 1024, "unpacks to"),
        (b"<row><c></c></row>" * 50_002, "50,000 rows"),
        (b"", "damaged"),
    ],
    ids=range(3),
)
def test_an_archive_is_refused_before_it_is_parsed(path, house, content, cause):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", content)
    with pytest.raises(FileError, match=cause):
        read_bookings(path, house)


def test_an_old_workbook_is_told_how_to_be_saved(path, house):
    path.write_bytes(b"\xd0\xcf\x11\xe0" + bytes(100))
    with pytest.raises(FileError, match=r"Save it as \.xlsx or CSV"):
        read_bookings(path, house)
