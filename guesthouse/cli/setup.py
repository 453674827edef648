"""The set-up form as a command."""

import re
from pathlib import Path

import click

from guesthouse.cli import out
from guesthouse.cli.common import command, current_settings
from guesthouse.domain.errors import DeskError
from guesthouse.domain.text import one_line
from guesthouse.files.disk import refuse_if_any
from guesthouse.files.house.form import PARTS, RATE, Filled, check, field_of

_SETTING = re.compile(r"(\w+)\.(?:([1-9]\d?)\.)?([^=]+)=(.*)", re.DOTALL)


@command("setup [FILE]", desk=False)
@click.option(
    "--set", "settings", multiple=True, metavar="FIELD=VALUE", help="Such as rooms.1.rate=900. Repeatable."
)
@click.option("--yes", is_flag=True, help="Write house.toml. Without this, the values are only shown.")
def setup(file: Path | None, settings: tuple[str, ...], yes: bool) -> None:
    """Show or change the house's rooms, rates and rules, with those in a manual FILE filled in."""
    from guesthouse.desk.setup import Setup
    from guesthouse.files.house.manuals import manual_text

    house = Setup(current_settings().home)
    draft = house.draft(manual_text(file) if file else "")
    for setting in settings:
        _set(draft.filled, setting)
    problems = [f"{_place(each.part, each.row)}.{each.field}: {each.message}" for each in check(draft.filled)]
    if yes:
        refuse_if_any(problems, "Nothing was saved.")
        house.save(draft, draft.filled)
    unplaced = list(draft.unplaced)
    out.json({"saved": yes, "values": _listed(draft.filled), "problems": problems, "unplaced": unplaced})
    _list_unplaced(unplaced)
    for problem in problems:
        out.text(problem)
    out.text("Saved." if yes else "Nothing was saved. Put a value right with --set, and save with --yes.")


def list_extracted(manual: str) -> dict[str, dict[str, str]]:
    """Prints and returns the rooms, rates and rules that a manual seems to state."""
    from guesthouse.files.house.extraction.form_values import extract, unplaced

    if not (found := extract(manual)):
        return {}
    out.text("Also noticed, and not in effect until you confirm it in the set-up form or with `setup FILE`:")
    rows = _listed(found)
    _list_unplaced(unplaced(manual))
    return rows


def _list_unplaced(sentences: list[str]) -> None:
    if sentences:
        out.text("Prices in the manual that are in no field. Add any room or service among them:")
    for sentence in sentences:
        out.text(sentence, indent=2)


def _place(part: str, row: int) -> str:
    return f"{part}.{row + 1}" if PARTS[part].repeats else part


def _listed(filled: Filled) -> dict[str, dict[str, str]]:
    rows = {
        _place(part, at): {
            name: "(hidden)" if field_of(part, name).secret else value
            for name, value in row.items()
            if value and name not in ("at", "key")
        }
        for part in PARTS
        for at, row in enumerate(filled.get(part, ()))
    }
    rows = {place: row for place, row in rows.items() if row}
    for place, row in rows.items():
        out.text(f"{place:15}{'; '.join(f'{name}={value}' for name, value in row.items())}", indent=2)
    return rows


def _set(filled: Filled, setting: str) -> None:
    """The row after the last is a new one."""
    if not (found := _SETTING.fullmatch(setting)) or found[1] not in PARTS:
        raise DeskError(f"Write --set like house.name=Riverside or rooms.1.rate=900, in: {', '.join(PARTS)}.")
    part, at, name, value = found[1], int(found[2] or 1) - 1, found[3], found[4]
    rates = [RATE + room["key"] for room in filled["rooms"]] if part == "seasons" else []
    if name not in (names := [*PARTS[part].fields, *rates]):
        raise DeskError(f"{part} has no such field. Use one of: {', '.join(names)}.")
    if at == len(filled[part]) and PARTS[part].repeats:
        filled[part].append({"key": f"+{at + 1}"})
    if at >= len(filled[part]):
        raise DeskError(f"{part} has only {len(filled[part])} row(s). Number a new one next after those.")
    filled[part][at][name] = "" if value == "no" and field_of(part, name).read is bool else one_line(value)
