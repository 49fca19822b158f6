"""The `ontology` layer, so that queries and exports carry the meaning of our terms."""

from pyoxigraph import parse

from eurovoc_kg.graph.contents import Contents
from eurovoc_kg.graph.manifest import digest_of
from eurovoc_kg.graph.namespaces import ONTOLOGY_FILES
from eurovoc_kg.steps.step import Output, Step


def _ontology(contents: Contents) -> Output:
    triples = (quad.triple for file in ONTOLOGY_FILES for quad in parse(path=file))
    return Output([contents.objects.put_triples(triples)])


_CHECKSUM = digest_of([file.read_text("utf-8") for file in ONTOLOGY_FILES])
ONTOLOGY = Step(
    "ontology", _ontology, (), constants=lambda: {"checksum": _CHECKSUM}, every_write=True
)
