"""The European Legislation Identifier's metadata, as Turtle."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import IO

from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, serialize

from eurovoc_kg.base.dicts import grouped
from eurovoc_kg.catalogue.entries import CatalogueEntry
from eurovoc_kg.graph.namespaces import EKG, PREFIXES, XSD, Namespace
from eurovoc_kg.graph.terms import Minter, below, describe, path_segment
from eurovoc_kg.sources.identifiers import eli, language_iri
from eurovoc_kg.sources.reading import PROGRAM, is_address

FIRST_LINE = f"# ELI metadata, written by {PROGRAM}.\n".encode()
_ELI = Namespace(
    "eli",
    [
        *("LegalExpression", "LegalResource", "date_document", "id_local", "is_about"),
        *("is_realized_by", "language", "realizes", "title"),
    ],
)


def write_eli(output: IO[bytes], entries: Sequence[CatalogueEntry], mint: Minter) -> None:
    works = grouped((entry.document.id, entry) for entry in entries).values()
    triples = (triple for versions in works for triple in _triples(versions, mint))
    output.write(FIRST_LINE)
    prefixes = {name: PREFIXES[name] for name in ("ekg", "eli", "ev", "xsd")}
    serialize(triples, output, RdfFormat.TURTLE, prefixes=prefixes)


def _triples(versions: list[CatalogueEntry], mint: Minter) -> Iterator[Triple]:
    work = _work(versions, mint)
    subjects = dict.fromkeys(iri for entry in versions for iri in entry.subjects)
    # ELI's dates are whole days.
    day = next((x.document.date for x in versions if len(x.document.date) == 10), "")
    yield from describe(
        work,
        _ELI.LegalResource,
        (_ELI.id_local, versions[0].document.id),
        (_ELI.date_document, day and Literal(day, datatype=XSD.date)),
        *((_ELI.is_about, NamedNode(iri)) for iri in subjects),
        *((_ELI.is_realized_by, mint.document(entry.document.key)) for entry in versions),
    )
    for entry in versions:
        document, node = entry.document, mint.document(entry.document.key)
        language = language_iri(document.language)
        yield from describe(
            node,
            _ELI.LegalExpression,
            (_ELI.realizes, work),
            (_ELI.language, language and NamedNode(language)),
            (_ELI.title, document.title and Literal(document.title, language=document.language)),
        )
        # Never eli:is_about, which readers take for an indexer's decision.
        for rank, heading in enumerate(entry.headings, start=1):
            if heading.score is not None:
                facts = (EKG.concept, NamedNode(heading.iri)), (EKG.score, heading.score)
                yield Triple(node, EKG.suggestion, suggestion := below(node, "suggestion", rank))
                yield from describe(suggestion, None, *facts)


def _work(versions: list[CatalogueEntry], mint: Minter) -> NamedNode:
    """The source's IRI, the act's ELI or Cellar IRI, the address, or else an IRI of our own."""
    document = versions[0].document
    if own := next(filter(None, (entry.document.work for entry in versions)), None):
        return NamedNode(own)
    if known := next(filter(None, (eli(entry.document) for entry in versions)), None):
        return NamedNode(known)
    if document.is_celex:
        return NamedNode(PREFIXES["celex"] + path_segment(document.id))
    with suppress(ValueError):
        if is_address(document.id):
            return NamedNode(document.id)
    return mint("work", document.id)
