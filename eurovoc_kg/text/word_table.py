"""A library's long list of words, kept in a form that needs no unpacking."""

from collections.abc import Callable, Iterator, Mapping
from importlib.metadata import version
from typing import Any
from zlib import crc32

import numpy as np

from eurovoc_kg.base.tables import kept_tables

_BUCKETS = 1 << 15


class WordTable(Mapping[str, str]):
    """Words and their values as lines of text, in buckets by the word's hash."""

    def __init__(self, library: str, name: str, unpack: Callable[[], Mapping[str, Any]]) -> None:
        def in_buckets() -> dict[str, Any]:
            buckets = [bytearray() for _ in range(_BUCKETS)]
            for word, value in unpack().items():
                buckets[crc32(word.encode()) % _BUCKETS] += f"\n{word}\t{value}".encode()
            lines = np.frombuffer(b"".join(buckets), np.uint8)
            return {"lines": lines, "starts": np.cumsum([0, *map(len, buckets)])}

        tables = kept_tables(library, [version(library), name, f"{_BUCKETS}"], in_buckets)
        self._lines, self._starts = tables["lines"].data, tables["starts"].data

    def get(self, word: str, default: Any = None) -> Any:
        bucket = crc32(written := word.encode(errors="surrogatepass")) % _BUCKETS
        lines = bytes(self._lines[self._starts[bucket] : self._starts[bucket + 1]])
        return lines.partition(b"\n%b\t" % written)[2].partition(b"\n")[0].decode() or default

    def __getitem__(self, word: str) -> str:
        if (value := self.get(word)) is None:
            raise KeyError(word)
        return value

    def __iter__(self) -> Iterator[str]:
        return (line.partition("\t")[0] for line in str(self._lines, "utf-8").split("\n")[1:])

    def __len__(self) -> int:
        return bytes(self._lines).count(b"\n")
