"""Writes docs/recording.svg from the real app, with no chat model: python -m tests.tui.recording"""

import asyncio
import re
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from guesthouse.desk.desk import Desk
from guesthouse.settings import Settings
from tests.conftest import NOW
from tests.tui.driving import at_desk
from tests.tui.screenshot import PICTURE, self_contained

FIRST, NEXT = "Ida (sample)", "Otto (sample)"
SECONDS_A_FRAME = 3.5


async def play(desk, size):
    """A guest books, staff approve, a wrong reply is corrected, and the next guest gets it right."""
    for name in (NEXT, FIRST):
        desk.conversations.start(name)
    async with at_desk(desk, size) as user:
        frames = []

        async def frame(title):
            user.app.clear_notifications()
            await user.pilot.pause()
            frames.append(user.app.export_screenshot(title=title))

        async def switch_to(guest):
            await user.press("f2")
            await user.is_on("GuestsScreen")
            await user.paste(guest)
            await user.until(lambda: "Keller" not in user.text_in(user.find("OptionList, DataTable")))
            await user.press("enter")
            await user.until(lambda: user.front.guest_name == guest)

        user.box.cursor_blink = False
        await switch_to(FIRST)
        await user.say("A room for two from 14 to 16 March, please")
        await frame("A guest asks for a room")
        await user.say("Yes please")
        await frame("The graph waits for staff")
        await user.open_inbox()
        await frame("Staff approve")
        await user.click("#approve")
        await user.until(lambda: not desk.inbox.items())
        await user.close()
        await user.until(lambda: "confirmed" in user.said[-1])
        assert "Laundry" not in await user.say("Is there somewhere to do my smalls?")
        await frame("The desk misses an answer that it has")
        await user.press("ctrl+x")
        await user.click("#way-fact")
        await user.click("#search")
        await user.paste("laundry costs")
        await user.sees("Laundry costs")
        await frame("Staff say what it should have been")
        await user.click("#correct")
        await user.sees("L-1")
        await frame("It rewinds, answers again and learns")
        await user.close()
        await switch_to(NEXT)
        assert "Laundry" in await user.say("Where could I get my smalls done?")
        await frame("The next guest gets it right")
        return frames


def animated(frames):
    """Each frame is shown in its turn. Where nothing animates, the last one is on top."""
    width, height = re.search(r'viewBox="0 0 (\S+) (\S+)"', frames[0]).groups()
    style = (
        f"@keyframes show {{ 0% {{ opacity: 1 }} {100 / len(frames):.3f}%, 100% {{ opacity: 0 }} }} "
        f".frame {{ animation: show {len(frames) * SECONDS_A_FRAME}s step-end infinite }}"
    )
    shown = (
        f'<g class="frame" style="animation-delay: {(at - len(frames)) * SECONDS_A_FRAME}s">{svg}</g>'
        for at, svg in enumerate(map(self_contained, frames))
    )
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}">'
    return f"{opening}<style>{style}</style>{''.join(shown)}</svg>\n"


if __name__ == "__main__":
    target = PICTURE.with_name("recording.svg")
    with TemporaryDirectory() as home:
        settings = replace(Settings.from_environment(), home=Path(home), model="none", now=NOW)
        with Desk(settings) as desk:
            target.write_text(animated(asyncio.run(play(desk, (120, 34)))), encoding="utf-8")
