import os
from dataclasses import replace
from decimal import Decimal

import pytest

from guesthouse.desk.forks import Continue, Decide, Rerun
from tests.conftest import ANNA
from tests.durability.processes import files_holding
from tests.front_desk import approve, chat, march

CARD = "4111 1111 1111 1111"  # The card networks' test number.


@pytest.fixture
def careless_umask():
    before = os.umask(0)
    yield
    os.umask(before)


def test_everything_in_the_home_is_for_its_owner_alone(careless_umask, open_desk, run, home, tmp_path):
    home.mkdir(0o755)
    for house in ("sample", "own"):
        run("backup", tmp_path / house)
        run("restore", tmp_path / house, "--yes")
        with open_desk() as desk:
            chat(desk, "Ben", "Hello", "When is breakfast?")
            desk.inbox.teach("house", "Is there a piano?", "There is none.")
            desk.upkeep.prune(0)
            modes = {path: path.stat().st_mode & 0o777 for path in (home, *home.rglob("*"))}
        run("init")

    assert home / "desk.sqlite3-wal" in modes
    assert modes == {path: 0o700 if path.is_dir() else 0o600 for path in modes}


def test_a_database_that_was_copied_in_is_made_private(open_desk, home):
    open_desk().close()
    (home / "sample.sqlite3").chmod(0o644)

    chat(open_desk(), "Ben", "Hello")

    assert {path.stat().st_mode & 0o777 for path in home.glob("sample.*")} == {0o600}


def imports_a_name(desk, parked):
    path = desk.settings.home.parent / "list.csv"
    path.write_text(f"Name,Room,Check-in,Check-out\nDov {CARD},1,2027-03-20,2027-03-22")
    desk.books.import_file(path, by="Staff")


def fork(action, **more):
    return lambda desk, parked: desk.forks.fork(ANNA, parked, action, by="Staff", **more)


WAYS_IN = {
    "a message": lambda desk, _: chat(desk, ANNA, f"The shower is broken. Refund 900 baht to {CARD}"),
    "a guest's name": lambda desk, _: chat(desk, f"Ben {CARD}", "Hello"),
    "a message from staff": lambda desk, _: desk.conversations.say_as_staff(ANNA, CARD, by="Staff"),
    "a name of staff": lambda desk, _: desk.conversations.say_as_staff(ANNA, "Hello", by=CARD),
    "a decision's note": lambda desk, _: approve(desk, "R-1", note=f"Back to {CARD}"),
    "a payment's note": lambda desk, _: desk.books.record_payment("GH-1041", Decimal(-1), by="S", note=CARD),
    "a booking's name": lambda desk, _: desk.books.add_booking(CARD, "1", march(20, 22), by="Staff"),
    "an imported name": imports_a_name,
    "a taught answer": lambda desk, _: desk.inbox.teach("house", f"Is {CARD} mine?", f"{CARD} is."),
    "a profile": lambda desk, _: desk.conversations.set_profile(
        ANNA, replace(desk.conversations.profile(ANNA), allergies=(CARD,))
    ),
    "an edited message": fork(Rerun(f"Refund 900 baht to {CARD}")),
    "a fork's message": fork(Continue(f"My card is {CARD}")),
    "a fork's note": fork(Decide(True, note=CARD)),
    "a branch's name": fork(Continue(), branch=CARD),
}


@pytest.mark.parametrize("enter", WAYS_IN.values(), ids=WAYS_IN)
def test_a_card_number_is_in_no_stored_byte(desk, home, enter):
    enter(desk, chat(desk, ANNA, "Please refund 1000 baht").checkpoint)

    assert files_holding(home, "•••• 1111")
    assert files_holding(home, CARD[:9], CARD[:9].replace(" ", "")) == []
