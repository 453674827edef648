import pytest

from guesthouse.domain.errors import DeskError
from tests.conftest import ANNA
from tests.front_desk import approve, chat, decline, inbox, refunds, said

REFUND = "Can I have ฿2,000 back?"


def test_a_request_waits_through_chat_and_a_restart(desk, open_desk):
    (request,) = chat(desk, ANNA, REFUND).waiting
    turn = chat(desk, ANNA, "What's the wifi password?")
    assert "stickyrice" in turn.reply
    assert turn.waiting == [request]
    assert desk.timeline.step(ANNA).next == ("approval",)

    reopened = open_desk()
    assert inbox(reopened) == [(request, "refund")]
    assert "฿1,500" in approve(reopened, request, 1500).reply
    assert refunds(reopened) == [(1500, "owed")]
    assert reopened.timeline.step(ANNA).next == ()


def test_a_decision_answers_only_the_request_that_it_names(desk):
    small, large = chat(desk, ANNA, "Please refund 400 baht", REFUND).waiting
    assert approve(desk, small).waiting == [large]
    assert refunds(desk) == [(400, "owed")]


def test_the_first_decision_wins_and_the_second_is_told_whose_it_was(desk):
    (request,) = chat(desk, ANNA, REFUND).waiting
    desk.inbox.decide(request, approved=False, by="Day shift", note="The aircon was mended at once.")
    with pytest.raises(DeskError, match="already declined by Day shift"):
        approve(desk, request)
    last = desk.books.entries(1)[0]
    assert (last.kind, last.by, last.note, last.at) == (
        "declined",
        "Day shift",
        "The aircon was mended at once.",
        desk.now(),
    )


def test_asking_again_after_a_decline_is_a_new_request(desk):
    (first,) = chat(desk, ANNA, REFUND).waiting
    decline(desk, first)
    assert chat(desk, ANNA, REFUND).waiting != [first]
    with pytest.raises(DeskError, match="already declined"):
        approve(desk, first)


def test_a_card_shows_the_words_the_money_and_the_rule(desk):
    chat(desk, ANNA, "Please refund 100 baht")
    card = desk.inbox.card(chat(desk, ANNA, REFUND).waiting[0])
    assert card.words == (REFUND,)
    assert (card.bookings[0].paid, card.bookings[0].refunded, card.most) == (2700, 100, 2600)
    assert "฿300" in card.rule


def test_an_emergency_gets_the_numbers_first_and_tops_the_inbox(desk):
    (request,) = chat(desk, ANNA, REFUND).waiting
    turn = chat(desk, ANNA, "What's the wifi? Also my husband collapsed and isn't breathing")
    assert turn.reply.startswith("Call now: ambulance 1669")
    assert turn.waiting == [request]
    assert [item.urgent for item in desk.inbox.items()] == [True, False]


def test_a_takeover_silences_all_but_an_emergency_until_it_is_handed_back(desk):
    desk.conversations.take_over(ANNA, "Staff")
    assert chat(desk, ANNA, "Please refund 100 baht").reply == ""
    assert refunds(desk) == []
    desk.conversations.say_as_staff(ANNA, "I'm on my way up.", "Staff")
    assert "1669" in chat(desk, ANNA, "Someone is attacking us, help!").reply
    desk.conversations.hand_back(ANNA, "Staff")
    assert "07:30" in chat(desk, ANNA, "What time is breakfast?").reply
    assert [role for role, _ in said(desk, ANNA)] == [
        "guest",
        "staff",
        "guest",
        "assistant",
        "guest",
        "assistant",
    ]


def test_a_decision_during_a_takeover_still_reaches_the_guest(desk):
    (request,) = chat(desk, ANNA, REFUND).waiting
    desk.conversations.take_over(ANNA, "Staff")
    approve(desk, request)
    assert said(desk, ANNA)[-1] == ("staff", "A refund of ฿2,000 on GH-1041 is approved.")


def test_a_guest_who_asks_for_a_person_gets_one_ticket(desk):
    chat(desk, "Bo", "Can I talk to a real person?", "I want to speak to the manager")
    assert inbox(desk) == [("T-1", "ticket")]
    with pytest.raises(DeskError, match="needs an answer"):
        approve(desk, "T-1")
    desk.inbox.close("T-1", by="Night shift")
    with pytest.raises(DeskError, match="already closed by Night shift"):
        desk.inbox.answer("T-1", "Hello", by="Staff")


@pytest.mark.parametrize("text", ["", " \n ", "\x1b[2J", "a" * 4001])
def test_a_refused_message_changes_nothing(desk, text):
    desk.load()  # A long message is searched for an emergency, and loading sets up the checkpoints' tables.
    before = desk.version()
    with pytest.raises(DeskError, match=r"empty|too long"):
        desk.conversations.say("New", text)
    assert desk.version() == before


def test_a_turn_that_breaks_goes_to_staff_and_does_not_block_the_next(desk, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setattr("guesthouse.graph.nodes.refund.judge_refund", lambda *_: 1 / 0)
        turn = desk.conversations.say(ANNA, REFUND)
    assert "ZeroDivisionError" in turn.notices[0]
    assert "1669" in turn.reply
    assert desk.inbox.card("T-1").words == (REFUND,)
    assert chat(desk, ANNA, REFUND).waiting
    assert [role for role, _ in said(desk, ANNA)] == ["guest", "assistant"] * 2


def test_a_run_that_would_loop_for_ever_meets_the_step_limit(desk, monkeypatch):
    monkeypatch.setattr(
        "guesthouse.graph.nodes.supervisor._review", lambda _, each: each | {"status": "drafting"}
    )
    assert "GraphRecursionError" in desk.conversations.say("Bo", "What time is breakfast?").notices[0]


def test_a_decision_that_breaks_comes_back_to_the_inbox(desk, monkeypatch):
    (request,) = chat(desk, ANNA, REFUND).waiting
    with monkeypatch.context() as broken:
        broken.setattr("guesthouse.graph.nodes.approval.carry_out", lambda *_: 1 / 0)
        assert approve(desk, request).waiting == [request]
    approve(desk, request)
    assert refunds(desk) == [(2000, "owed")]
