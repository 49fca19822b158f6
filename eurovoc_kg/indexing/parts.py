"""The four indexers that the ensemble is made of, behind one batch interface."""

from dataclasses import dataclass, fields, replace
from typing import Any, Self

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.archive import Archive
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.base.settings import Formula, Method
from eurovoc_kg.indexing.associates import AssociateLists, keywords_of
from eurovoc_kg.indexing.counts import StoredCounts
from eurovoc_kg.indexing.features import Features
from eurovoc_kg.indexing.labels import LabelEvidence
from eurovoc_kg.indexing.neighbours import Neighbours, votes
from eurovoc_kg.indexing.tree import LabelTree
from eurovoc_kg.indexing.usage import Usage

_LEARNT = {
    "tree": LabelTree,
    "neighbours": Neighbours,
    "associates": AssociateLists,
    "usage": Usage,
}


@dataclass(frozen=True)
class Parts:
    tree: LabelTree
    neighbours: Neighbours
    associates: AssociateLists
    usage: Usage
    labels: LabelEvidence
    projection: Sparse
    """From the concepts of the thesaurus at training to the live ones of the present thesaurus."""

    @classmethod
    def train(
        cls,
        tallies: StoredCounts,
        rows: Array,
        vectors: Sparse,
        subjects: Sparse,
        labels: LabelEvidence,
        seed: int,
    ) -> Self:
        """`vectors` and `subjects` are those of these `rows` of the tallies."""
        associates = AssociateLists.train(
            keywords_of(lambda: tallies.blocks("counts", rows)), subjects
        )
        matches = (tallies.whole(field, rows) for field in ("early_matches", "heading_matches"))
        usage = Usage.train(matches, subjects, tallies.whole("years", rows))
        return cls(
            LabelTree.train(vectors, subjects, seed),
            Neighbours.train(vectors),
            associates,
            usage,
            labels,
            m.from_rows([[concept] for concept in range(subjects.shape[1])], subjects.shape[1]),
        )

    @classmethod
    def load(cls, archive: Archive, labels: LabelEvidence, projection: Sparse) -> Self:
        learnt: dict[str, Any] = {
            name: kind(*(archive[f"{name}/{field.name}"] for field in fields(kind)))
            for name, kind in _LEARNT.items()
        }
        parts = cls(
            **learnt, labels=labels, projection=m.binary(archive["projection"] @ projection)
        )
        return replace(parts, usage=parts.usage.renumbered(projection))

    def members(self) -> dict[str, Any]:
        learnt = {
            f"{name}/{field.name}": getattr(getattr(self, name), field.name)
            for name, kind in _LEARNT.items()
            for field in fields(kind)
        }
        return {**learnt, "projection": self.projection}

    def scores(
        self, method: Method, features: Features, limit: int, formula: Formula = Formula.MIX
    ) -> Sparse:
        """Documents by concepts: about `limit` scores a document from one part alone."""
        if method == Method.LABELS:
            return self.labels.scores(features, self.labels.resemblance(features, 2 * limit))
        if method == Method.NEIGHBOURS:
            return votes(self.neighbours.similarities(features.vectors), self.usage.subjects)
        if method == Method.TREE:
            found = self.tree.scores(features.vectors, self.projection.shape[0], limit)
        else:
            found = m.top_cells(self.associates.scores(features.counts, formula), limit)
        return self.projected(found)

    def projected(self, scores: Sparse) -> Sparse:
        return project(scores, self.projection)


def project(scores: Sparse, projection: Sparse) -> Sparse:
    """Scores under other concept numbers. Concepts that were merged give their mean."""
    sources = m.binary(scores) @ projection
    return (scores @ projection).multiply(m.with_values(sources, 1 / sources.data)).tocsr()
