"""The commands that start a house, check it and look after its database."""

import sys
from pathlib import Path

import click

from guesthouse.cli.books import out_bookings
from guesthouse.cli.common import FILE, by_option, command, current_settings, json_option, open_desk
from guesthouse.cli.printing import note, out, out_json, table
from guesthouse.desk import backups, shapes
from guesthouse.desk.desk import Desk
from guesthouse.desk.upkeep import Erasure
from guesthouse.domain.errors import DeskError
from guesthouse.domain.text import one_line
from guesthouse.files.house.folder import copy_sample_house

_NEXT = """Next:
1. Edit house.toml: your rooms, rates and rules.
2. Rewrite or delete the files in guides. Until you do, guests are told the sample's made-up facts.
3. Run `guesthouse doctor` to check them.
4. Run `guesthouse import FILE --dry-run` to bring in your bookings."""


@command()
@json_option
def init(as_json: bool) -> None:
    """Copy the sample house's files into the home, to edit.

    It never overwrites a file, and adds no sample guests or bookings.
    """
    home = current_settings().home
    written = copy_sample_house(home)
    if as_json:
        out_json({"home": str(home), "written": [str(path) for path in written]})
        return
    out(f"Wrote, in {home}:" if written else f"{home} already has every file, so nothing was changed.")
    for path in written:
        out(str(path.relative_to(home)), indent=2)
    out()
    out(_NEXT)


@command()
@json_option
def doctor(as_json: bool) -> None:
    """Check Ollama, the model, the encoder, the house and the database."""
    from guesthouse.desk.doctor import examine

    findings = examine(current_settings())
    if as_json:
        out_json(shapes.plain(findings))
    else:
        table((), ((each.status, each.check, each.detail) for each in findings))
    if broken := [each for each in findings if each.status == "broken"]:
        raise DeskError(f"The {broken[0].check} needs attention. {broken[0].detail}")


SETUP = (init, doctor)


_yes_option = click.option("--yes", is_flag=True, help="Do not ask first.")


def _confirm(question: str, yes: bool) -> None:
    if yes:
        return
    if not (sys.stdin and sys.stdin.isatty()):
        raise DeskError("This needs a confirmation, and there is no terminal to ask in. Add --yes to go on.")
    click.confirm(one_line(question), abort=True, err=True)


@command()
@click.argument("file", type=FILE)
def backup(file: Path) -> None:
    """Save the database and the house files in a new zip FILE. The desk may be running."""
    with open_desk() as desk:
        desk.upkeep.backup(file)
    out(f"Wrote {file}. It holds your guests' data, so keep it private.")


@command()
@click.argument("file", type=FILE)
@_yes_option
def restore(file: Path, yes: bool) -> None:
    """Put a backup in place of the database and the house files, which are kept aside."""
    settings = current_settings()
    question = f"The backup is sound. Put it in place of the database and house files in {settings.home}?"
    aside = backups.restore(settings, file, lambda: _confirm(question, yes))
    out(f"Restored {file}. A guest who was erased after it was made is back: erase them again.")
    if aside:
        out(f"What it replaced is in {aside}, which `erase` does not reach. Delete that when you are sure.")


@command()
@click.argument("guest", required=False)
@click.option("--older-than", "days", type=int, default=30, show_default=True, metavar="DAYS")
@_yes_option
def prune(guest: str | None, days: int, yes: bool) -> None:
    """Drop old checkpoints and traces. Transcripts, the ledger, branch tips and what waits all stay."""
    with open_desk() as desk:
        if turns := desk.upkeep.prunable(days, guest):
            _confirm(f"{turns:,} turn(s) could never be inspected or forked again. Prune them?", yes)
        pruned = desk.upkeep.prune(days, guest)
    out(
        f"Pruned {pruned.turns:,} turn(s), {pruned.checkpoints:,} checkpoint(s). "
        f"The database went from {pruned.bytes_before / 1e6:,.1f} MB to {pruned.bytes_after / 1e6:,.1f} MB."
    )


@command()
@click.argument("guest")
@click.option(
    "--spare", multiple=True, metavar="REFERENCE", help="A booking that keeps its name. Repeatable."
)
@by_option
@_yes_option
def erase(guest: str, spare: tuple[str, ...], by: str, yes: bool) -> None:
    """Erase a guest for good. Their bookings keep their rooms and amounts, under no name."""
    with open_desk() as desk:
        planned = desk.upkeep.erasable(guest, spare)
        if not yes and sys.stdin and sys.stdin.isatty():
            _out_erasure(desk, planned, "These bookings will lose their name:")
        _confirm(f"Erase {planned.name}, on every branch? It cannot be undone.", yes)
        erased = desk.upkeep.erase(guest, by=by, spare=spare)
        out(f"Erased {erased.name}.")
        _out_erasure(desk, erased, "These bookings stay, under no name:")
    for sentence in erased.left:
        note(sentence)
    note("Earlier backups and exports, and whatever a restore kept aside, still hold this guest.")


def _out_erasure(desk: Desk, erasure: Erasure, heading: str) -> None:
    if erasure.bookings:
        out(heading)
        out_bookings(desk.house, erasure.bookings)
    if erasure.others:
        out("These keep their name. If one is theirs after all, erase the name on it too:")
        out_bookings(desk.house, erasure.others)
    for refund in erasure.owed:
        out(f"{refund.id}, {desk.house.money(refund.amount)} on {refund.booking}, is still owed to them.")


UPKEEP = (backup, restore, prune, erase)
