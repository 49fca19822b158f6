"""Immutable files named by their content: segments, texts and models."""

import hashlib
import io
import json
import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import IO, Any, AnyStr, NamedTuple, Self, cast

import orjson
from pyoxigraph import Quad, RdfFormat, parse
from zlib_ng import gzip_ng, zlib_ng

from eurovoc_kg.base.archive import Archive, write_archive
from eurovoc_kg.base.atomic import replacing
from eurovoc_kg.base.errors import EurovocKgError
from eurovoc_kg.graph.clearing import Released
from eurovoc_kg.graph.layout import OBJECTS
from eurovoc_kg.graph.manifest import Layer, Segment
from eurovoc_kg.graph.statements import Statement, line_of

TRIPLES, RECORDS, ARCHIVE = ".nt.gz", ".jsonl.gz", ".zip"
_GZIP_HEADER = 16 + zlib_ng.MAX_WBITS
_LINES_AT_ONCE = 500
_BYTES_AT_ONCE = 1 << 22


class Packed(NamedTuple):
    """Compressed lines, ready to store. A worker can make them without the workspace."""

    content: bytes
    lines: int

    @classmethod
    def of_triples(cls, triples: Iterable[Statement]) -> Self:
        return cls.of_lines(map(line_of, triples))

    @classmethod
    def of_records(cls, records: Iterable[object]) -> Self:
        return cls.of_lines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)

    @classmethod
    def of_texts(cls, records: Iterable[object]) -> Self:
        """As `of_records`, and several times faster, for records without floats."""
        return cls._of((orjson.dumps(record) + b"\n" for record in records), b"".join)

    @classmethod
    def of_lines(cls, lines: Iterable[str]) -> Self:
        return cls._of(lines, lambda some: "".join(some).encode())

    @classmethod
    def _of(cls, lines: Iterable[AnyStr], joined: Callable[[list[AnyStr]], bytes]) -> Self:
        packer = zlib_ng.compressobj(level=2, wbits=_GZIP_HEADER)
        rest, count = iter(lines), 0
        parts: list[bytes] = []
        while some := list(islice(rest, _LINES_AT_ONCE)):
            parts.append(packer.compress(joined(some)))
            count += len(some)
        return cls(b"".join([*parts, packer.flush()]), count)


def unpacked(content: bytes) -> IO[bytes]:
    """The lines of an object that `Objects.content` has read."""
    return io.BufferedReader(gzip_ng.open(io.BytesIO(content)), 1 << 16)  # type: ignore[no-untyped-call]


def lines_of(content: bytes) -> Iterator[str]:
    return map(bytes.decode, unpacked(content))


def blocks_of(content: bytes) -> Iterator[bytes]:
    """The unpacked object, a few megabytes of whole lines at a time."""
    with unpacked(content) as file:
        while block := file.read(_BYTES_AT_ONCE):
            yield block + file.readline()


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

    def put_triples(self, triples: Iterable[Statement]) -> Segment:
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
        return lines_of(self.content(name))

    def records(self, name: str) -> Iterator[Any]:
        for block in blocks_of(self.content(name)):  # As one list, which is faster.
            yield from json.loads(b"[%b]" % block.rstrip().replace(b"\n", b","))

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
