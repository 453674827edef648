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
    tuned: "Encoder | None"
    """A copy that is fine-tuned on data/acts. It tells what a text asks for, and no longer what about."""

    def encode(self, texts: Sequence[str]) -> Vectors:
        """One row of length 1 for each text. Safe to call from any thread."""
        ...


class Tokenizer:
    """Gives the same ids as the model's tokenizer.json, in a quarter of the memory."""

    START, PADDING, END, UNKNOWN = range(4)

    def __init__(self, folder: Path) -> None:
        from sentencepiece import SentencePieceProcessor

        self._pieces = SentencePieceProcessor(model_proto=(folder / download.TOKENIZER).read_bytes())

    def ids(self, text: str) -> list[int]:
        pieces = self._pieces.encode(text.encode(errors="replace").decode())[: _MOST_TOKENS - 2]
        # The model's ids are SentencePiece's moved up by one, to make room for padding.
        return [self.START, *(piece + 1 if piece else self.UNKNOWN for piece in pieces), self.END]


class MeaningEncoder:
    semantic = True
    notice: str | None = None
    _WIDTH = 384

    def __init__(self, folder: Path, tokenizer: Tokenizer, tuned: Encoder | None = None) -> None:
        import ctranslate2

        self.name, self.tuned, self._tokens = folder.name, tuned, tokenizer.ids
        ctranslate2.set_log_level(40)  # Errors only.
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


class WordEncoder:
    """Stands in when the model cannot be had: texts are close when they share words or runs of letters."""

    name = "word-matching"
    semantic = False
    tuned: Encoder | None = None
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
    return all(map(download.is_present, download.folders(cache)))


def load_encoder(cache: Path, progress: Progress | None = None) -> Encoder:
    """The real encoder, downloaded if need be; failing that, the stand-in with a notice. Never raises."""
    base, tuned = download.folders(cache)
    try:
        if not (download.is_intact(base) and download.is_intact(tuned)):
            download.install(cache, progress or (lambda line: None))
    except download.DamagedError as error:
        return _stand_in(f"arrived damaged ({error} has the wrong SHA-256)", "Start again to fetch it anew.")
    except Exception as error:  # The hub, its HTTP client and the converter share no base class.
        # An error from the disk names its file or has filled it; the hub's errors do neither.
        if isinstance(error, OSError) and (error.filename or error.errno == errno.ENOSPC):
            way_out = "Free 800 MB there or set GUESTHOUSE_CACHE to another folder, and start again."
            return _stand_in(f"could not be saved in {cache} ({error.strerror})", way_out)
        damaged = f"in {cache} is damaged and " if encoder_is_cached(cache) else ""
        return _stand_in(
            f"{damaged}could not be downloaded from Hugging Face", "Connect to the internet and start again."
        )
    try:
        tokenizer = Tokenizer(base)
        return MeaningEncoder(base, tokenizer, MeaningEncoder(tuned, tokenizer))
    except Exception as error:
        return _stand_in(f"did not load ({type(error).__name__})", f"Empty {cache} and start again.")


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
