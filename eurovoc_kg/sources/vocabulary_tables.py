"""Annif's subject vocabularies as SKOS.

Its TSV has a URI, a label and perhaps a notation on each line. Its CSV has a header with uri,
notation, and a column such as label_en for each language.
"""

import re
from collections.abc import Iterator
from itertools import chain, islice

from pyoxigraph import Literal, NamedNode, Triple

from eurovoc_kg.base.errors import InputError
from eurovoc_kg.sources.files import File
from eurovoc_kg.sources.readers.rows import HEADER_WITHIN, Row, sheets
from eurovoc_kg.text.languages import language_tag

TABLES = (".tsv", ".csv")
_SKOS = "http://www.w3.org/2004/02/skos/core#"
_TYPE = NamedNode("http://www.w3.org/1999/02/22-rdf-syntax-ns#type")
_DEPRECATED = NamedNode("http://www.w3.org/2002/07/owl#deprecated")
_LABEL = re.compile(r"label(?:[\s_-]+(.+))?")
_TSV_COLUMNS = ["uri", "label", "notation"]
_EXPECTED = (
    "It is not an RDF file, so it must be a vocabulary as in Annif: a URI, a tab and a label on "
    "each line, or the columns uri and label_en"
)


def table_triples(file: File) -> Iterator[Triple]:
    for sheet in sheets(file, "utf-8", _fit):
        rows = (row for row in sheet if not row.is_blank)
        top = list(islice(rows, HEADER_WITHIN))
        start = next((at + 1 for at, row in enumerate(top) if _fit(row.cells)), 0)
        columns = _names(top[start - 1].cells) if start else _TSV_COLUMNS
        labels = {x[0]: x[1] and language_tag(x[1]) for x in map(_LABEL.fullmatch, columns) if x}
        for row in chain(top[start:], rows):
            yield from _concept(row, columns, labels)


def _names(cells: list[str]) -> list[str]:
    return [cell.strip().lower() for cell in cells]


def _fit(cells: list[str]) -> int:
    names = _names(cells)
    return int("uri" in names and any(map(_LABEL.fullmatch, names)))


def _concept(row: Row, columns: list[str], labels: dict[str, str]) -> Iterator[Triple]:
    """`labels` gives the language of each column of labels."""
    line = row.location.rpartition(", ")[2]
    cells = dict(zip(columns, (" ".join(cell.split()) for cell in row.cells), strict=False))
    if row.fault:
        raise InputError(f"{line}: {row.fault}")
    written = cells.get("uri", "")
    try:
        concept = NamedNode(written.removeprefix("<").removesuffix(">"))
    except ValueError as error:
        raise InputError(f"{line}: {written[:60]!r} is not a URI. {_EXPECTED}") from error
    if any(map(str.strip, row.cells[len(columns) :])):
        raise InputError(f"{line} has more than {len(columns)} cells. {_EXPECTED}")
    yield Triple(concept, _TYPE, NamedNode(f"{_SKOS}Concept"))
    texts = [Literal(cells[x], language=tag or None) for x, tag in labels.items() if cells.get(x)]
    yield from (Triple(concept, NamedNode(f"{_SKOS}prefLabel"), text) for text in texts)
    if not texts:  # This is how Annif keeps a subject that is no longer in use.
        yield Triple(concept, _DEPRECATED, Literal(True))
    if notation := cells.get("notation"):
        yield Triple(concept, NamedNode(f"{_SKOS}notation"), Literal(notation))
