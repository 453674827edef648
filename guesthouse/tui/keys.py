"""Every action and its keys. The bindings, the footer, the palette and the help are all made from this.

Letter keys fail on Thai layouts and in Chinese input methods, and some terminals keep the F-keys for
themselves, so each F-key has a ctrl twin and each action a button.
"""

from dataclasses import dataclass

from textual.binding import Binding, BindingType


@dataclass(frozen=True)
class Action:
    name: str
    """The front screen's action."""
    title: str
    does: str
    keys: tuple[str, ...] = ()
    in_footer: bool = False


ACTIONS = (
    Action("help", "Help", "Explain the screen and list the keys", ("f1", "ctrl+o"), True),
    Action("guests", "Guests", "Find a guest, or start a new one", ("f2", "ctrl+g"), True),
    Action("inspect", "Inspect", "Go to History, State and Routing, and back", ("f3", "ctrl+t"), True),
    Action("inbox", "Inbox", "Approve or decline requests; answer tickets", ("f4", "ctrl+r"), True),
    Action("ledger", "Ledger", "Rooms by day, bookings and refunds", ("f5", "ctrl+l"), True),
    Action("fork", "Fork", "Rewind to a checkpoint on a new branch", ("f6", "ctrl+f"), True),
    Action("branches", "Branches", "Switch, rename or compare branches", ("f7", "ctrl+n")),
    Action("copy_reply", "Copy reply", "Copy the last reply to the clipboard", ("f8", "ctrl+y")),
    Action("take_over", "Take over", "Silence the assistant, or hand back to it", ("f9", "ctrl+s")),
    Action("back", "Stop or go back", "Leave the past, or stop the model", ("escape",)),
    Action("app.command_palette", "Menu", "Search every action", ("ctrl+p",), True),
    Action("app.quit", "Quit", "Leave. Nothing that was sent is lost", ("ctrl+q",), True),
    Action("send", "Send", "Send what is in the message box"),
    Action("switch_role", "Write as staff or guest", "Change who the message box speaks for"),
    Action("new_guest", "New guest", "Start a conversation"),
    Action("memory", "Memory", "See and correct the guest's language, diet and allergies"),
    Action("compare", "Compare branches", "Show two side by side from where they part"),
    Action("panel('state')", "State", "Go to what the graph knows"),
    Action("panel('routing')", "Routing", "Go to the routes, facts and costs"),
    Action("panel('history')", "History", "Go to the turns and their checkpoints"),
    Action("raw_state", "Raw state", "Switch State between plain words and JSON"),
    Action("ledger('add')", "Add a booking", "Enter one in the ledger"),
    Action("ledger('payment')", "Record a payment", "Note what a guest has paid"),
    Action("ledger('refund')", "Add a refund", "Note that money is owed back to a guest"),
    Action("ledger('move')", "Move a booking", "Give it another room or other dates"),
    Action("ledger('cancel')", "Cancel a booking", "Free its room, with or without a refund"),
    Action("ledger('link')", "Link a booking", "Let a guest see and change it by chat"),
    Action("ledger('paid')", "Mark a refund paid", "Note that the money has gone back"),
    Action("model", "Model", "Choose among the installed Ollama models"),
    Action("staff_name", "Staff name", "Change the name that decisions are recorded under"),
    Action("theme", "Light or dark", "Switch the theme"),
    Action("hide_hints", "Hide hints", "Stop pointing to the next step"),
)

SEND = Binding("enter", "send", "Send the message", show=False)
NEW_LINE = Binding("ctrl+j", "new_line", "Start a new line in the message", show=False)
RECALL = Binding("up", "recall", "In an empty box, recall the last message", show=False)
PAGE_UP = Binding("pageup", "page(-1)", "Scroll the conversation back", show=False)
PAGE_DOWN = Binding("pagedown", "page(1)", "Scroll the conversation on", show=False)
IN_MESSAGE_BOX = (SEND, NEW_LINE, RECALL, PAGE_UP, PAGE_DOWN)
TAKEN = {key for action in ACTIONS for key in action.keys} | {binding.key for binding in IN_MESSAGE_BOX}

CLOSE = Binding("escape", "close", "Close", show=False)
PREVIOUS = Binding("up", "move(-1)", "Previous", show=False)
NEXT = Binding("down", "move(1)", "Next", show=False)


def key_name(key: str) -> str:
    return {"escape": "Esc", "pageup": "PgUp", "pagedown": "PgDn"}.get(key) or key.title()


def key_for(name: str) -> str:
    return next(key_name(action.keys[0]) for action in ACTIONS if action.name == name)


def front_bindings() -> list[BindingType]:
    """They have priority, because the message box binds several of these keys to editing."""
    return [
        Binding(
            key,
            action.name,
            action.title,
            show=action.in_footer and key == action.keys[0],
            key_display=key.replace("ctrl+", "^").upper(),
            tooltip=action.does,
            priority=True,
        )
        for action in ACTIONS
        for key in action.keys
    ]
