"""The terms of Dublin Core, DCAT, ELI, schema.org and CDM that describe a document."""

import re
from functools import cache

UNKNOWN = "urn:eurovoc-kg:term:"
"""The namespace of JSON-LD keys whose context would have to be fetched."""
NAMESPACES = {
    "bibo": "http://purl.org/ontology/bibo/",
    "cdm": "http://publications.europa.eu/ontology/cdm#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "dcat": "http://www.w3.org/ns/dcat#",
    "dct": "http://purl.org/dc/terms/",
    "dcterms": "http://purl.org/dc/terms/",
    "eli": "http://data.europa.eu/eli/ontology#",
    "epvoc": "https://data.europarl.europa.eu/def/epvoc#",
    "ev": "http://eurovoc.europa.eu/",
    "foaf": "http://xmlns.com/foaf/0.1/",
    "jolux": "http://data.legilux.public.lu/resource/ontology/jolux#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "schema": "http://schema.org/",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
}
CLASSIFICATIONS = [NAMESPACES["dct"] + name for name in ("DDC", "UDC", "LCC", "NLM")]
"""The datatypes of subjects that are numbers, but no ids of the thesaurus."""
_SCHEMA = ("http://schema.org/", "https://schema.org/")
_OURS = "https://w3id.org/eurovoc-kg/ontology#"

# The properties of each field, the most telling first.
_FIELDS = {
    "title": "eli:title cdm:expression_title jolux:title dct:title dc:title schema:headline "
    "schema:name cdm:work_title",
    "text": "schema:articleBody schema:text bibo:content epvoc:expressionContent",
    "abstract": "dct:abstract schema:abstract bibo:abstract eli:description dct:description "
    "dc:description schema:description",
    "date": "eli:date_document cdm:work_date_document jolux:dateDocument schema:legislationDate "
    "dct:issued schema:datePublished eli:date_publication dct:date dc:date dct:created "
    "schema:dateCreated",
    "language": "eli:language cdm:expression_uses_language jolux:language dct:language "
    "dc:language schema:inLanguage",
    "subjects": "eli:is_about cdm:work_is_about_concept_eurovoc dct:subject dc:subject dcat:theme "
    "schema:about",
    "celex": "cdm:resource_legal_id_celex eli:id_local",
    "identifier": "schema:url schema:sameAs dct:identifier dc:identifier schema:identifier",
    "label": "skos:prefLabel rdfs:label rdf:value",
    "work": "eli:realizes cdm:expression_belongs_to_work schema:exampleOfWork "
    "schema:translationOfWork",
    "expression": "eli:is_realized_by cdm:work_has_expression jolux:isRealizedBy "
    "schema:workExample schema:workTranslation",
}
CONTENT = ("title", "text", "abstract")
TERMS = {
    field: [NAMESPACES[x.split(":")[0]] + x.split(":")[1] for x in names.split()]
    for field, names in _FIELDS.items()
}
for _iris in TERMS.values():
    _iris += [x.replace(*_SCHEMA) for x in _iris if x.startswith(_SCHEMA[0])]

_WORKS = """Dataset DatasetSeries DataService LegalResource Legislation CreativeWork Book Chapter
Thesis Report Review Manuscript Periodical PublicationIssue DigitalDocument TextDigitalDocument
BlogPosting SocialMediaPosting Article Work work resource_legal Text BibliographicResource"""
_OTHER_WORKS = """WebPage AboutPage ItemPage FAQPage Collection Course Guide HowTo Map Message Movie
Question Quotation ShortStory SoftwareSourceCode Statement VideoObject AudioObject PodcastEpisode
PresentationDigitalDocument LearningResource Thing"""
_NO_WORKS = """Catalog CatalogRecord Distribution Concept ConceptScheme Ontology Class Property
ObjectProperty DatatypeProperty LicenseDocument RightsStatement ProvenanceStatement Standard Agent
Person Organization Location Format Manifestation manifestation item Checksum Label NodeShape"""
# What these point to is a detail of a work, though it may have a title.
_DETAILS = """accessRights accrualPeriodicity applicableLegislation author conformsTo contactPoint
contributor creator distribution documentation encoding format homepage image isEmbodiedBy
landingPage license logo mainEntityOfPage mediaType page provenance publisher rights sample spatial
temporal theme themeTaxonomy type subject about isAbout versionNotes"""


def _name(iri: str) -> str:
    return re.split("[#/:]", iri)[-1]


def _plain(name: str) -> str:
    return name.replace("_", "").lower()


_RANKS = {iri: (field, rank) for field, iris in TERMS.items() for rank, iri in enumerate(iris)}
_BY_NAME = {_plain(_name(iri)): found for iri, found in reversed(_RANKS.items())}
# As the European Parliament's data and our own JSON spell them.
_BY_NAME |= {"titledcterms": ("title", 3), "documentdate": ("date", 0), "subjects": ("subjects", 0)}


@cache
def field_of(property: str) -> tuple[str, int] | None:
    """The field that a property gives, and its rank among that field's properties."""
    if property == f"{_OURS}language":
        return "language", 0
    # Under a context with @vocab, any key gets its namespace: so there is a schema:title.
    if property.startswith((UNKNOWN, *_SCHEMA)):
        return _BY_NAME.get(_plain(_name(property)))
    return _RANKS.get(property)


@cache
def is_detail(property: str) -> bool:
    """Whether the property leads to a work's licence, publisher, file or the like."""
    return _plain(_name(property)) in _plain(_DETAILS).split()


@cache
def role_of(kind: str) -> str:
    """What a class says of its members: "work", "concept", "other", or nothing.

    In an export of ours, documents are "stored" and all else is "ours".
    """
    name = _name(kind)
    if kind.startswith(_OURS):
        return "stored" if name == "Document" else "ours"
    if name == "Concept":
        return "concept"
    if name in _NO_WORKS.split() or kind.startswith("http://rdfs.org/ns/void#"):
        return "other"
    if name in _WORKS.split() or name.endswith("Article"):
        return "work"
    # schema.org gives a name to everything.
    return "other" if kind.startswith(_SCHEMA) and name not in _OTHER_WORKS.split() else ""
