"""A zip of JSON values and NumPy arrays: how models and the thesaurus view are stored.

Nothing in it is executable, and the same content always gives the same bytes.
"""

import io
import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, Self

import numpy as np
from scipy import sparse

from eurovoc_kg.base.matrices import Sparse


def write_archive(file: IO[bytes], members: Mapping[str, Any]) -> None:
    with zipfile.ZipFile(file, "w") as archive:
        for name, value in members.items():
            for entry, content in _entries(name, value):
                # Arrays stay uncompressed: they shrink little and must load fast.
                method = zipfile.ZIP_DEFLATED if entry.endswith(".json") else zipfile.ZIP_STORED
                archive.writestr(zipfile.ZipInfo(entry), content, method)


def archived(members: Mapping[str, Any]) -> bytes:
    file = io.BytesIO()
    write_archive(file, members)
    return file.getvalue()


def prefixed(prefix: str, members: Mapping[str, Any]) -> dict[str, Any]:
    return {f"{prefix}/{name}": value for name, value in members.items()}


def _entries(name: str, value: Any) -> Iterator[tuple[str, bytes]]:
    if sparse.issparse(value):
        for part in ("data", "indices", "indptr", "shape"):
            yield from _entries(f"{name}.{part}", np.asarray(getattr(value, part)))
    elif isinstance(value, np.ndarray):
        buffer = io.BytesIO()
        np.save(buffer, value, allow_pickle=False)
        yield f"{name}.npy", buffer.getvalue()
    else:
        yield f"{name}.json", json.dumps(value, ensure_ascii=False).encode()


class Archive:
    """An open archive. Members are read on demand, so unused languages take no time or memory."""

    def __init__(self, file: Path | IO[bytes], on_damage: Exception) -> None:
        self._on_damage = on_damage
        self._prefix = ""
        with self._intact():
            self._zip = zipfile.ZipFile(file)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickles the members themselves, since a worker may have no access to the file."""
        buffer = io.BytesIO()
        with self._intact(), zipfile.ZipFile(buffer, "w") as own:
            for name in self._zip.namelist():
                if name.startswith(self._prefix):
                    own.writestr(name.removeprefix(self._prefix), self._zip.read(name))
        return type(self), (buffer, self._on_damage)

    def under(self, prefix: str) -> Self:
        part = object.__new__(type(self))
        vars(part).update(vars(self), _prefix=f"{self._prefix}{prefix}/")
        return part

    def __getitem__(self, name: str) -> Any:
        path = self._prefix + name
        if f"{path}.shape.npy" in self._zip.NameToInfo:
            parts = tuple(self[f"{name}.{part}"] for part in ("data", "indices", "indptr"))
            return Sparse(parts, shape=tuple(self[f"{name}.shape"]))
        with self._intact():
            if f"{path}.json" in self._zip.NameToInfo:
                return json.loads(self._zip.read(f"{path}.json"))
            with self._zip.open(f"{path}.npy") as member:
                return np.lib.format.read_array(member, allow_pickle=False)

    @contextmanager
    def _intact(self) -> Iterator[None]:
        try:
            yield
        except (OSError, KeyError, ValueError, zipfile.BadZipFile, zlib.error) as error:
            raise self._on_damage from error
