import sqlite3
from contextlib import closing
from dataclasses import replace
from decimal import Decimal
from hashlib import sha256

import pytest

from guesthouse.desk.desk import Desk
from guesthouse.desk.forks import Rerun
from guesthouse.desk.home import database_path
from guesthouse.domain.errors import DeskError, StorageError
from tests.conftest import ANNA
from tests.durability.processes import FORKS, KILLED, PATIENCE, Child, die_before_commit, files_holding, sql
from tests.fake_ollama import MODEL, FakeOllama
from tests.front_desk import approve, chat, hold, inbox, march, paid_stay, refunds, said

ZOE = "Zoe Quillfeather"
CODE = "BK-884201"
HER_ROW = f"{CODE},{ZOE},4,2027-03-20,2027-03-22,1800,1800"


def import_rows(desk, folder, *rows):
    path = folder / "list.csv"
    path.write_text("\n".join(["Reference,Name,Room,Check-in,Check-out,Total,Paid", *rows]))
    return desk.books.import_file(path, by="Staff")


def stays_connected(settings, connected, enough):
    with Desk(settings) as desk:
        chat(desk, "Ben", "When is breakfast?")
        said(desk, ZOE)
        connected.set()
        enough.wait(PATIENCE)
        return chat(desk, "Ben", "What is the wifi password?").reply


def test_an_erased_guest_is_in_no_byte_of_the_home_though_another_process_is_connected(
    open_desk, settings, home, tmp_path
):
    with FakeOllama("Take a taxi, xylophone.") as ollama:
        desk = open_desk(model=MODEL, ollama_host=ollama.host)
        import_rows(desk, tmp_path, HER_ROW)
        chat(desk, ZOE, "How do I get to the airport by taxi?")
    desk.use_model("none")
    assert hold(desk, ZOE, "I'd like to book the family room from 14 to 16 March for 4 people").waiting
    chat(desk, ZOE, f"This is Quillfeather, booking {CODE}", "I am allergic to peanuts")
    desk.conversations.set_profile(ZOE, replace(desk.conversations.profile(ZOE), allergies=("lychee",)))
    chat(desk, ZOE, "The shower is broken and smells of durian", "Please refund 200 baht")
    turn = chat(desk, ZOE, "Please refund 1000 baht for my ukulele")
    approve(desk, turn.waiting[-1], note="Sorry about the banjo")
    desk.books.mark_refund_paid("F-1", by="Staff", note="Sent to account 555-0142")
    desk.books.record_payment(CODE, Decimal(-1), by="Staff", note="Her aunt Wilhelmina paid")
    desk.conversations.say_as_staff(ZOE, "We found your harmonica", by="Staff")
    desk.forks.fork(ZOE, turn.checkpoint, Rerun("Refund 900 baht, marzipan"), by="Staff", effects="keep")
    desk.forks.rename(ZOE, "main", "quokka")
    desk.conversations.send(ZOE, "One more thing: tangerine")
    secrets = [
        *("Quillfeather", CODE, sha256(ZOE.encode()).hexdigest()[:16], "xylophone", "lychee", "durian"),
        *("ukulele", "banjo", "555-0142", "Wilhelmina", "harmonica", "marzipan", "quokka", "tangerine"),
    ]
    connected, enough = FORKS.Event(), FORKS.Event()
    other = Child(stays_connected, settings, connected, enough)
    assert connected.wait(PATIENCE)
    assert {text for _, text in files_holding(home, *secrets)} == set(secrets)

    erased = desk.upkeep.erase(ZOE.upper(), by="Staff")

    assert files_holding(home, *secrets) == []
    enough.set()
    assert "stickyrice" in other.result()
    assert erased.left == ()
    assert sql(home, "PRAGMA foreign_key_check") == []
    assert (inbox(desk), refunds(desk)) == ([], [(200, "paid"), (1000, "owed")])
    assert [refund.amount for refund in erased.owed] == [1000]
    assert [(b.name, b.status, b.paid, b.refunded) for b in erased.bookings] == [
        ("", "confirmed", 1799, 1200),
        ("", "cancelled", 0, 0),
    ]


def test_a_coming_stay_keeps_its_room_and_nobody_can_claim_it(desk):
    reference = paid_stay(desk, ZOE, march(20, 22)).reference

    desk.upkeep.erase(ZOE, by="Staff")

    with pytest.raises(DeskError, match="is taken"):
        desk.books.add_booking("Walk-in", "1", march(20, 22), by="Staff")
    chat(desk, ZOE, f"This is Quillfeather, booking {reference}")
    assert desk.books.of_guest(ZOE) == []
    assert len(said(desk, ZOE)) == 2


def test_a_booking_in_anothers_name_loses_only_the_link(desk, run):
    chat(desk, ANNA, "Please refund 1000 baht")
    chat(desk, ZOE, "This is Keller, booking GH-1041", "Please refund 200 baht")
    before = desk.books.bookings(), said(desk, ANNA)

    status, out, error = run("erase", ZOE, "--yes")

    assert status == 0 and "keep their name" in out and "GH-1041" in out and "backups" in error
    assert (desk.books.bookings(), said(desk, ANNA)) == before
    assert "approved" in approve(desk, "R-1").reply


def test_a_shared_booking_loses_their_name_and_goes_on_working_for_the_other_guest(desk, tmp_path):
    import_rows(desk, tmp_path, HER_ROW)
    chat(desk, "Ben", f"I am with {ZOE}, booking {CODE}", "Please refund 1000 baht")

    erased = desk.upkeep.erase(ZOE, by="Staff")

    assert [booking.name for booking in desk.books.of_guest("Ben")] == [""]
    assert "keeps its channel's reference" in erased.left[0] and "conversation with Ben" in erased.left[1]
    assert "approved" in approve(desk, "R-1").reply


def test_a_first_name_takes_the_full_name_off_its_own_booking_and_no_other(desk):
    for room in "12":
        desk.books.add_booking(ZOE, room, march(20, 22), by="Staff")
    desk.books.link("GH-1044", "Zoe", by="Staff")

    desk.upkeep.erase("Zoe", by="Staff")

    assert [booking.name for booking in desk.books.bookings()[3:]] == ["", ZOE]


def test_a_namesake_can_be_spared(desk):
    for room, name in (("1", "QUILLFEATHER, Zoe"), ("2", ZOE)):
        desk.books.add_booking(name, room, march(20, 22), by="Staff")
    with pytest.raises(DeskError, match="GH-1041 is not one of"):
        desk.upkeep.erase(ZOE, by="Staff", spare=["GH-1041"])

    erased = desk.upkeep.erase(ZOE, by="Staff", spare=["gh-1045"])

    assert [booking.name for booking in desk.books.bookings()[3:]] == ["", ZOE]
    assert erased.left == ("The name is still in the ledger, on GH-1045.",)


@pytest.mark.parametrize("row", [HER_ROW, HER_ROW.removeprefix(CODE)], ids=["a reference", "none"])
def test_importing_the_same_list_again_neither_clashes_nor_brings_the_name_back(desk, home, tmp_path, row):
    import_rows(desk, tmp_path, row)
    desk.upkeep.erase(ZOE, by="Staff")

    report = import_rows(desk, tmp_path, row, "BK-884202,Dov Marsh,2,2027-03-20,2027-03-22,1800,0")

    assert ([b.name for b in report.added], len(report.unchanged)) == (["Dov Marsh"], 1)
    assert files_holding(home, "Quillfeather", CODE) == []


def test_the_owner_is_told_of_a_taught_question_and_of_files_that_hold_the_name(desk, run, home, tmp_path):
    chat(desk, ZOE, "Can I keep my violin at reception?")
    desk.inbox.teach("house", "Can I keep my violin at reception?", "Yes, ask for the locker.")
    desk.inbox.teach("house", "Is there a piano?", "There is none.")
    desk.upkeep.backup(tmp_path / "backup.zip")
    desk.close()
    run("restore", tmp_path / "backup.zip", "--yes")

    error = run("erase", ZOE, "--yes")[2]

    assert error.count("saved to a guide, as house/taught-") == 1
    assert f"still in {home / 'replaced/1/sample.sqlite3'}" in error


@pytest.mark.parametrize("name", ["Nobody", "", " , "])
def test_an_unknown_name_erases_nothing(desk, name):
    with pytest.raises(DeskError, match="No guest or booking has the name"):
        desk.upkeep.erase(name, by="Staff")


def test_a_message_that_was_on_its_way_does_not_bring_the_guest_back(desk, home):
    number = desk.conversations.send(ZOE, "Hello")
    desk.upkeep.erase(ZOE, by="Staff")

    with pytest.raises(DeskError):
        desk.conversations.finish(ZOE, number)
    assert files_holding(home, "Quillfeather") == []


def killed_before_the_sweep(settings):
    die_before_commit(2)
    with Desk(settings) as desk:
        desk.upkeep.erase(ZOE, by="Staff")


def test_the_next_start_clears_the_bytes_that_a_killed_erase_left(desk, settings, home):
    chat(desk, ZOE, "Hello")
    assert Child(killed_before_the_sweep, settings).result() is KILLED
    assert files_holding(home, "Quillfeather")

    assert desk.recover() == []

    assert files_holding(home, "Quillfeather") == []


def test_an_erase_that_a_reader_holds_up_says_so_and_is_finished_later(desk, home, monkeypatch):
    monkeypatch.setattr("guesthouse.store.sqlite.BUSY_SECONDS", 0.05)
    chat(desk, ZOE, "Hello")
    with closing(sqlite3.connect(database_path(home))) as other_program:
        other_program.executescript("BEGIN; SELECT * FROM guests")
        with pytest.raises(StorageError, match=r"Another program is reading.*their bytes stay"):
            desk.upkeep.erase(ZOE, by="Staff")

    assert desk.recover() == []
    assert files_holding(home, "Quillfeather") == []
