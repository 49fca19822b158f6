"""The `ontology` layer, so that queries and exports carry the meaning of our terms."""

from pyoxigraph import parse

from eurovoc_kg.graph.manifest import Recipe
from eurovoc_kg.graph.namespaces import ONTOLOGY_FILES
from eurovoc_kg.graph.state import Draft


def put_ontology(draft: Draft) -> None:
    triples = (quad.triple for file in ONTOLOGY_FILES for quad in parse(path=file))
    segments = [draft.objects.put_triples(triples)]
    if "ontology" not in draft.layers or draft.layers["ontology"].segments != segments:
        draft.put("ontology", Recipe(1), segments)
