"""Logistic regression over what a text means (the encoder) and how it is spelt (its grams)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from guesthouse.language.arrays import Vectors, fingerprint, kept_on_disk, product
from guesthouse.language.encoder import Encoder, encode_cached
from guesthouse.language.grams import closed_up
from guesthouse.language.likeness import Meaning, Spelling
from guesthouse.language.phrases import phrases, table

_SPELLING = 0.8
_PENALTY = 0.01
_BALANCE = 0.4
_STEPS = 100
# The cache's key holds the code that shapes the weights, so that an upgrade never reads stale ones.
_RECIPE = [Path(__file__).with_name(f"{name}.py") for name in ("classifier", "likeness", "grams")]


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
        batches = [_plain(lesson.texts) for lesson in lessons]
        texts = [text for batch in batches for text in batch]
        targets = np.array([self.labels.index(lesson.label) for lesson in lessons for _ in lesson.texts])
        recipe = [path.read_text(encoding="utf-8") for path in _RECIPE]
        key = fingerprint([*recipe, encoder.name, *self.labels, *texts, *map(str, targets)])
        folder = cache / "router"

        index = kept_on_disk(folder, f"{key}-index", lambda: Spelling.index(texts))
        self._spelling = Spelling(index, len(texts))
        self._meaning: Meaning | None = None
        vectors = None
        if encoder.semantic:
            vectors = examples = np.concatenate([encode_cached(encoder, batch, cache) for batch in batches])
            lens = kept_on_disk(folder, f"{key}-lens", lambda: Meaning.lens(examples, targets))
            self._meaning = Meaning(examples, lens)
        self._weights = kept_on_disk(folder, key, lambda: _train(self._features(texts, vectors), targets))

    def chances(self, texts: Sequence[str]) -> Vectors:
        """For each text, the probability of each of `labels`."""
        texts = _plain(texts)
        vectors = self._encoder.encode(texts) if self._meaning else None
        return _softmax(product(self._features(texts, vectors), self._weights))

    def hunches(self, texts: Sequence[str], label: str) -> Vectors:
        """How much each text's spelling alone suggests `label`. Far cheaper than `chances`."""
        weights = self._weights[:, self.labels.index(label)].astype(np.float64)
        return np.array([self._spelling.likeness(text) @ weights for text in _plain(texts)], dtype=np.float32)

    def _features(self, texts: Sequence[str], vectors: Vectors | None) -> Vectors:
        if vectors is None or self._meaning is None:
            return np.array([self._spelling.likeness(text).astype(np.float32) for text in texts])
        features = self._meaning.likeness(vectors)
        for row, text in zip(features, texts, strict=True):
            row += _SPELLING * self._spelling.likeness(text)
        return features


def _plain(texts: Sequence[str]) -> list[str]:
    """The encoder reads "Taxi?", "taxi" and "uber" differently, and guests mean the same by them."""
    plain = [closed_up(text).lower().rstrip("?？.。!！ ") for text in texts]
    for word in table("slang"):
        plain = list(map(partial(phrases("slang", word).sub, word), plain))
    return plain


def _train(likeness: Vectors, targets: NDArray[np.intp]) -> Vectors:
    """Accelerated gradient descent on the penalised cross-entropy. It draws no random numbers."""
    sizes = np.bincount(targets)
    truth = np.eye(len(sizes), dtype=np.float32)[targets]
    # A guide with six questions must hold its own beside a route with three hundred.
    share = (sizes[targets, None] ** -_BALANCE).astype(np.float32)
    share /= share.mean()
    # The step is scaled to the steepest that the loss can get, which power iteration finds.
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


def _softmax(scores: Vectors) -> Vectors:
    raised = np.exp(scores - scores.max(axis=1, keepdims=True))
    chances: Vectors = raised / raised.sum(axis=1, keepdims=True)
    return chances
