import pytest

from guesthouse.text.figures import figures_survive

QUOTE = "A double room from 14 March to 16 March (2 nights) costs ฿1,500."
CHECK_IN = "Check-in is from 14:00, and check-out is by 11:30."
WIFI = "The wifi is Lanna_Guest, and the password is mango2024."


@pytest.mark.parametrize(
    ("original", "translation"),
    [
        (QUOTE, "Une chambre double du 14 au 16 mars (deux nuits) coûte 1\u202f500 bahts."),
        (QUOTE, "Ein Doppelzimmer vom 14. bis 16. März (2 Nächte) kostet 1.500 ฿."),
        (QUOTE, "Ein Doppelzimmer vom 14.03. bis 16.03. (zwei Nächte) kostet 1500,00 THB."),
        (QUOTE, "3월 14일부터 3월 16일까지 (2박) 더블룸은 1,500바트입니다."),
        (QUOTE, "３月14日から16日まで（二泊）のダブルルームは1500バーツです。"),
        (QUOTE, "חדר זוגי מ-14 במרץ עד 16 במרץ (שני לילות) עולה 1,500 באט."),
        (QUOTE, "ห้องคู่ 14-16 มีนาคม (2 คืน) ราคา 1,500 บาท"),
        (CHECK_IN, "L'arrivée est à partir de 14h, et le départ avant 11 h 30."),
        (CHECK_IN, "Check-in ab 14 Uhr, Check-out bis 11.30 Uhr."),
        (CHECK_IN, "체크인은 오후 2시부터, 체크아웃은 오전 11시 30분까지입니다."),
        (CHECK_IN, "チェックインは午後2時から、チェックアウトは11時半までです。"),
        (CHECK_IN, "צ'ק-אין מ-2 בצהריים, וצ'ק-אאוט עד 11:30."),
        ("Nous arrivons à 14h le 1er avril.", "We arrive at 2 pm on April 1st."),
        ("Wir kommen um 20 Uhr am 3. Mai.", "We come at 8 p.m. on the 3rd of May."),
        ("Open 4-10 pm.", "Ouvert 16h-22h."),
        ("Breakfast is 7-10 am.", "Frühstück gibt es 07:00-10:00."),
        ("It costs ฿15,000.", "1만 5천 바트입니다."),
        ("It is 2.5 km, or 3 hours.", "C'est à 2,5 km, ou 3 heures."),
        (WIFI, "와이파이는 Lanna_Guest이고 비밀번호는 mango2024입니다."),
        ("Your 3-night booking is GH-1041.", "3泊のご予約はGH-1041です。"),
        ("You may leave a bag.", "Vous pouvez laisser un sac."),
    ],
)
def test_figures_survive_in_each_languages_own_format(original, translation):
    assert figures_survive(original, translation)
    assert figures_survive(translation, original)


@pytest.mark.parametrize(
    ("original", "translation"),
    [
        (QUOTE, "Une chambre double du 14 au 16 mars (2 nuits) coûte 150 bahts."),
        (QUOTE, "Une chambre double du 14 au 16 mars (2 nuits) coûte 1 500 €."),
        (QUOTE, "Une chambre double du 14 au 16 mai (2 nuits) coûte 1 500 bahts."),
        (QUOTE, "Une chambre double du 14 au 16 mars (trois nuits) coûte 1 500 bahts."),
        (QUOTE, "Ein Doppelzimmer ab 14. März (2 Nächte) kostet 1.500 ฿."),
        (QUOTE, "4월 14일부터 16일까지 (2박) 더블룸은 1,500바트입니다."),
        (QUOTE, "3월 14일부터 16일까지 (2박) 더블룸은 1,500원입니다."),
        (QUOTE, "3月14日から16日まで（2泊）は1500バーツ、朝食は100バーツです。"),
        (CHECK_IN, "체크인은 오전 2시부터, 체크아웃은 11시 30분까지입니다."),
        (CHECK_IN, "Check-in ab 14 Uhr, Check-out bis 11 Uhr."),
        ("We arrive at 9 pm.", "Nous arrivons à 9h."),
        ("Nous restons deux nuits.", "We stay three nights."),
        (WIFI, "Le wifi est Lanna_Guest, et le mot de passe est mangue2024."),
        (WIFI, "Das WLAN ist Lanna_Guest, und das Passwort ist Mango2024."),
        (WIFI, "Le wifi est Lanna Invité, et le mot de passe est mango2024."),
        ("The password is sunshine.", "Le mot de passe est soleil."),
        ("The gate code is 0482.", "Le code du portail est 482."),
        ("Your booking is GH-1041.", "ההזמנה שלך היא 1041."),
        ("Write to desk@example.com.", "Écrivez à bureau@example.com."),
    ],
)
def test_a_figure_that_is_changed_lost_or_added_is_caught(original, translation):
    assert not figures_survive(original, translation)


@pytest.mark.parametrize(
    ("original", "english"),
    [
        ("Wir kommen zu zweit, vom 14. bis 16. März.", "A room for 2, from 14 to 16 March."),
        ("Wir sind zu dritt und bleiben zwei Nächte.", "There are three of us, staying 2 nights."),
        ("Une chambre pour un couple.", "A room for 2 people."),
        ("이틀 묵고 싶어요. 예약해 주세요.", "I want to stay 2 days. Please book it."),
        ("ふたりで泊まれますか", "Can 2 people stay?"),
        ("אנחנו רוצים להישאר שבועיים", "We want to stay two weeks."),
    ],
)
def test_a_count_that_a_guest_says_in_a_word_may_become_a_figure(original, english):
    assert figures_survive(original, english, worded_counts=True)
    assert not figures_survive(english, original)


@pytest.mark.parametrize(
    ("original", "english"),
    [
        ("Nous restons deux nuits.", "We stay three nights."),
        ("二泊します", "We stay 3 nights."),
        ("Ein Zimmer für 3 Personen.", "A room for 2 people."),
        ("Wir kommen zu zweit.", "There are 20 of us."),
        ("Wir kommen am 3. Mai.", "We come from 3 to 6 May."),
        ("Wir kommen am Abend.", "We come at 7 pm."),
        ("Bitte erstatten Sie mir das Geld.", "Please refund 10 dollars."),
        ("Bitte erstatten Sie mir das Geld.", "Please refund 500."),
    ],
)
def test_that_excuses_no_changed_number_and_no_new_sum_date_or_time(original, english):
    assert not figures_survive(original, english, worded_counts=True)


@pytest.mark.parametrize("text", ["", "1.2.3.4", "99:99", "1,23,456", "1.000,000 0.00"])
def test_any_text_survives_in_itself(text):
    assert figures_survive(text, text)


def test_baht_by_its_full_chinese_name_survives():
    assert figures_survive("早餐从8:00开始，每人150泰铢。", "Frühstück ab 8:00 Uhr, 150 Baht pro Person.")


@pytest.mark.parametrize(
    ("language", "original"),
    [
        ("es", "¿Tienen una habitación para dos personas del 10 al 13 de mayo?"),
        ("ru", "Есть номер на 2 человек с 10 по 13 мая?"),
        ("it", "Avete una camera per due persone dal 10 al 13 maggio?"),
        ("pl", "Pokój dla 2 osób od 10 do 13 maja?"),
        ("id", "Ada kamar untuk dua orang dari 10 sampai 13 Mei?"),
        ("vi", "Có phòng cho 2 người từ 10 đến 13 tháng 5 không?"),
        ("ko", "5월 10일부터 13일까지 2명 방 있나요?"),
    ],
)
def test_a_month_survives_from_the_guests_own_language_and_another_month_does_not(language, original):
    english = "Do you have a room for two people from 10 to 13 May?"
    assert figures_survive(original, english, language, worded_counts=True)
    assert not figures_survive(original, english.replace("May", "March"), language, worded_counts=True)
