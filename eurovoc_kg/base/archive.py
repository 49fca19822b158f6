"""A zip of JSON values and NumPy arrays: how models and the thesaurus view are stored.

Nothing in it is executable, and the same content always gives the same bytes.
"""

import io
import json
import struct
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, Self

import numpy as np
import orjson
from scipy import sparse
from zlib_ng import zlib_ng

from eurovoc_kg.base.mapped import FileVersion, MappedFile
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.base.npy import array_at

_ALIGNMENT = 64
# A zip entry's header ends with the lengths of its name and of its extra field.
_HEADER = struct.Struct("<26xHH")
_PADDING_FIELD = 0xD935  # As Android's zipalign writes it.


def write_archive(file: IO[bytes], members: Mapping[str, Any]) -> None:
    with zipfile.ZipFile(file, "w") as archive:
        for name, value in members.items():
            for entry, content in _entries(name, value):
                header = zipfile.ZipInfo(entry)
                if entry.endswith(".json"):
                    header.compress_type = zipfile.ZIP_DEFLATED
                else:  # Arrays stay uncompressed and aligned, so that they can be mapped.
                    header.extra = _padding(archive.start_dir + _HEADER.size + len(entry.encode()))
                archive.writestr(header, content, compresslevel=1)


def _padding(offset: int) -> bytes:
    """An extra field that reaches from this offset to an aligned one."""
    size = -(offset + 6) % _ALIGNMENT
    return struct.pack(f"<HHH{size}x", _PADDING_FIELD, size + 2, _ALIGNMENT)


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
        yield f"{name}.json", orjson.dumps(value, tuple, orjson.OPT_SERIALIZE_NUMPY)


class Archive:
    """An open archive. Members are read on demand, so unused languages take no time or memory."""

    def __init__(self, file: Path | IO[bytes], on_damage: Exception) -> None:
        self._on_damage = on_damage
        self._prefix = ""
        self._map: MappedFile | None = None
        with self._intact():
            self._zip = zipfile.ZipFile(file)
            self._version = FileVersion.of(file, self._zip.fp) if isinstance(file, Path) else None

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickles the members themselves, since a worker may have no access to the file."""
        buffer = io.BytesIO()
        with self._intact(), zipfile.ZipFile(buffer, "w") as own:
            for name in self._zip.namelist():
                if name.startswith(self._prefix):
                    own.writestr(name.removeprefix(self._prefix), self._zip.read(name))
        return type(self), (buffer, self._on_damage)

    def by_reference(self) -> tuple[Any, ...] | None:
        """For pickle: how a process on this machine can open the archive itself, if it can."""
        if not self._version or not self._version.is_current:
            return None
        return self._reopened, (self._version, self._on_damage, self._prefix)

    @classmethod
    def _reopened(cls, version: FileVersion, on_damage: Exception, prefix: str) -> Self:
        archive = cls(version.path, on_damage)
        version.check_same(archive._version)
        return archive._with(_prefix=prefix)

    def under(self, prefix: str) -> Self:
        return self._with(_prefix=f"{self._prefix}{prefix}/")

    def mapped(self) -> Self:
        """The same archive, whose arrays are read-only views of its file instead of copies."""
        if self._map or not self._version or not self._zip.fp:
            return self
        with self._intact():
            return self._with(_map=MappedFile.of(self._zip.fp, self._version))

    def check_not_rewritten(self) -> None:
        """Refuse to go on if another program has changed mapped arrays."""
        if self._map:
            self._map.version.check_not_rewritten()

    def _with(self, **changes: object) -> Self:
        changed = object.__new__(type(self))
        vars(changed).update(vars(self), **changes)
        return changed

    def __contains__(self, name: str) -> bool:
        entries = (f"{self._prefix}{name}.{ending}" for ending in ("json", "npy", "shape.npy"))
        return any(entry in self._zip.NameToInfo for entry in entries)

    def __getitem__(self, name: str) -> Any:
        path = self._prefix + name
        if f"{path}.shape.npy" in self._zip.NameToInfo:
            parts = tuple(self[f"{name}.{part}"] for part in ("data", "indices", "indptr"))
            return Sparse(parts, shape=tuple(self[f"{name}.shape"]))
        with self._intact():
            if f"{path}.json" in self._zip.NameToInfo:
                return json.loads(self._zip.read(f"{path}.json"))
            entry = self._zip.NameToInfo[f"{path}.npy"]
            if self._map and entry.compress_type == zipfile.ZIP_STORED:
                return _array_in(self._map, entry)
            content = self._zip.read(entry)
            return array_at(content, 0, len(content)).copy("K")

    @contextmanager
    def _intact(self) -> Iterator[None]:
        try:
            yield
        except (
            OSError,
            KeyError,
            TypeError,
            ValueError,
            zipfile.BadZipFile,
            zlib.error,
            struct.error,
        ) as error:
            raise self._on_damage from error


def _array_in(file: MappedFile, entry: zipfile.ZipInfo) -> Array:
    start = entry.header_offset + _HEADER.size + sum(_HEADER.unpack_from(file, entry.header_offset))
    end = start + entry.file_size
    if zlib_ng.crc32(memoryview(file)[start:end]) != entry.CRC:
        raise zipfile.BadZipFile(entry.filename)
    array = array_at(file, start, end)
    return array if array.flags.aligned else array.copy("K")  # Older archives are not aligned.
