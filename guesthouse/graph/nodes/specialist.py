"""One guide's specialist: finds the facts for its slice and drafts from them. Several run side by side."""

from functools import partial
from typing import TypedDict

from langgraph.runtime import Runtime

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
    finder, now = context.readers().finder, context.ledger.now()
    find = partial(finder.find, guide=part["route"], now=now, diet=diet, after=part.get("after"))
    facts = [match.fact for match in find(part["text"])]
    question, draft = " ".join(filter(None, [part.get("after"), part["text"]])), None
    if answers.worth_drafting(context, facts, question, language, diet):
        texts, rejected = answers.texts_of(facts, language), assignment["rejected"]
        draft = answers.write_draft(context, assignment["part"], texts, question, language, rejected)
    return {
        "assignments": [assignment | {"facts": [f.id for f in facts], "status": "drafted", "draft": draft}]
    }
