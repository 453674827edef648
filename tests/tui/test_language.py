"""The screen in Thai."""

import asyncio
import re
from dataclasses import replace
from datetime import date

import pytest

from guesthouse.desk.desk import Desk
from guesthouse.desk.preferences import read_preferences, remember
from guesthouse.settings import STAFF_LANGUAGES, Settings
from guesthouse.text.words import data_file
from guesthouse.tui.app import GuesthouseApp
from guesthouse.tui.language import PLACEHOLDER, current_language, tr, tr_date, use_language
from guesthouse.tui.text import WORDS
from tests.tui.driving import REFUND, at_desk
from tests.tui.sentences import PACKAGE, missing, needed

each_catalogue = pytest.mark.parametrize("language", [each for each in STAFF_LANGUAGES if each != "en"])


@pytest.fixture(autouse=True)
def thai():
    use_language("th")
    yield
    use_language("en")


@each_catalogue
def test_no_sentence_is_missing(language):
    assert missing(language) == {}


def test_sentences_are_found_in_the_tables_the_screens_and_the_desk():
    assert {"Inbox", "Hold lapsed: {}", "Open chat", "{} is already cancelled."} <= set(needed())


@each_catalogue
def test_a_translation_has_each_value_of_its_sentence_once(language):
    for english, translation in data_file(f"screen/{language}")["sentences"].items():
        numbers = sorted(int(number) for number, _ in PLACEHOLDER.findall(translation))
        assert translation.strip() and numbers == list(range(english.count("{}"))), english
        assert PLACEHOLDER.sub("", translation).count("{") == english.replace("{}", "").count("{"), english


@each_catalogue
def test_no_key_takes_the_sentence_of_another(language):
    use_language(language)
    for english, translation in data_file(f"screen/{language}")["sentences"].items():
        finished = re.sub(r"\{\}", "7", english)
        assert tr(finished) == PLACEHOLDER.sub("7", translation), english


def test_every_kind_of_entry_in_the_trail_has_a_name():
    source = "".join(path.read_text(encoding="utf-8") for path in PACKAGE.rglob("*.py"))
    kinds = set(re.findall(r'(?:entries\.add|self\._log)\(\s*"(\w+)"', source))
    labels = {kind.replace("_", " ").capitalize() for kind in kinds}
    assert "Offered" in labels and {label for label in labels if tr(label) == label} == set()


@pytest.mark.slow
async def test_the_menu_knows_english_names_and_facts_are_listed_in_thai(desk):
    remember(desk.settings.home, language="th")
    async with at_desk(desk, (80, 24), loaded=False) as user:
        await user.press("ctrl+p")
        await user.paste("zzz")
        await user.sees(tr("No matches found"))
        await user.press("ctrl+u")
        await user.paste("Guides")
        await user.sees(tr("Search, add, edit or delete what guests are told"))
        await user.press("enter")
        await user.is_on("GuidesScreen")
        await user.paste("laundry costs")
        await user.sees("ซักผ้ากิโลกรัมละ")


def test_every_month_and_day_has_a_name():
    for number in range(1, 13):
        assert not re.search("[a-z]", tr_date(f"{date(2027, number, number):%a %b %B}"))


def test_the_columns_of_a_table_keep_distinct_names():
    for table in WORDS["tables"].values():
        assert len(set(table["columns"])) == len(table["columns"])


@pytest.mark.parametrize(
    ("english", "shown"),
    [
        (
            "Hold lapsed: Book GH-7: double room, Sun 14 Mar to Tue 16 Mar 2027, ฿2,400",
            "หมดเวลากันห้อง: จอง GH-7: double room, อา. 14 มี.ค. ถึง อ. 16 มี.ค. 2027, ฿2,400",
        ),
        ("Replied; waiting for staff on R-1", "ตอบแล้ว; รอพนักงานเรื่อง R-1"),
        ("The dates have passed. The room is no longer free.", "วันที่ดังกล่าวผ่านไปแล้ว ห้องไม่ว่างแล้ว"),
        ("Nothing like this is known.", "Nothing like this is known."),
    ],
)
def test_a_finished_sentence_is_translated_with_its_parts(english, shown):
    assert tr(english) == shown


@pytest.mark.parametrize("words", ["Close", "we are 3 waiting", "May is cancelled. Deleted.", "{0} {}"])
def test_a_guests_words_in_a_summary_stay_as_written(words):
    assert tr(f"Complaint: {words}") == f"ร้องเรียน: {words}"
    assert tr(f'"{words}"') == f'"{words}"'
    assert tr(f'Guest wrote "{words}"') == f'แขก เขียนว่า "{words}"'


def test_the_variable_comes_before_the_remembered_language(desk):
    remember(desk.settings.home, language="th")
    GuesthouseApp(desk)
    assert current_language() == "th"
    with Desk(replace(desk.settings, language="en")) as other:
        GuesthouseApp(other)
    assert current_language() == "en"


def test_an_unknown_language_is_refused_with_the_choices():
    with pytest.raises(ValueError, match="Give en or th"):
        Settings.from_environment({"GUESTHOUSE_LANGUAGE": "thai"})


@pytest.mark.slow
async def test_the_menu_puts_the_screen_in_thai_and_what_is_stored_stays_english(desk):
    async with at_desk(desk, (80, 24)) as user:
        await user.say(REFUND)
        await user.paste("Close")
        await user.press("ctrl+p")
        await user.paste("language")
        await user.sees("English and Thai")
        box = user.box
        await user.press("enter")
        await user.until(lambda: user.box is not box and user.box.region.area)
        await user.sees("F4 กล่องงาน", "รอพนักงาน", "คืนเงิน ฿2,000 สำหรับ GH-1041")
        assert user.box.text == "Close" and read_preferences(desk.settings.home).language == "th"

        await user.open_inbox()
        await user.fill("#amount", "99999")
        await user.click("#approve")
        await user.sees("฿99,999 เกินยอดที่คืนได้")
        await user.fill("#amount", "500")
        await user.click("#approve")
        await user.sees("อนุมัติแล้ว R-1")
        await user.close()
        await user.pilot.resize_terminal(120, 40)

        switching = asyncio.create_task(user.app.run_action("switch_language"))
        while not switching.done():
            user.front.draw()  # As news from the desk does.
            await asyncio.sleep(0)
        await user.until(lambda: user.box.region.area)
        await user.sees("F4 Inbox", "Copy reply", "classify")
    assert desk.books.entries(1)[0].summary.startswith("Refund ฿500 on GH-1041")
