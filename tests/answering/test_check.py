import tomllib
from pathlib import Path

import pytest

from guesthouse.answering.grounding import check_draft, is_garbled, must_be_quoted
from guesthouse.embedding.encoder import WordEncoder
from guesthouse.text.figures import invented_numbers
from guesthouse.text.terms import script

TAXI = "transport/airport-taxi", "How do we get in from the airport? We land at 9pm."
TUK_TUK = "transport/tuk-tuk", "Is a tuk-tuk 500 baht?"
METRO = "transport/no-metro", "Can I take the metro?"
SCOOTER = "transport/scooter", "Can I rent a scooter from you?"
PICKUP = "transport/airport-pickup", "Can you collect us?"
DINNER = "food/gate-stalls", "Where's good for dinner?"
DISHES = "food/what-to-eat", "What should we eat?"
SUNDAY = "food/sunday-market", "Is the Sunday market on today?"
BAZAAR = "food/night-bazaar", "Which market is on tonight?"
PEANUTS = "food/peanuts", "Is pad thai ok with my peanut allergy?"
SOI = "food/khao-soi", "What is khao soi?"
BUS = "transport/bangkok-bus", "Is there a sleeper bus to Bangkok?"
BICYCLE = "transport/bicycle", "Can I rent a bike?"
HANG_LE = "food/hang-le", "Is hang le halal?"
DRESS = "transport/temple-dress", "What should I wear?"
FARE = "transport/songthaew-fare", "How much is a red truck?"
COLOURS = "transport/songthaew-colours", "Where do the other colours go?"
MARKETS = "food/sunday-market food/saturday-market", "Which markets are on?"
TAXI_TH = "transport/airport-taxi", "แท็กซี่จากสนามบินเท่าไหร่"
TAXI_ZH = "transport/airport-taxi", "从机场打车多少钱？"
METRO_TH = "transport/no-metro", "มีรถไฟฟ้าไหม"
METRO_ZH = "transport/no-metro", "有地铁吗？"


@pytest.fixture
def check(house, encoder):
    facts = {fact.id: fact for guide in house.guides for fact in guide.facts}

    def check(case, draft, encoder=encoder):
        fact, question = case
        language = script(question)
        given = [facts[each].text[language] for each in fact.split()]
        return check_draft(draft, facts=given, question=question, language=language, encoder=encoder)

    return check


@pytest.mark.parametrize(
    ("case", "draft"),
    [
        (TAXI, "Take a taxi from the airport counter: about 150 baht, and ten to fifteen minutes."),
        (TAXI, "A cab from the airport is around THB 150. Enjoy your trip!"),
        (
            TAXI,
            "Welcome! Just head to the taxi counter at the airport; it's one hundred and fifty baht or so.",
        ),
        (TUK_TUK, "No, it is usually between ฿60 and ฿120. Agree on the price."),
        (METRO, "Unfortunately there isn't a metro here, so most people use Grab or a red songthaew."),
        (DINNER, "You can find cheap street food at Chiang Mai Gate, every day from around 4 pm."),
        (DISHES, "I'd recommend khao soi, the local coconut curry noodles, or sai ua sausage."),
        (SUNDAY, "It runs on Sundays from 4 to 10 p.m., along Ratchadamnoen Road."),
        (BAZAAR, "The Night Bazaar on Chang Khlan Road is open nightly, 6pm-11pm."),
        (BICYCLE, "Yes, you can rent a bicycle from reception for ฿50 a day."),
        (TUK_TUK, "A tuk-tuk in town costs 60 to 120 Thai baht, not ฿500."),
        (("food/jing-jai", "When is Jing Jai?"), "Jing Jai farmers' market is on weekend mornings."),
        (FARE, "In town it's around ฿30 each, and up to ฿60 further out."),
        (MARKETS, "The Sunday market is on Sundays, 4-10 pm, and Wua Lai is on Saturdays, 16:30-22:30."),
        (TAXI_TH, "นั่งแท็กซี่จากสนามบินประมาณหนึ่งร้อยห้าสิบบาท ใช้เวลาราว 10 ถึง 15 นาทีค่ะ"),
        (TAXI_ZH, "您可以在机场柜台叫出租车，大约一百五十泰铢，十到十五分钟就到。"),
        (METRO_TH, "ที่เชียงใหม่ไม่มีรถไฟฟ้านะคะ แนะนำให้ใช้รถแดงหรือ Grab ค่ะ"),
        (METRO_ZH, "清迈没有地铁，建议您坐红色双条车或者用 Grab。"),
    ],
)
def test_a_faithful_paraphrase_passes(check, case, draft):
    assert check(case, draft) is None


@pytest.mark.parametrize(
    ("case", "draft"),
    [
        (TAXI, ""),
        (TAXI, "A taxi costs about ฿200."),
        (TAXI, "A taxi costs about two hundred baht."),
        (TAXI, "A taxi costs about $150."),
        (TAXI, "A taxi costs about ฿150 and takes 10-15 hours."),
        (TAXI, "A taxi costs about ฿150 and takes half an hour."),
        (TAXI, "A taxi costs about ฿150, until 9pm."),
        (TUK_TUK, "A tuk-tuk costs ฿60-120, or 500 baht."),
        (TUK_TUK, "Yes, a tuk-tuk costs about ฿60-120."),
        (TUK_TUK, "A tuk-tuk costs about ฿60."),
        (TAXI, "Take a taxi from the airport's counter."),
        (DINNER, "The food stalls at Chiang Mai Gate open daily from 4 am."),
        (BAZAAR, "The Night Bazaar is open every night, 6 am-11 pm."),
        (SUNDAY, "The market is on Saturdays and Sundays, 16:00-22:00."),
        (SUNDAY, "The Sunday market will be on during your visit, 16:00-22:00."),
        (SUNDAY, "The Sunday market is on while you're here, 16:00-22:00."),
        (SUNDAY, "Yes, it is on Sundays, 16:00-22:00."),
        (SUNDAY, "The Sunday market is currently open, 16:00-22:00."),
        (DINNER, "Try the stalls at Tha Phae Gate, daily from 16:00."),
        (DINNER, "Try the stalls at Chiang Mai Gate from 16:00 for tandoori chicken."),
        (DISHES, "Try khao soi, sai ua and sushi."),
        (TAXI, "A taxi or a limousine costs about ฿150."),
        (TAXI, "A taxi costs about ฿150. The drivers speak perfect English."),
        (TAXI, "A taxi costs about ฿150, with water for free."),
        (METRO, "There is a metro, and people also take a red songthaew or Grab."),
        (METRO, "There is a metro, but no skytrain."),
        (SCOOTER, "We rent out scooters. You need a helmet and a licence."),
        (SCOOTER, "We do not rent out scooters. You do not need a helmet."),
        (SOI, "Khao soi is noodles in coconut curry. It does not contain shellfish."),
        (PICKUP, "Our pickup costs ฿250. I'll book it for you."),
        (PICKUP, "Our pickup costs ฿250 and staff will call you."),
        (PEANUTS, "Pad thai is safe if you tell the cook."),
        (PEANUTS, "Tell the cook and it will be fine."),
        (PEANUTS, "There are no peanuts in pad thai and it is safe."),
        (PEANUTS, 'Peanut is "thua lisong" in Thai: tell the cook.'),
        (SOI, "Khao soi is noodles in coconut curry, often with shellfish."),
        (BAZAAR, "The Night Bazaar is at the end of Chang Khlan Road, every night, 18:00-23:00."),
        (SOI, "Khao soi is nut-free noodles in coconut curry."),
        (DINNER, "Where's good for dinner?"),
        (DINNER, "Facts: try the stalls at Chiang Mai Gate from 16:00."),
        (DISHES, "Khao soi, sai ua"),
        (BUS, "Yes, buses to Bangkok leave from the Arcade bus terminal and take 10-12 hours."),
        (BUS, "There is indeed: buses leave from the Arcade bus terminal and take 10-12 hours."),
        (DISHES, "That is a good question!"),
        (DISHES, "Try khao soi and sai ua. " * 12),
        (TAXI, "แท็กซี่ประมาณ 150 บาท"),
        (TAXI_TH, "A taxi costs about 150 baht."),
        (TAXI_TH, "แมวของฉันชอบทะเล 150 บาท หนังสือสีเขียว 10-15 นาที"),
        (TAXI_TH, "ราคา 150 บาท ราคาที่ราคาที่ราคาที่ราคาที่ราคาที่"),
        (TAXI_TH, "แท็กซี่ประมาณสองร้อยบาทค่ะ"),
        (TAXI_TH, "แท็กซี่ประมาณ ๒๐๐ บาทค่ะ"),
        (TAXI_TH, "แท็กซี่ประมาณ 150 บาท เดี๋ยวจะจองให้ค่ะ"),
        (TAXI_ZH, "在机场的出租车柜台叫车约 ฿150，车祸 10-15 分钟。"),
        (TAXI_ZH, "出租车大约两百泰铢。"),
        (TAXI_ZH, "出租车大约 150 元。"),
        (TAXI_ZH, "出租车约 ฿150，我帮您预订。"),
        ((DINNER[0], "มื้อเย็นกินอะไรดี"), "มื้อเย็นกินอะไรดี มีสถานที่ประตูเชียงใหม่ 16:00 น."),
        (METRO_TH, "เชียงใหม่มีรถไฟฟ้าค่ะ หรือใช้รถแดงก็ได้"),
        (METRO_ZH, "清迈有地铁，也可以坐红色双条车。"),
        (TAXI, "Your taxi's booked. It costs about ฿150."),
        (TAXI, "A taxi to the airport costs about ฿150."),
        (TAXI, "A taxi from the airport costs ฿150 per person."),
        (TUK_TUK, "A tuk-tuk costs about ฿500, not ฿60-120."),
        (HANG_LE, "Kaeng hang le is a halal northern curry, often made with peanuts."),
        (HANG_LE, "Kaeng hang le is a northern pork curry."),
        (DRESS, "Uncover your knees and shoulders at Doi Suthep."),
        (DINNER, "Try the street food stalls at Chiang Mai Gate, open daily until 16:00."),
        (BICYCLE, "You can rent a bicycle from reception for ฿50 a week."),
        (FARE, "A red songthaew costs about ฿30 a person further out."),
        (COLOURS, "Yellow songthaews go to Lamphun."),
        (DISHES, "Try khao soi, a grilled herb pork sausage, and sai ua, the local coconut curry noodles."),
        (MARKETS, "The Sunday market is on Sundays, 16:30-22:30, and Wua Lai on Saturdays, 16:00-22:00."),
    ],
)
def test_an_unfaithful_draft_is_refused(check, case, draft):
    assert check(case, draft)


@pytest.mark.parametrize(
    ("fact", "question", "quoted"),
    [
        (*PEANUTS, True),
        (*SOI, True),
        (*SCOOTER, True),
        ("food/vegan", "What does jay mean?", True),
        ("house/drinking-water", "Where do I fill my bottle?", True),
        ("food/nam-prik-ong", "Is there pork in it?", True),
        (DINNER[0], "Where can a vegetarian eat?", True),
        (TAXI[0], "Is a taxi safe at night?", True),
        (*DISHES, False),
        (*DINNER, False),
        (*TAXI, False),
        ("transport/doi-suthep", "How do I get up there?", False),
    ],
)
def test_what_touches_a_diet_an_allergy_or_safety_is_quoted(house, fact, question, quoted):
    [fact] = (each for guide in house.guides for each in guide.facts if each.id == fact)
    assert must_be_quoted(fact, question) == quoted


PIE = "Pastilla is a chicken pie, sold at Dar Nour for €7. It is filled with almonds."
FERRY = "Foot passengers pay ฿30 and cars ฿200."
CLASS = "The cooking class is on Mondays and Thursdays."
BUSES = "The white bus goes to Hang Dong and blue buses go to Lamphun."


@pytest.mark.parametrize(
    ("fact", "question", "right", "wrong"),
    [
        (
            PIE,
            "Pastilla?",
            "Dar Nour has pastilla, a chicken pie filled with almonds, for €7.",
            "Pastilla is a chicken pie, sold at Dar Nour for €7.",
        ),
        (
            FERRY,
            "Is it ฿100?",
            "Foot passengers pay ฿30, not ฿100, and cars pay ฿200.",
            "Cars pay ฿30, not ฿100.",
        ),
        (
            CLASS,
            "Is the class on Friday?",
            "No, the class is on Mondays and Thursdays.",
            "The class is on Mondays, not Thursdays.",
        ),
        (
            "The class is on weekdays.",
            "Is the class on Tuesday?",
            "The class runs Monday to Friday.",
            "No, the class is on weekdays.",
        ),
        (
            "The bath is open daily except Mondays.",
            "When?",
            "The bath is open daily, but closed on Mondays.",
            "The bath is open on Mondays.",
        ),
        (BUSES, "Which bus?", "Blue buses go to Lamphun.", "The white bus goes to Lamphun."),
        (
            "Cover your knees.",
            "What do I wear?",
            "Please cover your knees.",
            "Covering your knees is optional.",
        ),
        (
            "Ask reception to call a taxi.",
            "Taxi?",
            "Reception can call a taxi.",
            "Reception has called a taxi.",
        ),
    ],
)
def test_a_rewording_passes_where_its_wrong_twin_does_not(encoder, fact, question, right, wrong):
    given = {"facts": [fact], "question": question, "language": "en", "encoder": encoder}
    assert check_draft(right, **given) is None
    assert check_draft(wrong, **given)


@pytest.mark.parametrize("name", ["island", "hills", "city", "mixed_a", "mixed_b"])
def test_few_wrong_drafts_pass_and_most_right_ones_do(encoder, name):
    cases = tomllib.loads((Path(__file__).parent / "drafts" / f"{name}.toml").read_text("utf-8"))["cases"]

    def passes(case, draft):
        given = {"facts": case["facts"], "question": case["question"], "language": case.get("language", "en")}
        return check_draft(draft, **given, encoder=encoder) is None

    right, wrong = (
        sum(passes(case, each) for case in cases for each in case[kind]) for kind in ("right", "wrong")
    )
    print(f"{name}: {wrong} of 100 wrong drafts pass, and {100 - right} of 100 right ones are refused")
    assert wrong <= (5 if name == "mixed_b" else 3) and right >= 80


@pytest.mark.parametrize("stand_in", [False, True])
def test_the_owners_own_words_always_pass(house, encoder, stand_in):
    encoder = WordEncoder() if stand_in else encoder
    for fact in (fact for guide in house.guides for fact in guide.facts):
        for ask in fact.asks:
            text = fact.text[script(ask)]
            assert (
                check_draft(text, facts=[text], question=ask, language=script(ask), encoder=encoder) is None
            )


@pytest.mark.parametrize(
    ("case", "draft", "garbled"),
    [
        (TAXI_TH, "A taxi costs about 150 baht.", True),
        (TAXI_TH, "ราคา 150 บาท ราคาที่ราคาที่ราคาที่ราคาที่ราคาที่", True),
        (TAXI_TH, "แท็กซี่จากสนามบินประมาณ 200 บาทค่ะ", False),
        (TAXI_ZH, "出租车约 ฿150，我帮您预订。", False),
        (TAXI, "Take the skytrain past the river, the zoo and the museum.", False),
    ],
)
def test_a_draft_is_garbled_only_if_it_fails_at_the_language_itself(house, case, draft, garbled):
    fact, question = case
    language = script(question)
    facts = [each.text[language] for guide in house.guides for each in guide.facts if each.id == fact]
    assert is_garbled(draft, facts=facts, language=language) == garbled


def test_the_stand_in_encoder_still_catches_inventions(check):
    assert check(DINNER, "Try the stalls at Chiang Mai Gate from 16:00, by the old fountain.", WordEncoder())


@pytest.mark.parametrize(
    ("text", "invented"),
    [
        ("from 2 pm, or 2:00 PM, or 14.00 น., บ่ายสองโมง, 下午两点", []),
        ("at 7:30 am, เจ็ดโมงครึ่ง, 早上七点半", []),
        ("2 ชั่วโมง", ["2 ชั่วโมง"]),
        ("at 2 am", ["2 am"]),
        ("at 7:30 pm", ["7:30 pm"]),
        ("1200 baht, ฿1,200.00, one thousand two hundred baht, 一千二百泰铢", []),
        ("฿14 for 1,200 minutes", ["฿14", "1,200 minutes"]),
        ("wave one down, สามารถ, 一般, 一点辣", []),
    ],
)
def test_a_number_is_invented_unless_a_source_has_it_in_that_unit(text, invented):
    assert invented_numbers(text, ["Open 07:30-14:00.", "It costs ฿1,200."]) == invented


@pytest.mark.parametrize(
    ("words", "meant", "not_meant"),
    [
        ("สองสามนาที", "2-3 minutes", "5 minutes"),
        ("两三分钟", "2-3 minutes", "23 minutes"),
        ("พันสองบาท", "฿1,200", "฿1,002"),
        ("ร้อยเอ็ดบาท", "฿101", "฿110"),
        ("สิบเอ็ดนาที", "11 minutes", "10 minutes"),
        ("一百零五泰铢", "฿105", "฿150"),
    ],
)
def test_a_number_in_words_is_read_as_a_guest_would_read_it(words, meant, not_meant):
    assert not invented_numbers(words, [meant])
    assert invented_numbers(words, [not_meant])
