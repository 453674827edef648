"""The menu. It finds an action by its name on the screen, or by the English one that the manual uses."""

from collections.abc import Callable
from functools import partial

from textual.command import DiscoveryHit, Hit, Hits, Provider

from guesthouse.tui.keys import ACTIONS, Action, key_name
from guesthouse.tui.language import tr
from guesthouse.tui.text import MUTED, text

LISTED = [action for action in ACTIONS if action.name != "app.command_palette"]


class Menu(Provider):
    async def discover(self) -> Hits:
        for action in sorted(LISTED, key=lambda action: tr(action.title)):
            yield DiscoveryHit(tr(action.title), self._run(action), help=_help(action))

    async def search(self, query: str) -> Hits:
        matcher = self.matcher(query)
        hits = [
            Hit(score, matcher.highlight(tr(action.title)), self._run(action), help=_help(action))
            for action in LISTED
            if (score := max(matcher.match(tr(action.title)), matcher.match(action.title)))
        ]
        # Textual's own line for an empty list is always in English.
        for hit in hits or [Hit(0, text((tr("No matches found"), MUTED)), lambda: None)]:
            yield hit

    def _run(self, action: Action) -> Callable[[], object]:
        return partial(self.screen.run_action, action.name)


def _help(action: Action) -> str:
    keys = f" ({', '.join(map(key_name, action.keys))})" if action.keys else ""
    return tr(action.does) + keys
