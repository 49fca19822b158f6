"""The hierarchy of concepts and their documents, held in memory for browsing."""

from bisect import bisect_left
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.dicts import grouped
from eurovoc_kg.base.folding import folded
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.indexing.model import Model
from eurovoc_kg.steps.search import search_index
from eurovoc_kg.thesaurus.thesaurus import UNTAGGED, Kind, Role

_ASSOCIATES = 25
_COMPANIONS = 10
_DOCUMENTS = 10


class ConceptEntry(NamedTuple):
    uri: str
    label: str
    kind: str
    """descriptor, obsolete, microthesaurus or domain."""
    documents: int
    """How many documents were assigned this concept, one under it, or one that replaces it."""


class DocumentEntry(NamedTuple):
    id: str
    language: str
    title: str
    date: str


class ConceptUsage(NamedTuple):
    documents: int
    """How many were assigned exactly this concept. The other fields include narrower ones."""
    by_year: dict[int, int]
    companions: list[tuple[ConceptEntry, int]]
    """The concepts most often assigned together with it."""
    newest: list[DocumentEntry]


class ThesaurusBrowser:
    """The concepts of one state, by number. Its length is the number of documents."""

    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        self.thesaurus = contents.thesaurus
        self._keys = [entry.key for entry in contents.texts.entries()]
        self.languages = sorted({language for _, language in self._keys})
        """The documents' languages."""

    def __len__(self) -> int:
        return len(self._keys)

    def entry(self, concept: int, language: str) -> ConceptEntry:
        thesaurus = self.thesaurus
        kind = Kind(thesaurus.kinds[concept]).name.lower()
        label = thesaurus.label(concept, language)
        return ConceptEntry(thesaurus.iris[concept], label, kind, self._sizes[concept])

    def by_iri(self, iri: str, language: str) -> ConceptEntry:
        """The entry for an IRI. One that the thesaurus no longer has counts as obsolete."""
        concept = self.thesaurus.numbers.get(iri)
        return (
            ConceptEntry(iri, iri, "obsolete", 0)
            if concept is None
            else self.entry(concept, language)
        )

    def in_order(self, concepts: list[int], language: str) -> list[ConceptEntry]:
        return sorted((self.entry(x, language) for x in concepts), key=lambda x: folded(x.label))

    def roots(self) -> list[int]:
        """The domains, and all other concepts that have no parent."""
        return self._children.get(-1, [])

    def children(self, concept: int) -> list[int]:
        """A domain's microthesauri, a microthesaurus's top terms, or the narrower terms."""
        return self._children.get(concept, [])

    def parents(self, concept: int) -> list[int]:
        links = ("broader", "microthesauri", "domains")
        linked = (self.thesaurus.linked(name, concept) for name in links)
        return next(filter(None, linked), self._domains.get(concept, []))

    def path(self, concept: int) -> list[int]:
        """A chain of the concept's ancestors, from the top down. A cycle cuts it short."""
        path = [concept]
        while unseen := [x for x in self.parents(path[0]) if x not in path]:
            path.insert(0, unseen[0])
        return path[:-1]

    def predecessors(self, concept: int) -> list[int]:
        return list(self._predecessors[concept].indices.tolist())

    def texts(self, concept: int, language: str, role: Role) -> list[str]:
        """Its labels or notes in a language, and those that state none."""
        found = map(self.thesaurus.texts, dict.fromkeys((language, UNTAGGED)))
        return [
            label.text
            for texts in found
            for label in texts[
                bisect_left(texts, (concept, role)) : bisect_left(texts, (concept, role + 1))
            ]
        ]

    def notations(self, concept: int) -> list[str]:
        return self._notations.get(concept, [])

    def mappings(self, concept: int) -> list[dict[str, Any]]:
        layers, node = list(self._contents.state.layers), self._contents.concept_nodes[concept]
        return list(self._contents.ask("workbench/mappings", layers, concept=node))

    def associates(self, concept: int, model: Model) -> list[tuple[str, float]]:
        """The words learnt for a descriptor, with weights scaled so that the best is 1."""
        weights = model.associates(concept)
        ranked = m.ranked_row(weights, 0)[:_ASSOCIATES] if weights.shape[0] else []
        terms = model.featurizer.space.terms
        return [(terms[term], weight / ranked[0][1]) for term, weight in ranked]

    def usage(self, concept: int, language: str) -> ConceptUsage:
        rows = self._about[concept].indices
        if not len(rows):
            return ConceptUsage(0, {}, [], [])
        years, counts = np.unique(self._years[rows], return_counts=True)
        beside = m.column_counts(self._contents.subjects[rows]) * ~self.thesaurus.subtrees(
            [concept]
        )
        commonest = np.argsort(-beside, kind="stable")[:_COMPANIONS].tolist()
        # As in a search for both, a companion's count includes its narrower terms.
        shared = m.column_counts(self._about[commonest][:, rows].T.tocsr()).tolist()
        together = [(x, n) for x, n in zip(commonest, shared, strict=True) if beside[x]]
        newest = rows[np.argsort(-self._date_ranks[rows])[:_DOCUMENTS]]
        return ConceptUsage(
            int(self._uses[concept]),
            {year: n for year, n in zip(years.tolist(), counts.tolist(), strict=True) if year},
            [(self.entry(x, language), n) for x, n in sorted(together, key=lambda x: -x[1])],
            list(map(self.document_entry, newest.tolist())),
        )

    def document_entry(self, row: int) -> DocumentEntry:
        date = search_index(self._contents).dates[row]
        return DocumentEntry(*self._keys[row], self._contents.titles[row], str(date))

    def work_entry(self, work: str, language: str) -> DocumentEntry:
        """The work's version in `language`, or else its first."""
        rows = self._contents.versions[work]
        return self.document_entry(rows.get(language, min(rows.values())))

    def document_at(self, iri: str) -> DocumentEntry | None:
        return self.document_entry(self._rows[iri]) if iri in self._rows else None

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {node.value: row for row, node in enumerate(self._contents.document_nodes)}

    @cached_property
    def _about(self) -> Sparse:
        subjects, thesaurus = self._contents.subjects, self.thesaurus
        about = (subjects + subjects @ thesaurus.above).T
        return m.binary((about + thesaurus.links("successors") @ about).tocsr())

    @cached_property
    def _sizes(self) -> list[int]:
        return list(np.diff(self._about.indptr).tolist())

    @cached_property
    def _uses(self) -> Array:
        return m.column_counts(self._contents.subjects)

    @cached_property
    def _predecessors(self) -> Sparse:
        return self.thesaurus.links("successors").T.tocsr()

    @cached_property
    def _notations(self) -> dict[int, list[str]]:
        return grouped(self.thesaurus.codes)

    @cached_property
    def _children(self) -> dict[int, list[int]]:
        current = np.flatnonzero(self.thesaurus.kinds != Kind.OBSOLETE).tolist()
        return grouped((parent, x) for x in current for parent in self.parents(x) or [-1])

    @cached_property
    def _domains(self) -> dict[int, list[int]]:
        numbers = self.thesaurus.numbers
        rows = self._contents.ask("workbench/domains", ["structure"])
        return grouped((numbers[part], numbers[domain]) for part, domain in map(dict.values, rows))

    @cached_property
    def _years(self) -> Array:
        dates = search_index(self._contents).dates.tolist()
        return np.array([int(date[:4] or 0) for date in dates])

    @cached_property
    def _date_ranks(self) -> Array:
        return np.argsort(np.argsort(search_index(self._contents).dates, kind="stable"))
