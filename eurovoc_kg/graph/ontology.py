"""The ontology as an rdflib graph."""

from rdflib import Graph

from eurovoc_kg.graph.namespaces import ONTOLOGY_FILES


def ontology() -> Graph:
    graph = Graph()
    for file in ONTOLOGY_FILES:
        graph.parse(file)
    return graph
