"""OWL consistency, by HermiT through owlready2."""

import io

from rdflib import OWL, RDF, XSD, Graph, Literal, URIRef

# HermiT knows only the datatypes of OWL 2.
_UNKNOWN_DATATYPES = (XSD.date, XSD.gYear, XSD.gYearMonth)


def contradictions(ontology: Graph, n_triples: str) -> list[str]:
    """A message for each contradiction between the ontology and these statements."""
    import owlready2

    graph = _reasoned_about(ontology, Graph().parse(data=n_triples, format="nt"))
    world = owlready2.World()
    content = io.BytesIO(graph.serialize(format="nt", encoding="utf-8"))
    world.get_ontology("urn:eurovoc-kg:check#").load(fileobj=content, format="ntriples")
    try:
        owlready2.sync_reasoner_hermit(world, debug=0)
    except owlready2.OwlReadyInconsistentOntologyError:
        return ["The layers contradict the ontology: something is of two disjoint classes."]
    empty = sorted(kind.iri for kind in world.inconsistent_classes() if kind != owlready2.Nothing)
    return [f"Nothing can be of the class {iri}." for iri in empty]


def _reasoned_about(ontology: Graph, data: Graph) -> Graph:
    """The axioms, and the statements that use their terms."""
    graph = Graph()
    kinds = (OWL.ObjectProperty, OWL.DatatypeProperty)
    declared = {term for kind in kinds for term in ontology.subjects(RDF.type, kind)}
    for subject, predicate, value in ontology:
        if isinstance(value, URIRef) and value not in (OWL.Ontology, *_UNKNOWN_DATATYPES):
            graph.add((subject, predicate, value))
    for subject, predicate, value in data:
        is_known = not isinstance(value, Literal) or value.datatype not in _UNKNOWN_DATATYPES
        if is_known and (predicate in declared or predicate == RDF.type):
            graph.add((subject, predicate, value))
    return graph
