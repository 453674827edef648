"""Writing to a guest in their own language: ready-made replies, and a warning about any other."""

from guesthouse.desk.home import Home
from guesthouse.domain.conversation import MAX_MESSAGE, Guest
from guesthouse.domain.text import LANGUAGES
from guesthouse.text.words import data_file

_MESSAGES_READ = 30


def ready_replies(home: Home, guest: Guest) -> dict[str, str]:
    """By name, in the language that the desk answers this guest in."""
    return dict(data_file(f"phrases/{_answered_in(home, guest)}")["ready"])


def language_warning(home: Home, guest: Guest, answer: str) -> str | None:
    """None where the guest has used the answer's language, or either side shows none."""
    from guesthouse.text.languages import detect_language

    messages = home.threads.messages.at(home.branch(guest).tip, _MESSAGES_READ)
    theirs = [message for message in messages if message.role == "guest"]
    used = [language for message in theirs if (language := detect_language(message.text))]
    written = detect_language(answer[:MAX_MESSAGE])
    if not used or written is None or written in used:
        return None
    # They asked for that language, or a model translates the desk's English for them.
    understood = used[-1] in LANGUAGES or written != "en" or theirs[-1].english
    if written == _answered_in(home, guest) and understood:
        return None
    words = data_file("staff")["languages"]
    return str(words["warning"].format(guest=guest.name, used=words[used[-1]], written=words[written]))


def _answered_in(home: Home, guest: Guest) -> str:
    """Read from the last turn, since the guest's profile would need LangGraph."""
    turns = home.threads.history.turns_back(home.branch(guest).tip, 1)
    return str(home.threads.history.result(turns[0].id).get("language", "en")) if turns else "en"
