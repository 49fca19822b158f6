"""The tokens of a corpus in a temporary file, so that each text is tokenised only once."""

import threading
from functools import cached_property
from pathlib import Path

import numpy as np

from eurovoc_kg.base.archive import Archive, archived
from eurovoc_kg.base.matrices import Array
from eurovoc_kg.base.scratch import Scratch
from eurovoc_kg.text.tokens import Tokens, concatenated

_FIELDS = ("words", "numbers", "starts", "cases")


class TokenCache:
    def __init__(self, documents: int, folder: Path | None) -> None:
        self._folder = folder
        self._lock = threading.Lock()  # A server's threads share one corpus.
        # For each row: the block of the file that has its tokens, and its position in the block.
        self._blocks, self._positions = np.full((2, documents), -1, dtype=np.int32)

    def lacks(self, rows: Array) -> Array:
        return self._blocks[rows] < 0

    def add(self, rows: Array, tokens: Tokens) -> None:
        numbers = tokens.numbers.astype(np.min_scalar_type(len(tokens.words)))
        content = archived({name: getattr(tokens, name) for name in _FIELDS} | {"numbers": numbers})
        with self._lock:
            self._blocks[rows] = self._file.append(content)
            self._positions[rows] = np.arange(len(rows))

    def __getitem__(self, rows: Array) -> Tokens:
        """Exactly what `tokenize` gives for the texts of these rows."""
        with self._lock:
            blocks, positions = self._blocks[rows], self._positions[rows]
            archives = {block: self._file.archive(block) for block in np.unique(blocks)}
        stored = {block: _tokens_in(archive) for block, archive in archives.items()}
        parts = [tokens.take(positions[blocks == block]) for block, tokens in stored.items()]
        joined = concatenated(parts).take(np.argsort(np.argsort(blocks, kind="stable")))
        is_whole_block = any(joined is tokens for tokens in stored.values())
        return joined if is_whole_block else joined.renumbered()

    @cached_property
    def _file(self) -> Scratch:
        return Scratch(self._folder)


def _tokens_in(archive: Archive) -> Tokens:
    words, numbers, starts, cases = (archive[name] for name in _FIELDS)
    return Tokens(words, numbers.astype(np.int32), starts, cases)
