"""Proposes new concepts and synonyms from a corpus in any number of languages."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from eurovoc_kg.audit.terms.equivalents import equivalents
from eurovoc_kg.audit.terms.indexing import Indexing
from eurovoc_kg.audit.terms.known import KnownLabels
from eurovoc_kg.audit.terms.ranking import MOST, NewTerm, Ranking, as_synonym
from eurovoc_kg.audit.terms.synonyms import Synonymy
from eurovoc_kg.audit.terms.trends import add_uses
from eurovoc_kg.audit.terms.vocabularies import LinkedTerms
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.matrices import Array
from eurovoc_kg.linking.mapping import Mapping
from eurovoc_kg.text.analysis import Chunk
from eurovoc_kg.text.batched_documents import BatchedDocuments
from eurovoc_kg.text.label_vectors import LabelVectors
from eurovoc_kg.text.parallel_text import paragraph_pairs
from eurovoc_kg.thesaurus.thesaurus import Thesaurus

_LEAST_WORKS = 10
# Terms are sought in the newest texts of a language, up to these limits, and counted in all.
_MOST_TEXTS, _MOST_CHARACTERS = 15_000, 25_000_000
_MOST_PARALLEL_CHARACTERS = 6_000_000
_FIGURES = re.compile(r"\d+ \w+ \d{4}|\d")
_TRANSLATED = "Parallel texts translate it by a label of this descriptor."


class _Outline(NamedTuple):
    year: int
    """0 if it is unknown."""
    characters: int
    wording: str
    """The opening without its figures, which the daily acts of a series share."""


def propose_terms(
    documents: BatchedDocuments,
    thesaurus: Thesaurus,
    indexing: Indexing,
    vectors: LabelVectors | None = None,
    vocabularies: Sequence[Thesaurus] = (),
    mappings: Sequence[Mapping] = (),
) -> list[NewTerm]:
    """The best first. `documents` are a whole corpus, and `indexing` has a row for each."""
    outlines = [x for batch in documents.map(_outlines, "Reading dates") for x in batch]
    years, known = np.array([x.year for x in outlines]), cache(partial(KnownLabels, thesaurus))
    languages = np.array([entry.language for entry in documents.entries])
    proposed: list[NewTerm] = []
    for language, rows in _first_versions(documents, thesaurus):
        newest = _newest(rows, outlines)
        analysis = documents.take(newest).analysis()
        chunk = Chunk.of(analysis.documents, analysis.tokens[language])
        linked = LinkedTerms(known(language), vocabularies, mappings)
        terms = Ranking(chunk, indexing.of_rows(newest), known(language), linked, vectors).best()
        if terms:
            everywhere = np.flatnonzero(languages == language)
            add_uses(terms, documents.take(everywhere), years[everywhere])
            parallel = _parallel(documents, terms, outlines)
            for other in sorted({x.language for x in parallel.entries} - {language}):
                if thesaurus.has_language(other):
                    terms = _translated(terms, parallel, known(language), known(other))
            proposed += terms
    return _best(proposed)


def _outlines(documents: Iterable[Document]) -> list[_Outline]:
    return [
        _Outline(x.year or 0, len(x.text), _FIGURES.sub("", x.title + x.text[:200]).lower())
        for x in documents
    ]


def _first_versions(
    documents: BatchedDocuments, thesaurus: Thesaurus
) -> Iterator[tuple[str, list[int]]]:
    """The rows of each language. A work is read once, in the commonest language that it has."""
    entries, read = documents.entries, set[str]()
    for language, _ in Counter(x.language for x in entries).most_common():
        rows = [n for n, x in enumerate(entries) if x.language == language and x.id not in read]
        # Where most descriptors have no label, every term would seem to be new.
        named = len({label.concept for label in thesaurus.labels(language)})
        if len(rows) >= _LEAST_WORKS and 2 * named > thesaurus.live.sum():
            read.update(entries[row].id for row in rows)
            yield language, rows


def _newest(rows: list[int], outlines: Sequence[_Outline]) -> Array:
    """Without repeats. Texts without a date count as new, and the last added as the newest."""
    ordered = sorted(rows, key=lambda row: (outlines[row].year or np.inf, row))
    distinct = set({outlines[row].wording: row for row in ordered}.values())
    newest = np.array([row for row in reversed(ordered) if row in distinct][:_MOST_TEXTS])
    sizes = np.array([outlines[row].characters for row in newest.tolist()])
    return np.sort(newest[np.cumsum(sizes) - sizes < _MOST_CHARACTERS])


def _parallel(
    documents: BatchedDocuments, terms: Sequence[NewTerm], outlines: Sequence[_Outline]
) -> BatchedDocuments:
    """All versions of some works that are about the terms and exist in several languages."""
    entries, works, size = documents.entries, set[str](), 0
    versions = Counter(x.id for x in entries)
    by_term = ([row for row in x.rows if versions[entries[row].id] > 1] for x in terms)
    for _, row in sorted((place, row) for rows in by_term for place, row in enumerate(rows[:10])):
        if size < _MOST_PARALLEL_CHARACTERS and (work := entries[row].id) not in works:
            works.add(work)
            size += outlines[row].characters * (versions[work] - 1)
    return documents.take([row for row, x in enumerate(entries) if x.id in works])


def _translated(
    terms: list[NewTerm], parallel: BatchedDocuments, source: KnownLabels, target: KnownLabels
) -> list[NewTerm]:
    """With their equivalents. A term whose equivalent is a label becomes a synonym."""
    pairs = paragraph_pairs(parallel, source.language, target.language)
    found = dict(equivalents([x.stems for x in terms], pairs, source, target))
    stems = dict(zip(found, target.stems_of(found.values()), strict=True))
    translated = []
    for term in terms:
        own = stems.get(term.stems, ())
        concepts = set(target.concepts.get(own, ()))
        if own and not concepts:
            term.equivalents.setdefault(target.language, found[term.stems])
        # One word may be a label in another of its senses.
        if term.concept is None and len(concepts) == 1 and len(own) > 1:
            same = Synonymy(concepts.pop(), 0.7, _TRANSLATED)
            term = as_synonym(term, same)
        translated.append(term)
    return translated


def _best(terms: list[NewTerm]) -> list[NewTerm]:
    """The best of each kind. A name that several languages share is proposed once."""
    kept: list[NewTerm] = []
    seen, counts = set[str](), Counter[str]()
    for term in sorted(terms, key=lambda x: (-x.score, x.label)):
        if term.rows and term.label.lower() not in seen and counts[term.kind] < MOST[term.kind]:
            seen.update(x.lower() for x in (term.label, *term.equivalents.values()))
            counts[term.kind] += 1
            kept.append(term)
    return kept
