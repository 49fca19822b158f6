"""The documents that a SPARQL endpoint describes."""

import re
from collections.abc import Iterable, Iterator

from pyoxigraph import BlankNode, NamedNode, Triple

from eurovoc_kg import progress
from eurovoc_kg.base.errors import EurovocKgError, InputError
from eurovoc_kg.net.sparql import Endpoint, Row, paged_values
from eurovoc_kg.sources.files import LeftOut
from eurovoc_kg.sources.rdf_selection import selected_works, split_prologue
from eurovoc_kg.sources.rdf_terms import CLASSIFICATIONS, CONTENT, NAMESPACES, TERMS, field_of
from eurovoc_kg.sources.rdf_works import documents_of
from eurovoc_kg.sources.readers.rdf import described_works
from eurovoc_kg.sources.reading import Located, Options

_SECONDS = 300
_PAGE = 5000
_BATCH = 200
_FROM = re.compile(r"\bFROM\s+(?:NAMED\s+)?(?:<[^>]*>|[\w.-]*:[\w.-]*)", re.I)
_LISTING = """SELECT DISTINCT ?node WHERE {{
  VALUES ?property {{ {properties} }} ?node ?property ?value
  FILTER(isIRI(?node) && STR(?node) > {after})
}} ORDER BY STR(?node) LIMIT {page}"""
# Its own statements, the works that it belongs to, and the properties that lead to it.
_FACTS = """SELECT DISTINCT ?node ?property ?value ?from WHERE {{
  {{ VALUES ?node {{ {nodes} }} ?node ?property ?value
    FILTER(?property IN ({properties}) && !isBlank(?value))
    FILTER(isIRI(?value) || LANG(?value) != "" || DATATYPE(?value) NOT IN ({classifications})) }}
  UNION {{ VALUES ?node {{ {nodes} }} VALUES ?property {{ {expressions} }} ?from ?property ?node }}
  UNION {{ VALUES ?node {{ {nodes} }} ?any ?property ?node }}
}}"""


def endpoint_records(address: str, options: Options) -> Iterator[Located]:
    """All its documents. If the server fails halfway, that is an error and nothing is given."""
    endpoint = Endpoint(address, _SECONDS)
    try:
        if options.select:
            works = selected_works(_all_rows(endpoint, options.select), options)
        else:
            works = described_works(_triples(endpoint))
    except InputError as error:
        yield LeftOut(endpoint.address, str(error))
        return
    except EurovocKgError as error:  # These commands have no --timeout.
        remedy = str(error).replace("raise --timeout to wait", "ask for less with --select")
        raise EurovocKgError(remedy) from error
    yield from documents_of(works, endpoint.address, options)


def _triples(endpoint: Endpoint) -> Iterator[Triple]:
    def page_after(after: object) -> list[Row]:
        content = _listed(x for name in CONTENT for x in TERMS[name])
        return endpoint.select(_LISTING.format(properties=content, after=after, page=_PAGE))

    fault = endpoint.failure("it sent a page that was not asked for")
    waiting, seen = list(paged_values(page_after, "node", fault)), set[str]()
    if not waiting:
        raise InputError("its default graph has no title or text that we know. Give --select")
    while waiting:
        seen.update(waiting)
        works = set()
        for start in progress.track(range(0, len(waiting), _BATCH), "Reading the endpoint"):
            for triple in _facts(endpoint, waiting[start : start + _BATCH]):
                name, _ = field_of(triple.predicate.value) or ("", 0)
                work = {"work": triple.object, "expression": triple.subject}.get(name)
                works.update([work.value] if isinstance(work, NamedNode) else [])
                yield triple
        waiting = sorted(works - seen)


def _facts(endpoint: Endpoint, nodes: list[str]) -> Iterator[Triple]:
    wanted = [NAMESPACES["rdf"] + "type", *(iri for iris in TERMS.values() for iri in iris)]
    query = _FACTS.format(
        nodes=_listed(nodes),
        properties=_listed(wanted, ", "),
        classifications=_listed(CLASSIFICATIONS, ", "),
        expressions=_listed(TERMS["expression"]),
    )
    for row in _all_rows(endpoint, query):
        node, property = (NamedNode(row[name].value) for name in ("node", "property"))
        if "value" in row:
            yield Triple(node, property, row["value"])
        elif isinstance(work := row.get("from"), NamedNode):
            yield Triple(work, property, node)
        elif property.value not in (*TERMS["work"], *TERMS["expression"]):
            yield Triple(BlankNode(), property, node)


def _listed(iris: Iterable[str], separator: str = " ") -> str:
    return separator.join(str(NamedNode(iri)) for iri in iris)


def _all_rows(endpoint: Endpoint, query: str) -> list[Row]:
    """The rows of a SELECT. Servers cut results off silently, so the rows are also counted."""
    if not (rows := endpoint.select(query)):
        return rows
    prologue, body = split_prologue(query)
    # A subquery may not name its dataset.
    head, brace, rest = re.split(r"(\{)", body, maxsplit=1)
    dataset, inner = " ".join(_FROM.findall(head)), f"{{ {_FROM.sub('', head)}{brace}{rest}\n}}"
    counted = endpoint.select(f"{prologue} SELECT (COUNT(*) AS ?rows) {dataset} WHERE {inner}")
    count = int(counted[0]["rows"].value) if counted and "rows" in counted[0] else 0
    if len(rows) >= count:
        return rows
    names = sorted({*re.findall(r"[?$](\w+)", head), *(name for row in rows for name in row)})
    order = " ".join(f"STR(?{name}) LANG(?{name})" for name in names)
    # Virtuoso pages past its limit only if the order is that of a subquery.
    ordered = f"{prologue} SELECT * {dataset} WHERE {{ SELECT * WHERE {inner} ORDER BY {order} }}"
    size, rows = len(rows), []
    while len(rows) < count:
        if not (page := endpoint.select(f"{ordered} OFFSET {len(rows)} LIMIT {size}")):
            raise endpoint.failure(f"it sends only {len(rows):,} of {count:,} rows")
        rows += page
    return rows
