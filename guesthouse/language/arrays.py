"""Arrays of floats. Those that are slow to work out stay on disk, under a hash of their inputs."""

import contextlib
import hashlib
import os
import tempfile
import zipfile
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]

# Each edit of a guide leaves a file behind, so only the most recently used stay.
_KEPT_BYTES = 50_000_000
_FEW_ROWS = 32


def product(left: Vectors, right: Vectors) -> Vectors:
    """`left @ right`. A few rows bypass BLAS, whose threads cost more to wake than the sum does."""
    result: Vectors = left @ right if len(left) > _FEW_ROWS else np.einsum("ij,jk->ik", left, right)
    return result


def fingerprint(texts: Iterable[str]) -> str:
    digest = hashlib.sha256()
    for text in texts:
        digest.update(text.encode(errors="replace") + b"\0")
    return digest.hexdigest()[:32]


def kept_on_disk(folder: Path, key: str, make: Callable[[], Vectors]) -> Vectors:
    """The array stored under `key`, made afresh if it is missing or damaged. Storing it may fail quietly."""
    path = folder / f"{key}.npz"
    try:
        with path.open("rb") as file:
            array: Vectors = np.load(file)["array"]  # The archive's checksum shows any damage.
    except (OSError, ValueError, LookupError, EOFError, NotImplementedError, zipfile.BadZipFile):
        array = make()
        with contextlib.suppress(OSError):
            _store(path, array)
    else:
        with contextlib.suppress(OSError):
            os.utime(path)
    return array


def _store(path: Path, array: Vectors) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    handle, name = tempfile.mkstemp(dir=path.parent, suffix=".part")
    try:
        with os.fdopen(handle, "wb") as file:
            np.savez(file, array=array)
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)
    held = 0
    for each in sorted(path.parent.iterdir(), key=lambda each: -each.stat().st_mtime):
        held += each.stat().st_size
        if held > _KEPT_BYTES:
            each.unlink()
