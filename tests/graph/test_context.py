import pytest

from tests.conftest import ANNA
from tests.front_desk import ROOM_WANTED, chat, inbox, said


def test_a_guest_can_digress_and_come_back(own_desk):
    turn = chat(own_desk, "Bo", ROOM_WANTED, "What time is breakfast?")
    assert "07:30" in turn.reply
    assert "still hold" in turn.reply
    assert chat(own_desk, "Bo", "yes").waiting


def test_a_quote_that_was_left_behind_is_not_held_by_a_stray_ok(own_desk):
    chat(own_desk, "Bo", ROOM_WANTED, *["What time is breakfast?"] * 4)
    assert not chat(own_desk, "Bo", "ok").waiting


def test_a_yes_after_staff_have_written_is_not_taken_for_the_quote(own_desk):
    chat(own_desk, "Bo", ROOM_WANTED)
    own_desk.conversations.say_as_staff("Bo", "Have you stayed with us before?", "Staff")
    assert not chat(own_desk, "Bo", "yes").waiting


@pytest.mark.parametrize(
    ("correction", "key", "value"),
    [
        ("actually the 15th", "check_in", "2027-03-15"),
        ("yes but make it 3 nights", "nights", 3),
        ("no, we are three people", "guests", 3),
        ("and on Saturday?", "check_in", "2027-03-13"),
    ],
)
def test_a_correction_gets_a_new_quote_and_holds_nothing(own_desk, correction, key, value):
    turn = chat(own_desk, "Bo", ROOM_WANTED, correction)
    assert turn.stay[key] == value
    assert not turn.waiting


@pytest.mark.parametrize("aside", ["Which market is on tonight?", "Thanks, have a nice day today!"])
def test_a_day_named_in_passing_does_not_move_the_stay(own_desk, aside):
    assert chat(own_desk, "Bo", ROOM_WANTED, aside).stay["check_in"] == "2027-03-14"


def test_bare_answers_fill_in_what_was_asked(own_desk):
    turn = chat(own_desk, "Bo", "I'd like to book a room", "next Friday", "3", "me and my wife")
    assert turn.stay == {"check_in": "2027-03-19", "check_out": "2027-03-22", "nights": 3, "guests": 2}


def test_a_guest_can_drop_the_matter(own_desk):
    turn = chat(own_desk, "Bo", ROOM_WANTED, "never mind", "yes")
    assert turn.stay["check_in"] is None
    assert own_desk.books.bookings() == []


def test_a_yes_can_carry_another_question(own_desk):
    turn = chat(own_desk, "Bo", ROOM_WANTED, "Yes please. What time is check-in?")
    assert turn.routes == ["booking", "house"]
    assert turn.waiting
    assert "14:00" in turn.reply


def test_a_follow_up_leans_on_the_last_question(desk):
    assert "Sunday Walking Street" in chat(desk, "Bo", "Which market is on tonight?", "and on Sunday?").reply


def test_a_follow_up_never_repeats_the_last_answer(desk):
    first = chat(desk, "Bo", "What time does the night market start?").reply
    assert first not in chat(desk, "Bo", "is it far?").reply
    assert desk.inbox.card("T-1").words == ("What time does the night market start? is it far?",)


@pytest.mark.parametrize("neutral", ["ok", "2", "GH-1041", "👍"])
def test_a_word_in_no_language_does_not_switch_it(desk, neutral):
    assert chat(desk, "Bo", "อาหารเช้ากี่โมงคะ", neutral).language == "th"


def test_routes_of_different_lengths_make_one_reply(desk):
    turn = chat(desk, ANNA, "The aircon broke. Can I have 2,000 baht back? And where's good to eat?")
    assert turn.routes == ["complaint", "refund", "food"]
    assert said(desk, ANNA)[1:] == [("assistant", turn.reply)]
    assert turn.reply.count("\n\n") == 2
    assert desk.timeline.snapshot(ANNA).path.count("reply") == 1


def test_repeats_of_a_complaint_join_its_ticket_and_another_matter_does_not(desk):
    chat(desk, ANNA, "The air conditioner is broken", "The aircon still doesn't work!")
    assert len(desk.inbox.card("T-1").words) == 2
    chat(desk, ANNA, "The people next door are shouting and I can't sleep")
    assert inbox(desk) == [("T-1", "ticket"), ("T-2", "ticket")]


@pytest.mark.parametrize("message", ["Hello!", "Thank you so much", "Who won the World Cup in 2018?", "👍"])
def test_small_talk_gets_a_line_and_no_ticket(desk, message):
    turn = chat(desk, "Bo", message)
    assert turn.routes == ["other"]
    assert 0 < len(turn.reply) < 200
    assert inbox(desk) == []


def test_the_state_stays_the_same_size_however_long_the_talk(desk):
    def size_after(turns):
        chat(desk, "Bo", *["What time is breakfast?"] * turns)
        return len(repr(desk.timeline.snapshot("Bo").values))

    assert size_after(3) == pytest.approx(size_after(12), abs=3)
    assert len(said(desk, "Bo")) == 30


def test_a_refund_can_be_corrected_or_taken_back_while_it_waits(desk):
    chat(desk, ANNA, "Please refund 2,000 baht", "Actually make that 1000")
    assert desk.inbox.card("R-1").words[-1] == "Actually make that 1000"
    assert chat(desk, ANNA, "never mind").waiting == inbox(desk) == []


def test_never_mind_about_something_else_withdraws_no_request(desk):
    assert chat(desk, ANNA, "Please refund 2,000 baht", "What time is breakfast?", "never mind").waiting


@pytest.mark.parametrize("detail", ["TG102 21:30", "She lands on Friday at 9pm"])
def test_a_detail_sent_after_a_request_reaches_its_card(desk, detail):
    (request,) = chat(desk, ANNA, "Can you pick my sister up from the airport?", detail).waiting
    assert desk.inbox.card(request).words[-1] == detail


def test_a_bookings_card_shows_what_the_guest_asked_and_not_only_their_yes(own_desk):
    (request,) = chat(own_desk, "Bo", ROOM_WANTED, "yes").waiting
    assert own_desk.inbox.card(request).words == (ROOM_WANTED, "yes")


@pytest.mark.parametrize(
    ("question", "enquiry", "language"),
    [
        ("When is breakfast?", "Could you write to me in Thai?", "th"),
        ("早餐几点开始？", "In English, please", "en"),
    ],
)
def test_a_language_that_is_asked_for_gives_the_last_answer_again_and_then_stays(
    desk, real_encoder, question, enquiry, language
):
    turn = chat(desk, "Bo", question, enquiry)
    assert turn.language == language and "07:30" in turn.reply
    assert (
        chat(desk, "Bo", "เช็คเอาท์กี่โมงคะ" if language == "en" else "When is check-out?").language == language
    )
    assert desk.inbox.items() == []
