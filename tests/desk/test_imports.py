from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, timedelta
from decimal import Decimal
from random import Random

import pytest

from guesthouse.desk.importing.apply import import_bookings
from guesthouse.domain.errors import FileError
from guesthouse.domain.ledger import Booking, ChangeHold, NewRequest
from guesthouse.domain.stay import Stay
from guesthouse.files.exports import ledger_csv
from guesthouse.store.ledger import Ledger
from guesthouse.store.sqlite import SqliteDatabase
from guesthouse.store.threads import Threads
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
        self.db = SqliteDatabase(folder / "desk.db", lambda: self.now)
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
def home(tmp_path, house):
    yield (home := Home(tmp_path, house))
    home.db.close()


def test_a_booking_keeps_its_reference_and_leaves_a_trail(home):
    home.bring(table(row("ZZ-501", "Ada", 4, 7, 9, 1700, 500), row("2", "Bo", 4, 9, 10)))
    ada, bo = home.ledger.bookings.all()
    assert (ada.reference, ada.total, ada.paid, ada.status) == ("ZZ-501", 1700, 500, "confirmed")
    assert (bo.reference[:3], bo.external_id, bo.total) == ("GH-", "2", 900)
    (entry,) = home.ledger.entries.about("ZZ-501")
    assert (entry.by, entry.guest, entry.undo) == ("Owner", None, None)


@pytest.mark.parametrize("reference", ["ZZ-501", ""])
def test_importing_again_writes_nothing_and_undoes_no_staff_work(home, reference):
    rows = [row(reference, "Ada", "double", 7, 9, 1800, 500), *[row("", "Bo", "twin", 7, 9)] * 2]
    ada, bo, _ = home.bring(table(*rows)).added
    home.edit(ada, paid=Decimal(1800), room="8", stay=june(7, 11))
    home.edit(bo, status="cancelled")
    version = home.db.version()
    assert len(home.bring(table(*reversed(rows))).unchanged) == 3
    assert home.db.version() == version


def test_a_dry_run_reports_the_same_and_keeps_nothing(home):
    text = table(row("", "Ada", 4, 7, 9))
    rehearsal = home.bring(text, dry_run=True)
    assert (home.live, home.ledger.entries.latest(1)) == ([], [])
    assert replace(rehearsal, dry_run=False) == home.bring(text)


def test_one_clash_stops_everything_and_each_is_named(home):
    taken = home.book("1", june(7, 9))
    with pytest.raises(FileError) as refused:
        home.bring(table(row("", "Ada", 1, 8, 10), row("", "Bo", 2, 7, 9), row("", "Cy", 2, 8, 9)))
    first, second = refused.value.problems
    assert "row 2" in first and taken.reference in first
    assert "row 4" in second and "row 3" in second
    assert home.live == [("1", june(7, 9))]


def test_a_hold_keeps_its_room_until_it_lapses(home):
    home.book("1", june(7, 9), status="held", held_until=home.now + timedelta(hours=1))
    with pytest.raises(FileError, match="clashes"):
        home.bring(table(row("", "Ada", 1, 7, 9)))
    home.now += timedelta(hours=2)
    assert home.bring(table(row("", "Ada", 1, 7, 9))).added


def test_rows_with_a_choice_leave_room_for_rows_with_none(home):
    rows = (
        row("", "Ada", "", 7, 9),
        row("", "Bo", "twin", 7, 9),
        row("", "Cy", 6, 8, 9),
        row("", "Di", "", 7, 9, guests=3),
    )
    assert [booking.room for booking in home.bring(table(*rows)).added] == ["1", "7", "6", "8"]


def test_a_party_that_fits_no_room_is_refused(home):
    with pytest.raises(FileError, match="no room sleeps 5"):
        home.bring(table(row("", "Ada", "", 7, 9, guests=5)))


def test_a_newer_spreadsheet_changes_what_it_lists_and_leaves_the_rest(home):
    home.bring(table(*(row(f"ZZ-50{n}", f"Guest {n}", n, 7, 9, 1800, 100) for n in (1, 2, 3))))
    report = home.bring(
        table(
            row("ZZ-501", "Guest 1", 2, 7, 10, 2700, 100),
            row("ZZ-502", "Guest 2", 2, 7, 9, 1800, 100, "No-show"),
        )
    )
    assert home.live == [("2", june(7, 10)), ("3", june(7, 9))]
    assert (report.changed[0].total, report.cancelled[0].reference) == (2700, "ZZ-502")
    assert "No refund was recorded" in report.notes[-1]


@pytest.mark.parametrize(("listed", "paid"), [(1800, 1800), (200, 1000)])
def test_a_payment_is_neither_counted_twice_nor_taken_away(home, listed, paid):
    (ada,) = home.bring(table(row("ZZ-501", "Ada", 4, 7, 9, 1800, 500))).added
    home.edit(ada, paid=Decimal(1000))
    home.bring(table(row("ZZ-501", "Ada", 4, 7, 9, 1800, listed)))
    assert home.ledger.bookings.get("ZZ-501").paid == paid


def test_a_row_with_no_reference_can_shift_its_dates(home):
    home.bring(table(row("", "Ada", 4, 7, 9)))
    (changed,) = home.bring(table(row("", "Ada", 4, 8, 11))).changed
    assert (home.live, changed.total) == ([("4", june(8, 11))], 2700)


def test_a_reused_reference_never_overwrites_another_guest(home):
    home.bring(table(row("1", "Ada", 4, 7, 9)))
    with pytest.raises(FileError, match="--source"):
        home.bring(table(row("1", "Bo", 4, 20, 22)))
    home.bring(table(row("1", "Bo", 4, 20, 22)), source="walk-ins")
    assert len(home.live) == 2


def test_a_booking_that_staff_typed_in_is_not_added_again(home):
    typed, text = home.book("2", june(7, 9)), table(row("", "sample walk-in", "double", 7, 9))
    assert not home.bring(text).added
    home.edit(typed, status="cancelled")
    assert not home.bring(text).added


def test_the_ledgers_own_export_changes_nothing(home):
    (ada,) = home.bring(original := table(row("ZZ-501", "Ada", 4, 7, 9, 1800, 500))).added
    home.bring(calendar(event("a", 7, 9)), room="5")
    home.edit(ada, paid=Decimal(1800), total=Decimal(2050), extras=Decimal(250), status="cancelled")
    home.ledger.refunds.add("ZZ-501", Decimal(300))
    home.book("1", june(7, 9), status="held", held_until=home.now + timedelta(hours=1))
    walk_in, exported = home.book("2", june(7, 9)), home.export()
    home.edit(walk_in, stay=june(7, 12))
    bookings = home.ledger.bookings.all()
    for text in (exported, original, exported):
        home.bring(text)
        assert home.ledger.bookings.all() == bookings


def test_money_already_refunded_cannot_be_refunded_again(home):
    home.bring("ref,from,to,paid,refunded\nZZ-501,2027-06-07,2027-06-09,1800,300")
    assert home.ledger.bookings.get("ZZ-501").refundable == 1500


def test_a_newer_calendar_swaps_and_cancels_its_own_stays(home):
    first = calendar(event("a", 7, 9, "Ada"), event("b", 9, 12, "Bo"), event("c", 20, 22))
    a, b, c = home.bring(first, room="2").added
    report = home.bring(
        calendar(event("a", 9, 12, "Ada"), event("b", 7, 9, "Bo"), event("d", 20, 23)), room="2"
    )
    assert report.changed == (replace(a, stay=b.stay), replace(b, stay=a.stay))
    assert report.cancelled == (replace(c, status="cancelled"),)
    assert home.live[-1] == ("2", june(20, 23))


def test_a_calendar_leaves_other_rooms_channels_and_the_desk_alone(home):
    home.book("2", june(3, 4))
    home.bring(calendar(event("a", 7, 9)), room="3")
    home.bring(calendar(event("a", 7, 9), maker="Another"), room="2")
    home.bring(calendar(event("b", 10, 12)), room="2", source="second listing")
    assert not home.bring(calendar(event("c", 20, 22)), room="2").cancelled
    assert len(home.live) == 5


@pytest.mark.parametrize("text", ["", "<html>Sign in</html>", calendar(), calendar(event("b", 20, 22))[:-15]])
def test_a_failed_download_cancels_nothing(home, text):
    home.bring(calendar(event("a", 7, 9)), room="2")
    with suppress(FileError):
        home.bring(text, room="2")
    assert home.live == [("2", june(7, 9))]


@pytest.mark.parametrize("begun", [[], [event("b", 10, 12)], [event("new", 10, 12)]])
def test_nights_that_pass_out_of_a_feed_stay_in_the_ledger(home, begun):
    home.bring(calendar(event("a", 3, 5), event("b", 8, 12), event("c", 20, 22)), room="2")
    home.now += timedelta(days=9)
    report = home.bring(calendar(*begun, event("c again", 20, 22)), room="2")
    assert report.added + report.changed + report.cancelled == ()


def test_a_stay_that_returns_to_a_feed_is_restored_unless_staff_cancelled_it(home):
    whole = calendar(event("a", 7, 9), event("b", 10, 12), event("c", 20, 22))
    home.edit(home.bring(whole, room="2").added[0], status="cancelled")
    home.bring(calendar(event("c", 20, 22)), room="2")
    home.bring(whole, room="2")
    assert home.live == [("2", june(10, 12)), ("2", june(20, 22))]


@pytest.mark.parametrize("order", [1, -1])
def test_a_channels_spreadsheet_and_calendar_make_one_booking(home, order):
    files = [
        (table(row("HMQQ12ZZ", "Ada", "double", 7, 9, 1800)), None),
        (calendar(event("a", 7, 9, "Reserved (HMQQ12ZZ)")), "3"),
    ]
    for text, room in files[::order] * 2:
        home.bring(text, room=room)
    (booking,) = home.ledger.bookings.all()
    assert (booking.name, booking.room, booking.total) == ("Ada", "3", 1800)


@pytest.mark.parametrize("seed", range(4))
def test_any_file_is_refused_whole_or_settles_in_one_import(home, seed):
    random, accepted, summaries = Random(seed), 0, ["Reserved", "Reserved", "Blocked", "Closed"]
    for _ in range(40):
        home.now += timedelta(hours=6)
        stays = [
            (n, first := random.randint(2, 26), first + random.randint(1, 3))
            for n in random.sample(range(6), 3)
        ]
        if random.random() < 0.5:
            text, room = (
                calendar(*(event(*stay, random.choice(summaries)) for stay in stays)),
                random.choice("67"),
            )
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
        before = home.ledger.bookings.all()
        try:
            home.bring(text, room=room)
        except FileError:
            assert home.ledger.bookings.all() == before
            continue
        after, accepted = home.ledger.bookings.all(), accepted + 1
        home.bring(text, room=room)
        assert home.ledger.bookings.all() == after
    assert accepted > 5


@pytest.mark.parametrize("uids", [("1@feed", "2@feed"), ("first", "second")])
@pytest.mark.parametrize("names", [("Ada", "Bo"), ("Reserved", "Reserved")])
def test_a_payment_stays_with_its_guest_when_uids_are_renumbered(home, uids, names):
    ada, bo = home.bring(
        calendar(event(uids[0], 7, 9, names[0]), event(uids[1], 20, 22, names[1])), room="2"
    ).added
    home.edit(ada, paid=Decimal(500))
    for _ in range(2):
        home.bring(calendar(event(uids[0], 20, 22, names[1])), room="2")
        assert home.ledger.bookings.all() == [replace(ada, paid=500, status="cancelled"), bo]


@pytest.mark.parametrize(("name", "paid"), [("Bo Sample", 0), ("Ada Sample", 500)])
def test_a_uid_carries_a_payment_to_a_fuller_name_but_not_to_another(home, name, paid):
    home.edit(home.bring(calendar(event("a", 7, 9, "Ada")), room="2").added[0], paid=Decimal(500))
    home.bring(calendar(event("a", 7, 9, name)), room="2")
    assert [(b.name, b.paid) for b in home.ledger.bookings.during(june(7, 9))] == [(name, paid)]


def test_a_block_takes_only_free_nights_and_rolls_on_as_one_booking(home):
    home.book("2", june(10, 12))
    assert home.bring(calendar(event("x", 8, 20, "Not available")), room="2").skipped
    report = home.bring(calendar(event("y", 9, 21, "Not available")), room="2")
    assert report.added + report.cancelled == ()
    assert home.live == [("2", june(10, 12)), ("2", june(9, 10)), ("2", june(12, 21))]


def test_a_block_gives_way_to_another_channels_guest_and_regrows(home):
    blocked = calendar(event("x", 8, 20, "Not available"))
    home.bring(blocked, room="2")
    (guest,) = home.bring(calendar(event("a", 10, 12), maker="Another"), room="2").added
    assert [stay for _, stay in home.live] == [june(8, 10), june(12, 20), june(10, 12)]
    home.edit(guest, status="cancelled")
    home.bring(blocked, room="2")
    assert home.live == [("2", june(8, 20))]


@pytest.mark.parametrize("status", ["cancellation requested", "Waitlist"])
def test_an_unknown_status_keeps_its_room_and_is_reported(home, status):
    report = home.bring(table(row("", "Ada", 4, 7, 9, 1800, status=status)))
    assert home.live == [("4", june(7, 9))]
    assert f'row 2: "{status}" is not a status' in report.notes[0]


def test_a_request_and_a_block_keep_rooms_but_an_inquiry_and_a_cancelled_row_need_none(home):
    statuses = {1: "Request", 2: "Black", 3: "Inquiry", 99: "Cancelled"}
    rows = (f"{n},Guest {n},{n},2027-06-07,2027-06-09,700,{status}\n" for n, status in statuses.items())
    report = home.bring("Res No,Guest,Unit,Arrival,Departure,Net Amount,Res Status\n" + "".join(rows))
    assert [(b.external_id, b.name, b.total) for b in report.added] == [("1", "Guest 1", 700), ("2", "", 700)]
    assert len(report.skipped) == 2


@pytest.mark.parametrize(("types", "added"), [(("Reservation", "Adjustment"), 1), (("Agent", "Direct"), 2)])
def test_only_a_statements_reservations_are_stays(home, types, added):
    rows = (f"{kind},Ada,2027-06-07,2027-06-09,{100 * n}\n" for n, kind in enumerate(types, 1))
    assert len(home.bring("Type,Guest,From,To,Amount\n" + "".join(rows)).added) == added


def test_the_booker_stands_in_for_a_guest_with_no_name(home):
    text = "Booked by,Guest name,From,To\nAda,,2027-06-07,2027-06-09\nAda,Bo,2027-06-07,2027-06-09"
    assert [booking.name for booking in home.bring(text).added] == ["Ada", "Bo"]


def test_a_party_in_a_dorm_gets_a_bed_each_and_nobody_gets_one_unasked(home):
    beds = [
        replace(home.house.rooms[0], number=f"D{n}", kind="dorm", name={}, sleeps=1, shared=True)
        for n in range(4)
    ]
    home.house = replace(home.house, rooms=(*beds, *home.house.rooms))
    added = home.bring(
        table(row("", "Ada", "dorm", 7, 9, 1500, guests=3), row("", "Bo", "", 7, 9, 900))
    ).added
    assert [(b.room, b.total) for b in added] == [("D0", 500), ("D1", 500), ("D2", 500), ("1", 900)]


def test_the_nights_that_a_waiting_change_holds_are_taken(home):
    ada, guest = home.book("2", june(7, 9)), Threads(home.db).guests.add("Sample Ada")
    request = home.ledger.requests.add(
        guest.id, NewRequest("change", "", {}, Decimal(0), ""), [ada.reference]
    )
    hold = ChangeHold(
        request=request.id,
        booking=ada.reference,
        room="2",
        stay=june(7, 12),
        held_until=home.now + timedelta(1),
    )
    home.ledger.bookings.change_holds.add(hold)
    assert not home.bring(calendar(event("echo", 7, 12, "Not available")), room="2").added
    with pytest.raises(FileError, match=f"clashes with {ada.reference}"):
        home.bring(calendar(event("a", 10, 12)), room="2")


def test_a_block_fits_around_a_guest_who_has_arrived_and_left_the_feed(home):
    home.bring(calendar(event("a", 2, 7, "Ada")), room="2")
    home.now += timedelta(days=4)
    home.bring(calendar(event("a", 5, 9, "Not available")), room="2")
    assert home.live == [("2", june(2, 7)), ("2", june(7, 9))]
