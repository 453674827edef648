"""Correcting a reply: what is run again, what is learnt, and what no correction can do."""

import pytest

from guesthouse.desk.corrections import BreaksCasesError, Fix
from guesthouse.domain import acts
from guesthouse.domain.errors import DeskError
from guesthouse.reading.corrections import without_new_powers
from guesthouse.reading.situation import Reading
from guesthouse.text.masking import anonymised
from tests.conftest import ANNA
from tests.front_desk import ROOM_WANTED, chat, refunds

DRONE, ANSWER = "Can I fly my drone over the garden?", "No drones, as we are near the airport."


def correct(desk, guest, fix, **more):
    return desk.corrections.correct(guest, None, fix, by="Noi", **{"effects": "reverse"} | more)


def read_as(desk, guest, message):
    chat(desk, guest, message)
    return [each.act.partition(" ")[0] for each in desk.timeline.snapshot(guest).slices]


def test_a_lockout_is_corrected_for_one_guest_and_never_said_to_be_learnt(desk):
    chat(desk, "Ben", "I'm locked out of my room")
    with pytest.raises(DeskError, match="always goes to staff"):
        correct(desk, "Ben", Fix(reading="thanks"))
    assert correct(desk, "Ben", Fix(reading="thanks"), learn=False).turn.branch == "fork-1"
    assert desk.corrections.all() == []


def test_an_answer_reaches_this_guest_and_the_next_until_it_is_taken_back(desk):
    chat(desk, "Ben", DRONE)
    done = correct(desk, "Ben", Fix(answer=ANSWER))
    assert (done.turn.branch, done.turn.reply) == ("fork-1", ANSWER)
    assert [each.text for each in desk.conversations.transcript("Ben")] == [DRONE, ANSWER]
    assert chat(desk, "Cy", "may I fly a drone over the garden").reply == ANSWER
    assert "07:30" in chat(desk, "Cy", "What time is breakfast?").reply
    desk.corrections.forget(done.learnt.id)
    assert ANSWER not in chat(desk, "Di", DRONE).reply
    assert desk.corrections.all() == desk.guides.facts("drones") == []


def test_the_chat_model_is_not_asked_about_what_was_learnt(model_desk):
    chat(model_desk, "Ben", "Our holiday has fallen through")
    correct(model_desk, "Ben", Fix("person"))
    turn = chat(model_desk, "Cy", "our holiday has fallen through, sadly")
    assert (turn.routes, turn.usage.model_calls) == (["staff"], 0)


def test_one_slice_is_corrected_and_the_others_are_still_answered(desk):
    chat(desk, "Ben", f"What time is breakfast? {DRONE}")
    done = correct(desk, "Ben", Fix(answer=ANSWER, slice=1))
    assert "07:30" in done.turn.reply
    assert ANSWER in done.turn.reply
    assert done.learnt.text == DRONE


def test_a_correction_that_would_break_a_kept_case_changes_nothing_until_forced(desk):
    chat(desk, "Ben", DRONE)
    first = correct(desk, "Ben", Fix("person")).learnt
    chat(desk, "Cy", DRONE.lower())
    with pytest.raises(BreaksCasesError, match=first.id):
        correct(desk, "Cy", Fix(answer=ANSWER))
    assert (desk.conversations.guest("Cy").branch, desk.guides.facts("drones")) == ("main", [])
    done = correct(desk, "Cy", Fix(answer=ANSWER), force=True)
    assert (done.replaced, desk.corrections.all()) == ((first,), [done.learnt])


def test_a_refund_that_a_misreading_made_must_be_kept_or_reversed(desk):
    chat(desk, ANNA, "Please refund 200 baht")
    with pytest.raises(DeskError, match="--keep or --reverse"):
        correct(desk, ANNA, Fix("complaint"), effects=None)
    assert desk.corrections.all() == []
    assert correct(desk, ANNA, Fix("complaint"), learn=False).learnt is None
    assert refunds(desk) == [(200, "reversed")]


def test_correcting_an_earlier_reply_keeps_the_room_that_was_held_since(desk):
    earlier = chat(desk, "Ben", DRONE).checkpoint
    held = chat(desk, "Ben", ROOM_WANTED, "yes").waiting
    turn = desk.corrections.correct("Ben", earlier, Fix(answer=ANSWER), by="Noi", effects="reverse").turn
    assert (turn.reply, turn.waiting) == (ANSWER, held)
    assert [item.id for item in desk.inbox.items()] == held


def test_a_correction_never_answers_words_that_hint_at_danger(real_encoder, desk):
    chat(desk, "Ben", "Got a roof for two tired cyclists?")
    learnt = correct(desk, "Ben", Fix("book")).learnt
    readings = desk._queue.engine.read_without_context(
        "I came off my bike and the bone is sticking out", [learnt]
    )
    assert "correction" not in [each.by for each in readings]


def test_words_that_were_taught_as_a_refund_are_asked_back(desk):
    chat(desk, ANNA, "That laundry cost me 200 baht")
    correct(desk, ANNA, Fix("refund"))
    assert refunds(desk) == []
    chat(desk, ANNA, "no", "That laundry cost me 150 baht")
    assert [(each.by, each.ending) for each in desk.timeline.snapshot(ANNA).slices] == [
        ("correction", "asked")
    ]
    assert refunds(desk) == []


def test_no_correction_says_yes_for_a_guest_or_takes_their_yes_away(desk):
    chat(desk, "Ben", ROOM_WANTED, "I'll think about it")
    with pytest.raises(DeskError, match="no reading 'yes'"):
        correct(desk, "Ben", Fix("yes"))
    assert correct(desk, "Ben", Fix("book")).turn.waiting == []
    chat(desk, "Cy", "yes")
    correct(desk, "Cy", Fix("person"))
    assert chat(desk, "Di", ROOM_WANTED, "yes").waiting


@pytest.mark.parametrize("act", [acts.Yes(), acts.Withdraw(None), acts.Refund(None), acts.Task("pickup")])
def test_an_act_that_commits_the_guest_stands_only_if_it_needs_no_correction(act):
    read = [(Reading("words", "book", 1.0), act)]
    assert without_new_powers(read, read) == read
    assert without_new_powers(read, []) != read


def test_no_correction_hides_an_emergency(desk):
    chat(desk, "Ben", "There is a fire pit in the garden, can we use it?")
    correct(desk, "Ben", Fix("thanks"))
    assert "Emergency" in read_as(desk, "Cy", "There is a fire in the garden, help!")
    with pytest.raises(DeskError, match="silence an alarm"):
        correct(desk, "Cy", Fix("thanks"))
    earlier = chat(desk, "Di", DRONE).checkpoint
    chat(desk, "Di", "There is a fire in the garden, help!")
    desk.corrections.correct("Di", earlier, Fix("person"), by="Noi", effects="reverse")
    assert {item.guest for item in desk.inbox.items() if item.urgent} == {"Cy", "Di"}


def test_a_case_is_masked_and_goes_when_its_guest_is_erased(desk):
    chat(desk, ANNA, "Anna Keller here, on 081 234 5678. Would you work with a travel blogger?")
    with pytest.raises(DeskError, match="names the guest"):
        correct(desk, ANNA, Fix(answer="Sorry Anna, we don't."))
    learnt = correct(desk, ANNA, Fix("person")).learnt
    assert learnt.case["text"] == "[name] here, on #. Would you work with a travel blogger?"
    desk.upkeep.erase(ANNA, by="Noi")
    assert desk.corrections.all() == []


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("My name is Tom Reed, GH-1041, tom@example.com", "My name is [name], #, #"),
        ("may I pay 1,200 for May Lee on 14/3?", "may I pay # for [name] on #?"),
        ("ผมชื่อสมชายครับ ห้อง ๓", "ผมชื่อ[name]ครับ ห้อง #"),
        ("我叫王小明，电话13800138000", "我叫[name]，电话#"),
    ],
)
def test_names_and_numbers_are_masked(text, masked):
    assert anonymised(text, ["May Lee"]) == masked


def test_a_corrected_question_leaves_the_reports_unanswered_ones(desk):
    desk.conversations.say("Bo", "Can I fly my drone over the garden?")
    assert len(desk.reports.of_last().unanswered) == 1
    desk.corrections.correct("Bo", None, Fix(answer="No drones, please."), by="Noi", effects="reverse")
    assert desk.reports.of_last().unanswered == ()
