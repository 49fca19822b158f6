"""Pairs of texts that say the same in two languages: what a lexicon is learnt from."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import islice
from typing import NamedTuple

from eurovoc_kg.text.batched_documents import BatchedDocuments
from eurovoc_kg.thesaurus.thesaurus import Role, Thesaurus

_LONGEST_LINE = 400
_MOST_LINES = 1000
_MOST_WORKS = 10_000
_FIGURES = re.compile(r"\d+")


class TextPair(NamedTuple):
    source: str
    target: str
    weight: float


def label_pairs(thesaurus: Thesaurus, source: str, target: str) -> Iterator[TextPair]:
    """Preferred labels are exact translations. Other labels and notes are not, and weigh less."""
    ours, theirs = _by_concept(thesaurus, source), _by_concept(thesaurus, target)
    for concept, (preferred, others, notes) in ours.items():
        if concept in theirs:
            their_preferred, their_others, their_notes = theirs[concept]
            yield from (TextPair(a, b, 1) for a in preferred for b in their_preferred)
            names = " ".join(their_preferred + their_others)
            yield from (TextPair(other, names, 0.3) for other in others)
            if notes and their_notes:
                yield TextPair(" ".join(notes), " ".join(their_notes), 0.5)


def paragraph_pairs(documents: BatchedDocuments, source: str, target: str) -> Iterator[TextPair]:
    """The corresponding paragraphs of the works that exist in both languages."""
    entries = documents.entries
    in_target = {entry.id for entry in entries if entry.language == target}
    shared = (x.id for x in entries if x.language == source and x.id in in_target)
    works = set(islice(shared, _MOST_WORKS))
    rows = [n for n, x in enumerate(entries) if x.id in works and x.language in (source, target)]
    waiting: dict[str, list[str]] = {}
    for document in documents.take(rows):
        lines = document.full_text.split("\n")[:_MOST_LINES]
        if (other := waiting.pop(document.id, None)) is None:
            waiting[document.id] = lines
            continue
        for a, b in _aligned(*((lines, other) if document.language == source else (other, lines))):
            if max(len(a), len(b)) <= min(_LONGEST_LINE, 2 * min(len(a), len(b)) + 10):
                yield TextPair(a, b, 1)


def _aligned(ours: list[str], theirs: list[str]) -> Iterator[tuple[str, str]]:
    if len(ours) == len(theirs):
        yield from zip(ours, theirs, strict=True)
        return
    # Translation leaves figures as they are, so they mark which lines belong together.
    figures = [[tuple(sorted(_FIGURES.findall(x))) for x in lines] for lines in (ours, theirs)]
    for a, b, size in SequenceMatcher(None, figures[0], figures[1]).get_matching_blocks():
        yield from zip(ours[a : a + size], theirs[b : b + size], strict=True)


def _by_concept(thesaurus: Thesaurus, language: str) -> dict[int, tuple[list[str], ...]]:
    texts: dict[int, tuple[list[str], ...]] = {}
    slots = {Role.PREFERRED: 0, Role.ALTERNATIVE: 1, Role.HIDDEN: 1, Role.NOTE: 2}
    for concept, role, text in thesaurus.texts(language):
        texts.setdefault(concept, ([], [], []))[slots[Role(role)]].append(text[:_LONGEST_LINE])
    return texts
