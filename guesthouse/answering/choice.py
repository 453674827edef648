"""Lets the chat model choose among the facts, or say that none fits, when the encoder is unsure.

Its answer is a vote, added to the encoder's log-odds. So it cannot bring in a fact that the encoder finds
unrelated, nor one that the guest's diet, the hour or an earlier answer rules out.
"""

import re
from collections.abc import Callable, Collection, Sequence

from guesthouse.answering.index import LONGEST
from guesthouse.answering.search import FactFinder
from guesthouse.domain.house import Fact
from guesthouse.domain.text import in_language, one_line
from guesthouse.llm.model import Completion, Prompt

_PREFIX_BYTES = 4500  # About 1,200 tokens.
_SHORTLIST = 3
_UNRELATED, _SURE = 0.02, 0.8
# A small model's choice is seldom wrong, but it often says "none" of a fact that fits.
_VOTE_FOR, _VOTE_AGAINST = 4.0, -0.4
_SECONDS, _TOKENS = 30, 36
# Naming the topic first makes the number far more often right.
_TASK = "Give its topic in English, and the number of the fact on that topic, or 0 if there is none."
_SCHEMA = {
    "type": "object",
    "properties": {"topic": {"type": "string", "maxLength": 24}, "fact": {"type": "integer"}},
    "required": ["topic", "fact"],
}


def instructions(facts: Sequence[Fact]) -> str:
    """For the shared prompt prefix: every fact, numbered, or nothing if they are too many."""
    listed = _numbered(_shown(facts))
    return f"Facts about the guesthouse:\n{listed}" if 0 < len(listed.encode()) <= _PREFIX_BYTES else ""


def model_votes(
    finder: FactFinder,
    question: str,
    complete: Callable[[Prompt], Completion | None],
    after: str | None = None,
    told: Collection[str] = (),
) -> dict[str, float]:
    """The `votes` for `finder.find`. There are none if the encoder is sure, or `complete` fails with None.

    It may replace the prompt's `system` with the shared prefix, which must hold `instructions(finder.facts)`.
    """
    nearest = finder.nearest(question, after, told)[:_SHORTLIST]
    if not nearest or not _UNRELATED < nearest[0].score < _SURE or not _shown([nearest[0].fact]):
        return {}
    prefix = instructions(finder.facts)
    offered = _shown(finder.facts if prefix else [match.fact for match in nearest])
    asked = one_line(f"{after or ''} {question}")[-LONGEST:]
    shortlist = "" if prefix else f"{_numbered(offered)}\n"
    prompt = Prompt(prefix, f"{shortlist}A guest asks: {asked}\n{_TASK}", _TOKENS, _SECONDS, _SCHEMA)
    number = re.search(r'"fact": *(\d{1,3})\s*}', answer.text) if (answer := complete(prompt)) else None
    if not number or int(number[1]) > len(offered):
        return {}
    return {fact.id: _VOTE_FOR if n == int(number[1]) else _VOTE_AGAINST for n, fact in enumerate(offered, 1)}


def _shown(facts: Sequence[Fact]) -> list[Fact]:
    """A fact for guests only is shown by its asks, if it has any, so that no draft can give it away."""
    return [fact for fact in facts if fact.asks or not fact.guests_only]


def _numbered(facts: Sequence[Fact]) -> str:
    texts = (f"(Answers: {f.asks[0]})" if f.guests_only else in_language(f.text, "en") for f in facts)
    return "\n".join(f"{n}. {one_line(text)}" for n, text in enumerate(texts, 1))
