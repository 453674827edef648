"""Two measures of how well each fact fits a question: whole-sentence meaning, and word-by-word cover."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from guesthouse.domain.guides import Fact, Guide
from guesthouse.language.arrays import Vectors
from guesthouse.language.encoder import Encoder, encode_cached
from guesthouse.language.terms import fold, is_unspaced, terms

# Facts are encoded and cached in runs of this many, so teaching one more costs only the last run.
_RUN = 12
# Two words this far apart are unrelated, and this close are the same thing.
_UNRELATED, _SYNONYMS = 0.55, 0.90


class FactIndex:
    def __init__(self, encoder: Encoder, guides: Sequence[Guide], cache: Path) -> None:
        self.facts = [fact for guide in guides for fact in guide.facts]
        self._encoder = encoder
        self._texts = [fold(" ".join(_wordings(fact))) for fact in self.facts]
        self._terms = [terms(text) for text in self._texts]
        self._spread = Counter(term for held in self._terms for term in held)

        vectors: dict[str, Vectors] = {}
        start = 0
        for guide in guides:
            end = start + len(guide.facts)
            for at in range(start, end, _RUN):
                run = range(at, min(at + _RUN, end))
                texts = sorted(
                    {t for n in run for t in (*_wordings(self.facts[n]), *self._terms[n].values())}
                )
                vectors.update(zip(texts, encode_cached(encoder, texts, cache), strict=True))
            start = end
        self._vectors = vectors
        self._sentences = _Rows([_wordings(fact) for fact in self.facts], vectors)
        # A fact with no informative word still needs a row.
        self._words = _Rows(
            [
                list(held.values()) or _wordings(fact)
                for fact, held in zip(self.facts, self._terms, strict=True)
            ],
            vectors,
        )

    def encode(self, texts: Sequence[str]) -> Vectors:
        new = [text for text in texts if text not in self._vectors]
        fresh = dict(zip(new, self._encoder.encode(new), strict=True))
        return np.array([fresh[text] if text in fresh else self._vectors[text] for text in texts])

    def closeness(self, question: Vectors) -> Vectors:
        """For each fact, the cosine of its nearest wording or ask."""
        return self._sentences.nearest(question)

    def cover(self, term: str, vector: Vectors) -> Vectors:
        """For each fact, 1 if it holds the word, less for a word of like meaning, 0 for nothing like it."""
        alike = np.clip((self._words.nearest(vector) - _UNRELATED) / (_SYNONYMS - _UNRELATED), 0, 1)
        return np.maximum(alike, self.holds(term))

    def holds(self, term: str) -> Vectors:
        # Thai and Chinese are not cut into words the same way in every sentence.
        inside = is_unspaced(term) and len(term) > (3 if term < "\u3400" else 1)
        return np.array(
            [
                term in held or (inside and term in text)
                for held, text in zip(self._terms, self._texts, strict=True)
            ],
            dtype=np.float32,
        )

    def rarity(self, term: str) -> float:
        """1 for a word that at most one fact holds, and less the more hold it."""
        return float(max(self._spread[term], 1) ** -0.35)


class _Rows:
    """Several vectors for each fact, in one matrix."""

    def __init__(self, groups: Sequence[Sequence[str]], vectors: dict[str, Vectors]) -> None:
        self._matrix = np.array([vectors[text] for group in groups for text in group])
        self._starts = np.cumsum([0, *(len(group) for group in groups)])[:-1]

    def nearest(self, vector: Vectors) -> Vectors:
        # einsum stays on this thread, where BLAS would wake others to compete with the chat model.
        best: Vectors = np.maximum.reduceat(np.einsum("ij,j->i", self._matrix, vector), self._starts)
        return best


def _wordings(fact: Fact) -> list[str]:
    return [*fact.text.values(), *fact.asks]
