"""How often terms and labels occur in documents, before any weighting by IDF."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import partial
from itertools import chain, pairwise
from pathlib import Path
from typing import Any, Self
from zlib import crc32

import numpy as np
from scipy import sparse

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.archive import archived
from eurovoc_kg.base.cells import Cells
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.base.scratch import Scratch
from eurovoc_kg.indexing.reading import read
from eurovoc_kg.text.analysis import Analysis, Chunk
from eurovoc_kg.text.batched_documents import BatchedDocuments
from eurovoc_kg.text.space import TermSpace
from eurovoc_kg.text.tokens import Tokens

# After this many tokens, a use counts half. Acts say early what they are about.
_TERM_HALF_WEIGHT = 900
_LABEL_HALF_WEIGHT = 100
_ACT_NUMBER = re.compile(r"(\d{1,4})/(\d{1,4})")
_MONTH_AND_DAY = re.compile(r"-(\d\d)(?:-(\d\d))?")
_WORDINGS = 2**31 - 1
NUMBERS = 10**8
FIRST_NUMBER = 100


@dataclass(frozen=True)
class Counts:
    """Every field has a row for each document."""

    lengths: Array
    titled: Array
    days: Array
    """The date as YYYYMMDD, with zeros for what is not known."""
    wordings: Array
    """A hash of the heading's words, which the acts of a routine series share."""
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
    act_numbers: Sparse
    """The heading's numbers, such as 1408/71. The first has the value `FIRST_NUMBER`."""

    @property
    def times(self) -> Array:
        return in_years(self.days)

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, rows: slice | Array) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))


_FIELDS = [field.name for field in fields(Counts)]


def counts_of(space: TermSpace, documents: Iterable[Document]) -> Counts:
    analysis = Analysis.of(documents)
    terms, concepts = len(space), len(space.thesaurus)

    def rows_for(chunk: Chunk) -> list[Sparse]:
        tokens, size = chunk.tokens, len(chunk.tokens)
        matches, (firsts, _, found, weights), _ = read(space, chunk)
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
        of_terms = Cells(tokens.owners(firsts), found, (size, terms))
        of_labels = Cells(tokens.owners(matches.positions), matches.concepts, (size, concepts))
        sums = [*map(of_terms.sums, by_term), *map(of_labels.sums, by_concept)]
        headings, _ = chunk.headings()
        return [_wordings(headings), *sums, _act_numbers(headings)]

    widths = [_WORDINGS, *[terms] * 3, *[concepts] * 6, NUMBERS]
    wordings, *matrices = analysis.matrices(rows_for, widths)
    return Counts(
        analysis.lengths,
        np.array([bool(x.title) for x in analysis], dtype=bool),
        np.array(list(map(_day, analysis)), dtype=np.int64),
        wordings.indices,
        np.array([x.language == space.pivot for x in analysis], dtype=bool),
        *matrices,
    )


def in_years(days: Array) -> Array:
    """Dates as years with a fraction; 0 if unknown. A year alone stands for its middle."""
    years, months = days // 10_000, days // 100 % 100
    return np.where(days > 0, years + np.where(months > 0, (months - 0.5) / 12, 0.5), 0)


def _day(document: Document) -> int:
    parts = _MONTH_AND_DAY.match(document.date[4:])
    month, day = (int(part or 0) for part in parts.groups()) if parts else (0, 0)
    return (document.year or 0) * 10_000 + month * 100 + day


def _wordings(headings: Tokens) -> Sparse:
    """One cell for each heading, in the column of its hash. Figures and months do not count."""
    hashes = np.array([word.isalpha() * crc32(word.encode()) for word in headings.words])
    is_year = np.array([word.isdigit() for word in headings.words])[headings.numbers]
    sums = np.add.reduceat(hashes[headings.numbers] * ~np.roll(is_year, -1), headings.starts[:-1])
    return m.from_cells(np.arange(len(sums)), sums % _WORDINGS, (len(sums), _WORDINGS))


def _act_numbers(headings: Tokens) -> Sparse:
    parts = map(_ACT_NUMBER.fullmatch, headings.words)
    numbers = np.array([int(x[1]) * 10_000 + int(x[2]) if x else 0 for x in parts])
    positions = np.flatnonzero(numbers[headings.numbers])
    rows, columns = headings.owners(positions), numbers[headings.numbers[positions]]
    values = np.where(np.diff(rows, prepend=-1), FIRST_NUMBER, 1)
    return m.from_cells(rows, columns, (len(headings), NUMBERS), values)


class StoredCounts:
    """The counts of a corpus, in a temporary file in `folder`. Ask for rows in ascending order."""

    def __init__(self, space: TermSpace, documents: BatchedDocuments, folder: Path | None) -> None:
        self._scratch = Scratch(folder)
        self._starts = [0]
        counted = documents.map_analysed(partial(_archived_counts, space), "Counting terms")
        # An empty first block gives the fields their shapes, even if no row is asked for.
        for count, contents in chain([_archived_counts(space, [])], counted):
            for content in contents:
                self._scratch.append(content)
            self._starts.append(self._starts[-1] + count)

    def __len__(self) -> int:
        return self._starts[-1]

    def blocks(self, field: str, rows: Array) -> Iterator[Any]:
        for number, (a, b) in enumerate(pairwise(np.searchsorted(rows, self._starts).tolist())):
            if b > a or not number:
                block = self._scratch.archive(number * len(_FIELDS) + _FIELDS.index(field))
                yield block[field][rows[a:b] - self._starts[number]]

    def whole(self, field: str, rows: Array) -> Any:
        return _joined(list(self.blocks(field, rows)))

    def __getitem__(self, rows: Array) -> Counts:
        return Counts(*(self.whole(field, rows) for field in _FIELDS))


def _archived_counts(space: TermSpace, documents: Iterable[Document]) -> tuple[int, list[bytes]]:
    """Each field by itself, since most readers want only one."""
    counts = counts_of(space, documents)
    return len(counts), [archived({field: getattr(counts, field)}) for field in _FIELDS]


def _joined(parts: Sequence[Any]) -> Any:
    if sparse.issparse(parts[0]):
        return m.stacked(parts, parts[0].shape[1])
    return np.concatenate(parts)
