from dataclasses import replace
from datetime import datetime, time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from guesthouse.answering.search import FactFinder
from guesthouse.answering.subjects import OwnNames, shipped_glossary, without_typos
from guesthouse.answering.suitability import offers, with_inferred_tags
from guesthouse.domain.house import Fact, Guide
from guesthouse.domain.text import LANGUAGES
from guesthouse.embedding.encoder import WordEncoder
from guesthouse.text.diet import Diet, foods_in
from guesthouse.text.figures import invented_numbers
from guesthouse.text.terms import terms
from tests.answering.fit_fact_weights import cases
from tests.conftest import NOW

SATURDAY, SUNDAY = "2027-03-13T15:00", "2027-03-14T15:00"
VEGAN = Diet(diets=frozenset({"vegan"}))
VEGETARIAN = Diet(diets=frozenset({"vegetarian"}))

# The question that staff answered, their answer, and other ways of asking it.
TAUGHT = [
    (
        "Is there a sauna?",
        "No, but the spa on the corner has one.",
        ["do you have a sauna", "มีซาวน่าไหมคะ", "你们有桑拿吗"],
    ),
    (
        "Where can I buy a SIM card?",
        "The phone shop opposite sells them from ฿199.",
        ["I need a local SIM for my phone", "ซื้อซิมการ์ดได้ที่ไหน", "哪里可以买电话卡"],
    ),
    (
        "Can you print my boarding pass?",
        "Yes, reception prints for ฿5 a page.",
        ["do you have a printer I could use", "could I get a document printed", "可以打印登机牌吗"],
    ),
    (
        "how much is the bus to Mae Sot?",
        "About ฿350, from Arcade.",
        ["what's the bus fare to Mae Sot", "Mae Sot bus ticket price?"],
    ),
    (
        "Do you have yoga mats?",
        "Yes, there are two in the lounge.",
        ["can I borrow a mat for yoga", "มีเสื่อโยคะไหม", "有瑜伽垫吗"],
    ),
    (
        "ออกใบกำกับภาษีได้ไหม",
        "ได้ค่ะ แจ้งชื่อบริษัทตอนเช็คเอาท์",
        ["ขอใบกำกับภาษีหน่อยครับ", "Can you issue a tax invoice?"],
    ),
    (
        "附近有电影院吗",
        "Maya 商场五楼有电影院。",
        ["哪里可以看电影", "Is there a cinema nearby?", "แถวนี้มีโรงหนังไหม"],
    ),
    (
        "Where can I see elephants?",
        "We like the no-riding sanctuary in Mae Taeng.",
        ["can you recommend an elephant sanctuary", "ไปดูช้างได้ที่ไหน", "哪里可以看大象"],
    ),
]


def ids(finder, question, now=NOW, guide=None, **more):
    return [
        match.fact.id for match in finder.find(question, guide=guide, now=datetime.fromisoformat(now), **more)
    ]


def own_guide(name, **texts):
    return Guide(
        name, {"en": name}, tuple(Fact(f"{name}/{key}", name, {"en": text}) for key, text in texts.items())
    )


def share_right(finder, chosen):
    right = 0
    for case in chosen:
        found = ids(finder, case["text"], case.get("now", NOW), after=case.get("after", [None])[-1])
        right += bool(set(found) & set(case["facts"])) if case["facts"] else not found
    return right / len(chosen)


@pytest.fixture(scope="module")
def finder(encoder, house, cache):
    return FactFinder(encoder, house.guides, cache)


@pytest.mark.slow
def test_answerable_questions_get_the_right_fact(finder):
    assert share_right(finder, [case for case in cases() if case["facts"]]) >= 0.88


@pytest.mark.slow
def test_unanswerable_questions_get_no_fact(finder):
    assert share_right(finder, [case for case in cases() if not case["facts"]]) >= 0.93


@pytest.mark.slow
def test_the_stand_in_encoder_finds_less_but_still_admits_what_it_does_not_know(house, tmp_path):
    finder = FactFinder(WordEncoder(), house.guides, tmp_path)
    assert share_right(finder, [case for case in cases() if case["facts"]]) >= 0.68
    assert share_right(finder, [case for case in cases() if not case["facts"]]) >= 0.92


@pytest.mark.slow
def test_every_ask_finds_its_own_fact_or_one_that_shares_it(finder, house):
    facts = {fact.id: fact for guide in house.guides for fact in guide.facts}
    asks = {ask for fact in facts.values() for ask in fact.asks}
    lost = [ask for ask in sorted(asks) if not any(ask in facts[found].asks for found in ids(finder, ask))]
    assert lost == []


def test_the_sample_says_the_same_figures_in_every_language_and_lists_what_its_dishes_hold(house):
    for fact in (fact for guide in house.guides for fact in guide.facts):
        assert set(fact.text) == set(LANGUAGES)
        for language in ("th", "zh"):
            assert invented_numbers(fact.text["en"], [fact.text[language]]) == [], fact.id
        if fact.contains:
            assert foods_in(fact.text["en"]) <= fact.contains, fact.id


@pytest.mark.parametrize(
    ("question", "now", "best"),
    [
        ("Which market is on tonight?", NOW, "food/night-bazaar"),
        ("Which market is on tonight?", SATURDAY, "food/saturday-market"),
        ("Which market is on tonight?", SUNDAY, "food/sunday-market"),
        ("Which market is on tomorrow night?", SATURDAY, "food/sunday-market"),
        ("Which market is on tomorrow morning?", "2027-03-11T15:00", "food/friday-market"),
        ("Which market is open right now?", "2027-03-10T10:00", "food/warorot"),
        ("Is the Sunday market on tonight?", NOW, "food/sunday-market"),
        ("Is the Sunday market on tonight?", SATURDAY, "food/sunday-market"),
        ("Is Wua Lai open tonight?", SUNDAY, "food/saturday-market"),
        ("When is the Night Bazaar open?", SUNDAY, "food/night-bazaar"),
    ],
)
def test_the_day_chooses_among_markets_unless_one_is_named(finder, question, now, best):
    assert ids(finder, question, now)[0] == best


@pytest.mark.parametrize(
    ("question", "found"),
    [
        ("เย็นนี้กินอะไรดี", ["food/what-to-eat"]),
        ("คืนนี้กินอะไรดี", ["food/what-to-eat"]),
        ("Is it going to rain tomorrow?", []),
        ("How much tonight?", []),
    ],
)
def test_saying_when_neither_hides_an_answer_nor_makes_one(finder, question, found):
    assert ids(finder, question)[:1] == found


def test_a_market_that_is_shut_is_not_offered_beside_one_that_is_open(finder):
    assert ids(finder, "Which market is on tonight?") == ["food/night-bazaar"]


def test_an_everyday_market_is_not_added_to_the_one_of_the_day(finder):
    assert ids(finder, "Which market is on tonight?", SUNDAY) == ["food/sunday-market"]


def test_days_and_hours_work_in_a_guide_with_no_asks(encoder, tmp_path):
    guide = own_guide(
        "music", jazz="There is live music at the jazz club.", folk="There is live music at the pier."
    )
    late = (time(21), time(2))
    facts = tuple(replace(fact, days=frozenset({5 + n}), hours=late) for n, fact in enumerate(guide.facts))
    finder = FactFinder(encoder, [replace(guide, facts=facts)], tmp_path)
    assert ids(finder, "any live music tonight?", SATURDAY) == ["music/jazz"]
    assert ids(finder, "any live music tonight?", SUNDAY) == ["music/folk"]


def test_a_second_fact_comes_only_when_it_adds_to_the_answer(finder):
    assert set(ids(finder, "How can we get to Bangkok?")) == {
        "transport/bangkok-bus",
        "transport/bangkok-train",
    }
    assert ids(finder, "How long is the train to Bangkok?") == ["transport/bangkok-train"]


def test_a_fact_without_a_price_does_not_answer_how_much(finder):
    assert ids(finder, "How long is the minivan to Pai?") == ["transport/pai"]
    assert ids(finder, "How much is the minivan to Pai?") == []
    assert ids(finder, "how much is that?", after="How do I get to Pai?") == []


@pytest.mark.parametrize("price", ["60 zloty", "₺60", "60 dirhams", "NOK 60", "60 ringgit"])
def test_a_sum_in_any_currency_is_a_price(price):
    assert "price" in offers(own_guide("house", sauna=f"The sauna is {price} an hour.").facts[0])


def test_any_advice_on_a_meal_answers_where_to_eat_but_not_where_to_get_a_dish(real_encoder, tmp_path):
    guide = own_guide(
        "town",
        inn="For dinner, the Anchor does a fine pie.",
        bus="The bus stops by the church.",
        breakfast="Breakfast is a light meal in our garden.",
    )
    finder = FactFinder(real_encoder, [guide], tmp_path)
    assert ids(finder, "Long day. Anywhere decent to eat?") == ["town/inn"]
    assert ids(finder, "Where can we get ramen?") == []


def test_a_remark_does_not_take_the_place_of_the_question_beside_it(finder):
    assert ids(finder, "We loved the breakfast this morning. Is there a hairdryer?") == ids(
        finder, "Is there a hairdryer?"
    )
    assert "house/breakfast" not in ids(finder, "At breakfast we heard of Doi Suthep. How do we get there?")


def test_a_follow_up_stays_with_its_subject(finder):
    assert ids(finder, "does it have egg?", after="What is khao soi?") == ["food/khao-soi"]
    assert ids(finder, "is it heated?", after="Is there a bathroom in the room?") in ([], ["house/bathroom"])
    assert ids(finder, "does it have a playground?", after="When is the Night Bazaar open?") == []


def test_the_routed_guide_is_preferred_but_not_required(finder, encoder, tmp_path):
    assert ids(finder, "what time is breakfast?", guide="food") == ["house/breakfast"]
    twins = [own_guide(name, maps="Free maps are at reception.") for name in ("walks", "temples")]
    assert ids(FactFinder(encoder, twins, tmp_path), "Do you have maps?", guide="temples") == ["temples/maps"]


@pytest.mark.parametrize(
    ("question", "diet", "best"),
    [
        ("What should we eat?", Diet(), "food/what-to-eat"),
        ("What should we eat?", VEGAN, "food/vegan"),
        ("กินอะไรดี", VEGAN, "food/vegan"),
        ("晚饭去哪里吃？", Diet(diets=frozenset({"halal"})), "food/halal"),
        ("I'm vegetarian. What local dishes should I try?", Diet(), "food/vegan"),
        ("What should we eat?", Diet(allergies=frozenset({"shellfish"})), "food/seafood"),
        ("What should we eat?", Diet(diets=frozenset({"no pork"})), "food/gate-stalls"),
        ("We are Muslim and famished after the trek, any food?", Diet(), "food/halal"),
        ("What is sai ua?", VEGAN, "food/sai-ua"),
        ("Any good dessert?", VEGAN, "food/dessert"),
        ("What time is breakfast?", VEGAN, "house/breakfast"),
        ("Can I get food delivered?", VEGAN, "food/delivery"),
    ],
)
def test_diet_shapes_general_advice_but_not_a_question_by_name(finder, question, diet, best):
    assert ids(finder, question, diet=diet)[0] == best


def test_what_staff_taught_is_found_again_in_other_words_and_languages(encoder, house, cache):
    facts = tuple(
        Fact(f"taught/{n}", "taught", {"en": answer}, (ask,)) for n, (ask, answer, _) in enumerate(TAUGHT)
    )
    finder = FactFinder(encoder, [*house.guides, Guide("taught", {"en": "Taught"}, facts)], cache)
    assert [ids(finder, ask) for ask, _, _ in TAUGHT] == [[fact.id] for fact in facts]
    others = [
        (other, fact.id) for fact, (_, _, others) in zip(facts, TAUGHT, strict=True) for other in others
    ]
    lost = [other for other, fact in others if ids(finder, other) != [fact]]
    assert len(lost) <= len(others) / 4, lost


def test_a_new_guide_in_one_language_with_no_asks_is_searched(encoder, house, cache):
    temples = own_guide(
        "temples",
        chedi="Wat Chedi Luang is open 08:00-17:00 and entry costs ฿50.",
        monks="You can chat with monks at Wat Suan Dok on weekday afternoons.",
        meditation="Wat Umong runs meditation retreats for beginners.",
    )
    finder = FactFinder(encoder, [*house.guides, temples], cache)
    assert ids(finder, "How much is Wat Chedi Luang?") == ["temples/chedi"]
    assert ids(finder, "Where can I talk to a monk?") == ["temples/monks"]
    assert ids(finder, "I'd like to learn to meditate") == ["temples/meditation"]
    assert ids(finder, "哪里可以学冥想？") == ["temples/meditation"]
    assert ids(finder, "What time does Wat Phra Singh open?") == []


@pytest.fixture(scope="module")
def with_own_guides(encoder, house, cache):
    temples = own_guide(
        "temples",
        dress="Cover your shoulders and knees, and take off your shoes before you go in.",
        singh="Wat Phra Singh, a 10-minute walk away, is the finest in the old city.",
        monks="You can chat with monks at Wat Suan Dok on weekday afternoons.",
    )
    errands = own_guide(
        "errands",
        post="The post office is on Samlan Road.",
        barber="A haircut at the barber on the corner costs ฿150.",
    )
    return FactFinder(encoder, [*house.guides, temples, errands], cache)


@pytest.mark.parametrize("question", ["Which temples should we see?", "有哪些寺庙值得去？"])
def test_naming_only_a_guide_gets_its_most_general_fact(with_own_guides, question):
    assert ids(with_own_guides, question) == ["temples/singh"]


def test_a_particular_question_does_not_get_the_guides_general_fact(with_own_guides):
    found = ids(with_own_guides, "What should I wear to a temple?")
    assert found in (["temples/dress"], ["transport/temple-dress"])
    assert ids(with_own_guides, "Can I fly a drone at a temple?") == []


@pytest.mark.parametrize(
    ("question", "fact"),
    [("邮局在哪", "post"), ("I want to mail a postcard", "post"), ("ตัดผมที่ไหนดี", "barber")],
)
def test_a_fact_is_found_by_any_name_of_its_subject(finder, with_own_guides, question, fact):
    assert ids(finder, question) == []
    assert ids(with_own_guides, question) == [f"errands/{fact}"]


@pytest.mark.parametrize("question", ["Do you have a pool table?", "房间有空气净化器吗", "ไปดอยอินทนนท์ยังไง"])
def test_a_subject_that_no_fact_names_does_not_get_its_neighbour(finder, question):
    assert ids(finder, question) == []


@pytest.mark.parametrize(
    ("question", "fact"),
    [
        ("brekfast times", "house/breakfast"),
        ("bycicle hire", "transport/bicycle"),
        ("chekout time?", "house/check-out"),
        ("Wo ist der Bahnhof?", "transport/railway-station"),
        ("Avez-vous une piscine ?", "house/no-pool"),
    ],
)
def test_typos_and_other_languages_are_understood(finder, question, fact):
    assert ids(finder, question) == [fact]


def test_a_real_word_is_not_taken_for_a_typo():
    known = terms("nothing sink breakfast")
    text = "the north stinks at brekfast"
    assert without_typos(text, terms(text), known) == "the north stinks at breakfast"


@pytest.mark.parametrize(
    ("question", "fact"),
    [("does Uber work in Chiang Mai", "transport/grab"), ("what time's brekkie", "house/breakfast")],
)
def test_slang_and_the_towns_name_do_not_hide_a_plain_question(finder, question, fact):
    assert ids(finder, question) == [fact]


@pytest.mark.parametrize("question", ["Where could I buy a backpack?", "ซื้อหมอนได้ที่ไหน", "哪里能买到毛巾"])
def test_a_fact_that_names_no_seller_does_not_answer_where_to_buy(finder, question):
    assert ids(finder, question) == []


def test_progress_is_told_once_and_only_when_there_is_work(encoder, tmp_path):
    first, second = [], []
    guides = [own_guide("walks", maps="Free maps are at reception.")]
    FactFinder(encoder, guides, tmp_path, first.append)
    FactFinder(encoder, guides, tmp_path, second.append)
    assert (len(first), second) == (int(encoder.semantic), [])


def test_each_subject_has_names_of_its_own_in_every_language():
    glossary = shipped_glossary()
    for place, subject in enumerate(glossary.subjects):
        assert len(subject) == len(LANGUAGES), subject
        for name in (name for names in subject for name in names):
            assert glossary.named_in(name) == [place], name


@pytest.mark.parametrize("text", ["a category of carpet", "หมายเลขห้อง", "หวัดดีค่ะ", "จังหวัด"])
def test_a_name_inside_another_word_names_nothing(text):
    assert shipped_glossary().named_in(text) == []


@pytest.mark.parametrize(
    "question",
    [
        "I want to visit Doi Inthanon. How much is a red truck?",
        "i want to see wat umong, how much is a red truck",
        "We're off to the zoo. How much is the entrance fee?",
        "How much is a red truck? We want to see Mae Sa.",
        "Bua Tong sounds lovely. Do red trucks go that far?",
        "how much is a tuk tuk to bo sang",
        "อยากไปดอยอินทนนท์ รถแดงเท่าไหร่",
        "想去因他农山。双条车多少钱？",
    ],
)
def test_a_journey_that_no_fact_names_does_not_get_the_fare_in_town(finder, question):
    assert ids(finder, question) == []


@pytest.mark.parametrize(
    ("question", "fact"),
    [
        ("We just landed at the airport. How much is a taxi?", "transport/airport-taxi"),
        ("We're going to Chiang Rai. How long is the bus?", "transport/chiang-rai"),
        ("Hello! How much is a red truck?", "transport/songthaew-fare"),
        ("We had a lovely day at the zoo. When is breakfast?", "house/breakfast"),
    ],
)
def test_a_remark_counts_only_when_the_question_leans_on_it(finder, question, fact):
    assert ids(finder, question)[0] == fact


def test_a_follow_up_neither_repeats_the_last_answer_nor_moves_to_its_neighbour(finder):
    market = {"after": "What time does the night market start?", "told": ["food/night-bazaar"]}
    assert ids(finder, "is it far?", **market) in ([], ["transport/to-night-bazaar"])
    assert ids(finder, "and on Sunday?", **market) == ["food/sunday-market"]
    assert ids(finder, "When is the Night Bazaar open?", told=market["told"]) == ["food/night-bazaar"]


def test_a_follow_up_to_an_unanswered_question_finds_nothing_by_chance(finder):
    assert ids(finder, "and coming back?", after="Is it worth going with a toddler?") == []
    assert ids(finder, "how much is a red truck?", after="How do I get to Doi Inthanon?") == []


def test_a_diet_that_is_denied_is_no_diet(finder):
    assert ids(finder, "I'm not vegetarian, where should I eat dinner?", diet=VEGETARIAN) == [
        "food/gate-stalls"
    ]


@pytest.fixture(scope="module")
def untagged(encoder, cache):
    town = own_guide(
        "town",
        ribs="For dinner, try the grilled ribs at Uncle Lek's by the river.",
        porridge="The porridge stall by the bridge is a good place to eat, mornings only.",
        leaf="Green Leaf is a vegetarian restaurant, open 11am-9pm.",
        breakfast="Breakfast is eggs and bacon, 7-10am.",
        kitchen="Guests may use the kitchen.",
    )
    return FactFinder(encoder, [town], cache)


def test_advice_for_one_diet_is_not_given_to_a_guest_who_named_none(encoder, cache):
    town = own_guide(
        "town",
        kosher="Chabad House does kosher food and Shabbat dinner.",
        street="The food stalls on Market Street are a good place to eat, every night.",
    )
    finder = FactFinder(encoder, [town], cache)
    assert ids(finder, "Where can we get dinner?") == ["town/street"]
    assert ids(finder, "Where can we get a kosher dinner?") == ["town/kosher"]


def test_a_diet_rules_out_advice_that_the_owner_did_not_tag(untagged):
    assert ids(untagged, "Where's good for dinner by the river?") == ["town/ribs"]
    assert ids(untagged, "Where's good for dinner by the river?", diet=VEGETARIAN) == ["town/leaf"]
    assert ids(untagged, "What time is breakfast?", diet=VEGETARIAN) == ["town/breakfast"]
    assert ids(untagged, "Can we cook our own food?", diet=VEGETARIAN) == ["town/kitchen"]


def test_the_hour_rules_out_advice_that_the_owner_did_not_tag(untagged):
    assert ids(untagged, "Where is a good place to eat?", "2027-03-10T08:00") == ["town/porridge"]
    assert "town/porridge" not in ids(untagged, "Where is a good place to eat?", "2027-03-10T21:00")
    assert ids(untagged, "When is the porridge stall open?", "2027-03-10T21:00") == ["town/porridge"]


@pytest.mark.parametrize(
    ("text", "hours"),
    [
        ("Stalls are open 6-10pm.", (time(18), time(22))),
        ("Noodles from 11 to 2:30pm.", (time(11), time(14, 30))),
        ("Open 06:00-11:00.", (time(6), time(11))),
        ("Bowls cost 40-60 baht at the Night Bazaar.", None),
        ("Open 7-10am and 5-9pm.", None),
    ],
)
def test_hours_are_read_from_a_fact_that_gives_one_span(text, hours):
    assert with_inferred_tags(Fact("town/x", "town", {"en": text})).hours == hours


def test_what_a_fact_denies_is_not_inferred():
    fact = with_inferred_tags(Fact("town/x", "town", {"en": "Chicken soup with no pork, not for vegans."}))
    assert (fact.contains, fact.suits) == ({"chicken"}, set())


@pytest.fixture(scope="module")
def plain_house(encoder, cache):
    guide = own_guide(
        "house",
        pets="Otter Bank Lodge cannot accept pets.",
        out="Rooms at Otter Bank Lodge must be vacated by 10:30.",
        lift="Otter Bank Lodge does not have a lift.",
        car="Parking is free for guests of Otter Bank Lodge.",
    )
    return FactFinder(encoder, [guide], cache, house_name="Otter Bank Lodge")


@pytest.mark.parametrize(
    ("question", "found"),
    [
        ("Would the Otter Bank mind our spaniel coming too? Is there a fee for dogs?", ["house/pets"]),
        ("What time is checkout at Otter Bank Lodge?", ["house/out"]),
        ("does otter bank lodge have an elevator", ["house/lift"]),
        ("Kann man bei Ihnen parken?", ["house/car"]),
        ("ペットと泊まれますか", ["house/pets"]),
        ("What time is check-in at Otter Bank Lodge?", []),
        ("Does Otter Bank Lodge have a gym?", []),
        ("יש לכם בריכה?", []),
    ],
)
def test_plain_answers_are_found_by_topic_and_never_by_the_houses_name(plain_house, question, found):
    assert ids(plain_house, question) == found


def test_the_town_is_the_place_that_the_guides_name_most():
    names = OwnNames(
        "The Garden Inn", ["Pai is small.", "No taxis in Pai.", "Pai is cold."], shipped_glossary()
    )
    assert names.removed_from("Is there a bus to Chiang Mai in Pai?") == "Is there a bus to Chiang Mai ?"
    assert names.removed_from("Has the garden inn a garden?") == "Has the hotel a garden?"


def test_a_house_with_no_facts_or_no_informative_words_knows_nothing(encoder, tmp_path):
    assert ids(FactFinder(encoder, [own_guide("empty")], tmp_path), "Is there wifi?") == []
    assert ids(FactFinder(encoder, [own_guide("terse", yes="Yes.")], tmp_path), "Is there wifi?") == []


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.text(), st.none() | st.text())
def test_any_text_gets_at_most_two_facts(finder, question, after):
    assert len(ids(finder, question, after=after)) <= 2
