"""Layers as one RDF file, streamed from their segments."""

import gzip
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import IO, Any

from pyoxigraph import DefaultGraph, Quad, RdfFormat, serialize

from eurovoc_kg import progress
from eurovoc_kg.atomic import replacing
from eurovoc_kg.errors import not_one_of
from eurovoc_kg.graph.namespaces import WRITTEN_PREFIXES
from eurovoc_kg.graph.state import State

FORMATS = {
    ".jsonld": RdfFormat.JSON_LD,
    ".nq": RdfFormat.N_QUADS,
    ".nt": RdfFormat.N_TRIPLES,
    ".rdf": RdfFormat.RDF_XML,
    ".trig": RdfFormat.TRIG,
    ".ttl": RdfFormat.TURTLE,
}
# JSON-LD could hold named graphs, but most of its readers would then see no triples.
_WITH_GRAPHS = (RdfFormat.N_QUADS, RdfFormat.TRIG)


class _KeepingCarriageReturns:
    """Oxigraph writes a CR as it is, and an XML parser would read that as a line feed."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.flush = file.flush

    def write(self, content: bytes) -> int:
        self._file.write(content.replace(b"\r", b"&#13;"))
        return len(content)


def export(state: State, target: Path, layers: Sequence[str]) -> int:
    """Write `layers`, or all of them, and return the number of triples."""
    suffix = Path(target.name.lower().removesuffix(".gz")).suffix
    if suffix not in FORMATS:
        raise not_one_of("RDF format", suffix, FORMATS)
    for name in layers:
        if name not in state.layers:
            raise not_one_of("layer", name, state.layers)
    names = sorted(set(layers or state.layers))
    total = sum(part.triples for name in names for part in state.layers[name].all_segments)

    def quads() -> Iterator[Quad]:
        with progress.task("Exporting", total) as advance:
            for name in names:
                named = FORMATS[suffix] in _WITH_GRAPHS
                graph = state.mint.layer(name) if named else DefaultGraph()
                for segment in state.layers[name].all_segments:
                    for quad in state.objects.quads(segment):
                        yield Quad(quad.subject, quad.predicate, quad.object, graph)
                    advance(segment.triples)

    with replacing(target) as file:
        packing: Any = nullcontext(file)
        if target.suffix.lower() == ".gz":
            packing = gzip.GzipFile(filename="", mode="wb", compresslevel=4, fileobj=file, mtime=0)
        with packing as output:
            if FORMATS[suffix] == RdfFormat.RDF_XML:
                output = _KeepingCarriageReturns(output)
            serialize(quads(), output, FORMATS[suffix], prefixes=WRITTEN_PREFIXES)
    return total
