"""Arrays that are slow to work out, kept on disk under a hash of what they were made from."""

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
_KEPT = 64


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
    for stale in sorted(path.parent.iterdir(), key=lambda each: each.stat().st_mtime)[:-_KEPT]:
        stale.unlink()
