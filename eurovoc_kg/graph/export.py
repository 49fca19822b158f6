"""Writing triples to an RDF file, which appears only when it is complete."""

import codecs
import gzip
import re
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

from pyoxigraph import NamedNode, Quad, RdfFormat, Triple, serialize

from eurovoc_kg.base.atomic import replacing
from eurovoc_kg.base.errors import InputError, not_one_of
from eurovoc_kg.graph.namespaces import RDF, WRITTEN_PREFIXES
from eurovoc_kg.sources.tidy import NOT_XML

FORMATS = {
    ".jsonld": RdfFormat.JSON_LD,
    ".nq": RdfFormat.N_QUADS,
    ".nt": RdfFormat.N_TRIPLES,
    ".rdf": RdfFormat.RDF_XML,
    ".trig": RdfFormat.TRIG,
    ".ttl": RdfFormat.TURTLE,
}
ENDINGS = (*FORMATS, *(f"{ending}.gz" for ending in FORMATS))


class _XmlOutput:
    """A file that passes Oxigraph's output through `xml_text`."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._decode = codecs.getincrementaldecoder("utf-8")().decode
        self.flush = file.flush

    def write(self, content: bytes) -> int:
        self._file.write(xml_text(self._decode(content)).encode())
        return len(content)


def xml_text(markup: str) -> str:
    """The markup with carriage returns escaped, and a space for each forbidden character."""
    return NOT_XML.sub(" ", markup).replace("\r", "&#13;")


@lru_cache(1000)
def _check_element_name(term: object) -> None:
    """Properties and classes are written as XML elements, so their IRIs must end in a name."""
    if isinstance(term, NamedNode) and not re.search(r"[^\W\d][\w.-]*$", term.value):
        raise InputError(
            f"RDF/XML cannot have {term} as a property or class. Export as .ttl instead."
        )


def format_of(target: Path) -> RdfFormat:
    suffix = Path(target.name.lower().removesuffix(".gz")).suffix
    if suffix not in FORMATS:
        raise not_one_of("RDF format", suffix, FORMATS)
    return FORMATS[suffix]


def keeps_graphs(target: Path) -> bool:
    # JSON-LD could hold named graphs, but most of its readers would then see no triples.
    return format_of(target) in (RdfFormat.N_QUADS, RdfFormat.TRIG)


def write_rdf(triples: Iterable[Triple | Quad], target: Path) -> int:
    """Write in the syntax of the target's extension, and return the number of triples."""
    syntax, written = format_of(target), 0
    is_xml = syntax == RdfFormat.RDF_XML

    def counting() -> Iterator[Any]:
        nonlocal written
        for triple in triples:
            written += 1
            if is_xml:
                _check_element_name(
                    triple.object if triple.predicate == RDF.type else triple.predicate
                )
            yield triple

    with replacing(target) as file:
        packing: Any = nullcontext(file)
        if target.suffix.lower() == ".gz":
            packing = gzip.GzipFile(filename="", mode="wb", compresslevel=4, fileobj=file, mtime=0)
        with packing as output:
            if is_xml:
                output = _XmlOutput(output)
            serialize(counting(), output, syntax, prefixes=WRITTEN_PREFIXES)
    return written
