"""Adding a message to the transcript, and to the state's short window on it."""

from guesthouse.domain.conversation import Role
from guesthouse.domain.text import one_line
from guesthouse.graph.context import Context
from guesthouse.graph.state import State, Update

_WINDOW = 4
_SHOWN = 160


def said(
    state: State, context: Context, role: Role, text: str, by: str | None = None, english: str | None = None
) -> Update:
    message = context.threads.messages.add(
        context.guest.id, state.get("last_message"), role, text, by, english
    )
    window = [*state.get("messages", []), {"role": role, "text": shortened(english or text)}]
    return {"last_message": message, "messages": window[-_WINDOW:]}


def shortened(text: str) -> str:
    return one_line(text, _SHOWN)
