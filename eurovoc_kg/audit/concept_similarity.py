"""How similar two descriptors are: by their labels, by their RT links, or by their works."""

import numpy as np
from scipy import sparse

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.text.tokens import tokenize
from eurovoc_kg.thesaurus.thesaurus import Thesaurus

# Labels that differ in one language may share a stem in another.
_LABEL_LANGUAGES = 8
_STEM_LENGTH = 6


class ConceptSimilarity:
    """Each method returns a table of the given concepts by all concepts."""

    def __init__(self, thesaurus: Thesaurus) -> None:
        self.identity = sparse.identity(len(thesaurus), dtype=np.float32, format="csr")
        self._labels = _stem_vectors(thesaurus)
        self._related = m.unit_rows(thesaurus.links("related") + self.identity)

    def by_labels(self, concepts: Array) -> Array:
        return (self._labels @ self._labels[concepts].T).T.toarray()

    def by_related_terms(self, concepts: Array) -> Array:
        return np.sqrt((self._related[concepts] @ self._related.T).toarray())


def _stem_vectors(thesaurus: Thesaurus) -> Sparse:
    blocks = [m.Sparse((len(thesaurus), 0), dtype=np.float32)]
    for language in thesaurus.languages[:_LABEL_LANGUAGES]:
        labels = thesaurus.labels(language)
        words = tokenize(x.text for x in labels)
        stems = words.rewritten(lambda word: word[:_STEM_LENGTH] if len(word) > 3 else "")
        owners = m.from_rows([[label.concept] for label in labels], len(thesaurus)).T.tocsr()
        used = m.binary(owners @ stems.counts())
        blocks.append(m.tf_idf(used, m.inverse_frequencies(used)))
    return m.unit_rows(sparse.hstack(blocks, format="csr"))


def pairwise_cosines(vectors: Sparse) -> Array:
    """The cosine of each unit vector with each other one; the diagonal is 0."""
    cosines = (vectors @ vectors.T).toarray()
    np.fill_diagonal(cosines, 0)
    return cosines


def set_similarity(cosines: Array, first: Array, second: Array) -> float:
    """The mean cosine between two sets of works, divided by that within them; at most 1."""

    def mean(rows: Array, columns: Array) -> float:
        pairs = len(rows) * (len(columns) - (rows is columns))
        return float(cosines[np.ix_(rows, columns)].sum() / max(pairs, 1))

    within = mean(first, first) * mean(second, second)
    return min(mean(first, second) / max(within**0.5, 1e-6), 1.0)
