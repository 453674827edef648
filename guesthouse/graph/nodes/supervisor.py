"""Hands each specialist its slice, then accepts each draft, sends it back, or quotes the owner."""

from typing import Literal, NotRequired, TypedDict

from langgraph.runtime import Runtime
from langgraph.types import Send

from guesthouse.graph import answers
from guesthouse.graph.context import Context
from guesthouse.graph.escalation import hand_over
from guesthouse.graph.output import NodeOutput
from guesthouse.graph.state import Assignment, Part, State, Update, slices_for


class SpecialistState(TypedDict):
    """All that a specialist sees: never the whole message."""

    assignment: Assignment
    slice: Part
    language: str
    translated: NotRequired[bool]
    """The answer will be translated, and one pass through a model is enough."""


def supervisor(state: State, runtime: Runtime[Context]) -> Update:
    if not state["assignments"]:
        slices = slices_for(state, "supervisor")
        return {"assignments": [Assignment(part=n, facts=[], status="drafting", rejected=[]) for n in slices]}
    out = NodeOutput(state, runtime)
    reviewed = [_review(out, each) for each in state["assignments"] if each["status"] == "drafted"]
    return out.update | {"assignments": reviewed}


def after_supervisor(state: State) -> list[Send] | Literal["reply"]:
    shared = {"language": state["language"], "translated": bool(state.get("foreign"))}
    drafting = (each for each in state["assignments"] if each["status"] == "drafting")
    briefs = [{"assignment": each, "slice": state["parts"][each["part"]], **shared} for each in drafting]
    return [Send("specialist", brief) for brief in briefs] or "reply"


def specialist(state: SpecialistState, runtime: Runtime[Context]) -> Update:
    """Finds the facts for one slice, and drafts from them. Several run side by side."""
    context, assignment, part = runtime.context, state["assignment"], state["slice"]
    out = NodeOutput({"language": state["language"]}, runtime)
    out.part = assignment["part"]
    if "fact" in part:  # Staff chose it, so it is given as written.
        return {"assignments": [assignment | {"facts": [part["fact"]], "status": "drafted", "draft": None}]}
    finder = context.readers().finder()
    found = finder.find(
        part["text"],
        guide=part["route"],
        now=context.ledger.now(),
        diet=out.diet,
        after=part.get("after"),
        told=part.get("told", []),
        complete=context.model.complete,
    )
    drafts = answers.Drafts(out, [match.fact for match in found], _in_full(part), assignment["rejected"])
    draft = drafts.write(drafts.question) if not state.get("translated") and drafts.are_worthwhile() else None
    facts = [fact.id for fact in drafts.facts]
    return {"assignments": [assignment | {"facts": facts, "status": "drafted", "draft": draft}]}


def _review(out: NodeOutput, assignment: Assignment) -> Assignment:
    out.part = assignment["part"]
    part, draft = out.state["parts"][out.part], assignment.get("draft")
    assignment = assignment | {"draft": None}
    found = answers.facts_named(out.house, assignment["facts"])
    facts = [fact for fact in found if answers.may_be_told(out, fact)]
    if not found:
        hand_over(out, "question", _in_full(part))
        return assignment | {"status": "unknown"}
    earlier = [each["facts"] for each in out.state["assignments"] if each["part"] < out.part]
    if any(set(assignment["facts"]) <= set(used) for used in earlier):
        return assignment | {"status": "repeated"}
    if found[0] not in facts:
        if out.state.get("claim_limit") != "wrong_claims":  # Sending the reference again would not help.
            out.say("answer.guests_only")
        return assignment | {"status": "withheld"}

    drafts = answers.Drafts(out, facts, part["text"], assignment["rejected"])
    status = "quoted" if draft is None else drafts.judge(draft)
    if status != "drafting":
        answer = draft if draft and status == "phrased" else out.phrases.sentences(*drafts.texts)
        answers.tell(out, answer, facts, part["text"])
    return assignment | {"status": status, "rejected": drafts.rejected}


def _in_full(part: Part) -> str:
    """A follow-up, after the question that it follows."""
    return " ".join(filter(None, [part.get("after"), part["text"]]))
