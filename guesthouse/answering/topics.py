"""Tells which common guesthouse topic a question or a fact is about, having learnt from data/topics.toml.

"Can I bring my terrier?" and "No animals, sorry" share no word and lie far apart, but both are about pets.
"""

import tomllib
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from guesthouse.answering.glossary import shipped_glossary
from guesthouse.embedding.arrays import Vectors, dots
from guesthouse.embedding.encoder import Encoder, encode_cached
from guesthouse.embedding.kernels import Meaning
from guesthouse.settings import DATA
from guesthouse.text.terms import terms

_KEYWORD_WEIGHT = _RIDGE = 0.3
_trained: dict[str, "TopicClassifier"] = {}  # By encoder, so that `teach` does not train it again.


class TopicClassifier:
    """Kernel ridge regression, each topic against the rest, over a text's meaning and its keywords."""

    def __init__(self, encoder: Encoder, examples: Mapping[str, Sequence[str]], cache: Path) -> None:
        self.topics = [topic for topic in examples if topic != "other"]
        texts = [text for each in examples.values() for text in each]
        labels = np.repeat(list(examples), [len(each) for each in examples.values()])
        vectors = encode_cached(encoder, texts, cache)
        targets = np.unique(labels, return_inverse=True)[1]
        self._meaning = Meaning(vectors, Meaning.lens(vectors, targets)) if encoder.semantic else None
        self._columns = {word: n for n, word in enumerate(sorted(set().union(*map(_keywords, texts))))}
        self._idf = np.log(len(texts) / self._counts(texts).sum(axis=0))
        self._examples = self._tf_idf(texts)
        kernel = self._kernel(texts, vectors) + _RIDGE * np.eye(len(texts))
        self._weights = np.linalg.solve(kernel, labels[:, None] == self.topics).T.astype(np.float32)

    def memberships(self, texts: Sequence[str], vectors: Vectors) -> Vectors:
        """For each text, how far it is about each of `topics`, from 0 to 1."""
        return dots(self._kernel(texts, vectors), self._weights).clip(0, 1)

    def _kernel(self, texts: Sequence[str], vectors: Vectors) -> Vectors:
        shared = dots(self._tf_idf(texts), self._examples)
        return self._meaning.likeness(vectors) + _KEYWORD_WEIGHT * shared if self._meaning else shared

    def _counts(self, texts: Sequence[str]) -> Vectors:
        counts = np.zeros((len(texts), len(self._columns)), dtype=np.float32)
        for row, text in zip(counts, texts, strict=True):
            row[[self._columns[word] for word in _keywords(text) if word in self._columns]] = 1
        return counts

    def _tf_idf(self, texts: Sequence[str]) -> Vectors:
        rows = self._counts(texts) * self._idf
        return np.asarray(rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9))


def shipped_topics(encoder: Encoder, cache: Path) -> TopicClassifier:
    if encoder.name not in _trained:
        bank = tomllib.loads((DATA / "topics.toml").read_text(encoding="utf-8"))
        examples = {topic: (each["questions"] + each["answers"]).splitlines() for topic, each in bank.items()}
        _trained[encoder.name] = TopicClassifier(encoder, examples, cache)
    return _trained[encoder.name]


@lru_cache(maxsize=16384)
def _keywords(text: str) -> frozenset[str]:
    return frozenset([*terms(text), *map(str, shipped_glossary().named_in(text))])
