"""The commands that start a house, check and score it, and look after its database."""

import json
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import click

from guesthouse.cli import out
from guesthouse.cli.common import FILE, by_option, command, current_settings, interruptible, show_loading
from guesthouse.desk import upkeep
from guesthouse.desk.desk import Desk
from guesthouse.desk.upkeep import Erasure
from guesthouse.domain.errors import DeskError
from guesthouse.domain.text import one_line
from guesthouse.files.house.folder import copy_sample_house
from guesthouse.text.words import data_file

_WORDS = data_file("commands")
_TITLES, _OUTCOMES = _WORDS["measures"], _WORDS["outcomes"]
_yes_option = click.option("--yes", is_flag=True, help="Do not ask first.")


@command("eval FILE", desk=False)
@click.option("--house", type=FILE, metavar="FOLDER", help="For lines that name no house. Default: yours.")
def evaluate(file: Path, house: Path | None) -> None:
    """Score the desk on labelled messages and conversations, away from real data.

    FILE holds a JSON object on each line: "text" with any of "routes", "stay" and "facts",
    or "messages" with "expect".
    """
    from guesthouse.desk.evaluation import cases, trial

    lines = cases.read_cases(file)
    marks: list[trial.Mark] = []
    results: list[trial.Result] = []
    for folder in dict.fromkeys(line.house or house for line in lines):
        # Conversations come first, while the ledger is empty. Labelled messages leave their guests in it.
        here = [line for line in lines if (line.house or house) == folder]
        here.sort(key=lambda line: isinstance(line, cases.Case))
        with trial.trial_desk(current_settings(), show_loading, folder) as desk, interruptible(desk):
            if status := desk.status():
                for notice in filter(None, (status.model_notice, status.encoder_notice)):
                    out.note(notice)
            label = f"Scoring {one_line(desk.house.name, 40)}"
            with click.progressbar(here, label=label, show_pos=True, file=sys.stderr) as bar:
                for line in bar:
                    if isinstance(line, cases.Case):
                        marks += trial.mark(desk, line)
                    else:
                        results.append(trial.play(desk, line))
    marks.sort(key=lambda mark: mark.case.line)
    results.sort(key=lambda result: result.case.line)
    turns = [(mark.case.line, mark.turn) for mark in marks]
    turns += [(result.case.line, each.turn) for result in results for each in result.exchanges if each.turn]
    troubles = Counter(notice for _, notice in {(number, n) for number, turn in turns for n in turn.notices})
    for notice, times in troubles.items():
        out.note(f"On {times} line(s): {notice}")
    report = trial.report(marks, status, results)
    out.json(report)
    out.text(f"Model: {report['model'] or 'none'}{', with no encoder' if report['word_matching'] else ''}")
    if marks:
        _out_messages(report)
    if results:
        _out_conversations(report["conversations"])


def _out_messages(report: dict[str, Any]) -> None:
    for measure, score in report["scores"].items():
        rows = [(_TITLES[measure], "", score)]
        for grouping in ("language", "route", "kind"):
            rows += [(f"by {grouping}", name, share) for name, share in score[f"by_{grouping}"].items()]
        out.text()
        out.table(
            (), ((by, name, f"{s['accuracy']:.1%}", f"{s['right']}/{s['total']}") for by, name, s in rows)
        )
    if wrong := report["wrong_facts"]:
        out.text()
        out.text(f"Wrong, of all: {wrong['share']:.1%} ({wrong['wrong']}/{wrong['total']})")
        out.text(f"Replies with an invented number: {len(report['invented'])}")
        for each in report["invented"]:
            out.text(
                f"line {each['line']}: {', '.join(each['numbers'])} in: {one_line(each['reply'])}", indent=2
            )
    out.text()
    out.text(f"Misses: {len(report['misses'])}")
    for miss in report["misses"]:
        out.text(f"line {miss['line']}: {one_line(miss['text'], 100)}", indent=2)
        expected, got = (json.dumps(miss[key], ensure_ascii=False) for key in ("expected", "got"))
        routed = "" if miss["measure"] == "routes" else f", routed to {', '.join(miss['routes'])}"
        out.text(f"{miss['measure']}: expected {expected}, got {got}{routed}", indent=4)


def _out_conversations(score: dict[str, Any]) -> None:
    for miss in score["misses"]:
        out.text()
        kind = f" ({miss['kind']})" if miss["kind"] else ""
        out.text(f"line {miss['line']}{kind}: {_OUTCOMES[miss['outcome']]}")
        for fault in miss["unmet"]:
            out.text(one_line(fault), indent=2)
        for each in filter(None, (*miss["messages"], miss["resent"])):
            out.text(
                f"{'again' if each is miss['resent'] else 'guest'}: {one_line(each['text'], 600)}", indent=4
            )
            out.text(f"desk [{', '.join(each['routes'])}]: {one_line(each['reply'])}", indent=4)
    out.text()
    rows = [(kind, *(counts[key] for key in _OUTCOMES)) for kind, counts in score["by_kind"].items()]
    totals = [f"{score[key]} ({score[key] / score['total']:.1%})" for key in _OUTCOMES]
    out.table(("Conversations", *_OUTCOMES.values()), [*rows, (f"All {score['total']}", *totals)])
    out.text()
    out.text(f"Turns that called the model: {score['model_turns']}/{score['turns']}")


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
    out.text(_WORDS["after_init"])


@command("doctor", desk=False)
def doctor() -> None:
    """Check Ollama, the model, the encoder, the house and the database."""
    from guesthouse.desk.doctor import examine

    findings = examine(current_settings())
    out.json(findings)
    out.table((), ((each.status, each.check, each.detail) for each in findings))
    if broken := [each for each in findings if each.status == "broken"]:
        raise DeskError(f"The {broken[0].check} needs attention. {broken[0].detail}")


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
    aside = upkeep.restore(settings, file, lambda: _confirm(question, yes))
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


SECTIONS = {"Setting up": (init, doctor, evaluate), "Upkeep": (backup, restore, prune, erase)}
