"""Several real processes on one home."""

import pytest

from guesthouse.desk.desk import Desk
from guesthouse.domain.errors import DeskError
from tests.conftest import ANNA
from tests.durability.processes import FORKS, PATIENCE, Child
from tests.front_desk import FAMILY_ROOM, approve, chat, inbox, refunds, said

pytestmark = pytest.mark.usefixtures("either_database")


def together(function, settings, each):
    """One process for each argument. They wait for one another at the barrier that they are given."""
    barrier = FORKS.Barrier(len(each), timeout=PATIENCE)
    children = [Child(function, settings, barrier, argument) for argument in each]
    return [child.result() for child in children]


def decides(settings, barrier, decision):
    request, approved, by = decision
    with Desk(settings) as desk:
        desk.load()
        barrier.wait()
        try:
            return desk.inbox.decide(request, approved=approved, by=by)
        except DeskError as refusal:
            return str(refusal)


@pytest.mark.parametrize("second_approves", [True, False] * 3)
def test_of_two_racing_decisions_one_wins_and_the_loser_is_told_who(desk, settings, second_approves):
    chat(desk, ANNA, "Please refund 1000 baht")
    decisions = [("R-1", True, "Day shift"), ("R-1", second_approves, "Night shift")]

    results = together(decides, settings, decisions)

    ((_, approved, winner),) = [d for d, r in zip(decisions, results, strict=True) if not isinstance(r, str)]
    (refusal,) = [result for result in results if isinstance(result, str)]
    assert f"already {'approved' if approved else 'declined'} by {winner}" in refusal
    assert refunds(desk) == ([(1000, "owed")] if approved else [])
    assert [role for role, _ in said(desk, ANNA)] == ["guest", "assistant", "assistant"]


def test_two_requests_of_one_guest_can_be_decided_at_once(desk, settings):
    chat(desk, ANNA, "Please refund 1000 baht", "Please refund 500 baht")

    turns = together(decides, settings, [("R-1", True, "Day shift"), ("R-2", True, "Night shift")])

    assert "1,000" in turns[0].reply and "500" in turns[1].reply
    assert sorted(refunds(desk)) == [(500, "owed"), (1000, "owed")]
    assert inbox(desk) == []


def writes(settings, barrier, script):
    guest, messages = script
    barrier.wait()
    with Desk(settings) as desk:
        desk.recover()
        return [chat(desk, guest, text).reply for text in messages]


@pytest.mark.parametrize("guests", [["Ben"] * 8, [f"Guest {n}" for n in range(8)]], ids=["one", "eight"])
def test_eight_processes_on_a_new_home_lose_nothing(open_desk, settings, guests):
    scripts = [(guest, [f"When is breakfast? ({n}{c})" for c in "abc"]) for n, guest in enumerate(guests)]

    replies = together(writes, settings, scripts)

    desk = open_desk()
    assert len(desk.books.bookings()) == 3
    for (guest, messages), answers in zip(scripts, replies, strict=True):
        lines = said(desk, guest)
        assert len(lines) == 6 * guests.count(guest)
        assert [text for _, text in lines if text in messages] == messages
        assert [lines[lines.index(("guest", text)) + 1][1] for text in messages] == answers


def test_asking_from_eight_processes_at_once_gains_nothing_over_the_limit(desk, settings):
    together(writes, settings, [(ANNA, ["Please refund 200 baht"])] * 8)

    assert refunds(desk) == [(200, "owed")]


def agrees(settings, barrier, guest):
    with Desk(settings) as desk:
        desk.load()
        barrier.wait()
        return chat(desk, guest, "yes")


@pytest.mark.parametrize("_race", range(3))
def test_of_two_guests_after_the_last_room_one_gets_it_and_the_other_is_told(desk, settings, _race):
    for guest in ("Ben", "Cara"):
        chat(desk, guest, FAMILY_ROOM)

    loser, winner = sorted(together(agrees, settings, ["Ben", "Cara"]), key=lambda turn: turn.waiting)
    approve(desk, *winner.waiting)

    assert loser.reply and not loser.waiting and "GH-" not in loser.reply
    assert [(b.name, b.status) for b in desk.books.bookings() if b.room == "8"] == [
        (winner.guest, "confirmed")
    ]


def test_one_terminal_sees_what_another_did(desk, settings):
    chat(desk, ANNA, "Please refund 1000 baht")
    version = desk.version()

    together(decides, settings, [("R-1", True, "Day shift")])

    assert desk.version() != version
    assert "approved" in said(desk, ANNA)[-1][1]
    assert chat(desk, ANNA, "When is breakfast?").waiting == []
