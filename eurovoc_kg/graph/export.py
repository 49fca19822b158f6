"""Triples as an RDF file, streamed, and there whole or not at all."""

import gzip
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import IO, Any

from pyoxigraph import Quad, RdfFormat, Triple, serialize

from eurovoc_kg.atomic import replacing
from eurovoc_kg.errors import not_one_of
from eurovoc_kg.graph.namespaces import WRITTEN_PREFIXES

FORMATS = {
    ".jsonld": RdfFormat.JSON_LD,
    ".nq": RdfFormat.N_QUADS,
    ".nt": RdfFormat.N_TRIPLES,
    ".rdf": RdfFormat.RDF_XML,
    ".trig": RdfFormat.TRIG,
    ".ttl": RdfFormat.TURTLE,
}


class _KeepingCarriageReturns:
    """Oxigraph writes a CR as it is, and an XML parser would read that as a line feed."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.flush = file.flush

    def write(self, content: bytes) -> int:
        self._file.write(content.replace(b"\r", b"&#13;"))
        return len(content)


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

    def counting() -> Iterator[Any]:
        nonlocal written
        for triple in triples:
            written += 1
            yield triple

    with replacing(target) as file:
        packing: Any = nullcontext(file)
        if target.suffix.lower() == ".gz":
            packing = gzip.GzipFile(filename="", mode="wb", compresslevel=4, fileobj=file, mtime=0)
        with packing as output:
            if syntax == RdfFormat.RDF_XML:
                output = _KeepingCarriageReturns(output)
            serialize(counting(), output, syntax, prefixes=WRITTEN_PREFIXES)
    return written
