"""The `suggestions` layer: descriptors for every document, from a model that did not see it."""

import logging
from collections.abc import Iterator
from functools import partial

import numpy as np
from pyoxigraph import Triple

from eurovoc_kg import matrices as m
from eurovoc_kg.document import Document
from eurovoc_kg.graph.namespaces import EKG
from eurovoc_kg.graph.terms import below, owned
from eurovoc_kg.graph.texts import Batch
from eurovoc_kg.indexing.associates import DESCRIPTORS_RETURNED
from eurovoc_kg.indexing.model import Model
from eurovoc_kg.indexing.selection import select
from eurovoc_kg.matrices import Sparse
from eurovoc_kg.settings import Method
from eurovoc_kg.steps.step import Inputs, Output, Step
from eurovoc_kg.text.analysis import Analysis
from eurovoc_kg.wording import counted

logger = logging.getLogger(__name__)

# An assigned descriptor is doubted below this score, if the model knows it well enough to judge.
_DOUBTFUL = 0.05
_WELL_KNOWN = 20


def _index(inputs: Inputs) -> Output:
    return inputs.batchwise(INDEX, ["structure", "model"], partial(_suggestions, inputs))


def _suggestions(inputs: Inputs, batch: Batch) -> Iterator[Triple]:
    model, concepts = inputs.model, inputs.concept_nodes
    scores = _unbiased_scores(model, list(inputs.texts.read(batch)))
    selected, doubted = select(model, scores), _doubted(model, scores, inputs.subjects_of(batch))
    for row, entry in enumerate(batch.entries):
        document, chosen = inputs.mint.document(entry.key), dict(m.ranked_row(selected, row))
        for rank, (concept, score) in enumerate(m.ranked_row(scores, row), start=1):
            if rank <= DESCRIPTORS_RETURNED or concept in chosen:
                node = below(document, "suggestion", rank)
                yield from owned(
                    document,
                    EKG.suggestion,
                    node,
                    (EKG.concept, concepts[concept]),
                    (EKG.score, score),
                    (EKG.selected, concept in chosen or None),
                )
        for concept, _ in m.ranked_row(doubted, row):
            yield Triple(document, EKG.doubtedSubject, concepts[concept])


def _doubted(model: Model, scores: Sparse, subjects: Sparse) -> Sparse:
    known = (model.parts.usage.frequencies >= _WELL_KNOWN) & (model.method == Method.ENSEMBLE)
    judged = m.scale_rows(m.scale_columns(subjects, known), np.diff(scores.indptr) > 0)
    return m.with_values(
        judged, m.values_at(scores, m.cell_rows(judged), judged.indices) < _DOUBTFUL
    )


def _unbiased_scores(model: Model, documents: list[Document]) -> Sparse:
    space, thesaurus = model.featurizer.space, model.thesaurus
    known = [model.training.row_of(document) for document in documents]
    trained = [(row, source) for row, source in enumerate(known) if source is not None]
    new = [row for row, source in enumerate(known) if source is None]
    unreadable = {
        documents[row].language for row in new if not space.can_read(documents[row].language)
    }
    readable = [row for row in new if documents[row].language not in unreadable]
    if unreadable:
        logger.warning(
            "No suggestions for %s: the thesaurus has no labels in %s.",
            counted(len(new) - len(readable), "document"),
            ", ".join(sorted(unreadable)),
        )
    features = model.featurizer.features(Analysis.of([documents[row] for row in readable]))
    blocks = [
        model.training.held_out[[source for _, source in trained]],
        model.scores(features, thesaurus.live),
    ]
    rows = [row for row, _ in trained] + readable
    placing = m.from_cells(rows, np.arange(len(rows)), (len(documents), len(rows)))
    return placing @ m.stacked(blocks, len(thesaurus))


INDEX = Step("suggestions", _index, ("structure", "documents", "subjects", "model"))
