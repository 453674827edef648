from decimal import Decimal

import pytest

from guesthouse.text.grammar.amounts import Amount, names_only, read_amounts, read_refund_amount


@pytest.mark.parametrize(
    ("text", "value", "currency"),
    [
        ("฿2,000", "2000", "THB"),
        ("2000 baht", "2000", "THB"),
        ("THB2000", "2000", "THB"),
        ("2 500 baht", "2500", "THB"),
        ("2k", "2000", None),
        ("1.5k baht", "1500", "THB"),
        ("two thousand", "2000", None),
        ("a thousand baht", "1000", "THB"),
        ("two hundred and fifty dollars", "250", "USD"),
        ("fifteen hundred", "1500", None),
        ("1.500,50", "1500.50", None),
        ("12,50 €", "12.50", "EUR"),
        ("$19.99", "19.99", "USD"),
        ("สองพันบาท", "2000", "THB"),
        ("พันห้า", "1500", None),
        ("ห้าร้อยยี่สิบเอ็ดบาท", "521", "THB"),
        ("๕๐๐", "500", None),
        ("两千五", "2500", None),
        ("ร้อยห้าบาท", "150", "THB"),
        ("ร้อยเอ็ดบาท", "101", "THB"),
        ("หนึ่งพันเอ็ดบาท", "1001", "THB"),
        ("สองร้อยยี่สิบเอ็ดบาท", "221", "THB"),
        ("一千零五十泰铢", "1050", "THB"),
        ("1.2万元", "12000", "CNY"),
        ("３００块", "300", "CNY"),
        ("refund 500", "500", None),
        ("room 3, 500 baht for 2 nights on 14 March", "500", "THB"),
        ("GH-1042 500 baht", "500", "THB"),
        ("room 3 500 baht", "500", "THB"),
        ("ค่าห้อง 900 บาท 2 คืน", "900", "THB"),
    ],
)
def test_a_sum_is_read_however_it_is_written(text, value, currency):
    assert read_amounts(text) == [Amount(Decimal(value), currency)]


@pytest.mark.parametrize(
    "text",
    [
        "14 March 2027",
        "14/3/2027 at 10:30",
        "room 204",
        "12 nights for 10 people",
        "GH-1042",
        "gh 1042",
        "booking 1042",
        "call 081 234 5678",
        "flight TG 102",
        "I have one question about a refund",
        "I waited 45 minutes and asked 3 times",
        "thanks a million",
        "I'm 65 and want a refund",
        "refund 1e9",
        "ห้อง 12 เรียบร้อย",
        "204号房，千万别忘了",
        "refund to the card •••• 4242",
    ],
)
def test_other_numbers_are_not_sums(text):
    assert read_amounts(text) == []
    assert read_refund_amount(text) is None


@pytest.mark.parametrize(
    "text",
    [
        "I paid 2,700 and want 500 back",
        "refund 500 of the 2,700 baht",
        "The room cost ฿2,700. A refund of ฿500 would be fair",
        "not 300, I want 500",
        "a refund for the 2 nights, 500 baht",
        "500 baht please. Yes, 500.",
        "the aircon was off half the night, refund 500",
        "can I have 500 baht for the broken shower",
        "จ่ายไป 2700 บาท ขอคืน 500",
        "ขอเงิน 500 คืน",
        "ขอ 500 บาทคืน",
        "我付了2700，请退我五百",
    ],
)
def test_the_refund_is_the_sum_asked_back(text):
    assert read_refund_amount(text).value == 500


@pytest.mark.parametrize(
    "text",
    [
        "500 baht, 700 baht",
        "refund 500 or 700",
        "refund 300 for the noise and 200 for the shower",
        "refund 300 for the noise and 300 for the shower",
        "refund 300-500 baht",
        "refund -500",
        "refund -฿500",
        "refund 0 baht",
        "refund 120 for the bikes, my mistake there was only one, so 60",
        "退我80，我看错了，是40",
        "I paid 2,700 and want half back",
        "refund 50%",
        "one night's worth",
        "please refund one night",
        "refund 200 baht per night",
        "ขอคืนครึ่งหนึ่ง",
        "退一半",
        "退百分之五十",
    ],
)
def test_a_refund_that_is_no_one_positive_sum_is_unclear(text):
    assert read_refund_amount(text) == "unclear"


def test_grand_is_a_sum_only_with_a_count():
    assert [[each.value for each in read_amounts(text)] for text in ("grand, yes", "two grand")] == [
        [],
        [2000],
    ]


@pytest.mark.parametrize("text", ["I want a refund", "we waited half an hour, I want my money back"])
def test_a_request_may_name_no_sum(text):
    assert read_refund_amount(text) is None


@pytest.mark.parametrize(
    ("written", "currency"),
    [
        ("RM 50", "MYR"),
        ("rm50", "MYR"),
        ("50 ringgit", "MYR"),
        ("50 ริงกิต", "MYR"),
        ("50块", "CNY"),
        ("NZ$50", "NZD"),
        ("50 australian dollars", "AUD"),
        ("PHP 50", "PHP"),
        ("50 zloty", "PLN"),
        ("50 TRY", "TRY"),
        ("50 pesos", "XXX"),
        ("₱50", "PHP"),
        ("50卢布", "XXX"),
        ("all 50 baht", "THB"),
    ],
)
def test_a_sum_keeps_its_currency_by_sign_code_or_name(written, currency):
    assert read_refund_amount(f"Please refund {written}") == Amount(Decimal(50), currency)


@pytest.mark.parametrize(
    ("currency", "own", "foreign"),
    [
        (
            "CAD",
            "$40|40$|40 dollars|40 bucks|40 ดอลลาร์|C$40",
            "US$40|40 USD|$40 USD|USD $40|40 US dollars|£40",
        ),
        ("SGD", "$40|40 ดอล", "40 ดอลลาร์สหรัฐ|40美元|$40 美金|40 American dollars|A$40|NZ$40|40 pesos"),
        ("MXN", "$40|40 pesos", "40 dollars|40 Chilean pesos"),
        ("PHP", "₱40|40 pesos", "$40|40 dollars"),
        ("JPY", "¥40|￥40|40 yen", "40 yuan|40 RMB"),
        ("NOK", "40 kr|40 kroner", "40 SEK|40 Danish kroner"),
        ("ISK", "40 kr", "€40"),
        ("LKR", "Rs. 40|40 rupees", "₹40|40 Indian rupees"),
        ("EGP", "£40|40 pounds", "40 GBP|40 British pounds"),
        ("THB", "฿40", "$40|40 dollars|40 kr|¥40"),
    ],
)
def test_a_shared_sign_or_name_may_be_any_currency_that_shares_it(currency, own, foreign):
    written = [*own.split("|"), *foreign.split("|")]
    assert [each for each in written if names_only(currency, f"Refund us {each} please")] == own.split("|")


def test_a_code_that_is_an_ordinary_word_is_no_currency():
    assert read_refund_amount("refund 200 all in cash") == Amount(Decimal(200), None)


@pytest.mark.parametrize("text", ["Refund 250 baht, no wait, 150 baht", "请退250泰铢，不对，是150"])
def test_a_corrected_sum_is_the_last_one_and_both_are_listed(text):
    assert read_refund_amount(text) == Amount(Decimal(150), "THB")
    assert [amount.value for amount in read_amounts(text)] == [250, 150]
