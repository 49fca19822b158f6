"""The vocabularies we write. They are closed, so that a misspelt term fails at once."""

from collections.abc import Iterable

from pyoxigraph import NamedNode, parse

from eurovoc_kg.base.bundled_files import ONTOLOGIES

PREFIXES = {
    "cdm": "http://publications.europa.eu/ontology/cdm#",
    "celex": "http://publications.europa.eu/resource/celex/",
    "dc": "http://purl.org/dc/elements/1.1/",
    "dcat": "http://www.w3.org/ns/dcat#",
    "dct": "http://purl.org/dc/terms/",
    "dcterms": "http://purl.org/dc/terms/",
    "dqv": "http://www.w3.org/ns/dqv#",
    "ekg": "https://w3id.org/eurovoc-kg/ontology#",
    "eli": "http://data.europa.eu/eli/ontology#",
    "euvoc": "http://publications.europa.eu/ontology/euvoc#",
    "ev": "http://eurovoc.europa.eu/",
    "evs": "http://eurovoc.europa.eu/schema#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "prov": "http://www.w3.org/ns/prov#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "semapv": "https://w3id.org/semapv/vocab/",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "skosxl": "http://www.w3.org/2008/05/skos-xl#",
    "sssom": "https://w3id.org/sssom/",
    "void": "http://rdfs.org/ns/void#",
    "wd": "http://www.wikidata.org/entity/",
    "wdt": "http://www.wikidata.org/prop/direct/",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
}
WRITTEN_PREFIXES = {prefix: iri for prefix, iri in PREFIXES.items() if prefix != "dcterms"}
ONTOLOGY_FILES = sorted(ONTOLOGIES.glob("*.ttl"))


class Namespace:
    def __init__(self, prefix: str, names: Iterable[str]) -> None:
        self._prefix = prefix
        vars(self).update({name: NamedNode(PREFIXES[prefix] + name) for name in names})

    def __getattr__(self, name: str) -> NamedNode:
        raise AttributeError(f"{self._prefix}:{name} is not declared. Ours are in ontologies/.")


def expanded(name: str) -> str:
    """The IRI of a name such as skos:broader."""
    prefix, _, rest = name.partition(":")
    return PREFIXES[prefix] + rest


def abbreviated(iri: str) -> str:
    """The IRI as prefix:name if its namespace is known, or else unchanged."""
    for prefix, start in WRITTEN_PREFIXES.items():
        if iri.startswith(start):
            return f"{prefix}:{iri.removeprefix(start)}"
    return iri


def _ontology_terms() -> set[str]:
    subjects = {str(quad.subject)[1:-1] for file in ONTOLOGY_FILES for quad in parse(path=file)}
    return {iri.removeprefix(PREFIXES["ekg"]) for iri in subjects if PREFIXES["ekg"] in iri}


EKG = Namespace("ekg", _ontology_terms())
DCT = Namespace(
    "dct",
    [
        *("LicenseDocument", "creator", "date", "description", "identifier", "isReplacedBy"),
        *("language", "license", "subject", "title"),
    ],
)
DQV = Namespace("dqv", ["QualityMeasurement", "computedOn", "isMeasurementOf", "value"])
ELI = Namespace("eli", ["realizes"])
PROV = Namespace("prov", ["generatedAtTime", "used", "wasDerivedFrom", "wasGeneratedBy"])
RDF = Namespace("rdf", ["type"])
RDFS = Namespace("rdfs", ["comment", "label"])
SSSOM = Namespace("sssom", ["mapping_justification"])
XSD = Namespace("xsd", ["date", "dateTime", "decimal", "gYear", "gYearMonth"])
