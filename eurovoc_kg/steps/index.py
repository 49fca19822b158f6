"""The `suggestions` layer: descriptors for every document, from a model that did not see it."""

import logging
from collections.abc import Iterator

import numpy as np
from pyoxigraph import Triple

from eurovoc_kg import matrices as m
from eurovoc_kg.graph.namespaces import DCT, EKG
from eurovoc_kg.graph.terms import below, describe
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
    model, concepts = inputs.model, inputs.concept_nodes
    scores = _unbiased_scores(inputs, model)
    selected = select(model, scores)
    doubted = m.scale_columns(
        inputs.concepts_by_document(DCT.subject, "subjects"),
        (model.parts.usage.frequencies >= _WELL_KNOWN) & (model.method == Method.ENSEMBLE),
    )
    doubted = m.scale_rows(doubted, np.diff(scores.indptr) > 0)
    doubted = m.with_values(
        doubted, m.values_at(scores, m.cell_rows(doubted), doubted.indices) < _DOUBTFUL
    )

    def about(row: int) -> Iterator[Triple]:
        document, chosen = inputs.document_nodes[row], dict(m.ranked_row(selected, row))
        for rank, (concept, score) in enumerate(m.ranked_row(scores, row), start=1):
            if rank <= DESCRIPTORS_RETURNED or concept in chosen:
                node = below(document, "suggestion", rank)
                yield Triple(document, EKG.suggestion, node)
                yield from describe(
                    node,
                    None,
                    (EKG.concept, concepts[concept]),
                    (EKG.score, score),
                    (EKG.selected, concept in chosen or None),
                )
        for concept, _ in m.ranked_row(doubted, row):
            yield Triple(document, EKG.doubtedSubject, concepts[concept])

    return Output(inputs.segments_by_batch(about))


def _unbiased_scores(inputs: Inputs, model: Model) -> Sparse:
    documents, space = inputs.documents, model.featurizer.space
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
        model.scores(features, inputs.thesaurus.live),
    ]
    rows = [row for row, _ in trained] + readable
    placing = m.from_cells(rows, np.arange(len(rows)), (len(documents), len(rows)))
    return placing @ m.stacked(blocks, len(inputs.thesaurus))


INDEX = Step("suggestions", _index, ("structure", "documents", "subjects", "model"))
