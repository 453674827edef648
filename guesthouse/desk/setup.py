"""Setting up a house: the form's starting values, from house.toml and a manual, and saving them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from guesthouse.domain.errors import DeskError
from guesthouse.domain.house import SERVICES
from guesthouse.files.disk import refuse_if_any, write_privately
from guesthouse.files.house.extraction.patterns import says
from guesthouse.files.house.folder import HOUSE_FILE, has_house, load_house
from guesthouse.files.house.form import PARTS, RATE, Filled, FormRow, check, field_of, is_blank
from guesthouse.files.house.optional_tables import RESERVED
from guesthouse.files.house.sections import open_toml
from guesthouse.files.house.writing import Block, rewritten
from guesthouse.settings import SAMPLE_HOUSE

_NEW_FILE = "# Your house. The set-up form writes this file, and keeps any notes that you add after a #.\n"
# What a manual calls things, and the numbers made up for its rooms, never replace the owner's own.
_OWNERS = ("name", "key", "numbers", "currency", "symbol", "timezone")
# A row from a manual is one that the form already has if they agree on one of these.
_SAME = {
    "rooms": ("name", "numbers"),
    "seasons": ("name", "from"),
    "discounts": ("min_nights",),
    "services": ("name", "key"),
    "cancellation": ("days_before",),
}


@dataclass(frozen=True)
class FormDefaults:
    """The form's starting values. None takes effect until they are saved."""

    filled: Filled
    noticed: Filled
    """For each of those rows, the fields that a manual has filled in or changed."""
    source: str
    """house.toml as it was."""
    values: Mapping[str, Any]
    unplaced: Sequence[str] = ()
    """The manual's sentences with a price that no field has taken."""


class Setup:
    """Fills in the set-up form and saves it. It needs only the files, so it works with no house yet."""

    def __init__(self, home: Path) -> None:
        self._home = home

    def draft(self, manual: str = "") -> FormDefaults:
        from guesthouse.files.house.extraction.form_values import extract, unplaced

        source, values = self._read()
        sample = _read(SAMPLE_HOUSE)[1]
        if values.get("name") == sample["name"]:  # `init` copied it, so only what was edited is the owner's.
            values = {key: value for key, value in values.items() if value != sample.get(key)}
        filled = {part: list(_rows(part, values)) for part in PARTS}
        noticed = _merge(filled, extract(manual) if manual else {})
        if not filled["rooms"]:
            filled["rooms"], noticed["rooms"] = [{"key": "+1"}], [{}]
        return FormDefaults(filled, noticed, source, values, unplaced(manual))

    def _read(self) -> tuple[str, dict[str, Any]]:
        if not has_house(self._home):
            return _NEW_FILE, {}
        load_house(self._home)  # A mistake in the file is named, not carried into the form.
        return _read(self._home)

    def save(self, draft: FormDefaults, filled: Filled) -> None:
        """Writes house.toml. What the form has no field for stays as it is."""
        refuse_if_any([problem.message for problem in check(filled)])
        if self._read()[0] != draft.source:
            raise DeskError(f"{HOUSE_FILE} was changed meanwhile. Close this form, and open it again.")
        written = rewritten(draft.source, _wanted(draft.values, filled)).encode()
        with TemporaryDirectory() as scratch:
            write_privately(Path(scratch, HOUSE_FILE), written)
            try:
                load_house(Path(scratch))
            except DeskError as error:
                raise DeskError(f"Nothing was saved. {str(error).removeprefix(scratch)[1:]}") from None
        # A link is followed, so that a file kept in a shared folder stays there.
        write_privately((self._home / HOUSE_FILE).resolve(), written)


def _read(folder: Path) -> tuple[str, dict[str, Any]]:
    problems: list[str] = []
    top = open_toml(folder / HOUSE_FILE, problems)
    refuse_if_any(problems)
    assert top
    return top.source, top.values


def _tables(part: str, values: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The file's values for each row of a part, with the names that they have when none is written."""
    held: Any = values.get(PARTS[part].table) if PARTS[part].table else values
    if part == "house":
        return [{"day_first": True, **values}]
    if part == "services":
        tables = (
            (key, each if isinstance(each, dict) else {"price": each}) for key, each in (held or {}).items()
        )
        return [{"name": _spaced(key), **table, "key": key} for key, table in tables]
    if part == "rooms":
        return [{"name": room["kind"], **room, "key": str(room["kind"]).lower()} for room in held or ()]
    return list(held or ()) if PARTS[part].repeats else [held or {}]


def _rows(part: str, values: Mapping[str, Any]) -> Iterator[FormRow]:
    for at, table in enumerate(_tables(part, values)):
        row = {name: field.shown(table.get(name)) for name, field in PARTS[part].fields.items()}
        rates = {RATE + kind.lower(): str(rate) for kind, rate in table.get("rates", {}).items()}
        yield row | rates | {"at": str(at), "key": table.get("key", "")}


def _merge(filled: Filled, found: Filled) -> Filled:
    """Adds what a manual says to `filled`, and returns the fields that this changed."""
    noticed: Filled = {part: [{} for _ in rows] for part, rows in filled.items()}
    rooms: dict[str, str] = {}
    for part in PARTS:
        for said in found.get(part, ()):
            said = {rooms.get(name, name): value for name, value in said.items()}
            own = (at for at, row in enumerate(filled[part]) if "at" in row and _is_same(part, row, said))
            if (at := next(own, len(filled[part]))) == len(filled[part]):
                filled[part].append({})
                noticed[part].append({})
            row = filled[part][at]
            noticed[part][at] = {
                name: value
                for name, value in said.items()
                if value != row.get(name) and not (name in _OWNERS and row.get(name))
            }
            row |= noticed[part][at]
            if part == "rooms":
                rooms[RATE + said["key"]] = RATE + row["key"]
    return noticed


def _is_same(part: str, row: FormRow, said: FormRow) -> bool:
    return part not in _SAME or any(row[name].lower() == said.get(name, "\0").lower() for name in _SAME[part])


def _wanted(before: Mapping[str, Any], filled: Filled) -> dict[str, Any]:
    wanted = {key: _as_it_was(value) for key, value in before.items()}
    kinds = _kinds([row for row in filled["rooms"] if not is_blank("rooms", row)])
    for part, rows in filled.items():
        key, old = PARTS[part].table, _tables(part, before)
        rows = [row for row in rows if not (PARTS[part].repeats and is_blank(part, row))]
        tables = [_table(part, row, old[int(row["at"])] if "at" in row else {}) for row in rows]
        if not key:
            fields = PARTS[part].fields
            wanted = {name: value for name, value in wanted.items() if name not in fields}
            wanted |= {name: tables[0][name] for name in fields if name in tables[0]}
        elif part == "services":
            wanted[key] = _services(rows, tables)
        elif not PARTS[part].repeats:
            wanted[key] = tables[0]
        else:
            for at, (row, table) in enumerate(zip(rows, tables, strict=True)):
                if part == "rooms":
                    tables[at] = {"kind": kinds[row["key"]]} | table
                elif part == "seasons":
                    rates = ((kind, row.get(RATE + room)) for room, kind in kinds.items())
                    table["rates"] = {kind: field_of(part, RATE).read(rate) for kind, rate in rates if rate}
            places = (int(row["at"]) if "at" in row else None for row in rows)
            wanted[key] = tuple(map(Block, tables, places))
    return wanted | {"day_first": bool(filled["house"][0].get("day_first"))}


def _as_it_was(value: Any) -> Any:
    has_blocks = isinstance(value, list) and value and isinstance(value[0], dict)
    return tuple(map(Block, value, range(len(value)))) if has_blocks else value


def _table(part: str, row: FormRow, old: Mapping[str, Any]) -> dict[str, Any]:
    """A field that was left alone keeps its value, and so a name keeps its translations."""
    table = {name: value for name, value in old.items() if name != "key"}
    for name, field in PARTS[part].fields.items():
        if (typed := row.get(name, "")) != field.shown(old.get(name)):
            table.pop(name, None)
            table |= {name: field.read(typed)} if typed else {}
    return table


def _kinds(rooms: list[FormRow]) -> dict[str, str]:
    """By each room's key. A new kind is the first word of its name, where that tells it from the others."""
    kinds = {room["key"]: room["key"] for room in rooms if "at" in room}
    names = {room["name"].lower() for room in rooms}
    for room in rooms:
        first = room["name"].lower().split()[0]
        alone = sum(first in name.split() for name in names) == 1 and first not in kinds.values()
        kinds.setdefault(room["key"], first if alone else room["name"].lower())
    return kinds


def _services(rows: list[FormRow], tables: list[dict[str, Any]]) -> dict[str, Any]:
    services: dict[str, Any] = {}
    taken = {*RESERVED, *(row["key"] for row in rows if "at" in row)}
    for row, table in zip(rows, tables, strict=True):
        key = row.get("key", "")
        if "at" not in row:
            plain = "_".join(re.findall(r"[a-z0-9]+", row["name"].lower()))[:30] or "service"
            usual = (name for name in SERVICES if name == key or says(name, row["name"]))
            keys = (*usual, plain, *(f"{plain}_{number}" for number in range(2, len(rows) + 2)))
            taken.add(key := next(each for each in keys if each not in taken))
        if table["name"] == _spaced(key):
            del table["name"]
        services[key] = table["price"] if key in SERVICES and len(table) == 1 else table
    return services


def _spaced(key: str) -> str:
    return "late check-out" if key == "late_checkout" else re.sub("[-_]", " ", key)
