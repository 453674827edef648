"""The terminal app: its themes, its palette, and its polling of the desk for changes."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Hashable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import ClassVar

from textual.app import App
from textual.command import CommandPalette, Provider
from textual.screen import Screen
from textual.theme import Theme

from guesthouse.desk.api import login_name
from guesthouse.desk.desk import Desk
from guesthouse.desk.preferences import read_preferences
from guesthouse.desk.views import Event, HoldLapsed
from guesthouse.domain.errors import DeskError, StorageError
from guesthouse.settings import STAFF_LANGUAGES
from guesthouse.text.words import data_file
from guesthouse.tui.language import current_language, tr, use_language
from guesthouse.tui.menu import Menu
from guesthouse.tui.screens.base import (
    DeskScreen,
    Dialog,
    Session,
    error_message,
    in_thread,
    log_failure,
    start,
)
from guesthouse.tui.screens.front import FrontScreen
from guesthouse.tui.text import WORDS, inert

_DARK, _LIGHT = (Theme(**data_file("screen/themes")[each]) for each in ("dark", "light"))
_POLL_SECONDS = 0.25
_TICK_SECONDS = 2
_SYNC_CHECK_SECONDS = 10
_QUIT_SECONDS = 2


class GuesthouseApp(App[None]):
    TITLE = "guesthouse"
    CSS_PATH = "app.tcss"
    COMMANDS: ClassVar[set[type[Provider] | Callable[[], type[Provider]]]] = {Menu}

    def __init__(self, desk: Desk, staff: str | None = None) -> None:
        super().__init__()
        desk.never_wait_for_model()
        preferences = read_preferences(desk.settings.home)
        self.session = Session(desk, staff or preferences.staff or login_name(), preferences)
        language = desk.settings.language or preferences.language
        use_language(language if language in STAFF_LANGUAGES else "en")
        self._seen: Hashable = None
        self._opened: Desk | None = None
        self.register_theme(_DARK)
        self.register_theme(_LIGHT)
        chosen = os.environ.get("TEXTUAL_THEME") or preferences.theme
        self.theme = chosen if chosen in self.available_themes else _DARK.name
        # Textual starts with that variable's name, before the theme behind it exists, and so sees no change.
        self.mutate_reactive(App.theme)

    def get_theme_variable_defaults(self) -> dict[str, str]:
        return {"frame": "#808080", "muted": "#808080"}

    def get_default_screen(self) -> Screen[None]:
        return FrontScreen(self.session)

    def on_live_screen_painted(self) -> None:
        self.session.desk.listen(self._announce)
        if not self._opened:  # The first paint of a desk opened later finds these running.
            start(self, partial(self._every, _POLL_SECONDS, self._poll))
            start(self, partial(self._every, _TICK_SECONDS, partial(in_thread, self._tick)))
            start(self, partial(self._every, _SYNC_CHECK_SECONDS, partial(in_thread, self._sync)))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        """The menu's actions are the front screen's. None dims its key under a dialog."""
        return action != "command_palette" or isinstance(self.screen, FrontScreen) or None

    def action_command_palette(self) -> None:
        if not isinstance(self.screen, CommandPalette):
            self.push_screen(CommandPalette(placeholder=tr("Search for commands…"), id="--command-palette"))

    async def action_switch_language(self) -> None:
        if isinstance(front := self.screen_stack[0], FrontScreen):
            following = STAFF_LANGUAGES.index(current_language()) + 1
            use_language(STAFF_LANGUAGES[following % len(STAFF_LANGUAGES)])
            self.session.remember(self, language=current_language())
            await front.retranslate()

    def action_toggle_dark(self) -> None:
        self.theme = (_LIGHT if self.current_theme.dark else _DARK).name
        self.session.remember(self, theme=self.theme)

    async def action_quit(self) -> None:
        # A message that has left the box must reach the desk first.
        with suppress(TimeoutError):
            await asyncio.wait_for(self.session.sending.acquire(), _QUIT_SECONDS)
        self.exit()

    async def _poll(self) -> bool:
        """Once the owner has a house, it takes the sample's place, as soon as no dialog is open."""
        if isinstance(front := self.screen, FrontScreen) and (sample := self.session.desk).is_superseded:
            model = self.session.model or sample.settings.model
            desk = self._opened = await in_thread(lambda: Desk(replace(sample.settings, model=model)))
            desk.never_wait_for_model()
            self.session.desk = desk
            await front.reset()
            front.tell(WORDS["setup"]["switched"].format(house=desk.house.name))
            await in_thread(sample.close)
        try:
            changed = await in_thread(self._has_changed)
        except StorageError as error:
            self._show_outage(error_message(error))
            return False
        return self._show_outage(None) or changed

    def _show_outage(self, outage: str | None) -> bool:
        """Returns whether that is news."""
        if outage == self.session.outage:
            return False
        self.session.outage = outage
        for screen in self.screen_stack:
            if isinstance(screen, FrontScreen):
                screen.draw()
            elif isinstance(screen, Dialog) and screen.is_mounted:
                screen.say_problem(outage or "")
        return True

    def on_unmount(self) -> None:
        if self._opened:
            self._opened.close()

    def _has_changed(self) -> bool:
        """Whether anything has changed, here or in another terminal. Reading the house takes up edits."""
        desk, before = self.session.desk, self._seen
        minute = desk.now().replace(second=0, microsecond=0)  # Ages are shown.
        self._seen = (desk.version(), id(desk.house), desk.house_notice, desk.status(), minute)
        return self._seen != before

    def _announce(self, event: Event) -> None:
        if isinstance(event, HoldLapsed):
            news = WORDS["bookings"]["lapsed"].format(guest=event.guest, request=event.request)
            self.notify(inert(tr(news)), severity="warning", timeout=15, markup=False)

    def _tick(self) -> None:
        if obstacles := self.session.desk.tick():
            raise DeskError(obstacles[0])

    def _sync(self) -> bool:
        return bool(self.session.desk.calendars.sync_due())

    async def _every(self, seconds: float, call: Callable[[], Awaitable[bool | None]]) -> None:
        last_failure = None
        while True:
            try:
                changed, last_failure = await call(), None
            except Exception as error:
                if repr(error) != last_failure and not self.session.outage:
                    self.notify(tr(error_message(error)), severity="error", markup=False)
                changed, last_failure = False, repr(error)
            for screen in self.screen_stack if changed else ():
                if isinstance(screen, DeskScreen):
                    screen.reload()
            await asyncio.sleep(seconds)

    def _handle_exception(self, error: Exception) -> None:
        # Textual would print a traceback with every local in it, guests' words included.
        log_failure(getattr(error, "error", error))
        super()._handle_exception(error)
        self._exit_renderables.clear()


def run(desk: Desk) -> None:
    app = GuesthouseApp(desk)
    app.run()
    if app.return_code:
        raise DeskError(
            "The screen failed, and what was sent is kept. Start it again. "
            f"The details are in {desk.settings.home / 'guesthouse.log'}."
        )
