"""What the indexers see of a batch of documents."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import partial
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from eurovoc_kg import matrices as m
from eurovoc_kg.batched import BatchedDocuments
from eurovoc_kg.document import Document
from eurovoc_kg.matrices import Array, Sparse
from eurovoc_kg.text.analysis import Analysis, Chunk
from eurovoc_kg.text.space import TermSpace

# How many tokens into a text a word counts half. Acts say early what they are about.
_TERM_HALF_WEIGHT = 900
_LABEL_HALF_WEIGHT = 100
_HEADING_WEIGHT = 0.6
_SMALLEST_VALUE = 0.02
# The IDF of a term in one document of 100, and of 1,000.
_FAMILIAR_IDF, _RARE_IDF = 5.6, 7.9
_LEAST_FAMILIAR = 0.15
_PROSE = (15, 300)


@dataclass(frozen=True)
class Features:
    """Every field has a row for each document."""

    counts: Sparse
    heading_counts: Sparse
    vectors: Sparse
    """Unit TF-IDF vectors: a column for each term of the text, then for each of the heading."""
    preferred_matches: Sparse
    """By concept, as are the other matches: how often its preferred label occurs."""
    other_matches: Sparse
    whole_matches: Sparse
    heading_matches: Sparse
    early_matches: Sparse
    """Matches weighted by how early they come."""
    phrase_matches: Sparse
    """Matches of labels of several words."""
    lengths: Array
    titled: Array
    years: Array
    """0 where a document's is unknown."""
    off_topic: Array

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, rows: slice | Array) -> "Features":
        return Features(*(getattr(self, field.name)[rows] for field in fields(self)))

    @classmethod
    def joined(cls, blocks: Iterable["Features"]) -> Self:
        """A field at a time, so that there are never two copies of all."""
        columns = list(
            zip(*([getattr(x, f.name) for f in fields(cls)] for x in blocks), strict=True)
        )
        whole = []
        while columns:
            parts = columns.pop(0)
            is_sparse = sparse.issparse(parts[0])
            whole.append(
                m.stacked(parts, parts[0].shape[1]) if is_sparse else np.concatenate(parts)
            )
        return cls(*whole)

    @property
    def term_vectors(self) -> Sparse:
        """`vectors` with one column for each term."""
        width = self.counts.shape[1]
        cells = (m.cell_rows(self.vectors), self.vectors.indices % max(width, 1))
        return m.unit_rows(m.from_cells(*cells, self.counts.shape, self.vectors.data))


class _Tally(NamedTuple):
    """What can be said of some documents before the rarity of terms is known."""

    counts: Sparse
    heading_counts: Sparse
    early_counts: Sparse
    matches: list[Sparse]
    lengths: Array
    titled: Array
    years: Array
    in_pivot: Array


@dataclass(frozen=True)
class Featurizer:
    space: TermSpace
    idf: Array
    """Two rows: of terms in texts, and in headings."""

    @classmethod
    def fit(cls, space: TermSpace, documents: BatchedDocuments) -> tuple[Self, Features]:
        tallies = deque(documents.map(partial(_tally, space), "Counting terms"))
        tallies = tallies or deque([_tally(space, [])])
        frequencies = sum(np.stack([m.column_counts(x) for x in tally[:2]]) for tally in tallies)
        featurizer = cls(space, m.rarities(np.asarray(frequencies), len(documents)))
        blocks = (featurizer._weighted(tallies.popleft()) for _ in range(len(tallies)))
        return featurizer, Features.joined(blocks)

    def features(self, documents: Iterable[Document]) -> Features:
        return self._weighted(_tally(self.space, documents))

    def _weighted(self, tally: _Tally) -> Features:
        counts, heading, early, matches, lengths, titled, years, _ = tally
        halves = [m.tf_idf(early, self.idf[0]), m.tf_idf(heading, self.idf[1]) * _HEADING_WEIGHT]
        joined = m.unit_rows(sparse.hstack(halves, format="csr"))
        vectors = m.unit_rows(m.at_least(joined, _SMALLEST_VALUE))
        about = (lengths, titled, years, self._off_topic(tally))
        return Features(counts, heading, vectors, *matches, *about)  # type: ignore[call-arg]

    def _off_topic(self, tally: _Tally) -> Array:
        """Short running texts with hardly a word that is common in the training documents.

        The re-ranker has never seen one, and would take a fairy tale's forest for its subject.
        A translation loses too many words to be judged so, and a small corpus knows too few.
        """
        lengths, rarest = tally.lengths, self.idf[0].max(initial=0)
        familiar = tally.counts @ (self.idf[0] < _FAMILIAR_IDF).astype(np.float32) / lengths
        is_prose = (lengths >= _PROSE[0]) & (lengths <= _PROSE[1])
        judged = tally.in_pivot & is_prose & (rarest > _RARE_IDF)
        return judged & (familiar < _LEAST_FAMILIAR)


def _tally(space: TermSpace, documents: Iterable[Document]) -> _Tally:
    analysis = Analysis.of(documents)
    terms, concepts = len(space), len(space.thesaurus)

    def rows_for(chunk: Chunk) -> list[Sparse]:
        tokens = chunk.tokens
        matches = space.matcher(chunk.language).find(tokens)
        firsts, _, found, weights = space.mentions(chunk, matches)

        def tally(positions: Array, columns: Array, width: int, values: Array) -> Sparse:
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
        return [
            *(tally(firsts, found, terms, values) for values in by_term),
            *(
                tally(matches.positions, matches.concepts, concepts, values)
                for values in by_concept
            ),
        ]

    counts, heading, early, *matches = analysis.matrices(rows_for, [terms] * 3 + [concepts] * 6)
    return _Tally(
        counts,
        heading,
        early,
        matches,
        analysis.lengths,
        np.array([bool(x.title) for x in analysis.documents], dtype=bool),
        np.array([x.year or 0 for x in analysis.documents], dtype=np.int64),
        np.array([x.language == space.pivot for x in analysis.documents], dtype=bool),
    )
