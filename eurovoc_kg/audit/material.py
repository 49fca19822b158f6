"""A corpus prepared for the audit: one vocabulary for all languages, and one row for each work."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from eurovoc_kg import matrices as m
from eurovoc_kg.audit.practice import Practice
from eurovoc_kg.document import Document
from eurovoc_kg.errors import InputError
from eurovoc_kg.matrices import Array, Sparse
from eurovoc_kg.settings import Cleaning, Level, Settings
from eurovoc_kg.text.keyness import log_likelihood
from eurovoc_kg.text.space import TermSpace
from eurovoc_kg.text.tagging import paper_cleaning
from eurovoc_kg.text.vocabulary import corpus_stop_words

_MOST_TOPICS = 500
_SURE_TRANSLATION = 0.3
_LOPSIDED = 1.6
# G² at 5% and at 0.1%. Twenty small languages, each tested at 5%, would mark most terms.
_SIGNIFICANT, _HIGHLY_SIGNIFICANT = 3.8, 10.8
_LINKS = {
    Level.DOMAIN: "domains",
    Level.MICROTHESAURUS: "microthesauri",
    Level.TOP_TERM: "top_terms",
}


class Material(NamedTuple):
    practice: Practice
    versions: Array
    """The document that stands for each work."""
    members: Sparse
    """Works by the categories of the audit's level."""
    words: Sequence[str]
    word_counts: Sparse
    """All documents by `words`: what topics are made of."""
    topic_count: int


def prepare(
    documents: Sequence[Document],
    space: TermSpace,
    counts: Sparse,
    subjects: Sparse,
    settings: Settings,
) -> Material:
    """`counts` are in the pivot language's terms alone."""
    thesaurus = space.thesaurus
    chosen: dict[str, int] = {}
    for row, document in enumerate(documents):
        if document.id not in chosen or document.language == space.pivot:
            chosen[document.id] = row
    versions = np.array(list(chosen.values()))
    number = {work: position for position, work in enumerate(chosen)}
    owners = m.from_cells(
        [number[d.id] for d in documents], range(len(documents)), (len(chosen), len(documents))
    )
    subjects = m.binary(owners @ subjects)
    preferred, others = (terms[:, : space.body_terms] for terms in space.label_terms)
    counts = m.at_least(counts, _SURE_TRANSLATION)
    languages = np.array([documents[row].language for row in versions])
    neutral = ~_marks_of_language(counts[versions], languages, space.pivot, subjects @ preferred)
    counts = m.scale_columns(counts, neutral)
    titles = [documents[row].title for row in versions]
    terms = space.terms[: space.body_terms]
    practice = Practice(
        thesaurus, terms, counts[versions], subjects, titles, 2 * preferred + others, settings.seed
    )
    members = subjects
    if settings.level != Level.DESCRIPTOR:
        if settings.level != Level.TOP_TERM and not thesaurus.links(_LINKS[settings.level]).nnz:
            raise InputError(
                f"The thesaurus has no {settings.level} level. Use --level descriptor."
            )
        members = m.binary(subjects @ thesaurus.links(_LINKS[settings.level]))
    in_use = int(np.count_nonzero(m.column_counts(members))) or round(len(versions) ** 0.5)
    words, word_counts = _topic_words(documents, practice, counts, settings.cleaning)
    return Material(
        practice,
        versions,
        members,
        words,
        word_counts,
        settings.topics or min(in_use, _MOST_TOPICS),
    )


def _topic_words(
    documents: Sequence[Document], practice: Practice, counts: Sparse, cleaning: Cleaning
) -> tuple[list[str], Sparse]:
    if cleaning == Cleaning.PAPER:
        tokens = paper_cleaning(documents)
        return tokens.words[1:], tokens.counts()[:, 1:]
    least = 3 if practice.counts.shape[0] > 1000 else 1
    frequent = m.column_counts(practice.counts) >= least
    kept = np.flatnonzero(practice.is_word & frequent & ~corpus_stop_words(practice.counts))
    return [practice.terms[term] for term in kept.tolist()], counts[:, kept]


def _marks_of_language(counts: Sparse, languages: Array, pivot: str, named: Sparse) -> Array:
    """Terms that translation invents or loses. Left in, they would gather into a language's topic.

    A term stays if the descriptors of the works that use it name it: that is a subject which
    one language happens to write more about.
    """
    marks = np.zeros(counts.shape[1], dtype=bool)
    native = languages == pivot
    if native.all() or not native.any():
        return marks
    ours = m.column_counts(counts[native])
    for rows in (
        ~native,
        *(languages == language for language in set(languages[~native].tolist())),
    ):
        theirs = m.column_counts(counts[rows])
        ratio = (theirs + 0.5) / rows.sum() / ((ours + 0.5) / native.sum())
        surprise = np.abs(log_likelihood(theirs, rows.sum(), ours, native.sum()))
        needed = _SIGNIFICANT if rows.mean() > 0.2 else _HIGHLY_SIGNIFICANT
        marks |= (surprise > needed) & ((ratio > _LOPSIDED) | (ratio < 1 / _LOPSIDED))
    is_subject = m.column_counts(m.binary(counts.multiply(named).tocsr())) > 0.2 * m.column_counts(
        counts
    )
    return marks & ~is_subject
