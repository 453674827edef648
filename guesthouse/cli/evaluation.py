"""Scoring the desk on labelled messages and conversations."""

import json
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import click

from guesthouse.cli import out
from guesthouse.cli.common import FILE, command, current_settings, interruptible, show_loading
from guesthouse.domain.text import one_line

_TITLES = {
    "routes": "Right routes",
    "acts": "Right reading",
    "stay": "Right stay",
    "facts": "Right fact",
    "unknown": "Admitted not knowing",
}
_OUTCOMES = {"right": "Right", "handed_over": "Handed over", "lost": "Lost", "harm": "Harm"}


@command("eval [FILE]", desk=False)
@click.option("--house", type=FILE, metavar="FOLDER", help="For lines that name no house. Default: yours.")
def evaluate(file: Path | None, house: Path | None) -> None:
    """Score the desk on labelled messages and conversations, away from real data.

    FILE holds a JSON object on each line: "text" with any of "routes", "acts", "stay" and "facts",
    or "messages" with "expect". With no FILE, it runs the cases that corrections have kept.
    """
    from guesthouse.desk.evaluation import cases, scores, trial

    lines = cases.read_cases(file) if file else cases.kept_cases(trial.learnt_in(current_settings()))
    checks: list[trial.LabelCheck] = []
    results: list[trial.ConversationResult] = []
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
                        checks += trial.check_labels(desk, line)
                    else:
                        results.append(trial.play(desk, line))
    checks.sort(key=lambda check: check.case.line)
    results.sort(key=lambda result: result.case.line)
    turns = [(check.case.line, check.turn) for check in checks]
    turns += [(result.case.line, each.turn) for result in results for each in result.exchanges if each.turn]
    troubles = Counter(notice for _, notice in {(number, n) for number, turn in turns for n in turn.notices})
    for notice, times in troubles.items():
        out.note(f"On {times} line(s): {notice}")
    report = scores.report(checks, status, results)
    out.json(report)
    out.text(f"Model: {report['model'] or 'none'}{', with no encoder' if report['word_matching'] else ''}")
    if checks:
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
