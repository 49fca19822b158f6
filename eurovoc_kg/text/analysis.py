"""Documents tokenised once, for every step that reads their words."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Self

import numpy as np

from eurovoc_kg import matrices as m
from eurovoc_kg import progress
from eurovoc_kg.document import Document
from eurovoc_kg.matrices import Array, Sparse
from eurovoc_kg.text.tokens import Tokens, tokenize

_TEXTS_AT_ONCE = 5000


class Part(NamedTuple):
    """The documents in one language."""

    rows: Array
    tokens: Tokens


class Analysis:
    def __init__(self, documents: Sequence[Document], parts: dict[str, Part]) -> None:
        self.documents = documents
        self.parts = parts

    @classmethod
    def of(cls, documents: Sequence[Document]) -> Self:
        parts = {}
        languages = np.array([document.language for document in documents])
        for language in sorted(set(languages.tolist())):
            rows = np.flatnonzero(languages == language)
            tracked = progress.track(rows.tolist(), f"Reading words ({language})")
            parts[language] = Part(rows, tokenize(documents[row].full_text for row in tracked))
        return cls(documents, parts)

    def __len__(self) -> int:
        return len(self.documents)

    def take(self, rows: Array) -> "Analysis":
        """These documents, which must be in order."""
        if len(rows) == len(self):
            return self
        parts = {}
        for language, part in self.parts.items():
            _, new, old = np.intersect1d(rows, part.rows, return_indices=True)
            if len(new):
                parts[language] = Part(new, part.tokens.take(old))
        return Analysis([self.documents[row] for row in rows], parts)

    def matrix(self, width: int, rows_for: Callable[[str, Tokens], Sparse]) -> Sparse:
        """One row for each document, made a language and a few thousand texts at a time."""
        blocks, order = [], [np.empty(0, dtype=np.int64)]
        for language, (rows, tokens) in self.parts.items():
            order.append(rows)
            for chunk in m.slices(len(rows), _TEXTS_AT_ONCE):
                blocks.append(rows_for(language, tokens.take(np.arange(len(rows))[chunk])))
        return m.stacked(blocks, width)[np.argsort(np.concatenate(order))]
