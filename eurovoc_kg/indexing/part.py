"""The protocol of the indexer's parts. CONTRIBUTING.md shows how to add one."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Protocol, Self, cast

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.archive import Archive
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.base.settings import Formula, Method, Settings
from eurovoc_kg.indexing.features import Features, Featurizer
from eurovoc_kg.indexing.gists import Gist, gists_of
from eurovoc_kg.indexing.usage import Usage
from eurovoc_kg.text.batched_documents import BatchedDocuments
from eurovoc_kg.thesaurus.thesaurus import Thesaurus

SCORES_A_PART = 60
"""How many scores a part keeps for each document in the ensemble."""

Signals = dict[str, Array]
"""By name: one number for each candidate."""


class Candidates(NamedTuple):
    """Pairs of a document's row and a concept, with their signals."""

    rows: Array
    concepts: Array
    signals: Signals

    def at(self, scores: Sparse) -> Array:
        """Each candidate's cell in a matrix of documents by concepts."""
        return m.values_at(scores, self.rows, self.concepts)

    def relative(self, scores: Sparse) -> Array:
        """Each candidate's score divided by the best score of its document."""
        return self.at(scores) / (m.row_maxima(scores)[self.rows] + 1e-6)


class Evidence(NamedTuple):
    """What one part found in a batch of documents."""

    signals: Callable[[Candidates], Signals]
    """Called with the candidates of all parts. It must always give the same names."""
    nominations: Sequence[tuple[Sparse, int]] = ()
    """Scores (documents by concepts), and how many of each document's best become candidates."""

    @property
    def scores(self) -> Sparse:
        """The part's main scores, which are those of its first nomination."""
        return self.nominations[0][0]

    def of_rows(self, rows: Array) -> "Evidence":
        """The same evidence, for a batch of only these documents."""
        return Evidence(
            lambda found: self.signals(found._replace(rows=rows[found.rows])),
            [(scores[rows], usual) for scores, usual in self.nominations],
        )


class TrainingData(NamedTuple):
    """What a part learns from: all labelled documents, or all but one fold."""

    documents: BatchedDocuments
    """Read from disk each time they are iterated."""
    subjects: Sparse
    vectors: Sparse
    keywords: Sparse
    """The terms that each document uses markedly more than the whole corpus does."""
    times: Array
    """In years. An undated document has the time of the latest."""
    weights: Array
    """From 1 for an old document to 2 for a recent one; 0 for one too many of a routine series."""
    counts: Callable[[str], Iterator[Any]]
    """Yields one field of `Counts`, such as "heading_counts", in blocks of documents."""
    featurizer: Featurizer
    settings: Settings


@dataclass(frozen=True)
class PartInput:
    """A batch of documents, and what the model shares with all its parts."""

    features: Features
    featurizer: Featurizer
    usage: Usage
    projection: Sparse
    """From the concepts at training to the live concepts of the present thesaurus."""
    method: Method
    formula: Formula
    earlier: dict[str, Evidence]
    """In the ensemble: the evidence of the parts that come before this one, by their names."""

    @property
    def thesaurus(self) -> Thesaurus:
        return self.featurizer.space.thesaurus

    @cached_property
    def gists(self) -> list[Gist]:
        return gists_of(list(self.features.documents), self.featurizer)

    def projected(self, scores: Sparse) -> Sparse:
        """Scores of the concepts at training, as scores of the present concepts."""
        return project(scores, self.projection)

    def trained_as(self, concept: int) -> Array:
        """The numbers that a present concept had at training."""
        return m.rows_with(self.projection, concept)


class IndexerPart(Protocol):
    """A dataclass that inherits from this needs only `name` and `evidence`."""

    name: ClassVar[str]
    is_slow: ClassVar[bool] = False
    """A slow part is asked only about texts that the others are unsure of. It is trained once,
    beside the folds, and is given no documents."""

    @classmethod
    def train(cls, data: TrainingData) -> Self | None:
        """Called for each fold and for the model. None, every time, leaves the part out."""
        return cls()

    def evidence(self, batch: PartInput) -> Evidence:
        """The part's nominations and signals. The batch may be empty."""

    def scores(self, batch: PartInput, limit: int) -> Sparse:
        """Documents by concepts, for the part used alone: about `limit` scores a document."""
        return self.evidence(batch).scores

    def term_weights(self, batch: PartInput, concept: int) -> Sparse | None:
        """To explain one document: each term's share in the score. None asks the next part."""
        return None

    def members(self) -> dict[str, Any]:
        """What is stored: arrays, sparse matrices and JSON values. By default, the fields."""
        return {field.name: getattr(self, field.name) for field in fields(cast(Any, self))}

    @classmethod
    def load(cls, archive: Archive, featurizer: Featurizer) -> Self:
        return cls(*(archive[field.name] for field in fields(cast(Any, cls))))


class ThesaurusPart(IndexerPart):
    """A part that is made from the thesaurus and the terms alone, and so stores nothing."""

    def __init__(self, featurizer: Featurizer) -> None:
        self._space = featurizer.space

    @classmethod
    def train(cls, data: TrainingData) -> Self:
        return cls(data.featurizer)

    @classmethod
    def load(cls, archive: Archive, featurizer: Featurizer) -> Self:
        return cls(featurizer)

    def members(self) -> dict[str, Any]:
        return {}


def project(scores: Sparse, projection: Sparse) -> Sparse:
    """Scores under other concept numbers. Concepts that were merged get their mean."""
    if m.column_counts(projection).max(initial=0) <= 1:
        return (scores @ projection).tocsr()
    sources = m.binary(scores) @ projection
    return (scores @ projection).multiply(m.with_values(sources, 1 / sources.data)).tocsr()
