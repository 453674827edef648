"""What staff have chosen on the screen, kept in the home for its next start."""

import json
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path

from guesthouse.domain.conversation import MAX_NAME
from guesthouse.domain.text import one_line
from guesthouse.files.disk import write_privately

_FILE = "preferences.json"


@dataclass(frozen=True)
class Preferences:
    """Staff's choices, each empty until it is made. A variable or an option overrides it."""

    view: str = ""
    staff: str = ""
    theme: str = ""
    language: str = ""
    model: str = ""


def read_preferences(home: Path) -> Preferences:
    """What cannot be read counts as not chosen: the desk must open all the same."""
    try:
        stored = json.loads((home / _FILE).read_bytes())
    except (OSError, ValueError):
        stored = None
    known = {field.name for field in fields(Preferences)}
    pairs = stored.items() if isinstance(stored, dict) else ()
    return Preferences(**{k: one_line(v, MAX_NAME) for k, v in pairs if k in known and isinstance(v, str)})


def remember(home: Path, **chosen: str) -> None:
    """It reads afresh, so that another terminal's choices are kept."""
    preferences = asdict(replace(read_preferences(home), **chosen))
    write_privately(home / _FILE, json.dumps(preferences, ensure_ascii=False, indent=2).encode())
