import csv
import io

import pytest

from tests.conftest import ANNA

BOOK = ("book", "Bo Lind", "--room", "1", "--check-in", "2027-03-10", "--check-out", "2027-03-12")
ROWS = "reference,guest,room,check_in,check_out,total,paid\nWEB-204,Bo Lind,1,{},{},900,450.5\n"


@pytest.fixture
def own(cli):
    cli.text("init")


@pytest.fixture
def sheet(tmp_path):
    def write(text):
        (tmp_path / "bookings.csv").write_text(text, encoding="utf-8")
        return tmp_path / "bookings.csv"

    return write


def test_the_ledger_has_the_promised_keys_and_whole_amounts_are_integers(cli):
    assert cli.json("ledger")["bookings"][0] == {
        **{"phone": "", "arrival": "", "source": "desk", "notes": ""},
        **{"reference": "GH-1041", "guest": ANNA, "room": "3", "status": "confirmed", "lapsed": False},
        **{"check_in": "2027-03-09", "check_out": "2027-03-12", "guests": 2},
        **{"total": 2700, "paid": 2700, "refunded": 0},
    }
    assert '"total": 2700,' in cli.text("ledger", "--json")


def test_a_booking_is_added_paid_cancelled_and_its_refund_paid_out(cli, own):
    added = cli.json(*BOOK, "--guests", "2", "--paid", "500")
    reference = added["reference"]
    assert (added["total"], added["paid"], added["guests"]) == (1800, 500, 2)
    assert cli.json("today")["arrivals"] == [added]
    assert cli.json("pay", reference, "1,300")["paid"] == 1800
    assert cli.json("pay", reference, "-0.25")["paid"] == 1799.75
    assert "At most" in cli.refusal("cancel", reference, "--refund", "1800")
    assert cli.json("cancel", reference, "--refund", "900")["status"] == "cancelled"
    assert "F-1" in cli.text("today").partition("Refunds owed")[2]
    assert cli.json("refunded", "F-1", "--by", "Noi", "--note", "Cash")["status"] == "paid"
    assert "already paid" in cli.refusal("refunded", "F-1")
    (last,) = cli.json("trail", "--limit", "1")
    assert (last["by"], last["note"], last["at"]) == ("Noi", "Cash", "2027-03-10T15:00:00+07:00")
    assert "Cash" in cli.text("trail")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--total 100 --paid 101", "left to pay"),
        ("--room 99", "no room"),
        ("--check-in 10/3/2027", "not a date"),
        ("--check-in 27-03-10", "not a date"),
        ("--check-out 2027-02-30", "not a date"),
        ("--check-out 2027-03-10", "after check-in"),
        ("--guests 3", "sleeps"),
        ("--total -1", "not an amount"),
    ],
)
def test_a_refused_booking_leaves_nothing(cli, own, flags, cause):
    assert cause in cli.refusal(*BOOK, *flags.split())
    assert cli.json("ledger")["bookings"] == [] == cli.json("trail")


def test_a_room_cannot_be_booked_twice(cli):
    assert cli.json(*BOOK, "--check-in", "2570-03-10")["check_in"] == "2027-03-10"
    assert "is taken" in cli.refusal(*BOOK)


@pytest.mark.parametrize("arguments", ["pay X-1 5", "cancel X-1", "link X-1 Bo", "refunded X-1"])
def test_an_unknown_booking_or_refund_is_refused(cli, arguments):
    assert "guesthouse ledger" in cli.refusal(*arguments.split())


def test_a_linked_guest_sees_the_booking(cli):
    cli.text("link", "GH-1042", "Bo")
    assert "GH-1042" in cli.text("say", "Bo", "Can you check my booking?")


def test_a_dry_run_keeps_nothing_and_a_second_import_changes_nothing(cli, own, sheet):
    file = sheet(ROWS.format("2027-06-14", "2027-06-15"))
    assert "nothing was kept" in cli.text("import", file, "--dry-run")
    assert cli.json("ledger")["bookings"] == []
    added = cli.json("import", file, "--source", "site")["added"]
    assert added == cli.json("ledger")["bookings"] and added[0]["paid"] == 450.5
    assert "0 added, 0 changed, 0 cancelled, 1 unchanged" in cli.text("import", file, "--source", "site")


@pytest.mark.parametrize(
    ("flag", "check_in"), [("--day-first", "2027-05-04"), ("--month-first", "2027-04-05")]
)
def test_a_flag_settles_ambiguous_dates(cli, own, sheet, flag, check_in):
    file = sheet(ROWS.format("4/5/2027", "5/5/2027"))
    assert flag in cli.refusal("import", file)
    assert cli.json("import", file, flag)["added"][0]["check_in"] == check_in
    cli.misuse("import", file, "--day-first", "--month-first")


def test_bad_rows_are_listed_up_to_a_limit(cli, own, sheet):
    ran = cli.run("import", sheet("guest,check_in,check_out\n" + "Bo,2027-06-14,2027-06-10\n" * 30))
    lines = ran.err.splitlines()
    assert (ran.status, ran.out, len(lines), lines[-1]) == (1, "", 22, "And 9 more.")
    assert "row 2" in lines[0] and "row 3" in lines[1]


def test_a_missing_file_is_refused(cli, tmp_path):
    assert "cannot be read" in cli.refusal("import", tmp_path / "none.csv")


def test_an_export_is_private_and_replaces_a_file_only_when_forced(cli, tmp_path):
    file = tmp_path / "ledger.csv"
    cli.text("export", "ledger", file)
    assert file.stat().st_mode & 0o777 == 0o600
    assert file.read_bytes().decode() == cli.text("export", "ledger")
    assert next(csv.DictReader(io.StringIO(file.read_text("utf-8-sig"))))["guest"] == ANNA
    assert "--force" in cli.refusal("export", "conversation", ANNA, file)
    cli.text("reply", ANNA, "Welcome!")
    cli.text("export", "conversation", ANNA, file, "--force", "--branch", "main")
    assert "Welcome!" in file.read_text("utf-8")
    assert "not a plain file" in cli.refusal("export", "ledger", tmp_path, "--force")


@pytest.mark.parametrize("name", ["desk.sqlite3", "desk.sqlite3-wal", "house.toml", "guides/new.toml"])
def test_an_export_never_lands_on_the_desks_own_files(cli, own, settings, tmp_path, name):
    (tmp_path / "link").symlink_to(settings.home / name)
    for path in (settings.home / name, tmp_path / "link"):
        assert "desk's own" in cli.refusal("export", "ledger", path, "--force")


def test_cancelling_with_no_refund_says_what_the_tiers_give_and_how_to_record_it(cli):
    stay = "--room 3 --check-in 2027-06-14 --check-out 2027-06-16 --total 145 --paid 72,50"
    cli.text("book", "Sample Ada", *stay.split())
    cli.text("pay", "GH-1044", "72,50")
    ran = cli.run("cancel", "GH-1044", "--json")
    assert "100%" in ran.err and "`guesthouse refund GH-1044 145`" in ran.err
    assert cli.json("ledger")["refunds"] == []
    assert cli.json("refund", "GH-1044", "145", "--note", "ill")["status"] == "owed"
    assert "At most ฿0" in cli.refusal("refund", "GH-1044", "1")
    assert cli.run("cancel", "GH-1042", "--refund", "0").err == ""


def test_a_move_that_leaves_a_stay_overpaid_says_so(cli):
    ran = cli.run("move", "GH-1041", "--check-out", "2027-03-11")
    assert "฿1,800" in ran.out and "`guesthouse refund GH-1041 900`" in ran.err
    assert cli.json("move", "GH-1041", "--total", "2700")["total"] == 2700
    assert "as it is" in cli.refusal("move", "GH-1041")


def test_staff_edit_find_tell_and_unlink_a_booking(cli):
    assert cli.json("edit", "GH-1042", "--phone", "081 234 5678")["phone"] == "081 234 5678"
    assert [each["reference"] for each in cli.json("ledger", "--search", "2345678")["bookings"]] == [
        "GH-1042"
    ]
    (turn,) = cli.json("cancel", "GH-1042", "--refund", "900", "--tell")["told"]
    assert "฿900" in turn["reply"]
    cli.text("unlink", "GH-1042", turn["guest"])
    assert cli.json("refund", "GH-1042", "100", "--tell")["told"] == []
    assert "not linked" in cli.refusal("unlink", "GH-1042", turn["guest"])
