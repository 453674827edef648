from datetime import date

import pytest

from guesthouse.domain.errors import DeskError, FileError
from guesthouse.domain.stay import Stay
from guesthouse.files.bookings.reader import read_bookings

DATES = "DTSTART;VALUE=DATE:20270614\nDTEND;VALUE=DATE:20270617"


def calendar(*events, maker="Sample Channel"):
    body = "".join(f"BEGIN:VEVENT\n{event}\nEND:VEVENT\n" for event in events)
    return f"BEGIN:VCALENDAR\nVERSION:2.0\nPRODID:-//{maker}//Feed//EN\n{body}END:VCALENDAR\n"


@pytest.fixture
def read(tmp_path, house):
    def read(text, room="2"):
        (tmp_path / "download").write_text(text, encoding="utf-8")
        return read_bookings(tmp_path / "download", house, room=room)

    return read


@pytest.mark.parametrize(
    ("lines", "last"),
    [
        (DATES, 17),
        ("DTSTART:20270614\nDURATION:P3D", 17),
        ("DTSTART;VALUE=DATE:20270614", 15),
        ("DTSTART:20270613T180000Z\nDTEND:20270617T040000Z", 17),
        ("DTSTART;TZID=Asia/Bangkok:20270614T140000\nDTEND;TZID=Asia/Bangkok:20270617T110000", 17),
    ],
)
def test_an_event_takes_the_nights_at_the_house(read, lines, last):
    assert read(calendar(lines)).stays[0].stay == Stay(date(2027, 6, 14), date(2027, 6, last))


@pytest.mark.parametrize(
    ("lines", "name", "reference"),
    [
        ("SUMMARY:Reserved - Sample Ada", "Sample Ada", None),
        ("SUMMARY:Blocked: new roof", "", None),
        ("SUMMARY:Sample Ada (HMQQ12ZZ)", "Sample Ada", "HMQQ12ZZ"),
        (
            "SUMMARY:Reserved\nDESCRIPTION:https://example.com/reservations/details/HM\n QQ12ZZ\\nx",
            "",
            "HMQQ12ZZ",
        ),
    ],
)
def test_a_summary_gives_a_name_only_where_it_has_one(read, lines, name, reference):
    (stay,) = read(calendar(f"{DATES}\n{lines}")).stays
    assert (stay.name, stay.reference, stay.total) == (name, reference, None)


@pytest.mark.parametrize(
    "lines",
    [
        "DTSTART:20270614T100000\nDTEND:20270614T110000",
        "DTSTART:20270614T150000\nDTEND:20270614T150000",
        "DTSTART:20270614T100000",
        f"{DATES}\nTRANSP:TRANSPARENT\nRRULE:FREQ=WEEKLY",
    ],
)
def test_an_appointment_a_marker_or_a_note_takes_no_night(read, lines):
    file = read(calendar(lines))
    assert (file.stays, len(file.skipped)) == ((), 1)


def test_events_that_share_a_uid_are_all_kept(read):
    assert len(read(calendar(f"UID:x\n{DATES}", "UID:x\nDTSTART:20270701")).stays) == 2


def test_a_channel_is_the_same_source_after_its_upgrade(read):
    assert read(calendar(maker="Stays 1.9")).source == read(calendar(maker="Stays 2.0.1")).source


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (calendar(DATES)[:-20], "cut short"),
        (calendar(DATES).replace("END:VEVENT\n", ""), "damaged"),
        (calendar(DATES, "DTSTART:soon"), "event 2: has no start"),
        (calendar("DTSTART:20270614\nDTEND:20270631"), "event 1: has no start and end"),
        (calendar("DTSTART:20270614\nDTEND 20270620"), "event 1"),
        (calendar("DTSTART:20270614\nDTEND:20270601"), "before it starts"),
        (calendar(f"{DATES}\nRRULE:FREQ=WEEKLY"), "repeats"),
    ],
    ids=range(7),
)
def test_a_calendar_that_cannot_be_read_whole_is_refused(read, text, cause):
    with pytest.raises(FileError, match=cause):
        read(text)


@pytest.mark.parametrize(("room", "cause"), [(None, "Pass --room"), ("12", "no room")])
def test_a_calendar_needs_one_of_the_houses_rooms(read, room, cause):
    with pytest.raises(DeskError, match=cause):
        read(calendar(DATES), room)


@pytest.mark.parametrize("order", [1, -1])
def test_the_highest_sequence_of_an_event_wins(read, order):
    versions = [f"UID:x\n{DATES}\nSEQUENCE:9\nSTATUS:CANCELLED", "UID:x\nDTSTART:20270701\nSEQUENCE:10"]
    (stay,) = read(calendar(*versions[::order])).stays
    assert (stay.stay.check_in, stay.cancelled) == (date(2027, 7, 1), False)


def test_a_line_after_the_end_is_no_fault_but_half_a_second_calendar_is(read):
    assert len(read(calendar(DATES) + "<!-- 3 ms -->\n").stays) == 1
    with pytest.raises(FileError, match="cut short"):
        read(calendar(DATES) + calendar(DATES)[:-20])


def test_a_fold_inside_a_letter_leaves_the_name_whole(tmp_path, house):
    data = calendar(f"{DATES}\nSUMMARY:มาลี ตัวอย่าง").encode()
    inside = data.index("ล".encode()) + 1
    (path := tmp_path / "download").write_bytes(data[:inside] + b"\r\n " + data[inside:])
    assert read_bookings(path, house, room="2").stays[0].name == "มาลี ตัวอย่าง"
