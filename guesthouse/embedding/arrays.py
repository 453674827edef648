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


def dots(vectors: Vectors, rows: Vectors) -> Vectors:
    """`vectors @ rows.T`. A few are done on this thread: BLAS would wake others, which then spin."""
    if len(vectors) > _FEW_ROWS:
        return vectors @ rows.T
    products: Vectors = np.vecdot(rows[:, None], vectors).T
    return products


class Sparse:
    """A table that is nearly all zeros and nowhere negative, kept as its other cells."""

    def __init__(self, table: NDArray[np.floating]) -> None:
        self._count = len(table)
        self._rows, self._columns = np.nonzero(table)
        self._cells = table[self._rows, self._columns]

    def sums(self, by_column: NDArray[np.floating]) -> NDArray[np.float64]:
        """For each row, the sum of its cells, each times its column's value."""
        return np.bincount(self._rows, self._cells * by_column[self._columns], self._count).astype(np.float64)

    def highest(self, by_column: NDArray[np.floating]) -> NDArray[np.float64]:
        """For each row, the highest such product, and at least 0."""
        highest = np.zeros(self._count)
        np.maximum.at(highest, self._rows, (self._cells * by_column[self._columns]).astype(np.float64))
        return highest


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
