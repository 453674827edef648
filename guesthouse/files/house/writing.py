"""Putting new values into an owner's TOML file, around their comments."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import tomlkit

# A table starts with the comments right above its heading. tomlkit gives those to the table before.
_TABLE = re.compile(r"^(?:[ \t]*#.*\n)*[ \t]*\[\[?[ \t]*([\w-]+)[ \t]*\]\]?[ \t]*(?:#.*)?$", re.MULTILINE)
_COMMENTS = re.compile(r"(?:[ \t]*#.*\n)*")


@dataclass(frozen=True)
class Block:
    """One [[block]] as it should be."""

    values: Mapping[str, Any]
    was: int | None = None
    """Its place among those in the file, so that its comments go with it."""


def rewritten(source: str, wanted: Mapping[str, Any]) -> str:
    """The file with just these values: each is a plain value, a table, or a tuple of Blocks."""
    source = source.rstrip("\n") + "\n"
    starts = list(_TABLE.finditer(source))
    ends = [*(start.start() for start in starts), len(source)]
    tables: dict[str, list[str]] = {}
    for start, end in zip(starts, ends[1:], strict=True):
        tables.setdefault(start[1], []).append(source[start.start() : end])
    top = tomlkit.parse(source[: ends[0]])
    headed = [key for key, value in wanted.items() if isinstance(value, tuple | dict)]
    _update(top, {key: value for key, value in wanted.items() if key not in headed})
    pieces = [tomlkit.dumps(top)]
    for key in dict.fromkeys([*tables, *headed]):
        old, value = tables.get(key, []), wanted.get(key)
        if isinstance(value, tuple):
            pieces += _blocks(key, old, value)
        else:
            pieces.append(_table(key, "".join(old), value) if value else _comments(old))
    return "\n\n".join(piece.strip("\n") for piece in pieces if piece.strip()) + "\n"


def _table(key: str, old: str, values: Mapping[str, Any]) -> str:
    document = tomlkit.parse(old or f"[{key}]\n")
    _update(document[key], values)
    return tomlkit.dumps(document)


def _blocks(key: str, old: Sequence[str], blocks: Sequence[Block]) -> list[str]:
    kept = {block.was for block in blocks}
    pieces = [_comments([text for at, text in enumerate(old) if at not in kept])]
    for block in blocks:
        text = old[block.was] if block.was is not None and block.was < len(old) else f"[[{key}]]\n"
        document: Any = tomlkit.parse(text)
        _update(document[key][0], block.values)
        pieces.append(tomlkit.dumps(document))
    return pieces


def _comments(removed: Sequence[str]) -> str:
    """Those above a heading outlast its table: they are often about the ones after it too."""
    return "".join(found[0] for text in removed if (found := _COMMENTS.match(text)))


def _update(table: Any, values: Mapping[str, Any]) -> None:
    """A value that has not changed stays as it was written."""
    written = tomllib.loads(tomlkit.dumps(table.unwrap()), parse_float=Decimal)
    for key in set(written) - set(values):
        del table[key]
    for key, value in values.items():
        if isinstance(value, dict) and isinstance(written.get(key), dict):
            _update(table[key], value)
        elif written.get(key) != value:
            table[key] = _item(value)


def _item(value: Any) -> Any:
    if isinstance(value, dict):
        inline = tomlkit.inline_table()
        inline.update({key: _item(each) for key, each in value.items()})
        return inline
    return tomlkit.value(f"{value:f}") if isinstance(value, Decimal) else value
