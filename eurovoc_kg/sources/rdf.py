"""RDF files in every common syntax."""

from collections.abc import Iterator
from copy import deepcopy
from pathlib import Path
from typing import IO

from lxml import etree
from pyoxigraph import RdfFormat, Triple, parse

from eurovoc_kg.decoding import check_decoded, decoded_chunks
from eurovoc_kg.errors import InputError
from eurovoc_kg.sources.files import File, LeftOut, files_in

_FORMATS = {
    ".json": RdfFormat.JSON_LD,
    ".jsonld": RdfFormat.JSON_LD,
    ".n3": RdfFormat.TURTLE,
    ".nq": RdfFormat.N_QUADS,
    ".nt": RdfFormat.N_TRIPLES,
    ".owl": RdfFormat.RDF_XML,
    ".rdf": RdfFormat.RDF_XML,
    ".skos": RdfFormat.RDF_XML,
    ".trig": RdfFormat.TRIG,
    ".ttl": RdfFormat.TURTLE,
    ".xml": RdfFormat.RDF_XML,
}
_RDF_ROOT = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}RDF"
_RESOURCES_AT_ONCE = 1000


def read_rdf(path: Path, base_iri: str) -> Iterator[list[Triple]]:
    """The triples of each RDF file behind `path`, whatever graph they are in.

    A vocabulary with a part missing is a wrong vocabulary, so any fault refuses all of it.
    """
    sizes = []
    for file in files_in(path):
        if isinstance(file, LeftOut):
            raise InputError(f"Cannot load {file}.")
        if file.suffix in _FORMATS:
            try:
                triples = list(_triples(file, base_iri))
            except InputError as error:
                raise InputError(f"Cannot load {file.location}: {error}.") from error
            sizes.append(len(triples))
            yield triples
    if not sizes:
        raise InputError(
            f"{path} is not an RDF file and holds none. Expected {', '.join(_FORMATS)}, "
            "which may be zipped or gzipped."
        )
    if not any(sizes):
        raise InputError(f"{path} is empty: it holds no triples.")


def _triples(file: File, base_iri: str) -> Iterator[Triple]:
    syntax = _FORMATS[file.suffix]
    try:
        with file.open() as stream:
            for part in _xml_parts(stream) if syntax == RdfFormat.RDF_XML else [_text(stream)]:
                yield from (quad.triple for quad in parse(part, syntax, base_iri=base_iri))
    except SyntaxError as error:
        reason = str(error.msg).rstrip(".")
        raise InputError(f"it is empty, truncated or not {syntax.name} ({reason})") from error


def _text(stream: IO[bytes]) -> str:
    return check_decoded("".join(decoded_chunks(stream)))


def _xml_parts(stream: IO[bytes]) -> Iterator[str]:
    """The file as several small, complete RDF/XML documents.

    Oxigraph's parser takes UTF-8 only and accepts a file that stops between two elements;
    lxml reads any declared encoding and notices.
    """
    part: etree._Element | None = None
    events = etree.iterparse(stream, resolve_entities="internal", remove_comments=True)
    for _, element in events:
        root = element.getparent()
        if root is None:
            whole = part if element.tag == _RDF_ROOT else element
            if whole is not None:
                yield etree.tostring(whole, encoding="unicode")
        elif root.tag == _RDF_ROOT and root.getparent() is None:
            if part is None:
                part = etree.Element(root.tag, dict(root.attrib), root.nsmap)
            part.append(deepcopy(element))
            element.clear()
            if len(part) == _RESOURCES_AT_ONCE:
                yield etree.tostring(part, encoding="unicode")
                part = None
