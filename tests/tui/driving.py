"""Drives the real app as a person would, and reads what is on the screen."""

import asyncio
import time
from contextlib import asynccontextmanager

from rich.cells import cell_len
from textual import events
from textual.css.query import NoMatches

from guesthouse.tui.app import GuesthouseApp
from guesthouse.tui.text import Sheet
from guesthouse.tui.widgets.conversation import Composer

PATIENCE = 60
"""Seconds after which a wait has failed. No test that passes waits this long."""
STAFF = "reception"

AIRPORT = "We land Friday night. How do we get in from the airport, and what should we eat?"
REFUND = "The aircon broke. Can I have ฿2,000 back?"
WIFI = "What is the wifi password?"


@asynccontextmanager
async def at_desk(desk, size=(120, 40), *, loaded=True):
    app = GuesthouseApp(desk, STAFF)
    app.animation_level = "none"
    async with app.run_test(size=size, notifications=True) as pilot:
        user = User(pilot)
        await user.until(lambda: user.front.view)
        if loaded:
            await user.until(lambda: user.front.progress is None and user.front.view.status)
            await user.until(lambda: "is loading" not in (desk.status().model_notice or ""))
        yield user


class User:
    def __init__(self, pilot):
        self.pilot, self.app, self.front = pilot, pilot.app, pilot.app.screen

    @property
    def screen(self):
        """As plain text. Empty for the instant in which a text area is being removed, and has no styles."""
        try:
            return "\n".join(strip.text.rstrip() for strip in self.app.screen._compositor.render_strips())
        except KeyError as error:
            if "text-area" not in str(error):
                raise
            return ""

    @property
    def box(self):
        return self.front.query_one(Composer)

    @property
    def said(self):
        return [message.text for message in self.front.view.messages]

    def find(self, selector):
        return self.app.screen.query_one(selector)

    def words_in(self, selector):
        """Unwrapped, and whether or not they are scrolled into view."""
        widget = self.find(selector)
        sheets = [widget] if isinstance(widget, Sheet) else widget.query(Sheet)
        return "\n".join(row.lead.plain + row.body.plain for sheet in sheets for row in sheet.rows)

    def text_in(self, widget):
        """What is drawn where the widget is."""
        x, y, width, height = widget.region
        strips = self.app.screen._compositor.render_strips()[y : y + height]
        return "\n".join(strip.crop(x, x + width).text for strip in strips)

    async def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while True:
            try:
                if result := condition():
                    return result
            except NoMatches:
                pass
            assert self.app.is_running, "The app has stopped."
            assert time.monotonic() < deadline, f"Gave up waiting. The screen:\n{self.screen}"
            await asyncio.sleep(0.05)

    async def sees(self, *words):
        await self.until(lambda: all(map(self.screen.__contains__, words)))

    async def is_on(self, screen):
        await self.until(lambda: type(self.app.screen).__name__ == screen and self.app.screen.is_mounted)

    async def press(self, *keys):
        await self.pilot.press(*keys)

    async def paste(self, words):
        self.app.post_message(events.Paste(words))
        await self.pilot.pause()

    async def send(self, words):
        await self.until(lambda: self.box.has_focus)
        await self.paste(words)
        await self.until(lambda: self.box.text)
        await self.press("enter")

    async def say(self, words):
        """Sends, and waits for the turn to end. Returns the last message."""
        before = self.front.view.messages[-1:]
        await self.send(words)
        await self.until(lambda: self.front.view.messages[-1:] != before and self.at_rest)
        return self.said[-1]

    @property
    def at_rest(self):
        return self.front.guest_name not in self.front.running and not self.front.view.queued

    async def click(self, selector):
        """Waits until it is really there to be clicked."""

        def reachable():
            widget = self.find(selector)
            x, y = widget.region.offset
            return (
                widget.region.area
                and not widget.disabled
                and self.app.screen.get_widget_at(x, y)[0]
                in (
                    widget,
                    *widget.walk_children(),
                )
            )

        await self.pilot.pause()
        await self.until(reachable)
        await self.pilot.click(selector)

    async def click_on(self, words, within=None):
        """Clicks where these words are on the screen."""

        def place():
            for y, line in enumerate(self.screen.split("\n")):
                at = line.find(words)
                while at >= 0:
                    x = cell_len(line[:at])
                    if within is None or self.find(within).region.contains(x, y):
                        return x, y
                    at = line.find(words, at + 1)
            return None

        await self.pilot.pause()
        await self.pilot.click(offset=await self.until(place))

    async def fill(self, selector, words):
        await self.click(selector)
        await self.press("end", "ctrl+u")
        await self.paste(words)

    async def tab_to(self, selector):
        for _ in range(20):
            if self.app.focused is self.find(selector):
                return
            await self.press("tab")
        raise AssertionError(f"Tab never reaches {selector}.")

    async def pick(self, selector, label):
        await self.click(selector)
        await self.click_on(label, within=f"{selector} SelectOverlay")

    async def open_inbox(self):
        await self.press("f4")
        await self.is_on("InboxScreen")
        await self.until(lambda: self.app.screen.card)

    async def open_fork(self, way):
        await self.press("f6")
        await self.is_on("ForkScreen")
        await self.click(f"#way-{way}")
        await self.until(lambda: self.app.screen.planned and self.app.screen.planned[0] == way)

    async def fork(self, branch="fork-1"):
        await self.click("#fork")
        await self.is_on("FrontScreen")
        await self.until(lambda: self.front.view.guest.branch == branch and self.at_rest)

    async def close(self):
        await self.click("#close")
        await self.is_on("FrontScreen")

    async def switch_to(self, guest):
        await self.press("f2")
        await self.is_on("GuestsScreen")
        await self.paste(guest)
        await self.sees("1 guest")
        await self.press("enter")
        await self.until(lambda: self.front.guest_name == guest)
