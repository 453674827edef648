"""The report, as a command."""

import shlex
from datetime import timedelta

import click

from guesthouse.cli import out
from guesthouse.cli.common import command
from guesthouse.desk.desk import Desk
from guesthouse.desk.report import USUAL_DAYS, ResponseTimes
from guesthouse.domain.text import one_line
from guesthouse.text.chart import bars

_ENDINGS = {
    "answered": "Answered",
    "done": "Done",
    "asked": "Asked back",
    "staff": "Handed over",
    "unrecorded": "Ending not recorded",
}
_CHART_WIDTH = 62


@command("report")
@click.option("--days", type=int, default=USUAL_DAYS, metavar="N", help="Ending today. Default: 30.")
def report(desk: Desk, days: int) -> None:
    """Report on messages, unanswered questions, staff's pace and takings."""
    made, money = desk.reports.of_last(days), desk.house.money
    out.json(made)
    out.text(f"{made.first} to {made.last}\n\n== Messages ==")
    out.table((), ((_ENDINGS[key], n) for key, n in made.messages.items() if n or key != "unrecorded"))
    out.text("\n== Unanswered questions ==")
    out.table(("Times", "Question"), ((each.times, each.question) for each in made.unanswered), "None.")
    if made.unanswered:
        question = shlex.quote(one_line(made.unanswered[0].question))
        out.text(f"To teach the first: guesthouse teach house {question} ANSWER")
    out.text("\n== How long staff took ==")
    paces = [("Requests", *_cells(made.requests)), ("Tickets", *_cells(made.tickets))]
    out.table(("", "Settled", "Median", "Longest"), paces)
    out.text(f"\n== Occupancy ==\n{made.occupancy}% of {made.rooms} rooms or beds")
    _chart([night.rooms for night in made.nights], made.rooms, str(made.rooms))
    out.text(f"\n== Takings ==\n{money(made.takings)} for these nights, {money(made.unpaid)} of it unpaid.")
    out.text(f"{money(made.refunds)} was granted in refunds.")
    best = max(night.takings for night in made.nights)
    _chart([float(night.takings) for night in made.nights], float(best), money(best))


def _cells(pace: ResponseTimes) -> tuple[object, ...]:
    times = (pace.median_seconds, pace.longest_seconds)
    return pace.count, *(None if each is None else timedelta(seconds=each) for each in times)


def _chart(values: list[float], top: float, label: str) -> None:
    for number, line in enumerate(bars(values, top, _CHART_WIDTH) if any(values) else ()):
        out.text(f"│{line}│ {'' if number else label}".rstrip())
