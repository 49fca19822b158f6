"""The `similarity` layer: each document's translations and nearest neighbours."""

from collections.abc import Iterator

from pyoxigraph import Triple

from eurovoc_kg.graph.namespaces import EKG
from eurovoc_kg.graph.terms import below, describe
from eurovoc_kg.similarity.edges import Edge, similarity_edges
from eurovoc_kg.steps.step import Inputs, Output, Step


def _relate(inputs: Inputs) -> Output:
    nodes = inputs.document_nodes
    works = [document.id for document in inputs.documents]
    edges: list[list[Edge]] = [[] for _ in works]
    for edge in similarity_edges(inputs.counted.counts, works, inputs.state.settings.neighbours):
        edges[edge.source].append(edge)

    def about(row: int) -> Iterator[Triple]:
        for number, edge in enumerate(edges[row], start=1):
            node = below(nodes[row], "similarity", number)
            yield Triple(nodes[row], EKG.similarity, node)
            yield from describe(
                node,
                None,
                (EKG.document, nodes[edge.target]),
                (EKG.score, edge.score),
                (EKG.translation, edge.translation or None),
            )

    return Output(inputs.segments_by_batch(about))


RELATE = Step("similarity", _relate, ("structure", "documents"), ("neighbours",))
