import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from guesthouse.reading.answers import is_follow_up, read_answer, without_answer


@pytest.mark.parametrize(
    "text",
    [
        "yes",
        "Yes please!",
        "ok",
        "OK book it",
        "sure, go ahead",
        "Sounds good, thanks",
        "we’ll take it",
        "👍",
        "yes 🙏",
        "confirm",
        "y",
        "ได้ค่ะ",
        "ตกลงครับ",
        "โอเคค่ะ จองเลย",
        "ครับ",
        "ใช่ค่ะ",
        "好的",
        "好的，谢谢",
        "可以",
        "确认",
        "订吧",
        "對",
    ],
)
def test_plain_agreement_is_a_yes_with_nothing_left(text):
    assert (read_answer(text), without_answer(text)) == ("yes", "")


@pytest.mark.parametrize(
    "text",
    [
        "yesterday we arrived",
        "ok but how much?",
        "not sure",
        "yes but make it 3 nights",
        "ok, what's the wifi?",
        "ไม่ได้",
        "yes?",
        "ok?",
        "yes, if it has a balcony",
        "yes, 3 nights",
        "yes, for Friday",
        "yes no",
        "yes... wait",
        "ok cancel it",
        "okay let me think",
        "thanks",
        "good morning",
        "sure thing is it isn't cheap",
        "yeah nah",
        "yes, how much is it?",
        "please",
        "book a taxi",
        "fine dining nearby?",
        "of course not",
        "don't book it",
        "ได้ไหม",
        "ได้ค่ะ แต่ขอเปลี่ยนวัน",
        "ใช่ไหมคะ",
        "เอาไว้ก่อน",
        "ขอบคุณค่ะ",
        "โอเค รหัสไวไฟอะไร",
        "可以吗",
        "好贵",
        "好的，但是要三晚",
        "是不是有早餐",
        "不可以",
        "对不起",
        "要多少钱",
        "行李可以寄存吗",
        "",
    ],
)
def test_a_yes_never_comes_from_a_doubt_a_question_or_a_look_alike(text):
    assert read_answer(text) != "yes"


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        *(
            (text, "no")
            for text in ("no", "No thanks", "ok no", "not now", "ไม่ได้", "ไม่เอาค่ะ", "不用了，谢谢")
        ),
        *((text, "drop") for text in ("never mind", "ok forget it", "no, never mind", "ไม่เป็นไรค่ะ", "算了吧")),
        *(
            (text, None)
            for text in ("no hot water", "no, make it 3 nights", "ไม่มีน้ำอุ่น", "不好意思", "no idea")
        ),
    ],
)
def test_a_refusal_is_told_from_dropping_the_matter_and_from_other_uses_of_no(text, answer):
    assert read_answer(text) == answer


@pytest.mark.parametrize(
    ("text", "answer", "rest"),
    [
        ("yes, and what's the wifi?", "yes", "what's the wifi?"),
        ("yes and where do we park", "yes", "where do we park"),
        ("Yes please. My name is Sam Example", "yes", "My name is Sam Example"),
        ("no thanks, where can I eat?", "no", "where can I eat?"),
        ("ตกลงค่ะ แล้วอาหารเช้ากี่โมง", "yes", "อาหารเช้ากี่โมง"),
        ("确认，另外早餐几点？", "yes", "早餐几点？"),
        ("ok, what's the wifi?", None, "ok, what's the wifi?"),
    ],
)
def test_what_follows_an_answer_is_left_to_route(text, answer, rest):
    assert (read_answer(text), without_answer(text)) == (answer, rest)


@pytest.mark.parametrize(
    ("text", "to_a_quote", "to_a_cancellation"),
    [
        ("book it", "yes", None),
        ("ok cancel it", None, "yes"),
        ("ยกเลิกเลยค่ะ", None, "yes"),
        ("keep it", None, "no"),
        ("no, don't cancel", "no", "no"),
    ],
)
def test_an_offer_said_back_agrees_only_with_its_own_question(text, to_a_quote, to_a_cancellation):
    assert (read_answer(text), read_answer(text, cancelling=True)) == (to_a_quote, to_a_cancellation)


@pytest.mark.parametrize(
    "text",
    [
        "how much is that?",
        "and on Sunday?",
        "what about tomorrow?",
        "is it far?",
        "how do I get there?",
        "when does it open?",
        "แล้ววันอาทิตย์ล่ะ",
        "เท่าไหร่คะ",
        "ไกลไหม",
        "เปิดกี่โมง",
        "那周日呢",
        "多少钱",
        "远吗",
        "几点开门",
    ],
)
def test_a_message_with_no_subject_is_a_follow_up(text):
    assert is_follow_up(text)


@pytest.mark.parametrize(
    "text",
    [
        "how much is a taxi?",
        "what about breakfast?",
        "and the wifi password?",
        "hello",
        "thanks",
        "2",
        "tomorrow",
        "where are you?",
        "อาหารเช้ากี่โมง",
        "ห้องราคาเท่าไหร่",
        "房间多少钱",
        "几点退房",
        "",
    ],
)
def test_a_message_that_stands_alone_is_no_follow_up(text):
    assert not is_follow_up(text)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text(max_size=40))
def test_a_message_that_answers_nothing_is_left_whole(text):
    assert read_answer(text) or without_answer(text) == text.strip()
