"""The commands that import bookings, fetch calendars and export to files."""

from pathlib import Path
from typing import Any

import click

from guesthouse.cli import out
from guesthouse.cli.common import (
    at_most_one,
    branch_option,
    by_option,
    command,
    force_option,
    open_desk,
)
from guesthouse.desk.desk import Desk
from guesthouse.domain.errors import FileError
from guesthouse.domain.house import House
from guesthouse.domain.imports import ImportReport


@command("import FILE", desk=False)
@click.option("--room", metavar="ROOM", help="The room of a calendar, or of rows that name none.")
@click.option("--dry-run", is_flag=True, help="Report, and keep nothing.")
@click.option("--day-first", is_flag=True, help="3/4/2027 is 3 April.")
@click.option("--month-first", is_flag=True, help="3/4/2027 is 4 March.")
@click.option("--source", metavar="NAME", help="Keep this list apart from others with the same references.")
@click.option("--encoding", metavar="NAME", help="Such as cp874, if names look wrong. Default: detected.")
@by_option
def import_file(file: Path, dry_run: bool, day_first: bool, month_first: bool, **options: Any) -> None:
    """Import bookings from CSV, XLSX or iCal, all or none."""
    at_most_one(day_first=day_first, month_first=month_first)
    order = day_first if day_first or month_first else None
    with open_desk() as desk:
        report = desk.books.import_file(file, day_first=order, dry_run=dry_run, **options)
        house = desk.house
        if desk.is_sample:
            out.note("This is the sample house. Run `guesthouse init` before you import your own bookings.")
    out.json(report)
    _out_report(house, report)


@command("sync")
@by_option
def sync(desk: Desk, by: str) -> None:
    """Fetch and import the channels' calendars."""
    synced = desk.calendars.sync(by=by)
    out.json(synced)
    if not synced:
        out.text("There are no calendars to fetch. Add each to house.toml, under [[calendars]].")
    for each in synced:
        if each.report:
            out.text(f"{each.calendar.name}:")
            _out_report(desk.house, each.report)
            for clash in each.calendar.clashes:
                out.text(f"Clash {clash} is in the inbox: `guesthouse show {clash}`.")
    failed = (each.calendar for each in synced if not each.report)
    if problems := tuple(f"{each.name} is unchanged ({each.age}). {each.problem}" for each in failed):
        raise FileError(problems[0], problems)


def _out_report(house: House, report: ImportReport) -> None:
    changes = {"added": report.added, "changed": report.changed, "cancelled": report.cancelled}
    for outcome, bookings in changes.items():
        if bookings:
            out.text(f"== {outcome.capitalize()} ==")
            out.bookings(house, bookings)
            out.text()
    for line in (*(f"Skipped {each}" for each in report.skipped), *report.notes):
        out.text(line)
    outcomes = changes | {"unchanged": report.unchanged, "skipped": report.skipped}
    counts = ", ".join(f"{len(each):,} {outcome}" for outcome, each in outcomes.items())
    out.text(f"{counts}. This was a dry run, so nothing was kept." if report.dry_run else f"{counts}.")


@command("ledger [FILE]", json=False)
@force_option
def export_ledger(desk: Desk, file: Path | None, force: bool) -> None:
    """Write the ledger as CSV for Excel, to FILE or stdout."""
    _deliver(desk, desk.books.export(), file, force)


@command("conversation GUEST [FILE]", json=False)
@branch_option
@force_option
def export_conversation(desk: Desk, guest: str, file: Path | None, branch: str | None, force: bool) -> None:
    """Write a conversation as Markdown, to FILE or stdout."""
    _deliver(desk, desk.conversations.export(guest, branch), file, force)


@command("calendar ROOM [FILE]", json=False)
@force_option
def export_calendar(desk: Desk, room: str, file: Path | None, force: bool) -> None:
    """Write a room's taken nights as iCal, with no names, to FILE or stdout."""
    _deliver(desk, desk.calendars.export(room), file, force)


def _deliver(desk: Desk, data: bytes, file: Path | None, force: bool) -> None:
    if file is None or file == Path("-"):
        out.raw(data)
    else:
        desk.upkeep.save_export(file, data, overwrite=force)
        out.text(f"Wrote {file}.")


_exports = [export_ledger, export_conversation, export_calendar]
export = click.Group("export", _exports, help="Write out the ledger, a conversation or a room's calendar.")
