"""The chat model's vote on which fact answers a question. It is asked for when the encoder is unsure."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from guesthouse.answering.index import Scores
from guesthouse.answering.scoring import probability
from guesthouse.domain.house import Fact
from guesthouse.domain.text import in_language, one_line
from guesthouse.llm.model import Completion, Prompt

Complete = Callable[[Prompt], Completion | None]  # None if the call fails.

_PREFIX_BYTES = 4500  # About 1,200 tokens.
_SHORTLIST = 3
# Where no fact answers, a small model likes to pick the nearest: check-out for check-in.
_POSSIBLE, _SURE = 0.35, 0.8
# It also says "none" of a fact that fits.
_VOTE_FOR, _VOTE_AGAINST = 4.0, -0.4
_SECONDS, _TOKENS = 30, 36
# Naming the topic first makes the number far more often right.
_TASK = "Give its topic in English, and the number of the fact on that topic, or 0 if there is none."
_SCHEMA = {
    "type": "object",
    "properties": {"topic": {"type": "string", "maxLength": 24}, "fact": {"type": "integer"}},
    "required": ["topic", "fact"],
}


def votes(facts: Sequence[Fact], asked: str, scores: Scores, complete: Complete) -> dict[str, float]:
    """Log-odds to add, by id. A vote cannot bring in a fact that the encoder finds unlikely."""
    nearest = [facts[n] for n in np.argsort(-scores)[:_SHORTLIST] if scores[n] > -np.inf]
    if not _POSSIBLE < probability(scores.max()) < _SURE or not _shown(nearest[:1]):
        return {}
    prefix = instructions(facts)
    offered = _shown(facts if prefix else nearest)
    shortlist = "" if prefix else f"{_numbered(offered)}\n"
    task = f"{shortlist}A guest asks: {asked}\n{_TASK}"
    answer = complete(Prompt(prefix, task, _TOKENS, _SECONDS, _SCHEMA))
    number = re.search(r'"fact": *(\d{1,3})\s*}', answer.text) if answer else None
    if not number or int(number[1]) > len(offered):
        return {}
    chosen = offered[int(number[1]) - 1] if int(number[1]) else None
    if chosen and probability(scores[facts.index(chosen)]) <= _POSSIBLE:
        chosen = None
    return {fact.id: _VOTE_FOR if fact is chosen else _VOTE_AGAINST for fact in offered}


def instructions(facts: Sequence[Fact]) -> str:
    """For the shared prompt prefix: every fact, numbered, or nothing if they are too many."""
    listed = _numbered(_shown(facts))
    return f"Facts about the guesthouse:\n{listed}" if 0 < len(listed.encode()) <= _PREFIX_BYTES else ""


def _shown(facts: Sequence[Fact]) -> list[Fact]:
    """A fact for guests only is shown by its asks, if it has any, so that no draft can give it away."""
    return [fact for fact in facts if fact.asks or not fact.guests_only]


def _numbered(facts: Sequence[Fact]) -> str:
    texts = (f"(Answers: {f.asks[0]})" if f.guests_only else in_language(f.text, "en") for f in facts)
    return "\n".join(f"{n}. {one_line(text)}" for n, text in enumerate(texts, 1))
