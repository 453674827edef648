"""The web chat in a real browser at phone size, against the real command."""

import asyncio
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest

from tests.front_desk import FAMILY_ROOM, approve
from tests.serve.conftest import NOI
from tests.tui.driving import at_desk

BROWSER, DRIVER = shutil.which("chromium"), shutil.which("chromedriver")
PATIENCE = 120
MARKUP = "<img src=x onerror=\"document.title='run'\"><b>hello</b>"
HIDDEN_BELOW = """
    const main = document.querySelector("main");
    const hidden = () => main.scrollHeight - main.scrollTop - main.clientHeight;
    requestAnimationFrame(() => requestAnimationFrame(() => arguments[0](hidden())));
"""

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not (BROWSER and DRIVER), reason="It needs chromium and chromedriver."),
]


@contextmanager
def server(port=0):
    """Gives its link, and is killed at the end."""
    command = [sys.executable, "-m", "guesthouse", "serve", "--port", str(port)]
    environment = os.environ | {"GUESTHOUSE_REPLIES": "auto"}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            yield process.stdout.readline().split()[-1]
        finally:
            process.kill()


class Phone:
    def __init__(self, driver):
        self.driver = driver

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def sees(self, words, within="#said"):
        from selenium.webdriver.support.wait import WebDriverWait

        WebDriverWait(self.driver, PATIENCE, 0.2).until(lambda _: words in self.find(within).text, words)

    def writes(self, words):
        self.find("#text").send_keys(words)
        self.find("#send").click()


@pytest.fixture
def phone():
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = BROWSER
    for flag in ("--headless=new", "--no-sandbox", "--disable-dev-shm-usage", "--lang=en"):
        options.add_argument(flag)
    metrics = {"width": 360, "height": 700, "pixelRatio": 2}
    options.add_experimental_option("mobileEmulation", {"deviceMetrics": metrics})
    with webdriver.Chrome(options, webdriver.ChromeService(DRIVER)) as driver:
        yield Phone(driver)


def holds_a_room(phone, link):
    phone.driver.get(link)
    phone.sees("automated assistant", "#welcome")
    phone.find("#name").send_keys("Mia Berg")
    phone.writes(FAMILY_ROOM)
    phone.sees("Shall I hold")
    phone.writes("yes")
    phone.sees("I'm holding")


def test_a_guest_books_and_sees_the_confirmation_without_reloading_though_the_server_was_killed(
    desk, phone, tmp_path
):
    with server() as link:
        holds_a_room(phone, link)
    phone.writes("When is breakfast?")
    phone.sees("No connection", "#status")
    approve(desk, "R-1")
    with server(link.rstrip("/").rpartition(":")[2]):
        phone.sees("is confirmed")
        phone.sees("07:30")
        assert [booking.name for booking in desk.books.of_guest("Mia Berg (web)")] == ["Mia Berg (web)"]

        (slip := tmp_path / "slip.png").write_bytes(phone.driver.get_screenshot_as_png())
        phone.find("#file").send_keys(str(slip))
        phone.sees("that has arrived")
        assert desk.attachments.content("M-1")[1] == slip.read_bytes()
        desk.conversations.say_as_staff("Mia Berg (web)", MARKUP + "x" * 200, by="Noi")
        phone.sees(f"From our staff: {MARKUP}")

        phone.find("option[value=th]").click()
        before = phone.find("#said").text
        assert "รูป" in before and "Photo" not in before
        phone.driver.refresh()
        phone.sees(before)
        phone.sees("ส่ง", "#send")
        script = phone.driver.execute_script
        assert before.count("When is breakfast?") == 1
        assert script("const m = document.querySelector('main'); return m.scrollWidth <= m.clientWidth")
        assert script("return document.documentElement.scrollWidth") == 360
        loaded = script("return performance.getEntriesByType('resource').map((each) => each.name)")
        assert loaded and all(address.startswith(link) for address in loaded)


async def test_staff_approve_a_web_guest_from_telegram_after_a_kill_while_the_desk_shows_it(
    desk, phone, telegram
):
    with server() as link:
        holds_a_room(phone, link)
        card = telegram.wait_for(lambda: telegram.card(NOI, "R-1 · Mia Berg (web)"))
    phone.driver.execute_script("window.neverReloaded = true")
    phone.sees("No connection", "#status")
    assert phone.driver.execute_async_script(HIDDEN_BELOW) <= 1
    async with at_desk(desk) as user:
        await user.switch_to("Mia Berg (web)")
        await user.sees("I'm holding", "R-1")
        with server(link.rstrip("/").rpartition(":")[2]):
            telegram.press(NOI, card, "Approve")
            await asyncio.to_thread(phone.sees, "is confirmed")
            await user.until(lambda: "is confirmed" in user.said[-1])
            await user.sees("confirmed")
            await user.until(lambda: telegram.card(NOI, "Approved by Noi (Telegram)"))
    assert phone.driver.execute_script("return window.neverReloaded")
    assert [booking.status for booking in desk.books.of_guest("Mia Berg (web)")] == ["confirmed"]
    assert desk.inbox.items() == []
