"""The `suggestions` layer: descriptors for every document, from a model that did not see it."""

from collections.abc import Iterator

from pyoxigraph import Triple

from eurovoc_kg import matrices as m
from eurovoc_kg.graph.namespaces import EKG
from eurovoc_kg.graph.terms import below, describe
from eurovoc_kg.indexing.associates import DESCRIPTORS_RETURNED
from eurovoc_kg.steps.step import Inputs, Output, Step
from eurovoc_kg.steps.train import stored_model


def _index(inputs: Inputs) -> Output:
    model, thesaurus = stored_model(inputs), inputs.thesaurus
    scores = model.scores(inputs.analysis)
    trained = {work: row for row, work in enumerate(model.works)}

    def about(row: int) -> Iterator[Triple]:
        work, document = inputs.documents[row].id, inputs.document_nodes[row]
        source = (model.held_out, trained[work]) if work in trained else (scores, row)
        found = [(thesaurus.numbers.get(model.iris[c]), s) for c, s in m.ranked_row(*source)]
        live = [(c, score) for c, score in found if c is not None and thesaurus.live[c]]
        for rank, (concept, score) in enumerate(live[:DESCRIPTORS_RETURNED], start=1):
            node = below(document, "suggestion", rank)
            yield Triple(document, EKG.suggestion, node)
            yield from describe(
                node, None, (EKG.concept, inputs.concept_nodes[concept]), (EKG.score, score)
            )

    return Output(inputs.segments_by_batch(about))


INDEX = Step("suggestions", _index, ("structure", "documents", "model"))
