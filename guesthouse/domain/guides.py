"""What the owner has written down for guests. Each guide is a specialist."""

from dataclasses import dataclass
from datetime import time

from guesthouse.domain.text import Wording


@dataclass(frozen=True)
class Fact:
    id: str
    """Unique in the house: "transport/airport-taxi"."""
    guide: str
    text: Wording
    asks: tuple[str, ...] = ()
    """Questions that this fact answers, in any language."""
    days: frozenset[int] = frozenset()
    """Weekdays on which it holds, Monday being 0. Empty is every day."""
    hours: tuple[time, time] | None = None
    guests_only: bool = False
    """Told only to a guest with a confirmed booking that has not ended."""
    suits: frozenset[str] = frozenset()
    """Diets that this fact is advice for."""
    contains: frozenset[str] = frozenset()
    """Ingredients that matter to a diet or an allergy."""


@dataclass(frozen=True)
class Guide:
    name: str
    """The file's name, and the route to its specialist."""
    title: Wording
    facts: tuple[Fact, ...]
    phrase: bool = True
    """Whether the chat model words the answers. If not, the facts are quoted as written."""
