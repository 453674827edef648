"""The guides: one TOML file of facts each, read from a folder and added to by staff."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from zlib import crc32

from guesthouse.domain.errors import DeskError
from guesthouse.domain.house import BUILT_IN_ROUTES, SERVICES, Fact, Guide, House
from guesthouse.domain.text import LANGUAGES, clean, one_line
from guesthouse.files.disk import make_private_folder, refuse_if_any, write_privately
from guesthouse.files.house.sections import Section, open_toml
from guesthouse.text.words import key_of

GUIDES = "guides"
LEARNT = "learnt-"
"""How the id of a fact from a manual starts."""
_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_SERVICE = re.compile(r"\{([\w-]+)\}")


def guide_name(stem: str) -> str:
    """The route that a file of this name adds: "Day Trips" is day-trips."""
    return "-".join(one_line(stem).lower().split())


def guide_files(folder: Path) -> list[Path]:
    """Editors and macOS leave hidden copies beside a file. Those are not guides."""
    files = (path for path in folder.glob("*") if path.name.lower().endswith((".toml", ".toml.txt")))
    return sorted(path for path in files if not path.name.startswith((".", "~")))


def service_prices(house: House) -> dict[str, str]:
    return {key: house.money(service.price) for key, service in house.services.items()}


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
    top.allow("title", "phrase", "dropped", "facts")
    title, phrase = top.wording("title", name.replace("-", " ").capitalize()), top.flag("phrase", True)
    facts: dict[str, Fact] = {}
    for block in top.blocks("facts"):
        fact = read_fact(name, block)
        if fact.id in facts and "id" in block.values:
            block.complain("id", "is also the id of an earlier fact. Change one, or remove the line.")
        facts[fact.id] = fact
    priced = (_priced(fact, prices) for fact in facts.values())
    return Guide(name, title, tuple(fact for fact in priced if fact), phrase)


def read_fact(guide: str, block: Section) -> Fact:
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
        hours=block.hours("hours"),
        guests_only=block.flag("guests_only", False),
        suits=frozenset(diet.lower() for diet in block.texts("suits", '["vegan"]')),
        contains=frozenset(food.lower() for food in block.texts("contains", '["pork"]')),
    )


def _priced(fact: Fact, prices: Mapping[str, str]) -> Fact | None:
    named = {service for text in fact.text.values() for service in _SERVICE.findall(text)}
    if named & (set(SERVICES) - set(prices)):
        return None
    text = {code: _SERVICE.sub(lambda m: prices.get(m[1], m[0]), text) for code, text in fact.text.items()}
    return replace(fact, text=text)


def _days(block: Section) -> frozenset[int]:
    days = set()
    for day in block.texts("days", '["sat", "sun"]'):
        found = {n for n, name in enumerate(_DAYS) if len(day) >= 3 and name.startswith(day.lower())}
        if not found:
            block.complain("days", f'has "{day}". List each day, from: {", ".join(d[:3] for d in _DAYS)}.')
        days |= found
    return frozenset(days)


LONGEST_QUESTION, LONGEST_ANSWER = 500, 4000
_NEW_GUIDE = "# Answers that staff have saved. Edit them, or add facts of your own.\n"
# Anything that leaves the folder, hides the file, or that Windows refuses as a name.
_UNFIT_NAME = re.compile(r'^$|^[.~]|[<>:"/\\|?*.]|.{51}|^(con|prn|aux|nul|com\d|lpt\d)$')


def teach(folder: Path, guide: str, question: str, answer: str, language: str) -> str:
    """Adds a fact to folder/guides/<guide>.toml and returns its id. The same question replaces its answer."""
    name, question, answer = guide_name(guide), one_line(question, LONGEST_QUESTION), clean(answer)
    if not question or not answer:
        raise DeskError("There is nothing to save. Give both a question and its answer.")
    if len(answer) > LONGEST_ANSWER:
        raise DeskError(f"The answer is over {LONGEST_ANSWER:,} characters. Shorten it.")
    path = guide_path(folder / GUIDES, guide)
    key = "taught-" + sha256((key_of(question) or question).encode()).hexdigest()[:8]
    fact = {"id": key, language if language in LANGUAGES else "en": answer}
    with locked(folder / GUIDES):
        write_privately(path, _with_fact(path, fact, question).encode())
    return f"{name}/{key}"


def guide_path(guides: Path, guide: str) -> Path:
    """Where that guide is, or would be."""
    name = guide_name(guide)
    path = next((p for p in guide_files(guides) if guide_name(p.stem) == name), None)
    if name in BUILT_IN_ROUTES or (not path and _UNFIT_NAME.search(name)):
        raise DeskError(
            f'"{one_line(guide, 60)}" cannot be the name of a guide. Use a plain word, like house.'
        )
    # A link is followed, so that a guide kept in a shared folder stays there.
    return (path or guides / f"{name}.toml").resolve()


@contextmanager
def locked(guides: Path) -> Iterator[None]:
    """No other terminal changes a guide meanwhile."""
    from filelock import FileLock

    try:
        make_private_folder(guides)
        with FileLock(guides / ".lock", timeout=10, mode=0o600):
            yield
    except OSError:
        raise DeskError(f"{guides} cannot be written to. Check its permissions, then try again.") from None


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
