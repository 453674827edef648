"""Sizes, themes and keys, and a few whole screens as text. UPDATE_SNAPSHOTS=1 writes those afresh."""

import os
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from textual import actions, events

from guesthouse.desk.desk import diagram
from guesthouse.tui.app import GuesthouseApp
from guesthouse.tui.keys import ACTIONS, key_name
from guesthouse.tui.screens.front import FrontScreen
from guesthouse.tui.screens.guest_actions import GuestActions
from guesthouse.tui.screens.navigation import Navigator
from guesthouse.tui.screens.reply_review import ReplyReview
from guesthouse.tui.widgets.graph import layout_of
from tests.conftest import ANNA
from tests.tui.driving import REFUND, STAFF, at_desk

SNAPSHOTS = Path(__file__).parent / "snapshots"
MANUAL = Path(__file__).parents[2] / "docs" / "using-the-desk.md"


def steady(screen):
    """Without what differs from run to run: checkpoint ids, times, confidences and a scrollbar's ends."""
    screen = re.sub(r"(?m)^ Route .*$", lambda strip: re.sub(r"\d+%", "#%", strip[0]), screen)
    screen = re.sub(r"\b[0-9a-f]{8}\b", "########", screen)
    return re.sub(r"(?m) · (no model calls) · .*$", r" · \1", re.sub("[▁▂▃▄▅▆▇]", " ", screen)) + "\n"


async def matches(user, name):
    path = SNAPSHOTS / f"{name}.txt"
    if os.environ.get("UPDATE_SNAPSHOTS"):
        await user.pilot.pause(1)
        path.write_text(steady(user.screen), encoding="utf-8")
    await user.until(lambda: steady(user.screen) == path.read_text(encoding="utf-8"))


async def test_the_first_screen_is_as_pictured(desk):
    async with at_desk(desk) as user:
        await matches(user, "first-120x40")


async def test_the_smallest_screens_are_as_pictured(desk):
    desk.conversations.say(ANNA, REFUND)
    async with at_desk(desk, (80, 24)) as user:
        await matches(user, "waiting-80x24")
        await user.open_inbox()
        await matches(user, "inbox-80x24")
        await user.press("escape", "f5")
        await matches(user, "ledger-80x24")
        desk.inbox.decide("R-1", approved=True, by=STAFF)
        await user.press("escape")
        await user.sees("Now rewind")
        await user.open_fork("decline")
        await matches(user, "fork-80x24")


async def test_a_resize_keeps_the_message_and_every_panel_within_reach(desk):
    desk.conversations.say(ANNA, REFUND)
    async with at_desk(desk) as user:
        await user.press("h", "i")
        await user.pilot.resize_terminal(80, 24)
        await user.sees("Route complaint")
        assert "─ State" not in user.screen
        await user.press("f3")
        for tab, shown in (("state", "just changed"), ("routing", "supervisor ⇄"), ("history", "Fork from")):
            await user.click(f"#tab-{tab}")
            await user.sees(shown)
        await user.pilot.resize_terminal(200, 60)
        await user.sees("─ State", "─ Routing", "─ History", "─ Graph", "─ Conversation")
        await user.press("f3")
        await user.until(lambda: user.box.has_focus)
        assert user.box.text == "hi"


async def test_a_burst_of_keys_edits_in_the_order_typed(desk):
    def burst():
        for key in ("a", "b", "c", "backspace", "backspace", "d", "left", "e"):
            user.app.post_message(events.Key(key, key if len(key) == 1 else None))

    async with at_desk(desk, loaded=False) as user:
        burst()
        await user.until(lambda: user.box.text == "aed")
        await user.press("f2")
        await user.is_on("GuestsScreen")
        await user.until(lambda: user.find("TextInput").has_focus)
        burst()
        await user.until(lambda: user.find("TextInput").value == "aed")
        assert user.box.text == "aed"


async def test_without_colour_everything_is_still_said_in_words(desk, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    desk.conversations.say(ANNA, REFUND)
    async with at_desk(desk) as user:
        await user.click("#theme")
        assert not user.app.current_theme.dark
        await user.sees("Guest ·", "Assistant ·", "NEEDS STAFF", "+ waiting", "waiting for staff at approval")


async def test_it_can_start_in_the_light_theme(desk, monkeypatch):
    monkeypatch.setenv("TEXTUAL_THEME", "paper")
    monkeypatch.setattr("textual.app.App.theme._default", "paper")  # As Textual reads it on import.
    async with at_desk(desk, loaded=False) as user:
        assert user.front.styles.background.brightness > 0.9


async def test_the_palette_lists_every_action_and_runs_one(desk):
    async with at_desk(desk) as user:
        await user.press("ctrl+p")
        await user.until(lambda: user.find("CommandList").option_count == len(ACTIONS) - 1)
        await user.paste("Staff name")
        await user.until(lambda: user.find("CommandList").option_count == 1)
        await user.press("enter")
        await user.is_on("FormScreen")
        await user.fill("#name", "night shift")
        await user.press("enter")
        await user.sees("Staff: night shift")
        await user.press("f1")
        await user.sees("The screen", "Ctrl+R")


@pytest.mark.parametrize("action", ACTIONS, ids=lambda action: action.name)
def test_an_action_exists_its_f_key_has_a_twin_and_the_manual_lists_its_keys(action):
    target, name, arguments = actions.parse(action.name)
    assert hasattr(GuesthouseApp if target else FrontScreen, f"action_{name}")
    if collaborator := {"open": Navigator, "guest": GuestActions, "review": ReplyReview}.get(name):
        assert hasattr(collaborator, arguments[0])
    if any(re.fullmatch(r"f\d+", key) for key in action.keys):
        assert any(key.startswith("ctrl+") for key in action.keys)
    assert not {"ctrl+b", "ctrl+h", "ctrl+i", "ctrl+m"} & set(action.keys)
    assert all(key_name(key) in MANUAL.read_text(encoding="utf-8") for key in action.keys)


def test_the_first_paint_waits_for_no_other_screen():
    code = "import sys, guesthouse.tui.app; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], check=True, capture_output=True).stdout.decode()
    screens = set(re.findall(r"guesthouse\.tui\.screens\.(\w+)", loaded))
    assert screens == {"base", "live", "front", "front_layout"}


def test_the_picture_holds_every_node_once_even_one_added_later():
    graph = diagram()
    edges = (*graph.edges, ("classify", "tours"), ("tours", "guide"), ("guide", "reply"))
    for drawn in (graph, replace(graph, nodes=(*graph.nodes, "tours", "guide"), edges=edges)):
        layout = layout_of(drawn)
        placed = [*layout.head, *(node for arm in layout.arms for node in arm), layout.join, *layout.tail]
        assert sorted(placed) == sorted(set(drawn.nodes) - {"__start__", "__end__"})
