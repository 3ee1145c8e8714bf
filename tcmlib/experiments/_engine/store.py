"""Finished units on disk: one ``.npz`` file each, followed by a checksum."""

import hashlib
import io
from pathlib import Path
from typing import Any

import numpy as np

from tcmlib._io.files import write_file
from tcmlib.experiments._engine.units import Arrays

FORMAT_VERSION = 1
_CHECKSUM_BYTES = hashlib.sha256().digest_size


def _checksum(key: str, payload: bytes) -> bytes:
    return hashlib.sha256(key.encode() + payload).digest()


class Store:
    """A folder of results. Any number of processes may use it at once."""

    def __init__(self, cache_folder: Path) -> None:
        self.folder = cache_folder / f"experiments-v{FORMAT_VERSION}"

    def load(self, key: str) -> Arrays | None:
        """The stored result, or None if it is missing or damaged."""
        try:
            content = (self.folder / f"{key}.npz").read_bytes()
        except OSError:
            return None
        payload = content[:-_CHECKSUM_BYTES]
        if content[-_CHECKSUM_BYTES:] != _checksum(key, payload):
            return None
        with np.load(io.BytesIO(payload), allow_pickle=False) as arrays:
            return dict(arrays)

    def save(self, key: str, arrays: dict[str, Any]) -> None:
        """Store a result. Readers see the whole file or none, as it is renamed into place."""
        if pickled := [name for name, array in arrays.items() if np.asarray(array).dtype.hasobject]:
            raise ValueError(f"A unit must give arrays of numbers or text; {pickled} hold objects.")
        buffer = io.BytesIO()
        np.savez_compressed(buffer, **arrays)
        payload = buffer.getvalue()
        write_file(self.folder / f"{key}.npz", payload + _checksum(key, payload))
