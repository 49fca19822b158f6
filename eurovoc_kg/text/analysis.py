"""Some documents as tokens, by language."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.text.tokens import Tokens, token_count, tokenize

_TEXTS_AT_ONCE = 5000
_OPENING = 60


class Part(NamedTuple):
    """The documents in one language."""

    rows: Array
    tokens: Tokens


class Chunk(NamedTuple):
    """Some texts in one language."""

    language: str
    tokens: Tokens
    heading_lengths: Array

    def in_heading(self, positions: Array) -> Array:
        return self.tokens.offsets(positions) < self.heading_lengths[self.tokens.owners(positions)]

    def headings(self) -> tuple[Tokens, Array]:
        """The headings alone, and where their tokens stand in the whole texts."""
        starts = self.tokens.starts
        ends = np.minimum(starts[:-1] + self.heading_lengths, starts[1:] - 1)
        spans = zip(starts, ends, starts[1:] - 1, strict=False)
        positions = np.concatenate([np.append(np.arange(a, b), last) for a, b, last in spans])
        return self.tokens.at(positions).compact(), positions


class Analysis:
    def __init__(self, documents: Sequence[Document], parts: dict[str, Part]) -> None:
        self.documents = documents
        self.parts = parts

    @classmethod
    def of(cls, given: Iterable[Document]) -> Self:
        documents, parts = list(given), {}
        languages = np.array([document.language for document in documents])
        for language in sorted(set(languages.tolist())):
            rows = np.flatnonzero(languages == language)
            parts[language] = Part(
                rows, tokenize(documents[row].full_text for row in rows.tolist())
            )
        return cls(documents, parts)

    def __len__(self) -> int:
        return len(self.documents)

    def matrices(
        self, rows_for: Callable[[Chunk], Sequence[Sparse]], widths: Sequence[int]
    ) -> list[Sparse]:
        """Matrices with a row for each document, made a few thousand texts at a time."""
        blocks, order = [], [np.empty(0, dtype=np.int64)]
        for language, (rows, tokens) in self.parts.items():
            order.append(rows)
            for span in m.slices(len(rows), _TEXTS_AT_ONCE):
                texts = tokens.take(np.arange(len(rows))[span]).compact()
                blocks.append(rows_for(Chunk(language, texts, self.heading_lengths[rows[span]])))
        original = np.argsort(np.concatenate(order))
        return [
            m.stacked([block[n] for block in blocks], width)[original]
            for n, width in enumerate(widths)
        ]

    @cached_property
    def heading_lengths(self) -> Array:
        """How many tokens are a document's title, or the opening that stands in for one."""
        return np.array([token_count(d.title) or _OPENING for d in self.documents], dtype=np.int64)

    @cached_property
    def lengths(self) -> Array:
        lengths = np.zeros(len(self), dtype=np.int64)
        for rows, tokens in self.parts.values():
            lengths[rows] = np.diff(tokens.starts)
        return lengths
