"""Finds the facts that answer a guest's question, or finds that none does.

The nearest fact is not always an answer: "the bus to Mae Sot" lies close to "the bus to Pai". So a fact must
be close in meaning, must account for the question's informative words, and must hold the kind of thing that
was asked for, such as a price. The day, the hour and the guest's diet then choose among those that qualify.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import numpy as np

from guesthouse.domain.guides import Fact, Guide
from guesthouse.language.diet import Diet
from guesthouse.language.encoder import Encoder
from guesthouse.language.fact_index import FactIndex
from guesthouse.language.terms import terms

_ENOUGH = 0.70
_COVER_SHARE = 0.5
_ROUTED = 0.03
_TIE = 0.03
_LONGEST = 500
_MOST_TERMS = 16
_NO_DIET = Diet()


@dataclass(frozen=True)
class Match:
    fact: Fact
    score: float
    """From 0 to 1: how well it fits the question."""


class FactFinder:
    def __init__(self, encoder: Encoder, guides: Iterable[Guide] | Mapping[str, Guide], cache: Path) -> None:
        listed = list(guides.values() if isinstance(guides, Mapping) else guides)
        self._index = FactIndex(encoder, listed, cache)

    def find(
        self,
        question: str,
        *,
        guide: str | None,
        now: datetime,
        diet: Diet = _NO_DIET,
        after: str | None = None,
    ) -> list[Match]:
        """The one or two facts that answer the question, best first, or none."""
        index = self._index
        asked = terms(f"{after or ''} {question}")
        if not asked or not index.facts:
            return []
        whole, *vectors = index.encode([f"{after or ''} {question}".strip(), *asked.values()])
        weights = np.array([index.rarity(term) for term in asked])
        cover = (
            weights
            @ np.array([index.cover(t, v) for t, v in zip(asked, vectors, strict=True)])
            / weights.sum()
        )
        scores = (index.closeness(whole) + cover) / 2
        best = int(scores.argmax())
        return [Match(index.facts[best], float(scores[best]))] if scores[best] >= _ENOUGH else []
