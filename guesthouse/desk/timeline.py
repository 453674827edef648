"""Reading a guest's past: branches, turns and checkpoints, with the state at each put into words."""

from collections.abc import Mapping, Sequence
from typing import Any

from guesthouse.desk.home import Home
from guesthouse.desk.queue import JobQueue
from guesthouse.desk.views import Comparison, Moment, NodeCost, Side, Slice
from guesthouse.domain.conversation import Branch, Guest, PastTurn, Step
from guesthouse.domain.errors import DeskError
from guesthouse.domain.text import one_line
from guesthouse.text.words import data_file

START = "__start__"
Values = Mapping[str, Any]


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

    def moment(self, name: str, checkpoint: str | None = None) -> Moment:
        guest, step = self._home.guest(name), self.step(name, checkpoint)
        values = self._queue.engine.snapshot(guest.id, step.id).values
        (turn,) = self.turns(step.id, 1)
        steps = self.steps_of(turn)[::-1] or [step]
        return moment_of(steps, values, self._values_before(guest, step), self._history.trace(turn.id))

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

    def _side(self, branch: Branch, parted: Step | None) -> Side:
        history, shared = self._history, parted.id if parted else None
        messages = self._home.threads.messages.at(branch.tip)
        common = {turn.checkpoint for turn in self.turns(shared)}
        turns = [turn for turn in reversed(self.turns(branch.tip)) if turn.checkpoint not in common]
        caused = history.caused_up_to(branch.tip) - history.caused_up_to(shared)
        return Side(
            branch=branch.name,
            messages=tuple(m for m in messages if m.id > ((parted and parted.message) or 0)),
            turns=tuple((turn, tuple(history.result(turn.id).get("routes", ()))) for turn in turns),
            entries=tuple(self._home.ledger.entries.numbered(caused)),
        )

    def _values_before(self, guest: Guest, step: Step) -> dict[str, Any]:
        try:
            return dict(self._queue.engine.snapshot(guest.id, step.parent).values) if step.parent else {}
        except DeskError:  # It was pruned.
            return {}


def describe(
    checkpoint: str, parent: str | None, ran: Sequence[str], after: Sequence[str], values: Values
) -> Step:
    did = [_did(node, after, values) for node in dict.fromkeys(ran)]
    if "approval" in after:
        did.append(f"waiting for staff on {', '.join(values['open_requests'])}")
    summary = "a message arrived" if START in after else "; ".join(did) or "forked here"
    return Step(
        id=checkpoint,
        parent=parent,
        next=tuple(after),
        ran=tuple(ran),
        summary=summary[0].upper() + summary[1:],
        message=values.get("last_message"),
        caused=tuple(values.get("caused", ())),
    )


def _did(node: str, after: Sequence[str], values: Values) -> str:
    match node:
        case "__start__":
            return f'{values["incoming"]["role"]} wrote "{one_line(values["incoming"]["text"], 50)}"'
        case "screen":
            found = "an emergency" if values["emergency"] else f"language {values['language']}"
            return f"screened: {found}"
        case "classify":
            return f"routed to {', '.join(routes_in(values))}"
        case "supervisor":
            return "briefed the specialists" if "specialist" in after else "checked the answers"
        case "agent":
            return f"agent chose {values['agent_steps'][-1]['tool']}"
        case "reply":
            return "replied" if values["messages"][-1]["role"] == "assistant" else "stayed silent"
        case "approval":
            return f"staff decided {values['decision']['request']}"
    return str(data_file("staff")["nodes"].get(node, node))


def routes_in(values: Values) -> list[str]:
    return list(dict.fromkeys(part["route"] for part in values.get("parts", [])))


def slices_in(values: Values) -> tuple[Slice, ...]:
    return tuple(_slice(number, part, values) for number, part in enumerate(values.get("parts", [])))


def _slice(number: int, part: Values, values: Values) -> Slice:
    steps = [step for step in values.get("agent_steps", []) if step["part"] == number]
    assignments = [each for each in values.get("assignments", []) if each["part"] == number]
    work = [*assignments, *steps]
    found = [fact for each in work for fact in each.get("facts", [])]
    return Slice(
        **{key: part[key] for key in ("text", "route", "confidence", "by")},
        outcome="unsure" if part.get("unsure") else assignments[0]["status"] if assignments else "",
        facts=tuple(found if work or "after" in part else part.get("told", ())),
        rejected=tuple((no["draft"], no["reason"]) for each in work for no in each.get("rejected", [])),
        tools=tuple((s["tool"], " ".join(s.get("result", []))) for s in steps if s["tool"] != "answer"),
        act=_act_in_words(part.get("act", {})),
        ending=part.get("ending", ""),
    )


def _act_in_words(act: Values) -> str:
    """Such as "Refund 200 wording". The State panel has a stay's details."""
    shown = (key if value is True else value for key, value in act.items() if not isinstance(value, dict))
    return " ".join(map(str, filter(None, shown)))


def moment_of(steps: Sequence[Step], values: Values, before: Values, trace: Values) -> Moment:
    """`steps` are its turn's, oldest first, ending at the moment itself."""
    path = tuple(node for step in steps for node in step.ran if node != START)
    costs = []
    for node in dict.fromkeys(path):
        calls = [call for call in trace.get("calls", []) if call["node"] == node]
        seconds = _time_taken([run for run in trace.get("nodes", []) if run["node"] == node])
        tokens_in, tokens_out = (sum(call[key] for call in calls) for key in ("tokens_in", "tokens_out"))
        costs.append(NodeCost(node, seconds, len(calls), tokens_in, tokens_out))
    changed = tuple(key for key in values if (values[key] or None) != (before.get(key) or None))
    return Moment(steps[-1], values, changed, slices_in(values), path, tuple(costs))


def _time_taken(runs: Sequence[Values]) -> float:
    """Specialists run side by side, so time that they share counts once. A run with no start shares none."""
    total = until = 0.0
    for run in sorted(runs, key=lambda run: run.get("at", 0)):
        start = run.get("at", until)
        end = start + run["seconds"]
        if end > until:
            total += end - max(start, until)
            until = end
    return total
