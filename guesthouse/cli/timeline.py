"""The commands that read a conversation's past, fork it and move between its branches."""

from collections.abc import Mapping
from typing import Any, Literal

import click

from guesthouse.cli import out
from guesthouse.cli.common import COUNT, amount_in, at_most_one, branch_option, by_option, command, open_desk
from guesthouse.desk import shapes
from guesthouse.desk.desk import Desk, diagram
from guesthouse.desk.forks import Action, Again, Continue, Decide, Reroute
from guesthouse.desk.timeline import short_id


@command("history GUEST")
@branch_option
@click.option("--limit", type=COUNT, metavar="N", help="Only the newest N.")
def history(desk: Desk, guest: str, branch: str | None, limit: int | None) -> None:
    """List a branch's checkpoints, newest first."""
    steps = desk.timeline.checkpoints(guest, branch, limit)
    out.json(steps)
    rows = ((short_id(step.id), ", ".join(step.next), step.summary) for step in steps)
    out.table(("Checkpoint", "Next", "What happened"), rows, "No checkpoints yet.")


@command("state GUEST [CHECKPOINT]")
def state(desk: Desk, guest: str, checkpoint: str | None) -> None:
    """Print the graph's state, now or at a checkpoint."""
    out.write_json(desk.timeline.moment(guest, checkpoint), indent=None if out.wants_json() else 2)


@command("compare GUEST BRANCH OTHER")
def compare(desk: Desk, guest: str, branch: str, other: str) -> None:
    """Compare two branches from where they part."""
    comparison = desk.timeline.compare(guest, branch, other)
    out.json(comparison)
    parted = comparison.parted_at
    out.text(
        f"They part at {short_id(parted.id)}: {parted.summary}" if parted else "They share no checkpoint."
    )
    for side in (comparison.left, comparison.right):
        out.text()
        out.text(f"== {side.branch} ==")
        rows = ((short_id(turn.checkpoint), ", ".join(routes), turn.summary) for turn, routes in side.turns)
        out.table(("Checkpoint", "Routes", "Turn"), rows, "Nothing since.")
        if side.messages:
            out.text()
            out.messages(side.messages)
        if side.entries:
            out.text()
            out.entries(side.entries)


@command("trace GUEST")
@click.option("--turns", type=COUNT, default=1, metavar="N", help="The last N turns. Default: 1.")
@branch_option
def trace(desk: Desk, guest: str, turns: int, branch: str | None) -> None:
    """Show a turn's nodes, prompts, outputs, tokens and times."""
    traces = desk.timeline.traces(guest, branch, turns)
    out.json([shapes.trace(*each) for each in traces])
    if not traces:
        out.text("No turns yet.")
    for turn, kept in traces:
        out.text(f"== {short_id(turn.checkpoint)}, {turn.at:%Y-%m-%d %H:%M}: {turn.summary} ==")
        nodes = ((run["node"], _ms(run.get("at")), _ms(run["seconds"])) for run in kept["nodes"])
        out.table(("Node", "Began", "Took"), nodes, "No trace is kept for this turn.")
        for call in kept["calls"]:
            _out_call(call)


def _ms(seconds: float | None) -> str:
    return "" if seconds is None else f"{seconds * 1000:,.0f} ms"


def _out_call(call: Mapping[str, Any]) -> None:
    cost = f"{call['tokens_in']} tokens in, {call['tokens_out']} out, {call['seconds']:.2f} s"
    out.text(f"Model call by {call['node']}: {cost}")
    parts = [
        ("system", call["system"]),
        *(("example", "\n".join(exchange)) for exchange in call.get("examples", [])),
        *((name, call[name]) for name in ("prompt", "output", "error")),
    ]
    for name, words in parts:
        if words:
            out.text(f"{name}:", indent=2)
            out.text(words, indent=4)


@command("graph", desk=False)
def graph() -> None:
    """Print the graph as Mermaid."""
    drawn = diagram()
    out.json(drawn)
    out.text(drawn.mermaid)


@command("fork GUEST CHECKPOINT", desk=False)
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
def fork(
    guest: str, checkpoint: str, keep: bool, reverse: bool, name: str | None, by: str, **how: Any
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
    if not out.wants_json():
        out.note(f"{turn.guest} is now on the branch {turn.branch}.")
    out.turn(turn)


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


@command("branches GUEST")
def branches(desk: Desk, guest: str) -> None:
    """List a guest's branches."""
    found = desk.timeline.branches(guest)
    out.json(found)
    rows = []
    for each in found:
        origin = each.parent and f"{each.parent} at {short_id(each.forked_at or '')}"
        rows.append(("*" if each.current else "", each.name, short_id(each.tip or ""), origin))
    out.table(("", "Branch", "Tip", "Forked from"), rows)


@command("switch GUEST BRANCH", json=False)
def switch(desk: Desk, guest: str, branch: str) -> None:
    """Make a branch current."""
    desk.forks.switch(guest, branch)
    now = desk.conversations.guest(guest)
    out.text(f"{now.name} is now on the branch {now.branch}.")


@command("rename GUEST BRANCH NEW", json=False)
def rename(desk: Desk, guest: str, branch: str, new: str) -> None:
    """Rename a branch."""
    desk.forks.rename(guest, branch, new)
    out.text(f"Renamed {branch} to {new}.")


SECTIONS = {"History": (history, state, trace, graph, compare), "Forks": (fork, branches, switch, rename)}
