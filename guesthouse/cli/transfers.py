"""Bringing bookings in from files, and writing the desk's records out."""

from pathlib import Path
from typing import Any

import click

from guesthouse.cli.books import out_bookings
from guesthouse.cli.common import FILE, at_most_one, branch_option, by_option, command, json_option, open_desk
from guesthouse.cli.printing import note, out, out_bytes, out_json
from guesthouse.desk import shapes
from guesthouse.desk.desk import Desk

_force_option = click.option("--force", is_flag=True, help="Replace FILE if it exists.")


@command("import")
@click.argument("file", type=FILE)
@click.option("--room", metavar="ROOM", help="The room of a calendar, or of rows that name none.")
@click.option("--dry-run", is_flag=True, help="Report, and keep nothing.")
@click.option("--day-first", is_flag=True, help="3/4/2027 is 3 April.")
@click.option("--month-first", is_flag=True, help="3/4/2027 is 4 March.")
@click.option("--source", metavar="NAME", help="Keep this list apart from others with the same references.")
@click.option("--encoding", metavar="NAME", help="Such as cp874, if names look wrong. Default: detected.")
@by_option
@json_option
def import_file(
    file: Path, dry_run: bool, day_first: bool, month_first: bool, as_json: bool, **options: Any
) -> None:
    """Import bookings from CSV, XLSX or iCal, all or none."""
    at_most_one(day_first=day_first, month_first=month_first)
    order = day_first if day_first or month_first else None
    with open_desk() as desk:
        report = desk.books.import_file(file, day_first=order, dry_run=dry_run, **options)
        house = desk.house
        if desk.is_sample:
            note("This is the sample house. Run `guesthouse init` before you import your own bookings.")
    if as_json:
        out_json(shapes.plain(report))
        return
    changes = {"added": report.added, "changed": report.changed, "cancelled": report.cancelled}
    for outcome, bookings in changes.items():
        if bookings:
            out(f"== {outcome.capitalize()} ==")
            out_bookings(house, bookings)
            out()
    for line in (*(f"Skipped {each}" for each in report.skipped), *report.notes):
        out(line)
    outcomes = changes | {"unchanged": report.unchanged, "skipped": report.skipped}
    counts = ", ".join(f"{len(each):,} {outcome}" for outcome, each in outcomes.items())
    out(f"{counts}. This was a dry run, so nothing was kept." if dry_run else f"{counts}.")


@command("ledger")
@click.argument("file", type=FILE, required=False)
@_force_option
def export_ledger(file: Path | None, force: bool) -> None:
    """Write the ledger as CSV for Excel, to FILE or stdout."""
    with open_desk() as desk:
        _deliver(desk, desk.books.export(), file, force)


@command("conversation")
@click.argument("guest")
@click.argument("file", type=FILE, required=False)
@branch_option
@_force_option
def export_conversation(guest: str, file: Path | None, branch: str | None, force: bool) -> None:
    """Write a conversation as Markdown, to FILE or stdout."""
    with open_desk() as desk:
        _deliver(desk, desk.conversations.export(guest, branch), file, force)


def _deliver(desk: Desk, data: bytes, file: Path | None, force: bool) -> None:
    if file is None or file == Path("-"):
        out_bytes(data)
    else:
        desk.upkeep.save_export(file, data, overwrite=force)
        out(f"Wrote {file}.")


export = click.Group(
    "export", [export_ledger, export_conversation], help="Write out the ledger or a conversation."
)

COMMANDS = (import_file, export)
