'''Adding a part to the indexer.

The indexer is an ensemble. Its parts nominate candidate descriptors for each document and give
named signals about every candidate. The re-ranker learns to turn the signals into a probability.

1. Write the part in a file of its own, such as `indexing/titles.py`::

    from dataclasses import dataclass
    from typing import Self

    from eurovoc_kg.base import matrices as m
    from eurovoc_kg.indexing.part import Evidence, IndexerPart, PartInput, TrainingData

    @dataclass(frozen=True)
    class Titles(IndexerPart):
        """Favours the descriptors of training documents whose titles begin with the same word."""

        name = "titles"
        words: dict[str, int]
        shares: m.Sparse

        @classmethod
        def train(cls, data: TrainingData) -> Self:
            firsts = [document.title.partition(" ")[0] for document in data.documents]
            words = {word: n for n, word in enumerate(sorted(set(firsts)))}
            begins = m.from_rows([[words[word]] for word in firsts], len(words))
            return cls(words, m.row_shares(begins.T.tocsr() @ data.subjects))

        def evidence(self, batch: PartInput) -> Evidence:
            firsts = [document.title.partition(" ")[0] for document in batch.features.documents]
            known = [[self.words[word]] if word in self.words else [] for word in firsts]
            scores = batch.projected(m.from_rows(known, len(self.words)) @ self.shares)
            return Evidence(lambda found: {"share": found.at(scores)}, [(scores, 5)])

2. Add the class to `PARTS` in `indexing/parts.py`, and train again.
3. To let `--indexer` choose the part alone, add its name to `Method` in `base/settings.py`.

The part's fields are stored with the model, and its signal is called `titles.share`. A model lists
its parts and signals, so older models score as before. Never rename a released part or signal.
'''

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any, ClassVar, NamedTuple, Protocol, Self, cast

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.archive import Archive
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.base.settings import Formula, Method, Settings
from eurovoc_kg.indexing.features import Features, Featurizer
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


class TrainingData(NamedTuple):
    """What a part learns from: all labelled documents, or all but one fold."""

    documents: BatchedDocuments
    """Read from disk each time they are iterated."""
    subjects: Sparse
    vectors: Sparse
    counts: Callable[[str], Iterator[Any]]
    """Yields one field of `Counts`, such as "heading_counts", in blocks of documents."""
    featurizer: Featurizer
    settings: Settings


@dataclass(frozen=True)
class PartInput:
    """A batch of documents, and what the model shares with all its parts."""

    features: Features
    thesaurus: Thesaurus
    usage: Usage
    projection: Sparse
    """From the concepts at training to the live concepts of the present thesaurus."""
    method: Method
    formula: Formula
    earlier: dict[str, Evidence]
    """In the ensemble: the evidence of the parts that come before this one, by their names."""

    def projected(self, scores: Sparse) -> Sparse:
        """Scores of the concepts at training, as scores of the present concepts."""
        return project(scores, self.projection)

    def trained_as(self, concept: int) -> Array:
        """The numbers that a present concept had at training."""
        return self.projection[:, [concept]].nonzero()[0]


class IndexerPart(Protocol):
    """A dataclass that inherits from this needs only `name` and `evidence`."""

    name: ClassVar[str]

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


def project(scores: Sparse, projection: Sparse) -> Sparse:
    """Scores under other concept numbers. Concepts that were merged get their mean."""
    sources = m.binary(scores) @ projection
    return (scores @ projection).multiply(m.with_values(sources, 1 / sources.data)).tocsr()
