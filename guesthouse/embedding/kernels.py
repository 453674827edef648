"""Two measures of how similar a text is to each of a set of examples: in meaning, and in spelling."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from guesthouse.embedding.arrays import Vectors, dots, fingerprint, kept_on_disk
from guesthouse.embedding.grams import columns

_WIDTH = 1 << 22  # Columns are stored as float32, which is exact below 2**24.
_SHARPNESS = 1.8
# The cache's key holds the code that shapes an index, so that an upgrade never reads a stale one.
_RECIPE = [Path(__file__), Path(__file__).with_name("grams.py")]


def whitening(examples: Vectors, targets: NDArray[np.intp]) -> Vectors:
    """A projection that plays down how examples of one label differ: in place names, dates and tone."""
    spread = examples.copy()
    for target in np.unique(targets):
        spread[targets == target] -= examples[targets == target].mean(axis=0)
    variances, directions = np.linalg.eigh(spread.T @ spread)
    return np.ascontiguousarray((directions / np.sqrt(variances + variances.mean())).T, dtype=np.float32)


def whitened(vectors: Vectors, mean: Vectors, projection: Vectors) -> Vectors:
    """Each row has length 1."""
    rows = dots(vectors - mean, projection)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    return rows


class GaussianKernel:
    """Over the encoder's vectors, whitened."""

    def __init__(self, examples: Vectors, targets: NDArray[np.intp]) -> None:
        self._whitening = examples.mean(axis=0), whitening(examples, targets)
        self._examples = whitened(examples, *self._whitening)

    def similarities(self, vectors: Vectors) -> Vectors:
        similarities = dots(whitened(vectors, *self._whitening), self._examples)
        similarities -= 1
        similarities *= _SHARPNESS
        return np.exp(similarities, out=similarities)


class GramKernel:
    """Over the n-grams of the texts."""

    def __init__(self, index: Vectors, count: int) -> None:
        self._columns, self._holders = index.astype(np.int32)
        self._count = count
        _, inverse, counts = np.unique(self._columns, return_inverse=True, return_counts=True)
        self._lengths = np.sqrt(np.bincount(self._holders, self._rarity(counts)[inverse], count) + 1e-9)
        self._usual_length = float(np.median(self._lengths))

    @classmethod
    def of(cls, examples: Sequence[str], cache: Path) -> "GramKernel":
        key = fingerprint([*(path.read_text(encoding="utf-8") for path in _RECIPE), *examples])
        return cls(kept_on_disk(cache / "spellings", key, lambda: cls._index(examples)), len(examples))

    @staticmethod
    def _index(examples: Sequence[str]) -> Vectors:
        """Each (gram, example) pair in gram order. A gram seen once could only be learnt by rote."""
        found = [(gram, row) for row, text in enumerate(examples) for gram in columns(text, _WIDTH)]
        pairs = np.array(found, dtype=np.int32).reshape(-1, 2)
        pairs = pairs[np.argsort(pairs[:, 0], kind="stable")]
        _, inverse, counts = np.unique(pairs[:, 0], return_inverse=True, return_counts=True)
        return pairs[counts[inverse] > 1].T.astype(np.float32, order="C")

    def similarities(self, text: str) -> NDArray[np.float64]:
        """Shared TF-IDF weight. Length is only half discounted, so one familiar syllable is weak evidence."""
        wanted = np.array(columns(text, _WIDTH), dtype=np.int32)
        first = np.searchsorted(self._columns, wanted)
        counts = np.searchsorted(self._columns, wanted, side="right") - first
        rarity = self._rarity(counts)
        places = np.repeat(first - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())
        shared = np.bincount(self._holders[places], np.repeat(rarity, counts), self._count)
        length = np.sqrt(rarity[counts > 0].sum() + 1e-9)
        return np.asarray(shared / (np.sqrt(self._lengths * length) * self._usual_length))

    def _rarity(self, counts: NDArray[np.intp]) -> NDArray[np.float64]:
        rarity: NDArray[np.float64] = np.square(np.log((self._count + 1) / (counts + 1)) + 1)
        return rarity
