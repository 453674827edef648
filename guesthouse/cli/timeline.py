"""The commands that read a conversation's past, fork it and move between its branches."""

import shlex
from collections.abc import Collection, Mapping, Sequence
from typing import Any, Literal

import click

from guesthouse.cli import out
from guesthouse.cli.common import COUNT, amount_in, at_most_one, branch_option, by_option, command, open_desk
from guesthouse.desk import serialize
from guesthouse.desk.consequences import Consequences
from guesthouse.desk.desk import Desk, diagram
from guesthouse.desk.forks import Action, Continue, Decide, Reroute, Rerun
from guesthouse.desk.timeline import short_id
from guesthouse.desk.views import OpenItem
from guesthouse.domain.errors import DeskError

_HARMLESS = "It would shelve nothing, and contradict nothing that the guest was told."
_carry = click.option(
    "--carry",
    multiple=True,
    metavar="ID",
    help="Keep this hold, request or ticket waiting, or with `all`, each.",
)
_dry_run = click.option("--dry-run", is_flag=True, help="Say what it would shelve and contradict, and stop.")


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
    out.write_json(desk.timeline.snapshot(guest, checkpoint), indent=None if out.wants_json() else 2)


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


@command("replay GUEST")
@branch_option
@click.option("--all", "every", is_flag=True, help="Also print the turns that are the same.")
def replay(desk: Desk, guest: str, branch: str | None, every: bool) -> None:
    """Run a conversation again on a scratch copy, and print what differs.

    It uses today's guides, rules, learning and model. It changes nothing, and sends nothing.
    """
    replayed = desk.replays.run(guest, branch)
    for notice in replayed.notices:
        out.note(notice)
    out.json(replayed)
    for number, turn in enumerate(replayed.turns, start=1):
        if not (turn.differs or every):
            continue
        out.text(f"== Turn {number}: {'differs' if turn.differs else 'the same'} ==")
        out.text(turn.said, indent=2)
        sides = ("Then", turn.before, turn.routes_before), ("Now", turn.after, turn.routes_after)
        for label, reply, routes in sides[: 1 + turn.differs]:
            out.text(f"{label} ({', '.join(routes)}):" if routes else f"{label}:")
            out.text(reply or ("No reply." if turn.kind == "message" else "No such request waits."), indent=2)
        out.text()
    out.text(
        f"Turns that differ: {replayed.differing} of {len(replayed.turns)}. Nothing was changed or sent."
    )


@command("trace GUEST")
@click.option("--turns", type=COUNT, default=1, metavar="N", help="The last N turns. Default: 1.")
@branch_option
def trace(desk: Desk, guest: str, turns: int, branch: str | None) -> None:
    """Show a turn's nodes, prompts, outputs, tokens and times."""
    traces = desk.timeline.traces(guest, branch, turns)
    out.json([serialize.trace(*each) for each in traces])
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
@_carry
@_dry_run
@by_option
def fork(
    guest: str,
    checkpoint: str,
    keep: bool,
    reverse: bool,
    name: str | None,
    carry: tuple[str, ...],
    dry_run: bool,
    by: str,
    **how: Any,
) -> None:
    """Start a branch at a checkpoint, and make it current.

    CHECKPOINT is an id from `history`, or a unique start or end of one. If the ledger changed after that
    point, the changes are listed and you must choose --keep or --reverse.
    """
    effects = chosen_effects(keep, reverse)
    action = _action(**how)
    with open_desk() as desk:
        plan, left = desk.forks.plan(guest, checkpoint, action), desk.conversations.guest(guest).branch
        listed = at_stake(plan.at_stake, reverse)
        carried = _carried(carry, listed)
        if dry_run:
            after = desk.forks.preview(guest, checkpoint, action, effects=effects or "keep", keep=carried)
            out.json({"effects": plan.effects, "at_stake": listed} | serialize.record(after))
            since = [f"In the ledger since then: {entry.summary}" for entry in plan.effects]
            out.text("\n".join([*since, *_consequences(listed, carried, after)]) or _HARMLESS)
            return
        turn = desk.forks.fork(guest, checkpoint, action, by=by, effects=effects, branch=name, keep=carried)
        after = desk.forks.contradictions(guest, left)
    if not out.wants_json():
        out.note(f"{turn.guest} is now on the branch {turn.branch}.")
        note_consequences(listed, [*carried, *turn.waiting], after, left)
    out.turn(turn)


def chosen_effects(keep: bool, reverse: bool) -> Literal["keep", "reverse"] | None:
    at_most_one(keep=keep, reverse=reverse)
    return "keep" if keep else "reverse" if reverse else None


def at_stake(items: Sequence[OpenItem], reverse: bool) -> list[OpenItem]:
    """Only a reversal closes tickets."""
    return [each for each in items if reverse or each.kind != "ticket"]


def _carried(typed: Sequence[str], listed: Sequence[OpenItem]) -> list[str]:
    return [each.id for each in listed] if "all" in typed else [each.upper() for each in typed]


def _consequences(listed: Sequence[OpenItem], kept: Collection[str], after: Consequences) -> list[str]:
    lines = []
    for each in listed:
        fate = "Kept" if each.id in kept else "Closed" if each.kind == "ticket" else "Shelved"
        lines.append(f"{fate}: {each.id}, {each.summary}")
    lines += [f"The guest was told: “{c.told}” But {c.subject} is {c.now}." for c in after.contradictions]
    lines += [f"The guest has both {one} and {other} on the same night." for one, other in after.overlaps]
    return [*lines, f"A correction to send: {after.draft}"] if after.draft else lines


def note_consequences(
    listed: Sequence[OpenItem], kept: Collection[str], after: Consequences, left: str
) -> None:
    for line in _consequences(listed, kept, after):
        out.note(line)
    if after.draft:
        out.note(f"`guesthouse contradictions GUEST --branch {shlex.quote(left)} --send` sends it.")


@command("contradictions GUEST")
@click.option("--branch", metavar="BRANCH", help="The one that was left. Default: the current one's parent.")
@click.option("--send", is_flag=True, help="Send the drafted correction, as staff.")
@by_option
def contradictions(desk: Desk, guest: str, branch: str | None, send: bool, by: str) -> None:
    """Show what a guest was told that no longer holds, with a correction."""
    if send:
        if not (turn := desk.forks.retract(guest, branch, by=by)):
            raise DeskError("Nothing that the guest was told is contradicted, so nothing was sent.")
        out.turn(turn)
        return
    out.json(after := desk.forks.contradictions(guest, branch))
    out.text("\n".join(_consequences((), (), after)) or "Nothing that the guest was told is contradicted.")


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
    return Rerun(edit) if again or edit is not None else Continue(message)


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


@command("switch GUEST BRANCH")
@_carry
@_dry_run
def switch(desk: Desk, guest: str, branch: str, carry: tuple[str, ...], dry_run: bool) -> None:
    """Make a branch current."""
    listed, left = desk.forks.preview_switch(guest, branch)[0], desk.conversations.guest(guest).branch
    carried = _carried(carry, listed)
    _, after = desk.forks.preview_switch(guest, branch, keep=carried)
    if not dry_run:
        desk.forks.switch(guest, branch, keep=carried)
    out.json({"at_stake": listed} | serialize.record(after))
    if dry_run:
        out.text("\n".join(_consequences(listed, carried, after)) or _HARMLESS)
        return
    if not out.wants_json():
        note_consequences(listed, carried, after, left)
    now = desk.conversations.guest(guest)
    out.text(f"{now.name} is now on the branch {now.branch}.")


@command("rename GUEST BRANCH NEW", json=False)
def rename(desk: Desk, guest: str, branch: str, new: str) -> None:
    """Rename a branch."""
    desk.forks.rename(guest, branch, new)
    out.text(f"Renamed {branch} to {new}.")
