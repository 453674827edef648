"""What a few symbols say together, and the patterns that find it. No calendar is consulted yet.

A pattern is a regular expression over symbols instead of characters: "the? {day:D} th". A lower-case word
is one symbol, and so is a regular expression in backticks. An upper-case word is a class from
data/words/grammar.toml. `{name:...}` captures, and spaces mean nothing.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache, partial
from typing import Literal

from guesthouse.text.words import table

Problem = Literal["past", "impossible", "contradictory", "vague"]
Who = Literal["everyone", "people", "adults", "children", "companions", "extra", "aged", "ages"]
"""Children given by age are "aged" ("a 4 year old"), or "ages" if named elsewhere ("aged 4 and 7")."""


class UnclearError(Exception):
    """The message cannot be taken at its word, and the guest must be asked."""

    def __init__(self, problem: Problem) -> None:
        self.problem: Problem = problem


@dataclass(frozen=True)
class Day:
    """A day as it was written. What was left unsaid is None."""

    day: int | None = None
    month: int | None = None
    year: int | None = None
    months_ahead: int | None = None
    years_ahead: int | None = None
    days_ahead: int | None = None
    weekday: int | None = None
    weeks_ahead: int | None = None
    """In calendar weeks, which start on Monday. Beside a month, 0 is its first such day and -1 its last."""
    plus: int = 0
    """Days to add: 7 in "a week on Friday"."""
    weekend: bool = False
    night: bool = False
    """It names a night to sleep, as "tonight" does."""


@dataclass(frozen=True)
class Length:
    nights: int
    in_days: bool = False
    """Guests who count days may be counting the day that they leave."""
    extra: bool = False
    """It is added to the known length."""
    from_today: bool = False
    """As in "the next three nights"."""


@dataclass(frozen=True)
class Offset:
    """ "Two days later" is 2, and "a day earlier" is -1."""

    days: int


@dataclass(frozen=True)
class People:
    count: int | None
    """None for "the kids"."""
    who: Who
    ages: tuple[int, ...] = field(default=(), compare=False)


@dataclass(frozen=True)
class Rooms:
    count: int


@dataclass(frozen=True)
class Sum:
    value: Decimal
    currency: str | None


@dataclass(frozen=True)
class Unresolved:
    """Something was said about a field that gives it no value: "next month", "two or three nights"."""

    field: Literal["dates", "nights", "guests"]
    problem: Problem = "vague"
    within: Day | None = None
    """The week, month or year that was named, which a day elsewhere in the message may lack."""


Entity = Day | Length | Offset | People | Rooms | Sum | Unresolved
Item = Entity | str
"""An entity, or a symbol that no entity took."""

RANGE = ("to", "dash", "until")
"""The symbols that join a range's two ends."""
_SMALL_WORDS = frozenset({"the", "a", "on", "for", "is", "of", "my", "date", "following", "in", "at", "only"})


def item_at(items: Sequence[Item], at: int) -> Item:
    """The message's edge is a "stop"."""
    return items[at] if 0 <= at < len(items) else "stop"


def beside(items: Sequence[Item], at: int, step: Literal[-1, 1]) -> Item:
    """What comes before or after an item, past any small words."""
    at += step
    while item_at(items, at) in _SMALL_WORDS:
        at += step
    return item_at(items, at)


@dataclass(frozen=True)
class Captures:
    """The captures of one match."""

    match: re.Match[str]

    def symbols(self, name: str) -> list[str]:
        return re.findall("<(.*?)>", self.match.groupdict().get(name) or "")

    def all_symbols(self) -> list[Item]:
        return re.findall("<(.*?)>", self.match[0])

    def has(self, *symbols: str) -> bool:
        return any(f"<{symbol}>" in self.match[0] for symbol in symbols)

    def number(self, name: str) -> int | None:
        """The number in a capture: 14 in "14", 3 in "month3"."""
        digits = re.search(r"-?\d+", self.match.groupdict().get(name) or "")
        return int(digits[0]) if digits else None

    def numbers(self, name: str) -> list[int]:
        return [int(symbol) for symbol in self.symbols(name) if symbol.isdigit()]

    def count(self, name: str = "n") -> int:
        """Without a number, as in "a night" and "another night", the count is one."""
        number = self.number(name)
        return 1 if number is None else number


Built = Item | list[Item]
Rule = tuple[str, Built | Callable[[Captures], Built]]
"""A pattern, and what takes the place of each match."""
IGNORE = "other"
"""For a rule that only keeps its symbols from later rules."""


def _regex(pattern: str) -> str:
    def translate(part: re.Match[str]) -> str:
        if part["capture"]:
            return f"(?P<{part['capture']}>"
        if (word := part["word"]) and word.isupper():
            return f"(?:{_regex(table('grammar')['classes'][word])})"
        if symbol := word or part["quoted"]:
            return f"(?:<(?:{symbol})>)"
        return ")" if part[0] == "}" else ""

    return re.sub(r"`(?P<quoted>.*?)`|\{(?P<capture>\w+):|(?P<word>\w+)|\}|\s+", translate, pattern)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(_regex(pattern))


def apply_rules(rules: Sequence[Rule], symbols: Sequence[str]) -> list[Item]:
    """Each rule in turn replaces what it matches, so an earlier rule has first claim on a symbol."""
    entities: list[Item] = []

    def written(item: Item) -> str:
        if isinstance(item, str):
            return f"<{item}>"
        entities.append(item)
        return f"<@{len(entities) - 1}>"

    def replacement(build: Built | Callable[[Captures], Built], match: re.Match[str]) -> str:
        built = build(Captures(match)) if callable(build) else build
        return "".join(map(written, built if isinstance(built, list) else [built]))

    line = "".join(map(written, symbols))
    for pattern, build in rules:
        line = _compiled(pattern).sub(partial(replacement, build), line)
    return [entities[int(s[1:])] if s[0] == "@" else s for s in re.findall("<(.*?)>", line)]
