"""An owner's TOML files: typed values, with each mistake's place and fix, and the guides made of them."""

import re
import tomllib
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import time
from decimal import Decimal
from difflib import get_close_matches
from hashlib import sha256
from pathlib import Path
from typing import Any, Self
from zlib import crc32

from guesthouse.domain.errors import DeskError, FileError
from guesthouse.domain.house import BUILT_IN_ROUTES, SERVICES, Fact, Guide
from guesthouse.domain.money import ZERO, parse_amount
from guesthouse.domain.text import LANGUAGES, Wording, clean, one_line
from guesthouse.files.disk import decode, make_private_folder, read_bytes, refuse_if_any, write_privately
from guesthouse.text.words import key_of, table

_MEGABYTES = 2
# Web pages and Chinese keyboards give spaces that look ordinary, and that TOML refuses.
_ODD_SPACE = re.compile("[\u00a0\u2007\u202f\u3000]")
_HEADER = re.compile(r"\s*\[\[?\s*([\w.-]+)\s*\]\]?\s*(?:#.*)?")
_POSITION = re.compile(r"(.*) \(at (?:line (\d+), column \d+|end of document)\)", re.DOTALL)
GUIDES = "guides"
_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_HOURS = re.compile(r"(\d\d?)[:.]([0-5]\d)\s*[-–—]\s*(\d\d?)[:.]([0-5]\d)")
_SERVICE = re.compile(r"\{(" + "|".join(SERVICES) + r")\}")


def nearest(word: str, known: Collection[str]) -> str:
    """The fix for a word that is not one of those known."""
    close = get_close_matches(word.lower(), known, n=1)
    return f"Did you mean {close[0]}?" if close else f"Use one of: {', '.join(known)}."


def open_toml(path: Path, problems: list[str]) -> "Section | None":
    """The top of the file, or None if it cannot be parsed."""
    try:
        text = _ODD_SPACE.sub(" ", decode(read_bytes(path, _MEGABYTES), str(path)))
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
    return f"{path}, line {number}: cannot read `{one_line(line, 50)}`. {fixes[0]}"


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
        line = self._line(self.prefix or key)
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
        if self.heading or not self._line_of_heading(key):
            return replace(self, values=values, prefix=key)
        return replace(self, values=values, heading=key)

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


def guide_name(stem: str) -> str:
    """The route that a file of this name adds: "Day Trips" is day-trips."""
    return "-".join(one_line(stem).lower().split())


def guide_files(folder: Path) -> list[Path]:
    """Editors and macOS leave hidden copies beside a file. Those are not guides."""
    files = (path for path in folder.glob("*") if path.name.lower().endswith((".toml", ".toml.txt")))
    return sorted(path for path in files if not path.name.startswith((".", "~")))


def read_guides(folder: Path, prices: Mapping[str, str], problems: list[str]) -> dict[str, Guide]:
    """The folder's guides by name. `prices` has the formatted price of each service on offer."""
    guides: dict[str, Guide] = {}
    for path in guide_files(folder):
        name = guide_name(path.stem)
        if path.suffix.lower() == ".txt":
            problems.append(f"{path}: Notepad added .txt to its name. Rename it to {path.stem}.")
        elif name in BUILT_IN_ROUTES:
            problems.append(f"{path}: {name} is one of the desk's own routes. Rename it to {name}-info.toml.")
        elif name in guides:
            problems.append(f"{path}: another file is also the guide {name}. Rename one, or join them.")
        elif top := open_toml(path, problems):
            guides[name] = _guide(name, top, prices)
    return guides


def _guide(name: str, top: Section, prices: Mapping[str, str]) -> Guide:
    top.allow("title", "phrase", "facts")
    title, phrase = top.wording("title", name.replace("-", " ").capitalize()), top.flag("phrase", True)
    facts: dict[str, Fact] = {}
    for block in top.blocks("facts"):
        fact = _fact(name, block)
        if fact.id in facts and "id" in block.values:
            block.complain("id", "is also the id of an earlier fact. Change one, or remove the line.")
        facts[fact.id] = fact
    priced = (_priced(fact, prices) for fact in facts.values())
    return Guide(name, title, tuple(fact for fact in priced if fact), phrase)


def _fact(guide: str, block: Section) -> Fact:
    block.allow("id", *LANGUAGES, "asks", "days", "hours", "guests_only", "suits", "contains")
    text = block.sentences()
    if not text:
        block.complain("", 'has a block that says nothing. Add en = "...", th = "..." or zh = "...".')
    digest = f"{crc32(repr(block.values).encode()):08x}"  # An id that stays when facts are added above.
    return Fact(
        id=f"{guide}/{block.text('id', 'sunday-market', digest)}",
        guide=guide,
        text=text,
        asks=block.texts("asks", '["Where can I park?"]'),
        days=_days(block),
        hours=_hours(block),
        guests_only=block.flag("guests_only", False),
        suits=frozenset(diet.lower() for diet in block.texts("suits", '["vegan"]')),
        contains=frozenset(food.lower() for food in block.texts("contains", '["pork"]')),
    )


def _priced(fact: Fact, prices: Mapping[str, str]) -> Fact | None:
    if any(service not in prices for text in fact.text.values() for service in _SERVICE.findall(text)):
        return None
    text = {language: _SERVICE.sub(lambda m: prices[m[1]], text) for language, text in fact.text.items()}
    return replace(fact, text=text)


def _days(block: Section) -> frozenset[int]:
    days = set()
    for day in block.texts("days", '["sat", "sun"]'):
        found = {n for n, name in enumerate(_DAYS) if len(day) >= 3 and name.startswith(day.lower())}
        if not found:
            block.complain("days", f'has "{day}". List each day, from: {", ".join(d[:3] for d in _DAYS)}.')
        days |= found
    return frozenset(days)


def _hours(block: Section) -> tuple[time, time] | None:
    if "hours" not in block.values:
        return None
    if match := _HOURS.fullmatch(one_line(str(block.values["hours"]))):
        opens, closes = (int(match[1]), int(match[2])), (int(match[3]), int(match[4]))
        if opens < (24, 0) and closes <= (24, 0):
            return time(*opens), time(closes[0] % 24, closes[1])
    block.expected("hours", "two times on the 24-hour clock", '"16:00-22:00"')
    return None


_LONGEST_QUESTION, _LONGEST_ANSWER = 500, 4000
_NEW_GUIDE = "# Answers that staff have saved. Edit them, or add facts of your own.\n"
# Anything that leaves the folder, hides the file, or that Windows refuses as a name.
_UNFIT_NAME = re.compile(r'^$|^[.~]|[<>:"/\\|?*.]|.{51}|^(con|prn|aux|nul|com\d|lpt\d)$')


def teach(folder: Path, guide: str, question: str, answer: str, language: str) -> str:
    """Adds a fact to folder/guides/<guide>.toml and returns its id. The same question replaces its answer."""
    from filelock import FileLock

    name, question, answer = guide_name(guide), one_line(question, _LONGEST_QUESTION), clean(answer)
    if not question or not answer:
        raise DeskError("There is nothing to save. Give both a question and its answer.")
    if len(answer) > _LONGEST_ANSWER:
        raise DeskError(f"The answer is over {_LONGEST_ANSWER:,} characters. Shorten it.")
    guides = folder / GUIDES
    path = next((p for p in guide_files(guides) if guide_name(p.stem) == name), None)
    if name in BUILT_IN_ROUTES or (not path and _UNFIT_NAME.search(name)):
        raise DeskError(
            f'"{one_line(guide, 60)}" cannot be the name of a guide. Use a plain word, like house.'
        )
    # A link is followed, so that a guide kept in a shared folder stays there.
    path = (path or guides / f"{name}.toml").resolve()
    key = "taught-" + sha256((key_of(question) or question).encode()).hexdigest()[:8]
    fact = {"id": key, language if language in LANGUAGES else "en": answer}
    try:
        make_private_folder(guides)
        with FileLock(guides / ".lock", timeout=10, mode=0o600):
            write_privately(path, _with_fact(path, fact, question).encode())
    except OSError:
        raise DeskError(f"{guides} cannot be written to. Check its permissions, then try again.") from None
    return f"{name}/{key}"


def _with_fact(path: Path, fact: dict[str, str], question: str) -> str:
    import tomlkit
    from tomlkit.items import AoT

    text = _current_text(path)
    document = tomlkit.parse(text)
    facts = document.get("facts")
    if earlier := next((each for each in facts or () if each.get("id") == fact["id"]), None):
        # Its translations would go on giving the old answer.
        for language in set(LANGUAGES) & set(earlier) - set(fact):
            del earlier[language]
        earlier.update(fact)
    elif facts is None or isinstance(facts, AoT):
        return text.rstrip("\n") + "\n\n" + tomlkit.dumps({"facts": [{**fact, "asks": [question]}]})
    else:
        facts.append({**fact, "asks": [question]})
    return tomlkit.dumps(document)


def _current_text(path: Path) -> str:
    if not path.exists():
        return _NEW_GUIDE
    problems: list[str] = []
    if top := open_toml(path, problems):
        top.blocks("facts")
    refuse_if_any(problems)
    assert top
    return top.source
