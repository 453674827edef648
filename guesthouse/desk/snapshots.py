"""Summarises a checkpoint, and builds its `Snapshot`: the state, the routing and each node's cost."""

from collections.abc import Mapping, Sequence
from typing import Any

from guesthouse.desk.views import NodeCost, Slice, Snapshot
from guesthouse.domain.conversation import Job, Step
from guesthouse.domain.text import one_line
from guesthouse.text.words import data_file

START = "__start__"
Values = Mapping[str, Any]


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
        case "__start__" if "kept" in values["incoming"].get("notice", ()):
            return "staff kept what waited on another branch"
        case "__start__" if "notice" in values["incoming"]:
            return "the desk had news for the guest"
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


def ending_of(job: Job, values: Values) -> str | None:
    """Of a guest's new message: that of its least settled part. A message that nothing read is staff's."""
    if job.kind != "message" or job.details["incoming"]["role"] != "guest":
        return None
    endings = {part.get("ending") for part in values.get("parts", [])}
    return next((each for each in ("staff", "asked", "done", "answered") if each in endings), "staff")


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
    told = {key: value for key, value in act.items() if (key, value) != ("times", 1)}
    shown = (key if value is True else value for key, value in told.items() if not isinstance(value, dict))
    return " ".join(map(str, filter(None, shown)))


def snapshot(steps: Sequence[Step], values: Values, before: Values, trace: Values) -> Snapshot:
    """`steps` are its turn's, oldest first, ending at the checkpoint itself."""
    path = tuple(node for step in steps for node in step.ran if node != START)
    costs = []
    for node in dict.fromkeys(path):
        calls = [call for call in trace.get("calls", []) if call["node"] == node]
        seconds = _time_taken([run for run in trace.get("nodes", []) if run["node"] == node])
        tokens_in, tokens_out = (sum(call[key] for call in calls) for key in ("tokens_in", "tokens_out"))
        costs.append(NodeCost(node, seconds, len(calls), tokens_in, tokens_out))
    changed = tuple(key for key in values if (values[key] or None) != (before.get(key) or None))
    return Snapshot(steps[-1], values, changed, slices_in(values), path, tuple(costs))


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
