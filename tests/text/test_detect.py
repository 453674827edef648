import pytest

from guesthouse.text.languages import detect_language

CASES = {
    "en": [
        "Where can I park?",
        "two nights",
        "hello",
        "wifi password?",
        "How do I get to วัดพระสิงห์?",
        "My name is 王伟",
        "What does ไม่เผ็ด mean?",
        "Is the café open?",
    ],
    "th": [
        "มีห้องว่างไหม",
        "ขอ wifi password หน่อยค่ะ",
        "late check out ได้ไหมครับ",
        "แอร์เสีย",
        "จอง Deluxe Double Room 2 คืน",
    ],
    "zh": ["有空房吗", "請問wifi密碼", "可以late check out吗", "退款", "我想去วัดพระสิงห์怎么走"],
    "other": [
        "チェックインは何時ですか",
        "체크인은 몇 시예요?",
        "Где находится вокзал?",
        "Avez-vous une chambre pour deux ?",
        "¿Dónde está la estación?",
        "Haben Sie ein Zimmer frei?",
        "مرحبا",
    ],
    None: [
        "ok",
        "2",
        "GH-1042",
        "👍",
        "Anna Schmidt",
        "José García",
        "王伟",
        "฿500",
        "yes",
        "GH-1042 Example",
        "sam@example.com",
        "",
    ],
}


@pytest.mark.parametrize(
    ("text", "language"), [(text, language) for language, texts in CASES.items() for text in texts]
)
def test_a_message_is_in_the_language_of_its_grammar_or_in_none(text, language):
    assert detect_language(text) == language
