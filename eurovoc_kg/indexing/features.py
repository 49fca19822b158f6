"""What the indexers see of a batch of documents."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from scipy import sparse

from eurovoc_kg import matrices as m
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
    off_topic: Array

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, rows: slice | Array) -> "Features":
        return Features(*(getattr(self, field.name)[rows] for field in fields(self)))

    @property
    def term_vectors(self) -> Sparse:
        """`vectors` with one column for each term."""
        width = self.counts.shape[1]
        cells = (m.cell_rows(self.vectors), self.vectors.indices % max(width, 1))
        return m.unit_rows(m.from_cells(*cells, self.counts.shape, self.vectors.data))


@dataclass(frozen=True)
class Featurizer:
    space: TermSpace
    idf: Array
    """Two rows: of terms in texts, and in headings."""

    @classmethod
    def fit(cls, space: TermSpace, analysis: Analysis) -> tuple[Self, Features]:
        tallies = _tally(space, analysis)
        featurizer = cls(space, np.stack([m.inverse_frequencies(part) for part in tallies[:2]]))
        return featurizer, featurizer._weighted(tallies, analysis)

    def features(self, analysis: Analysis) -> Features:
        return self._weighted(_tally(self.space, analysis), analysis)

    def _weighted(self, tallies: list[Sparse], analysis: Analysis) -> Features:
        counts, heading, early, *matches = tallies
        halves = [m.tf_idf(early, self.idf[0]), m.tf_idf(heading, self.idf[1]) * _HEADING_WEIGHT]
        joined = m.unit_rows(sparse.hstack(halves, format="csr"))
        vectors = m.unit_rows(m.at_least(joined, _SMALLEST_VALUE))
        off_topic = self._off_topic(counts, analysis)
        titled = np.array([bool(document.title) for document in analysis.documents])
        return Features(counts, heading, vectors, *matches, analysis.lengths, titled, off_topic)  # type: ignore[call-arg]

    def _off_topic(self, counts: Sparse, analysis: Analysis) -> Array:
        """Short running texts with hardly a word that is common in the training documents.

        The re-ranker has never seen one, and would take a fairy tale's forest for its subject.
        A translation loses too many words to be judged so, and a small corpus knows too few.
        """
        lengths, rarest = analysis.lengths, self.idf[0].max(initial=0)
        familiar = counts @ (self.idf[0] < _FAMILIAR_IDF).astype(np.float32) / lengths
        in_pivot = np.array([d.language == self.space.pivot for d in analysis.documents], bool)
        judged = in_pivot & (lengths >= _PROSE[0]) & (lengths <= _PROSE[1]) & (rarest > _RARE_IDF)
        return judged & (familiar < _LEAST_FAMILIAR)


def _tally(space: TermSpace, analysis: Analysis) -> list[Sparse]:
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

    return analysis.matrices(rows_for, [terms] * 3 + [concepts] * 6)
