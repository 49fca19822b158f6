"""Summaries by extraction: a text's own sentences, in their order."""

from collections.abc import Iterator, Sequence
from math import log

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.document import Document
from eurovoc_kg.base.matrices import Array
from eurovoc_kg.indexing.model import Model
from eurovoc_kg.profile.keywords import Keyword
from eurovoc_kg.text.analysis import Chunk
from eurovoc_kg.text.passages import Passage, Span, sentence_spans
from eurovoc_kg.text.stems import search_stemmer
from eurovoc_kg.text.tokens import token_spans
from eurovoc_kg.text.words import WORD

_USUAL_LENGTH = 200
_SHORTEST_SENTENCE = 40
_ASSOCIATES = 40
_SURE_READING = 0.15
# What a label adds to a sentence. The best associate adds 1.
_OWN_LABEL, _NARROWER_LABEL, _RELATED_LABEL = 3.0, 2.0, 0.6
_LEAST_BEARING = 0.6
_LEAST_SHARE_OF_BEST = 0.3


def general_summary(document: Document, keywords: Sequence[Keyword], limit: int) -> list[Passage]:
    """The sentences that cover most keywords. A keyword counts less once it is covered."""
    text, stem = document.full_text, search_stemmer(document.language)
    weights = {stem(keyword.word): keyword.keyness for keyword in keywords}
    spans = sentence_spans(text)
    # The title is shown anyway, and an untitled text's first line stands in for it.
    heading = len(document.title) or text.find("\n")
    body = [x for x in spans if x[0] >= heading and x[1] - x[0] >= _SHORTEST_SENTENCE] or spans
    found = {
        span: [(stem(x[0]), x.span()) for x in WORD.finditer(text, *span) if stem(x[0]) in weights]
        for span in body
    }

    def worth(span: Span) -> float:
        covered = sum(weights[key] for key in sorted({key for key, _ in found[span]}))
        return covered / _length_penalty(span) / (1 + span[0] / len(text))

    chosen: dict[Span, list[tuple[str, Span]]] = {}
    while found and len(chosen) < limit:
        best = max(found, key=worth)
        chosen[best] = found.pop(best)
        for key in {key for key, _ in chosen[best]}:
            weights[key] /= 3
    return [Passage.of(text, *span, (x for _, x in chosen[span])) for span in sorted(chosen)]


def subject_summary(document: Document, concept: int, model: Model, limit: int) -> list[Passage]:
    """The sentences that bear on a descriptor, with its labels and associates marked."""
    text, spans = document.full_text, sentence_spans(document.full_text)
    starts = [start for start, _ in spans]
    weights: dict[int, dict[object, float]] = {}
    marks: list[Span] = []
    for key, weight, span in _evidence(document, concept, model):
        sentence = weights.setdefault(int(np.searchsorted(starts, span[0], side="right")) - 1, {})
        sentence[key] = max(weight, sentence.get(key, 0))
        marks.append(span)
    bearing = {n: sum(found.values()) for n, found in weights.items()}
    scores = {
        n: value / _length_penalty(spans[n])
        for n, value in bearing.items()
        if value >= _LEAST_BEARING
    }
    # A title names every subject, and acts repeat it, so it would open every summary.
    beyond_title = {n: x for n, x in scores.items() if text[slice(*spans[n])] not in document.title}
    scores = beyond_title or scores
    floor = _LEAST_SHARE_OF_BEST * max(scores.values(), default=0)
    distinct: dict[str, int] = {}
    for n in sorted(scores, key=lambda n: (-scores[n], n)):
        if scores[n] >= floor:
            distinct.setdefault(text[slice(*spans[n])], n)
    return [Passage.of(text, *spans[n], marks) for n in sorted(list(distinct.values())[:limit])]


def _length_penalty(span: Span) -> float:
    """A very long sentence has more of everything, and a fragment says nothing."""
    length = span[1] - span[0]
    return max(length / _USUAL_LENGTH, _SHORTEST_SENTENCE / length, 1) ** 0.6


def _evidence(
    document: Document, concept: int, model: Model
) -> Iterator[tuple[object, float, Span]]:
    space, thesaurus = model.featurizer.space, model.thesaurus
    chunk, offsets = Chunk.of([document]), token_spans(document.full_text)
    matches = space.matcher(document.language).find(chunk.tokens)
    kin = _NARROWER_LABEL * thesaurus.subtrees([concept])
    kin[thesaurus.linked("related", concept)] = _RELATED_LABEL
    kin[[concept, *thesaurus.linked("successors", concept)]] = _OWN_LABEL
    for first, length, named in zip(*(x.tolist() for x in matches[:3]), strict=True):
        if kin[named]:
            yield ("label", named), kin[named], (offsets[first][0], offsets[first + length - 1][1])
    associates = _associates(concept, model)
    mentions = space.mentions(chunk, matches)
    wanted = (associates[mentions.terms] > 0) & (mentions.weights >= _SURE_READING)
    uses = np.bincount(mentions.terms[wanted])
    for first, last, term, _ in zip(*(x[wanted].tolist() for x in mentions), strict=True):
        # A word that is all over the text does not tell its sentences apart.
        weight = associates[term] / (1 + log(uses[term]) / 4)
        yield term, weight, (offsets[first][0], offsets[last][1])


def _associates(concept: int, model: Model) -> Array:
    """A weight for each term: the descriptor's best associates, and the words of its label."""
    space = model.featurizer.space
    learnt = m.sums(m.top_cells(model.associates(concept), _ASSOCIATES), axis=0)
    weights = np.zeros(len(space))
    weights[: len(learnt)] = learnt / max(learnt.max(initial=0), 1e-12)
    words = [term for term in space.label_terms[0][concept].indices if " " not in space.terms[term]]
    rarity = model.featurizer.idf[0][words]
    weights[words] = np.maximum(weights[words], rarity / max(rarity.sum(), 1e-12) * 1.4)
    return weights
