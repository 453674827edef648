"""The commands that read a conversation's past, fork it and move between its branches."""

from collections.abc import Mapping
from typing import Any, Literal

import click

from guesthouse.cli.books import out_entries
from guesthouse.cli.common import (
    COUNT,
    amount_in,
    at_most_one,
    branch_option,
    by_option,
    command,
    json_option,
    open_desk,
)
from guesthouse.cli.conversations import out_messages
from guesthouse.cli.printing import note, out, out_json, out_turn, table
from guesthouse.desk import shapes
from guesthouse.desk.desk import diagram
from guesthouse.desk.forks import Action, Again, Continue, Decide, Reroute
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
        out_json(shapes.plain(steps))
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
        out_json(shapes.plain(desk.timeline.moment(guest, checkpoint)), indent=None if as_json else 2)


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
        out_json(shapes.plain(comparison))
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


HISTORY = (history, state, trace, graph, compare)


@command()
@click.argument("guest")
@click.argument("checkpoint")
@click.option("--keep", is_flag=True, help="Leave in the ledger what the branch caused after that point.")
@click.option("--reverse", is_flag=True, help="Undo that, with compensating entries.")
@click.option("--name", metavar="BRANCH", help="The new branch's name. Default: fork-1, fork-2 and so on.")
@click.option("--message", metavar="TEXT", help="Send this next. In mid-turn, it replaces the message.")
@click.option("--again", is_flag=True, help="Run the guest's last message again.")
@click.option("--edit", metavar="TEXT", help="Run this in place of the guest's last message.")
@click.option("--route", metavar="ROUTE", help="Send the last message down this route.")
@click.option("--slice", "part", type=COUNT, metavar="N", help="With --route: which slice. Default: 1.")
@click.option("--approve", is_flag=True, help="Approve the request that waited there.")
@click.option("--decline", is_flag=True, help="Decline it.")
@click.option("--request", metavar="ID", help="Which request to decide, where several waited.")
@click.option("--amount", metavar="N", help="With --approve: grant this instead of what was asked.")
@click.option("--note", metavar="TEXT", help="Why it is decided so. The guest is told it too.")
@by_option
@json_option
def fork(
    guest: str,
    checkpoint: str,
    keep: bool,
    reverse: bool,
    name: str | None,
    by: str,
    as_json: bool,
    **how: Any,
) -> None:
    """Start a branch at a checkpoint, and make it current.

    CHECKPOINT is an id from `history`, or a unique start or end of one. If the ledger changed after that
    point, the changes are listed and you must choose --keep or --reverse.
    """
    at_most_one(keep=keep, reverse=reverse)
    effects: Literal["keep", "reverse"] | None = "keep" if keep else "reverse" if reverse else None
    action = _action(**how)
    with open_desk() as desk:
        turn = desk.forks.fork(guest, checkpoint, action, by=by, effects=effects, branch=name)
    if not as_json:
        note(f"{turn.guest} is now on the branch {turn.branch}.")
    out_turn(turn, as_json)


def _action(
    message: str | None,
    again: bool,
    edit: str | None,
    route: str | None,
    part: int | None,
    approve: bool,
    decline: bool,
    request: str | None,
    amount: str | None,
    note: str | None,
) -> Action:
    at_most_one(message=message, again=again, edit=edit, route=route, approve=approve, decline=decline)
    if part is not None and route is None:
        raise click.UsageError("--slice goes with --route.")
    if amount is not None and not approve:
        raise click.UsageError("--amount goes with --approve.")
    if approve or decline:
        return Decide(approve, request, None if amount is None else amount_in(amount), note or "")
    if request is not None or note is not None:
        raise click.UsageError("--request and --note go with --approve or --decline.")
    if route is not None:
        return Reroute(route, (part or 1) - 1)
    return Again(edit) if again or edit is not None else Continue(message)


@command()
@click.argument("guest")
@json_option
def branches(guest: str, as_json: bool) -> None:
    """List a guest's branches."""
    with open_desk() as desk:
        found = desk.timeline.branches(guest)
    if as_json:
        out_json(shapes.plain(found))
        return
    rows = (
        (
            "*" if branch.current else "",
            branch.name,
            short_id(branch.tip or ""),
            branch.parent and f"{branch.parent} at {short_id(branch.forked_at or '')}",
        )
        for branch in found
    )
    table(("", "Branch", "Tip", "Forked from"), rows)


@command()
@click.argument("guest")
@click.argument("branch")
def switch(guest: str, branch: str) -> None:
    """Make a branch current."""
    with open_desk() as desk:
        desk.forks.switch(guest, branch)
        now = desk.conversations.guest(guest)
    out(f"{now.name} is now on the branch {now.branch}.")


@command()
@click.argument("guest")
@click.argument("branch")
@click.argument("new")
def rename(guest: str, branch: str, new: str) -> None:
    """Rename a branch."""
    with open_desk() as desk:
        desk.forks.rename(guest, branch, new)
    out(f"Renamed {branch} to {new}.")


FORKS = (fork, branches, switch, rename)
