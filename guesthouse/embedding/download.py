"""Fetches the encoder once, and keeps it as two small CTranslate2 models: as it came, and fine-tuned."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from functools import cache, partial
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np

from guesthouse.embedding.arrays import Vectors
from guesthouse.settings import DATA

REPOSITORY = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# The adapter was trained on these weights, and the guides' thresholds were measured on them.
REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
TOKENIZER = "sentencepiece.bpe.model"
ADAPTER = DATA / "classifier" / "adapter.safetensors"
_WEIGHTS = "model.safetensors"
_BASE, _TUNED = "minilm-l12-int8", "minilm-l12-tuned"
_SHA256 = {
    _WEIGHTS: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    TOKENIZER: "cfc8146abe2a0488e9e2a0c56de7952f7c11ab059eca145a0a727afce0db2865",
}
_CHECKSUMS = "checksums.json"
_FILES = ("model.bin", "config.json", "vocabulary.json", TOKENIZER)
_LAYERS = _HEADS = 12
_PROBE_SECONDS = 5
_BAR_WIDTH = 20

Progress = Callable[[str], None]
"""Is told, in a line for people, of slow work. A line that starts with a carriage return redraws the last."""


class DamagedError(Exception):
    """A downloaded file is not the one that was pinned."""


@cache
def folders(cache: Path) -> tuple[Path, Path]:
    """Where the encoder is kept, and where its copy with this release's adapter is."""
    return cache / _BASE, cache / f"{_TUNED}-{crc32(ADAPTER.read_bytes()):08x}"


def is_present(folder: Path) -> bool:
    return all(os.path.isfile(folder / name) for name in (*_FILES, _CHECKSUMS))  # noqa: PTH113 (never raises)


def is_intact(folder: Path) -> bool:
    """Checked before each load, since damaged weights give wrong vectors rather than an error."""
    try:
        return bool(json.loads((folder / _CHECKSUMS).read_bytes()) == _checksums(folder))
    except (OSError, ValueError):
        return False


def install(cache: Path, progress: Progress) -> None:
    """Builds each model that is not intact, and moves it in whole. Of several processes, one does it."""
    from filelock import FileLock, Timeout
    from safetensors.numpy import load_file

    base, tuned = folders(cache)
    cache.mkdir(parents=True, exist_ok=True)
    lock = FileLock(base.with_suffix(".lock"))
    try:
        lock.acquire(timeout=0)
    except Timeout:
        progress("Waiting for another desk to download the encoder")
        lock.acquire()
    work = base.with_suffix(".part")
    try:
        if not (wanted := [folder for folder in (base, tuned) if not is_intact(folder)]):
            return
        for folder in filter(is_present, wanted):
            progress(f"The encoder in {folder} is damaged, so it is downloaded again")
        shutil.rmtree(work, ignore_errors=True)
        work.mkdir()
        weights, tokenizer = _fetch(work, progress)
        progress("Preparing the encoder")
        for name, path in ((_WEIGHTS, weights), (TOKENIZER, tokenizer)):
            with path.open("rb") as file:
                if hashlib.file_digest(file, "sha256").hexdigest() != _SHA256[name]:
                    raise DamagedError(name)
        for folder in wanted:
            (built := work / "built").mkdir()
            _convert(weights, built, load_file(ADAPTER) if folder == tuned else {})
            shutil.copyfile(tokenizer, built / TOKENIZER)
            (built / _CHECKSUMS).write_text(json.dumps(_checksums(built)))
            shutil.rmtree(folder, ignore_errors=True)
            built.replace(folder)
        for stale in set(cache.glob(f"{_TUNED}-*")) - {tuned}:
            shutil.rmtree(stale, ignore_errors=True)
    finally:
        shutil.rmtree(work, ignore_errors=True)
        lock.release()


def _checksums(folder: Path) -> dict[str, int]:
    sums = dict.fromkeys(_FILES, 0)
    for name in _FILES:
        with (folder / name).open("rb") as file:
            while block := file.read(1 << 20):
                sums[name] = crc32(block, sums[name])
    return sums


def _fetch(work: Path, progress: Progress) -> tuple[Path, Path]:
    # The hub reads these when it is imported. Xet would keep a second cache, and logs, of its own.
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    os.environ.setdefault("HF_HUB_DISABLE_XET", "1")
    import huggingface_hub as hub

    hub.logging.set_verbosity(hub.logging.CRITICAL)  # type: ignore[attr-defined]
    # A download retries for a long while. This asks once, so that having no network shows at once.
    address = hub.hf_hub_url(REPOSITORY, _WEIGHTS, revision=REVISION)
    size = hub.get_hf_file_metadata(address, token=False, timeout=_PROBE_SECONDS).size or 0

    fetch = partial(hub.hf_hub_download, REPOSITORY, revision=REVISION, cache_dir=work, token=False)
    progress(_bar(0, size))
    weights = fetch(_WEIGHTS, tqdm_class=_reporting_bar(size, progress))
    return Path(weights), Path(fetch(TOKENIZER, tqdm_class=_reporting_bar(size, lambda line: None)))


def _bar(done: int, size: int) -> str:
    filled = "#" * (_BAR_WIDTH * done // max(size, done, 1))
    return f"Downloading the encoder [{filled:-<{_BAR_WIDTH}}] {done // 10**6} of {size // 10**6} MB"


def _reporting_bar(size: int, progress: Progress) -> Any:
    """A stand-in for the hub's progress bar that prints nothing."""

    class Bar(AbstractContextManager["Bar"]):
        def __init__(self, initial: int = 0, **_: object) -> None:
            self.n = initial

        def __exit__(self, *_: object) -> None:
            return None

        def update(self, count: int) -> None:
            before, self.n = self.n, self.n + count
            if before // 10**7 != self.n // 10**7 or self.n == size:
                progress(f"\r{_bar(self.n, size)}")

    return Bar


def _convert(weights: Path, target: Path, adapter: Mapping[str, Vectors]) -> None:
    """Lays BERT's weights out as CTranslate2 wants them, with a LoRA adapter merged in, without PyTorch."""
    from ctranslate2 import specs
    from safetensors import safe_open

    def tensor(name: str, rows: slice = slice(None)) -> Any:
        # Opened for each read: a file that stays mapped counts in full towards the process's memory.
        with safe_open(weights, framework="np") as file:
            return np.array(file.get_slice(name)[rows])

    def norm(spec: Any, name: str) -> None:
        spec.gamma, spec.beta = tensor(f"{name}.weight"), tensor(f"{name}.bias")

    def merged(name: str) -> Any:
        if not adapter:
            return tensor(f"{name}.weight")
        up, down = (adapter[f"{name}.lora_{each}"].astype(np.float32) for each in "BA")
        return tensor(f"{name}.weight") + up @ down

    def linear(spec: Any, *names: str) -> None:
        _quantize(spec, map(merged, names))
        spec.bias = np.concatenate([tensor(f"{name}.bias") for name in names])

    encoder = specs.TransformerEncoderSpec(
        _LAYERS, _HEADS, pre_norm=False, activation=specs.Activation.GELU, layernorm_embedding=True
    )
    encoder.scale_embeddings = False
    words = "embeddings.word_embeddings.weight"
    with safe_open(weights, framework="np") as file:
        count = file.get_slice(words).get_shape()[0]
    blocks = (slice(at, min(at + 10_000, count)) for at in range(0, count, 10_000))
    _quantize(encoder.embeddings[0], (tensor(words, block) for block in blocks))
    # Every token is of type 0, so that type's embedding folds into the positions.
    encoder.position_encodings.encodings = (
        tensor("embeddings.position_embeddings.weight") + tensor("embeddings.token_type_embeddings.weight")[0]
    )
    norm(encoder.layernorm_embedding, "embeddings.LayerNorm")
    for number, layer in enumerate(encoder.layer):
        at = f"encoder.layer.{number}"
        attention = layer.self_attention
        linear(attention.linear[0], *(f"{at}.attention.self.{each}" for each in ("query", "key", "value")))
        linear(attention.linear[1], f"{at}.attention.output.dense")
        norm(attention.layer_norm, f"{at}.attention.output.LayerNorm")
        linear(layer.ffn.linear_0, f"{at}.intermediate.dense")
        linear(layer.ffn.linear_1, f"{at}.output.dense")
        norm(layer.ffn.layer_norm, f"{at}.output.LayerNorm")

    model = specs.TransformerEncoderModelSpec(encoder)
    model.config.layer_norm_epsilon = 1e-12
    model.register_vocabulary([""] * count)  # The model is fed ids, and real words would only slow its load.
    model.validate()
    model.save(str(target))


def _quantize(spec: Any, blocks: Any) -> None:
    """Int8 with a scale for each row. CTranslate2's own pass needs over 1 GB for the word table."""
    rows, scales = [], []
    for block in blocks:
        scale = 127 / np.maximum(np.abs(block).max(axis=1), np.float32(1e-12))
        rows.append(np.rint(block * scale[:, None]).astype(np.int8))
        scales.append(scale)
    spec.weight, spec.weight_scale = np.concatenate(rows), np.concatenate(scales)
