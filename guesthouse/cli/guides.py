"""The commands that learn a manual, and that list and change the guides' facts."""

import re
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from guesthouse.cli import out
from guesthouse.cli.common import command, current_settings
from guesthouse.cli.setup import list_extracted
from guesthouse.desk.guides import CHANGES, Guides, GuideUpdate, Proposal, revised, worded
from guesthouse.domain.errors import DeskError
from guesthouse.domain.house import USUAL_GUIDE, Fact
from guesthouse.domain.text import in_language

_ASK = "y saves, n stops. Or, with a fact's number: e edits, d drops, k keeps, g switches guests only"
_WAITING = (
    "There is no house here yet, so the sample still answers, with its own facts alone. "
    "Run `guesthouse` and set up your house: yours are used from then on."
)
_ask_option = click.option("--ask", "asks", multiple=True, help="A question that it answers. Repeatable.")


def _guides() -> Guides:
    return Guides(current_settings().home)


@command("learn FILE", desk=False)
@click.option("--guide", default=USUAL_GUIDE, show_default=True, metavar="NAME", help="One for each manual.")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@click.option("--dry-run", is_flag=True, help="Show the facts, and keep nothing.")
@click.option("--asks", is_flag=True, help="Have the chat model add questions that each fact answers.")
@click.option("--encoding", metavar="NAME", help="Of a text file, such as cp874. Default: detected.")
def learn(file: Path, guide: str, yes: bool, dry_run: bool, asks: bool, encoding: str | None) -> None:
    """Turn your manual (text, Markdown, .docx or PDF) into facts, or take up its changes."""
    guides = _guides()
    update = guides.read_file(file, guide, encoding)
    if asks:
        from guesthouse.desk.question_generation import with_generated_questions

        update = with_generated_questions(update, current_settings())
    for number, each in enumerate(update.proposals, 1):
        if each.change != "same":
            out.text(_listed(number, each))
    counts: dict[str, int] = {change: update.count(change) for change in CHANGES}
    out.text(
        "{new} new, {changed} changed, {gone} gone, {same} the same, {dropped} dropped before.".format_map(
            counts
        )
    )
    if update.sample_facts:
        out.note(f"Saving also removes the sample's {update.sample_facts} made-up fact(s) from your guides.")
    if not dry_run:
        update = update if yes else _reviewed(update)
        out.text(f"The guide {update.guide} now has {guides.save(update)} fact(s) from this manual.")
    facts = [
        _as_json(each.fact)
        | {"change": each.change, "kept": each.keep}
        | ({"was": in_language(each.before.text, "en")} if each.before and each.change == "changed" else {})
        for each in update.proposals
    ]
    noticed = list_extracted(update.manual)
    out.json({"guide": update.guide, "dry_run": dry_run, **counts, "facts": facts, "noticed": noticed})
    if guides.await_a_house and not dry_run:
        out.note(_WAITING)


def _listed(number: int, proposal: Proposal) -> str:
    state = "kept" if proposal.keep else "dropped"
    usual = proposal.keep == (proposal.change not in ("gone", "dropped"))
    line = f"{f'{number}.':5}{proposal.change if usual else state:8}{_marked(proposal.fact)}"
    if proposal.before and proposal.change == "changed":
        line += f"\n     was     {in_language(proposal.before.text, 'en')}"
    return line + "".join(f"\n     asks    {ask}" for ask in proposal.fact.asks)


def _marked(fact: Fact) -> str:
    return ("[guests only] " if fact.guests_only else "") + in_language(fact.text, "en")


def _reviewed(update: GuideUpdate) -> GuideUpdate:
    if out.wants_json() or not (sys.stdin and sys.stdin.isatty()):
        raise DeskError("Nothing was saved, since nobody can be asked here. Add --yes to keep these facts.")
    while (typed := click.prompt(_ASK, err=True).strip().lower()) not in ("y", "yes"):
        if typed in ("n", "no"):
            raise click.Abort
        numbers = [int(each) for each in re.findall(r"\d{1,6}", typed)]
        if typed[:1] not in "edkg" or not numbers or not all(0 < n <= len(update.proposals) for n in numbers):
            out.note(f"Give a letter, then numbers from 1 to {len(update.proposals)}, like d 1.")
            continue
        for number in numbers:
            try:
                proposal = _changed(update.proposals[number - 1], typed[0])
            except DeskError as error:
                out.note(str(error))
            else:
                update = update.with_proposal(number - 1, proposal)
                out.text(_listed(number, proposal))
    return update


def _changed(proposal: Proposal, letter: str) -> Proposal:
    if letter == "e":
        return proposal.reworded(click.prompt("New words", proposal.text, err=True))
    if letter == "g":
        return replace(proposal, fact=replace(proposal.fact, guests_only=not proposal.fact.guests_only))
    return replace(proposal, keep=letter == "k")


def _as_json(fact: Fact) -> dict[str, Any]:
    return {key: getattr(fact, key) for key in ("id", "guide", "text", "asks", "guests_only")}


@command("facts [SEARCH]", desk=False)
def list_facts(search: str | None) -> None:
    """List the guides' facts, or those that hold the words of SEARCH."""
    facts = _guides().facts(search or "")
    out.json([_as_json(fact) for fact in facts])
    out.table((), ((fact.id, _marked(fact)) for fact in facts), "No facts found.")


@command("add GUIDE TEXT", desk=False)
@_ask_option
@click.option("--guests-only", is_flag=True, help="Tell it only to guests with a confirmed booking.")
def add(guide: str, text: str, asks: tuple[str, ...], guests_only: bool) -> None:
    """Add a fact to a guide."""
    _saved(_guides().add(guide, worded(text), asks, guests_only))


@command("edit ID [TEXT]", desk=False)
@_ask_option
@click.option("--guests-only/--anyone", default=None, help="Who is told it.")
def edit(id: str, text: str | None, asks: tuple[str, ...], guests_only: bool | None) -> None:
    """Change a fact. TEXT replaces its words in every language, and --ask its questions."""
    guides = _guides()
    fact = guides.fact(id)
    fact = revised(fact, fact.text if text is None else worded(text), asks or None)
    _saved(guides.edit(fact if guests_only is None else replace(fact, guests_only=guests_only)))


@command("delete ID", desk=False)
def delete(id: str) -> None:
    """Delete a fact."""
    fact = _guides().delete(id)
    out.json(_as_json(fact))
    out.text(f"Deleted {fact.id}: {_marked(fact)}")


def _saved(fact: Fact) -> None:
    out.json(_as_json(fact))
    out.text(f"Saved {fact.id}: {_marked(fact)}")


fact_commands = click.Group("fact", [add, edit, delete], help="Add, edit or delete a fact.")
