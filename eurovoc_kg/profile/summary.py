"""Summaries by extraction: a text's own sentences, in their order."""

from collections.abc import Sequence
from functools import lru_cache, partial

import numpy as np

from eurovoc_kg.base.document import Document
from eurovoc_kg.base.workers.tasks import run_here
from eurovoc_kg.indexing.model import Model
from eurovoc_kg.profile.bearing import TEXTS_KEPT, Sentences, bearing_by_meaning
from eurovoc_kg.profile.clues import clues_to
from eurovoc_kg.profile.keywords import Keyword
from eurovoc_kg.text.passages import Passage, Span, sentence_spans
from eurovoc_kg.text.stems import search_stemmer
from eurovoc_kg.text.words import WORD

_USUAL_LENGTH = 200
_SHORTEST_SENTENCE = 40
_LEAST_BEARING = 0.6
_LEAST_SHARE_OF_BEST = 0.3
# Of longer texts only the last is kept, to bound the memory.
_LONG_TEXT = 200_000
_short_texts, _long_text = lru_cache(TEXTS_KEPT)(Sentences), lru_cache(1)(Sentences)


def general_summary(document: Document, keywords: Sequence[Keyword], limit: int) -> list[Passage]:
    """The sentences that cover most keywords. A keyword counts less once it is covered."""
    text, stem = document.full_text, search_stemmer(document.language)
    weights = {stem(keyword.word): keyword.keyness for keyword in keywords}
    spans = sentence_spans(text)
    # The title is shown anyway, and an untitled text's first line stands in for it.
    heading = len(document.title) or text.find("\n")
    body = [x for x in spans if x[0] >= heading and x[1] - x[0] >= _SHORTEST_SENTENCE] or spans
    found = {x: sorted(weights.keys() & map(stem, WORD.findall(text, *x))) for x in body}

    def worth(span: Span) -> float:
        covered = sum(weights[key] for key in found[span])
        return covered / _length_penalty(span) / (1 + span[0] / len(text))

    chosen: list[Passage] = []
    while found and len(chosen) < limit:
        best = max(found, key=worth)
        marks = (x.span() for x in WORD.finditer(text, *best) if stem(x[0]) in weights)
        chosen.append(Passage.of(text, *best, marks))
        for key in found.pop(best):
            weights[key] /= 3
    return sorted(chosen, key=lambda passage: passage.start)


def subject_summary(document: Document, concept: int, model: Model, limit: int) -> list[Passage]:
    """The sentences that bear on a descriptor, with the words that show it marked."""
    text = document.full_text
    read = (_long_text if len(text) > _LONG_TEXT else _short_texts)(
        model.featurizer.space, document
    )
    spans, sentences = read.spans, read.texts
    bearing, marks = read.bearing(clues_to(model, concept))
    # A title names every subject, and acts repeat it, so it would open every summary.
    in_body = np.array([x not in document.title for x in sentences], dtype=bool)
    if model.meaning and np.sum(in_body & (bearing >= _LEAST_BEARING)) < limit:
        # On one BLAS thread: others would spin for ten times as long as these products take.
        bearing += run_here(partial(bearing_by_meaning, sentences, bearing, concept), model.meaning)
    bearing *= bearing >= _LEAST_BEARING
    bearing *= in_body if bearing[in_body].any() else 1
    scores = bearing / np.array(list(map(_length_penalty, spans)))
    floor = _LEAST_SHARE_OF_BEST * scores.max(initial=0)
    distinct: dict[str, int] = {}
    for n in np.argsort(-scores, kind="stable")[: np.sum((scores > 0) & (scores >= floor))]:
        distinct.setdefault(sentences[n], int(n))
    return [Passage.of(text, *spans[n], marks) for n in sorted(list(distinct.values())[:limit])]


def _length_penalty(span: Span) -> float:
    """A very long sentence has more of everything, and a fragment says nothing."""
    length = span[1] - span[0]
    return max(length / _USUAL_LENGTH, _SHORTEST_SENTENCE / length, 1) ** 0.6
