"""A guest who writes in French, with a scripted model to translate."""

import pytest

from guesthouse.graph import translation
from guesthouse.text.languages import detect_language
from tests.durability.processes import files_holding
from tests.front_desk import ROOM_WANTED, approve, chat, decline, inbox, march, paid_stay, refunds

pytestmark = pytest.mark.usefixtures("real_encoder")

BREAKFAST = "Bonjour, à quelle heure servez-vous le petit déjeuner ?"
ROOM = "Avez-vous une chambre du 14 au 16 mars pour deux personnes ?"
YES = "Oui, je vous en prie"
REFUND = "Pourriez-vous me rembourser 200 bahts, s'il vous plaît ?"
SOAP = "Pourriez-vous nous apporter du savon à la lavande ?"
PRICE = "1\u202f800\xa0฿"
ENGLISH = {
    BREAKFAST: "When is breakfast?",
    ROOM: ROOM_WANTED,
    YES: "Yes please",
    REFUND: "Please refund 200 baht",
    SOAP: "Could you bring us some lavender soap?",
}


def french(line):
    return f"« {line} »"


def translate(request):
    task, _, text = request.user.partition("\n")
    if task.startswith("Name the language"):
        return f"French: {ENGLISH[text]}"
    assert task == "Translate into French:"
    return french(text)


MODEL_REPLY = translate


@pytest.fixture
def desk(model_desk, monkeypatch):
    """English in guillemets passes for French."""
    monkeypatch.setattr(
        translation, "detect_language", lambda text: "other" if "«" in text else detect_language(text)
    )
    return model_desk


def last(desk, count=1):
    return [(each.text, each.english) for each in desk.conversations.transcript("Bo")[-count:]]


def test_both_ways_are_translated_and_the_transcript_keeps_the_english(desk):
    answer = chat(desk, "Cy", ENGLISH[BREAKFAST]).reply
    assert chat(desk, "Bo", BREAKFAST).reply == french(answer)
    assert last(desk, 2) == [(BREAKFAST, ENGLISH[BREAKFAST]), (french(answer), answer)]
    assert [each.english for each in desk.conversations.transcript("Cy")] == [None, None]


def test_a_yes_that_the_translation_loses_is_read_in_the_guests_own_words(desk, ollama):
    chat(desk, "Bo", ROOM)
    ollama.reply = lambda request: translate(request).replace("Yes please", "Please.")
    assert chat(desk, "Bo", YES).waiting


def test_the_model_is_not_asked_to_translate_the_idiom_of_holding_a_room(desk, ollama):
    chat(desk, "Bo", ROOM, YES)
    asked = " ".join(request.user for request in ollama.requests)
    assert "Do you want to book?" in asked and "hold" not in asked


def test_a_name_or_a_password_is_not_shown_to_the_model_and_comes_back_as_written(desk, ollama):
    chat(desk, "Bo", BREAKFAST)
    words = "The network at Doi Suthep is HillNet, password mango42, for GH-1044."
    desk.conversations.say_as_staff("Bo", words, by="Staff")
    assert last(desk) == [(french(words), words)]
    assert not any(each in ollama.requests[-1].user for each in ("Suthep", "HillNet", "mango42", "GH-1044"))


def test_only_the_sentence_whose_weekday_changed_is_sent_in_english(desk, ollama):
    chat(desk, "Bo", BREAKFAST)
    ollama.reply = lambda request: translate(request).replace("Tuesday", "lundi")
    desk.conversations.say_as_staff("Bo", "The room is ready. We expect you on Tuesday.", by="Staff")
    assert last(desk)[0][0] == f"{french('The room is ready.')} We expect you on Tuesday."


@pytest.mark.parametrize("wrong", ["from March 14th to 17th", "from 3 March"])
def test_a_message_that_gains_or_loses_a_figure_is_tried_again_with_its_figures_named(desk, ollama, wrong):
    def reply(request):
        day = "from March 14th" if "but 3, 14, 2:" in request.user else wrong
        said = f"Korean: Do you have a room {day} for 2 nights and 2 people?"
        return said if request.user.startswith("Name the language") else ""

    ollama.reply = reply
    assert "Tuesday 16 March" in chat(desk, "Bo", "3월 14일부터 2박 2명 방 있나요?").reply


def test_a_guest_who_turns_to_english_is_answered_in_it(desk):
    assert "«" not in chat(desk, "Bo", BREAKFAST, "And what time do we have to check out?").reply


def test_a_quote_and_its_confirmation_carry_a_line_of_figures_that_code_wrote(desk, ollama):
    figures = f"14 mars 2027 → 16 mars 2027 · 👤 2 · {PRICE}"
    quote = chat(desk, "Bo", ROOM).reply
    assert quote.startswith("« ") and quote.endswith(f" »\n{figures}")
    turn = chat(desk, "Bo", YES)
    assert turn.reply.endswith(f"\n⏳ GH-1044 · {figures}")
    assert approve(desk, turn.waiting[0]).reply.endswith(f"\n✅ GH-1044 · {figures}")
    assert desk.books.booking("GH-1044").status == "confirmed"


def test_a_party_said_in_a_word_is_read_and_put_back_in_the_line_of_figures(desk, ollama):
    ollama.reply = lambda request: (
        f"German: {ROOM_WANTED}" if request.user.startswith("Name the language") else ""
    )
    reply = chat(desk, "Bo", "Haben Sie ein Zimmer vom 14. bis 16. März? Wir kommen zu zweit.").reply
    assert reply.endswith("\n14. März 2027 → 16. März 2027 · 👤 2 · 1.800\xa0฿")


@pytest.mark.parametrize("decide", [approve, decline])
def test_the_reply_to_a_decision_is_translated_with_staffs_note(desk, decide):
    turn = decide(desk, chat(desk, "Bo", ROOM, YES).waiting[0], note="Please ring us before 18:00.")
    ((sent, english),) = last(desk)
    assert "Please ring us before 18:00." in english and turn.usage.model_calls == 1
    assert turn.reply == sent and sent.splitlines()[0].endswith("Please ring us before 18:00. »")


def test_a_decision_whose_translation_changes_the_note_is_sent_as_it_was(desk, ollama):
    (request,) = chat(desk, "Bo", ROOM, YES).waiting
    ollama.reply = lambda request: translate(request).replace("18:00", "19:00")
    reply = approve(desk, request, note="Please ring us before 18:00.").reply
    assert "19:00" not in reply and "us before 18:00.\n" in reply and reply.endswith(PRICE)


def test_a_decision_with_no_model_at_hand_goes_out_in_english_with_its_figures(desk, open_desk):
    (request,) = chat(desk, "Bo", ROOM, YES).waiting
    reply = approve(open_desk(), request).reply
    assert "«" not in reply and reply.endswith(f"16 mars 2027 · 👤 2 · {PRICE}")


def test_an_emergency_calls_no_model_in_any_language(desk, ollama):
    chat(desk, "Bo", BREAKFAST)
    turn = chat(desk, "Bo", "Au secours, il y a le feu dans ma chambre !")
    assert "1669" in turn.reply and turn.usage.model_calls == 0


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("2 guests", "3 guests"),
        ("{price3}", "¥1,800"),
        ("{date1} to {date2}", "{date2} to {date1}"),
        ("{date2}", "{date1}"),
    ],
)
def test_a_reply_whose_translation_changes_a_figure_is_sent_as_it_was(desk, ollama, right, wrong):
    ollama.reply = lambda request: (
        translate(request).replace(right, wrong) if "into French" in request.user else translate(request)
    )
    reply = chat(desk, "Bo", ROOM).reply
    assert reply.startswith("We have one double room for 2 guests, Sunday 14 March to Tuesday 16 March")


@pytest.mark.parametrize("price", ["{prix 3}", "{price3} €", "{price3} Euros", "{price3}円", "¥{price3}"])
def test_code_writes_the_dates_and_sums_whatever_the_model_makes_of_a_placeholder(desk, ollama, price):
    ollama.reply = lambda request: translate(request).replace("{price3}", price)
    assert f"dimanche 14 mars to mardi 16 mars (2 nights), at {PRICE} in" in chat(desk, "Bo", ROOM).reply
    assert not any(each in ollama.requests[-1].user for each in ("March", "฿"))


@pytest.mark.parametrize("wrong", ["The room is ready. We expect you very soon.", "La chambre est prête."])
def test_a_line_that_comes_back_in_english_or_a_sentence_short_is_tried_again_by_sentence(
    desk, ollama, wrong
):
    chat(desk, "Bo", BREAKFAST)
    words = "The room is ready. We expect you soon."
    ollama.reply = lambda request: wrong if request.user.endswith(words) else translate(request)
    desk.conversations.say_as_staff("Bo", words, by="Staff")
    assert last(desk)[0][0] == f"{french('The room is ready.')} {french('We expect you soon.')}"


IN_THAI, IN_CHINESE = "กรุณาโทรหาเราวันอังคารก่อน 18:00 น.", "请在星期二18:00之前给我们打电话。"
IN_FRENCH, IN_ENGLISH = "Veuillez nous appeler mardi avant 18h00.", "Please call us on Tuesday before 18:00."


@pytest.mark.parametrize("words", [IN_THAI, IN_CHINESE])
def test_staffs_thai_or_chinese_is_translated_as_a_reply_and_as_a_note(desk, ollama, words):
    (request,) = chat(desk, "Bo", ROOM, YES).waiting
    ollama.reply = lambda asked: IN_FRENCH if asked.user.endswith(f":\n{words}") else translate(asked)
    assert desk.conversations.language_warning("Bo", words) is None
    desk.conversations.say_as_staff("Bo", words, by="Staff")
    assert last(desk) == [(IN_FRENCH, words)]
    assert f"From our staff: »\n{IN_FRENCH}\n" in approve(desk, request, note=words).reply


@pytest.mark.parametrize(
    "wrong", [IN_FRENCH.replace("18", "19"), IN_FRENCH.replace("mardi", "lundi"), f"{IN_THAI} ค่ะ"]
)
def test_staffs_thai_that_fails_in_the_guests_language_goes_in_english_or_else_as_written(
    desk, ollama, wrong
):
    chat(desk, "Bo", BREAKFAST)
    ollama.reply = lambda request: IN_ENGLISH if "into English" in request.user else wrong
    desk.conversations.say_as_staff("Bo", IN_THAI, by="Staff")
    ollama.reply = wrong
    desk.conversations.say_as_staff("Bo", IN_THAI, by="Staff")
    assert last(desk, 2) == [(IN_ENGLISH, IN_THAI), (IN_THAI, None)]


def test_a_message_whose_translation_changes_a_figure_is_not_read_from_it(desk, ollama):
    paid_stay(desk, "Bo", march(20, 22))
    ollama.reply = "French: Please refund 300 baht"
    assert "300" not in chat(desk, "Bo", REFUND).reply
    assert last(desk, 2)[0] == (REFUND, None) and (300, "owed") not in refunds(desk)


def test_a_translated_refund_is_asked_back_and_then_left_to_staff(desk):
    paid_stay(desk, "Bo", march(20, 22))
    assert "200\xa0฿" in chat(desk, "Bo", REFUND).reply and inbox(desk) == []
    chat(desk, "Bo", YES)
    assert (refunds(desk), inbox(desk)) == ([], [("R-1", "refund")])


def test_staff_read_a_ticket_in_english_and_their_answer_is_translated(desk):
    chat(desk, "Bo", SOAP)
    card = desk.inbox.card("T-1")
    assert ENGLISH[SOAP] in card.words[0]
    assert (card.conversation[0].text, card.conversation[0].english_label) == (SOAP, "Machine translation")
    desk.inbox.answer("T-1", "We will bring it at 16:00.", by="Staff")
    assert last(desk) == [(french("We will bring it at 16:00."), "We will bring it at 16:00.")]


def test_both_sides_are_translated_during_a_takeover(desk):
    desk.conversations.start("Bo")
    desk.conversations.take_over("Bo", by="Staff")
    assert chat(desk, "Bo", SOAP).reply == ""
    desk.conversations.say_as_staff("Bo", "It is on its way.", by="Staff")
    assert last(desk, 2) == [(SOAP, ENGLISH[SOAP]), (french("It is on its way."), "It is on its way.")]


def test_staffs_words_are_sent_as_written_if_a_figure_is_lost(desk, ollama):
    chat(desk, "Bo", SOAP)
    ollama.reply = "Nous arrivons bientôt."
    desk.conversations.say_as_staff("Bo", "We will come at 16:00.", by="Staff")
    assert last(desk) == [("We will come at 16:00.", None)]


def test_erasing_a_guest_erases_the_translations(desk, settings):
    chat(desk, "Bo", SOAP)
    desk.inbox.answer("T-1", "We only have sandalwood.", by="Staff")
    secrets = ("lavande", "lavender", "sandalwood")
    assert {text for _, text in files_holding(settings.home, *secrets)} == set(secrets)
    desk.upkeep.erase("Bo", by="Staff")
    assert files_holding(settings.home, *secrets) == []


@pytest.mark.parametrize("message", [SOAP, "수건 두 장만 더 가져다 주시겠어요?"])
def test_with_no_model_such_a_guest_gets_a_fact_or_staff_and_no_alarm(open_desk, message):
    desk = open_desk()
    turn = chat(desk, "Bo", message)
    assert "1669" not in turn.reply
    assert inbox(desk) or desk.timeline.snapshot("Bo").slices[0].facts
