"""Homes that share a Postgres server, each standing for a machine."""

import shutil
import sys
import zipfile
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import pytest

from guesthouse.desk import backups
from guesthouse.desk.desk import Desk
from guesthouse.desk.forks import Decide
from guesthouse.desk.views import NodeBegan
from guesthouse.domain.errors import DeskError, StorageError
from guesthouse.files.house.folder import copy_sample_house
from guesthouse.settings import PostgresServer, Settings
from guesthouse.store.database import MIGRATIONS
from tests.conftest import ANNA
from tests.durability.processes import FORKS, KILLED, PATIENCE, Child, die
from tests.durability.test_company import decides
from tests.durability.test_crashes import outcome
from tests.fake_ollama import refusing_host
from tests.front_desk import FAMILY_ROOM, approve, chat, hold, inbox, refunds, said
from tests.postgres import cut_off, query
from tests.tui.driving import at_desk

slow = pytest.mark.slow


@pytest.fixture
def laptop(postgres, settings, tmp_path):
    return settings.at(tmp_path / "laptop")


@pytest.fixture
def other(laptop, open_desk):
    return open_desk(home=laptop.home, server=laptop.server)


def parked(desk):
    return next(step.id for step in desk.timeline.checkpoints(ANNA) if step.next == ("approval",))


def state_at(desk, guest, checkpoint):
    snapshot = desk._queue.engine.get_state(desk._home.guest(guest).id, checkpoint)
    return snapshot.values, snapshot.next, snapshot.interrupts


def every_state(desk):
    return {
        (guest.name, step.id): state_at(desk, guest.name, step.id)
        for guest in desk.conversations.guests()
        for branch in desk.timeline.branches(guest.name)
        for step in desk.timeline.checkpoints(guest.name, branch.name)
    }


@slow
async def test_one_home_wins_a_race_to_approve_the_other_reverses_it_and_both_screens_agree(
    postgres, desk, other
):
    chat(desk, ANNA, "Please refund 1000 baht")
    barrier = FORKS.Barrier(2, timeout=PATIENCE)
    racers = [
        Child(decides, each.settings, barrier, ("R-1", True, by))
        for each, by in ((desk, "Desk"), (other, "Laptop"))
    ]
    results = dict(zip((desk, other), (racer.result() for racer in racers), strict=True))
    (loser,) = [each for each, result in results.items() if isinstance(result, str)]
    assert "already approved by" in results[loser]
    assert refunds(desk) == refunds(other) == [(1000, "owed")]

    async with at_desk(desk) as one, at_desk(other) as two:
        loser.forks.fork(ANNA, parked(loser), Decide(approved=False), by="Staff", effects="reverse")

        told = [text for _, text in said(loser, ANNA)]
        for user in (one, two):
            await user.until(lambda user=user: user.said == told)
        assert one.front.view.guests == two.front.view.guests
    assert refunds(desk) == refunds(other) == [(1000, "reversed")]
    assert not list(desk.settings.home.parent.rglob("*.sqlite3"))


@slow
def test_only_a_change_is_noticed_as_one(postgres, desk, other):
    before = other.version()
    assert desk.tick() == [] and inbox(desk) == []
    with desk._home.db.transaction(), desk._home.db.transaction(dry_run=True):
        desk._home.threads.guests.add("Cara")
    assert other.version() == before

    desk.conversations.send("Ben", "Hello")
    assert other.version() != before


def dies_in_a_turn(settings):
    with Desk(settings) as desk:
        desk.listen(lambda event: isinstance(event, NodeBegan) and event.node == "reply" and die())
        desk.conversations.say(ANNA, "Please refund 200 baht")


@slow
def test_a_machine_that_dies_in_a_turn_leaves_it_to_another(postgres, desk, laptop):
    assert Child(dies_in_a_turn, laptop).result() is KILLED

    chat(desk, ANNA, "When is breakfast?")

    assert [role for role, _ in said(desk, ANNA)] == ["guest", "assistant"] * 2
    assert refunds(desk) == [(200, "owed")]


@slow
@pytest.mark.parametrize("node", ["screen", "refund", "reply"])
def test_a_turn_that_loses_its_connection_writes_no_more_and_is_finished_once(postgres, desk, other, node):
    cuts = [postgres]

    def cut(event):
        if isinstance(event, NodeBegan) and event.node == node and cuts:
            with desk._home.shared.db.connection.mutex:
                cut_off(cuts.pop())
                # Its lock has gone, so another machine takes the turn while this one is still in it.
                assert other.recover() == []

    desk.listen(cut)
    with pytest.raises(StorageError, match=r"was lost.*kept in the queue"):
        desk.conversations.say(ANNA, "Please refund 200 baht")

    assert desk.recover() == []
    assert [role for role, _ in said(desk, ANNA)] == ["guest", "assistant"]
    assert refunds(desk) == [(200, "owed")]
    assert inbox(desk) == []


@slow
def test_a_desk_says_that_the_server_is_away_and_goes_on_when_it_is_back(postgres, desk):
    chat(desk, ANNA, "Please refund 1000 baht")
    cut_off(postgres, for_good=True)
    with pytest.raises(StorageError, match="cannot be reached"):
        approve(desk, "R-1")
    assert desk.house_notice is None

    cut_off(postgres)
    assert "1,000" in approve(desk, "R-1").reply
    cut_off(postgres)
    assert refunds(desk) == [(1000, "owed")]


@slow
def test_a_transaction_that_loses_its_connection_leaves_nothing(postgres, desk):
    home = desk._home
    with pytest.raises(StorageError, match="was lost"), home.db.transaction():
        home.threads.guests.add("Ben")
        cut_off(postgres)
        with pytest.raises(StorageError, match="was lost"):
            home.threads.guests.add("Cara")
        home.threads.guests.add("Dan")

    assert all(guest.sample for guest in desk.conversations.guests())


@slow
def test_one_machine_sends_even_after_a_lost_connection(postgres, desk, other):
    with desk.outbox.sending():
        with pytest.raises(DeskError), other.outbox.sending():
            pass
        cut_off(postgres)
        with other.outbox.sending(), pytest.raises(StorageError, match="served from another machine"):
            desk.outbox.due()
        assert desk.outbox.due() == []
        assert other.outbox.is_served()


@slow
def test_a_home_moves_to_postgres_and_back_with_its_branches_and_what_waits(
    desk, open_desk, databases, postgres_server, tmp_path
):
    approve(desk, chat(desk, ANNA, "I am vegetarian", "Please refund 1000 baht").waiting[0])
    desk.forks.fork(ANNA, parked(desk), Decide(approved=False), by="Staff", effects="reverse")
    chat(desk, ANNA, "Please refund 700 baht")
    hold(desk, "Ben", FAMILY_ROOM)
    shared = PostgresServer(tmp_path / "shared", databases.new())

    for number, place in enumerate([{"home": shared.home, "server": shared}, {"home": tmp_path / "back"}]):
        before = outcome(desk), every_state(desk), desk.conversations.profile(ANNA)
        desk.upkeep.backup(backup := tmp_path / f"{number}.zip")
        backups.restore(replace(desk.settings, **place), backup)
        desk = open_desk(**place)
        assert (outcome(desk), every_state(desk), desk.conversations.profile(ANNA)) == before
        assert not approve(desk, f"R-{2 + number}").notices
        assert chat(desk, ANNA, f"Please refund 60{number} baht").waiting[-1] == f"R-{4 + number}"

    assert refunds(desk) == [(1000, "reversed"), (700, "owed")]
    assert desk.books.of_guest("Ben")[0].status == "confirmed"


@slow
def test_the_first_releases_backup_opens_on_postgres_and_what_waits_can_be_decided(postgres, run, open_desk):
    assert run("restore", Path(__file__).parent / "first_release" / "backup.zip", "--yes")[0] == 0

    desk = open_desk()
    waiting = [item for item, _ in inbox(desk) if item.startswith("R-")]
    assert waiting and every_state(desk)
    for request in waiting:
        assert not desk.inbox.decide(request, approved=False, by="Staff").notices


@slow
def test_a_restore_waits_for_every_machine_and_keeps_what_it_replaces(postgres, other, run, home, tmp_path):
    other.upkeep.backup(backup := tmp_path / "backup.zip")
    chat(other, "Zebulon", "When is breakfast?")
    assert "Close it on every machine" in run("restore", backup, "--yes")[2]
    other.close()

    assert run("restore", backup, "--yes")[0] == 0

    assert "Zebulon" not in run("guests")[1]
    assert b"Zebulon" in (home / "replaced/1/postgres-sample.sqlite3").read_bytes()
    assert zipfile.ZipFile(backup).namelist() == ["sample.sqlite3"]


@slow
def test_pruning_drops_old_values_and_keeps_each_tip_whole(postgres, desk, other):
    chat(desk, ANNA, "Please refund 1000 baht", *["When is breakfast?"] * 4)
    tip = desk.timeline.step(ANNA).id
    state, values = state_at(desk, ANNA, tip), len(query(postgres, "SELECT 1 FROM checkpoint_blobs"))

    assert other.upkeep.prune(0).turns == 4

    assert len(query(postgres, "SELECT 1 FROM checkpoint_blobs")) < values / 2
    assert state_at(desk, ANNA, tip) == state
    assert "1,000" in approve(desk, "R-1").reply


@slow
def test_an_erased_guest_is_in_no_tables_file(postgres, desk, other):
    def files_holding_them():
        query(postgres, "CHECKPOINT")
        return query(
            postgres,
            "SELECT relname FROM pg_class WHERE relkind IN ('r', 'i') AND relnamespace = to_regnamespace("
            "current_schema) AND position('Zebulon' IN pg_read_binary_file(pg_relation_filepath(oid))) > 0",
        )

    approve(desk, hold(desk, "Zebulon", FAMILY_ROOM).waiting[0])
    chat(desk, "Zebulon", "I am vegetarian, and my name is Zebulon")
    assert ("checkpoint_blobs",) in files_holding_them()

    other.upkeep.erase("Zebulon", by="Staff")

    assert files_holding_them() == []
    for table in ("checkpoints", "checkpoint_blobs", "checkpoint_writes", "store"):
        assert query(postgres, f"SELECT 1 FROM {table}") == []


@slow
def test_both_machines_are_told_while_their_house_files_differ(postgres, own_desk, laptop, open_desk, run):
    assert "this machine has none" in open_desk(home=laptop.home, server=laptop.server).house_notice
    copy_sample_house(laptop.home)
    other = open_desk(home=laptop.home, server=laptop.server)
    assert own_desk.house_notice is other.house_notice is None

    edited = laptop.home / "house.toml"
    edited.write_bytes(edited.read_bytes() + b"\n# New rates follow.\n")
    for notice in (other.house_notice, own_desk.house_notice, run("doctor")[1]):
        assert "House files differ" in notice and "house.toml" in notice

    shutil.copy(edited, own_desk.settings.home)
    assert own_desk.house_notice is other.house_notice is None


@slow
def test_a_home_is_told_that_its_own_file_is_not_in_use(
    own_desk, open_desk, databases, postgres_server, home
):
    assert "not in use" in open_desk(server=PostgresServer(home, databases.new())).house_notice


@slow
def test_doctor_makes_no_tables_and_a_newer_format_is_refused(postgres, run):
    assert "made on first use" in run("doctor")[1]
    assert query(postgres, "SELECT 1 FROM pg_tables WHERE tablename = 'guests'") == []
    run("guests")
    query(postgres, "UPDATE desk SET format = 999")

    assert "newer version" in run("guests")[2]


def test_a_server_in_an_earlier_format_is_migrated_with_its_rows(postgres, run, monkeypatch):
    from guesthouse.store.postgres import database

    with monkeypatch.context() as earlier:
        earlier.setattr(database, "MIGRATIONS", MIGRATIONS[:1])
        database.PostgresDatabase(postgres, Path("sample.sqlite3"), datetime.now).close()
    query(postgres, "INSERT INTO guests (name, folded_name, sample) VALUES ('Bo', 'bo', 0)")
    query(postgres, "INSERT INTO messages (guest, role, text, at) VALUES (1, 'guest', 'Hello', '2027-03-10')")

    assert run("guests")[0] == 0
    assert query(postgres, "SELECT format FROM desk") == [(len(MIGRATIONS),)]
    assert query(postgres, "SELECT text, english, thai FROM messages") == [("Hello", None, None)]


def test_settings_copied_to_a_scratch_home_leave_the_server_behind(monkeypatch):
    monkeypatch.setenv("GUESTHOUSE_DATABASE", "an address")
    settings = Settings.from_environment()

    assert settings.database and settings.at(Path("elsewhere")).database
    assert replace(settings, home=Path("elsewhere")).database is None


@pytest.mark.parametrize(
    "address",
    [
        "postgresql://desk:sesame@HOST/house",
        "postgresql://desk@HOST/house?password=sesame",
        "postgresql://desk:open@sesame@HOST/house",
        "postgresql://desk:open/sesame@HOST/house",
        "postgresql://desk:sesame%zz@HOST/house",
        "postgresql://127.0.0.1:sesame/house",
        "mysql://desk:sesame@HOST/house",
    ],
)
def test_the_password_never_shows(address, run, home, monkeypatch):
    with refusing_host() as host:
        monkeypatch.setenv("GUESTHOUSE_DATABASE", address.replace("HOST", host))
        answers = run("guests"), run("doctor")

    for status, out, error in answers:
        assert status == 1 and "GUESTHOUSE_DATABASE" in out + error and "sesame" not in out + error
    assert "sesame" not in repr(Settings.from_environment())
    assert not list(home.glob("*.sqlite3"))


def test_without_the_extra_the_setting_is_refused_by_name(run, monkeypatch):
    monkeypatch.setenv("GUESTHOUSE_DATABASE", "an address")
    for module in ("guesthouse.desk.shared_home", "guesthouse.store.postgres.connection"):
        monkeypatch.delitem(sys.modules, module, raising=False)
    monkeypatch.setitem(sys.modules, "psycopg", None)

    status, _, error = run("guests")

    assert status == 1 and "guesthouse[postgres]" in error
