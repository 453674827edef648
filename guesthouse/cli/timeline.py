"""Reading a conversation's past."""

from collections.abc import Mapping
from typing import Any

import click

from guesthouse.cli.books import out_entries
from guesthouse.cli.conversations import out_messages
from guesthouse.cli.opening import open_desk
from guesthouse.cli.parsing import COUNT, branch_option, command, json_option
from guesthouse.cli.printing import out, out_json, table
from guesthouse.desk import shapes
from guesthouse.desk.desk import diagram
from guesthouse.desk.timeline import short_id


@command()
@click.argument("guest")
@branch_option
@click.option("--limit", type=COUNT, metavar="N", help="Only the newest N.")
@json_option
def history(guest: str, branch: str | None, limit: int | None, as_json: bool) -> None:
    """List a branch's checkpoints, newest first."""
    with open_desk() as desk:
        steps = desk.timeline.checkpoints(guest, branch, limit)
    if as_json:
        out_json([shapes.checkpoint(step) for step in steps])
        return
    rows = ((short_id(step.id), ", ".join(step.next), step.summary) for step in steps)
    table(("Checkpoint", "Next", "What happened"), rows, "No checkpoints yet.")


@command()
@click.argument("guest")
@click.argument("checkpoint", required=False)
@json_option
def state(guest: str, checkpoint: str | None, as_json: bool) -> None:
    """Print the graph's state, now or at a checkpoint."""
    with open_desk() as desk:
        out_json(shapes.state(desk.timeline.moment(guest, checkpoint)), indent=None if as_json else 2)


@command()
@click.argument("guest")
@click.argument("first", metavar="BRANCH")
@click.argument("second", metavar="OTHER")
@json_option
def compare(guest: str, first: str, second: str, as_json: bool) -> None:
    """Compare two branches from where they part."""
    with open_desk() as desk:
        comparison = desk.timeline.compare(guest, first, second)
    if as_json:
        out_json(shapes.comparison(comparison))
        return
    parted = comparison.parted_at
    out(f"They part at {short_id(parted.id)}: {parted.summary}" if parted else "They share no checkpoint.")
    for side in (comparison.left, comparison.right):
        out()
        out(f"== {side.branch} ==")
        rows = ((short_id(turn.checkpoint), ", ".join(routes), turn.summary) for turn, routes in side.turns)
        table(("Checkpoint", "Routes", "Turn"), rows, "Nothing since.")
        if side.messages:
            out()
            out_messages(side.messages)
        if side.entries:
            out()
            out_entries(side.entries)


@command()
@click.argument("guest")
@click.option("--turns", type=COUNT, default=1, metavar="N", help="The last N turns. Default: 1.")
@branch_option
@json_option
def trace(guest: str, turns: int, branch: str | None, as_json: bool) -> None:
    """Show a turn's nodes, prompts, outputs, tokens and times."""
    with open_desk() as desk:
        traces = desk.timeline.traces(guest, branch, turns)
    if as_json:
        out_json([shapes.trace(*each) for each in traces])
        return
    if not traces:
        out("No turns yet.")
    for turn, kept in traces:
        out(f"== {short_id(turn.checkpoint)}, {turn.at:%Y-%m-%d %H:%M}: {turn.summary} ==")
        nodes = ((run["node"], _ms(run.get("at")), _ms(run["seconds"])) for run in kept["nodes"])
        table(("Node", "Began", "Took"), nodes, "No trace is kept for this turn.")
        for call in kept["calls"]:
            _out_call(call)


def _ms(seconds: float | None) -> str:
    return "" if seconds is None else f"{seconds * 1000:,.0f} ms"


def _out_call(call: Mapping[str, Any]) -> None:
    cost = f"{call['tokens_in']} tokens in, {call['tokens_out']} out, {call['seconds']:.2f} s"
    out(f"Model call by {call['node']}: {cost}")
    parts = [
        ("system", call["system"]),
        *(("example", "\n".join(exchange)) for exchange in call.get("examples", [])),
        *((name, call[name]) for name in ("prompt", "output", "error")),
    ]
    for name, words in parts:
        if words:
            out(f"{name}:", indent=2)
            out(words, indent=4)


@command()
@json_option
def graph(as_json: bool) -> None:
    """Print the graph as Mermaid."""
    drawn = diagram()
    if as_json:
        out_json(shapes.plain(drawn))
    else:
        out(drawn.mermaid)


COMMANDS = (history, state, trace, graph, compare)
