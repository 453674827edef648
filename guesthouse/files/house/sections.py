"""Typed values from an owner's TOML file. Each mistake is noted with its place and its fix."""

import re
import tomllib
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import time
from decimal import Decimal
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Self

from guesthouse.domain.errors import DeskError, FileError
from guesthouse.domain.money import ZERO, parse_amount
from guesthouse.domain.text import LANGUAGES, Wording, clean, one_line
from guesthouse.files.disk import decode, read_bytes
from guesthouse.text.words import table

MEGABYTES = 2
"""The largest file that is read."""
LEAP_YEAR = 2000
"""For a month and day with no year, so that 29 February is one."""
# Web pages and Chinese keyboards give spaces that look ordinary, and that TOML refuses.
_ODD_SPACE = re.compile("[\u00a0\u2007\u202f\u3000]")
_HEADER = re.compile(r"\s*\[\[?\s*([\w.-]+)\s*\]\]?\s*(?:#.*)?")
_HOURS = re.compile(r"(\d\d?)[:.]([0-5]\d)\s*[-–—]\s*(\d\d?)[:.]([0-5]\d)")
# The rest of a line that may hold a calendar's address, which is a secret.
_ADDRESS = re.compile(r"(?:(?<=url)\b|\w*:?//|\S*\.ics|\S*[?&]\w+=).*", re.IGNORECASE)
_POSITION = re.compile(r"(.*) \(at (?:line (\d+), column \d+|end of document)\)", re.DOTALL)


def nearest(word: str, known: Collection[str]) -> str:
    """The fix for a word that is not one of those known."""
    close = get_close_matches(word.lower(), known, n=1)
    return f"Did you mean {close[0]}?" if close else f"Use one of: {', '.join(known)}."


def read_hours(written: str) -> tuple[time, time] | None:
    if match := _HOURS.fullmatch(written):
        opens, closes = (int(match[1]), int(match[2])), (int(match[3]), int(match[4]))
        if opens < (24, 0) and closes <= (24, 0):
            return time(*opens), time(closes[0] % 24, closes[1])
    return None


def open_toml(path: Path, problems: list[str]) -> "Section | None":
    """The top of the file, or None if it cannot be parsed."""
    try:
        text = _ODD_SPACE.sub(" ", decode(read_bytes(path, MEGABYTES), str(path)))
        return Section(tomllib.loads(text, parse_float=Decimal), path, text, problems)
    except FileError as error:
        problems.extend(error.problems)
    except (ValueError, RecursionError) as error:
        problems.append(_syntax_problem(path, text, str(error)))
    return None


def _is_lost(language: str, text: str) -> bool:
    """Saving as ANSI turns a script that the code page lacks into question marks. Guests get English then."""
    return language != "en" and "??" in text and not any(c.isalpha() and not c.isascii() for c in text)


def _syntax_problem(path: Path, text: str, message: str) -> str:
    lines = text.rstrip("\n").split("\n")
    found = _POSITION.fullmatch(message)
    number = min(int(found[2]), len(lines)) if found and found[2] else len(lines)
    line = lines[number - 1]
    fixes = [fix for pattern, fix in table("toml_fixes")["by_message"].items() if re.search(pattern, message)]
    fixes += [fix for pattern, fix in table("toml_fixes")["by_line"].items() if re.search(pattern, line)]
    return f"{path}, line {number}: cannot read `{one_line(_ADDRESS.sub('…', line), 50)}`. {fixes[0]}"


@dataclass(frozen=True)
class Section:
    """One table of a file. A wrong value is noted and a stand-in returned, so one pass finds them all."""

    values: dict[str, Any]
    path: Path
    source: str
    problems: list[str]
    heading: str = ""
    index: int = 0
    """Among the blocks under the same heading."""
    prefix: str = ""
    """The key that holds this table, where it is written inside a block."""

    def complain(self, key: str, problem: str) -> None:
        line = self._line(self.prefix.partition(".")[0] or key)
        place = f"{self.path}, line {line}" if line else str(self.path)
        name = ".".join(part for part in (self.heading, self.prefix, key) if part)
        self.problems.append(one_line(f"{place}: {one_line(name, 60)} {one_line(problem, 300)}"))

    def allow(self, *keys: str) -> Self:
        for key in self.values:
            if key not in keys:
                self.complain(key, f"is not a key that belongs here. {nearest(key, keys)}")
        return self

    def text(self, key: str, example: str, default: str | None = None) -> str:
        value = self.values.get(key, default)
        if type(value) in (str, int) and (text := one_line(str(value))):
            return text
        self.expected(key, "text in quotes", f'"{example}"')
        return ""

    def whole(self, key: str, least: int, most: int, default: int | None = None) -> int:
        value = self.values.get(key, default)
        if isinstance(value, str) and re.fullmatch(r"\d{1,9}", value):
            value = int(value)
        if type(value) is int and least <= value <= most:
            return value
        self.expected(key, f"a whole number from {least} to {most}", str(default or least))
        return least

    def flag(self, key: str, default: bool) -> bool:
        value = self.values.get(key, default)
        if isinstance(value, bool):
            return value
        self.expected(key, "true or false, without quotes", "true")
        return default

    def amount(self, key: str, default: Decimal | None = None) -> Decimal:
        value = self.values.get(key, default)
        # The exponent is checked first: spelling out 1e999999999 would fill the memory.
        if isinstance(value, str | int) or (isinstance(value, Decimal) and abs(value.adjusted()) < 20):
            with suppress(DeskError):
                return parse_amount(value)
        self.expected(key, "an amount of 0 or more, with two decimals at most", "1600")
        return ZERO

    def texts(self, key: str, example: str, *, required: bool = False) -> tuple[str, ...]:
        value = self.values.get(key, [])
        items = value if isinstance(value, list) else [value]
        texts = tuple(one_line(str(item)) if type(item) in (str, int) else "" for item in items)
        if all(texts) and (texts or not required):
            return texts
        self.expected(key, "a list of texts in quotes", example)
        return ()

    def hours(self, key: str) -> tuple[time, time] | None:
        if key not in self.values:
            return None
        if hours := read_hours(one_line(str(self.values[key]))):
            return hours
        self.expected(key, "two times on the 24-hour clock", '"16:00-22:00"')
        return None

    def sentences(self) -> dict[str, str]:
        """What this table says under en, th and zh."""
        texts = {}
        for language in LANGUAGES:
            if not isinstance(written := self.values.get(language, ""), str):
                self.expected(language, "text in quotes", '"..."')
            elif (text := clean(written)) and not _is_lost(language, text):
                texts[language] = text
        return texts

    def wording(self, key: str, default: str) -> Wording:
        if not isinstance(self.values.get(key), dict):
            return {"en": self.text(key, default, default or "?")}
        sentences = self.table(key).allow(*LANGUAGES).sentences()
        return {language: one_line(text) for language, text in sentences.items()} or {"en": default}

    def table(self, key: str) -> "Section":
        values = self.values.get(key, {})
        if not isinstance(values, dict):
            self.expected(key, "a table", "{ name = value }")
            values = {}
        heading = ".".join(part for part in (self.heading, self.prefix, key) if part)
        if self.index or not self._line_of_heading(heading):
            return replace(self, values=values, prefix=f"{self.prefix}.{key}".lstrip("."))
        return replace(self, values=values, heading=heading, prefix="")

    def blocks(self, key: str) -> list["Section"]:
        blocks = self.values.get(key, [])
        if not isinstance(blocks, list) or not all(isinstance(block, dict) for block in blocks):
            self.complain(key, f"must be blocks. Start each with [[{key}]], in double brackets.")
            return []
        return [replace(self, values=block, heading=key, index=index) for index, block in enumerate(blocks)]

    def expected(self, key: str, what: str, example: str) -> None:
        if key in self.values:
            self.complain(key, f"must be {what}. Write it like {key} = {example}.")
        elif not get_close_matches(key, [written.lower() for written in self.values], cutoff=0.75):
            # A misspelt key has been reported already, with this one as its fix.
            self.complain(key, f"is missing. Add a line like {key} = {example}.")

    def _line_of_heading(self, heading: str, index: int = 0) -> int:
        lines = enumerate(self.source.split("\n"), 1)
        starts = [n for n, line in lines if (match := _HEADER.fullmatch(line)) and match[1] == heading]
        return starts[index] if index < len(starts) else 0

    def _line(self, key: str) -> int:
        """Where the key is written, else where its block starts. tomllib keeps no positions."""
        start = self._line_of_heading(self.heading, self.index) if self.heading else 0
        for number, line in enumerate(self.source.split("\n")[start:], start + 1):
            if _HEADER.fullmatch(line):
                break
            if line.partition("=")[0].strip(" \t\"'") == key:
                return number
        return start or self._line_of_heading(key)
