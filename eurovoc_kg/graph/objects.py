"""Immutable files named by their content: segments, texts and models."""

import gzip
import hashlib
import io
import json
import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import IO, Any, NamedTuple, Self, cast

from pyoxigraph import Quad, RdfFormat, Triple, parse

from eurovoc_kg.base.archive import Archive, write_archive
from eurovoc_kg.base.atomic import replacing
from eurovoc_kg.base.errors import EurovocKgError
from eurovoc_kg.graph.clearing import Released
from eurovoc_kg.graph.layout import OBJECTS
from eurovoc_kg.graph.manifest import Layer, Segment
from eurovoc_kg.graph.statements import line_of

TRIPLES, RECORDS, ARCHIVE = ".nt.gz", ".jsonl.gz", ".zip"


class Packed(NamedTuple):
    """Compressed lines, ready to store. A worker can make them without the workspace."""

    content: bytes
    lines: int

    @classmethod
    def of_triples(cls, triples: Iterable[Triple]) -> Self:
        return cls.of_lines(map(line_of, triples))

    @classmethod
    def of_records(cls, records: Iterable[object]) -> Self:
        return cls.of_lines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)

    @classmethod
    def of_lines(cls, lines: Iterable[str]) -> Self:
        buffer, count = io.BytesIO(), 0
        packed = gzip.GzipFile(filename="", mode="wb", compresslevel=2, fileobj=buffer, mtime=0)
        with io.TextIOWrapper(packed, encoding="utf-8", newline="\n") as text:
            for line in lines:
                text.write(line)
                count += 1
        return cls(buffer.getvalue(), count)


def unpacked(content: bytes) -> IO[bytes]:
    """The lines of an object that `Objects.content` has read."""
    return cast(IO[bytes], gzip.open(io.BytesIO(content)))


class _OpenedForEachRead(io.RawIOBase):
    """A file that is opened for each read, since a process may keep only so many open."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._position = 0

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        end = self._path.stat().st_size if whence == io.SEEK_END else 0
        self._position = offset + (self._position if whence == io.SEEK_CUR else end)
        return self._position

    def readinto(self, buffer: Any) -> int:
        with self._path.open("rb") as file:
            file.seek(self._position)
            count = file.readinto(buffer)
        self._position += count
        return count


class Objects:
    def __init__(self, root: Path, layers: Mapping[str, Layer]) -> None:
        self.folder = root / OBJECTS
        self._released = Released(root)
        self._layers = layers

    def is_whole(self, name: str) -> bool:
        return (self.folder / name).is_file() and name.startswith(_checksum(self.folder / name))

    def damage(self, name: str) -> EurovocKgError:
        owner = next((key for key, layer in self._layers.items() if name in layer.all_files), "new")
        return EurovocKgError(
            f"The {owner} layer's file {self.folder / name} is missing or damaged. "
            "Restore it from a backup; a layer that was computed, `eurovoc-kg build` makes again."
        )

    def put_triples(self, triples: Iterable[Triple]) -> Segment:
        return self.put_statements(map(line_of, triples))

    def put_statements(self, lines: Iterable[str]) -> Segment:
        """Store lines of N-Triples."""
        return self.put_segment(Packed.of_lines(lines))

    def put_segment(self, packed: Packed) -> Segment:
        return Segment(self.put_content(packed.content, TRIPLES), packed.lines)

    def put_records(self, records: Iterable[object]) -> str:
        return self.put_content(Packed.of_records(records).content, RECORDS)

    def put_archive(self, members: Mapping[str, Any]) -> str:
        return self._put(lambda file: write_archive(file, members), ARCHIVE)

    def put_content(self, content: bytes, suffix: str) -> str:
        return self._put(lambda file: file.write(content), suffix)

    def content(self, name: str) -> bytes:
        """An object's bytes, checked. A worker can read them without the workspace."""
        if not self.is_whole(name):
            raise self.damage(name)
        return (self.folder / name).read_bytes()

    def quads(self, segment: Segment) -> Iterator[Quad]:
        return parse(unpacked(self.content(segment.file)), RdfFormat.N_TRIPLES, lenient=True)

    def lines(self, name: str) -> Iterator[str]:
        return map(bytes.decode, unpacked(self.content(name)))

    def records(self, name: str) -> Iterator[Any]:
        return map(json.loads, self.lines(name))

    def archive(self, name: str) -> Archive:
        return Archive(self.folder / name, on_damage=self.damage(name))

    def closed_archive(self, name: str) -> Archive:
        """An archive that keeps no file open. Use it only while its state is held."""
        file = cast(IO[bytes], _OpenedForEachRead(self.folder / name))
        return Archive(file, on_damage=self.damage(name))

    def _put(self, write: Callable[[IO[bytes]], object], suffix: str) -> str:
        unnamed = self.folder / f".{secrets.token_hex(6)}.unnamed"
        with replacing(unnamed) as file:
            write(file)
        name = _checksum(unnamed) + suffix
        if self.is_whole(name):
            unnamed.unlink()
        else:
            self._released.add([name])  # Until a manifest takes it.
            unnamed.replace(self.folder / name)
        return name


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]
