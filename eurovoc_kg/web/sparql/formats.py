"""Choosing a result format, and writing an answer in it."""

import csv
import io
import json
from itertools import islice
from typing import Any

import mimeparse
from pyoxigraph import (
    Literal,
    NamedNode,
    QueryBoolean,
    QueryResultsFormat,
    QuerySolutions,
    QueryTriples,
    RdfFormat,
    serialize,
)

from eurovoc_kg.base.messages import spreadsheet_text
from eurovoc_kg.graph.export import xml_text
from eurovoc_kg.graph.namespaces import WRITTEN_PREFIXES
from eurovoc_kg.graph.results import Answer, python_value
from eurovoc_kg.web.options import LARGEST_RESULT

# The first of each is the default.
RESULTS = {
    "application/sparql-results+json": QueryResultsFormat.JSON,
    "application/json": QueryResultsFormat.JSON,
    "application/sparql-results+xml": QueryResultsFormat.XML,
    "application/xml": QueryResultsFormat.XML,
    "text/csv": QueryResultsFormat.CSV,
    "text/tab-separated-values": QueryResultsFormat.TSV,
}
GRAPHS = {
    "text/turtle": RdfFormat.TURTLE,
    "application/n-triples": RdfFormat.N_TRIPLES,
    "application/ld+json": RdfFormat.JSON_LD,
    "application/json": RdfFormat.JSON_LD,
    "application/rdf+xml": RdfFormat.RDF_XML,
    "application/xml": RdfFormat.RDF_XML,
}
PREVIEW = "preview"
"""In place of an Accept header: the first rows, as the workbench shows them."""
ROWS_PREVIEWED = 500
SPREADSHEET = "text/csv;for=spreadsheet"
"""As an Accept header: CSV in which no text can run as a formula."""


class RefusedError(Exception):
    """Its arguments are an HTTP status and a message."""


class _Bounded(io.BytesIO):
    def write(self, content: Any) -> int:
        if self.tell() + len(content) > LARGEST_RESULT:
            raise RefusedError(
                500,
                f"The result is larger than {LARGEST_RESULT // 10**6} MB. "
                "Ask for less, or use `eurovoc-kg query` or `export`.",
            )
        return super().write(content)


def best_type(offered: list[str], accept: str) -> str:
    """The offered media type that the client prefers; empty if it accepts none."""
    try:
        # mimeparse prefers the last of equals.
        return mimeparse.best_match(offered[::-1], accept.strip() or "*/*")
    except ValueError:
        return ""


def written(answer: Answer, accept: str) -> tuple[str, bytes]:
    """The media type and the whole body, so that a failure never leaves half a reply."""
    if accept == PREVIEW:
        return "application/json", json.dumps(_preview(answer)).encode()
    offered = list(GRAPHS if isinstance(answer, QueryTriples) else RESULTS)
    media_type = best_type(offered, "text/csv" if accept == SPREADSHEET else accept)
    output = _Bounded()
    if not media_type:
        raise RefusedError(406, f"This result can be had as {', '.join(offered)}.")
    if isinstance(answer, QueryTriples):
        serialize(answer, output, GRAPHS[media_type], prefixes=WRITTEN_PREFIXES)
    elif isinstance(answer, QuerySolutions) and media_type == "text/csv":
        _write_csv(answer, output, accept == SPREADSHEET)
    else:
        answer.serialize(output, RESULTS[media_type])
    body = output.getvalue()
    return media_type, xml_text(body.decode()).encode() if media_type.endswith("xml") else body


def _write_csv(answer: QuerySolutions, output: io.BytesIO, for_spreadsheet: bool) -> None:
    def cell(term: Any) -> str:
        if not isinstance(term, Literal):
            return python_value(term) or ""
        is_guarded = for_spreadsheet and isinstance(python_value(term), str)
        return spreadsheet_text(term.value) if is_guarded else term.value

    text = io.TextIOWrapper(output, "utf-8", newline="")
    table = csv.writer(text)
    table.writerow(variable.value for variable in answer.variables)
    table.writerows(map(cell, solution) for solution in answer)
    text.detach()


def _preview(answer: Answer) -> dict[str, Any]:
    def cell(term: Any) -> dict[str, str]:
        if isinstance(term, Literal):
            return {"text": term.value, "language": term.language or ""}
        return {"iri": term.value} if isinstance(term, NamedNode) else {"text": str(term or "")}

    found: Any
    if isinstance(answer, QueryBoolean):
        columns, found = ["answer"], [[Literal(bool(answer))]]
    elif isinstance(answer, QueryTriples):
        columns, found = ["subject", "predicate", "object"], answer
    else:
        columns, found = [variable.value for variable in answer.variables], answer
    rows = [list(map(cell, row)) for row in islice(found, ROWS_PREVIEWED + 1)]
    return {
        "columns": columns,
        "rows": rows[:ROWS_PREVIEWED],
        "more": len(rows) > ROWS_PREVIEWED,
        "is_graph": isinstance(answer, QueryTriples),
    }
