"""How often terms and labels occur in documents, before any weighting by IDF."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import partial
from itertools import chain, pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy import sparse

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.archive import Archive, archived
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.base.scratch import Scratch
from eurovoc_kg.text.analysis import Analysis, Chunk
from eurovoc_kg.text.batched_documents import BatchedDocuments
from eurovoc_kg.text.space import TermSpace

# After this many tokens, a use counts half. Acts say early what they are about.
_TERM_HALF_WEIGHT = 900
_LABEL_HALF_WEIGHT = 100


@dataclass(frozen=True)
class Counts:
    """Every field has a row for each document."""

    lengths: Array
    titled: Array
    years: Array
    """0 if the year is unknown."""
    in_pivot: Array
    counts: Sparse
    heading_counts: Sparse
    early_counts: Sparse
    """As `counts`, but a use weighs more the earlier it comes."""
    preferred_matches: Sparse
    """How often each concept's preferred label occurs. All matches have a column per concept."""
    other_matches: Sparse
    whole_matches: Sparse
    heading_matches: Sparse
    early_matches: Sparse
    phrase_matches: Sparse
    """Matches of labels of several words."""

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, rows: slice | Array) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))


def counts_of(space: TermSpace, documents: Iterable[Document]) -> Counts:
    analysis = Analysis.of(documents)
    terms, concepts = len(space), len(space.thesaurus)

    def rows_for(chunk: Chunk) -> list[Sparse]:
        tokens = chunk.tokens
        matches = space.matcher(chunk.language).find(tokens)
        firsts, _, found, weights = space.mentions(chunk, matches)

        def summed(positions: Array, columns: Array, width: int, values: Array) -> Sparse:
            kept = np.flatnonzero(values)
            rows, shape = tokens.owners(positions[kept]), (len(tokens), width)
            return m.from_cells(rows, columns[kept], shape, values[kept].astype(np.float32))

        body = weights * (found < space.body_terms)
        by_term = (
            body,
            weights * chunk.in_heading(firsts),
            body / (1 + tokens.offsets(firsts) / _TERM_HALF_WEIGHT),
        )
        by_concept = (
            matches.preferred,
            ~matches.preferred,
            matches.whole,
            chunk.in_heading(matches.positions),
            1 / (1 + tokens.offsets(matches.positions) / _LABEL_HALF_WEIGHT),
            matches.lengths > 1,
        )
        of_terms = [summed(firsts, found, terms, x) for x in by_term]
        of_labels = [summed(matches.positions, matches.concepts, concepts, x) for x in by_concept]
        return of_terms + of_labels

    return Counts(
        analysis.lengths,
        np.array([bool(x.title) for x in analysis], dtype=bool),
        np.array([x.year or 0 for x in analysis], dtype=np.int64),
        np.array([x.language == space.pivot for x in analysis], dtype=bool),
        *analysis.matrices(rows_for, [terms] * 3 + [concepts] * 6),
    )


class StoredCounts:
    """The counts of a corpus, in a temporary file in `folder`. Ask for rows in ascending order."""

    def __init__(self, space: TermSpace, documents: BatchedDocuments, folder: Path | None) -> None:
        self._scratch = Scratch(folder)
        self._starts = [0]
        counted = documents.map_analysed(partial(_archived_counts, space), "Counting terms")
        # An empty first block gives the fields their shapes, even if no row is asked for.
        for count, content in chain([_archived_counts(space, [])], counted):
            self._scratch.append(content)
            self._starts.append(self._starts[-1] + count)

    def __len__(self) -> int:
        return self._starts[-1]

    def blocks(self, field: str, rows: Array) -> Iterator[Any]:
        return (block[field][own] for block, own in self._holding(rows))

    def whole(self, field: str, rows: Array) -> Any:
        return _joined(list(self.blocks(field, rows)))

    def __getitem__(self, rows: Array) -> Counts:
        held = list(self._holding(rows))
        return Counts(*(_joined([x[f.name][own] for x, own in held]) for f in fields(Counts)))

    def _holding(self, rows: Array) -> Iterator[tuple[Archive, Array]]:
        for number, (a, b) in enumerate(pairwise(np.searchsorted(rows, self._starts).tolist())):
            if b > a or not number:
                yield self._scratch.archive(number), rows[a:b] - self._starts[number]


def _archived_counts(space: TermSpace, documents: Iterable[Document]) -> tuple[int, bytes]:
    counts = counts_of(space, documents)
    return len(counts), archived(vars(counts))


def _joined(parts: Sequence[Any]) -> Any:
    if sparse.issparse(parts[0]):
        return m.stacked(parts, parts[0].shape[1])
    return np.concatenate(parts)
