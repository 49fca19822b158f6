"""The `map` layer: each document's cluster and position."""

from collections.abc import Iterator

import numpy as np
from pyoxigraph import Triple

from eurovoc_kg import progress
from eurovoc_kg.base import matrices as m
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.base.matrices import Array, Sparse
from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.graph.document_subjects import document_subjects
from eurovoc_kg.graph.namespaces import EKG, RDFS
from eurovoc_kg.graph.state import State
from eurovoc_kg.graph.terms import describe
from eurovoc_kg.maps.data import Cluster, DocumentMap, Point
from eurovoc_kg.maps.layout import cluster_names, clusters_of, lay_out
from eurovoc_kg.similarity.vectors import concept_weights
from eurovoc_kg.steps.similarity import SIMILARITY, fitted, stored_collection
from eurovoc_kg.steps.step import Output, Step, segments_by_batch

_MENTIONED = 6


def _map(contents: Contents) -> Output:
    settings, thesaurus = contents.state.settings, contents.thesaurus
    languages = [entry.language for entry in contents.texts.entries()]
    with progress.task("Comparing the documents"):
        weights = _weights(contents)
        layout = lay_out(weights, languages, settings.seed)
    with progress.task("Finding clusters"):
        clusters = clusters_of(layout, settings.clusters, settings.seed)
    subjects = document_subjects(contents)
    # Without descriptors or a model, a document is about what it names most.
    mentioned = m.top_cells(concept_weights(weights, thesaurus), _MENTIONED)
    subjects = subjects + m.scale_rows(mentioned, np.diff(subjects.indptr) == 0)
    names = cluster_names(clusters, subjects, thesaurus.places)
    nodes = [contents.mint("cluster", number + 1) for number in range(len(names))]
    points = layout.points.round(4).tolist()

    def about(row: int) -> Iterator[Triple]:
        x, y = points[row]
        facts = ((EKG.cluster, nodes[clusters[row]]), (EKG.x, x), (EKG.y, y))
        return describe(contents.document_nodes[row], None, *facts)

    def about_clusters() -> Iterator[Triple]:
        for number, (node, concepts) in enumerate(zip(nodes, names, strict=True), start=1):
            named = ((EKG.namedBy, contents.concept_nodes[concept]) for concept in concepts)
            label = ", ".join(map(thesaurus.label, concepts))
            yield from describe(
                node, EKG.Cluster, (EKG.clusterNumber, number), (RDFS.label, label), *named
            )

    members = {
        "points": layout.points.round(4),
        "clusters": clusters,
        "names": [[thesaurus.iris[concept] for concept in concepts] for concepts in names],
    }
    segments = [contents.objects.put_triples(about_clusters()), *segments_by_batch(contents, about)]
    return Output(segments, {"map": contents.objects.put_archive(members)})


MAP = Step(
    "map",
    _map,
    ("structure", "documents", "subjects"),
    settings=("seed", "clusters"),
    optional=("suggestions",),
    on_request=True,
    command="map",
)


def _weights(contents: Contents) -> Sparse:
    """The documents' vectors: from the similarity layer if it is current, or else made anew."""
    is_stored = SIMILARITY.is_current(contents.state)
    return (stored_collection(contents) if is_stored else fitted(contents)[1]).vectors.weights


def is_drawn(state: State) -> bool:
    """Whether the map has the present documents. Its clusters' names may be out of date."""
    layer = state.layers.get(MAP.layer)
    if not layer or not layer.files or "documents" not in state.layers:
        return False
    return state.digests("structure", "documents").items() <= layer.recipe.inputs.items()


def in_cluster(contents: Contents, number: int) -> Array:
    """Which documents are in this cluster of the map."""
    if not is_drawn(contents.state):
        raise InputError("The map has not been drawn for these documents. Run `eurovoc-kg map`.")
    numbers = contents.objects.archive(MAP.stored(contents.state).files["map"])["clusters"] + 1
    if number not in numbers:
        raise InputError(f"The map's clusters are 1 to {numbers.max()}.")
    return numbers == number


def stored_map(contents: Contents, language: str) -> DocumentMap:
    """The map, with labels in `language`. It must be drawn for the present documents."""
    archive = contents.objects.archive(MAP.stored(contents.state).files["map"])
    thesaurus = contents.thesaurus
    points, numbers = archive["points"], archive["clusters"] + 1
    clusters = []
    for number, iris in enumerate(archive["names"], start=1):
        own = points[numbers == number]
        # A member, since the middle of a curved cluster may be empty.
        x, y = own[np.linalg.norm(own - np.median(own, axis=0), axis=1).argmin()].tolist()
        labels = {iri: thesaurus.label(thesaurus.numbers[iri], language) for iri in iris}
        clusters.append(Cluster(number, labels, len(own), x, y))
    rows = zip(
        contents.texts.entries(), contents.titles, points.tolist(), numbers.tolist(), strict=True
    )
    return DocumentMap(
        [Point(e.id, e.language, title, x, y, n) for e, title, (x, y), n in rows], clusters
    )
