"""The `map` layer: each document's cluster and position."""

from collections.abc import Iterator, Sequence

import numpy as np
from pyoxigraph import Triple

from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.matrices import Sparse
from eurovoc_kg.graph.namespaces import EKG, RDFS
from eurovoc_kg.graph.state import State
from eurovoc_kg.graph.terms import describe
from eurovoc_kg.maps.data import Cluster, DocumentMap, Point
from eurovoc_kg.maps.layout import cluster_names, clusters_of, lay_out
from eurovoc_kg.similarity.vectors import concept_weights
from eurovoc_kg.steps.search import document_subjects
from eurovoc_kg.steps.similarity import RELATE, StoredSimilarity, fitted
from eurovoc_kg.steps.step import Contents, Output, Step

_MENTIONED = 6


def _map(inputs: Contents) -> Output:
    settings, thesaurus = inputs.state.settings, inputs.thesaurus
    weights = _weights(inputs)
    layout = lay_out(weights, [entry.language for entry in inputs.texts.entries()], settings.seed)
    clusters = clusters_of(layout, settings.clusters, settings.seed)
    subjects = document_subjects(inputs)
    # Without descriptors or a model, a document is about what it names most.
    mentioned = m.top_cells(concept_weights(weights, thesaurus), _MENTIONED)
    subjects = subjects + m.scale_rows(mentioned, np.diff(subjects.indptr) == 0)
    names = cluster_names(clusters, subjects, thesaurus.places)
    nodes = [inputs.mint("cluster", number + 1) for number in range(len(names))]
    points = layout.points.round(4).tolist()

    def about(row: int) -> Iterator[Triple]:
        x, y = points[row]
        facts = ((EKG.cluster, nodes[clusters[row]]), (EKG.x, x), (EKG.y, y))
        return describe(inputs.document_nodes[row], None, *facts)

    def about_clusters() -> Iterator[Triple]:
        for number, (node, concepts) in enumerate(zip(nodes, names, strict=True), start=1):
            named = ((EKG.namedBy, inputs.concept_nodes[concept]) for concept in concepts)
            label = ", ".join(map(thesaurus.label, concepts))
            yield from describe(
                node, EKG.Cluster, (EKG.clusterNumber, number), (RDFS.label, label), *named
            )

    members = {
        "points": layout.points.round(4),
        "clusters": clusters,
        "names": [[thesaurus.iris[concept] for concept in concepts] for concepts in names],
    }
    segments = [inputs.objects.put_triples(about_clusters()), *inputs.segments_by_batch(about)]
    return Output(segments, {"map": inputs.objects.put_archive(members)})


MAP = Step(
    "map",
    _map,
    ("structure", "documents", "subjects"),
    ("seed", "clusters"),
    optional=("suggestions",),
)


def is_map_current(state: State) -> bool:
    return MAP.layer in state.layers and state.layers[MAP.layer].recipe == MAP.recipe(state)


def _weights(inputs: Contents) -> Sparse:
    """The similarity layer's vectors if they are current: making them again gives the same."""
    held = inputs.state.layers.get("similarity")
    is_current = held and held.recipe == RELATE.recipe(inputs.state)
    collection = StoredSimilarity(inputs).collection if is_current else fitted(inputs)[1]
    return collection.vectors.weights


def stored_map(inputs: Contents, titles: Sequence[str], language: str) -> DocumentMap:
    """The layer must be current."""
    archive, thesaurus = (
        inputs.objects.archive(inputs.state.layers["map"].files["map"]),
        inputs.thesaurus,
    )
    points, numbers = archive["points"], archive["clusters"] + 1
    clusters = []
    for number, iris in enumerate(archive["names"], start=1):
        own = points[numbers == number]
        # A member, since the middle of a curved cluster may be empty.
        x, y = own[np.linalg.norm(own - np.median(own, axis=0), axis=1).argmin()].tolist()
        labels = {iri: thesaurus.label(thesaurus.numbers[iri], language) for iri in iris}
        clusters.append(Cluster(number, labels, len(own), x, y))
    rows = zip(inputs.texts.entries(), titles, points.tolist(), numbers.tolist(), strict=True)
    return DocumentMap(
        [Point(e.id, e.language, title, x, y, n) for e, title, (x, y), n in rows], clusters
    )
