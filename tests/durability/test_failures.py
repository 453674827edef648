"""When the machine fails, the desk says so in one line, spoils nothing, and keeps what it had accepted."""

import itertools
import os
import resource
import shutil
import signal
import sqlite3
import tempfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from guesthouse.desk.desk import Desk
from guesthouse.desk.home import database_path
from guesthouse.domain.errors import StorageError
from tests.conftest import ANNA
from tests.durability.processes import Child, sql
from tests.front_desk import chat, inbox, refunds, said

PAGE = 4096
NOBODY = 65534


@pytest.fixture
def database(open_desk, home):
    """A closed one, with a conversation in it."""
    with open_desk() as desk:
        chat(desk, ANNA, "When is breakfast?", "Please refund 1000 baht")
    return database_path(home)


def overwrite(path, at, data):
    with path.open("r+b") as file:
        file.seek(at)
        file.write(data)


def foreign(path):
    path.unlink()
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("CREATE TABLE recipes (name TEXT)")


SPOILED = {
    "header": (lambda path: overwrite(path, 0, b"\xff" * 100), "damaged"),
    "middle pages": (
        lambda path: overwrite(path, path.stat().st_size - 9 * PAGE, b"\xff" * 6 * PAGE),
        "damaged",
    ),
    "cut in half": (lambda path: os.truncate(path, path.stat().st_size // 2), "damaged"),
    "cut to nothing": (lambda path: os.truncate(path, 0), "damaged"),
    "newer": (lambda path: sql(path.parent, "PRAGMA user_version = 99"), "newer version"),
    "foreign": (foreign, "not a guesthouse database"),
}


@pytest.mark.parametrize(("spoil", "cause"), SPOILED.values(), ids=SPOILED)
def test_a_file_that_cannot_be_trusted_is_refused_and_left_as_it_was(database, run, spoil, cause, tmp_path):
    spoil(database)
    before = database.read_bytes()

    for command in (
        ["say", ANNA, "Hello"],
        ["approve", "R-1"],
        ["backup", tmp_path / "backup.zip"],
        ["prune", "--yes"],
        ["erase", ANNA, "--yes"],
    ):
        status, out, error = run(*command)
        assert (status, out, error.count("\n")) == (1, "", 1)
        assert cause in error and str(database) in error
    assert database.read_bytes() == before
    assert not (tmp_path / "backup.zip").exists()


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE checkpoints SET checkpoint = x'c1c1c1' WHERE checkpoint_id = ?",
        "UPDATE checkpoints SET checkpoint = x'07' WHERE checkpoint_id = ?",
        "UPDATE checkpoints SET checkpoint = substr(checkpoint, 1, 200) WHERE checkpoint_id = ?",
        "UPDATE checkpoints SET metadata = x'ff00' WHERE checkpoint_id = ?",
        "UPDATE writes SET value = x'c1' WHERE checkpoint_id = ?",
        "DELETE FROM checkpoints WHERE checkpoint_id = ?",
    ],
)
def test_a_damaged_checkpoint_stops_its_own_conversation_and_no_other(database, run, open_desk, home, damage):
    ((tip,),) = sql(home, "SELECT tip FROM branches WHERE tip IS NOT NULL")
    sql(home, damage, tip)

    status, out, error = run("say", ANNA, "Hello again")

    assert (status, out, error.count("\n")) == (1, "", 1)
    assert f"{tip} in the database is damaged" in error and "do not send it again" in error
    assert "In an emergency, call: ambulance 1669" in error
    assert run("state", ANNA)[0] == 1
    status, out, error = run("say", "Ben", "When is breakfast?")
    assert status == 0 and "07:30" in out and "damaged" in error
    desk = open_desk()
    messages, queued = desk.conversations.with_queue(ANNA)
    assert (len(messages), [each.text for each in queued]) == (4, ["Hello again"])
    assert inbox(desk) == [("R-1", "refund")]
    assert run("erase", ANNA, "--yes")[0] == 0


def test_a_conversation_that_cannot_even_be_passed_to_staff_stops_no_other(database, run, home):
    sql(home, "UPDATE store SET value = '{}'")

    status, _, error = run("say", ANNA, "Hello again")

    assert status == 1 and f"conversation with {ANNA} cannot go on" in error
    assert run("say", "Ben", "When is breakfast?")[0] == 0
    sql(home, "DELETE FROM store")
    assert run("transcript", ANNA)[1].count("Hello again") == 1


def test_a_locked_database_is_named_and_the_accepted_message_waits(database, open_desk, run, monkeypatch):
    monkeypatch.setattr("guesthouse.store.sqlite.BUSY_SECONDS", 0.05)
    desk = open_desk()
    number = desk.conversations.send(ANNA, "Please refund 200 baht")

    with closing(sqlite3.connect(database, isolation_level=None)) as other_program:
        other_program.execute("BEGIN EXCLUSIVE")
        with pytest.raises(StorageError, match=r"locked by another program.*do not send it again"):
            desk.conversations.finish(ANNA, number)
        status, _, error = run("say", "Ben", "Hello")
        assert status == 1 and "locked by another program" in error
        status, out, _ = run("inbox")
        assert status == 0 and "R-1" in out

    assert desk.recover() == []
    assert refunds(desk) == [(200, "owed")]
    assert [text for _, text in said(desk, ANNA)].count("Please refund 200 baht") == 1


def says_on_a_disk_that_fills(settings, room):
    """Returns the refusal, if there was one. The log only grows, so each size stops it at another write."""
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    with Desk(settings) as desk:
        desk.load()
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
        try:
            chat(desk, ANNA, "I am vegan. Please refund 200 baht")
        except StorageError as refusal:
            return str(refusal)
    return None


@pytest.mark.slow
def test_wherever_the_disk_fills_a_message_is_either_refused_or_finished_later(
    database, open_desk, settings, tmp_path
):
    kept = []
    for room in itertools.count(0, 5 * PAGE):
        copy = replace(settings, home=shutil.copytree(settings.home, tmp_path / f"full-{room}"))
        refusal = Child(says_on_a_disk_that_fills, copy, room).result()
        if refusal is None:
            break
        assert "disk is full" in refusal
        kept.append("do not send it again" in refusal)
        with open_desk(home=copy.home) as desk:
            assert desk.recover() == []
            assert refunds(desk) == ([(200, "owed")] if kept[-1] else [])
            assert len(said(desk, ANNA)) == (6 if kept[-1] else 4)
            assert inbox(desk) == [("R-1", "refund")]
    assert not kept[0] and kept.count(True) > 10


def opens_as_an_ordinary_user(settings, writable):
    # The program itself may lie where only root can read, so a first desk loads all that the second needs.
    with Desk(writable) as desk:
        desk.conversations.send(ANNA, "Hello")
    if os.geteuid() == 0:  # Permissions do not bind root.
        os.seteuid(NOBODY)
    with pytest.raises(StorageError) as refusal, Desk(settings) as desk:
        desk.conversations.send(ANNA, "Hello")
    return str(refusal.value)


@pytest.mark.parametrize("read_only", ["everything", "the folder", "the database"])
def test_a_read_only_home_is_refused_and_left_as_it_was(own_desk, settings, read_only):
    with own_desk:
        chat(own_desk, ANNA, "When is breakfast?")
    before = database_path(settings.home).read_bytes()
    # Only its owner can enter pytest's own folder, and perhaps TMPDIR.
    with tempfile.TemporaryDirectory(dir="/tmp" if os.geteuid() == 0 else None) as folder:
        home = Path(shutil.copytree(settings.home, folder, dirs_exist_ok=True))
        everything = [home, *home.rglob("*")]
        for path in everything if os.geteuid() == 0 else []:
            os.chown(path, NOBODY, NOBODY)
        chosen = {"everything": everything, "the folder": [home], "the database": [database_path(home)]}
        for path in chosen[read_only]:
            path.chmod(path.stat().st_mode & 0o500)

        refusal = Child(opens_as_an_ordinary_user, replace(settings, home=home), settings).result()

        assert str(home) in refusal and "permissions" in refusal
        assert database_path(home).read_bytes() == before


def test_a_home_that_is_a_file_or_a_shared_folder_is_refused(run, home):
    home.write_text("notes")
    assert "cannot be used" in run("inbox")[2]
    home.unlink()
    home.mkdir()
    home.chmod(0o1777)

    assert "shared folder" in run("inbox")[2]
    assert home.stat().st_mode & 0o7777 == 0o1777
