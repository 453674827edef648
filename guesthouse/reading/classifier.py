"""Gives a text the probability of each label in data/acts. It knows nothing of any one house.

Two models vote: a small network over what the text means (the encoder), and a linear one over how it is
spelt (its n-grams). Both are trained on the first run, and kept in the cache.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache, partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from guesthouse.embedding.arrays import Vectors, dots, fingerprint, kept_on_disk
from guesthouse.embedding.encoder import Encoder, Progress, encode_cached
from guesthouse.embedding.grams import closed_up, columns
from guesthouse.embedding.kernels import Meaning
from guesthouse.settings import DATA
from guesthouse.text.words import any_of, fold, table

Targets = NDArray[np.intp]

_COLUMNS = 1 << 16
# One network's reading of a borderline message hangs on its seed, so several are averaged.
_NETWORKS, _HIDDEN = 3, 512
_EPOCHS, _AVERAGED_EPOCHS = 12, 5
_BATCH = 128
_RATE, _GRAM_RATE = 0.06, 0.5
_DROPOUT, _GRAM_DROPOUT = 0.15, 0.3
_INPUT_LENGTH = 8
# How far a label with few examples is weighted up: 0 is not at all, and 1 to equal the others.
_BALANCE = 0.5
# The two votes, set so that held-out examples are right about as often as their probability says.
_MEANING, _SPELLING = 0.6, 0.45


@cache
def training_data() -> dict[str, list[str]]:
    """The examples of each label."""
    return {
        path.stem: [line for line in path.read_text(encoding="utf-8").splitlines() if line[:1] not in "#"]
        for path in sorted((DATA / "acts").glob("*.txt"))
    }


class Classifier:
    def __init__(self, encoder: Encoder, cache: Path, progress: Progress | None = None) -> None:
        self._encoder = encoder
        examples = training_data()
        self.labels = list(examples)
        targets = np.repeat(np.arange(len(examples)), [len(texts) for texts in examples.values()])
        tell = lru_cache(progress or (lambda _: None))  # Many labels, but each line is said once.
        # The key holds the code that shapes the weights, so that an upgrade never reads stale ones.
        key = fingerprint([Path(__file__).read_text(encoding="utf-8"), repr(table("slang")), repr(examples)])

        def learnt(name: str, train: Callable[[], Vectors]) -> Vectors:
            def told() -> Vectors:
                tell("Learning to read messages")
                return train()

            return kept_on_disk(cache / "classifier", f"{key}-{name}", told)

        @lru_cache
        def vectors() -> Vectors:
            batches = map(_normalised, examples.values())
            return np.concatenate([encode_cached(encoder, batch, cache, tell) for batch in batches])

        texts = (text for batch in examples.values() for text in batch)
        self._grams = learnt("grams", lambda: _train_grams(_normalised(texts), targets))
        if encoder.semantic:
            self._whitening = learnt(f"{encoder.name}-whitening", lambda: _whitening(vectors(), targets))
            self._network = learnt(encoder.name, lambda: _train_networks(self._inputs(vectors()), targets))

    def probabilities(self, texts: Sequence[str], spelling: float = _SPELLING) -> Vectors:
        """A row for each text, with a column for each of `labels`. `spelling` weighs the n-grams' vote."""
        if not self._encoder.semantic:
            return self.by_spelling(texts)
        texts = _normalised(texts)
        first, second = np.hsplit(self._network, [-len(self.labels)])
        hidden = np.maximum(dots(self._inputs(self._encoder.encode(texts)), first), 0)
        return _softmax(_MEANING * dots(hidden, second.T) + spelling * self._spelt(texts))

    def by_spelling(self, texts: Sequence[str]) -> Vectors:
        """Like `probabilities`, from the n-grams alone: rougher, and far cheaper."""
        return _softmax(self._spelt(_normalised(texts)))

    def _spelt(self, texts: Sequence[str]) -> Vectors:
        return np.array([self._grams[each].sum(axis=0) * len(each) ** -0.5 for each in map(_columns, texts)])

    def _inputs(self, vectors: Vectors) -> Vectors:
        """Whitened, and with a constant, whose weights are the hidden layer's biases."""
        whitened = dots(vectors - self._whitening[0], self._whitening[1:])
        whitened *= _INPUT_LENGTH / np.linalg.norm(whitened, axis=1, keepdims=True)
        return np.hstack([whitened, np.ones((len(vectors), 1), np.float32)])


def _normalised(texts: Iterable[str]) -> list[str]:
    """The encoder reads "Taxi!", "taxi" and "uber" differently, and guests mean the same by them."""
    plain = [fold(closed_up(text)).rstrip("?.! ") for text in texts]
    for word in table("slang"):
        plain = list(map(partial(any_of("slang", word).sub, word), plain))
    return plain


def _columns(text: str) -> list[int]:
    return columns(text, _COLUMNS) or [0]


def _whitening(vectors: Vectors, targets: Targets) -> Vectors:
    """The mean, then the projection."""
    return np.vstack([vectors.mean(axis=0), Meaning.lens(vectors, targets)])


class _Training:
    """AdaGrad on the cross-entropy, averaged over the last epochs. It is seeded, so every machine agrees."""

    def __init__(self, targets: Targets, seed: int, *weights: Vectors) -> None:
        sizes = np.bincount(targets)
        share = sizes[targets, None] ** -_BALANCE
        self._share = (share / share.mean()).astype(np.float32)
        self._truth = np.eye(len(sizes), dtype=np.float32)[targets]
        self._random = np.random.default_rng(seed)
        self._weights = weights
        self._squares = [np.full((len(each), 1), 1e-3, np.float32) for each in weights]
        self.averages = [np.zeros_like(each) for each in weights]

    def batches(self) -> Iterator[Targets]:
        for epochs_left in range(_EPOCHS, 0, -1):
            yield from np.array_split(self._random.permutation(len(self._truth)), len(self._truth) // _BATCH)
            for total, each in zip(self.averages, self._weights, strict=True):
                total += each / _AVERAGED_EPOCHS * (epochs_left <= _AVERAGED_EPOCHS)

    def kept(self, shape: tuple[int, ...], dropout: float) -> Vectors:
        return (self._random.random(shape, np.float32) >= dropout).astype(np.float32) / (1 - dropout)

    def error(self, scores: Vectors, batch: Targets) -> Vectors:
        error: Vectors = (_softmax(scores) - self._truth[batch]) * self._share[batch]
        return error

    def step(self, layer: int, rows: slice | Targets, gradient: Vectors, rate: float) -> None:
        self._squares[layer][rows] += np.square(gradient).mean(axis=1, keepdims=True)
        self._weights[layer][rows] -= rate * gradient / np.sqrt(self._squares[layer][rows])


def _train_networks(inputs: Vectors, targets: Targets) -> Vectors:
    """A row for each hidden unit of each network: its weights in, then its weights out."""
    return np.vstack([_train_network(inputs, targets, seed) for seed in range(_NETWORKS)])


def _train_network(inputs: Vectors, targets: Targets, seed: int) -> Vectors:
    first = np.random.default_rng(seed).normal(0, 0.05, (inputs.shape[1], _HIDDEN)).astype(np.float32)
    second = np.zeros((_HIDDEN, targets.max() + 1), np.float32)
    training = _Training(targets, seed, first, second)
    for batch in training.batches():
        given = inputs[batch] * training.kept(inputs[batch].shape, _DROPOUT)
        summed = given @ first
        passed = (summed > 0) * training.kept(summed.shape, _DROPOUT)
        error = training.error((hidden := summed * passed) @ second, batch)
        training.step(0, slice(None), given.T @ (error @ second.T * passed), _RATE)
        training.step(1, slice(None), hidden.T @ error, _RATE)
    return np.hstack([training.averages[0].T, training.averages[1] / _NETWORKS])


def _train_grams(texts: Sequence[str], targets: Targets) -> Vectors:
    found = [np.array(_columns(text)) for text in texts]
    weights = np.zeros((_COLUMNS, targets.max() + 1), np.float32)
    training = _Training(targets, 0, weights)
    for batch in training.batches():
        lengths = np.array([len(found[row]) for row in batch])
        used, where = np.unique(np.concatenate([found[row] for row in batch]), return_inverse=True)
        given = np.zeros((len(batch), len(used)), np.float32)
        present = np.repeat(lengths**-0.5, lengths) * training.kept(where.shape, _GRAM_DROPOUT)
        given[np.repeat(np.arange(len(batch)), lengths), where] = present
        training.step(0, used, given.T @ training.error(given @ weights[used], batch), _GRAM_RATE)
    return training.averages[0]


def _softmax(scores: Vectors) -> Vectors:
    raised = np.exp(scores - scores.max(axis=1, keepdims=True))
    probabilities: Vectors = raised / raised.sum(axis=1, keepdims=True)
    return probabilities
