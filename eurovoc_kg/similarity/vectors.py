"""Documents in any language as vectors in one space. Only their content goes in, never an id."""

import re
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.archive import Archive, prefixed
from eurovoc_kg.base.cells import Cells
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.base.workers.threads import on_all_cores
from eurovoc_kg.text.analysis import Analysis, Chunk
from eurovoc_kg.text.batched_documents import BatchedDocuments
from eurovoc_kg.text.lexicon import cognate_key
from eurovoc_kg.text.space import TermSpace
from eurovoc_kg.thesaurus.thesaurus import Thesaurus


class Block(IntEnum):
    """A kind of evidence. Each has a range of columns of its own."""

    TERMS = 0
    """Words and phrases, translated into the pivot language."""
    DESCRIPTORS = 1
    """The descriptors whose labels occur."""
    SPELLINGS = 2
    """Words in a simplified spelling. This matches names, and words that the lexicon lacks."""
    FIGURES = 3
    """Numbers, including those of cited acts."""


# Columns are hashes, so a document that comes later can bring new names and figures.
BLOCK_WIDTH = 1 << 19
WIDTH = BLOCK_WIDTH * len(Block)
LAST_PLACE = 255
_WEIGHTS = (1.0, 0.5, 0.45, 0.4)
_MOST_CELLS = (250, 50, 100, 80)
_HEADING_WEIGHT = 0.5
_SAMPLE = 10_000
_CERTAIN_WEIGHT = 0.3
_FIGURE = re.compile(r"\d\d*(?:/\d+)?")  # Faster than \d+ at the start.
_FIGURE_BYTES = bytes(c if c > 127 or chr(c) in "0123456789/" else 32 for c in range(256))


@dataclass(frozen=True)
class Vectors:
    weights: Sparse
    """Each row has length 1."""
    places: Array
    """For each cell of `weights`, how far into the text it first occurs, up to `LAST_PLACE`."""
    lengths: Array
    """In characters."""

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, rows: Array | list[int]) -> "Vectors":
        cells = (self.places, self.weights.indices, self.weights.indptr)
        places = Sparse(cells, self.weights.shape)[rows].data
        return Vectors(self.weights[rows], places, self.lengths[rows])

    @classmethod
    def joined(cls, parts: Sequence["Vectors"]) -> Self:
        return cls(
            m.stacked([part.weights for part in parts], WIDTH),
            np.concatenate([np.empty(0, np.uint8), *(part.places for part in parts)]),
            np.concatenate([np.empty(0, np.int64), *(part.lengths for part in parts)]),
        )

    def members(self) -> dict[str, Any]:
        return {"weights": self.weights, "places": self.places, "lengths": self.lengths}

    @classmethod
    def load(cls, archive: Archive) -> Self:
        return cls(archive["weights"], archive["places"], archive["lengths"])


class _Uses(NamedTuple):
    """Each use of a feature in some texts."""

    names: Sequence[str]
    rows: Array
    features: Array
    """Positions in `names`."""
    weights: Array
    places: Array
    """From 0 to 1."""
    in_heading: Array


class _BlockCounts(NamedTuple):
    counts: Sparse
    heading_counts: Sparse
    places: Sparse


class _Counts(NamedTuple):
    blocks: list[_BlockCounts]
    lengths: Array


class SimilaritySpace:
    def __init__(self, terms: TermSpace, frequencies: Sparse, size: int) -> None:
        """`frequencies` is blocks by columns: in how many of `size` documents each occurs."""
        self._terms = terms
        self._frequencies = frequencies
        self._size = size
        self._idf = np.log((size + 1) / (frequencies.toarray() + 1)) + 0.1

    @classmethod
    def fit(cls, documents: BatchedDocuments, thesaurus: Thesaurus) -> tuple[Self, Vectors]:
        """A space, and the documents in it.

        Translations are learnt from the thesaurus alone, so ids have no effect on a score.
        """

        def sampled(some: BatchedDocuments) -> BatchedDocuments:
            return some.sample(_SAMPLE, lambda entry: entry.fingerprint)

        sizes = Counter(entry.language for entry in documents.entries)
        readable = sorted([x for x in sizes if thesaurus.has_language(x)] or sizes)
        pivot = max(readable, key=lambda x: (sizes[x], x == "en"))
        rows = [row for row, entry in enumerate(documents.entries) if entry.language == pivot]
        sample = sampled(documents.take(rows))
        terms = TermSpace.of_corpus(documents.take(rows), thesaurus, sample=sample)
        sample = sampled(documents) if len(sizes) > 1 else sample
        counted = list(sample.map_analysed(partial(_count, terms), "Weighting terms"))
        space = cls(terms, _frequencies(counted), len(sample))
        if len(sample) == len(documents):
            return space, Vectors.joined(on_all_cores(space._weighted, counted))
        del counted, sample
        return space, space.place(documents)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._terms, self._frequencies, self._size)

    def members(self) -> dict[str, Any]:
        terms = prefixed("terms", self._terms.members())
        return {"frequencies": self._frequencies, "size": self._size, **terms}

    @classmethod
    def load(cls, archive: Archive, thesaurus: Thesaurus) -> Self:
        terms = TermSpace(archive.under("terms"), thesaurus)
        return cls(terms, archive["frequencies"], archive["size"])

    def vectors(self, documents: Iterable[Document]) -> Vectors:
        return self._weighted(_count(self._terms, Analysis.of(documents)))

    def place(self, documents: BatchedDocuments) -> Vectors:
        """Like `vectors`, on the workers."""
        return Vectors.joined(list(documents.map_analysed(self.vectors, "Placing documents")))

    def _weighted(self, counted: _Counts) -> Vectors:
        blocks = []
        for block, (counts, heading_counts, _) in enumerate(counted.blocks):
            idf = self._idf[block]
            both = m.tf_idf(counts, idf) + m.tf_idf(heading_counts, idf) * _HEADING_WEIGHT
            blocks.append(m.unit_rows(m.top_cells(both, _MOST_CELLS[block])) * _WEIGHTS[block])
        weights = m.unit_rows(sparse.hstack(blocks, format="csr"))
        weights.sort_indices()
        places = sparse.hstack([x.places for x in counted.blocks], format="csr")
        kept = m.values_at(places, m.cell_rows(weights), weights.indices)
        return Vectors(weights, (kept * LAST_PLACE).astype(np.uint8), counted.lengths)

    def names(self, document: Document, label_language: str) -> dict[int, str]:
        """A name for each column of a document's vector: a term, a word or a label."""
        chunk, thesaurus = Chunk.of([document]), self._terms.thesaurus
        names: dict[int, str] = {}
        for block, uses in zip(Block, _uses(self._terms, chunk), strict=True):
            for feature in np.unique(uses.features).tolist():
                name = key = uses.names[feature]
                if block == Block.DESCRIPTORS:
                    name = thesaurus.label(feature, label_language)
                elif block == Block.SPELLINGS:
                    name = chunk.tokens.words[feature]
                names[block * BLOCK_WIDTH + _column(key)] = name
        return names


def block_of(weights: Sparse, blocks: Iterable[Block]) -> Sparse:
    """The same rows with only these kinds of evidence."""
    wanted = np.isin(weights.indices // BLOCK_WIDTH, list(blocks))
    return m.with_values(weights, weights.data * wanted)


def concept_weights(weights: Sparse, thesaurus: Thesaurus) -> Sparse:
    """The same rows with a column for each concept. Concepts with one hash get one weight."""
    columns = [Block.DESCRIPTORS * BLOCK_WIDTH + _column(iri) for iri in thesaurus.iris]
    return m.scale_columns(weights[:, columns], thesaurus.live)


def _column(name: str) -> int:
    return zlib.crc32(name.encode()) % BLOCK_WIDTH


def _count(terms: TermSpace, analysis: Analysis) -> _Counts:
    def rows_for(chunk: Chunk) -> list[Sparse]:
        return [x for uses in _uses(terms, chunk) for x in _counted(uses, len(chunk.tokens))]

    width = len(_BlockCounts._fields)
    matrices = analysis.matrices(rows_for, [BLOCK_WIDTH] * width * len(Block))
    return _Counts(
        [_BlockCounts(*matrices[width * block : width * (block + 1)]) for block in Block],
        np.array([len(document.full_text) for document in analysis], dtype=np.int64),
    )


def _frequencies(batches: list[_Counts]) -> Sparse:
    """Blocks by columns. An uncertain translation counts as a fraction of a document."""
    totals = np.zeros((len(Block), BLOCK_WIDTH))
    for batch in batches:
        for total, (counts, _, _) in zip(totals, batch.blocks, strict=True):
            total += np.bincount(counts.indices, np.minimum(counts.data, 1), BLOCK_WIDTH)
    return Sparse(totals.astype(np.float32))


def _counted(uses: _Uses, texts: int) -> _BlockCounts:
    columns = np.zeros(len(uses.names), dtype=np.int64)
    used = np.flatnonzero(np.bincount(uses.features, minlength=len(columns)))
    columns[used] = [_column(uses.names[feature]) for feature in used.tolist()]
    cells = Cells(uses.rows, columns[uses.features], (texts, BLOCK_WIDTH))
    # A feature's place is that of its first certain use, or else of its first uncertain one.
    firsts = cells.minima(uses.places + (uses.weights < _CERTAIN_WEIGHT))
    places = m.with_values(firsts, firsts.data % 1)
    sums = map(cells.sums, (uses.weights, uses.weights * uses.in_heading))
    return _BlockCounts._make([*sums, places])


def _uses(terms: TermSpace, chunk: Chunk) -> list[_Uses]:
    tokens = chunk.tokens

    def at(names: Sequence[str], positions: Array, features: Array, weights: Any = 1.0) -> _Uses:
        rows = tokens.owners(positions)
        places = tokens.offsets(positions) / np.diff(tokens.starts)[rows]
        weights = np.broadcast_to(weights, len(rows))
        return _Uses(names, rows, features, weights, places, chunk.in_heading(positions))

    matches = terms.matcher(chunk.language).find(tokens)
    mentions = terms.mentions(chunk, matches, own_words=False)
    body, whole = mentions.terms < terms.body_terms, matches.whole
    spellings = [cognate_key(w) if len(w) > 3 and w.isalpha() else "" for w in tokens.words]
    spelt = np.flatnonzero(np.array(list(map(bool, spellings)))[tokens.numbers])
    return [
        at(terms.terms, mentions.firsts[body], mentions.terms[body], mentions.weights[body]),
        at(terms.thesaurus.iris, matches.positions[whole], matches.concepts[whole]),
        at(spellings, spelt, tokens.numbers[spelt]),
        _figures(chunk.documents),
    ]


def _figures(documents: Sequence[Document]) -> _Uses:
    """The first use of each run of digits in each text. So 1,500.25 and 1 500,25 are alike."""
    numbers: dict[str, int] = {}
    rows, features, places = [], [], []
    for row, document in enumerate(documents):
        text, start = document.full_text, 0
        # The pattern is slow, so it sees each piece once, and no ASCII letter.
        pieces = dict.fromkeys(text.encode(errors="replace").translate(_FIGURE_BYTES).split())
        for figure in dict.fromkeys(_FIGURE.findall(b" ".join(pieces).decode())):
            start = text.find(figure, start)
            rows.append(row)
            features.append(numbers.setdefault(figure, len(numbers)))
            places.append(start / len(text))
    owners, found = np.array([rows, features], dtype=np.int64)
    ones = np.ones(len(rows))
    return _Uses(list(numbers), owners, found, ones, np.array(places), ones == 0)
