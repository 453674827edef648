import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from guesthouse.text.diet import Diet, mentions_allergy, read_diet, read_retracted, term_name


@pytest.mark.parametrize(
    ("text", "diets"),
    [
        ("I'm vegan", {"vegan"}),
        ("none of us eat pork", {"no pork"}),
        ("Hi, we are both vegetarians. Where's good?", {"vegetarian"}),
        ("im a strict vegetarian", {"vegetarian"}),
        ("My wife is vegan and gluten-free", {"vegan", "gluten-free"}),
        ("my wife and I are vegan", {"vegan"}),
        ("As a Muslim, where can I eat?", {"halal"}),
        ("we only eat halal", {"halal"}),
        ("I have coeliac disease", {"gluten-free"}),
        ("I don't eat pork or beef", {"no pork", "no beef"}),
        ("I don’t eat meat", {"vegetarian"}),
        ("I'm not vegan but my son is vegetarian", {"vegetarian"}),
        ("No pork for me please", {"no pork"}),
        ("I can't have dairy", {"no dairy"}),
        ("我們吃素", {"vegetarian"}),
        ("ผมกินเจครับ", {"vegan"}),
        ("เป็นมังสวิรัติค่ะ มีร้านแนะนำไหม", {"vegetarian"}),
        ("แฟนไม่กินหมู", {"no pork"}),
        ("ทานเนื้อวัวไม่ได้ค่ะ", {"no beef"}),
        ("我吃素，有推荐吗？", {"vegetarian"}),
        ("我是纯素食者", {"vegan"}),
        ("我们是穆斯林", {"halal"}),
        ("我不吃猪肉和牛肉", {"no pork", "no beef"}),
    ],
)
def test_a_diet_is_read_from_what_guests_say_of_their_party(text, diets):
    assert read_diet(text) == Diet(diets=frozenset(diets))


@pytest.mark.parametrize(
    ("text", "allergies"),
    [
        ("my son is allergic to peanuts", {"peanut"}),
        (
            "I'm severely allergic to shrimp, eggs and sesame. Where can I eat?",
            {"shellfish", "egg", "sesame"},
        ),
        ("I'm allergic to peanuts, does khao soi have egg?", {"peanut"}),
        ("I'm allergic to peanuts and love fish", {"peanut"}),
        ("Anna is allergic to milk", {"dairy"}),
        ("I have a nut allergy", {"peanut", "tree nut"}),
        ("is pad thai ok with my peanut allergy?", {"peanut"}),
        ("I've got an allergy to seafood", {"fish", "shellfish"}),
        ("I'm lactose intolerant", {"dairy"}),
        ("I'm allergic to kiwi so please be careful", {"kiwi"}),
        ("she has a strawberry allergy", {"strawberry"}),
        ("I'm not allergic to peanuts, my son is", {"peanut"}),
        ("I'm not allergic to fish but I am allergic to eggs", {"egg"}),
        ("I am allergic to peanuts as well as shellfish", {"peanut", "shellfish"}),
        ("แพ้นม แล้วก็ไข่", {"dairy", "egg"}),
        ("แพ้กุ้ง", {"shellfish"}),
        ("ลูกแพ้ถั่วลิสงกับนมวัวค่ะ กินอะไรได้บ้าง", {"peanut", "dairy"}),
        ("แพ้กุ้ง ข้าวซอยใส่ไข่ไหม", {"shellfish"}),
        ("ผมแพ้สับปะรดครับ", {"สับปะรด"}),
        ("我对花生过敏", {"peanut"}),
        ("孩子对鸡蛋和牛奶都过敏，能吃什么？", {"egg", "dairy"}),
        ("我海鲜过敏", {"fish", "shellfish"}),
        ("我对猕猴桃过敏", {"猕猴桃"}),
    ],
)
def test_an_allergy_is_read_and_an_unlisted_one_keeps_the_guests_word(text, allergies):
    assert read_diet(text) == Diet(allergies=frozenset(allergies))


def test_one_message_can_hold_a_diet_and_an_allergy():
    assert read_diet("I'm vegan and allergic to soy") == Diet(frozenset({"vegan"}), frozenset({"soy"}))


@pytest.mark.parametrize(
    "text",
    [
        "I'm not vegetarian",
        "is there a vegan place?",
        "Is the breakfast vegan?",
        "I'm looking for halal food",
        "what if I am allergic to peanuts?",
        "is it ok for people with a nut allergy?",
        "How do I say peanut allergy in Thai?",
        "I don't have a peanut allergy",
        "I have a food allergy",
        "I have a severe allergy",
        "I don't have fish sauce at home",
        "I love pork",
        "มีร้านอาหารเจไหม",
        "กินเจได้ที่ไหน",
        "ไม่ได้แพ้กุ้ง",
        "ซื้อยาแก้แพ้ได้ที่ไหน",
        "เมื่อคืนแพ้บอล",
        "附近有素食餐厅吗",
        "我不吃素",
        "我对花生不过敏",
        "对花生过敏的人能吃吗",
        "",
    ],
)
def test_questions_and_denials_are_not_remembered(text):
    assert read_diet(text) == Diet()


@pytest.mark.parametrize(
    ("text", "retracted"),
    [
        ("I'm not vegan any more", Diet(diets=frozenset({"vegan"}))),
        ("we're no longer vegetarian", Diet(diets=frozenset({"vegetarian"}))),
        ("I eat pork now", Diet(diets=frozenset({"no pork"}))),
        ("Sorry, I'm not allergic to eggs after all", Diet(allergies=frozenset({"egg"}))),
        ("เลิกกินเจแล้วค่ะ", Diet(diets=frozenset({"vegan"}))),
        ("ไม่ได้แพ้กุ้งครับ", Diet(allergies=frozenset({"shellfish"}))),
        ("我不吃素了", Diet(diets=frozenset({"vegetarian"}))),
        ("我对花生不过敏", Diet(allergies=frozenset({"peanut"}))),
        ("I don't have a sesame allergy", Diet(allergies=frozenset({"sesame"}))),
        ("I'm vegan", Diet()),
        ("I'm not allergic to peanuts, my son is", Diet()),
        ("my wife isn't allergic to peanuts", Diet()),
        ("แฟนไม่แพ้กุ้ง", Diet()),
        ("我老婆对花生不过敏", Diet()),
    ],
)
def test_guests_can_take_back_their_own_word_but_not_by_speaking_of_another(text, retracted):
    assert read_retracted(text) == retracted


def test_any_mention_of_an_allergy_is_noticed():
    assert all(map(mentions_allergy, ["Any ALLERGENS in it?", "I'm coeliac", "แพ้อาหาร", "会过敏吗"]))
    assert not any(map(mentions_allergy, ["where is the gallery", "ทีมแพ้บอล", "我吃素"]))


def test_names_are_shown_in_the_guests_language_and_unlisted_ones_as_they_are():
    assert [term_name(term, "zh") for term in ("peanut", "no pork", "kiwi")] == ["花生", "不吃猪肉", "kiwi"]
    assert term_name("vegan", "fr") == "vegan"


def test_a_diet_rules_out_its_foods():
    assert Diet(frozenset({"halal", "no beef"}), frozenset({"kiwi"})).avoided >= {"pork", "beef", "kiwi"}


@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    st.lists(
        st.sampled_from(["I'm ", "not ", "allergic to ", "vegan", ", ", "แพ้", "对", "过敏"])
        | st.text(max_size=4)
    )
)
def test_nothing_is_both_said_and_taken_back(pieces):
    said, retracted = read_diet("".join(pieces)), read_retracted("".join(pieces))
    assert not said.diets & retracted.diets
    assert not said.allergies & retracted.allergies
