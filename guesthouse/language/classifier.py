"""Logistic regression over what a text means (the encoder) and how it is spelt (its grams)."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from guesthouse.language.arrays import Vectors, fingerprint, kept_on_disk
from guesthouse.language.encoder import Encoder, encode_cached
from guesthouse.language.grams import columns

_WIDTH = 1 << 20
_SHARPNESS = 2.0
_SPELLING = 1.0
_PENALTY = 0.02
_BALANCE = 0.5
_STEPS = 150
# Part of the cache's key. Raise it when the features or the training change in any other way.
_VERSION = 1


@dataclass(frozen=True)
class Lesson:
    """Examples of one label. They are encoded together, so editing one guide re-encodes only that guide."""

    label: str
    texts: tuple[str, ...]


class Classifier:
    """A text's features are its likeness to each example, so one taught question can claim its own corner."""

    def __init__(self, encoder: Encoder, lessons: Sequence[Lesson], cache: Path) -> None:
        self._encoder = encoder
        self.labels = sorted({lesson.label for lesson in lessons})
        texts = [text for lesson in lessons for text in lesson.texts]
        targets = np.array([self.labels.index(lesson.label) for lesson in lessons for _ in lesson.texts])
        self._count = len(texts)
        recipe = repr((_VERSION, _WIDTH, _SHARPNESS, _SPELLING, _PENALTY, _BALANCE, _STEPS))
        key = fingerprint([recipe, encoder.name, *self.labels, *texts, *map(str, targets)])

        # Every (column, example) pair in column order: an index from a gram to the examples that hold it.
        pairs = kept_on_disk(cache / "router", f"{key}-grams", lambda: _index(texts))
        self._columns, self._holders = pairs.astype(np.int32)
        _, inverse, counts = np.unique(self._columns, return_inverse=True, return_counts=True)
        self._lengths = np.sqrt(np.bincount(self._holders, self._rarity(counts)[inverse], self._count) + 1e-9)
        self._vectors = (
            np.concatenate([encode_cached(encoder, lesson.texts, cache) for lesson in lessons])
            if encoder.semantic
            else None
        )
        self._weights = kept_on_disk(cache / "router", key, lambda: self._train(texts, targets))

    def chances(self, texts: Sequence[str]) -> Vectors:
        """For each text, the probability of each of `labels`."""
        vectors = self._encoder.encode(texts) if self._vectors is not None else None
        return _softmax(self._likeness(texts, vectors) @ self._weights)

    def hunches(self, texts: Sequence[str], label: str) -> Vectors:
        """How much each text's spelling alone suggests `label`. Far cheaper than `chances`."""
        scores: Vectors = self._likeness(texts, None) @ self._weights[:, self.labels.index(label)]
        return scores

    def _rarity(self, counts: NDArray[np.intp]) -> NDArray[np.float64]:
        return np.square(np.log((self._count + 1) / (counts + 1)) + 1)

    def _likeness(self, texts: Sequence[str], vectors: Vectors | None) -> Vectors:
        if vectors is None or self._vectors is None:
            likeness = np.zeros((len(texts), self._count), dtype=np.float32)
        else:
            likeness = vectors @ self._vectors.T
            likeness -= 1
            likeness *= _SHARPNESS
            np.exp(likeness, out=likeness)
        for row, text in zip(likeness, texts, strict=True):
            row += _SPELLING * self._shared_grams(text)
        return likeness

    def _shared_grams(self, text: str) -> NDArray[np.float64]:
        """The TF-IDF cosine of the text with each example."""
        wanted = np.array(columns(text, _WIDTH), dtype=np.int32)
        first = np.searchsorted(self._columns, wanted)
        counts = np.searchsorted(self._columns, wanted, side="right") - first
        rarity = self._rarity(counts)
        places = np.repeat(first - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())
        shared = np.bincount(self._holders[places], np.repeat(rarity, counts), self._count)
        cosine: NDArray[np.float64] = shared / (self._lengths * np.sqrt(rarity.sum() + 1e-9))
        return cosine

    def _train(self, texts: Sequence[str], targets: NDArray[np.intp]) -> Vectors:
        """Accelerated gradient descent on the penalised cross-entropy. It draws no random numbers."""
        likeness = self._likeness(texts, self._vectors)
        truth = np.eye(len(self.labels), dtype=np.float32)[targets]
        # A guide with six questions must hold its own beside a route with three hundred.
        sizes = Counter(targets.tolist())
        share = np.array([[sizes[target] ** -_BALANCE] for target in targets.tolist()], dtype=np.float32)
        share /= share.mean()
        # Momentum needs to know how steep the loss can get, which power iteration finds.
        direction = np.ones_like(share)
        for _ in range(8):
            direction = share * (likeness @ (direction / np.linalg.norm(direction)))
        rate = np.float32(8 / np.linalg.norm(direction))
        weights = before = np.zeros_like(truth)
        for step in range(_STEPS):
            ahead = weights + step / (step + 3) * (weights - before)
            slope = share * (_softmax(likeness @ ahead) - truth) + _PENALTY * ahead
            before, weights = weights, ahead - rate * slope
        return weights


def _index(texts: Sequence[str]) -> Vectors:
    pairs = np.array([(column, row) for row, text in enumerate(texts) for column in columns(text, _WIDTH)])
    return pairs[np.argsort(pairs[:, 0], kind="stable")].T.astype(np.float32, order="C")  # Exact below 2**24.


def _softmax(scores: Vectors) -> Vectors:
    raised = np.exp(scores - scores.max(axis=1, keepdims=True))
    chances: Vectors = raised / raised.sum(axis=1, keepdims=True)
    return chances
