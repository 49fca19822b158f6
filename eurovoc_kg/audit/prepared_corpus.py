"""A corpus prepared for the audit: one vocabulary for all languages, and one row for each work."""

from collections.abc import Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from eurovoc_kg.audit.usage import ThesaurusUsage
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.base.settings import Cleaning, Level, Settings
from eurovoc_kg.text.analysis import Analysis
from eurovoc_kg.text.batched_documents import BatchedDocuments
from eurovoc_kg.text.keyness import log_likelihood
from eurovoc_kg.text.space import TermSpace
from eurovoc_kg.text.tagging import paper_cleaning
from eurovoc_kg.thesaurus.thesaurus import Thesaurus

_MOST_TOPICS = 500
_SURE_TRANSLATION = 0.3
# A term is biased if one language uses it this many times as often as another.
_BIAS_RATIO = 1.6
# G² at 5% and at 0.1%. Twenty small languages, each tested at 5%, would mark most terms.
_SIGNIFICANT, _HIGHLY_SIGNIFICANT = 3.8, 10.8
_LINKS = {
    Level.DOMAIN: "domains",
    Level.MICROTHESAURUS: "microthesauri",
    Level.TOP_TERM: "top_terms",
}


class PreparedCorpus(NamedTuple):
    usage: ThesaurusUsage
    versions: Array
    """For each work, the row of the document that represents it."""
    members: Sparse
    """Works by the categories of the audit's level."""
    words: Sequence[str]
    word_counts: Sparse
    """All documents by `words`: what topics are made of."""
    topic_count: int
    language: str
    """The language of all the terms."""


class CountedWorks(NamedTuple):
    space: TermSpace
    versions: Array
    """For each work, the row of the document that represents it."""
    subjects: Sparse
    """Works by descriptors."""
    titles: list[str]
    """One for each work."""
    counts: Sparse
    """All documents by the pivot language's terms."""


def count_works(
    documents: BatchedDocuments, subjects: Sparse, thesaurus: Thesaurus
) -> CountedWorks:
    space = TermSpace.of_corpus(documents, thesaurus, documents)
    counted = documents.map_analysed(partial(_counted, space), "Counting terms")
    blocks, titles = zip(*counted, strict=True)
    counts, entries = m.stacked(blocks, space.body_terms), documents.entries
    del blocks
    chosen: dict[str, int] = {}
    for row, entry in enumerate(entries):
        if entry.id not in chosen or entry.language == space.pivot:
            chosen[entry.id] = row
    versions = np.array(list(chosen.values()))
    number = {work: position for position, work in enumerate(chosen)}
    owners = m.from_rows([[number[x.id]] for x in entries], len(chosen)).T.tocsr()
    subjects = m.binary(owners @ subjects)
    languages = np.array([entries[row].language for row in versions])
    if len(set(languages.tolist())) > 1:
        named = subjects @ space.label_terms[0][:, : space.body_terms]
        biased = _language_biased(m.rows_of(counts, versions), languages, space.pivot, named)
        counts = m.by_rows(partial(m.scale_columns, factors=~biased), counts)
    by_row = list(chain.from_iterable(titles))
    return CountedWorks(space, versions, subjects, [by_row[row] for row in versions], counts)


def _counted(space: TermSpace, analysis: Analysis) -> tuple[Sparse, list[str]]:
    return m.at_least(space.count(analysis), _SURE_TRANSLATION), [x.title for x in analysis]


def prepare(documents: BatchedDocuments, works: CountedWorks, settings: Settings) -> PreparedCorpus:
    space, versions, subjects, titles, counts = works
    thesaurus = space.thesaurus
    preferred, others = (terms[:, : space.body_terms] for terms in space.label_terms)
    usage = ThesaurusUsage(
        thesaurus,
        space.terms[: space.body_terms],
        m.rows_of(counts, versions),
        subjects,
        titles,
        (preferred, others),
        settings.seed,
    )
    members = subjects
    if settings.level != Level.DESCRIPTOR:
        if settings.level != Level.TOP_TERM and not thesaurus.links(_LINKS[settings.level]).nnz:
            raise InputError(
                f"The thesaurus has no {settings.level} level. Use --level descriptor."
            )
        members = m.binary(subjects @ thesaurus.links(_LINKS[settings.level]))
    in_use = int(np.count_nonzero(m.column_counts(members))) or round(len(versions) ** 0.5)
    words, word_counts = _topic_words(documents, usage, counts, settings.cleaning)
    topics = settings.topics or min(in_use, _MOST_TOPICS)
    return PreparedCorpus(usage, versions, members, words, word_counts, topics, space.pivot)


def _topic_words(
    documents: BatchedDocuments, usage: ThesaurusUsage, counts: Sparse, cleaning: Cleaning
) -> tuple[list[str], Sparse]:
    if cleaning == Cleaning.PAPER:
        tokens = paper_cleaning(documents)
        return tokens.words[1:], tokens.counts()[:, 1:]
    works = usage.subjects.shape[0]
    frequent = usage.term_works >= (3 if works > 1000 else 1)
    kept = np.flatnonzero(usage.is_word & frequent & (usage.idf > 0))
    return [usage.terms[term] for term in kept.tolist()], counts[:, kept]


def _language_biased(counts: Sparse, languages: Array, pivot: str, named: Sparse) -> Array:
    """Which terms translation makes much more or less frequent in some language.

    They would form a topic for each language. A term that is in the labels of its works'
    descriptors (`named`) does not count: one language just has more on that subject.
    """
    biased = np.zeros(counts.shape[1], dtype=bool)
    native = languages == pivot
    if not native.any():
        return biased
    ours = m.column_counts(counts[native])
    for rows in (~native, *(languages == x for x in set(languages[~native].tolist()))):
        theirs = m.column_counts(counts[rows])
        ratio = (theirs + 0.5) / rows.sum() / ((ours + 0.5) / native.sum())
        surprise = np.abs(log_likelihood(theirs, rows.sum(), ours, native.sum()))
        needed = _SIGNIFICANT if rows.mean() > 0.2 else _HIGHLY_SIGNIFICANT
        biased |= (surprise > needed) & ((ratio > _BIAS_RATIO) | (ratio < 1 / _BIAS_RATIO))
    in_labels = m.column_counts(m.binary(counts.multiply(named).tocsr()))
    is_subject = in_labels > 0.2 * m.column_counts(counts)
    return biased & ~is_subject
