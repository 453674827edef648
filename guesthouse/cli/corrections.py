"""The commands that correct a reply, and list or take back what the desk has learnt from that."""

from dataclasses import asdict, replace
from typing import Any

import click

from guesthouse.cli import out
from guesthouse.cli.common import COUNT, at_most_one, by_option, command, open_desk
from guesthouse.cli.timeline import at_stake, chosen_effects, note_consequences
from guesthouse.desk.corrections import Fix
from guesthouse.desk.desk import Desk
from guesthouse.domain.corrections import READINGS, Correction
from guesthouse.domain.text import one_line


@command("correct GUEST [CHECKPOINT]", desk=False)
@click.option("--reading", metavar="NAME", help=f"What the guest meant: {', '.join(READINGS)}.")
@click.option("--fact", metavar="ID", help="The fact that answers it, from `facts`.")
@click.option("--answer", metavar="TEXT", help="Your own answer. It is saved as a fact.")
@click.option("--person", is_flag=True, help="It should have gone to staff.")
@click.option("--slice", "part", type=COUNT, metavar="N", help="Only this request of the message.")
@click.option("--keep", is_flag=True, help="Leave in the ledger what the branch caused from that turn on.")
@click.option("--reverse", is_flag=True, help="Undo that, with compensating entries.")
@click.option("--once", is_flag=True, help="Mend this conversation, and learn nothing.")
@click.option("--force", is_flag=True, help="Replace the kept cases that it would break.")
@by_option
def correct(
    guest: str,
    checkpoint: str | None,
    keep: bool,
    reverse: bool,
    once: bool,
    force: bool,
    by: str,
    **how: Any,
) -> None:
    """Say what a reply should have been. The desk reruns it and learns.

    It corrects the reply to the guest's last message, or to their last by CHECKPOINT.
    """
    effects = chosen_effects(keep, reverse)
    fix = _fix(**how)
    with open_desk() as desk:
        left, plan = desk.conversations.guest(guest).branch, desk.corrections.plan(guest, checkpoint)
        done = desk.corrections.correct(
            guest, checkpoint, fix, by=by, effects=effects, learn=not once, force=force
        )
        after = desk.forks.contradictions(guest, left)
    turn, learnt = done.turn, done.learnt
    replaced = [each.id for each in done.replaced]
    out.json({"turn": turn, "learnt": learnt and _as_json(learnt), "replaced": replaced})
    for notice in turn.notices:
        out.note(notice)
    if not out.wants_json():
        # The new reply takes the place of the wrong one's own ticket, so that needs no apology.
        own = {each.id for each in plan.at_stake if each.redone and each.kind == "ticket"}
        if all(each.subject in own for each in after.contradictions):
            after = replace(after, contradictions=(), draft="")
        note_consequences(at_stake(plan.at_stake, reverse), turn.waiting, after, left)
    out.text(f"Ran it again for {turn.guest}, on the branch {turn.branch}:")
    out.text(turn.reply, indent=2)
    if learnt:
        out.text(f"Learnt {learnt.id}: “{one_line(learnt.text, 80)}” → {learnt.fact or learnt.reading}")
        out.text("Kept it as a case, with names and numbers masked. `guesthouse eval` runs it.")
    if replaced:
        out.text(f"It replaces {', '.join(replaced)}.")


def _fix(reading: str | None, fact: str | None, answer: str | None, person: bool, part: int | None) -> Fix:
    at_most_one(reading=reading, fact=fact, answer=answer, person=person)
    if not person and (reading, fact, answer) == (None, None, None):
        raise click.UsageError("Say what it should have been: --reading, --fact, --answer or --person.")
    return Fix("person" if person else reading, fact, answer, None if part is None else part - 1)


def _as_json(correction: Correction) -> dict[str, Any]:
    return asdict(correction) | {"case": correction.case}


@command("corrections")
def corrections(desk: Desk) -> None:
    """List what the desk has learnt from corrections."""
    learnt = desk.corrections.all()
    out.json([_as_json(each) for each in learnt])
    rows = ((c.id, f"{c.at:%Y-%m-%d}", c.by, c.fact or c.reading, one_line(c.text, 80)) for c in learnt)
    out.table(("Id", "When", "By", "Read as", "Words"), rows, "Nothing has been corrected yet.")


@command("unlearn ID")
def unlearn(desk: Desk, id: str) -> None:
    """Take a correction back, with its case."""
    gone = desk.corrections.forget(id)
    out.json(_as_json(gone))
    out.text(f"Took back {gone.id}: “{one_line(gone.text, 80)}”")
