"""What the thesaurus itself says that its descriptors mean: their labels, notes and links."""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.dicts import grouped
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.text.label_matches import usable_labels
from eurovoc_kg.text.label_vectors import LabelVectors
from eurovoc_kg.text.tokens import numbered
from eurovoc_kg.thesaurus.thesaurus import Label, Role, Thesaurus

# The first letters of a word. Shorter words are mostly articles and prepositions.
_STEM = re.compile(r"(\w{4,6})\w*")
_STEM_OR_END = re.compile(rf"{_STEM.pattern}|\0")
_HEAD_LETTERS = 5
_HEAD_COMES_FIRST = ("ca", "es", "fr", "it", "pt", "ro")
# Elsewhere the head is the last word before one of these: "aid" in "state aid to industry".
_AFTER_HEAD = {
    "de": re.compile(r" (?:de[rs]|von|für|zu[mr]?|i[mn]|a[mn]|auf|aus|mit|nach|über|gegen) "),
    "en": re.compile(r" (?:of|for|to|in|on|by|at|with|from|against|between) "),
    "nl": re.compile(r" (?:van|voor|aan|in|op|met|uit|bij|tegen|tot) "),
}


class Meanings:
    """Each `by_` method returns a table of the given concepts by all concepts, from 0 to 1."""

    def __init__(self, thesaurus: Thesaurus, vectors: LabelVectors | None) -> None:
        self.thesaurus, self.vectors = thesaurus, vectors
        self.identity = sparse.identity(len(thesaurus), dtype=np.float32, format="csr")
        self._related = m.unit_rows(thesaurus.links("related") + self.identity)
        languages = thesaurus.languages or [""]
        stems = (self._stems(thesaurus.labels(language)) for language in languages)
        self._labels = _ByLanguage([m.tf_idf(x, m.inverse_frequencies(x)) for x in stems])
        parsed = [x for x in languages if x in (*_HEAD_COMES_FIRST, *_AFTER_HEAD)] or languages
        names = {language: _bare_names(thesaurus, language) for language in parsed}
        self._heads = _ByLanguage([self._head_nouns(x, names[x]) for x in parsed])
        words = [self._stems(names[language]) for language in parsed]
        self._words = _ByLanguage(words)
        self._word_shares = _ByLanguage(list(map(m.row_shares, words)))

    def by_labels(self, concepts: Array) -> Array:
        """The cosine of the stems of all their labels."""
        return self._labels.products(concepts, self._labels)

    def by_heads(self, concepts: Array) -> Array:
        """In what share of the languages their preferred labels have the same head noun."""
        return self._heads.products(concepts, self._heads)

    def by_containing(self, concepts: Array) -> Array:
        """How much of the other's preferred label is in the given concept's."""
        return self._words.products(concepts, self._word_shares)

    def by_being_contained(self, concepts: Array) -> Array:
        return self._word_shares.products(concepts, self._words)

    def by_related_terms(self, concepts: Array) -> Array:
        return np.sqrt((self._related[concepts] @ self._related.T).toarray())

    def by_encoder(self, concepts: Array) -> Array:
        """Without an encoder, and for a concept that is newer than the model, it is `by_labels`."""
        if self.vectors is None:
            return self.by_labels(concepts)
        labels = self.vectors.labels
        known = np.asarray(labels.any(axis=1))
        cosines = np.maximum(labels[concepts] @ labels.T, 0)
        return np.where(np.outer(known[concepts], known), cosines, self.by_labels(concepts))

    def shared_languages(self, concept: int, other: int) -> int:
        """In how many languages both have a label."""
        return int(self._labels.present[:, concept] @ self._labels.present[:, other])

    def is_noted(self, concept: int, other: int) -> bool:
        """Whether a note on one of the two names the other."""
        return any(
            re.search(rf"\b{re.escape(self.thesaurus.label(named, language))}\b", note, re.I)
            for owner, named in ((concept, other), (other, concept))
            for language, note in self._notes.get(owner, ())
        )

    def differ_by_qualifier(self, concept: int, other: int) -> bool:
        """Whether their labels are like “import” and “import (EU)”."""
        first, second = (self.thesaurus.label(x) for x in (concept, other))
        return first != second and first.partition(" (")[0] == second.partition(" (")[0]

    def abbreviates(self, short: int, long: int) -> bool:
        """Whether their labels are like “OCT” and “overseas countries and territories”."""
        initials = "".join(stem[0] for stem in _STEM.findall(self.thesaurus.label(long)))
        return len(initials) > 1 and initials.upper() == self.thesaurus.label(short)

    @cached_property
    def links(self) -> Sparse:
        """Concepts by concepts: those that are related, or lie one above the other."""
        stated = self.thesaurus.links("related") + self.thesaurus.links("ancestors")
        return m.binary((stated + stated.T).tocsr())

    @cached_property
    def fields(self) -> Sparse:
        """Each concept's microthesauri or, if there are none, its top terms."""
        found = self.thesaurus.links("microthesauri")
        return found if found.nnz else self.thesaurus.links("top_terms")

    @cached_property
    def domains(self) -> Sparse:
        """Each concept's domains or, if there are none, its `fields`."""
        found = self.thesaurus.links("domains")
        return found if found.nnz else self.fields

    @cached_property
    def _notes(self) -> dict[int, list[tuple[str, str]]]:
        thesaurus, note = self.thesaurus, Role.NOTE
        return grouped(
            (x.concept, (language, x.text))
            for language in thesaurus.languages
            for x in thesaurus.texts(language)
            if x.role == note
        )

    def _stems(self, labels: Sequence[Label]) -> Sparse:
        # One pass over all labels is far quicker than one for each.
        words = numbered([_STEM_OR_END.findall("\0".join(x.text for x in labels).lower())])
        stems = np.flatnonzero(words.numbers)
        concepts = np.array([x.concept for x in labels], dtype=np.int64)[
            stems - np.arange(len(stems))
        ]
        shape = len(self.thesaurus), len(words.words)
        return m.binary(m.from_cells(concepts, words.numbers[stems], shape))

    def _head_nouns(self, language: str, names: Sequence[Label]) -> Sparse:
        heads = {name.concept: _head(name.text, language) for name in names}
        distinct, columns = np.unique(list(heads.values()), return_inverse=True)
        return m.from_cells(list(heads), columns, (len(self.thesaurus), len(distinct)))


class _ByLanguage:
    """A vector for each concept in each language."""

    def __init__(self, blocks: list[Sparse]) -> None:
        self._vectors = sparse.hstack(blocks, format="csr")
        self.present = np.array([x.getnnz(axis=1) > 0 for x in blocks], dtype=np.float32)

    def products(self, concepts: Array, others: "_ByLanguage") -> Array:
        """The mean over the languages in which both concepts have a label."""
        total = (others._vectors @ self._vectors[concepts].T).T.toarray()
        return total / np.maximum(self.present[:, concepts].T @ self.present, 1)


def _bare_names(thesaurus: Thesaurus, language: str) -> list[Label]:
    preferred = (x for x in usable_labels(thesaurus, language) if x.role == Role.PREFERRED)
    return [Label(concept, role, text.lower()) for concept, role, text in preferred]


def _head(label: str, language: str) -> str:
    """The letters that stand for a label's head noun. A compound has its head at the end."""
    if language in _HEAD_COMES_FIRST:
        return label.partition(" ")[0].removesuffix("s")
    phrase = _AFTER_HEAD[language].split(label)[0] if language in _AFTER_HEAD else label
    return phrase.rpartition(" ")[2].removesuffix("s")[-_HEAD_LETTERS:]
