import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from guesthouse.desk import backups
from guesthouse.desk.desk import Desk
from guesthouse.desk.home import database_path
from guesthouse.domain.errors import BusyError
from tests.conftest import ANNA
from tests.durability.processes import FORKS, KILLED, PATIENCE, Child, die, stored_bytes
from tests.front_desk import FAMILY_ROOM, approve, chat, hold, inbox, refunds, said


@pytest.fixture
def backup(own_desk, tmp_path):
    """Of a house where Ben's hold waits. Cara wrote after it was made, and the desk is closed."""
    hold(own_desk, "Ben", FAMILY_ROOM)
    own_desk.inbox.teach("house", "Can I borrow a violin?", "There is one in the hall.")
    own_desk.upkeep.backup(path := tmp_path / "backup.zip")
    chat(own_desk, "Cara", "When is breakfast?")
    own_desk.close()
    return path


def guests(desk):
    return {guest.name for guest in desk.conversations.guests()}


def test_a_backup_brings_a_whole_house_to_a_new_home(backup, run, open_desk, monkeypatch, tmp_path):
    monkeypatch.setenv("GUESTHOUSE_HOME", str(new := tmp_path / "new"))

    assert run("restore", backup, "--yes")[0] == 0

    desk = open_desk(home=new)
    assert (desk.is_sample, guests(desk)) == (False, {"Ben"})
    assert "confirmed" in approve(desk, "R-1").reply
    assert "violin" in (new / "guides/house.toml").read_text()


def test_a_restore_mends_a_damaged_home_and_keeps_what_it_replaces(backup, run, open_desk, home):
    database_path(home).write_bytes(b"ruined")
    (home / "house.toml").write_text("name = ")
    (home / "guides/later.toml").write_text("[[facts")

    status, out, _ = run("restore", backup, "--yes")

    assert status == 0 and str(home / "replaced/1") in out and "erase" in out
    assert (home / "replaced/1/desk.sqlite3").read_bytes() == b"ruined"
    assert (home / "replaced/1/guides/later.toml").exists()
    assert str(home / "replaced/2") in run("restore", backup, "--yes")[1]
    assert inbox(open_desk()) == [("R-1", "booking")]


def test_the_sample_house_is_backed_up_with_what_it_was_taught(desk, run, home, tmp_path):
    desk.inbox.teach("house", "Can I borrow a violin?", "There is one in the hall.")
    assert run("backup", tmp_path / "sample.zip")[0] == 0
    desk.close()
    (home / "taught/guides/house.toml").unlink()

    assert run("restore", tmp_path / "sample.zip", "--yes")[0] == 0
    assert "violin" in (home / "taught/guides/house.toml").read_text()
    run("init")
    assert "a house of your own" in run("restore", tmp_path / "sample.zip", "--yes")[2]


def test_a_backup_is_private_and_overwrites_nothing(backup, run, tmp_path):
    before = backup.read_bytes()

    assert "already exists" in run("backup", backup)[2]
    assert "cannot be written" in run("backup", tmp_path / "missing/backup.zip")[2]
    assert (backup.read_bytes(), backup.stat().st_mode & 0o777) == (before, 0o600)
    assert {path.name for path in tmp_path.iterdir()} == {"home", "backup.zip"}


def keeps_asking(settings, began, enough):
    with Desk(settings) as desk:
        # No sum repeats, and together they stay within the limit, so each is granted at once.
        for amount in range(1, 25):
            chat(desk, ANNA, f"Please refund {amount} baht")
            began.set()
            if enough.is_set():
                return


@pytest.mark.slow
def test_a_backup_taken_while_another_process_works_is_of_one_moment(desk, open_desk, settings, tmp_path):
    began, enough = FORKS.Event(), FORKS.Event()
    child = Child(keeps_asking, settings, began, enough)
    assert began.wait(PATIENCE)
    for number in range(6):
        desk.upkeep.backup(tmp_path / f"{number}.zip")
    enough.set()
    child.result()
    desk.close()

    for number in range(6):
        backups.restore(settings, tmp_path / f"{number}.zip")
        with open_desk() as restored:
            restored.recover()
            assert 0 < len(refunds(restored)) == len(said(restored, ANNA)) / 2


def repacked(backup, change):
    with zipfile.ZipFile(backup) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    change(members)
    with zipfile.ZipFile(backup, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)


def with_database(change):
    return lambda backup: repacked(backup, lambda m: m.update({"desk.sqlite3": change(m["desk.sqlite3"])}))


def flip_a_byte(backup):
    data = bytearray(backup.read_bytes())
    data[len(data) // 3] ^= 0xFF
    backup.write_bytes(data)


def another_programs(_):
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute("CREATE TABLE recipes (name TEXT)")
        return connection.serialize()


UNFIT = {
    "missing": (Path.unlink, "cannot be read"),
    "text": (lambda backup: backup.write_text("Dear diary"), "not a guesthouse backup"),
    "cut short": (lambda backup: backup.write_bytes(backup.read_bytes()[:-500]), "is damaged"),
    "one byte wrong": (flip_a_byte, "is damaged"),
    "no database": (lambda b: repacked(b, lambda m: m.pop("desk.sqlite3")), "not a guesthouse backup"),
    "no house": (lambda b: repacked(b, lambda m: m.pop("house.toml")), "not a guesthouse backup"),
    "a stray path": (lambda b: repacked(b, lambda m: m.update({"guides/../../x": b""})), "not a guesthouse"),
    "damaged pages": (with_database(lambda db: db[:-8192] + b"\xff" * 8192), "is damaged"),
    "newer": (with_database(lambda db: db[:60] + (99).to_bytes(4) + db[64:]), "newer version"),
    "foreign": (with_database(another_programs), "not a guesthouse database"),
}


@pytest.mark.parametrize(("spoil", "cause"), UNFIT.values(), ids=UNFIT)
def test_an_unfit_backup_is_refused_and_changes_nothing(backup, run, home, spoil, cause):
    spoil(backup)
    before = stored_bytes(home)

    status, _, error = run("restore", backup, "--yes")

    assert (status, error.count("\n")) == (1, 1)
    assert cause in error and str(backup) in error
    assert stored_bytes(home) == before


def restores(settings, backup):
    with pytest.raises(BusyError) as refusal:
        backups.restore(settings, backup)
    return str(refusal.value)


def test_a_restore_is_refused_while_any_desk_is_open(backup, open_desk, settings):
    desk = open_desk()
    open_desk().close()

    assert "Close it in every terminal" in Child(restores, settings, backup).result()
    assert "Close it in every terminal" in restores(settings, backup)
    assert guests(desk) == {"Ben", "Cara"}


def killed_at_a_rename(settings, backup, number):
    rename, done = Path.rename, []

    def counted(path, target):
        done.append(path)
        return die() if len(done) == number else rename(path, target)

    Path.rename = counted
    backups.restore(settings, backup)


@pytest.mark.parametrize("number", range(1, 7))
def test_no_desk_opens_on_half_a_restore(backup, run, open_desk, settings, number):
    assert Child(killed_at_a_rename, settings, backup, number).result() is KILLED

    assert "cut short" in run("inbox")[2]
    assert run("restore", backup, "--yes")[0] == 0
    assert guests(open_desk()) == {"Ben"}


@pytest.mark.parametrize("command", ["restore", "prune", "erase"])
def test_nothing_is_destroyed_without_a_yes(backup, open_desk, run, home, command, monkeypatch):
    with open_desk() as desk:
        chat(desk, "Cara", "Thanks")
    arguments = {"restore": [backup], "prune": ["--older-than", "0"], "erase": ["Ben"]}[command]
    before = stored_bytes(home)

    status, _, error = run(command, *arguments)
    assert status == 1 and "--yes" in error
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("click.termui.visible_prompt_func", lambda _: "n")
    assert run(command, *arguments)[0] == 1
    assert stored_bytes(home) == before

    monkeypatch.setattr("click.termui.visible_prompt_func", lambda _: "y")
    assert run(command, *arguments)[0] == 0
    assert stored_bytes(home) != before


def test_a_manual_learnt_before_there_is_a_house_is_backed_up(run, monkeypatch, tmp_path):
    (manual := tmp_path / "notes.txt").write_text("Umbrellas are by the stairs.")
    assert run("learn", manual, "--yes")[0] == run("backup", tmp_path / "early.zip")[0] == 0
    monkeypatch.setenv("GUESTHOUSE_HOME", str(new := tmp_path / "new"))

    for _ in range(2):  # The second time, there are guides to set aside.
        assert run("restore", tmp_path / "early.zip", "--yes")[0] == 0
        assert "Umbrellas" in (new / "guides/manual.toml").read_text()
