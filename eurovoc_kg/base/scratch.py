"""Byte strings kept in a temporary file, which is deleted even if the process is killed."""

import io
import tempfile
import threading
import weakref
from pathlib import Path

from eurovoc_kg.base.archive import Archive
from eurovoc_kg.base.errors import EurovocKgError


class Scratch:
    def __init__(self, folder: Path | None = None) -> None:
        self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
        self._starts, self._lock = [0], threading.Lock()
        # Closing the buffer would first write it out, which fails on a full disk.
        weakref.finalize(self, self._file.raw.close)

    def append(self, content: bytes) -> int:
        """Stores the bytes, and returns their index."""
        with self._lock:
            self._file.seek(self._starts[-1])
            self._starts.append(self._starts[-1] + self._file.write(content))
            return len(self._starts) - 2

    def __getitem__(self, number: int) -> bytes:
        with self._lock:
            self._file.seek(self._starts[number])
            return self._file.read(self._starts[number + 1] - self._starts[number])

    def archive(self, number: int) -> Archive:
        """Open bytes that `archived` made."""
        damage = EurovocKgError("A temporary file cannot be read back. Check the disk.")
        return Archive(io.BytesIO(self[number]), damage)
