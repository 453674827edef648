"""Regular expressions over symbols instead of characters.

A pattern is a regular expression in which each lower-case word is one symbol and each upper-case word
is one of CLASSES. `{name:...}` captures, and spaces mean nothing: "the? {day:D} th".
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache

from guesthouse.text.grammar.items import Item

CLASSES = {
    "D": r"<\d\d?>",
    "N": r"<\d{1,4}>",
    "COUNT": r"<(?:\d{1,4}|a)>",
    "NUMBER": r"<\d+(?:\.\d+)?>",
    "DOTTED": r"<\d\d?\.\d\d?>",
    "SLASHED": r"<\d+/[\d/]+>",
    "YEAR": r"<(?:199\d|20[1-9]\d|25[5-9]\d)>",
    "BUDDHIST": r"<[6-9]\d>",
    "MONTH": r"(?:<maybe>)?<month\d+>",
    "WEEKDAY": r"(?:<maybe>)?<weekday\d>",
    "TODAY": r"<today-?\d>",
    "BYGONE": r"<today-\d>",
    "SIGN": r"<sign:\w+>",
    "CURRENCY": r"<(?:sign|money):\w*>",
    "HUNDREDS": r"<\d00>",
    "TO": r"<(?:to|until|dash)>",
    "TH": r"<n?th>",
    "SPAN": r"<(?:night|day|week)>",
    "WHO": r"<(?:people|adult|child|children|companions?|couple|of_us)>",
    "UNIT": r"<(?:night|day|week|people|adult|child|children|companions?|couple|of_us|big|more|room|kind)>",
    "START": "^",
    "END": "$",
}


@dataclass(frozen=True)
class Captures:
    """The captures of one match."""

    match: re.Match[str]

    def symbols(self, name: str) -> list[str]:
        return re.findall("<(.*?)>", self.match.groupdict().get(name) or "")

    def all_symbols(self) -> list[Item]:
        return re.findall("<(.*?)>", self.match[0])

    def has(self, symbol: str) -> bool:
        return f"<{symbol}>" in self.match[0]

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

    def decimal(self, name: str) -> Decimal:
        return Decimal(self.symbols(name)[0])


Rule = tuple[str, Callable[[Captures], Item | list[Item]]]


def ignore(_: Captures) -> Item:
    """For a rule that only keeps its symbols from later rules."""
    return "other"


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    def translate(part: re.Match[str]) -> str:
        if part["capture"]:
            return f"(?P<{part['capture']}>"
        if word := part["word"]:
            return f"(?:{CLASSES[word]})" if word.isupper() else f"(?:<{word}>)"
        return ")" if part[0] == "}" else ""

    return re.compile(re.sub(r"\{(?P<capture>\w+):|(?P<word>\w+)|\}|\s+", translate, pattern))


def apply_rules(rules: Sequence[Rule], symbols: Sequence[str]) -> list[Item]:
    """Each rule in turn replaces what it matches, so an earlier rule has first claim on a symbol."""
    entities: list[Item] = []

    def written(item: Item) -> str:
        if isinstance(item, str):
            return f"<{item}>"
        entities.append(item)
        return f"<@{len(entities) - 1}>"

    line = "".join(map(written, symbols))
    for pattern, build in rules:

        def replace(match: re.Match[str], build: Callable[[Captures], Item | list[Item]] = build) -> str:
            built = build(Captures(match))
            return "".join(map(written, built if isinstance(built, list) else [built]))

        line = _compiled(pattern).sub(replace, line)
    return [entities[int(s[1:])] if s[0] == "@" else s for s in re.findall("<(.*?)>", line)]
