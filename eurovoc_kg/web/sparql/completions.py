"""What the SPARQL editor offers while a query is typed."""

import re
from collections import Counter
from functools import cache
from typing import Any

from pyoxigraph import parse

from eurovoc_kg.graph.namespaces import ONTOLOGY_FILES, PREFIXES, RDFS, WRITTEN_PREFIXES
from eurovoc_kg.graph.queries import named_queries
from eurovoc_kg.graph.syntax import KEYWORDS


@cache
def completions() -> dict[str, Any]:
    """Keywords, prefixes and terms. A term is its IRI, its meaning, and its uses in queries."""
    from rdflib import namespace as n

    standard = (n.DC, n.DCAT, n.DCTERMS, n.OWL, n.PROV, n.RDF, n.RDFS, n.SKOS, n.VOID, n.XSD)
    meanings = {str(term): "" for vocabulary in standard for term in dir(vocabulary)}
    for quad in (quad for file in ONTOLOGY_FILES for quad in parse(path=file)):
        if quad.predicate == RDFS.comment:
            meanings[str(quad.subject).strip("<>")] = getattr(quad.object, "value", "")
    written = re.findall(
        r"\b(\w+):([A-Za-z]\w*)", " ".join(x.text for x in named_queries().values())
    )
    uses = Counter(PREFIXES[prefix] + name for prefix, name in written if prefix in PREFIXES)
    return {
        "keywords": KEYWORDS,
        "prefixes": PREFIXES,
        "offered": list(WRITTEN_PREFIXES),
        "terms": [(iri, meanings.get(iri, ""), uses[iri]) for iri in sorted({*meanings, *uses})],
    }
