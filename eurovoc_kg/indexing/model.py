"""A trained indexer."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from eurovoc_kg import matrices as m
from eurovoc_kg import progress
from eurovoc_kg.archive import Archive, prefixed
from eurovoc_kg.indexing.associates import AssociateLists
from eurovoc_kg.matrices import Sparse
from eurovoc_kg.settings import Formula, Settings
from eurovoc_kg.text.analysis import Analysis
from eurovoc_kg.text.space import TermSpace
from eurovoc_kg.thesaurus.thesaurus import Thesaurus

_FOLDS = 5
_KEPT = 50


@dataclass(frozen=True)
class Model:
    iris: list[str]
    space: TermSpace
    lists: AssociateLists
    formula: Formula
    works: list[str]
    held_out: Sparse

    @classmethod
    def train(
        cls, analysis: Analysis, subjects: Sparse, thesaurus: Thesaurus, settings: Settings
    ) -> Self:
        space = TermSpace.fit(analysis, thesaurus)
        counts = space.count(analysis)
        works = [document.id for document in analysis.documents]
        distinct, work = np.unique(works, return_inverse=True)
        fold = np.random.default_rng(settings.seed).permutation(len(distinct))[work] % _FOLDS
        blocks = []
        for number in progress.track(range(_FOLDS), "Training"):
            lists = AssociateLists.train(counts[fold != number], subjects[fold != number])
            blocks.append(_ranked(lists, counts[fold == number], settings.formula))
        held_out = m.stacked(blocks, len(thesaurus))[np.argsort(np.argsort(fold, kind="stable"))]
        lists = AssociateLists.train(counts, subjects)
        return cls(thesaurus.iris, space, lists, settings.formula, works, held_out)

    @classmethod
    def load(cls, archive: Archive) -> Self:
        return cls(
            archive["iris"],
            TermSpace(archive.under("space")),
            AssociateLists(archive["lists"]),
            Formula(archive["formula"]),
            archive["works"],
            archive["held_out"],
        )

    def members(self) -> dict[str, Any]:
        return {
            "iris": self.iris,
            "lists": self.lists.frequencies,
            "formula": self.formula,
            "works": self.works,
            "held_out": self.held_out,
            **prefixed("space", self.space.members()),
        }

    def scores(self, analysis: Analysis) -> Sparse:
        return _ranked(self.lists, self.space.count(analysis), self.formula)


def _ranked(lists: AssociateLists, counts: Sparse, formula: Formula) -> Sparse:
    chunks = m.slices(counts.shape[0], 2000)
    blocks = [m.top_of_dense(lists.scores(counts[chunk], formula), _KEPT) for chunk in chunks]
    return m.stacked(blocks, lists.frequencies.shape[0])
