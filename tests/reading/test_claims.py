import pytest

from guesthouse.reading.claims import find_references, gives_surname

COMPLAINT = "Terrible noise from builders outside, mouldy curtains, rude porter, lumpy mattress"
SURNAMES = "Smith Jones Keller Brown Garcia Miller Davis Wilson Moore Taylor Clark Lewis".split()  # noqa: SIM905


@pytest.mark.parametrize(
    "text",
    [
        "GH-1042",
        "it's gh 1042.",
        "gh1042",
        "ＧＨ－１０４２",
        "เลขจองGH-๑๐๔๒ค่ะ",
        "订单GH–1042谢谢",
        "GH-1042-Keller",
    ],
)
def test_our_reference_is_found_however_it_is_typed(text):
    assert find_references(text) == ["GH-1042"]


def test_a_channels_codes_come_after_our_own():
    assert find_references("4012345678, hmab12cd34, HMABCDEFGH, GH-1042") == [
        "GH-1042",
        "4012345678",
        "HMAB12CD34",
        "HMABCDEFGH",
    ]


def test_words_and_dates_are_not_references():
    assert find_references("PLEASE CANCEL, it was high 1042 on 2027-03-14") == []


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("GH-1042 KELLER", "Anna Keller"),
        ("keller", "Keller, Anna"),
        ("it's under Muller", "Jan Müller (sample)"),
        ("O’Brien, GH-1042", "Pat O'Brien Jr."),
        ("Smith-Jones", "Kim Smith-Jones"),
        ("GH-1042 Long", "Amy Long"),
        ("GH-1042, Long. Please cancel", "Amy Long"),
        ("my surname is May, please cancel", "Tom May"),
        ("นามสกุลใจดีค่ะ", "สมชาย ใจดี"),
        ("สมชายใจดี GH-1042", "นาย สมชาย ใจดี"),
        ("我姓王，订单GH-1042", "王小明"),
        ("我叫張偉", "张伟"),
        ("GH-1042 王", "王小明"),
        ("欧阳先生", "欧阳明"),
        (
            f"{COMPLAINT}. Booking GH-1042, Keller. Fix it",
            "Anna Keller",
        ),
        (
            f"Anna Keller here. {COMPLAINT}",
            "Anna Keller",
        ),
    ],
)
def test_the_surname_is_recognised(text, name):
    assert gives_surname(text, name)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("I'm Anna", "Anna Keller"),
        ("I'm Anna", "Keller, Anna"),
        ("Kellerman", "Anna Keller"),
        ("sample", "Anna Keller (sample)"),
        ("anything", ""),
        ("", "(sample)"),
        ("how long is GH-1042 for?", "Amy Long"),
        ("GH-1042 may I cancel?", "Tom May"),
        ("ชื่อสมชาย", "สมชาย ใจดี"),
        ("พนักงานใจดีมาก", "สมชาย ใจดี"),
        ("我想去王府井", "王小明"),
        ("我叫小明", "王小明"),
        ("王 李 张 刘 陈 杨", "王小明"),
    ],
)
def test_anything_less_than_the_surname_is_not_enough(text, name):
    assert not gives_surname(text, name)


@pytest.mark.parametrize("form", ["{}", "Mr {},", "my name is {}.", "GH-1042 {}"])
def test_a_list_of_surnames_is_only_a_few_guesses(form):
    text = "GH-1042 " + " ".join(form.format(surname) for surname in SURNAMES)
    assert sum(gives_surname(text, f"Anna {surname}") for surname in SURNAMES) <= 4
