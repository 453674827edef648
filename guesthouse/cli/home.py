"""The commands that start a house, check it and look after its database."""

import sys
from pathlib import Path

import click

from guesthouse.cli import out
from guesthouse.cli.common import by_option, command, current_settings
from guesthouse.desk import backups
from guesthouse.desk.desk import Desk
from guesthouse.desk.upkeep import Erasure
from guesthouse.domain.channels import channel_title
from guesthouse.domain.errors import DeskError
from guesthouse.domain.text import one_line
from guesthouse.files.house.folder import copy_sample_house

_NEXT = """Next:
1. Edit house.toml: your rooms, rates and rules.
2. Rewrite or delete the files in guides. Until you rename the house, guests are told their made-up facts.
3. Run `guesthouse doctor` to check them.
4. Run `guesthouse import FILE --dry-run` to bring in your bookings."""
_yes_option = click.option("--yes", is_flag=True, help="Do not ask first.")


@command("init", desk=False)
def init() -> None:
    """Copy the sample house's files into the home, to edit.

    It never overwrites a file, and adds no sample guests or bookings.
    """
    home = current_settings().home
    written = copy_sample_house(home)
    out.json({"home": str(home), "written": [str(path) for path in written]})
    out.text(f"Wrote, in {home}:" if written else f"{home} already has every file, so nothing was changed.")
    for path in written:
        out.text(str(path.relative_to(home)), indent=2)
    out.text()
    out.text(_NEXT)


@command("doctor", desk=False)
def doctor() -> None:
    """Check Ollama, the model, the encoder, the house, the database and the channels."""
    from guesthouse.desk.doctor import examine

    findings = examine(settings := current_settings())
    if settings.accounts:
        from guesthouse.serve import services

        findings += services.examine(settings)
    out.json(findings)
    out.table((), ((each.status, each.check, each.detail) for each in findings))
    if broken := [each for each in findings if each.status == "broken"]:
        channels = {each.channel: f"{channel_title(each.channel)} channel" for each in settings.accounts}
        raise DeskError(
            f"The {channels.get(broken[0].check, broken[0].check)} needs attention. {broken[0].detail}"
        )


def _confirm(question: str, yes: bool) -> None:
    if yes:
        return
    if not (sys.stdin and sys.stdin.isatty()):
        raise DeskError("This needs a confirmation, and there is no terminal to ask in. Add --yes to go on.")
    click.confirm(one_line(question), abort=True, err=True)


@command("backup FILE", json=False)
def backup(desk: Desk, file: Path) -> None:
    """Save the database and the house files in a new zip FILE. The desk may be running."""
    desk.upkeep.backup(file)
    out.text(f"Wrote {file}. It holds your guests' data, so keep it private.")


@command("restore FILE", json=False, desk=False)
@_yes_option
def restore(file: Path, yes: bool) -> None:
    """Put a backup in place of the database and the house files, which are kept aside."""
    settings = current_settings()
    question = f"The backup is sound. Put it in place of the database and house files in {settings.home}?"
    if settings.database:
        question = (
            "The backup is sound. Put it in place of the Postgres database that every machine shares, "
            f"and of the house files in {settings.home}?"
        )
    aside = backups.restore(settings, file, lambda: _confirm(question, yes))
    out.text(f"Restored {file}. A guest who was erased after it was made is back: erase them again.")
    if aside:
        out.text(
            f"What it replaced is in {aside}, which `erase` does not reach. Delete that when you are sure."
        )


@command("prune [GUEST]", json=False)
@click.option("--older-than", "days", type=int, default=30, show_default=True, metavar="DAYS")
@_yes_option
def prune(desk: Desk, guest: str | None, days: int, yes: bool) -> None:
    """Drop old checkpoints and traces. Transcripts, the ledger, branch tips and what waits all stay."""
    if turns := desk.upkeep.prunable(days, guest):
        _confirm(f"{turns:,} turn(s) could never be inspected or forked again. Prune them?", yes)
    pruned = desk.upkeep.prune(days, guest)
    out.text(
        f"Pruned {pruned.turns:,} turn(s), {pruned.checkpoints:,} checkpoint(s). "
        f"The database went from {pruned.bytes_before / 1e6:,.1f} MB to {pruned.bytes_after / 1e6:,.1f} MB."
    )


@command("erase GUEST", json=False)
@click.option(
    "--spare", multiple=True, metavar="REFERENCE", help="A booking that keeps its name. Repeatable."
)
@by_option
@_yes_option
def erase(desk: Desk, guest: str, spare: tuple[str, ...], by: str, yes: bool) -> None:
    """Erase a guest for good. Their bookings keep their rooms and amounts, under no name."""
    planned = desk.upkeep.erasable(guest, spare)
    if not yes and sys.stdin and sys.stdin.isatty():
        _out_erasure(desk, planned, "These bookings will lose their name:")
    _confirm(f"Erase {planned.name}, on every branch? It cannot be undone.", yes)
    erased = desk.upkeep.erase(guest, by=by, spare=spare)
    out.text(f"Erased {erased.name}.")
    _out_erasure(desk, erased, "These bookings stay, under no name:")
    for sentence in erased.left:
        out.note(sentence)
    out.note("Earlier backups and exports, and whatever a restore kept aside, still hold this guest.")


def _out_erasure(desk: Desk, erasure: Erasure, heading: str) -> None:
    if erasure.bookings:
        out.text(heading)
        out.bookings(desk.house, erasure.bookings)
    if erasure.others:
        out.text("These keep their name. If one is theirs after all, erase the name on it too:")
        out.bookings(desk.house, erasure.others)
    for refund in erasure.owed:
        out.text(
            f"{refund.id}, {desk.house.money(refund.amount)} on {refund.booking}, is still owed to them."
        )
