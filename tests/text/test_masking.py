import pytest

from guesthouse.text.masking import mask_cards


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("4242424242424242", "•••• 4242"),
        ("use 4242-4242-4242-4242.", "use •••• 4242."),
        ("4242.4242\n4242 - 4242", "•••• 4242"),
        ("4 2 4 2 4 2 4 2 4 2 4 2 4 2 4 2", "•••• 4242"),
        ("424 242 424 242 4242", "•••• 4242"),
        ("3782 822463 10005", "•••• 0005"),
        ("บัตร๔๒๔๒๔๒๔๒๔๒๔๒๔๒๔๒ค่ะ", "บัตร•••• 4242ค่ะ"),
        ("卡号４２４２　４２４２　４２４２　４２４２谢谢", "卡号•••• 4242谢谢"),
        ("4242 4242 4242 4243", "•••• 4243"),
        ("GH-1042 4242 4242 4242 4242", "GH-1042 •••• 4242"),
        ("4242 4242 4242 4242 12/28", "•••• 4242 12/28"),
        ("4242 4242 4242 4242 12/28 123", "•••• 4242 12/28 •••"),
        ("CVV is 987, card 4242424242424242 exp 01/2029", "CVV is •••, card •••• 4242 exp 01/2029"),
        ("4242424242424242 安全码123", "•••• 4242 安全码•••"),
        ("4242424242424242, 500 baht", "•••• 4242, 500 baht"),
        ("4242424242424242 5555555555554444", "•••• 4242 •••• 4444"),
        ("my cvv is 123", "my cvv is •••"),
    ],
)
def test_a_card_keeps_only_its_last_four_digits(text, masked):
    assert mask_cards(text) == masked
    assert mask_cards(masked) == masked


@pytest.mark.parametrize(
    "text",
    ["+66 81 234 5678", "081-234-5678 089-876-5432", "GH-1042, ฿2,700", "1234567890", "+8613800138000"],
)
def test_phone_numbers_and_references_stay(text):
    assert mask_cards(text) == text


@pytest.mark.parametrize(
    "form", ["2027-03-{0:02} - 2027-04-{1:02}", "{0:02}.03.2027-{1:02}.04.2027", "{0}.03.27 {1}.04.27 10.30"]
)
def test_dates_stay_even_when_their_digits_pass_the_checksum(form):
    for text in (form.format(first, last) for first in range(1, 29) for last in range(1, 29)):
        assert mask_cards(text) == text
