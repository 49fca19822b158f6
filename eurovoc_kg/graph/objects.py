"""Immutable files named by their content: segments, texts and models."""

import gzip
import hashlib
import io
import json
import secrets
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, cast

from pyoxigraph import Quad, RdfFormat, Triple, parse

from eurovoc_kg.archive import Archive, write_archive
from eurovoc_kg.atomic import replacing
from eurovoc_kg.errors import EurovocKgError
from eurovoc_kg.graph.manifest import Layer, Segment


class Objects:
    def __init__(self, folder: Path, layers: Mapping[str, Layer]) -> None:
        self.folder = folder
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
        return self.put_statements(f"{triple} .\n" for triple in triples)

    def put_statements(self, lines: Iterable[str]) -> Segment:
        """Store lines of N-Triples."""
        return Segment(*self._put_lines(lines, ".nt.gz"))

    def put_records(self, records: Iterable[object]) -> str:
        lines = (json.dumps(record, ensure_ascii=False) + "\n" for record in records)
        return self._put_lines(lines, ".jsonl.gz")[0]

    def put_archive(self, members: Mapping[str, Any]) -> str:
        return self._put(lambda file: write_archive(file, members), ".zip")

    def quads(self, segment: Segment) -> Iterator[Quad]:
        with self.open(segment.file) as file:
            yield from parse(file, RdfFormat.N_TRIPLES, lenient=True)

    def lines(self, name: str) -> Iterator[str]:
        with self.open(name) as file:
            yield from map(bytes.decode, file)

    def records(self, name: str) -> Iterator[Any]:
        return map(json.loads, self.lines(name))

    def archive(self, name: str) -> Archive:
        return Archive(self.folder / name, on_damage=self.damage(name))

    @contextmanager
    def open(self, name: str) -> Iterator[IO[bytes]]:
        try:
            with gzip.open(self.folder / name) as file:
                yield cast(IO[bytes], file)
        except (FileNotFoundError, EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise self.damage(name) from error

    def _put_lines(self, lines: Iterable[str], suffix: str) -> tuple[str, int]:
        count = 0

        def write(file: IO[bytes]) -> None:
            nonlocal count
            packed = gzip.GzipFile(filename="", mode="wb", compresslevel=2, fileobj=file, mtime=0)
            with io.TextIOWrapper(packed, encoding="utf-8", newline="\n") as text:
                for line in lines:
                    text.write(line)
                    count += 1

        return self._put(write, suffix), count

    def _put(self, write: Callable[[IO[bytes]], None], suffix: str) -> str:
        unnamed = self.folder / f".{secrets.token_hex(6)}.unnamed"
        with replacing(unnamed) as file:
            write(file)
        name = _checksum(unnamed) + suffix
        if self.is_whole(name):
            unnamed.unlink()
        else:
            unnamed.replace(self.folder / name)
        return name


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]
