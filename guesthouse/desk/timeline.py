"""Reading a guest's past: branches, turns, checkpoints, and the state at each."""

from typing import Any

from guesthouse.desk import snapshots
from guesthouse.desk.home import Home
from guesthouse.desk.queue import JobQueue
from guesthouse.desk.views import ComparedBranch, Comparison, Snapshot
from guesthouse.domain.conversation import Branch, Guest, PastTurn, Step
from guesthouse.domain.errors import DeskError
from guesthouse.domain.text import one_line


def short_id(checkpoint: str) -> str:
    """Ids start with the time, so it is their ends that differ."""
    return checkpoint[-8:]


class Timeline:
    def __init__(self, home: Home, queue: JobQueue) -> None:
        self._home, self._queue, self._history = home, queue, home.threads.history

    def branches(self, name: str) -> list[Branch]:
        return self._home.threads.guests.branches(self._home.guest(name).id)

    def checkpoints(self, name: str, branch: str | None = None, limit: int | None = None) -> list[Step]:
        """Newest first."""
        return self._history.steps_back(self._home.branch(self._home.guest(name), branch).tip, limit)

    def turns(self, checkpoint: str | None, limit: int | None = None) -> list[PastTurn]:
        """Newest first, back from a branch's tip. For the next page, pass the last turn's `start`."""
        return self._history.turns_back(checkpoint, limit)

    def steps_of(self, turn: PastTurn) -> list[Step]:
        """Newest first."""
        return self._history.steps_back(turn.checkpoint, turn=turn.id)

    def step(self, name: str, checkpoint: str | None = None) -> Step:
        """By its id, or a unique start or end of it. With none, the current branch's tip."""
        guest = self._home.guest(name)
        typed = checkpoint if checkpoint is not None else self._home.branch(guest).tip
        if typed is None:
            raise DeskError(f"{guest.name} has no checkpoints yet. Send a message first.")
        typed = one_line(typed, 60).lower()
        found = self._history.matching(guest.id, typed) if typed else []
        if len(found) > 1:
            raise DeskError(
                f"{typed!r} matches {len(found)} of {guest.name}'s checkpoints. Give more of the id."
            )
        if not found:
            raise DeskError(f"{guest.name} has no checkpoint {typed!r}. `guesthouse history` lists them.")
        return found[0]

    def snapshot(self, name: str, checkpoint: str | None = None) -> Snapshot:
        guest, step = self._home.guest(name), self.step(name, checkpoint)
        values = self._queue.engine.get_state(guest.id, step.id).values
        (turn,) = self.turns(step.id, 1)
        steps = self.steps_of(turn)[::-1] or [step]
        return snapshots.snapshot(
            steps, values, self._values_before(guest, step), self._history.trace(turn.id)
        )

    def traces(
        self, name: str, branch: str | None = None, limit: int = 1
    ) -> list[tuple[PastTurn, dict[str, Any]]]:
        """The last turns' nodes and model calls, newest first."""
        turns = self.turns(self._home.branch(self._home.guest(name), branch).tip, limit)
        return [(turn, self._history.trace(turn.id)) for turn in turns]

    def compare(self, name: str, left: str, right: str) -> Comparison:
        guest = self._home.guest(name)
        one, other = (self._home.branch(guest, each) for each in (left, right))
        parted = self._history.last_in_common(one.tip, other.tip)
        return Comparison(parted, self._side(one, parted), self._side(other, parted))

    def _side(self, branch: Branch, parted: Step | None) -> ComparedBranch:
        history, shared = self._history, parted.id if parted else None
        messages = self._home.threads.messages.at(branch.tip)
        common = {turn.checkpoint for turn in self.turns(shared)}
        turns = [turn for turn in reversed(self.turns(branch.tip)) if turn.checkpoint not in common]
        caused = history.caused_up_to(branch.tip) - history.caused_up_to(shared)
        return ComparedBranch(
            branch=branch.name,
            messages=tuple(m for m in messages if m.id > ((parted and parted.message) or 0)),
            turns=tuple((turn, tuple(history.result(turn.id).get("routes", ()))) for turn in turns),
            entries=tuple(self._home.ledger.entries.numbered(caused)),
        )

    def _values_before(self, guest: Guest, step: Step) -> dict[str, Any]:
        try:
            return dict(self._queue.engine.get_state(guest.id, step.parent).values) if step.parent else {}
        except DeskError:  # It was pruned.
            return {}
