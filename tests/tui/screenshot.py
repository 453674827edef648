"""Writes docs/screenshot.svg from the real app, with no chat model: python -m tests.tui.screenshot"""

import asyncio
import re
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from guesthouse.desk.desk import Desk
from guesthouse.settings import Settings
from tests.conftest import NOW
from tests.tui.driving import AIRPORT, at_desk

PICTURE = Path(__file__).parents[2] / "docs" / "screenshot.svg"


async def take(home):
    with Desk(replace(Settings.from_environment(), home=home, model="none", now=NOW)) as desk:
        async with at_desk(desk) as user:
            user.box.cursor_blink = False
            await user.say("What is the wifi password?")
            await user.click("#hide_hints")
            await user.say(AIRPORT)
            await user.say("The aircon broke. Can I have ฿2,000 back? And when is breakfast?")
            await user.sees("NEEDS STAFF")
            await user.pilot.pause()
            return user.app.export_screenshot()


def self_contained(svg):
    """It fetches no font, and keeps its spaces in every viewer."""
    svg = re.sub(r"@font-face \{.*?\}\s*", "", svg, flags=re.DOTALL)
    svg = svg.replace("Fira Code,", "Fira Code, Menlo, DejaVu Sans Mono, Consolas,")
    return svg.replace("<svg ", '<svg xml:space="preserve" ', 1)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        PICTURE.write_text(self_contained(asyncio.run(take(Path(folder)))), encoding="utf-8")
