"""How much a text is about a subject: by the indexer's descriptors, and by labels in the text."""

from collections.abc import Iterable

import numpy as np

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.document import Document
from eurovoc_kg.indexing.indexer import Indexer
from eurovoc_kg.indexing.reading import read
from eurovoc_kg.text.analysis import Chunk
from eurovoc_kg.text.relevance import TITLE_WEIGHT, Relevance, score_of_mentions
from eurovoc_kg.text.tokens import token_count

# Every text gets many weak suggestions, which would add up under a broad subject.
_LEAST_SUGGESTION = 0.1
_RELATED_WEIGHT = 0.5
_INDEXERS_SHARE = 2 / 3
# One label in an article of the usual length stays below this, unless the indexer agrees.
_LEAST_RELEVANCE = 0.1


def subject_relevance(document: Document, roots: Iterable[int], indexer: Indexer) -> Relevance:
    """The relevance to these concepts and all below them. Its terms are descriptors' labels."""
    model, thesaurus = indexer.model, indexer.model.thesaurus
    if indexer.objection(document):
        return Relevance(0.0, [])
    wanted = thesaurus.subtrees(x for root in roots for x in (root, *thesaurus.in_use(root)))
    scores = model.scores(model.featurizer.features([document]), thesaurus.live)
    suggested = {x: p for x, p in m.ranked_row(scores, 0) if wanted[x] and p >= _LEAST_SUGGESTION}
    matches = read(model.featurizer.space, Chunk.of([document])).matches
    weights = matches.whole * np.where(
        matches.positions < token_count(document.title), TITLE_WEIGHT, 1
    )
    counts = np.bincount(matches.concepts, weights, len(thesaurus))
    named = [x for x in np.argsort(-counts, kind="stable").tolist() if counts[x] and wanted[x]]
    # A herbicide is no part of ENVIRONMENT, but related to it. That supports other evidence.
    is_related = ~wanted & (thesaurus.links("related") @ wanted.astype(np.float32) > 0)
    support = _RELATED_WEIGHT * counts[is_related].sum() * bool(named or suggested)
    any_applies = 1 - float(np.prod([1 - min(p, 1) for p in suggested.values()]))
    by_labels = score_of_mentions(counts[wanted].sum() + support, document)
    score = _INDEXERS_SHARE * any_applies + (1 - _INDEXERS_SHARE) * by_labels
    if score < _LEAST_RELEVANCE:
        return Relevance(0.0, [])
    concepts = dict.fromkeys([*suggested, *named])
    return Relevance(score, [thesaurus.label(x, document.language) for x in concepts])
