from datetime import date
from decimal import Decimal

import pytest

from guesthouse.domain.errors import FileError
from guesthouse.domain.stay import Stay
from guesthouse.files.bookings.reader import read_bookings

JUNE = Stay(date(2027, 6, 14), date(2027, 6, 17))
ROW = {"guest": "Sample Ada", "room": "4", "check_in": "2027-06-14", "check_out": "2027-06-17"}
CLEAN = "ref,guest,room,check_in,check_out,total\nZ-1,Sample Ada,4,2027-06-14,2027-06-17,2750\n"


@pytest.fixture
def read(tmp_path, house):
    def read(text, encoding="utf-8", **options):
        (tmp_path / "list.csv").write_bytes(text.encode(encoding))
        return read_bookings(tmp_path / "list.csv", house, **options)

    return read


@pytest.fixture
def row(read):
    def row(**cells):
        cells = ROW | cells
        return read("\t".join(cells) + "\n" + "\t".join(cells.values())).stays

    return row


@pytest.mark.parametrize(
    "text",
    [
        "sep=;\r\nTOTAL;Departure;Arrival;Room No.;Guest Name;Booking ID\r\n"
        "2750;17.6.2027;14.6.2027;4;Sample Ada;Z-1",
        "Summer, by month, all rooms\n\nFrom,1 June,To,30 June\n"
        + CLEAN
        + ",,,,,\nTotal,,,,,2750\nPrinted 2027\n",
        "订单号|姓名|房号|入住日期|退房日期|总价（泰铢）\n"
        "Z-1|Sample Ada|4号房|2027年6月14日|2027年6月17日|2750\n合计|||||2750",
        "Ref, First name, Surname, ห้อง / Room, In, Nights, Price THB\n"
        '="Z-1", Sample, Ada, 04, 14/6/27, 3, "2,750"',
        CLEAN + CLEAN,
    ],
)
def test_other_layouts_give_the_same_booking(read, text):
    (stay,) = read(text).stays
    assert (stay.reference, stay.name, stay.rooms, stay.stay, stay.total) == (
        "Z-1",
        "Sample Ada",
        ("4",),
        JUNE,
        2750,
    )


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("สมศรี", "cp874"),
        ("มานะ ใจดี", "cp874"),
        ("Zoë Weiß", "cp1252"),
        ("José Muñoz", "cp1252"),
        ("Françoise Hélène", "cp1252"),
        ("Noël à Paris", "cp1252"),
        ("张伟", "gbk"),
        ("刘洋", "gbk"),
        ("李小龙", "gbk"),
        ("Ольга Петрова", "cp1251"),
        ("สมศรี", "utf-16"),
        ("Zoë", "utf-16-le"),
    ],
)
def test_one_name_is_enough_to_find_the_encoding(read, name, encoding):
    assert read(CLEAN.replace("Sample Ada", name), encoding).stays[0].name == name


def test_a_named_encoding_is_used_and_a_wrong_one_is_refused(tmp_path, house):
    (path := tmp_path / "list.csv").write_bytes(CLEAN.replace("Sample Ada", "Łukasz Dvořák").encode("cp1250"))
    assert read_bookings(path, house, encoding="cp1250").stays[0].name == "Łukasz Dvořák"
    with pytest.raises(FileError, match="is not text in utf-8"):
        read_bookings(path, house, encoding="utf-8")
    with pytest.raises(FileError, match="'thai-ish' is not an encoding"):
        read_bookings(path, house, encoding="thai-ish")


def test_damaged_utf8_is_refused_and_not_garbled(tmp_path, house):
    (path := tmp_path / "list.csv").write_bytes(CLEAN.replace("Sample Ada", "มานะ ใจดี").encode() + b"\xe9")
    with pytest.raises(FileError, match="Save it again as UTF-8"):
        read_bookings(path, house)


def test_a_lone_baht_sign_is_read_as_thai(read):
    assert read(CLEAN.replace("2750", "฿2750"), "cp874").stays[0].total == 2750


@pytest.mark.parametrize(
    "written",
    [
        "14/06/2027",
        "6/14/27",
        "14-Jun-27",
        "Mon, June 14th, 2027",
        "2027/6/14",
        "20270614",
        "46552",
        "2027-06-14 14:00:00",
        "6/14/2027 2:00 PM",
        "2027-06-13T18:00:00Z",
        "14 มิ.ย. 70",
        "14มิ.ย.2570",
        "วันจันทร์ที่ 14 มิถุนายน พ.ศ. 2570",
        "๑๔/๖/๒๕๗๐",
        "2570-06-14",
        "14. Jun. 2027",
        "２０２７－０６－１４",
    ],
)
def test_spellings_of_a_date(row, written):
    assert row(check_in=written)[0].stay == JUNE


def test_a_buddhist_leap_day_exists(row):
    assert row(check_in="29/2/2571", check_out="1/3/2571")[0].stay.check_in == date(2028, 2, 29)


@pytest.mark.parametrize(
    ("written", "amount"),
    [
        *(
            (text, "2750")
            for text in ("2,750", "฿ 2,750.00", "2750 บาท", "THB2750", "2,750.-", "2.750E+03", "๒๗๕๐")
        ),
        *((text, "2750.5") for text in ("2.750,50", "2 750,5", "2'750.50", "2750.4999999999")),
        ("1.234.567", "1234567"),
    ],
)
def test_spellings_of_an_amount(row, written, amount):
    assert row(total=written)[0].total == Decimal(amount)


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ({"total": "2.750"}, "Write 2750 or 2.75"),
        ({"total": "2,750", "paid": "10,5"}, "decimal mark"),
        ({"total": "$80"}, "not THB"),
        ({"total": "80", "currency": "EUR"}, "not THB"),
        ({"total (USD)": "80"}, "not THB"),
        ({"total": "-900"}, "0 or more"),
        ({"total": "(900)"}, "0 or more"),
        ({"total": "2k"}, "not a plain amount"),
        ({"paid": "#N/A"}, "formula"),
        ({"check_in": "31/6/2027"}, "not a date"),
        ({"check_in": "14 June"}, "not a date"),
        ({"check_in": "14/6/1970"}, "year 1970"),
        ({"check_in": "", "check_out": ""}, "no check-in"),
        ({"check_out": "2027-06-14"}, "no night"),
        ({"nights": "2"}, "is 3 nights"),
        ({"room": "9"}, "not in this house"),
        ({"room": "2 x double"}, "not in this house"),
        ({"room": "", "listing": "Quiet loft"}, "--room"),
        ({"guests": "2.5"}, "whole number"),
        ({"reference": "4.41E+09"}, "shortened"),
    ],
)
def test_what_cannot_be_read_for_certain_is_refused(row, cells, cause):
    with pytest.raises(FileError) as refused:
        row(**cells)
    assert cause in str(refused.value)


def test_every_bad_row_is_named(read):
    with pytest.raises(FileError) as refused:
        read(
            CLEAN + "\nZ-2,Bo,44,2027-06-14,2027-06-17,1\n"
            "Z-3,Cy,5,2027-06-14,2027-06-17,2,750\nZ-1,Di,5,2027-08-01,2027-08-02,1"
        )
    assert sorted(problem.split(":")[0] for problem in refused.value.problems) == [
        f"list.csv, row {n}" for n in (4, 5, 6)
    ]


def test_an_open_quote_does_not_swallow_the_rows_below(read):
    with pytest.raises(FileError, match="line 2: a quotation mark"):
        read(CLEAN.replace("Sample", '"Sample') + "Z-2,Bo,5,2027-06-14,2027-06-17,1\n")


def test_dates_that_read_both_ways_need_the_flag(read):
    text = "guest,from,to\nAda,6/7/2027,9/7/2027\n"
    with pytest.raises(FileError, match="--day-first or --month-first"):
        read(text)
    assert read(text, day_first=True).stays[0].stay.check_in == date(2027, 7, 6)
    assert read(text, day_first=False).stays[0].stay.check_in == date(2027, 6, 7)


@pytest.mark.parametrize(
    ("rows", "month"),
    [
        ("6/7/2027,6/9/2027,2", 6),
        ("6/7/2027,9/7/2027,\n13/7/2027,14/7/2027,", 7),
        ("6/7/2570,9/7/2570,", 7),
        ("12/6/2027,1/7/2027,", 6),
    ],
)
def test_the_file_itself_can_settle_the_order(read, rows, month):
    assert read("from,to,nights\n" + rows).stays[0].stay.check_in.month == month


def test_a_file_that_mixes_both_orders_is_refused(read):
    with pytest.raises(FileError, match=r"row 3: .*when the day comes first"):
        read("from,to\n13/7/2027,14/7/2027\n7/20/2027,7/21/2027")


@pytest.mark.parametrize(
    ("written", "rooms"),
    [
        ("Room 6", "6"),
        ("ห้อง ๖", "6"),
        ("Twin 7", "7"),
        ("Superior Twin Room", "67"),
        ("家庭房", "8"),
        ("-", ""),
    ],
)
def test_a_room_is_named_by_number_or_by_kind(row, written, rooms):
    assert row(room=written)[0].rooms == tuple(rooms)


def test_a_row_for_several_rooms_shares_out_every_satang(row):
    stays = row(room="1, 2 & 8", total="1000", guests="7")
    assert [(s.rooms, s.guests) for s in stays] == [(("1",), 3), (("2",), 2), (("8",), 2)]
    assert sum(stay.total for stay in stays) == 1000
    assert len({stay.key for stay in stays}) == 3


@pytest.mark.parametrize(
    ("cells", "paid"),
    [
        ({"paid": "yes"}, 2700),
        ({"status": "Paid"}, 2700),
        ({"balance": "700"}, 2000),
        ({"payment": "card"}, None),
    ],
)
def test_payment_is_recorded_only_where_the_file_gives_it(row, cells, paid):
    assert row(rate="900", **cells)[0].paid == paid


def test_card_columns_are_never_read(read):
    card = "4111111111111111"
    file = read(f"Card number,Guest (card),Name on card,from,to\n{card},{card},{card},2027-06-14,2027-06-17")
    assert len(file.stays) == 1
    assert card not in repr(file)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", "is empty"),
        ("<!doctype html><title>502</title>", "web page"),
        ("a,b\n1,2", "no row of headings"),
        ("from,to\n" + "x,y\n" * 50_001, "50,000 rows"),
        ("x" * (20 * 1024 * 1024 + 1), "20 MB"),
    ],
    ids=range(5),
)
def test_a_file_that_is_no_list_of_bookings_is_refused(read, text, cause):
    with pytest.raises(FileError, match=cause):
        read(text)


@pytest.mark.parametrize(
    ("headings", "lack"),
    [("Arrive;Gone", "none for check-out"), ("Here;Leave", "no heading for check-in"), ("Here,Gone", " or ")],
)
def test_missing_headings_are_named_beside_those_seen(read, headings, lack):
    with pytest.raises(FileError, match=f"{lack}.*seen: {headings.replace(',', ', ').replace(';', ', ')}"):
        read(f"{headings}\n2027-06-14;2027-06-17")


@pytest.mark.parametrize("remark", ["CANCELLED", "card 4111, no-show", "ลูกค้ายกเลิกแล้ว"])
def test_a_cancellation_in_an_unread_column_is_pointed_out_by_its_row(read, remark):
    rows = f"4;2027-06-14;2027-06-17;avoid stairs, free cancellation\n5;2027-06-14;2027-06-17;{remark}"
    file = read(f"Room;Arrive;Leave;Notes\n{rows}")
    (note,) = (note for note in file.notes if "counts as confirmed" in note)
    assert note.startswith("row 3") and "Notes" in note and "4111" not in note
    assert [stay.cancelled for stay in file.stays] == [False, False]
