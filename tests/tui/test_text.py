from datetime import date

import pytest
from rich.cells import cell_len

from guesthouse.desk.forks import Rerun
from guesthouse.domain.stay import Stay
from guesthouse.tui.text import text, wrapped
from tests.tui.driving import at_desk

THAI = "ค่าห้องรวมอาหารเช้าแล้ว น้ำดื่มฟรีทุกวันที่แผนกต้อนรับ"
CHINESE = "房费含早餐，在花园供应。饮用水每天免费，请到前台领取。"
MARKUP = "[/b][@click=app.quit]x"


def lines(words, width):
    return [line.plain for line in wrapped(text(words), width)]


@pytest.mark.parametrize("words", [THAI, CHINESE, "a family 👨‍👩‍👧 of three ❤️ " * 3, "x" * 70, "น้ำ" * 30])
def test_wrapping_fits_every_width_and_loses_nothing(words):
    for width in range(4, 40):
        assert max(map(cell_len, lines(words, width))) <= width
        assert "".join(lines(words, width)).replace(" ", "") == words.replace(" ", "")


def test_thai_wraps_between_words():
    for width in range(10, 30):
        for word in ("อาหาร", "น้ำ", "แผนก", "ต้อนรับ"):
            assert any(word in line for line in lines(THAI, width))


def test_a_chinese_line_never_starts_with_punctuation():
    assert not [line for width in range(6, 30) for line in lines(CHINESE, width) if line[0] in "，。"]


def test_thai_marks_take_no_cell_and_sara_am_takes_one():
    assert [text(word).cell_length for word in ("ที่", "ทำ", "น้ำ")] == [1, 2, 2]


async def test_markup_and_escapes_stay_text_on_every_screen(desk):
    typed = f"{MARKUP}\x1b[31m\x1b]0;title\x07"
    booking = desk.books.add_booking(typed, "1", Stay(date(2027, 3, 10), date(2027, 3, 20)), by=typed)
    desk.books.link(booking.reference, typed, by=typed)
    turn = desk.conversations.say(typed, f"{typed} The shower is broken.")
    desk.forks.fork(MARKUP, turn.checkpoint, Rerun(), by=typed, effects="keep", branch=typed)

    async with at_desk(desk, (200, 60)) as user:

        async def shown(times):
            await user.until(lambda: user.screen.count(MARKUP) >= times)
            assert "\x1b" not in user.screen

        await user.switch_to(MARKUP)
        await user.paste(typed)
        await shown(7)
        assert user.box.text == MARKUP
        for key, screen in [
            ("f2", "Guests"),
            ("f4", "Inbox"),
            ("f5", "Ledger"),
            ("f6", "Fork"),
            ("f7", "Branches"),
        ]:
            await user.press(key)
            await user.is_on(f"{screen}Screen")
            frame = user.find(".frame")
            await user.until(lambda frame=frame: MARKUP in user.text_in(frame))
            if screen == "Ledger":
                await user.click_on("Bookings", within="Tabs")
                await user.sees("GH-1044")
                await shown(1)
            if screen == "Branches":
                await user.click("#compare")
                await user.sees("They part")
                await user.press("escape")
            await user.press("escape")
        user.front.refuse(f"Toast {typed}")
        await user.sees(f"Toast {MARKUP}")
        await shown(1)
