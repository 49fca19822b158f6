"""Concepts and proposals as a reader meets them, answered from memory."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.folding import folded
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.edits import decisions
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.indexing.model import Model
from eurovoc_kg.steps.search import search_index
from eurovoc_kg.thesaurus.thesaurus import UNTAGGED, Kind, Role

_ASSOCIATES = 25
_COMPANIONS = 10
_DOCUMENTS = 10


class Named(NamedTuple):
    uri: str
    label: str
    kind: str
    """descriptor, obsolete, microthesaurus or domain."""
    documents: int
    """How many people gave it, or anything under it."""


class Listed(NamedTuple):
    id: str
    language: str
    title: str
    date: str


@dataclass(frozen=True)
class Usage:
    documents: int
    """How many people gave this very concept. The rest counts what is under it too."""
    by_year: dict[int, int]
    companions: list[tuple[Named, int]]
    newest: list[Listed]


class Catalogue:
    """Of one published state. Concepts are given by number."""

    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        self.thesaurus = thesaurus = contents.thesaurus
        self._keys = [entry.key for entry in contents.texts.entries()]
        self.languages = sorted({language for _, language in self._keys})
        """Of the documents."""
        self._rows = {node.value: row for row, node in enumerate(contents.document_nodes)}
        self._subjects = contents.subjects
        above = sum(map(thesaurus.links, ("ancestors", "microthesauri", "domains")))
        self._about: Sparse = m.binary(self._subjects + self._subjects @ above).T.tocsr()
        self._sizes: list[int] = np.diff(self._about.indptr).tolist()
        self._uses = m.column_counts(self._subjects)
        self._predecessors = thesaurus.links("successors").T.tocsr()
        self._texts: dict[str, dict[int, list[tuple[int, str]]]] = {}
        self._evidence: dict[str, dict[str, list[Any]]] = {}

    def __len__(self) -> int:
        return len(self._keys)

    def named(self, concept: int, language: str) -> Named:
        thesaurus = self.thesaurus
        kind = Kind(thesaurus.kinds[concept]).name.lower()
        label = thesaurus.label(concept, language)
        return Named(thesaurus.iris[concept], label, kind, self._sizes[concept])

    def by_iri(self, iri: str, language: str) -> Named:
        """Also for a concept that an earlier release of the thesaurus had."""
        concept = self.thesaurus.numbers.get(iri)
        return Named(iri, iri, "obsolete", 0) if concept is None else self.named(concept, language)

    def in_order(self, concepts: list[int], language: str) -> list[Named]:
        return sorted((self.named(x, language) for x in concepts), key=lambda x: folded(x.label))

    def roots(self) -> list[int]:
        """The domains, and whatever is in no domain or microthesaurus and under no other."""
        return self._children.get(-1, [])

    def children(self, concept: int) -> list[int]:
        """A domain's microthesauri, a microthesaurus's top terms, or the narrower terms."""
        return self._children.get(concept, [])

    def parents(self, concept: int) -> list[int]:
        links = ("broader", "microthesauri", "domains")
        linked = (self.thesaurus.linked(name, concept) for name in links)
        return next(filter(None, linked), self._domains.get(concept, []))

    def path(self, concept: int) -> list[int]:
        """One way down to a concept from the top. It ends where a cycle closes."""
        path = [concept]
        while unseen := [x for x in self.parents(path[0]) if x not in path]:
            path.insert(0, unseen[0])
        return path[:-1]

    def predecessors(self, concept: int) -> list[int]:
        return list(self._predecessors[concept].indices.tolist())

    def texts(self, concept: int, language: str, role: Role) -> list[str]:
        """Its labels or notes in a language, and those that state none."""
        for tag in {language, UNTAGGED} - self._texts.keys():
            table: dict[int, list[tuple[int, str]]] = {}
            for label in self.thesaurus.texts(tag):
                table.setdefault(label.concept, []).append((label.role, label.text))
            self._texts[tag] = table
        found = (self._texts[tag].get(concept, ()) for tag in dict.fromkeys((language, UNTAGGED)))
        return [text for texts in found for own, text in texts if own == role]

    def notations(self, concept: int) -> list[str]:
        return self._notations.get(concept, [])

    def mappings(self, concept: int) -> list[dict[str, Any]]:
        layers, node = list(self._contents.state.layers), self._contents.concept_nodes[concept]
        return list(self._contents.ask("workbench/mappings", layers, concept=node))

    def associates(self, concept: int, model: Model) -> list[tuple[str, float]]:
        """The words that training tied to a descriptor, each with its share of the best weight."""
        weights = model.associates(concept)
        ranked = m.ranked_row(weights, 0)[:_ASSOCIATES] if weights.shape[0] else []
        terms = model.featurizer.space.terms
        return [(terms[term], weight / ranked[0][1]) for term, weight in ranked]

    def usage(self, concept: int, language: str) -> Usage:
        rows = self._about[concept].indices
        if not len(rows):
            return Usage(0, {}, [], [])
        years, counts = np.unique(self._years[rows], return_counts=True)
        beside = m.column_counts(self._subjects[rows]) * ~self.thesaurus.subtrees([concept])
        commonest = np.argsort(-beside, kind="stable")[:_COMPANIONS].tolist()
        newest = rows[np.argsort(-self._date_ranks[rows])[:_DOCUMENTS]]
        return Usage(
            int(self._uses[concept]),
            {year: n for year, n in zip(years.tolist(), counts.tolist(), strict=True) if year},
            [(self.named(x, language), int(beside[x])) for x in commonest if beside[x]],
            list(map(self.listed, newest.tolist())),
        )

    def listed(self, row: int) -> Listed:
        date = search_index(self._contents).dates[row]
        return Listed(*self._keys[row], self._contents.titles[row], str(date))

    def document_at(self, iri: str) -> Listed | None:
        return self.listed(self._rows[iri]) if iri in self._rows else None

    @cached_property
    def proposals(self) -> list[dict[str, Any]]:
        return list(self._contents.ask("workbench/proposals", ["audit"]))

    def decisions(self) -> dict[str, decisions.Decision]:
        """By code, from the journal, which is ahead of the graph."""
        return decisions.standing(self._contents.state.journal)

    def evidence(self, code: str) -> dict[str, list[Any]]:
        """A proposal's documents, words and topics, and the parts that it would create."""
        if code not in self._evidence:
            found: dict[str, list[Any]] = {x: [] for x in ("documents", "words", "topics", "parts")}
            proposal = self._contents.mint("proposal", code)
            for row in self._contents.ask("workbench/evidence", ["audit"], proposal=proposal):
                found[row["role"]].append(row["value"])
            found["documents"] = list(filter(None, map(self.document_at, found["documents"])))
            self._evidence[code] = found
        return self._evidence[code]

    @cached_property
    def _children(self) -> dict[int, list[int]]:
        found: dict[int, list[int]] = {}
        for concept in np.flatnonzero(self.thesaurus.kinds != Kind.OBSOLETE).tolist():
            for parent in self.parents(concept) or [-1]:
                found.setdefault(parent, []).append(concept)
        return found

    @cached_property
    def _domains(self) -> dict[int, list[int]]:
        found: dict[int, list[int]] = {}
        for row in self._contents.ask("workbench/domains", ["structure"]):
            part, domain = (self.thesaurus.numbers[iri] for iri in row.values())
            found.setdefault(part, []).append(domain)
        return found

    @cached_property
    def _notations(self) -> dict[int, list[str]]:
        found: dict[int, list[str]] = {}
        for concept, code in self.thesaurus.codes:
            found.setdefault(concept, []).append(code)
        return found

    @cached_property
    def _years(self) -> Array:
        return np.array(
            [int(date[:4] or 0) for date in search_index(self._contents).dates.tolist()]
        )

    @cached_property
    def _date_ranks(self) -> Array:
        return np.argsort(np.argsort(search_index(self._contents).dates, kind="stable"))
