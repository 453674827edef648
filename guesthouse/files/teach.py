"""Saves an answer from staff into a guide, so that the next guest gets it."""

import re
from hashlib import sha256
from pathlib import Path

from guesthouse.domain.errors import DeskError
from guesthouse.domain.house import BUILT_IN_ROUTES
from guesthouse.domain.text import LANGUAGES, clean, one_line
from guesthouse.files.guides import guide_files, guide_name
from guesthouse.files.home import make_private_folder, write_privately
from guesthouse.files.house import GUIDES
from guesthouse.files.reading import refuse_if_any
from guesthouse.files.sections import open_toml
from guesthouse.files.words import fold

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
    key = "taught-" + sha256((fold(question) or question).encode()).hexdigest()[:8]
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
