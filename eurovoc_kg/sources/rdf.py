"""RDF files in every common syntax, and Annif's vocabulary tables as SKOS."""

import secrets
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, TypeVar

from lxml import etree
from pyoxigraph import Literal, NamedNode, Quad, RdfFormat, Triple, parse, serialize

from eurovoc_kg.base.decoding import ENCODING_HINT, check_decoded, decoded_chunks
from eurovoc_kg.base.errors import InputError
from eurovoc_kg.sources.files import File, readable_files_in
from eurovoc_kg.sources.vocabulary_tables import TABLES, table_triples

SYNTAXES = {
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
_LINES = RdfFormat.N_TRIPLES
_RDF_ROOT = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}RDF"
_LANG_STRING = NamedNode("http://www.w3.org/1999/02/22-rdf-syntax-ns#langString")
_BYTES_AT_ONCE = 1 << 17

Item = TypeVar("Item")
_Part = Iterable[Quad] | Iterable[Triple]


def read_rdf(path: Path, base_iri: str) -> Iterator[list[Triple]]:
    """The triples of each RDF file behind `path`, whatever graph they are in.

    A vocabulary with a part missing is a wrong vocabulary, so any fault refuses all of it.
    """
    return map(list, _files(path, base_iri, _triples))


def read_n_triples(path: Path, base_iri: str) -> Iterator[Iterator[bytes]]:
    """As `read_rdf`, in blocks of N-Triples. One file must be read before the next is asked for."""
    return _files(path, base_iri, _n_triples)


def _triples(part: _Part) -> Iterator[Triple]:
    return (x.triple if isinstance(x, Quad) else x for x in part)


def _n_triples(part: _Part) -> Iterator[bytes]:
    return filter(None, [serialize(part, format=_LINES)])


def _files(
    path: Path, base_iri: str, convert: Callable[[_Part], Iterator[Item]]
) -> Iterator[Iterator[Item]]:
    are_filled = []
    # Tables that lie beside RDF files are no part of the vocabulary.
    for suffixes in (SYNTAXES, TABLES):
        for file in readable_files_in(path):
            if file.suffix in suffixes:
                first = list(islice(items := _read(file, base_iri, convert), 1))
                are_filled.append(bool(first))
                yield chain(first, items)
        if are_filled:
            break
    else:
        raise InputError(
            f"{path} is not an RDF file and holds none. Expected {', '.join(SYNTAXES)}, or "
            f"Annif's vocabulary as {' or '.join(TABLES)}. They may be zipped or gzipped."
        )
    if not any(are_filled):
        raise InputError(f"{path} is empty: it holds no triples.")


def _read(file: File, base_iri: str, convert: Callable[[_Part], Iterator[Item]]) -> Iterator[Item]:
    try:
        if file.suffix in TABLES:
            yield from convert(table_triples(file))
        else:
            yield from _converted(file, convert, base_iri)
    except InputError as error:
        reason = str(error).partition(ENCODING_HINT)[0]  # Only documents take an --encoding.
        raise InputError(f"Cannot load {file.location}: {reason}.") from error


def file_triples(
    file: File, base_iri: str, encoding: str = "utf-8", lenient: bool = False
) -> Iterator[Triple]:
    """With `lenient`, malformed IRIs and language tags pass, and the caller must check them."""
    return _converted(file, _triples, base_iri, encoding, lenient)


def _converted(
    file: File,
    convert: Callable[[_Part], Iterator[Item]],
    base_iri: str,
    encoding: str = "utf-8",
    lenient: bool = False,
) -> Iterator[Item]:
    syntax = SYNTAXES[file.suffix]
    try:
        with file.open() as stream:
            if syntax == RdfFormat.RDF_XML:
                for part in _xml_parts(stream):
                    yield from convert(_parsed(part, syntax, base_iri, lenient))
            else:
                text = check_decoded("".join(decoded_chunks(stream, encoding)))
                yield from convert(_parsed(text.encode(), syntax, base_iri, lenient))
    except MemoryError as error:  # Oxigraph's word for a full buffer.
        raise InputError("it has a value that is longer than the limit of 16 MB") from error
    except SyntaxError as error:
        reason = str(error.msg).rstrip(".")
        raise InputError(f"it is empty, truncated or not {syntax.name} ({reason})") from error


def _parsed(text: bytes, syntax: RdfFormat, base_iri: str, lenient: bool) -> _Part:
    """Without graphs. A text that is typed rdf:langString but has no tag is read as a plain one."""
    if lenient or b"langString" not in text:
        quads = parse(text, syntax, base_iri=base_iri, lenient=lenient)
        return _triples(quads) if syntax.supports_datasets else quads
    triples = map(_plain, parse(text, syntax, base_iri=base_iri, lenient=True))
    # The lenient parser also lets bad IRIs and tags through, so they are checked again.
    return parse(serialize(triples, format=_LINES) or b"", _LINES)


def _plain(quad: Quad) -> Triple:
    value = quad.object
    if isinstance(value, Literal) and value.datatype == _LANG_STRING and not value.language:
        return Triple(quad.subject, quad.predicate, Literal(value.value))
    return quad.triple


def _xml_parts(stream: IO[bytes]) -> Iterator[bytes]:
    """The file as several small, complete RDF/XML documents.

    Oxigraph's parser takes UTF-8 only and accepts a file that stops between two elements;
    lxml reads any declared encoding and notices.
    """
    options: dict[str, Any] = {"resolve_entities": "internal", "remove_comments": True}
    parser: Any = etree.XMLPullParser(("start",), tag=_RDF_ROOT, **options)
    root, mark = None, secrets.token_hex()
    while block := stream.read(_BYTES_AT_ONCE):
        parser.feed(block)
        for _, element in parser.read_events():
            root = element if element.getparent() is None else root
        if root is not None and len(root) > 1:
            root[-2].tail = mark  # The last child may still be open, and is cut off.
            written = etree.tostring(root, encoding="utf-8")
            del root[:-1]
            yield written[: written.rindex(mark.encode())] + written[written.rindex(b"</") :]
    yield etree.tostring(parser.close(), encoding="utf-8")
