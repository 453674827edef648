from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, timedelta
from decimal import Decimal
from random import Random

import pytest

from guesthouse.desk.imports import import_bookings
from guesthouse.domain.errors import FileError
from guesthouse.domain.ledger import Booking
from guesthouse.domain.stay import Stay
from guesthouse.files.exports import ledger_csv
from guesthouse.store.database import Database
from guesthouse.store.ledger import Ledger
from tests.files.test_calendars import calendar


def june(first, last):
    return Stay(date(2027, 6, first), date(2027, 6, last))


def row(reference, name, room, first, last, total="", paid="", status="", guests=""):
    return (
        f"{reference},{name},{room},2027-06-{first:02},2027-06-{last:02},{total},{paid},{status},{guests}\n"
    )


def table(*rows):
    return "ref,guest,room,check_in,check_out,total,paid,status,guests\n" + "".join(rows)


def event(uid, first, last, summary="Reserved"):
    return f"UID:{uid}\nDTSTART:202706{first:02}\nDTEND:202706{last:02}\nSUMMARY:{summary}"


class Home:
    """A ledger with a clock that can be set, and files brought to it."""

    def __init__(self, folder, house):
        self.now = datetime(2027, 6, 1, 12, tzinfo=house.timezone)
        self.db = Database(folder / "desk.db", lambda: self.now)
        self.ledger, self.house, self.path = Ledger(self.db), house, folder / "file"

    def bring(self, text, **options):
        self.path.write_text(text, encoding="utf-8")
        return import_bookings(self.ledger, self.house, self.path, by="Owner", **options)

    def book(self, room, stay, **fields):
        booking = Booking("", "Sample Walk-in", room, stay, 1, "confirmed", Decimal(900))
        return self.ledger.bookings.add(replace(booking, **fields))

    def edit(self, booking, **fields):
        self.ledger.bookings.save(replace(self.ledger.bookings.get(booking.reference), **fields))

    def export(self):
        return ledger_csv(self.ledger.bookings.all(), self.ledger.refunds.all()).decode()

    @property
    def live(self):
        return [(b.room, b.stay) for b in self.ledger.bookings.all() if b.status != "cancelled"]


@pytest.fixture
def office(tmp_path, house):
    yield (office := Home(tmp_path, house))
    office.db.close()


def test_a_booking_keeps_its_reference_and_leaves_a_trail(office):
    office.bring(table(row("ZZ-501", "Ada", 4, 7, 9, 1700, 500), row("2", "Bo", 4, 9, 10)))
    ada, bo = office.ledger.bookings.all()
    assert (ada.reference, ada.total, ada.paid, ada.status) == ("ZZ-501", 1700, 500, "confirmed")
    assert (bo.reference[:3], bo.external_id, bo.total) == ("GH-", "2", 900)
    (entry,) = office.ledger.entries.about("ZZ-501")
    assert (entry.by, entry.guest, entry.undo) == ("Owner", None, None)


@pytest.mark.parametrize("reference", ["ZZ-501", ""])
def test_importing_again_writes_nothing_and_undoes_no_staff_work(office, reference):
    rows = [row(reference, "Ada", "double", 7, 9, 1800, 500), *[row("", "Bo", "twin", 7, 9)] * 2]
    ada, bo, _ = office.bring(table(*rows)).added
    office.edit(ada, paid=Decimal(1800), room="8", stay=june(7, 11))
    office.edit(bo, status="cancelled")
    version = office.db.version()
    assert len(office.bring(table(*reversed(rows))).unchanged) == 3
    assert office.db.version() == version


def test_a_dry_run_reports_the_same_and_keeps_nothing(office):
    text = table(row("", "Ada", 4, 7, 9))
    rehearsal = office.bring(text, dry_run=True)
    assert (office.live, office.ledger.entries.latest(1)) == ([], [])
    assert replace(rehearsal, dry_run=False) == office.bring(text)


def test_one_clash_stops_everything_and_each_is_named(office):
    taken = office.book("1", june(7, 9))
    with pytest.raises(FileError) as refused:
        office.bring(table(row("", "Ada", 1, 8, 10), row("", "Bo", 2, 7, 9), row("", "Cy", 2, 8, 9)))
    first, second = refused.value.problems
    assert "row 2" in first and taken.reference in first
    assert "row 4" in second and "row 3" in second
    assert office.live == [("1", june(7, 9))]


def test_a_hold_keeps_its_room_until_it_lapses(office):
    office.book("1", june(7, 9), status="held", held_until=office.now + timedelta(hours=1))
    with pytest.raises(FileError, match="clashes"):
        office.bring(table(row("", "Ada", 1, 7, 9)))
    office.now += timedelta(hours=2)
    assert office.bring(table(row("", "Ada", 1, 7, 9))).added


def test_rows_with_a_choice_leave_room_for_rows_with_none(office):
    rows = (
        row("", "Ada", "", 7, 9),
        row("", "Bo", "twin", 7, 9),
        row("", "Cy", 6, 8, 9),
        row("", "Di", "", 7, 9, guests=3),
    )
    assert [booking.room for booking in office.bring(table(*rows)).added] == ["1", "7", "6", "8"]


def test_a_party_that_fits_no_room_is_refused(office):
    with pytest.raises(FileError, match="no room sleeps 5"):
        office.bring(table(row("", "Ada", "", 7, 9, guests=5)))


def test_a_newer_spreadsheet_changes_what_it_lists_and_leaves_the_rest(office):
    office.bring(table(*(row(f"ZZ-50{n}", f"Guest {n}", n, 7, 9, 1800, 100) for n in (1, 2, 3))))
    report = office.bring(
        table(
            row("ZZ-501", "Guest 1", 2, 7, 10, 2700, 100),
            row("ZZ-502", "Guest 2", 2, 7, 9, 1800, 100, "No-show"),
        )
    )
    assert office.live == [("2", june(7, 10)), ("3", june(7, 9))]
    assert (report.changed[0].total, report.cancelled[0].reference) == (2700, "ZZ-502")
    assert "No refund was recorded" in report.notes[-1]


@pytest.mark.parametrize(("listed", "paid"), [(1800, 1800), (200, 1000)])
def test_a_payment_is_neither_counted_twice_nor_taken_away(office, listed, paid):
    (ada,) = office.bring(table(row("ZZ-501", "Ada", 4, 7, 9, 1800, 500))).added
    office.edit(ada, paid=Decimal(1000))
    office.bring(table(row("ZZ-501", "Ada", 4, 7, 9, 1800, listed)))
    assert office.ledger.bookings.get("ZZ-501").paid == paid


def test_a_row_with_no_reference_can_shift_its_dates(office):
    office.bring(table(row("", "Ada", 4, 7, 9)))
    (changed,) = office.bring(table(row("", "Ada", 4, 8, 11))).changed
    assert (office.live, changed.total) == ([("4", june(8, 11))], 2700)


def test_a_reused_reference_never_overwrites_another_guest(office):
    office.bring(table(row("1", "Ada", 4, 7, 9)))
    with pytest.raises(FileError, match="--source"):
        office.bring(table(row("1", "Bo", 4, 20, 22)))
    office.bring(table(row("1", "Bo", 4, 20, 22)), source="walk-ins")
    assert len(office.live) == 2


def test_a_booking_that_staff_typed_in_is_not_added_again(office):
    typed, text = office.book("2", june(7, 9)), table(row("", "sample walk-in", "double", 7, 9))
    assert not office.bring(text).added
    office.edit(typed, status="cancelled")
    assert not office.bring(text).added


def test_the_ledgers_own_export_changes_nothing(office):
    (ada,) = office.bring(original := table(row("ZZ-501", "Ada", 4, 7, 9, 1800, 500))).added
    office.bring(calendar(event("a", 7, 9)), room="5")
    office.edit(ada, paid=Decimal(1800), total=Decimal(2050), extras=Decimal(250), status="cancelled")
    office.ledger.refunds.add("ZZ-501", Decimal(300))
    office.book("1", june(7, 9), status="held", held_until=office.now + timedelta(hours=1))
    walk_in, exported = office.book("2", june(7, 9)), office.export()
    office.edit(walk_in, stay=june(7, 12))
    bookings = office.ledger.bookings.all()
    for text in (exported, original, exported):
        office.bring(text)
        assert office.ledger.bookings.all() == bookings


def test_money_already_refunded_cannot_be_refunded_again(office):
    office.bring("ref,from,to,paid,refunded\nZZ-501,2027-06-07,2027-06-09,1800,300")
    assert office.ledger.bookings.get("ZZ-501").refundable == 1500


def test_a_newer_calendar_swaps_and_cancels_its_own_stays(office):
    a, b, c = office.bring(calendar(event("a", 7, 9), event("b", 9, 12), event("c", 20, 22)), room="2").added
    report = office.bring(calendar(event("a", 9, 12), event("b", 7, 9), event("d", 20, 23)), room="2")
    assert report.changed == (replace(a, stay=b.stay), replace(b, stay=a.stay))
    assert report.cancelled == (replace(c, status="cancelled"),)
    assert office.live[-1] == ("2", june(20, 23))


def test_a_calendar_leaves_other_rooms_channels_and_the_desk_alone(office):
    office.book("2", june(3, 4))
    office.bring(calendar(event("a", 7, 9)), room="3")
    office.bring(calendar(event("a", 7, 9), maker="Another"), room="2")
    office.bring(calendar(event("b", 10, 12)), room="2", source="second listing")
    assert not office.bring(calendar(event("c", 20, 22)), room="2").cancelled
    assert len(office.live) == 5


@pytest.mark.parametrize("text", ["", "<html>Sign in</html>", calendar(), calendar(event("b", 20, 22))[:-15]])
def test_a_failed_download_cancels_nothing(office, text):
    office.bring(calendar(event("a", 7, 9)), room="2")
    with suppress(FileError):
        office.bring(text, room="2")
    assert office.live == [("2", june(7, 9))]


@pytest.mark.parametrize("begun", [[], [event("b", 10, 12)], [event("new", 10, 12)]])
def test_nights_that_pass_out_of_a_feed_stay_in_the_ledger(office, begun):
    office.bring(calendar(event("a", 3, 5), event("b", 8, 12), event("c", 20, 22)), room="2")
    office.now += timedelta(days=9)
    report = office.bring(calendar(*begun, event("c again", 20, 22)), room="2")
    assert report.added + report.changed + report.cancelled == ()


def test_a_stay_that_returns_to_a_feed_is_restored_unless_staff_cancelled_it(office):
    whole = calendar(event("a", 7, 9), event("b", 10, 12), event("c", 20, 22))
    office.edit(office.bring(whole, room="2").added[0], status="cancelled")
    office.bring(calendar(event("c", 20, 22)), room="2")
    office.bring(whole, room="2")
    assert office.live == [("2", june(10, 12)), ("2", june(20, 22))]


@pytest.mark.parametrize("order", [1, -1])
def test_a_channels_spreadsheet_and_calendar_make_one_booking(office, order):
    files = [
        (table(row("HMQQ12ZZ", "Ada", "double", 7, 9, 1800)), None),
        (calendar(event("a", 7, 9, "Reserved (HMQQ12ZZ)")), "3"),
    ]
    for text, room in files[::order] * 2:
        office.bring(text, room=room)
    (booking,) = office.ledger.bookings.all()
    assert (booking.name, booking.room, booking.total) == ("Ada", "3", 1800)


@pytest.mark.parametrize("seed", range(4))
def test_any_file_is_refused_whole_or_settles_in_one_import(office, seed):
    random, accepted = Random(seed), 0
    for _ in range(40):
        office.now += timedelta(hours=6)
        stays = [
            (n, first := random.randint(2, 26), first + random.randint(1, 3))
            for n in random.sample(range(6), 3)
        ]
        if random.random() < 0.5:
            text, room = calendar(*(event(*stay) for stay in stays)), random.choice("67")
        else:
            rooms, statuses = ["6", "twin", ""], ["", "", "cancelled"]
            rows = (
                row(
                    random.choice([n, ""]),
                    f"G{n}",
                    random.choice(rooms),
                    *days,
                    status=random.choice(statuses),
                )
                for n, *days in stays
            )
            text, room = table(*rows), None
        before = office.ledger.bookings.all()
        try:
            office.bring(text, room=room)
        except FileError:
            assert office.ledger.bookings.all() == before
            continue
        after, accepted = office.ledger.bookings.all(), accepted + 1
        office.bring(text, room=room)
        assert office.ledger.bookings.all() == after
    assert accepted > 5
