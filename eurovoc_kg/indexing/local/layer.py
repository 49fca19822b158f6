"""The local layer: it corrects a base's probabilities by what the house did with similar texts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.archive import Archive
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.indexing.local.examples import Described, Examples, Key
from eurovoc_kg.thesaurus.thesaurus import Thesaurus

MOST_EXAMPLES = 10_000
_NEIGHBOURS = 10


@dataclass(frozen=True)
class LocalLayer:
    examples: Examples

    @classmethod
    def train(cls, examples: Examples, concepts: Array) -> Self:
        return cls(examples)

    def scores(self, texts: Described, concepts: Array, hidden: Sequence[Key] = ()) -> Sparse:
        """Texts by concepts. With their keys as `hidden`, each text's own work is left out."""
        near = self.similarities(texts, hidden)
        weights = m.with_values(near, near.data**2)
        kept = 1 / (m.sums(weights, axis=1) + 0.1)
        return m.scale_rows(0.1 * texts.scores + weights @ self.examples.subjects, kept)

    def similarities(self, texts: Described, hidden: Sequence[Key] = ()) -> Sparse:
        """Texts by examples: the nearest."""
        own = m.tf_idf(self.examples.texts.grams, self._idf)
        found = (m.tf_idf(texts.grams, self._idf) @ own.T).toarray()
        for row, (work, _, text) in enumerate(hidden):
            found[row, [work == x or text == y for x, _, y in self.examples.keys]] = 0
        return m.top_of_dense(found, _NEIGHBOURS)

    @cached_property
    def _idf(self) -> Array:
        return m.inverse_frequencies(self.examples.texts.grams)

    def members(self, thesaurus: Thesaurus) -> dict[str, Any]:
        return self.examples.members(thesaurus)

    @classmethod
    def load(cls, archive: Archive, thesaurus: Thesaurus) -> Self:
        return cls(Examples.load(archive, thesaurus))
