"""Scoring the desk on labelled messages."""

import json
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import click

from guesthouse.cli.opening import interruptible, show_loading
from guesthouse.cli.parsing import FILE, command, current_settings, json_option
from guesthouse.cli.printing import note, out, out_json, table
from guesthouse.domain.text import one_line

_TITLES = {
    "routes": "Right routes",
    "stay": "Right stay",
    "facts": "Right fact",
    "unknown": "Admitted not knowing",
}


@command("eval")
@click.argument("file", type=FILE)
@json_option
def evaluate(file: Path, as_json: bool) -> None:
    """Score the desk on labelled messages, away from real data.

    FILE holds a JSON object on each line, with "text" and any of "routes", "stay" and "facts".
    """
    from guesthouse.desk.evaluation import cases, scores, trial

    labelled = cases.read_cases(file)
    with trial.trial_desk(current_settings(), show_loading) as desk, interruptible(desk):
        if status := desk.status():
            for notice in filter(None, (status.model_notice, status.encoder_notice)):
                note(notice)
        with click.progressbar(labelled, label="Scoring", show_pos=True, file=sys.stderr) as bar:
            marks = [mark for case in bar for mark in trial.mark(desk, case)]
    troubles = Counter(notice for _, notice in {(m.case.line, n) for m in marks for n in m.turn.notices})
    for notice, times in troubles.items():
        note(f"On {times} line(s): {notice}")
    report = scores.report(marks, status)
    if as_json:
        out_json(report)
    else:
        _out_report(report)


def _out_report(report: dict[str, Any]) -> None:
    out(f"Model: {report['model'] or 'none'}{', with no encoder' if report['word_matching'] else ''}")
    for measure, score in report["scores"].items():
        rows = [(_TITLES[measure], "", score)]
        for grouping in ("language", "route", "kind"):
            rows += [(f"by {grouping}", name, share) for name, share in score[f"by_{grouping}"].items()]
        out()
        table((), ((by, name, f"{s['accuracy']:.1%}", f"{s['right']}/{s['total']}") for by, name, s in rows))
    if {"facts", "unknown"} & set(report["scores"]):
        out()
        out(f"Replies with an invented number: {len(report['invented'])}")
        for each in report["invented"]:
            out(f"line {each['line']}: {', '.join(each['numbers'])} in: {one_line(each['reply'])}", indent=2)
    out()
    out(f"Misses: {len(report['misses'])}")
    for miss in report["misses"]:
        out(f"line {miss['line']}: {one_line(miss['text'], 100)}", indent=2)
        expected, got = (json.dumps(miss[key], ensure_ascii=False) for key in ("expected", "got"))
        routed = "" if miss["measure"] == "routes" else f", routed to {', '.join(miss['routes'])}"
        out(f"{miss['measure']}: expected {expected}, got {got}{routed}", indent=4)


COMMANDS = (evaluate,)
