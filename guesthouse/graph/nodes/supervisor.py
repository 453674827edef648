"""Hands each specialist its slice, then accepts each draft, sends it back, or quotes the owner."""

from typing import Literal

from langgraph.runtime import Runtime
from langgraph.types import Send

from guesthouse.graph import answers
from guesthouse.graph.clerk import Clerk
from guesthouse.graph.context import Context
from guesthouse.graph.edges import slices_for
from guesthouse.graph.memory import recall
from guesthouse.graph.nodes.specialist import Brief
from guesthouse.graph.state import Assignment, State, Update
from guesthouse.text.diet import Diet, speaks_of_own_diet


def supervisor(state: State, runtime: Runtime[Context]) -> Update:
    if not state["assignments"]:
        slices = slices_for(state, "supervisor")
        return {"assignments": [Assignment(part=n, facts=[], status="drafting", rejected=[]) for n in slices]}
    clerk = Clerk(state, runtime.context)
    diet = recall(runtime.store, runtime.context.guest.id).diet
    reviewed = [_review(clerk, each, diet) for each in state["assignments"] if each["status"] == "drafted"]
    return clerk.update | {"assignments": reviewed}


def after_supervisor(state: State) -> list[Send] | Literal["reply"]:
    briefs = [
        Brief(assignment=each, slice=state["parts"][each["part"]], language=state["language"])
        for each in state["assignments"]
        if each["status"] == "drafting"
    ]
    return [Send("specialist", brief) for brief in briefs] or "reply"


def _review(clerk: Clerk, assignment: Assignment, diet: Diet) -> Assignment:
    clerk.part = assignment["part"]
    part, language = clerk.state["parts"][clerk.part], clerk.state["language"]
    question, draft = part["text"], assignment.get("draft")
    assignment = assignment | {"draft": None}
    found = answers.facts_named(clerk.house, assignment["facts"])
    facts = [fact for fact in found if answers.may_be_told(clerk, fact)]
    if not found:
        if speaks_of_own_diet(question):
            clerk.say("answer.noted")
        else:
            answers.admit_not_knowing(clerk, " ".join(filter(None, [part.get("after"), question])))
        return assignment | {"status": "unknown"}
    earlier = [each["facts"] for each in clerk.state["assignments"] if each["part"] < clerk.part]
    if any(set(assignment["facts"]) <= set(used) for used in earlier):
        return assignment | {"status": "repeated"}
    if found[0] not in facts:
        clerk.say("answer.guests_only")
        return assignment | {"status": "withheld"}

    texts = answers.texts_of(facts, language)
    if draft is not None:
        objection = answers.objection(clerk.context, draft, texts, question, language, assignment["rejected"])
        if objection is None:
            answers.tell(clerk, draft, facts, question, diet)
            return assignment | {"status": "phrased"}
        assignment["rejected"] = [*assignment["rejected"], {"draft": draft, "reason": objection.reason}]
        if objection.send_back:
            return assignment | {"status": "drafting"}
    answers.tell(clerk, clerk.voice.listed(texts, by="sentences"), facts, question, diet)
    return assignment | {"status": "quoted"}
