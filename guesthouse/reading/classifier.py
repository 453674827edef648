"""Gives a text the probability of each label in data/acts. It knows nothing of any one house.

Two models vote. One reads what the text means: the fine-tuned encoder and its head, which ship in
data/classifier. The other is linear in how it is spelt, and is trained on the first run and cached.
"""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from guesthouse.embedding.arrays import Vectors, dots, fingerprint, kept_on_disk
from guesthouse.embedding.encoder import Encoder, Progress
from guesthouse.embedding.grams import closed_up, columns
from guesthouse.embedding.kernels import whitened
from guesthouse.settings import DATA
from guesthouse.text.words import any_of, fold, table

HEAD = DATA / "classifier" / "head.safetensors"

_COLUMNS = 1 << 16
_EPOCHS, _AVERAGED_EPOCHS = 12, 5
_BATCH, _RATE, _DROPOUT = 128, 0.5, 0.3
# How far a label with few examples is weighted up: 0 is not at all, and 1 to equal the others.
_BALANCE = 0.5
# The two votes, set so that held-out examples are right about as often as their probability says.
_MEANING, _SPELLING = 0.75, 0.35
_CERTAIN = 1e-5
# Left as it is, it would read as a booking's reference.
_COMPACT_DATE = re.compile(r"(?<!\d)(20\d\d)(0\d|1[0-2])([0-3]\d)(?!\d)")


@cache
def training_data() -> dict[str, list[str]]:
    """The examples of each label."""
    return {
        path.stem: [line for line in path.read_text(encoding="utf-8").splitlines() if line[:1] not in "#"]
        for path in sorted((DATA / "acts").glob("*.txt"))
    }


def normalised(texts: Iterable[str]) -> list[str]:
    """The encoder reads "Taxi!", "taxi" and "uber" differently, and guests mean the same by them."""
    plain = [_COMPACT_DATE.sub(r"\1/\2/\3", fold(closed_up(text))).rstrip("?.! ") for text in texts]
    for word in table("slang"):
        plain = list(map(partial(any_of("slang", word).sub, word), plain))
    return plain


class Classifier:
    def __init__(self, encoder: Encoder, cache: Path, progress: Progress | None = None) -> None:
        self._encoder = encoder
        examples = training_data()
        self.labels = list(examples)

        def train() -> Vectors:
            if progress:
                progress("Learning to read messages")
            return _train_grams(examples)

        # The key holds the code that shapes the weights, so that an upgrade never reads stale ones.
        key = fingerprint([Path(__file__).read_text(encoding="utf-8"), repr(table("slang")), repr(examples)])
        self._grams = kept_on_disk(cache / "classifier", key, train)
        head = load_file(HEAD)
        self._head = np.array([head[f"label/{label}"] for label in self.labels])
        self._whitening = head["mean"], head["whitening"].astype(np.float32)

    def probabilities(self, texts: Sequence[str]) -> Vectors:
        """A row for each text, with a column for each of `labels`."""
        if self._encoder.tuned is None:
            return self.by_spelling(texts)
        meant, spelt = self._votes(texts)
        return _softmax(_MEANING * meant + _SPELLING * spelt)

    def by_spelling(self, texts: Sequence[str]) -> Vectors:
        """Like `probabilities`, from the n-grams alone: rougher, and far cheaper."""
        return _softmax(self._spelt(normalised(texts)))

    def log_odds(self, texts: Sequence[str], labels: Collection[str]) -> list[float]:
        """That each text has one of these labels. The two models' are added, so either one's "no" counts."""
        among = np.isin(self.labels, [*labels])
        shares = np.array([_softmax(each)[:, among].sum(axis=1) for each in self._votes(texts)])
        shares = shares.clip(_CERTAIN, 1 - _CERTAIN)
        return [float(each) for each in np.log(shares / (1 - shares)).sum(axis=0)]

    def meaning(self, text: str) -> Vectors | None:
        """For comparing texts: whitened, and of length 1. None without the encoder."""
        return whitened(self._encoder.encode([text]), *self._whitening)[0] if self._encoder.semantic else None

    def _votes(self, texts: Sequence[str]) -> tuple[Vectors, Vectors]:
        """The scores by meaning and by spelling. Without the encoder, spelling stands for both."""
        texts, tuned = normalised(texts), self._encoder.tuned
        spelt = self._spelt(texts)
        return dots(tuned.encode(texts), self._head) if tuned else spelt, spelt

    def _spelt(self, texts: Sequence[str]) -> Vectors:
        return np.array([self._grams[each].sum(axis=0) * len(each) ** -0.5 for each in map(_columns, texts)])


def _columns(text: str) -> list[int]:
    return columns(text, _COLUMNS) or [0]


def _train_grams(examples: Mapping[str, Sequence[str]]) -> Vectors:
    """AdaGrad on the cross-entropy, averaged over the last epochs. It is seeded, so every machine agrees."""
    found = [np.array(_columns(text)) for texts in examples.values() for text in normalised(texts)]
    sizes = np.array([len(texts) for texts in examples.values()])
    truth = np.eye(len(sizes), dtype=np.float32).repeat(sizes, axis=0)
    share = (sizes**-_BALANCE).astype(np.float32).repeat(sizes)[:, None]
    share /= share.mean()
    weights, average = np.zeros((2, _COLUMNS, len(sizes)), np.float32)
    squares, random = np.full((_COLUMNS, 1), 1e-3, np.float32), np.random.default_rng(0)
    for epochs_left in range(_EPOCHS, 0, -1):
        for batch in np.array_split(random.permutation(len(found)), len(found) // _BATCH):
            lengths = np.array([len(found[row]) for row in batch])
            used, where = np.unique(np.concatenate([found[row] for row in batch]), return_inverse=True)
            kept = (random.random(len(where)) >= _DROPOUT) / (1 - _DROPOUT)
            given = np.zeros((len(batch), len(used)), np.float32)
            given[np.repeat(np.arange(len(batch)), lengths), where] = np.repeat(lengths**-0.5, lengths) * kept
            gradient = given.T @ ((_softmax(given @ weights[used]) - truth[batch]) * share[batch])
            squares[used] += np.square(gradient).mean(axis=1, keepdims=True)
            weights[used] -= _RATE * gradient / np.sqrt(squares[used])
        if epochs_left <= _AVERAGED_EPOCHS:
            average += weights / _AVERAGED_EPOCHS
    return np.array(average)


def _softmax(scores: Vectors) -> Vectors:
    raised = np.exp(scores - scores.max(axis=1, keepdims=True))
    probabilities: Vectors = raised / raised.sum(axis=1, keepdims=True)
    return probabilities
