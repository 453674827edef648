"""Hands each specialist its slice, then accepts each draft, sends it back, or quotes the owner."""

from typing import Literal, NotRequired, TypedDict

from langgraph.runtime import Runtime
from langgraph.types import Send

from guesthouse.answering.choice import choose_fact
from guesthouse.graph import answers
from guesthouse.graph.context import Context
from guesthouse.graph.edges import slices_for
from guesthouse.graph.filing import hand_over
from guesthouse.graph.memory import recall
from guesthouse.graph.output import NodeOutput
from guesthouse.graph.state import Assignment, Part, State, Update
from guesthouse.text.diet import Diet


class Brief(TypedDict):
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
    out = NodeOutput(state, runtime.context)
    diet = recall(runtime.store, runtime.context.guest.id).diet
    reviewed = [_review(out, each, diet) for each in state["assignments"] if each["status"] == "drafted"]
    return out.update | {"assignments": reviewed}


def after_supervisor(state: State) -> list[Send] | Literal["reply"]:
    briefs = [
        Brief(
            assignment=each,
            slice=state["parts"][each["part"]],
            language=state["language"],
            translated=bool(state.get("foreign")),
        )
        for each in state["assignments"]
        if each["status"] == "drafting"
    ]
    return [Send("specialist", brief) for brief in briefs] or "reply"


def specialist(state: Brief, runtime: Runtime[Context]) -> Update:
    """Finds the facts for one slice, and drafts from them. Several run side by side."""
    context, assignment = runtime.context, state["assignment"]
    part, language = state["slice"], state["language"]
    diet = recall(runtime.store, context.guest.id).diet
    found = choose_fact(
        context.readers().finder,
        part["text"],
        context.model.complete,
        guide=part["route"],
        now=context.ledger.now(),
        diet=diet,
        after=part.get("after"),
        told=part.get("told", []),
    )
    facts = [match.fact for match in found]
    question, draft = " ".join(filter(None, [part.get("after"), part["text"]])), None
    if not state.get("translated") and answers.worth_drafting(context, facts, question, language, diet):
        texts, rejected = answers.texts_of(facts, language), assignment["rejected"]
        draft = answers.write_draft(context, assignment["part"], texts, question, language, rejected)
    return {
        "assignments": [assignment | {"facts": [f.id for f in facts], "status": "drafted", "draft": draft}]
    }


def _review(out: NodeOutput, assignment: Assignment, diet: Diet) -> Assignment:
    out.part = assignment["part"]
    part, language = out.state["parts"][out.part], out.state["language"]
    question, draft = part["text"], assignment.get("draft")
    assignment = assignment | {"draft": None}
    found = answers.facts_named(out.house, assignment["facts"])
    facts = [fact for fact in found if answers.may_be_told(out, fact)]
    if not found:
        hand_over(out, "question", " ".join(filter(None, [part.get("after"), question])))
        return assignment | {"status": "unknown"}
    earlier = [each["facts"] for each in out.state["assignments"] if each["part"] < out.part]
    if any(set(assignment["facts"]) <= set(used) for used in earlier):
        return assignment | {"status": "repeated"}
    if found[0] not in facts:
        out.say("answer.guests_only")
        return assignment | {"status": "withheld"}

    texts = answers.texts_of(facts, language)
    if draft is not None:
        objection = answers.objection(out.context, draft, texts, question, language, assignment["rejected"])
        if objection is None:
            answers.tell(out, draft, facts, question, diet)
            return assignment | {"status": "phrased"}
        assignment["rejected"] = [*assignment["rejected"], {"draft": draft, "reason": objection.reason}]
        if objection.send_back:
            return assignment | {"status": "drafting"}
    answers.tell(out, out.phrases.listed(texts, by="sentences"), facts, question, diet)
    return assignment | {"status": "quoted"}
