from datetime import date

import pytest

from guesthouse.desk.forks import Continue, Decide, Reroute, Rerun
from guesthouse.desk.timeline import short_id
from guesthouse.domain.errors import DeskError
from tests.conftest import ANNA
from tests.front_desk import (
    ROOM_WANTED,
    approve,
    chat,
    decline,
    fill,
    hold,
    inbox,
    march,
    paid_stay,
    refunds,
    said,
)

pytestmark = pytest.mark.usefixtures("either_database")

REFUND = "Can I have ฿2,000 back?"


def fork(desk, guest, checkpoint, action=None, **more):
    turn = desk.forks.fork(guest, checkpoint, action, by="Staff", **more)
    assert not turn.notices
    return turn


def read_back(desk, guest, branch):
    steps = desk.timeline.checkpoints(guest, branch)
    return said(desk, guest, branch), steps, [desk.timeline.snapshot(guest, step.id).values for step in steps]


def before(desk, guest, node):
    """The newest checkpoint at which that node was about to run."""
    return next(step.id for step in desk.timeline.checkpoints(guest, "main") if node in step.next)


@pytest.fixture
def waited(desk):
    """Where Anna's request waited, before staff approved ฿1,500 of it."""
    turn = chat(desk, ANNA, REFUND, "What's the wifi password?")
    approve(desk, "R-1", 1500)
    return turn.checkpoint


def test_reversing_and_declining_leaves_two_true_branches(desk, waited):
    main = read_back(desk, ANNA, "main")
    turn = fork(desk, ANNA, waited, effects="reverse")
    assert (turn.branch, turn.waiting, turn.reply) == ("fork-1", ["R-1"], "")
    decline(desk, "R-1")
    assert read_back(desk, ANNA, "main") == main
    assert said(desk, ANNA)[:-1] == main[0][:-1]
    assert "declined" in said(desk, ANNA)[-1][1]
    assert refunds(desk) == [(1500, "reversed")]
    assert [e.kind for e in desk.books.entries(5)] == ["asked", "refund", "reversed", "reopened", "declined"]


def test_a_fork_past_an_effect_lists_it_and_needs_a_choice(desk, waited):
    with pytest.raises(DeskError, match=r"Refund ฿1,500 on GH-1041.*--keep or --reverse"):
        fork(desk, ANNA, waited)
    assert len(desk.timeline.branches(ANNA)) == 1


def test_approving_what_was_kept_pays_nothing_more(desk, waited):
    fork(desk, ANNA, waited, effects="keep")
    assert "฿1,500" in approve(desk, "R-1").reply
    assert refunds(desk) == [(1500, "owed")]


def test_declining_what_was_kept_is_refused_and_the_way_out_works(desk, waited):
    turn = fork(desk, ANNA, waited, effects="keep")
    with pytest.raises(DeskError, match="--reverse"):
        decline(desk, "R-1")
    fork(desk, ANNA, turn.checkpoint, Decide(approved=False), effects="reverse")
    assert refunds(desk) == [(1500, "reversed")]


@pytest.mark.parametrize("effects", ["keep", "reverse"])
def test_no_checkpoint_replays_a_refund_or_alters_the_original(desk, waited, effects):
    main = read_back(desk, ANNA, "main")
    for step in main[1]:
        desk.forks.switch(ANNA, "main")
        fork(desk, ANNA, step.id, effects=effects)
    assert refunds(desk) == [(1500, "owed" if effects == "keep" else "reversed")]
    assert read_back(desk, ANNA, "main") == main


def test_a_stored_yes_is_not_replayed_after_a_reversal(desk, waited):
    turn = fork(desk, ANNA, before(desk, ANNA, "settle"), effects="reverse")
    assert (turn.waiting, turn.reply) == (["R-1"], "")
    assert refunds(desk) == [(1500, "reversed")]


def test_running_an_automatic_refund_again_reuses_it(desk):
    checkpoint = chat(desk, ANNA, "Please refund 100 baht").checkpoint
    fork(desk, ANNA, checkpoint, Rerun(), effects="keep")
    fork(desk, ANNA, checkpoint, Rerun("I'd like 100 baht back"), effects="keep")
    assert refunds(desk) == [(100, "owed")]
    assert "another ฿100" in chat(desk, ANNA, "Please refund 100 baht").reply
    chat(desk, ANNA, "yes")
    assert refunds(desk) == [(100, "owed")] * 2


def test_the_same_ask_on_two_branches_is_one_request(desk):
    hello = chat(desk, ANNA, "Hello").checkpoint
    chat(desk, ANNA, "Please refund 500 baht")
    approve(desk, fork(desk, ANNA, hello, Continue("Please refund 500 baht")).waiting[0])
    desk.forks.switch(ANNA, "main")
    approve(desk, desk.inbox.items()[0].id)
    assert refunds(desk) == [(500, "owed")]


def test_a_refund_that_was_paid_out_blocks_the_whole_reversal(desk, waited):
    chat(desk, ANNA, "The shower is broken")
    desk.books.mark_refund_paid("F-1", by="Staff")
    assert desk.forks.plan(ANNA, waited).obstacle == "Refund F-1 has been paid out."
    with pytest.raises(DeskError, match=r"F-1 has been paid out.*--keep"):
        fork(desk, ANNA, waited, effects="reverse")
    assert inbox(desk) == [("T-1", "ticket")]
    assert len(desk.timeline.branches(ANNA)) == 1


def test_a_cancellation_is_reversed_unless_its_room_was_resold(own_desk):
    paid_stay(own_desk, "Bo", march(20, 22))
    turn = chat(own_desk, "Bo", "I need to cancel my booking", "yes")
    approve(own_desk, turn.waiting[0])
    (resold,) = fill(own_desk, march(21, 23), rooms="1")
    with pytest.raises(DeskError, match=f"resold to {resold.reference}"):
        fork(own_desk, "Bo", turn.checkpoint, effects="reverse")
    assert refunds(own_desk) == [(1800, "owed")]
    own_desk.books.cancel_booking(resold.reference, by="Staff")
    fork(own_desk, "Bo", turn.checkpoint, effects="reverse")
    assert own_desk.books.of_guest("Bo")[0].status == "confirmed"
    assert refunds(own_desk) == [(1800, "reversed")]


def test_emergency_tickets_and_other_guests_effects_are_never_reversed(desk):
    hello = chat(desk, ANNA, "Hello").checkpoint
    chat(desk, ANNA, "The shower is broken", "There's a fire in my room!")
    chat(desk, "王丽 (sample)", "Please refund 100 baht")
    assert [entry.subject for entry in desk.forks.plan(ANNA, hello).effects] == ["T-1"]
    fork(desk, ANNA, hello, effects="reverse")
    assert inbox(desk) == [("T-2", "ticket")]
    assert refunds(desk) == [(100, "owed")]


def test_a_hold_leaves_with_its_branch_and_is_checked_again_on_return(own_desk):
    hello = chat(own_desk, "Bo", "Hello").checkpoint
    (request,) = hold(own_desk, "Bo").waiting
    fork(own_desk, "Bo", hello)
    assert inbox(own_desk) == own_desk.books.during(date(2027, 3, 14), 2) == []
    with pytest.raises(DeskError, match="not current"):
        approve(own_desk, request)
    fill(own_desk, march(14, 16), rooms="1")
    own_desk.forks.switch("Bo", "main")
    assert [(b.status, b.room) for b in own_desk.books.of_guest("Bo")] == [("held", "2")]
    assert "confirmed" in approve(own_desk, request).reply


def test_a_new_branch_keeps_the_hold_that_it_inherits(own_desk):
    turn = hold(own_desk, "Bo")
    assert fork(own_desk, "Bo", turn.checkpoint).waiting == turn.waiting
    assert [booking.status for booking in own_desk.books.bookings()] == ["held"]


def test_a_reversed_booking_is_held_again_where_it_waited(own_desk):
    turn = hold(own_desk, "Bo")
    approve(own_desk, turn.waiting[0])
    fork(own_desk, "Bo", turn.checkpoint, effects="reverse")
    assert [booking.status for booking in own_desk.books.bookings()] == ["held"]


def test_a_kept_booking_is_not_made_twice(own_desk):
    quote = chat(own_desk, "Bo", ROOM_WANTED).checkpoint
    approve(own_desk, chat(own_desk, "Bo", "yes").waiting[0])
    assert "confirmed" in fork(own_desk, "Bo", quote, Continue("yes"), effects="keep").reply
    assert len(own_desk.books.bookings()) == 1


def test_a_replayed_reply_does_not_quote_a_room_that_has_gone(own_desk):
    chat(own_desk, "Bo", ROOM_WANTED)
    fill(own_desk, march(14, 16))
    assert "just gone" in fork(own_desk, "Bo", before(own_desk, "Bo", "reply")).reply


def test_editing_a_message_replaces_it(desk):
    checkpoint = chat(desk, "Bo", "Hello", "What time is breakfast?").checkpoint
    turn = fork(desk, "Bo", checkpoint, Rerun("What time is check-out?"))
    assert "11:00" in turn.reply
    assert [text for role, text in said(desk, "Bo") if role == "guest"] == [
        "Hello",
        "What time is check-out?",
    ]


@pytest.mark.parametrize("node", ["__start__", "screen", "classify", "supervisor", "reply"])
def test_the_route_can_be_changed_from_any_checkpoint_of_the_turn(desk, node):
    chat(desk, "Bo", "What time is breakfast?")
    main = read_back(desk, "Bo", "main")
    assert fork(desk, "Bo", before(desk, "Bo", node), Reroute("complaint")).routes == ["complaint"]
    assert desk.timeline.snapshot("Bo").slices[0].by == "staff"
    assert inbox(desk) == [("T-1", "ticket")]
    assert read_back(desk, "Bo", "main") == main


def test_forks_of_forks_are_all_there_after_a_restart(desk, open_desk):
    checkpoint = chat(desk, "Bo", "What time is breakfast?").checkpoint
    fork(desk, "Bo", checkpoint, Reroute("food"), branch="rerouted")
    rerouted = read_back(desk, "Bo", "rerouted")
    for step in rerouted[1]:
        fork(desk, "Bo", step.id)
    for number in range(3):
        checkpoint = fork(
            desk, "Bo", fork(desk, "Bo", checkpoint).checkpoint, Continue(f"Hello {number}")
        ).checkpoint
    reopened = open_desk()
    assert len(reopened.timeline.branches("Bo")) == 2 + len(rerouted[1]) + 6
    assert [text for _, text in said(reopened, "Bo")[2::2]] == ["Hello 0", "Hello 1", "Hello 2"]
    assert read_back(reopened, "Bo", "rerouted") == rerouted


def test_two_branches_can_be_continued_and_decided_in_turn(desk):
    turn = chat(desk, ANNA, REFUND)
    fork(desk, ANNA, turn.checkpoint, Decide(approved=False))
    desk.forks.switch(ANNA, "main")
    approve(desk, "R-1")
    desk.forks.switch(ANNA, "fork-1")
    assert "approved" in chat(desk, ANNA, "Where is my refund?").reply
    assert "declined" in said(desk, ANNA)[2][1]
    assert len(said(desk, ANNA, "main")) == 3


def test_a_card_left_open_across_a_fork_decides_nothing(desk):
    turn = chat(desk, ANNA, REFUND)
    card = desk.inbox.card("R-1")
    decline(desk, "R-1")
    fork(desk, ANNA, turn.checkpoint)
    with pytest.raises(DeskError, match="afresh"):
        approve(desk, "R-1", attempt=card.attempt)


@pytest.mark.parametrize(
    ("action", "more"),
    [(Reroute("spa"), {}), (Rerun(""), {}), (Decide(True, "R-9"), {}), (None, {"branch": "main"})],
)
def test_a_refused_fork_reverses_nothing_and_leaves_no_branch(desk, waited, action, more):
    with pytest.raises(DeskError):
        fork(desk, ANNA, waited, action, effects="reverse", **more)
    assert refunds(desk) == [(1500, "owed")]
    assert len(desk.timeline.branches(ANNA)) == 1


def test_a_short_id_serves_but_an_unknown_ambiguous_or_other_guests_one_stops(desk):
    own, others = chat(desk, "Bo", "Hello").checkpoint, chat(desk, "Cy", "Hello").checkpoint
    assert desk.timeline.step("Bo", short_id(own)).id == own
    for typed, cause in [
        (others, "no checkpoint"),
        ("nope", "no checkpoint"),
        ("", "no checkpoint"),
        (own[:2], "matches"),
    ]:
        with pytest.raises(DeskError, match=cause):
            fork(desk, "Bo", typed)


def test_two_branches_are_compared_from_where_they_part(desk, waited):
    fork(desk, ANNA, waited, Decide(approved=False), effects="reverse")
    desk.forks.rename(ANNA, "fork-1", "firm")
    compared = desk.timeline.compare(ANNA, "main", "firm")
    assert compared.parted_at.id == waited
    assert [len(side.messages) for side in (compared.left, compared.right)] == [1, 1]
    assert [entry.kind for entry in compared.left.entries] == ["refund"]
    assert [entry.kind for entry in compared.right.entries] == ["reversed", "declined"]


def test_history_pages_by_turn_and_each_step_shows_what_it_changed(desk):
    tip = chat(desk, "Bo", "Hello", "Thanks", "What time is breakfast?").checkpoint
    page = desk.timeline.turns(tip, 2)
    rest = desk.timeline.turns(page[-1].start, 2)
    assert [turn.summary for turn in (*page, *rest)] == ['"What time is breakfast?"', '"Thanks"', '"Hello"']
    routed = next(step for step in desk.timeline.steps_of(page[0]) if step.ran == ("classify",))
    assert set(desk.timeline.snapshot("Bo", routed.id).changed) == {"parts"}
    assert "topic" in desk.timeline.snapshot("Bo", tip).changed
