"""SHACL validation, by pySHACL."""

from collections.abc import Iterator
from typing import NamedTuple

from rdflib import RDF, RDFS, SH, XSD, BNode, Graph

from eurovoc_kg.base.bundled_files import ONTOLOGIES
from eurovoc_kg.graph.namespaces import ONTOLOGY_FILES
from eurovoc_kg.validation.sampling import NodeSample


class Violation(NamedTuple):
    node: str
    path: str
    message: str
    alike: int
    """How many nodes have the same structure as this one, itself included."""

    def __str__(self) -> str:
        return self.message + (f" ({self.alike:,} nodes are like this)" if self.alike > 1 else "")


def ontology_graph() -> Graph:
    graph = Graph()
    for file in ONTOLOGY_FILES:
        graph.parse(file)
    return graph


def shapes_of(ontology: Graph) -> Graph:
    """The written shapes, and one for each property's range."""
    shapes = Graph()
    for file in sorted((ONTOLOGIES / "shapes").glob("*.ttl")):
        shapes.parse(file)
    for term, kind in ontology.subject_objects(RDFS.range):
        shape, constraint = BNode(), SH.datatype if str(kind).startswith(str(XSD)) else SH["class"]
        if kind == RDFS.Literal:  # No literal is an instance of a class.
            constraint, kind = SH.nodeKind, SH.Literal
        shapes.add((shape, RDF.type, SH.PropertyShape)).add((shape, SH.targetSubjectsOf, term))
        shapes.add((shape, SH.path, term)).add((shape, constraint, kind))
    return shapes


def enumerated_in(shapes: Graph) -> set[str]:
    """The properties whose allowed values a shape lists."""
    return {f"<{shapes.value(shape, SH.path)}>" for shape in shapes.subjects(SH["in"])}


def violations(sample: NodeSample, shapes: Graph) -> Iterator[Violation]:
    import pyshacl

    data = Graph().parse(data=sample.n_triples, format="nt")
    report = pyshacl.validate(data, shacl_graph=shapes)[1]
    for result, node in report.subject_objects(SH.focusNode):
        # The sample holds only some triples of the other nodes, so their violations are false.
        if str(node) in sample.alike:
            path, message = (report.value(result, x) for x in (SH.resultPath, SH.resultMessage))
            yield Violation(str(node), str(path or ""), str(message), sample.alike[str(node)])
