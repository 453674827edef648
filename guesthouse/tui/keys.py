"""Every action and its keys. The bindings, the footer, the palette and the help are all made from this.

Letter keys fail on Thai layouts and in Chinese input methods, and some terminals keep the F-keys for
themselves, so each F-key has a ctrl twin and each action a button.
"""

from dataclasses import dataclass, replace

from textual.binding import ActiveBinding, Binding, BindingType

from guesthouse.tui.language import tr
from guesthouse.tui.text import WORDS


@dataclass(frozen=True)
class Action:
    name: str
    """The front screen's action."""
    title: str
    does: str
    keys: tuple[str, ...]


# The footer shows an action's first key. Any other action in data/screen/en.toml is only in the menu.
_KEYS = {
    "open('help')": ("f1", "ctrl+o"),
    "open('guests')": ("f2", "ctrl+g"),
    "inspect": ("f3", "ctrl+t"),
    "open('inbox')": ("f4", "ctrl+r"),
    "open('ledger')": ("f5", "ctrl+l"),
    "guest('fork')": ("f6", "ctrl+f"),
    "guest('correct')": ("ctrl+x", "shift+f6"),
    "guest('branches')": ("f7", "ctrl+n"),
    "copy_reply": ("f8", "ctrl+y"),
    "take_over": ("f9", "ctrl+s"),
    "review('release')": ("f10", "ctrl+k"),
    "review('edit')": ("f11", "ctrl+e"),
    "review('drop')": ("f12", "ctrl+d"),
    "switch_view": ("ctrl+a", "shift+f4"),
    "back": ("escape",),
    "app.command_palette": ("ctrl+p",),
    "app.quit": ("ctrl+q",),
}
_IN_FOOTER = (
    "open('help')",
    "open('guests')",
    "inspect",
    "open('inbox')",
    "open('ledger')",
    "guest('fork')",
    "app.command_palette",
    "app.quit",
)
ACTIONS = [Action(name, title, does, _KEYS.get(name, ())) for name, (title, does) in WORDS["actions"].items()]

SEND = Binding("enter", "screen.send", "Send the message", show=False)
NEW_LINE = Binding("ctrl+j", "new_line", "Start a new line in the message", show=False)
RECALL = Binding("up", "recall", "In an empty box, recall the last message", show=False)
PAGE_UP = Binding("pageup", "screen.page(-1)", "Scroll the conversation back", show=False)
PAGE_DOWN = Binding("pagedown", "screen.page(1)", "Scroll the conversation on", show=False)
IN_MESSAGE_BOX = (SEND, NEW_LINE, RECALL, PAGE_UP, PAGE_DOWN)
TAKEN = {key for keys in _KEYS.values() for key in keys} | {binding.key for binding in IN_MESSAGE_BOX}

CLOSE = Binding("escape", "close", "Close", show=False)
COPY = Binding(",".join(_KEYS["copy_reply"]), "copy", "Copy reply", show=False, priority=True)
PREVIOUS = Binding("up", "move(-1)", "Previous", show=False)
NEXT = Binding("down", "move(1)", "Next", show=False)


def key_name(key: str) -> str:
    return {"escape": "Esc", "pageup": "PgUp", "pagedown": "PgDn"}.get(key) or key.title()


def key_for(action: str) -> str:
    return key_name(_KEYS[action][0])


def translated(active: ActiveBinding) -> ActiveBinding:
    binding = active.binding
    return active._replace(
        binding=replace(binding, description=tr(binding.description), tooltip=tr(binding.tooltip))
    )


def front_bindings() -> list[BindingType]:
    """They have priority, because the message box binds several of these keys to editing."""
    return [
        Binding(
            key,
            action.name,
            action.title,
            show=action.name in _IN_FOOTER and key == action.keys[0],
            key_display=key.replace("ctrl+", "^").upper(),
            tooltip=action.does,
            priority=True,
        )
        for action in ACTIONS
        for key in action.keys
    ]
