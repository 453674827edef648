"""Turns text into vectors that lie close together when the meaning does, in any of some fifty languages."""

import errno
import threading
from collections import OrderedDict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path
from typing import Protocol

import numpy as np

from guesthouse.embedding import download
from guesthouse.embedding.arrays import Vectors, fingerprint, kept_on_disk
from guesthouse.embedding.download import Progress as Progress
from guesthouse.embedding.grams import columns

_FOLDER = "minilm-l12-int8"
_REMEMBERED = 256
_MOST_TOKENS = 128  # As many as the model was trained on.
_BATCH = 32
_WORKERS = 2


class Encoder(Protocol):
    name: str
    semantic: bool
    """False for the stand-in that only matches words, and so cannot cross languages."""
    notice: str | None
    """Why the real encoder is unavailable, with the way out."""

    def encode(self, texts: Sequence[str]) -> Vectors:
        """One row of length 1 for each text. Safe to call from any thread."""
        ...


class MeaningEncoder:
    name = _FOLDER
    semantic = True
    notice: str | None = None
    _WIDTH = 384
    _START, _END, _UNKNOWN = 0, 2, 3

    def __init__(self, folder: Path) -> None:
        import ctranslate2
        from sentencepiece import SentencePieceProcessor

        ctranslate2.set_log_level(40)  # Errors only.
        # The same ids as the model's tokenizer.json gives, in a quarter of the memory.
        self._tokenizer = SentencePieceProcessor(model_proto=(folder / download.TOKENIZER).read_bytes())
        # A message is too small to share out, and a second thread would spin while Ollama needs the core.
        # Workers take whole batches, share the weights, and sleep when there are none.
        self._model = ctranslate2.Encoder(
            str(folder), compute_type="auto", intra_threads=1, inter_threads=_WORKERS
        )
        self._recent: OrderedDict[str, Vectors] = OrderedDict()
        self._lock = threading.Lock()

    def encode(self, texts: Sequence[str]) -> Vectors:
        with self._lock:
            rows = {text: self._recent[text] for text in texts if text in self._recent}
        tokens = {text: self._tokens(text) for text in texts if text not in rows}
        # Like lengths go together, since a batch is padded to its longest.
        pending = sorted(tokens, key=lambda text: len(tokens[text]))
        in_order = [tokens[text] for text in pending]
        batches = [in_order[at : at + _BATCH] for at in range(0, len(in_order), _BATCH)]
        with ThreadPoolExecutor(_WORKERS) as pool:
            encoded = pool.map(self._means, batches) if len(batches) > 1 else map(self._means, batches)
            rows.update(zip(pending, chain.from_iterable(encoded), strict=True))
        with self._lock:
            for text, row in rows.items():
                self._recent[text] = row
                self._recent.move_to_end(text)
            while len(self._recent) > _REMEMBERED:
                self._recent.popitem(last=False)
        return np.array([rows[text] for text in texts], dtype=np.float32).reshape(len(texts), self._WIDTH)

    def _means(self, batch: list[list[int]]) -> list[Vectors]:
        states = np.asarray(self._model.forward_batch(batch).last_hidden_state)
        means = [state[: len(tokens)].mean(axis=0) for tokens, state in zip(batch, states, strict=True)]
        return [mean / np.linalg.norm(mean) for mean in means]

    def _tokens(self, text: str) -> list[int]:
        pieces = self._tokenizer.encode(text.encode(errors="replace").decode())[: _MOST_TOKENS - 2]
        # The model's ids are SentencePiece's moved up by one, to make room for padding.
        return [self._START, *(piece + 1 if piece else self._UNKNOWN for piece in pieces), self._END]


class WordEncoder:
    """Stands in when the model cannot be had: texts are close when they share words or runs of letters."""

    name = "word-matching"
    semantic = False
    _WIDTH = 2048

    def __init__(self, notice: str | None = None) -> None:
        self.notice = notice

    def encode(self, texts: Sequence[str]) -> Vectors:
        rows = np.zeros((len(texts), self._WIDTH), dtype=np.float32)
        for row, text in zip(rows, texts, strict=True):
            found = columns(text, self._WIDTH) or [0]
            row[found] = len(found) ** -0.5
        return rows


def encoder_is_cached(cache: Path) -> bool:
    return download.is_present(cache / _FOLDER)


def load_encoder(cache: Path, progress: Progress | None = None) -> Encoder:
    """The real encoder, downloaded if need be; failing that, the stand-in with a notice. Never raises."""
    folder = cache / _FOLDER
    try:
        if not download.is_intact(folder):
            download.install(folder, progress or (lambda line: None))
    except download.DamagedError as error:
        return _stand_in(f"arrived damaged ({error} has the wrong SHA-256)", "Start again to fetch it anew.")
    except Exception as error:  # The hub, its HTTP client and the converter share no base class.
        # An error from the disk names its file or has filled it; the hub's errors do neither.
        if isinstance(error, OSError) and (error.filename or error.errno == errno.ENOSPC):
            way_out = "Free 700 MB there or set GUESTHOUSE_CACHE to another folder, and start again."
            return _stand_in(f"could not be saved in {cache} ({error.strerror})", way_out)
        damaged = f"in {folder} is damaged and " if download.is_present(folder) else ""
        return _stand_in(
            f"{damaged}could not be downloaded from Hugging Face", "Connect to the internet and start again."
        )
    try:
        return MeaningEncoder(folder)
    except Exception as error:
        return _stand_in(f"did not load ({type(error).__name__})", f"Delete {folder} and start again.")


def _stand_in(cause: str, way_out: str) -> Encoder:
    return WordEncoder(f"The encoder {cause}, so the desk matches words and understands less. {way_out}")


def encode_cached(
    encoder: Encoder, texts: Sequence[str], cache: Path, progress: Progress | None = None
) -> Vectors:
    """The vectors of texts that seldom change, such as a guide's, read from disk after the first time."""
    if not encoder.semantic or not texts:
        return encoder.encode(texts)

    def encode() -> Vectors:
        if progress:
            progress("Reading examples and guides")
        return encoder.encode(texts)

    return kept_on_disk(cache / "vectors", fingerprint([encoder.name, *texts]), encode)
