"""Documents together with their tokens, grouped by language."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.text.tokens import Tokens, token_count, tokenize

_TEXTS_AT_ONCE = 5000
# In a text without a title, this many tokens count as its heading.
_OPENING = 60


class Chunk(NamedTuple):
    """Some documents in one language, with their tokens."""

    language: str
    documents: list[Document]
    tokens: Tokens
    heading_lengths: Array
    """In tokens. A heading is the title or, if there is none, the opening."""

    @classmethod
    def of(cls, documents: list[Document], tokens: Tokens | None = None) -> "Chunk":
        lengths = np.array([token_count(x.title) or _OPENING for x in documents], dtype=np.int64)
        tokens = tokens or tokenize(x.full_text for x in documents)
        return cls(documents[0].language, documents, tokens, lengths)

    def in_heading(self, positions: Array) -> Array:
        return self.tokens.offsets(positions) < self.heading_lengths[self.tokens.owners(positions)]

    def headings(self) -> tuple[Tokens, Array]:
        """The tokens of the headings, and their positions in the whole texts."""
        starts = self.tokens.starts
        ends = np.minimum(starts[:-1] + self.heading_lengths, starts[1:] - 1)
        reach = np.cumsum(sizes := ends - starts[:-1] + 1)
        positions = np.repeat(ends + 1 - reach, sizes) + np.arange(reach[-1])
        positions[reach - 1] = starts[1:] - 1  # Each keeps the break that ends its text.
        return self.tokens.at(positions).compact(), positions


class Analysis:
    """Documents and their tokens. Iterating gives the documents."""

    def __init__(self, batches: list[Iterable[Document]], tokens: dict[str, Tokens]) -> None:
        """`tokens` holds, for each language, those of the documents in that language."""
        self._batches = batches
        self.tokens = tokens

    @staticmethod
    def of(documents: Iterable[Document]) -> "Analysis":
        """Tokenise the documents, unless they are an `Analysis` already."""
        if isinstance(documents, Analysis):
            return documents
        listed = list(documents)
        tokens = {
            language: tokenize(x.full_text for x in listed if x.language == language)
            for language in sorted({x.language for x in listed})
        }
        return Analysis([listed], tokens)

    def __iter__(self) -> Iterator[Document]:
        return iter(self.documents)

    @cached_property
    def documents(self) -> list[Document]:
        """Read on first use, so that they reach a worker still compressed."""
        return list(chain.from_iterable(self._batches))

    def in_languages(self, wanted: Callable[[str], bool]) -> "Analysis":
        tokens = {language: own for language, own in self.tokens.items() if wanted(language)}
        return Analysis([[x for x in self if x.language in tokens]], tokens)

    def matrices(
        self, rows_for: Callable[[Chunk], Sequence[Sparse]], widths: Sequence[int]
    ) -> list[Sparse]:
        """Matrices with a row for each document. `rows_for` makes the rows of one chunk."""
        blocks = []
        for language, tokens in self.tokens.items():
            documents = [x for x in self if x.language == language]
            for span in m.slices(len(tokens), _TEXTS_AT_ONCE):
                own = tokens.take(np.arange(len(tokens))[span])
                own = own if own is tokens else own.compact()
                blocks.append(rows_for(Chunk.of(documents[span], own)))
        if len(blocks) == 1:
            return list(blocks[0])
        order = self._order()
        return [m.stacked([x[n] for x in blocks], width)[order] for n, width in enumerate(widths)]

    @property
    def lengths(self) -> Array:
        """How many tokens each document has."""
        by_language = (np.diff(tokens.starts) for tokens in self.tokens.values())
        return np.concatenate([np.empty(0, np.int64), *by_language])[self._order()]

    def _order(self) -> Array:
        """Each document's position when they are sorted by language, as `tokens` is."""
        return np.argsort(np.argsort([x.language for x in self], kind="stable"))
