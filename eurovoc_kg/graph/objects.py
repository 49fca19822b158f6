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
from eurovoc_kg.graph.manifest import Segment


class Objects:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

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
        return Archive(self.folder / name)

    @contextmanager
    def open(self, name: str) -> Iterator[IO[bytes]]:
        try:
            with gzip.open(self.folder / name) as file:
                yield cast(IO[bytes], file)
        except (FileNotFoundError, EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise EurovocKgError(
                f"{self.folder / name} is missing or damaged. Restore it from a backup."
            ) from error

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
        with unnamed.open("rb") as written:
            name = hashlib.file_digest(written, "sha256").hexdigest()[:32] + suffix
        if (self.folder / name).exists():
            unnamed.unlink()
        else:
            unnamed.replace(self.folder / name)
        return name
