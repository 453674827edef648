"""Logistic regression over what a text means (the encoder) and how it is spelt (its grams)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from guesthouse.embedding.arrays import Vectors, dots, fingerprint, kept_on_disk
from guesthouse.embedding.encoder import Encoder, Progress, encode_cached
from guesthouse.embedding.grams import closed_up
from guesthouse.embedding.kernels import Meaning, Spelling
from guesthouse.text.words import any_of, table

_SPELLING = 0.7
_PENALTY = 0.01
_BALANCE = 0.6
_PASSES = 32
_BLOCK = 64
_STRIDE = 20
# The weights are averaged over the last passes, or one more example would shake every doubtful reading.
_AVERAGED = 4
# What a newcomer gains for holding the example nearest in meaning, or one within `_NEARLY` of it.
_HEAD_START = 20
_NEARLY = 0.12
# The cache's key holds the code that shapes the weights, so that an upgrade never reads stale ones.
_RECIPE = [Path(__file__).with_name(f"{name}.py") for name in ("classifier", "lessons")]


@dataclass(frozen=True)
class Lesson:
    """Examples of one label. They are encoded together, so editing one guide re-encodes only that guide."""

    label: str
    texts: tuple[str, ...]
    newcomer: bool = False
    """Whether the label has only a few examples, perhaps in one language, to set against hundreds."""


class Classifier:
    """A text's features are its likeness to each example, so one taught question can claim its own corner."""

    def __init__(
        self, encoder: Encoder, lessons: Sequence[Lesson], cache: Path, progress: Progress | None = None
    ) -> None:
        self._encoder = encoder
        progress = lru_cache(progress) if progress else None  # Many lessons, but each line is said once.
        self.labels = sorted({lesson.label for lesson in lessons})
        batches = [_plain(lesson.texts) for lesson in lessons]
        texts = [text for batch in batches for text in batch]
        targets = np.array([self.labels.index(lesson.label) for lesson in lessons for _ in lesson.texts])
        recipe = [path.read_text(encoding="utf-8") for path in _RECIPE]
        key = fingerprint([*recipe, encoder.name, *self.labels, *texts, *map(str, targets)])
        folder = cache / "router"
        newcomers = {self.labels.index(lesson.label) for lesson in lessons if lesson.newcomer}
        self._newcomers = {label: targets == label for label in newcomers}

        self._spelling = Spelling.of(texts, cache)
        self._meaning: Meaning | None = None
        self._examples: Vectors | None = None
        if encoder.semantic:
            examples = np.concatenate([encode_cached(encoder, batch, cache, progress) for batch in batches])
            self._examples = examples
            lens = kept_on_disk(folder, f"{key}-lens", lambda: Meaning.lens(examples, targets))
            self._meaning = Meaning(examples, lens)

        def train() -> Vectors:
            if progress:
                progress("Learning to route messages")
            return _train(self._features(texts, self._examples), targets)

        self._weights = np.ascontiguousarray(kept_on_disk(folder, key, train).T)

    def chances(self, texts: Sequence[str]) -> Vectors:
        """For each text, the probability of each of `labels`."""
        texts = _plain(texts)
        vectors = self._encoder.encode(texts) if self._meaning else None
        scores = dots(self._features(texts, vectors), self._weights)
        if self._newcomers and vectors is not None and self._examples is not None:
            cosines = dots(vectors, self._examples)
            for label, own in self._newcomers.items():
                lead = cosines[:, own].max(axis=1) - cosines[:, ~own].max(axis=1)
                scores[:, label] += _HEAD_START * np.clip(lead + _NEARLY, 0, 2 * _NEARLY)
        return _softmax(scores)

    def hunches(self, texts: Sequence[str]) -> Vectors:
        """How much each text's spelling alone suggests each of `labels`. Far cheaper than `chances`."""
        return np.vstack([dots(self._features([text], None), self._weights) for text in _plain(texts)])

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
        plain = list(map(partial(any_of("slang", word).sub, word), plain))
    return plain


def _train(likeness: Vectors, targets: NDArray[np.intp]) -> Vectors:
    """Gradient descent on the penalised cross-entropy, a block at a time. It draws no random numbers."""
    sizes = np.bincount(targets)
    truth = np.eye(len(sizes), dtype=np.float32)[targets]
    # A guide with six questions must hold its own beside a route with three hundred.
    share = (sizes[targets, None] ** -_BALANCE).astype(np.float32)
    share /= share.mean()
    # Each block takes every nth example, and so holds all the labels.
    count = max(len(targets) // _BLOCK, 1)
    blocks = [slice(first, None, count) for first in range(count)]
    # The step is scaled to the steepest that a block's loss can get.
    curvatures = (likeness[block, block] * np.sqrt(share[block] * share[block].T) for block in blocks)
    rates = [_STRIDE / np.abs(np.linalg.eigvalsh(curvature)).max() for curvature in curvatures]
    weights, total = np.zeros_like(truth), np.zeros_like(truth)
    for left in range(_PASSES, 0, -1):
        for block, rate in zip(blocks, rates, strict=True):
            error = _softmax(likeness[block] @ weights) - truth[block]
            weights[block] -= rate * (share[block] * error + _PENALTY * weights[block])
            if left <= _AVERAGED:
                total += weights
    return total / np.float32(_AVERAGED * count)


def _softmax(scores: Vectors) -> Vectors:
    raised = np.exp(scores - scores.max(axis=1, keepdims=True))
    chances: Vectors = raised / raised.sum(axis=1, keepdims=True)
    return chances
