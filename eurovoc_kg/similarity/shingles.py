"""Texts as sets of five-word runs, once as written and once with all numbers made equal."""

import re
import zlib
from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from eurovoc_kg.base.matrices import Array

WORDS = 5
_OTHER_SEPARATORS = re.compile(r"[^\x00-\x7f\w]")
_ASCII_SEPARATORS = bytes(c if c > 127 or chr(c).isalnum() else 32 for c in range(256))
_DIGIT = re.compile(rb"\d")
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class Shingles(NamedTuple):
    """Hashes, each sorted and without repeats."""

    written: Array
    template: Array
    template_of_written: Array
    """For each of `written`, what it becomes in `template`."""

    def __bytes__(self) -> bytes:
        return self.written.tobytes() + self.template_of_written.tobytes()

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        written, template = np.frombuffer(content, np.uint32).reshape(2, len(content) // 8)
        return cls(written, distinct(template), template)


class _Codes(dict[bytes, int]):
    """A word's hash, made odd if the word holds a digit."""

    def __missing__(self, word: bytes) -> int:
        code = self[word] = 2 * zlib.crc32(word) + 2 + bool(_DIGIT.search(word))
        return code


def shingled(texts: Iterable[str]) -> list[Shingles]:
    codes = _Codes()
    found = []
    for text in texts:
        lower = text.lower() if text.isascii() else _OTHER_SEPARATORS.sub(" ", text.lower())
        words = lower.encode().translate(_ASCII_SEPARATORS).split()
        hashes = np.fromiter(map(codes.__getitem__, words), np.uint64, len(words))
        written, template = _runs(np.stack([hashes, np.where(hashes & 1, 1, hashes)]))
        # Both hashes of a run in one number, so that one sort orders them together.
        both = distinct(written << np.uint64(32) | template)
        written, template = (both >> np.uint64(32)).astype(np.uint32), both.astype(np.uint32)
        found.append(Shingles(written, distinct(template), template))
    return found


def _runs(hashes: Array) -> Array:
    """A 32-bit hash for each run of words. A shorter text is one run."""
    length = min(WORDS, hashes.shape[1])
    count = hashes.shape[1] - length + 1 if length else 0
    runs = np.zeros((len(hashes), count), np.uint64)
    for offset in range(length):
        runs = (runs + hashes[:, offset : offset + count]) * _MULTIPLIER
    return runs >> np.uint64(32)


def distinct(values: Array) -> Array:
    ordered = np.sort(values)
    is_first = np.ones(len(ordered), dtype=bool)
    is_first[1:] = ordered[1:] != ordered[:-1]
    return ordered[is_first]
