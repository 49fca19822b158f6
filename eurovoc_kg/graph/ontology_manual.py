"""docs/ontology.md, written from the ontology's own source.

Run: python -m eurovoc_kg.graph.ontology_manual > docs/ontology.md
"""

from collections.abc import Iterator

from rdflib import OWL, RDF, RDFS, Graph, URIRef
from rdflib.term import Node

from eurovoc_kg.graph.namespaces import PREFIXES, abbreviated
from eurovoc_kg.graph.ontology import ontology

_OPENING = f"""# Ontology

`ekg:` is `{PREFIXES["ekg"]}`. The address is not registered yet, so it does not resolve.
The source is in `ontologies/`, and every workspace and export holds it as the layer `ontology`.
`python -m eurovoc_kg.graph.ontology_manual > docs/ontology.md` writes this page from it.
"""
_PROPERTIES = (OWL.ObjectProperty, OWL.DatatypeProperty, OWL.AnnotationProperty)
_SECTIONS = (
    ("Classes", (OWL.Class,), {"A kind of": RDFS.subClassOf, "Never also": OWL.disjointWith}),
    (
        "Properties",
        _PROPERTIES,
        {"Of": RDFS.domain, "Value": RDFS.range, "Implies": RDFS.subPropertyOf},
    ),
    ("Metrics", (URIRef(PREFIXES["dqv"] + "Metric"),), {"Name": RDFS.label}),
)


def manual() -> str:
    return _OPENING + "".join(f"{line}\n" for line in _lines(ontology()))


def _lines(graph: Graph) -> Iterator[str]:
    for title, kinds, columns in _SECTIONS:
        yield f"\n## {title}\n"
        yield f"| Term | Meaning | {' | '.join(columns)} |"
        yield "|---" * (len(columns) + 2) + "|"
        for term in sorted({x for kind in kinds for x in graph.subjects(RDF.type, kind)}, key=str):
            values = (sorted(map(_shown, graph.objects(term, x))) for x in columns.values())
            cells = [_shown(term), str(graph.value(term, RDFS.comment)), *map(", ".join, values)]
            yield f"| {' | '.join(cells)} |"


def _shown(term: Node) -> str:
    return f"`{abbreviated(str(term))}`"


if __name__ == "__main__":
    print(manual(), end="")
