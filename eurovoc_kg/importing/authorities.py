"""A document's links to the EU's own data."""

from pyoxigraph import NamedNode

from eurovoc_kg.base.document import Document
from eurovoc_kg.graph.namespaces import DCT, EKG
from eurovoc_kg.sources.identifiers import eli, language_iri


def authority_links(document: Document) -> list[tuple[NamedNode, NamedNode]]:
    links = (DCT.language, language_iri(document.language)), (EKG.eli, eli(document))
    return [(predicate, NamedNode(iri)) for predicate, iri in links if iri]
