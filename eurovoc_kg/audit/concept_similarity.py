"""The ways in which two descriptors can be alike: in their use, their labels and their RT links."""

import numpy as np
from scipy import sparse

from eurovoc_kg.audit.usage import ThesaurusUsage
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.text.tokens import tokenize
from eurovoc_kg.thesaurus.thesaurus import Thesaurus

_LABEL_LANGUAGES = 8
_STEM = 6


class ConceptSimilarity:
    def __init__(self, usage: ThesaurusUsage) -> None:
        thesaurus = usage.thesaurus
        self._usage = usage
        self.same = sparse.identity(len(thesaurus), dtype=np.float32, format="csr")
        self._labels = _label_vectors(thesaurus)
        self._related = m.unit_rows(thesaurus.links("related") + self.same)

    def by_use(self, centroids: Sparse, companions: Sparse) -> list[Array]:
        """Rows by all concepts: alike in words, in companions, and as words to a label."""
        usage = self._usage
        pairs = (
            (centroids, usage.centroids),
            (companions, usage.companions),
            (centroids, usage.names),
        )
        return [(theirs @ ours.T).T.toarray() for ours, theirs in pairs]

    def by_labels(self, concepts: Array) -> Array:
        return (self._labels @ self._labels[concepts].T).T.toarray()

    def by_related_terms(self, concepts: Array) -> Array:
        return np.sqrt((self._related[concepts] @ self._related.T).toarray())


def _label_vectors(thesaurus: Thesaurus) -> Sparse:
    """Uses several languages, as labels that differ in one may share a stem in another."""
    blocks = [m.Sparse((len(thesaurus), 0), dtype=np.float32)]
    for language in thesaurus.languages[:_LABEL_LANGUAGES]:
        labels = thesaurus.labels(language)
        stems = tokenize(x.text for x in labels).rewritten(
            lambda w: w[:_STEM] if len(w) > 3 else ""
        )
        owners = m.from_cells(
            [x.concept for x in labels], range(len(labels)), (len(thesaurus), len(labels))
        )
        used = m.binary(owners @ stems.counts())
        blocks.append(m.tf_idf(used, m.inverse_frequencies(used)))
    return m.unit_rows(sparse.hstack(blocks, format="csr"))
