"""Scores each fact for how well it fits a question, from sentence meaning and from word-by-word cover.

The nearest fact is not always an answer: "the bus to Mae Sot" lies close to "the bus to Pai". So several
signs are weighed together, and a score above zero means that the fact is likelier to answer than not.
"""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from guesthouse.domain.guides import Fact, Guide
from guesthouse.domain.text import LANGUAGES
from guesthouse.language.arrays import Vectors
from guesthouse.language.encoder import Encoder, encode_cached
from guesthouse.language.terms import fold, is_han, is_unspaced, script, table, terms

Scores = NDArray[np.float64]

# How much a fact says in the question's language: nothing, a line or two, or _AMPLE wordings and asks.
# Shared spelling means most where there is most to share, so each has its own weights.
DEPTHS = ("foreign", "thin", "ample")

# Facts are encoded and cached in runs of this many, so teaching one more costs only the last run.
_RUN = 12
# The cosines at which two words are unrelated, and at which they are the same thing.
_UNRELATED, _SYNONYMS = 0.65, 0.95
# A fact should stand out from this many rivals. A small house is padded with rivals of ordinary closeness.
_RIVALS, _ORDINARY = 8, 0.35
_MOST_TERMS = 16
_AMPLE = 3
_SAME_QUESTION, _VERBATIM = 0.85, 0.99


class FactIndex:
    def __init__(self, encoder: Encoder, guides: Sequence[Guide], cache: Path) -> None:
        """There must be at least one fact."""
        self.facts = [fact for guide in guides for fact in guide.facts]
        self._encoder = encoder
        self._weights = table("fact_weights")["meaning" if encoder.semantic else "words"]
        self._texts = [fold("\n".join(_wordings(fact))) for fact in self.facts]
        written = [Counter(script(text) for text in _wordings(fact)) for fact in self.facts]
        self._depths = {
            language: np.array([min(count[language], 1) + (count[language] >= _AMPLE) for count in written])
            for language in LANGUAGES
        }

        sentences = [text for fact in self.facts for text in _wordings(fact)]
        said = {text: terms(text) for text in sentences}
        self._vectors: dict[str, Vectors] = {}
        for guide in guides:
            for at in range(0, len(guide.facts), _RUN):
                run = {text for fact in guide.facts[at : at + _RUN] for text in _wordings(fact)}
                texts = sorted(run.union(*(said[text].values() for text in run)))
                self._vectors.update(zip(texts, encode_cached(encoder, texts, cache), strict=True))

        # Each fact owns a run of sentence rows, and each distinct word has a column.
        self._starts = np.cumsum([0, *(len(_wordings(fact)) for fact in self.facts)])[:-1]
        self._sentences = np.array([self._vectors[text] for text in sentences])
        centres = np.add.reduceat(self._sentences, self._starts)
        self._centres = centres / np.linalg.norm(centres, axis=1, keepdims=True)
        vocabulary = {term: word for found in said.values() for term, word in found.items()} or {
            "": sentences[0]
        }
        self._columns = {term: column for column, term in enumerate(vocabulary)}
        self._words = np.array([self._vectors[word] for word in vocabulary.values()])
        uses = np.zeros((len(sentences), len(vocabulary)), dtype=np.float32)
        for row, text in zip(uses, sentences, strict=True):
            row[[self._columns[term] for term in said[text]]] = 1
        self._holds = np.maximum.reduceat(uses, self._starts)
        shares = uses * _rarity(self._holds.sum(axis=0))
        self._shares = shares / np.maximum(shares.sum(axis=1, keepdims=True), 1e-9)

    def scores(self, question: str) -> Scores:
        """For each fact, the log-odds that it answers the question."""
        signs = self.signs(question)
        if not signs:  # "Where are you?" has no informative word, so only its like will do.
            return (self.closeness(question) - _SAME_QUESTION) * 20
        by_depth = [
            sum(weights[name] * sign for name, sign in signs.items()) - weights["bar"]
            for weights in (self._weights[depth] for depth in DEPTHS)
        ]
        scores: Scores = np.choose(self.depths(question), by_depth)
        # The owner's own ask, word for word, outranks any weighing.
        return np.where(signs["close"] > _VERBATIM, max(scores.max(), 0) + 1, scores)

    def depths(self, question: str) -> NDArray[np.int_]:
        """For each fact, the place in DEPTHS of how much it says in the question's language."""
        return self._depths[script(question)]

    def signs(self, question: str) -> dict[str, Scores]:
        """Each kind of evidence, with a value for each fact."""
        asked = self._terms(question)
        if not asked:
            return {}
        vectors = self._encode([question, *asked.values()])
        whole, words = vectors[0], vectors[1:]
        alike, held, cover = self._compare(asked, words)
        rarity = _rarity(held.sum(axis=1))
        # A word matters as far as the sentence is about it, and few facts use it.
        matters = rarity * np.clip(_dot(words, whole), 0.1, 1)
        sought = self._terms(" ".join(re.findall(table("terms")["patterns"]["sought"], fold(question))))
        missing = matters[:, None] * (1 - cover)
        cosines = _dot(self._sentences, whole)
        close, central = self._best(cosines), _dot(self._centres, whole)
        covered = matters @ cover / matters.sum()
        return {
            "close": close,
            "closer_than_rivals": close - _rivals(close),
            "more_central_than_rivals": central - _rivals(central),
            "words_covered": covered,
            "words_spelled": rarity @ held / rarity.sum(),
            "best_word": (matters[:, None] * cover).max(axis=0),
            "sought_missing": (missing * np.array([[term in sought] for term in asked])).max(axis=0),
            "ask_repeated": self._best(_dot(self._shares, alike.max(axis=0)) + cosines) / 2,
        }

    def closeness(self, question: str) -> Scores:
        """For each fact, the cosine of its nearest wording or ask."""
        return self._best(_dot(self._sentences, self._encode([question])[0]))

    def cover(self, text: str) -> dict[str, Scores]:
        """For each informative word, how far each fact holds it or a word like it, from 0 to 1."""
        asked = self._terms(text)
        if not asked:
            return {}
        return dict(zip(asked, self._compare(asked, self._encode(list(asked.values())))[2], strict=True))

    def _terms(self, text: str) -> dict[str, str]:
        return dict(list(terms(text, self._columns).items())[-_MOST_TERMS:])

    def _compare(self, asked: dict[str, str], words: Vectors) -> tuple[Scores, Scores, Scores]:
        """For each word: its likeness to each known word, the facts that spell it, and each fact's cover."""
        cosines = np.array([_dot(self._words, word) for word in words])
        alike = 0.9 * np.clip((cosines - _UNRELATED) / (_SYNONYMS - _UNRELATED), 0, 1)
        held = np.zeros((len(asked), len(self.facts)))
        for row, term in enumerate(asked):
            if term in self._columns:
                alike[row, self._columns[term]] = 1
                held[row] = self._holds[:, self._columns[term]]
            # Thai and Chinese are not cut into words the same way in every sentence.
            if is_unspaced(term) and len(term) > (1 if is_han(term) else 3):
                held[row] = [term in text for text in self._texts]
        cover = np.array([(self._holds[:, row > 0] * row[row > 0]).max(axis=1, initial=0) for row in alike])
        return alike, held, np.maximum(cover, held)

    def _encode(self, texts: Sequence[str]) -> Vectors:
        new = [text for text in texts if text not in self._vectors]
        fresh = dict(zip(new, self._encoder.encode(new), strict=True))
        return np.array([fresh[text] if text in fresh else self._vectors[text] for text in texts])

    def _best(self, by_sentence: Scores) -> Scores:
        return np.maximum.reduceat(by_sentence, self._starts)


def _wordings(fact: Fact) -> list[str]:
    return [*fact.text.values(), *fact.asks]


def _rarity(facts_using: Scores) -> Scores:
    return np.maximum(facts_using, 1) ** -0.35


def _rivals(cosines: Scores) -> float:
    return float(np.sort(np.append(cosines, [_ORDINARY] * _RIVALS))[-_RIVALS:].mean())


def _dot(rows: Vectors, vector: Vectors | Scores) -> Scores:
    # einsum stays on this thread, where BLAS would wake others to compete with the chat model.
    products: Vectors = np.einsum("ij,j->i", rows, vector.astype(np.float32))
    return products.astype(np.float64)
