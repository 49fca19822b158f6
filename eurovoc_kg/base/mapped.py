"""Files mapped into memory. Arrays in them cost nothing to load, and processes share them."""

import mmap
import os
from functools import lru_cache
from pathlib import Path
from typing import IO, Any, NamedTuple, Self

import numpy as np
import numpy.typing as npt

from eurovoc_kg.base.errors import EurovocKgError


class FileVersion(NamedTuple):
    """Tells whether a path still has the bytes that were opened."""

    path: Path
    inode: int
    size: int
    time: int

    @classmethod
    def of(cls, path: Path, file: IO[bytes] | None = None) -> Self:
        status = os.fstat(file.fileno()) if file else path.stat()
        return cls(path.absolute(), status.st_ino, status.st_size, status.st_mtime_ns)

    @property
    def is_current(self) -> bool:
        return self.path.exists() and self.of(self.path) == self

    def check_same(self, other: "FileVersion | None") -> None:
        if other != self:
            raise EurovocKgError(f"{self.path} was overwritten while it was in use. Open it again.")

    def check_not_rewritten(self) -> None:
        if self.path.exists() and (now := self.of(self.path)).inode == self.inode:
            self.check_same(now)


class MappedFile(mmap.mmap):
    """It stays valid if the file is deleted or renamed over, but not if that is rewritten."""

    version: FileVersion

    @classmethod
    def of(cls, file: IO[bytes], version: FileVersion) -> Self:
        mapped = cls(file.fileno(), 0, access=mmap.ACCESS_READ)
        mapped.version = version
        return mapped


def array_by_reference(value: object) -> tuple[Any, ...] | None:
    """For pickle: how a process on this machine can map an array itself, if it can."""
    if not isinstance(value, np.ndarray) or not value.size or not value.flags.c_contiguous:
        return None
    file: object = value
    while isinstance(file, np.ndarray):
        file = file.base
    if not isinstance(file, MappedFile) or not file.version.is_current:
        return None
    offset = value.ctypes.data - np.frombuffer(file, np.uint8).ctypes.data
    return _array_in, (file.version, offset, value.shape, value.dtype)


def _array_in(
    version: FileVersion, offset: int, shape: tuple[int, ...], dtype: np.dtype[Any]
) -> npt.NDArray[Any]:
    return np.ndarray(shape, dtype, _mapped(version), offset)


@lru_cache(maxsize=4)
def _mapped(version: FileVersion) -> MappedFile:
    with version.path.open("rb") as file:
        version.check_same(FileVersion.of(version.path, file))
        return MappedFile.of(file, version)
