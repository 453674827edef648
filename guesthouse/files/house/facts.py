"""A guide's facts as they are written in its file, and changing them. The owner's comments stay."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from guesthouse.domain.errors import DeskError
from guesthouse.domain.house import Fact
from guesthouse.domain.text import LANGUAGES
from guesthouse.files.disk import refuse_if_any, write_privately
from guesthouse.files.house.guides import guide_files, guide_name, guide_path, locked, read_fact
from guesthouse.files.house.sections import MEGABYTES, open_toml

_NEW_GUIDE = "# Facts from your manual, and those that you added. Guests are told them.\n"


class GuideFile:
    """A guide's file, open for editing. A price is still a placeholder here, such as `{pickup}`."""

    def __init__(self, path: Path, name: str) -> None:
        self.path, self.name = path, name
        self._source, self.facts = _NEW_GUIDE, list[Fact]()
        self.dropped: tuple[str, ...] = ()
        """The ids of a manual's facts that the owner does not want back."""
        if path.exists():
            problems: list[str] = []
            if top := open_toml(path, problems):
                self._source, self.dropped = top.source, top.texts("dropped", '["learnt-1a2b3c4d"]')
                self.facts = [read_fact(name, block) for block in top.blocks("facts")]
            refuse_if_any(problems)

    def rewrite(self, changes: dict[str, Fact | None], added: Sequence[Fact], dropped: Sequence[str]) -> None:
        """`changes` has what becomes of each fact, by its id until now. None removes it."""
        import tomlkit

        document = tomlkit.parse(self._source)
        blocks: Any = document.get("facts", tomlkit.aot())
        for at, fact in reversed(list(enumerate(self.facts))):
            if new := changes.get(fact.id):
                _fill(blocks[at], new)
            elif fact.id in changes:
                del blocks[at]
        for fact in added:
            blocks.append(_fill(tomlkit.table() if blocks.is_aot() else tomlkit.inline_table(), fact))
        if dropped or self.dropped:
            document["dropped"] = list(dropped)
        if "facts" not in document:
            document["facts"] = blocks
        if len(data := tomlkit.dumps(document).encode()) > MEGABYTES * 1024 * 1024:
            raise DeskError(f"The guide {self.name} would be over 2 MB. Use another guide.")
        write_privately(self.path, data)


def _fill(block: Any, fact: Fact) -> Any:
    values = {
        "id": key_in_guide(fact),
        **{language: fact.text.get(language) for language in LANGUAGES},
        "asks": list(fact.asks),
        "guests_only": fact.guests_only,
    }
    for key, value in values.items():
        if not value:
            block.pop(key, None)
        elif block.get(key) != value:
            block[key] = value
    return block


def key_in_guide(fact: Fact) -> str:
    return fact.id.partition("/")[2]


def guides_in(folder: Path) -> list[GuideFile]:
    return [GuideFile(path.resolve(), guide_name(path.stem)) for path in guide_files(folder)]


def guide_in(folder: Path, guide: str) -> GuideFile:
    """One that has no file yet is empty."""
    return GuideFile(guide_path(folder, guide), guide_name(guide))


@contextmanager
def editing(folder: Path, guide: str) -> Iterator[GuideFile]:
    guide_path(folder, guide)  # A name that is refused must leave no folder behind.
    with locked(folder):
        yield guide_in(folder, guide)
