"""One guide's specialist: finds the facts for its slice and drafts from them. Several run side by side."""

from typing import TypedDict

from langgraph.runtime import Runtime

from guesthouse.domain.guides import Fact
from guesthouse.domain.house import House
from guesthouse.graph import answers
from guesthouse.graph.context import Context
from guesthouse.graph.memory import recall
from guesthouse.graph.state import Assignment, Part, Update


class Brief(TypedDict):
    """All that a specialist sees: never the whole message."""

    assignment: Assignment
    slice: Part
    language: str


def specialist(state: Brief, runtime: Runtime[Context]) -> Update:
    context, assignment, part, language = (
        runtime.context,
        state["assignment"],
        state["slice"],
        state["language"],
    )
    diet = recall(runtime.store, context.guest.id).diet
    matches = context.readers().finder.find(
        part["text"], guide=part["route"], now=context.ledger.now(), diet=diet, after=part.get("after")
    )
    facts = [match.fact for match in matches]
    draft = None
    # With no fact to go on a model invents one, so it is not called.
    if facts and all(_may_be_phrased(context.house, fact) for fact in facts):
        question = " ".join(filter(None, [part.get("after"), part["text"]]))
        if answers.worth_drafting(context, language):
            texts = answers.texts_of(facts, language)
            draft = answers.write_draft(
                context, assignment["part"], texts, question, language, assignment["rejected"]
            )
    return {
        "assignments": [assignment | {"facts": [f.id for f in facts], "status": "drafted", "draft": draft}]
    }


def _may_be_phrased(house: House, fact: Fact) -> bool:
    guide = house.guide(fact.guide)
    return guide is not None and guide.phrase and not fact.guests_only
