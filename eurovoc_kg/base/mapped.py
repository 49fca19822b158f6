"""Files mapped into memory. Arrays in them cost nothing to load, and processes share them."""

import mmap
import os
from functools import lru_cache
from pathlib import Path
from typing import IO, Any, Self

import numpy as np
import numpy.typing as npt

from eurovoc_kg.base.errors import EurovocKgError

_Identity = tuple[int, int, int]


class MappedFile(mmap.mmap):
    """It stays valid if the file is deleted or renamed over, but not if that is rewritten.

    It is mapped as a private copy, for libraries that insist on arrays they could write to.
    """

    path: Path
    identity: _Identity

    @classmethod
    def of(cls, file: IO[bytes], path: Path) -> Self:
        mapped = cls(file.fileno(), 0, access=mmap.ACCESS_COPY)
        mapped.path, mapped.identity = path.absolute(), _identity(os.fstat(file.fileno()))
        return mapped

    @property
    def is_at_path(self) -> bool:
        """Whether another process that opens the path finds the same bytes."""
        return self.path.exists() and _identity(self.path.stat()) == self.identity

    def array(self, offset: int, shape: tuple[int, ...], dtype: np.dtype[Any]) -> npt.NDArray[Any]:
        """A read-only view."""
        view: npt.NDArray[Any] = np.ndarray(shape, dtype, self, offset)
        view.setflags(write=False)
        return view

    def check_not_rewritten(self) -> None:
        is_same_file = self.path.exists() and self.path.stat().st_ino == self.identity[0]
        if is_same_file and not self.is_at_path:
            raise _changed(self.path)


def by_reference(value: object) -> tuple[Any, ...] | None:
    """For pickle: how a process on this machine can map an array itself, if it can."""
    if not isinstance(value, np.ndarray) or not value.size or not value.flags.c_contiguous:
        return None
    file: object = value
    while isinstance(file, np.ndarray):
        file = file.base
    if not isinstance(file, MappedFile) or not file.is_at_path:
        return None
    offset = value.ctypes.data - np.frombuffer(file, np.uint8).ctypes.data
    return _array_in, (file.path, file.identity, offset, value.shape, value.dtype)


def _array_in(
    path: Path, identity: _Identity, offset: int, shape: tuple[int, ...], dtype: np.dtype[Any]
) -> npt.NDArray[Any]:
    return _opened(path, identity).array(offset, shape, dtype)


@lru_cache(maxsize=4)
def _opened(path: Path, identity: _Identity) -> MappedFile:
    with path.open("rb") as file:
        if _identity(os.fstat(file.fileno())) != identity:
            raise _changed(path)
        return MappedFile.of(file, path)


def _identity(status: os.stat_result) -> _Identity:
    return status.st_ino, status.st_size, status.st_mtime_ns


def _changed(path: Path) -> EurovocKgError:
    return EurovocKgError(f"{path} was overwritten while it was in use. Open it again.")
